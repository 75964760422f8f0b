import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import norm

from ideameter import InputError
from ideameter.ratings.irt import model as irt
from ideameter.ratings.irt.curves import CURVES
from ideameter.ratings.irt.diagnostics import rater_table
from ideameter.ratings.irt.likelihood import MAX_SLOPE
from ideameter.ratings.reading.files import read_rated
from tests.ratings.simulated import ratings_of, simulate

KINDS = pytest.mark.parametrize("kind", list(CURVES))


def notes(matrix):
    ratings = ratings_of(matrix)
    return [note or "" for note in rater_table(irt.fit_best(ratings), ratings)["note"].to_pylist()]


@pytest.mark.parametrize("name", ["grm", "gpcm", "grm_equal_slopes"])
def test_estimates_match_mirt(data, name):
    reference = json.loads((data / "irt/science_reference.json").read_text())[name]
    if name == "gpcm":
        # The file's 2.204, 4.601, 6.759, 4.918 are where mirt stops by default, .0014 short of the maximum
        # log-likelihood. These are from mirt 1.46.1 run to convergence: mirt(Science, 1, "gpcm", TOL = 1e-7).
        reference["Future"] = [2.2373, 4.6606, 6.8416, 4.9814]
    ratings = read_rated([data / "irt/science.csv"]).ratings
    model = irt.fit(ratings, name.partition("_")[0], equal_slopes=name.endswith("slopes"))
    assert model.log_likelihood == pytest.approx(reference["logLik"], abs=0.05)
    assert (model.aic, model.bic) == pytest.approx((reference["AIC"], reference["BIC"]), abs=0.1)
    for rater, own in model.parameters.items():
        assert [own.a1, *own.d] == pytest.approx(reference[rater], abs=0.02)
    if pattern := reference.get("eap_pattern_1_2_3_4"):
        score, se = model.score(ratings_of([[1, 2, 3, 4]], ["Comfort", "Work", "Future", "Benefit"]))
        assert (score[0], se[0]) == pytest.approx((pattern["theta"], pattern["se"]), abs=0.002)


@KINDS
def test_likelihood_and_scores_match_the_formulae(kind):
    _, matrix = simulate(300, 4, per_idea=3)
    ratings = ratings_of(matrix)
    model = irt.fit(ratings, kind)
    theta = np.linspace(-6, 6, 601)
    joint = np.tile(norm.pdf(theta) * 0.02, (300, 1))
    for (idea, row), (rater, own) in product(enumerate(matrix), enumerate(model.parameters.values())):
        if np.isnan(row[rater]):
            continue
        if kind == "grm":
            shares = -np.diff([expit(own.a1 * theta + d) for d in [np.inf, *own.d, -np.inf]], axis=0)
        else:
            shares = np.exp([k * own.a1 * theta + d for k, d in enumerate([0, *own.d])])
        joint[idea] *= shares[own.categories.index(row[rater])] / shares.sum(0)
    assert model.log_likelihood == pytest.approx(np.log(joint.sum(1)).sum(), abs=1e-3)
    assert model.score(ratings)[0] == pytest.approx(joint @ theta / joint.sum(1), abs=1e-5)


@KINDS
@given(seed=st.integers(0, 999))
def test_gradient_is_the_likelihoods_slope(kind, seed):
    random = np.random.default_rng(seed)
    curves, theta = CURVES[kind]([[1, 2, 4], [0, 1]], 1), np.linspace(-3, 3, 7)
    point, counts = (
        np.r_[random.normal(size=2), 1 + random.random(), -random.random(2)],
        random.random((5, 7)),
    )

    def total(at):
        return (counts * curves.log_probabilities(at[:2], at[2:], theta)).sum()

    numeric = [(total(point + step) - total(point - step)) / 2e-6 for step in np.eye(5) * 1e-6]
    assert np.concatenate(curves.gradient(point[:2], point[2:], theta, counts)) == pytest.approx(
        numeric, abs=1e-5
    )


@pytest.mark.parametrize(("ideas", "raters"), [(3000, 12), (600, 90)])
def test_scores_beat_the_raw_mean_and_errors_are_honest(ideas, raters):
    truth, matrix = simulate(ideas, raters, per_idea=3)
    ratings = ratings_of(matrix)
    score, se = irt.fit_best(ratings).score(ratings)
    assert np.corrcoef(score, truth)[0, 1] > np.corrcoef(ratings.means(), truth)[0, 1]
    assert 0.85 < np.mean(np.abs(score - truth) < 1.645 * se) < 0.94


def test_a_stored_model_scores_other_ideas_by_raters_names():
    ratings = ratings_of(matrix := simulate(300, 3)[1])
    model = irt.RaterModel.model_validate_json(irt.fit_best(ratings).model_dump_json())
    other = np.column_stack([matrix[[5, 2], ::-1], [1, 5]])
    named = ratings_of(other, ["rater3", "rater2", "rater1", "newcomer"])
    assert model.score(named)[0] == pytest.approx(model.score(ratings)[0][[5, 2]])
    assert model.score(ratings.take([5, 2, 5]))[0] == pytest.approx(model.score(ratings)[0][[5, 2, 5]])
    assert np.isnan(model.score(ratings_of([[3]], ["newcomer"]))).all()


def test_a_disconnected_design_names_its_groups():
    matrix = simulate(200, 4)[1]
    matrix[:100, :2] = matrix[100:, 2:] = np.nan
    with pytest.raises(InputError, match=r"disconnected.*\(rater1, rater2\); \(rater3, rater4\)"):
        irt.fit_best(ratings_of(matrix))


