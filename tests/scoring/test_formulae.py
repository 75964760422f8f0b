from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ideameter.scoring.formulae import MidRanks, Scale, mean, quantile, rarity, standard_error

values = st.lists(st.integers(0, 12), min_size=2, max_size=60)


@pytest.mark.parametrize(
    ("students", "of", "points"),
    [
        (0, 100, 2),
        (4, 100, 2),
        (5, 100, 1),
        (9, 100, 1),
        (10, 100, 0),
        (100, 100, 0),
        (3, 61, 2),
        (3, 60, 1),
        (7, 71, 1),
        (7, 70, 0),
    ],
)
def test_rarity_and_both_of_its_edges(students, of, points):
    assert rarity(students, of) == points


@given(st.integers(1, 10**6))
def test_the_edges_are_exact_at_any_size(n):
    assert [rarity(n, 20 * n + 1), rarity(n, 20 * n), rarity(n, 10 * n + 1), rarity(n, 10 * n)] == [
        2,
        1,
        1,
        0,
    ]


def test_z_scores_use_the_sample_sd():
    scale = Scale.of({1: 1, 3: 1, 5: 1})
    assert (scale.mean, scale.sd, scale.z(6)) == (3, 2, 1.5)


@pytest.mark.parametrize("histogram", [{}, {2: 1}, {0.1: 30}])
def test_no_variance_gives_no_scale(histogram):
    assert Scale.of(histogram) is None


@given(values.filter(lambda sample: len(set(sample)) > 1))
def test_scales_agree_with_numpy(sample):
    scale = Scale.of(Counter(sample))
    assert (scale.mean, scale.sd) == pytest.approx((np.mean(sample), np.std(sample, ddof=1)))


def test_mid_ranks():
    ranks = MidRanks({1: 1, 2: 2, 4: 1})
    assert [ranks.percentile(value) for value in (0, 1, 2, 3, 4, 5)] == [0, 12.5, 50, 75, 87.5, 100]


@given(values, st.integers(-1, 13))
def test_mid_ranks_agree_with_scipy(sample, value):
    expected = stats.percentileofscore(sample, value, kind="mean")
    assert MidRanks(Counter(sample)).percentile(value) == pytest.approx(expected)


@given(values, st.floats(0, 0.99))
def test_at_most_the_share_lies_below_a_quantile(sample, share):
    cut = quantile(Counter(sample), share)
    assert sum(value < cut for value in sample) <= share * len(sample) < sum(value <= cut for value in sample)


def test_means_leave_missing_values_out():
    assert (mean([1, None, 2]), mean([None])) == (1.5, None)


def test_standard_error():
    assert standard_error(item_variance=0.64, n_items=4, sd=0.8) == pytest.approx(0.5)
