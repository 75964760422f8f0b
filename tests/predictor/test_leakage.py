from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from benchmarks.predictor_local import cohort_of, compare_here, design_of, simulate
from ideameter import InputError
from tests.predictor.small import SMALL

FRAME = simulate(150, unlabelled=30)[0]
SCHOOLS = FRAME.assign(school=list("ABCDEF") * 25)


@pytest.fixture(scope="module")
def cohort():
    return cohort_of(FRAME.assign(grit=FRAME.grit.mask(FRAME.index % 7 == 0)))


def test_the_split_is_the_papers(cohort):
    design = design_of(cohort, augment_to=0)
    _, test = train_test_split(np.arange(120), test_size=0.2, stratify=cohort.groups[:120], random_state=42)
    assert design.test.tolist() == sorted(test)
    assert sorted([*design.train, *design.test]) == list(range(120))
    assert design.unlabelled.tolist() == list(range(120, 150))
    highs = [fold.held[1].sum() for fold in design.task.folds]
    assert len(highs) == 5
    assert max(highs) - min(highs) <= 1
    assert sum(highs) == cohort.groups[design.train].sum()


def test_nothing_that_is_learned_depends_on_the_test_students(cohort):
    first = compare_here(design_of(cohort, **SMALL))
    values = cohort.values.copy()
    values[first.design.test, 1:9] += 50
    second = compare_here(design_of(replace(cohort, values=values), **SMALL))
    assert second.trials == first.trials
    assert second.chosen.trial == first.chosen.trial
    assert second.design.preparation == first.design.preparation
    assert len(first.results) == 14
    for key, result in first.results.items():
        assert second.results[key].classifier.to_bytes() == result.classifier.to_bytes()
    assert not np.array_equal(second.chosen.probabilities, first.chosen.probabilities)


def test_a_fold_learns_nothing_from_the_students_that_it_holds_out(cohort):
    before = design_of(cohort, augment_to=200)
    values = cohort.values.copy()
    values[before.train[0], 1:9] += 50
    after = design_of(replace(cohort, values=values), augment_to=200)
    untouched = [
        [np.array_equal(getattr(one, part)[0], getattr(other, part)[0]) for part in ("training", "synthetic")]
        + [np.array_equal(one.unlabelled, other.unlabelled)]
        for one, other in zip(before.task.folds, after.task.folds, strict=True)
    ]
    assert sorted(untouched) == [[False] * 3] * 4 + [[True] * 3]


@pytest.mark.parametrize(
    "features",
    [["grit", "curiosity"], ["grit", "gender", "father_education"], ["gender", "father_education"]],
)
def test_each_synthetic_row_is_traced_to_two_training_students_of_its_group(features):
    cohort = cohort_of(FRAME, features=features)
    design = design_of(cohort, folds=2)
    values, groups, sources = design.synthetic
    assert np.bincount([*groups, *cohort.groups[design.train]]).tolist() == [1000, 1000]
    students = design.train[sources]
    assert (cohort.groups[students] == groups[:, None]).all()
    for position, variable in enumerate(cohort.variables):
        ends, made = cohort.values[students, position], values[:, position]
        if variable.kind == "category":
            assert set(made) <= set(range(len(variable.categories)))
        else:
            beyond = np.maximum(ends.min(1) - made, made - ends.max(1))
            assert 0.08 < beyond.max() <= 0.1


def test_rows_of_categories_are_traced_to_the_student_whose_neighbours_made_them():
    design = design_of(cohort_of(FRAME, features=["gender", "father_education", "mother_education"]), folds=2)
    values, _, sources = design.synthetic
    assert len(np.unique(np.column_stack([sources[:, 0], values]), axis=0)) == len(set(sources[:, 0]))


def test_a_split_by_school_holds_out_whole_schools_with_their_unlabelled_students():
    cohort = cohort_of(SCHOOLS)
    design = design_of(cohort, split_by="school", augment_to=0)
    train, test, unlabelled = (
        {cohort.keys[i][0] for i in own} for own in (design.train, design.test, design.unlabelled)
    )
    assert (len(test), train | test, unlabelled) == (1, set("ABCDEF"), train)
    assert [(len(fold.held[1]), len(fold.unlabelled)) for fold in design.task.folds] == [(20, 20)] * 5


@pytest.mark.parametrize(
    "frame",
    [
        pd.concat([FRAME.assign(wave=1), FRAME.assign(wave=2, grit=FRAME.anxiety)]),
        pd.concat([FRAME, FRAME.assign(student_id=FRAME.student_id + "b")]),
        pd.concat([FRAME, FRAME]).drop(columns="student_id"),
    ],
    ids=["two waves", "a copy under another id", "a copy without ids"],
)
def test_one_child_stays_on_one_side(frame):
    cohort = cohort_of(frame)
    design = design_of(cohort, augment_to=0)
    assert len(design.test) == 48
    for fold in (design.final, *design.task.folds):
        training, held = ({tuple(row[1:6]) for row in part[0]} for part in (fold.training, fold.held))
        assert not training & held


@pytest.mark.parametrize(
    ("frame", "settings", "message"),
    [
        (FRAME[:12], {}, r"too few students for a test set and 5 folds: \d are high.*Add students"),
        (
            FRAME[:60].assign(group=["high"] * 3 + ["low"] * 57),
            {},
            "3 are high and 57 low, and each group needs",
        ),
        (FRAME[:60], {"folds": 20}, "lower predict.folds"),
        (FRAME, {"split_by": "school"}, "needs every student's school, and 120 have none"),
        (SCHOOLS.assign(school=["A", "B"] * 75), {"split_by": "school"}, r"too few schools \(2\)"),
    ],
)
def test_too_few_are_refused_with_the_remedy(frame, settings, message):
    with pytest.raises(InputError, match=message):
        design_of(cohort_of(frame), **settings)


def test_the_smallest_cohort_with_one_variable_is_compared():
    frame = FRAME[:24].assign(group=["high"] * 10 + ["low"] * 10 + [""] * 4)
    comparison = compare_here(design_of(cohort_of(frame, features=["grit"]), **SMALL))
    assert all(np.isfinite(result.probabilities).all() for result in comparison.results.values())
