"""Several dimensions, and teams of raters that share no idea. All ratings here are simulated."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ideameter import InputError, Study, fit_ratings
from ideameter.pipeline.given_ratings import GivenRatings
from ideameter.ratings.irt import model as irt
from ideameter.ratings.reading.files import read_dimensions, read_rated
from tests.ratings.simulated import ratings_of, simulate

RATERS = ["anna", "ben", "chen"]
TEXTS = [f"a shelf for {count} plants" for count in range(120)]
TRUTH, MATRICES = {}, {}
for seed, name in enumerate(["originality", "usefulness"]):
    TRUTH[name], MATRICES[name] = simulate(120, 3, seed=seed)


def wide(form):
    columns = {
        form.format(name=name, number=number + 1, rater=rater): matrix[:, number]
        for number, rater in enumerate(RATERS)
        for name, matrix in MATRICES.items()
    }
    return pd.DataFrame({"response": TEXTS} | columns)


def row_a_rater():
    rows = {name: matrix.ravel() for name, matrix in MATRICES.items()}
    return pd.DataFrame({"response": np.repeat(TEXTS, 3), "rater": RATERS * 120} | rows)


def row_a_rating():
    return row_a_rater().melt(["response", "rater"], var_name="dimension", value_name="rating")


def row_a_dimension():
    parts = (
        pd.DataFrame(m, columns=["r1", "r2", "r3"]).assign(response=TEXTS, aspect=n.title())
        for n, m in MATRICES.items()
    )
    return pd.concat(parts)


def saved(frame, folder, name="ratings.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name


def as_matrix(ratings):
    matrix = np.full((ratings.n_ideas, len(ratings.raters)), np.nan)
    matrix[ratings.idea, ratings.rater] = ratings.value
    return matrix


def holds_both(read):
    return list(read) == list(MATRICES) and all(
        np.array_equal(as_matrix(read[n].ratings), MATRICES[n]) for n in read
    )


@pytest.mark.parametrize(
    "given", [["Usefulness"], "usefulness", {"usefulness": None}, ["usefulness", "originality"]]
)
def test_a_study_names_its_dimensions_after_originality(given):
    assert Study.load({"dimensions": given}).dimensions == {"originality": None, "usefulness": None}
    assert "dimensions" not in Study().model_dump()


@pytest.mark.parametrize(
    "name", ["z", "low", "mean", "use_high", "note", "score", "item", "2nd", "a/b", "=x", "x" * 31]
)
def test_names_that_columns_cannot_have_are_refused(name):
    with pytest.raises(InputError, match="cannot name a dimension"):
        Study.load({"dimensions": [name]})


@pytest.mark.parametrize(
    "frame",
    [
        wide("{name}_r{number}"),
        wide("Rater {number} ({name})"),
        wide("{name}{number}"),
        wide("{rater}_{name}"),
        wide("{name}_{rater}").drop(columns="response"),
        row_a_rater(),
        row_a_rating(),
        row_a_dimension(),
    ],
)
def test_each_shape_gives_each_dimension_its_own_ratings(frame, tmp_path):
    assert holds_both(read_dimensions([saved(frame, tmp_path)]))


def test_a_file_for_each_rater_or_dimension(tmp_path):
    by_rater = [
        saved(rows.drop(columns="rater"), tmp_path, f"{n}.csv") for n, rows in row_a_rater().groupby("rater")
    ]
    assert holds_both(read_dimensions(by_rater, file_a_rater=True))
    assert holds_both(
        read_dimensions(
            [saved(rows, tmp_path, f"{n}.csv") for n, rows in row_a_rating().groupby("dimension")]
        )
    )


@settings(max_examples=10, derandomize=True, deadline=None)
@given(seed=st.integers(0, 99), share=st.floats(0.3, 1))
def test_rows_in_any_order_and_with_gaps_keep_their_dimension(tmp_path_factory, seed, share):
    rows = row_a_rating().sample(frac=share, random_state=seed)
    read = read_dimensions([saved(rows, tmp_path_factory.mktemp("rows"))])
    found = {
        (rated.ideas["text"][idea].as_py(), rated.ratings.raters[rater], name, value)
        for name, rated in read.items()
        for idea, rater, value in zip(
            rated.ratings.idea, rated.ratings.rater, rated.ratings.value, strict=True
        )
    }
    assert found == set(rows.itertuples(index=False, name=None))
    assert read["usefulness"].ideas["text"].to_pylist() == rows.response.unique().tolist()


def test_dimensions_are_never_pooled_as_raters(tmp_path):
    single = pd.DataFrame({"response": TEXTS} | {name: matrix[:, 0] for name, matrix in MATRICES.items()})
    with pytest.raises(InputError, match=r"no raters to fit.*--dimension usefulness"):
        fit_ratings(saved(single, tmp_path), tmp_path / "fit")
    scores = read_rated([tmp_path / "ratings.csv"], dimension="usefulness").ideas["score"]
    assert scores.to_pylist() == single.usefulness.tolist()
    with pytest.raises(InputError, match="no raters to fit"):
        fit_ratings(saved(single.drop(columns="response"), tmp_path), tmp_path / "fit")
    melted = single.melt("response", var_name="rater", value_name="rating")
    for frame, raters in ((single, list(MATRICES)), (melted, [])):
        with pytest.raises(InputError, match="named after different dimensions"):
            fit_ratings(saved(frame, tmp_path), tmp_path / "fit", raters=raters)


def test_a_fit_has_each_dimension_under_its_name(tmp_path):
    frame = wide("{name}_r{number}").assign(confidence_r1=3, confidence_r2=3)
    frame.loc[0, ["originality_r1", "originality_r2", "originality_r3"]] = None
    fit_ratings(saved(frame, tmp_path), folder := tmp_path / "fit")
    scores = pd.read_csv(folder / "scores.csv")
    assert list(scores)[1:7] == [
        "score",
        "se",
        "n_ratings",
        "usefulness",
        "usefulness_se",
        "usefulness_n_ratings",
    ]
    assert scores.response.tolist() == TEXTS and scores.n_ratings.tolist() == [0] + [3] * 119
    assert scores.score.corr(pd.Series(TRUTH["originality"])) > 0.8
    alone = ratings_of(MATRICES["usefulness"])
    assert scores.usefulness.tolist() == pytest.approx(irt.fit_best(alone).score(alone)[0], abs=1e-4)
    summary = json.loads((folder / "fit.json").read_text())
    assert (summary["n_ideas"], summary["dimensions"]["usefulness"]["n_ideas"]) == (119, 120)
    assert "confidence is not fitted" in summary["notes"][0]
    assert pd.read_csv(folder / "raters.csv").dimension.tolist() == ["originality"] * 3 + ["usefulness"] * 3
    assert "<h2>Usefulness</h2>" in (folder / "report.html").read_text()
    again = read_rated([folder], dimension="usefulness").ideas
    assert again["se"].to_pylist() == scores.usefulness_se.tolist()
    with pytest.raises(InputError, match="none of plausibility"):
        read_rated([folder], dimension="plausibility")


def teams(items):
    """A mild team of three and a strict one of two, on 300 ideas each."""
    (first, mild), (second, strict) = simulate(300, 3, seed=1), simulate(300, 2, seed=2)
    matrix = np.full((600, 5), np.nan)
    matrix[:300, :3], matrix[300:, 3:] = mild, np.maximum(strict - 1, 1)
    frame = pd.DataFrame(matrix, columns=[f"rater{number}" for number in range(1, 6)])
    return np.concatenate([first, second]), frame.assign(item=np.repeat(items, 300), response=np.arange(600))


def test_each_team_is_fitted_on_its_own_items_scale(tmp_path):
    truth, frame = teams(["lake", "rope"])
    fit = fit_ratings(saved(frame, tmp_path), tmp_path / "fit", irt="grm")
    for rows, columns in ((slice(300), slice(3)), (slice(300, 600), slice(3, 5))):
        alone = ratings_of(frame.iloc[rows, columns])
        assert fit.score[rows] == pytest.approx(irt.fit(alone, "grm").score(alone)[0], abs=1e-4)
        assert abs(fit.score[rows].mean()) < 0.02
    assert np.corrcoef(fit.score, truth)[0, 1] > np.corrcoef(fit.ratings.means(), truth)[0, 1] + 0.03
    assert [team["items"] for team in fit.summary()["teams"]] == [["lake"], ["rope"]]
    assert fit.raters.to_pandas().groupby("team").severity.sum().tolist() == pytest.approx([0, 0], abs=1e-3)
    assert "2 teams that share no idea" in (tmp_path / "fit/report.html").read_text()


def test_a_run_takes_the_ratings_of_teams_as_a_fit_does(tmp_path):
    truth, frame = teams(["lake", "rope"])
    given = GivenRatings.of("ratings.csv", "originality", read_rated([saved(frame, tmp_path)]))
    found = [(idea["score"], truth[int(idea["text"])]) for idea in given.ideas]
    assert len(found) == 600 and np.corrcoef(np.transpose(found))[0, 1] > 0.75


def test_unlinked_teams_on_one_item_need_ideas_dealt_at_random(tmp_path):
    _, frame = teams(["lake", "Lake"])
    with pytest.raises(InputError, match=r"both rated lake.*--dealt-at-random"):
        fit_ratings(file := saved(frame, tmp_path), tmp_path / "fit")
    assert len(fit_ratings(file, tmp_path / "fit", dealt_at_random=True).teams) == 2
    frame.loc[:50, "item"] = "rope"
    with pytest.raises(InputError, match="fit each item alone"):
        fit_ratings(saved(frame, tmp_path), tmp_path / "other", dealt_at_random=True)
    with pytest.raises(InputError, match="no other rater shares an idea with rater4"):
        fit_ratings(saved(teams(["a", "b"])[1].drop(columns="rater5"), tmp_path), tmp_path / "other")
