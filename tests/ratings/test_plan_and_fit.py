import json
import shutil
import subprocess
import sys
import zipfile
from collections import Counter

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideameter import InputError, fit_ratings, plan_ratings
from ideameter.cli.main import main
from ideameter.ratings.design import planned_missing
from ideameter.ratings.reading.files import read_rated
from ideameter.ratings.scale import RatingScale
from tests.ratings.simulated import read_rows, simulate, write_rows

pytestmark = pytest.mark.slow

STUDY = {"columns": {"response": "Beitrag"}, "items": {"lake": {"prompt": "Why is the lake warm?"}}}
TRUTH = np.random.default_rng(0).normal(size=120)


def text_of(number):
    return f"=warm spring number {number}" if number == 7 else f"warm spring number {number}"


@pytest.fixture(scope="module")
def blank_plan(tmp_path_factory):
    """120 distinct ideas; ten more students repeat the first ten in capitals, and two give nothing."""
    folder = tmp_path_factory.mktemp("plan")
    texts = [*map(text_of, range(120)), *(text_of(n).upper() for n in range(10)), "", "I don't know"]
    rows = [[f"pupil{n:03}", "Hillside", "lake", text] for n, text in enumerate(texts)]
    file = write_rows(folder / "cohort.csv", [["student_id", "school", "item", "Beitrag"], *rows])
    plan_ratings(file, folder / "plan", ["ann", "bo", "chen", "dee"], study=STUDY, ratings_per_idea=3)
    return folder / "plan"


@pytest.fixture
def plan(blank_plan, tmp_path):
    """The plan, with filled sheets in `returned`."""
    folder = shutil.copytree(blank_plan, tmp_path / "plan")
    (folder / "returned").mkdir()
    random = np.random.default_rng(1)
    for file in sorted((folder / "sheets").iterdir()):
        book = openpyxl.load_workbook(file)
        for *_, text, rating in book["Ratings"].iter_rows(min_row=2):
            seen = 3 + TRUTH[int(text.value.split()[-1])] + random.normal(0, 0.5)
            rating.value = int(np.clip(round(seen), 1, 5))
        book.save(folder / "returned" / file.name)
    return folder


def sheet_rows(file):
    return [list(row) for row in openpyxl.load_workbook(file)["Ratings"].values]


def resave(file, rows):
    """As CSV, in place of the workbook."""
    file.unlink()
    return write_rows(file.with_name("my ratings (final).csv"), rows)


@given(
    st.integers(40, 200), st.integers(2, 12), st.sampled_from(planned_missing.CANDIDATES), st.integers(0, 99)
)
def test_designs_are_balanced_and_connected(ideas, raters, per_idea, seed):
    per_idea = min(per_idea, raters)
    plan = planned_missing.assign(
        ideas, [f"r{n}" for n in range(raters)], per_idea, np.random.default_rng(seed)
    )
    assert np.ptp(plan.per_rater()) <= 1
    assert set(plan.per_idea()) <= {np.floor(per_idea), np.ceil(per_idea)}
    assert len(set(zip(plan.idea, plan.rater, strict=True))) == len(plan.idea) == round(ideas * per_idea)
    assert len(plan.groups()) == 1


def test_the_published_design_is_chosen_for_the_published_study():
    candidates = planned_missing.compare(
        18_000, [f"r{n}" for n in range(40)], [3, 3.5], RatingScale(1, 5), 0.55, 0
    )
    chosen = planned_missing.choose(candidates, 0.8)
    assert (chosen.ratings_per_idea, chosen.per_rater) == (3.5, 1575)
    assert chosen.cautious_reliability < candidates[0].reliability < 0.8


@pytest.mark.parametrize(
    ("scale", "agreement"), [(RatingScale(1, 5), 0.55), (RatingScale(0, 1), 0.9), (RatingScale(0, 20), 0.1)]
)
def test_simulated_raters_agree_as_asked(scale, agreement):
    random = np.random.default_rng(0)
    full = planned_missing.assign(5000, list("abcde"), 5, random)
    ratings = planned_missing.Panel.draw(5, scale, agreement, 0).rate(full, random.normal(size=5000), random)
    columns = [ratings.value[ratings.rater == rater] for rater in range(5)]
    assert np.corrcoef(columns)[np.triu_indices(5, 1)].mean() == pytest.approx(agreement, abs=0.05)


