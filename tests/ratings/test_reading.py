import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideameter import InputError
from ideameter.ratings.reading.files import read_rated
from ideameter.ratings.scale import RatingScale, settle_scale
from tests.ratings.simulated import read_as_fit_does, simulate, write_rows

FIVE = {1: 200, 2: 300, 3: 300, 4: 100, 5: 30}


def matrix_of(rated):
    matrix = np.full((rated.ratings.n_ideas, len(rated.ratings.raters)), np.nan)
    matrix[rated.ratings.idea, rated.ratings.rater] = rated.ratings.value
    return matrix


def wide(tmp_path, **changed):
    rows = [["007", "brick", f"use {n}", *map(int, row)] for n, row in enumerate(simulate(200, 3)[1])]
    for cell, content in changed.items():
        rows[int(cell[1:]) - 2][ord(cell[0]) - 65] = content
    return write_rows(
        tmp_path / "wide.csv", [["ID", "prompt", "response", "rater1", "Rater 2", "rater3"], *rows]
    )


@pytest.mark.parametrize(
    ("counts", "scale"),
    [
        (FIVE, (1, 5)),
        (FIVE | {22: 1, 42: 1}, (1, 5)),
        (FIVE | {0: 3}, (1, 5)),
        (FIVE | {6: 1}, (1, 5)),
        (FIVE | {7: 1}, (1, 5)),
        (FIVE | {9: 150}, (1, 5)),
        (FIVE | {99: 400}, (1, 5)),
        (FIVE | {-1: 90}, (1, 5)),
        (FIVE | {2.5: 40, 4.5: 3}, (1, 5)),
        (FIVE | {0: 60}, (0, 5)),
        (FIVE | {6: 8, 7: 1}, (1, 7)),
        ({0: 1, 1: 8, 2: 9, 3: 9, 4: 5, 5: 2}, (1, 5)),
        ({1: 8, 2: 9, 3: 9, 4: 5, 5: 1}, (1, 5)),
        ({1: 200, 2: 300, 4: 100, 5: 30}, (1, 5)),
        ({1: 200, 2: 300, 3: 100, 5: 3}, (1, 5)),
        ({0: 200, 1: 500, 2: 100, 3: 2}, (0, 3)),
        ({0: 200, 1: 500, 2: 100, 3: 20, -1: 50, -9: 30}, (0, 3)),
        ({-2: 20, -1: 50, 0: 90, 1: 50, 2: 20}, (-2, 2)),
        ({10: 50, 20: 90, 30: 50, 300: 1}, (10, 30)),
        ({0: 50, 1: 50}, (0, 1)),
        (dict.fromkeys(range(101), 5) | {555: 1}, (0, 100)),
    ],
)
def test_inferred_scales(counts, scale):
    found = settle_scale(np.repeat(np.array(list(counts), float), list(counts.values())), None)
    assert (found.low, found.high) == scale


@given(st.lists(st.sampled_from([-9, -1, 0, 1, 2, 2.3, 2.5, 3, 5, 22, 1e6]), min_size=1, max_size=60))
def test_an_inferred_scale_holds_some_rating(values):
    values = np.array(values, float)
    assert settle_scale(values, None).holds(values).any()


@pytest.mark.parametrize("text", ["5-1", "five", "1-", "3-3"])
def test_a_bad_scale_is_refused(text):
    with pytest.raises(InputError, match="--scale 1-5"):
        RatingScale.parse(text)


def test_rare_typos_are_named_and_missing(tmp_path):
    rated = read_rated([wide(tmp_path, D5=22, E9=0, F7="x", D6="2,5", D7="NA")])
    assert [(cell.name, cell.content) for cell in rated.off_scale] == [("D5", "22"), ("F7", "x"), ("E9", "0")]
    assert "wide.csv cell D5" in rated.notes[0]
    assert (len(rated.ratings.value), matrix_of(rated)[4, 0]) == (596, 2.5)
    assert rated.ratings.raters == ["rater1", "rater2", "rater3"]
    assert rated.ideas.select(["student_id", "item"]).to_pylist()[0] == {"student_id": "007", "item": "brick"}


def test_many_cells_off_the_scale_stop_the_reading(tmp_path):
    file = wide(tmp_path, **{f"D{row}": 9 for row in range(2, 32)})
    with pytest.raises(InputError, match=r"30 ratings are off.*cell D2 .*and 10 more.*--off-scale skip"):
        read_rated([file])
    assert len(read_as_fit_does([file], off_scale="skip").off_scale) == 30
    assert not read_as_fit_does([file], scale=RatingScale(1, 9)).off_scale
    assert not read_rated([file], {"reading": {"missing": ["9"]}}).off_scale
    with pytest.raises(InputError, match="cell D5"):
        read_as_fit_does([wide(tmp_path, D5=22)], off_scale="stop")


