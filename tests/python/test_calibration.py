import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import dimscope as ds

ROOT = Path(__file__).resolve().parents[2]
PUBLISHED = runpy.run_path(str(ROOT / "experiments" / "l2n2_published.py"))["CONSTANTS"]


@pytest.mark.parametrize("ends", PUBLISHED)
def test_constants_agree_with_tables_vi_and_vii(ends):
    for n, (alpha, alpha_error, beta, beta_error) in PUBLISHED[ends].items():
        found = ds.calibrate(n, dimension_range=ends)
        assert abs(found.alpha - alpha) < 2 * alpha_error, n
        assert abs(found.beta - beta) < 2 * beta_error, n


@pytest.mark.parametrize(
    ("n", "k", "j", "ends"),
    [
        (3, 2, 1, (1, 8)),
        (200, 2, 1, (1, 12)),
        (150, 8, 7, (1, 6)),
        (21, 20, 1, (1, 6)),
        (60, 9, 4, (498, 500)),
    ],
)
def test_integration_agrees_with_simulation(n, k, j, ends):
    repetitions = 300
    integrated = ds.calibrate(n, k=k, j=j, dimension_range=ends)
    simulated = ds.calibrate(n, k=k, j=j, dimension_range=ends, repetitions=repetitions)
    assert np.all(np.abs(simulated.means - integrated.means) < 4 * simulated.spreads / np.sqrt(repetitions))


@pytest.mark.parametrize(("n", "dimension"), [(5, 1), (10**4, 10), (10**9, 40)])
def test_integration_agrees_with_scipys_noncentral_chi_square(n, dimension):
    draws = stats.qmc.Sobol(3, seed=0).random(2**14).T
    centre = stats.chi2.ppf(draws[0], dimension)
    outer = stats.beta.ppf(draws[1], 4, n - 4)
    further, nearer = stats.ncx2.ppf([outer, outer * stats.beta.ppf(draws[2], 2, 2)], dimension, centre)
    found = ds.calibrate(n, k=4, dimension_range=(dimension, dimension + 1))
    assert found.means[0] == pytest.approx(-np.log(np.log(further / nearer) / 2).mean(), abs=3e-4)


def test_the_line_is_the_least_squares_fit():
    found = ds.calibrate(500, dimension_range=(2, 30))
    fit = stats.linregress(np.log(found.dimensions), found.means)
    assert found[:4] == pytest.approx((fit.slope, fit.intercept, fit.stderr, fit.intercept_stderr))


def test_the_line_approaches_its_limit():
    lines = [ds.calibrate(n) for n in (3, 10, 10**3, 10**6, 10**9, 10**15)]
    assert np.all(np.diff([line.alpha for line in lines]) > 0)
    assert (lines[-1].alpha, lines[-1].beta) == pytest.approx((1, np.euler_gamma), abs=1e-3)


@pytest.mark.parametrize(("k", "j"), [(2, 1), (8, 4), (64, 32), (7, 2)])
@pytest.mark.parametrize("ends", [(1, 20), (10, 40), (3, 9)])
def test_the_estimator_uses_the_calibrators_line(k, j, ends):
    for n in (k + 1, k + 3, k + 45, 3000):
        used = ds.dimension(ds.datasets.gaussian(2, n), "l2n2", k=k, j=j, dimension_range=ends)
        line = ds.calibrate(n, k=k, j=j, dimension_range=ends)
        assert (used.alpha, used.beta) == pytest.approx(line[:2], abs=5e-3 if n < 3000 else 1e-3)


def test_the_shipped_tables_are_current():
    tool = runpy.run_path(str(ROOT / "tools" / "calibration_tables.py"))
    assert tool["table"](2, 1, 1, 20) in tool["TARGET"].read_text()


def test_other_distributions_are_simulated_whatever_the_threads():
    settings = {"n": 300, "dimension_range": (8, 12), "k": 8}
    sphere = ds.calibrate(distribution="sphere", threads=1, **settings)
    assert np.array_equal(sphere.means, ds.calibrate(distribution="sphere", threads=3, **settings).means)
    assert sphere.parameters["repetitions"] == 20
    for name, found in (("sphere", sphere), ("cube", ds.calibrate(distribution="cube", **settings))):
        clouds = [ds.datasets.manifold(name, 300, dimension=12, seed=seed) for seed in range(20)]
        expected = np.mean([ds.dimension(cloud, "l2n2", k=8).mean_l for cloud in clouds])
        assert found.means[-1] == pytest.approx(expected, abs=0.03)


def test_large_clouds_are_sampled():
    settings = {"n": 30_000, "dimension_range": (1, 3), "k": 8}
    assert ds.calibrate(repetitions=2, **settings).means == pytest.approx(
        ds.calibrate(**settings).means, abs=0.03
    )


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"n": 2}, "at least 3"),
        ({"n": 8, "k": 8}, "largest usable k is 7"),
        ({"distribution": "torus"}, "gaussian, cube, sphere"),
        ({"n": 10**12, "distribution": "cube"}, "at most"),
        ({"repetitions": 0}, "repetitions must be"),
    ],
)
def test_bad_parameters(parameters, cause):
    with pytest.raises(ds.InputError, match=cause):
        ds.calibrate(**parameters)