def test_sheets_are_anonymous_shuffled_and_validated(blank_plan):
    given_to = Counter()
    for file in (blank_plan / "sheets").iterdir():
        with zipfile.ZipFile(file) as parts:
            content = b"".join(map(parts.read, parts.namelist()))
        assert not any(word in content for word in (b"pupil", b"Hillside", b"cohort", b"<f>"))
        book = openpyxl.load_workbook(file)
        (rule,) = book["Ratings"].data_validations.dataValidation
        assert (rule.type, rule.formula1, rule.formula2, str(rule.sqref)) == ("whole", "1", "5", "F2:F91")
        rows = sheet_rows(file)[1:]
        numbers = [int(row[4].split()[-1]) for row in rows]
        assert abs(np.corrcoef(numbers, range(90))[0, 1]) < 0.4
        assert {row[3] for row in rows} == {"Why is the lake warm?"}
        given_to.update(numbers)
    assert given_to == dict.fromkeys(range(120), 3)


def test_returned_sheets_give_every_student_a_score_in_input_order(plan, tmp_path):
    fit_ratings(plan, tmp_path / "fit", study=STUDY)
    rows = read_rows(tmp_path / "fit/scores.csv")
    assert [row["student_id"] for row in rows] == [f"pupil{n:03}" for n in range(130)]
    assert list(rows[0]) == [
        "student_id",
        "school",
        "item",
        "prompt",
        "response",
        "score",
        "se",
        "n_ratings",
        "source",
        "source_row",
    ]
    scores = [float(row["score"]) for row in rows]
    assert scores[120:] == scores[:10]
    assert np.corrcoef(scores[:120], TRUTH)[0, 1] > 0.9
    summary = json.loads((tmp_path / "fit/fit.json").read_text())
    assert (summary["n_ideas"], summary["n_ratings"], summary["notes"]) == (120, 360, [])
    for_training = read_rated([tmp_path / "fit/scores.csv"], STUDY).ideas
    assert (for_training["score"].to_pylist(), for_training["text"][7].as_py()) == (scores, text_of(7))


def test_sheets_may_be_sorted_renamed_moved_and_sent_twice(plan, tmp_path):
    expected = fit_ratings(plan, tmp_path / "a").scores
    inbox = shutil.move(plan / "returned", tmp_path / "inbox")
    header, *rows = sheet_rows(inbox / "ann.xlsx")
    rows[0][4] += " (sic)"
    write_rows(inbox / "half way.csv", [header, *rows[:40]])
    resave(inbox / "ann.xlsx", [header, *sorted(rows, key=lambda row: row[5])])
    shutil.copy(inbox / "bo.xlsx", inbox / "bo (1).xlsx")
    assert fit_ratings(inbox, tmp_path / "b", plans=plan).scores == expected
    keyless = fit_ratings(inbox, tmp_path / "c")
    assert "student_id" not in keyless.scores.column_names
    assert "--plan" in keyless.rated.notes[0]


def test_unfinished_and_missing_sheets_are_reported(plan, tmp_path):
    (plan / "returned/dee.xlsx").unlink()
    header, *rows = sheet_rows(plan / "returned/ann.xlsx")
    resave(plan / "returned/ann.xlsx", [header, *rows[:70], *([*row[:5], ""] for row in rows[70:])])
    notes = fit_ratings(plan / "returned", tmp_path / "fit").rated.notes
    assert notes == ["No sheet was given for dee.", "Ideas left without a rating: ann (20 of 90)."]


def test_damaged_sheets_are_refused(plan, tmp_path):
    header, *rows = sheet_rows(plan / "returned/ann.xlsx")
    file = resave(plan / "returned/ann.xlsx", [])
    damage = {
        "sorted without the others": [[*a[:4], *b[4:]] for a, b in zip(rows, rows[::-1], strict=True)],
        "not in the plan's key": [["idea-0", *rows[0][1:]], *rows[1:]],
        "twice, differently": [*rows, [*rows[0][:5], rows[0][5] % 5 + 1]],
        "off the scale of 1 to 5.*cell F2 ": [[*row[:5], 0] for row in rows],
        "row 2: the code is missing": [["", *rows[0][1:]], *rows[1:]],
    }
    for cause, damaged in damage.items():
        write_rows(file, [header, *damaged])
        with pytest.raises(InputError, match=cause):
            fit_ratings(plan, tmp_path / "fit")
    assert not (tmp_path / "fit").exists()


