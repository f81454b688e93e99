"""The curve of dimension against scale."""

import numpy as np
import pytest
from scipy.special import digamma

import dimscope as ds

METHODS = pytest.mark.parametrize("method", ["ranks", "decimation"])


def noisy_circle(n, deviation, seed=0):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * np.pi, n)
    return np.c_[np.cos(angles), np.sin(angles), np.zeros(n)] + rng.normal(0, deviation, (n, 3))


def test_rank_ratios_match_their_definition():
    points = ds.datasets.gaussian(3, 400)
    curve, r = ds.scale_curve(points), ds.neighbors(points, 128).distances
    j = curve.ranks.astype(int)
    assert j.tolist() == [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64]
    near, far = np.log(r[:, j - 1]).mean(axis=0), np.log(r[:, 2 * j - 1]).mean(axis=0)
    np.testing.assert_allclose(curve.values, (digamma(2 * j) - digamma(j)) / (far - near))
    np.testing.assert_allclose(curve.scales, np.exp((near + far) / 2))


def test_decimation_matches_an_average_over_real_subsets():
    points, rng = noisy_circle(1600, 0.05), np.random.default_rng(0)
    curve = ds.scale_curve(points, "decimation")
    lists = np.vstack([ds.neighbors(points[rng.random(1600) < 1 / 16], 2).distances for _ in range(300)])
    expected = 1 / np.log(lists[:, 1] / lists[:, 0]).mean()
    assert curve.values[curve.ranks == 16] == pytest.approx(expected, rel=0.05)


@METHODS
def test_the_band_covers_the_dimension_of_a_flat_torus(method):
    curves = [ds.scale_curve(ds.datasets.cube(2, 500, seed=seed), method, period=1) for seed in range(40)]
    covered = np.array([(curve.low <= 2) & (curve.high >= 2) for curve in curves])
    assert 0.9 < covered.mean() < 0.99


@METHODS
def test_clean_data_has_its_dimension_as_plateau(method):
    curve = ds.scale_curve(ds.datasets.sphere(3, 1500), method)
    assert curve.plateau == curve.value == pytest.approx(3, rel=0.05)
    assert curve.scales[0] <= curve.plateau_scales[0] < curve.plateau_scales[1] <= curve.scales[-1]


@pytest.mark.parametrize(("n", "deviation"), [(4000, 0.02), (100_000, 0.004)])
def test_a_noisy_curve_shows_both_regimes(n, deviation):
    curve = ds.scale_curve(noisy_circle(n, deviation))
    assert curve.values[:4] == pytest.approx(3, rel=0.08)
    assert curve.plateau == pytest.approx(1, rel=0.08) and curve.plateau_scales[0] > 3 * deviation
    assert (np.diff(curve.scales) > 0).all() and curve.ranks[-1] > n / 12


def test_ever_thinner_directions_have_no_plateau():
    curve = ds.scale_curve(ds.datasets.gaussian(60, 1500) / np.arange(1, 61))
    assert curve.plateau is None and curve.plateau_scales is None and np.isnan(curve.value)


def test_a_graph_gives_the_start_of_the_curve():
    points = ds.datasets.gaussian(3, 600)
    short = ds.scale_curve(ds.neighbors(points, 32))
    assert short.ranks[-1] == 16 and [warning.code for warning in short.warnings] == ["short_graph"]
    np.testing.assert_array_equal(short.values, ds.scale_curve(points).values[: len(short.values)])


def test_a_grid_gives_finite_values():
    curve = ds.scale_curve(np.indices((30, 30)).reshape(2, -1).T, period=30)
    assert np.isfinite(curve.values).all() and np.median(curve.values) == pytest.approx(2, rel=0.1)