@pytest.mark.parametrize(
    ("matrix", "cause"), [([[1, np.nan], [np.nan, 2]], "two raters"), ([[3, 3], [3, 3]], "all the same")]
)
def test_ratings_that_say_nothing_are_refused(matrix, cause):
    with pytest.raises(InputError, match=cause):
        irt.fit_best(ratings_of(matrix))


@KINDS
def test_a_constant_rater_changes_no_score(kind):
    matrix = simulate(300, 3)[1]
    plain, padded = ratings_of(matrix), ratings_of(np.c_[matrix, np.full(300, 3)])
    assert irt.fit(padded, kind).score(padded)[0] == pytest.approx(irt.fit(plain, kind).score(plain)[0])
    assert notes(np.c_[matrix, np.full(300, 3)])[3].startswith("constant")


@KINDS
def test_a_reversed_rater_counts_in_reverse(kind):
    matrix = simulate(400, 4)[1]
    plain = ratings_of(matrix)
    matrix[:, 0] = 6 - matrix[:, 0]
    turned = ratings_of(matrix)
    assert irt.fit(turned, kind).score(turned)[0] == pytest.approx(
        irt.fit(plain, kind).score(plain)[0], abs=1e-3
    )
    assert ["reversed" in note for note in notes(matrix)] == [True, False, False, False]


@KINDS
@pytest.mark.parametrize("columns", [slice(None), slice(0, 1)])
def test_an_unused_category_has_no_parameter(kind, columns):
    truth, matrix = simulate(400, 4)
    matrix[:, columns][matrix[:, columns] == 3] = 2
    model = irt.fit(ratings := ratings_of(matrix), kind)
    assert model.converged
    assert (model.parameters["rater1"].categories, len(model.parameters["rater1"].d)) == ([1, 2, 4, 5], 3)
    assert np.corrcoef(model.score(ratings)[0], truth)[0, 1] > 0.8


@KINDS
def test_perfect_agreement_keeps_the_order(kind):
    matrix = simulate(300, 1)[1][:, [0, 0, 0]]
    model = irt.fit(ratings := ratings_of(matrix), kind)
    score, se = model.score(ratings)
    assert model.parameters["rater1"].a1 == pytest.approx(MAX_SLOPE)
    assert (np.diff(score[np.argsort(matrix[:, 0])]) >= 0).all()
    assert (se > 0.05).all()


def test_two_raters_share_a_slope_and_three_do_not():
    matrix = simulate(300, 3)[1]
    assert irt.fit_best(ratings_of(matrix[:, :2])).tied == ["rater1", "rater2"]
    assert not irt.fit_best(ratings_of(matrix)).tied


@KINDS
@pytest.mark.parametrize("raters", [3, 5])
def test_noise_never_looks_reliable(kind, raters):
    for seed in range(12):
        matrix = np.random.default_rng(seed).integers(1, 6, (300, raters))
        assert irt.fit(ratings_of(matrix), kind).reliability < 0.5


def test_a_rater_with_three_ratings_stays_near_the_others():
    matrix = simulate(300, 4)[1]
    matrix[3:, 3] = np.nan
    assert 0.8 < irt.fit(ratings_of(matrix), "grm").parameters["rater4"].a1 < 3


@KINDS
@pytest.mark.parametrize("stretch", [0.5, 20])
def test_the_scales_unit_changes_no_score(kind, stretch):
    matrix = simulate(300, 3)[1]
    plain, other = ratings_of(matrix), ratings_of(matrix * stretch)
    assert irt.fit(other, kind).score(other)[0] == pytest.approx(irt.fit(plain, kind).score(plain)[0])


def test_a_slider_is_rounded():
    random = np.random.default_rng(0)
    truth = random.normal(size=300)
    ratings = ratings_of(50 + 12 * truth[:, None] + random.normal(0, 8, (300, 3)))
    assert np.corrcoef(irt.fit_best(ratings).score(ratings)[0], truth)[0, 1] > 0.9


def test_diagnostics_find_the_strict_the_random_and_the_erratic():
    truth, matrix = simulate(2000, 7, severities=0)
    random = np.random.default_rng(1)
    matrix[:, 0] = np.maximum(matrix[:, 0] - 1, 1)
    matrix[:, 1] = random.integers(1, 6, 2000)
    matrix[:, 2] = np.clip(np.round(2.8 + 1.3 * truth), 1, 5)
    matrix[:80, 2] = 6 - matrix[:80, 2]
    ratings = ratings_of(matrix)
    rows = rater_table(irt.fit_best(ratings), ratings).to_pylist()
    assert max(rows, key=lambda row: row["severity"]) is rows[0]
    assert rows[1]["note"].startswith("weak")
    assert "erratic" in rows[2]["note"]
    for row in rows[3:]:
        assert (row["infit"], row["outfit"], row["note"]) == (pytest.approx(1, abs=0.15),) * 2 + (None,)


@given(
    st.lists(
        st.lists(st.sampled_from([1, 2, 2.5, 5, np.nan]), min_size=3, max_size=3), min_size=1, max_size=14
    )
)
def test_any_small_matrix_gets_finite_scores_or_a_message(matrix):
    ratings = ratings_of(matrix)
    try:
        model = irt.fit_best(ratings)
    except InputError:
        return
    assert np.isfinite(np.array(model.score(ratings))[:, model.cells(ratings)[0].per_idea() > 0]).all()
    assert 0 <= model.reliability < 1
    assert len(rater_table(model, ratings)) == (ratings.per_rater() > 0).sum()
