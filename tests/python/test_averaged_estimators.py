"""The global estimators that average over neighbourhoods: check values, intervals and rounded data."""

import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import hmean, special_ortho_group

import dimscope as ds

NAMES = ["lpca", "ess", "tle", "mom", "mada", "cdim", "danco"]


def gaussian(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def ball(rows, dimension):
    points = gaussian(rows, dimension + 2)
    return (points / np.linalg.norm(points, axis=1, keepdims=True))[:, :dimension]


def neighborhoods(points, k):
    return points[np.argsort(cdist(points, points))[:, 1 : k + 1]] - points[:, None]


@pytest.mark.parametrize(
    ("method", "parameters", "expected"),
    [
        ("ess", {}, 2.957434),
        ("ess", {"version": "b"}, 2.905283),
        ("lpca", {}, 3),
        ("lpca", {"rule": "participation"}, 2.525702),
        ("cdim", {}, 2.873333),
        ("mom", {}, 2.991429),
        ("mada", {}, 2.805864),
        ("tle", {}, 2.972278),
        ("tle", {"central": True}, 2.972275),
    ],
)
def test_check_values(check_points, method, parameters, expected):
    assert ds.dimension(check_points, method, k=20, **parameters).value == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("how", "combine"), [("mean", np.mean), ("median", np.median), ("harmonic", hmean)])
def test_ways_to_combine(check_points, how, combine):
    expected = combine(ds.local_dimension(check_points, "tle").values)
    assert ds.dimension(check_points, "tle", combine=how).value == pytest.approx(expected)


def test_cdim_finds_the_largest_clique_beyond_one_word_of_neighbours():
    def largest_clique(obtuse, candidates):
        later = (candidates[i + 1 :][obtuse[v, candidates[i + 1 :]]] for i, v in enumerate(candidates))
        return max((1 + largest_clique(obtuse, rest) for rest in later), default=0)

    points, sizes = gaussian(72, 4), []
    for v in neighborhoods(points, 70):
        flipped = v * np.sign(v @ v[0])[:, None]
        sizes.append(largest_clique(flipped @ flipped.T < 0, np.arange(70)))
    assert ds.dimension(points, "cdim", k=70).value == pytest.approx(np.mean(sizes))


def test_danco_statistics_follow_their_definitions():
    points = ball(300, 3)
    resultants = np.array(
        [np.exp(1j * np.arccos(1 - pdist(v, "cosine"))).mean() for v in neighborhoods(points, 10)]
    )
    eta = np.abs(resultants)
    tau = np.where(eta < 0.85, -0.4 + 1.39 * eta + 0.43 / (1 - eta), 1 / (eta**3 - 4 * eta**2 + 3 * eta))
    assert eta.min() > 0.53
    result = ds.dimension(points, "danco")
    assert result.mean_angle == pytest.approx(np.angle(resultants).mean())
    assert result.angle_concentration == pytest.approx(tau.mean())
    assert result.distance_dimension == pytest.approx(ds.dimension(points, "mind_ml", k=10).value)


@pytest.mark.parametrize(
    ("rows", "dimension", "k"),
    [
        (2000, 2, 10),
        (9000, 4, 4),
        (3000, 7, 5),
        (3000, 50, 14),
        (900, 100, 70),
        (700, 30, 250),
        (700, 3000, 10),
    ],
)
def test_the_danco_table_matches_real_balls_between_its_nodes(rows, dimension, k):
    result = ds.dimension(ball(rows, dimension), "danco", k=k, max_dimension=9999)
    assert result.value == pytest.approx(dimension, rel=0.05)


def test_danco_rounds_and_caps():
    points = ball(2000, 6)
    assert ds.dimension(points, "danco", integer=True, max_dimension=20).value == 6
    assert ds.dimension(points, "danco", max_dimension=4).value == 4
    assert ds.dimension(gaussian(2000, 6), "danco").value == 6
    from_distances = ds.dimension(pdist(points), "danco", metric="precomputed", max_dimension=20)
    assert from_distances.value == pytest.approx(ds.dimension(points, "danco", max_dimension=20).value)


def test_intervals_match_the_spread_between_samples():
    requests = [("dimension", name) for name in ("ess", "tle", "mom", "mada", "danco")]
    runs = [ds.analyze(gaussian(500, 5, seed) @ np.eye(5, 9), requests) for seed in range(40)]
    for results in zip(*runs, strict=True):
        error = np.mean([np.ptp(result.interval) for result in results]) / (2 * 1.96)
        assert 0.8 < error / np.std([result.value for result in results]) < 2, results[0].method


@pytest.mark.parametrize(("dimension", "columns"), [(2, 2), (2, 10), (3, 3), (3, 12), (6, 6)])
def test_rounded_data_holds_or_is_refused(dimension, columns):
    points = gaussian(1200, dimension) @ special_ortho_group.rvs(columns, random_state=0)[:dimension]
    requests = [("dimension", name, None, True) for name in NAMES]
    exact = ds.analyze(points, requests)
    for step in (0.001, 0.05, 0.1, 0.25, 0.5, 1):
        for result, expected in zip(ds.analyze(np.round(points / step) * step, requests), exact, strict=True):
            if np.isnan(result.value):
                assert step > 0.001 and "use the auto method" in result.warnings[-1]
            else:
                assert result.value == pytest.approx(expected.value, rel=0.2), (result.method, step)


@pytest.mark.parametrize("method", NAMES)
def test_one_hot_rows_and_grids_are_refused(method):
    for points in (np.eye(120), np.array(list(itertools.product(range(9), repeat=3))) * 0.1):
        with pytest.raises(ds.InputError, match="use the auto method"):
            ds.dimension(points, method)
