"""Which columns and sheets of a file are taken for raters and for the rated texts."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ideameter import InputError, Study, fit_ratings
from ideameter.models.originality.examples import load_examples
from ideameter.pipeline.given_ratings import read_given_ratings
from ideameter.pipeline.models import Models
from ideameter.ratings.reading.derived_columns import derived_columns
from ideameter.ratings.reading.files import read_rated
from tests.ratings.simulated import read_as_fit_does, simulate

#: Model-written files in the shapes of public ones.
CASES = Path(__file__).parent / "cases"
RATINGS = pd.DataFrame(simulate(80, 3)[1].astype(int), columns=["Ann", "Bo", "Max"])
TEXTS = [f"a shelf for {count} plants" for count in range(80)]
FORMULAS = {
    "mean": lambda frame: frame.mean(axis=1),
    "mean to one decimal": lambda frame: frame.mean(axis=1).round(1),
    "mean rounded to even": lambda frame: frame.mean(axis=1).round(),
    "mean rounded up": lambda frame: np.floor(frame.mean(axis=1) + 0.5),
    "sum": lambda frame: frame.sum(axis=1),
    "median": lambda frame: frame.median(axis=1),
    "highest": lambda frame: frame.max(axis=1),
    "SD": lambda frame: frame.std(axis=1).round(2),
    "z": lambda frame: ((mean := frame.mean(axis=1)) - mean.mean()).div(mean.std()).round(1),
    "mean of z": lambda frame: ((frame - frame.mean()) / frame.std()).mean(axis=1),
    "percent": lambda frame: (frame.mean(axis=1) - 1) * 25,
}


@pytest.fixture
def read(tmp_path):
    def read(frame, **options):
        frame.to_csv(tmp_path / "ratings.csv", index=False)
        return read_as_fit_does([tmp_path / "ratings.csv"], **options)

    return read


def workbook(file, **sheets):
    with pd.ExcelWriter(file) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return file


def numbered(frame):
    return frame.set_axis([f"rater{number + 1}" for number in range(frame.shape[1])], axis=1)


@pytest.mark.parametrize(
    ("place", "raters", "sizes", "has_texts"),
    [
        ("mean-as-rater/ratings.csv", (), (60, 3, 180), False),
        ("mean-as-rater/with-text.csv", (), (60, 3, 180), True),
        ("prefixed-columns/ratings.csv", (), (48, 2, 96), True),
        ("prefixed-columns/timestamps.csv", (), (48, 3, 144), True),
        ("file-per-rater", ("novelty_rater01", "novelty_rater02"), (40, 2, 80), True),
        ("file-per-rater", (), (40, 2, 80), True),
        ("text-dropped/ratings.csv", (), (48, 2, 96), True),
    ],
)
def test_public_shapes(place, raters, sizes, has_texts):
    rated = read_as_fit_does([CASES / place], rater_columns=raters)
    assert (len(rated.ideas), len(rated.ratings.raters), len(rated.ratings.value)) == sizes
    assert rated.ideas["text"][0].as_py() == ("a shelf for plants" if has_texts else None)


def test_the_raters_mean_does_not_inflate_the_reliability_and_the_scores_keep_the_texts(tmp_path):
    fit = fit_ratings(CASES / "mean-as-rater/with-text.csv", tmp_path)
    assert fit.model.reliability == pytest.approx(0.84, abs=0.005)
    given = pd.read_csv(CASES / "mean-as-rater/with-text.csv")
    assert pd.read_csv(tmp_path / "scores.csv").response.tolist() == given.typed.tolist()


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("raters", [2, 3])
def test_a_computed_column_is_no_rater_whatever_it_is_called(read, formula, raters):
    ratings = RATINGS.iloc[:, :raters]
    computed = FORMULAS[formula](ratings)
    bare = read(pd.concat([computed.rename("Cy"), ratings], axis=1))
    assert bare.ratings.raters == list(ratings)
    assert "Cy" in bare.notes[0]
    named = read(numbered(ratings.assign(last=computed)).assign(response=TEXTS))
    assert named.ratings.raters == list(numbered(ratings))


def test_several_computed_columns_around_sparse_ratings(read):
    ratings = pd.DataFrame(simulate(200, 6, per_idea=3)[1], columns=list("ABCDEF"))
    before = pd.DataFrame({"G": ratings.mean(axis=1).round(), "H": ratings.sum(axis=1)})
    frame = pd.concat([before, ratings], axis=1).assign(K=ratings.median(axis=1), L=ratings.std(axis=1))
    assert read(frame).ratings.raters == list(ratings)


def test_a_long_files_median_is_no_rater(read):
    frame = RATINGS.assign(panel=RATINGS.median(axis=1), response=TEXTS)
    rated = read(frame.melt("response", var_name="rater", value_name="rating"))
    assert rated.ratings.raters == list(RATINGS)
    assert rated.notes == ["ratings.csv: panel is the raters' median, so it is no rater and is left out."]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    ideas=st.integers(5, 300),
    raters=st.integers(3, 6),
    points=st.sampled_from([2, 3, 5, 100]),
    noise=st.sampled_from([0.05, 0.3, 1]),
    skew=st.sampled_from([0, -1.5]),
)
def test_real_raters_are_never_taken_for_computed(ideas, raters, points, noise, skew):
    random = np.random.default_rng(ideas)
    seen = skew + random.normal(size=(ideas, 1)) + noise * random.normal(size=(ideas, raters))
    assert not derived_columns(np.clip(np.floor((seen + 2) / 4 * points), 0, points - 1))


def test_ids_times_and_other_scales_are_no_raters_in_a_bare_matrix(read):
    random = np.random.default_rng(0)
    others = {
        "lfd": random.permutation(80),
        "kid": np.arange(80) // 4,
        "t0": 1_700_000_000 + 53 * np.arange(80),
        "when": "2026-03-01 10:00",
        "months": random.integers(90, 99, 80),
        "condition": random.integers(1, 3, 80),
        "lab": "north",
    }
    rated = read(pd.concat([pd.DataFrame(others), RATINGS], axis=1))
    assert (rated.ratings.raters, str(rated.scale)) == (list(RATINGS), "1 to 5")
    assert ", ".join(others) in rated.notes[0]


@pytest.mark.parametrize(
    "name",
    ["novelty_rater0{}", "Rater {} originality", "Originality (Judge {})", "orig_r{}", "orig{}", "评分者{}"],
)
def test_raters_are_found_under_longer_names_and_beside_other_qualities(read, name):
    names = [name.format(number) for number in (1, 2, 3)]
    frame = RATINGS.set_axis(names, axis=1).assign(
        response=TEXTS, use_rater1=2, rater1_comment="ok", rater1_rt=900
    )
    assert read(frame).ratings.raters == names


def test_qualities_without_one_of_originality_must_be_chosen(read):
    frame = RATINGS.set_axis(["humour_rater1", "humour_rater2", "use_rater1"], axis=1)
    with pytest.raises(InputError, match=r"ratings of humour, use, but none of originality.*--dimension"):
        read(frame)
    assert read(frame, dimension="humour").ratings.raters == ["humour_rater1", "humour_rater2"]
    with pytest.raises(InputError, match="If my originality holds them, rename it score"):
        read(RATINGS.set_axis(["my originality", "depth", "wit"], axis=1).assign(response=TEXTS))


def test_one_name_after_raters_stands_for_each_files_rater(tmp_path):
    for name in RATINGS:
        pd.DataFrame({"response": TEXTS, "mark": RATINGS[name]}).to_csv(tmp_path / f"{name}.csv", index=False)
    rated = read_as_fit_does([tmp_path], rater_columns=["mark"])
    assert (len(rated.ideas), rated.ratings.raters) == (80, list(RATINGS))
    with pytest.raises(InputError, match="No file has a column makr"):
        read_as_fit_does([tmp_path], rater_columns=["mark", "makr"])
    with pytest.raises(InputError, match=r"Ann\.csv: there is no column makr"):
        read_as_fit_does([tmp_path], rater_columns=["makr"])


def test_names_and_remarks_are_not_taken_for_the_texts_and_rivals_are_refused(read):
    names = [f"Ann {chr(65 + number % 26)}{chr(97 + number // 26)}x" for number in range(80)]
    frame = numbered(RATINGS).assign(kid=names, comment=TEXTS)
    assert read(frame).ideas["text"].null_count == 80
    assert read(frame.assign(said=TEXTS)).ideas["text"].to_pylist() == TEXTS
    with pytest.raises(InputError, match="said, translated could each hold the rated answers"):
        read(frame.assign(said=TEXTS, translated=TEXTS))


def test_training_and_scoring_read_such_files_as_they_read_clean_ones(tmp_path):
    clean = numbered(RATINGS).assign(response=TEXTS, item="ladder")
    clean.to_csv(tmp_path / "clean.csv", index=False)
    messy = clean.rename(columns={"response": "GIVEN"}).assign(rater4=RATINGS.mean(axis=1), started=1.7e12)
    files = tmp_path / "clean.csv", workbook(tmp_path / "messy.xlsx", Info=RATINGS[:3], Data=messy)
    first, second = (load_examples(file, None, None, Study()) for file in files)
    assert first.train.equals(second.train)
    assert len({read_given_ratings(file, Study(), Models())[0].id for file in files}) == 1


def test_a_workbook_with_ratings_on_two_sheets_is_refused_until_one_is_named():
    with pytest.raises(InputError, match=r"several sheets could be the one to read \(main, template\)"):
        read_rated([CASES / "other-sheet/ratings.xlsx"])
    assert len(read_rated([CASES / "other-sheet/ratings.xlsx"], {"reading": {"sheet": "Main"}}).ideas) == 60


def test_a_workbook_may_have_a_sheet_for_each_item_or_rater(tmp_path):
    rated = numbered(RATINGS).assign(response=TEXTS)
    items = read_rated(
        [workbook(tmp_path / "a.xlsx", rope=rated, brick=rated)], {"reading": {"each_sheet": "item"}}
    )
    assert items.ideas["item"].to_pylist() == ["rope"] * 80 + ["brick"] * 80
    sheets = {name: pd.DataFrame({"response": TEXTS, "rating": RATINGS[name]}) for name in RATINGS}
    raters = read_rated([workbook(tmp_path / "b.xlsx", **sheets)], {"reading": {"each_sheet": "part"}})
    assert (len(raters.ideas), raters.ratings.raters) == (80, list(RATINGS))


def test_sheets_without_ratings_are_passed_over_and_named(tmp_path):
    rated = numbered(RATINGS).assign(response=TEXTS)
    blank = rated.assign(rater1=None, rater2=None, rater3=None)
    found = read_rated([workbook(tmp_path / "a.xlsx", template=blank, students=RATINGS, done=rated)])
    assert len(found.ratings.value) == 240
    assert "Only done of its sheets is read, and not template, students" in found.notes[0]


def test_the_surveys_encoding_and_sheet_do_not_apply_to_files_written_here(tmp_path):
    with (tmp_path / "scores.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([["response", "score", "se", "n_ratings"], ["Türstopper", 1, 0.5, 3]])
    study = {"reading": {"encoding": "cp1252", "sheet": "Umfrage"}, "columns": {"response": "Beitrag"}}
    for file in (
        tmp_path / "scores.csv",
        workbook(tmp_path / "a.xlsx", x=pd.read_csv(tmp_path / "scores.csv")),
    ):
        assert read_rated([file], study).ideas["text"].to_pylist() == ["Türstopper"]


def test_a_row_for_each_quality_is_not_an_idea_for_each(read):
    def long(*qualities):
        rated = RATINGS.assign(response=TEXTS).melt("response", var_name="rater", value_name="rating")
        others = rated.assign(rating=6 - rated["rating"], dimension=qualities[0])
        return pd.concat([others, rated.assign(dimension=qualities[1])])

    rated = read(long("usefulness", "originality"))
    assert len(rated.ideas) == 80 and rated.ratings.value.tolist() == RATINGS.to_numpy().ravel().tolist()
    other = read(long("usefulness", "originality"), dimension="usefulness")
    assert other.ratings.value.tolist() == (6 - RATINGS).to_numpy().ravel().tolist()
    with pytest.raises(InputError, match="none of originality"):
        read(long("usefulness", "humour"))


def test_a_condition_named_creative_is_no_quality(read):
    frame = RATINGS.set_axis(["rater1", "rater2", "rater3"], axis=1)
    assert len(read(frame.assign(response=TEXTS, instruction=["be creative", "be fluent"] * 40)).ideas) == 80