@given(seed=st.integers(0, 999), identity=st.sampled_from(["student_id", "idea_id"]))
def test_long_files_equal_wide_ones(tmp_path_factory, seed, identity):
    matrix = simulate(12, 4, per_idea=3, seed=seed)[1]
    rows = [[i, "same text", f"r{r}", v] for (i, r), v in np.ndenumerate(matrix) if not np.isnan(v)]
    file = write_rows(
        tmp_path_factory.mktemp("long") / "a.csv", [[identity, "response", "rater", "rating"], *rows]
    )
    np.testing.assert_array_equal(matrix_of(read_as_fit_does([file], scale=RatingScale(1, 5))), matrix)


def test_a_students_repeated_text_is_two_ideas_when_all_raters_met_it_twice(tmp_path):
    rows = [["1", "a", "ann", 1], ["1", "a", "ann", 2], ["1", "a", "bo", 3], ["1", "a", "bo", 4]]
    file = write_rows(tmp_path / "a.csv", [["id", "response", "rater", "rating"], *rows])
    assert matrix_of(read_rated([file])).tolist() == [[1, 3], [2, 4]]


@pytest.mark.parametrize("identity", ["student_id", "idea_id"])
def test_a_raters_repeat_counts_once_unless_it_differs(tmp_path, identity):
    rows = [[identity, "response", "rater", "rating"], ["1", "a", "ann", 1], ["1", "a", "bo", 2]]
    rated = read_rated([write_rows(tmp_path / "a.csv", [*rows, rows[1]])])
    assert (len(rated.ideas), rated.ratings.value.tolist()) == (1, [1, 2])
    with pytest.raises(InputError, match=r"twice, differently: a.csv cell D2 .* a.csv cell D4"):
        read_rated([write_rows(tmp_path / "a.csv", [*rows, ["1", "a", "ann", 3]])])


def test_a_file_for_each_rater(tmp_path):
    write_rows(tmp_path / "ann.csv", [["response", "rating"], ["a", 1], ["b", 2]])
    write_rows(tmp_path / "bo.csv", [["response", "rating"], ["b", 3], ["a", 4]])
    rated = read_rated([tmp_path])
    assert (rated.ratings.raters, matrix_of(rated).tolist()) == (["ann", "bo"], [[1, 4], [2, 3]])
    lone = read_rated([tmp_path / "ann.csv"])
    assert (lone.ratings, lone.ideas["score"].to_pylist()) == (None, [1, 2])


def test_two_wide_files_with_the_same_text_hold_two_ideas(tmp_path):
    write_rows(tmp_path / "a.csv", [["response", "rater1", "rater2"], ["a", 1, 2]])
    write_rows(tmp_path / "b.csv", [["response", "rater1", "rater2"], ["a", 3, 4]])
    assert matrix_of(read_rated([tmp_path])).tolist() == [[1, 2], [3, 4]]


def test_unusual_rater_names_are_taken_only_from_a_bare_matrix_or_on_request(tmp_path):
    bare = write_rows(
        tmp_path / "a.csv", [["", "Ann", "Bo", "Mean", "Remarks"], [1, 1, 2, 1.5, "ok"], [2, 3, 4, 3.5, ""]]
    )
    assert matrix_of(read_rated([bare])).tolist() == [[1, 2], [3, 4]]
    file = write_rows(tmp_path / "b.csv", [["response", "age", "Ann", "Bo"], ["a", 9, 1, 2]])
    with pytest.raises(InputError, match=r"found no ratings.*--raters"):
        read_rated([file])
    assert read_as_fit_does([file], rater_columns=["ann", "Bo"]).ratings.raters == ["Ann", "Bo"]


def test_scores_keep_every_row_and_name_a_bad_cell(tmp_path):
    rows = [
        ["item", "response", "score", "rater_mean"],
        ["q", "NA", "1,5", 2],
        ["q", "NA", "", 2],
        ["q", "", 2, 2],
    ]
    rated = read_rated([write_rows(tmp_path / "a.csv", rows)])
    assert rated.ideas.select(["text", "score"]).to_pydict() == {
        "text": ["NA", "NA", ""],
        "score": [1.5, None, 2],
    }
    with pytest.raises(InputError, match=r"a.csv, cell C5: the score 'good'"):
        read_rated([write_rows(tmp_path / "a.csv", [*rows, ["q", "b", "good", 2]])])