def test_blank_sheets_cannot_be_fitted(blank_plan, tmp_path):
    with pytest.raises(InputError, match="once they are filled in"):
        fit_ratings(blank_plan, tmp_path / "fit")


def test_a_plan_is_seeded_and_never_replaces_a_filled_sheet(tmp_path):
    command = ["ratings", "plan", "300", "--raters", "2", "-o", str(tmp_path / "plan")]
    assert (main(command), main(command), main([*command, "--seed", "1"])) == (0, 0, 2)
    (tmp_path / "plan/sheets/rater01.xlsx").write_text("filled in")
    assert main(command) == 2
    assert (tmp_path / "plan/sheets/rater01.xlsx").read_text() == "filled in"


def test_own_anchors_instructions_and_a_bare_list_of_responses(tmp_path):
    ideas = write_rows(
        tmp_path / "a.csv", [["response"], *([text_of(n)] for n in range(300)), ["1. sun\n2. fire"]]
    )
    anchors = write_rows(tmp_path / "anchors.csv", [["Rating", "Example", "why"], [3, "Drachen", "Selten."]])
    (tmp_path / "how.txt").write_text("Bewerten Sie zügig.\n", encoding="utf-8")
    plan = plan_ratings(
        ideas, tmp_path / "p", 2, scale="0-3", anchors=anchors, instructions=tmp_path / "how.txt"
    )
    shown = list(openpyxl.load_workbook(tmp_path / "p/sheets/rater01.xlsx")["Instructions"].values)
    assert plan.ideas == 302
    assert {(None, "Bewerten Sie zügig."), (3, "“Drachen”  Selten.")} <= set(shown)
    with pytest.raises(InputError, match="cell A2"):
        plan_ratings(ideas, tmp_path / "q", 2, scale="0-2", anchors=anchors)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"raters": 1}, "2 to 500 raters"),
        ({"raters": ["ann", "Ann"]}, "stands twice"),
        ({"raters": ["ann", "a/b"]}, "cannot name a file"),
        ({"ratings_per_idea": 5}, "at most 4"),
        ({"max_per_rater": 10}, "need 50 ratings"),
        ({"agreement": 1.0}, "--agreement"),
        ({"ideas": 10**9}, "ratings pick"),
        ({"ideas": 10, "raters": 40}, "too few to link"),
    ],
)
def test_impossible_plans_are_refused(tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        plan_ratings(**{"ideas": 100, "raters": 4, "output": tmp_path} | settings)


@pytest.mark.parametrize("noise", [False, True])
def test_fit_command_says_whether_ratings_are_reliable(tmp_path, capsys, noise):
    matrix = simulate(300, 5)[1]
    if noise:
        matrix = np.random.default_rng(0).permuted(matrix, axis=0)
    matrix[0, 0], matrix[1] = 33, np.nan
    file = write_rows(tmp_path / "a.csv", [["<b>Ann", "Bo", "Chen", "Dee", "Eve"], *matrix])
    command = ["ratings", "fit", str(file), "-o", str(tmp_path / "fit"), "--irt", "gpcm"]
    assert main(command) == 0
    page, summary = (
        (tmp_path / "fit/report.html").read_text(),
        json.loads((tmp_path / "fit/fit.json").read_text()),
    )
    assert ("unreliable" in page) == ("unreliable" in capsys.readouterr().out) == noise
    assert "<b>Ann" not in page
    assert (summary["chosen"], summary["n_off_scale"], summary["n_ideas"]) == ("gpcm", 1, 299)
    assert read_rows(tmp_path / "fit/off_scale.csv")[0]["cell"] == "A2"
    assert [row["n_ratings"] for row in read_rows(tmp_path / "fit/scores.csv")] == ["4"] + ["5"] * 298
    assert (main(command), main([*command[:-1], "grm"])) == (0, 2)


@pytest.mark.parametrize("name", ["zh", "zh-noisy", "he-sparse"])
def test_real_ratings_fit(data, tmp_path, name):
    summary = fit_ratings(data / f"rated/{name}.csv", tmp_path).summary()
    assert summary["grm"]["converged"] and summary["gpcm"]["converged"]
    assert summary["n_off_scale"] == (3 if name == "zh" else 0)
    assert ("unreliable" in (tmp_path / "report.html").read_text()) == (name == "zh-noisy")


def test_ratings_load_neither_ray_nor_torch():
    code = (
        "import sys; from ideameter import fit_ratings, pick_ratings, plan_ratings;"
        "print({'ray', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
