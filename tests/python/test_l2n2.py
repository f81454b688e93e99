import numpy as np
import pytest
from scipy import integrate, stats

import dimscope as ds


def l2n2(points, **arguments):
    return ds.dimension(points, method="l2n2", **arguments)


def codes(result):
    return [warning.code for warning in result.warnings]


@pytest.mark.parametrize(("k", "j", "mean_l"), [(2, 1, 1.5635948), (4, 2, 1.5484823), (8, 4, 1.4167217)])
def test_check_values(check_points, k, j, mean_l):
    result = l2n2(check_points, k=k)
    assert result.parameters["j"] == j
    assert result.mean_l == pytest.approx(mean_l, abs=1e-7)
    assert result.value == pytest.approx(np.exp((mean_l - result.beta) / result.alpha))


@pytest.mark.parametrize(
    ("name", "digit", "ends", "mean_l", "dimension"),
    [
        ("isomap_faces_32x32", None, (1, 20), 1.827560, 3.5),
        ("mnist", 1, (10, 40), 3.147115, 14),
        ("isolet", None, (10, 40), 2.962832, 11),
    ],
)
def test_real_check_values(real_data, name, digit, ends, mean_l, dimension):
    data = real_data(f"dimension/{name}")
    result = l2n2(data["X"] if digit is None else data["X"][data["y"].ravel() == digit], dimension_range=ends)
    assert result.mean_l == pytest.approx(mean_l, abs=1e-6)
    assert result.value == pytest.approx(dimension, rel=0.05)


@pytest.mark.parametrize(
    ("k", "j", "offset"),
    [
        (2, 1, 0.5772157),
        (3, 1, -0.1159315),
        (4, 2, 0.4594326),
        (5, 3, 0.8127817),
        (8, 4, 0.4096935),
        (8, 7, 2.5231258),
        (20, 10, 0.3829977),
        (64, 32, 0.3715529),
        (250, 249, np.euler_gamma + np.log(249)),
        (250, 1, -integrate.quad(lambda u: np.log(-np.log(u)) * stats.beta.pdf(u, 1, 249), 0, 0.5)[0]),
    ],
)
def test_asymptotic_form(check_points, k, j, offset):
    result = l2n2(check_points, k=k, j=j, calibration="asymptotic")
    assert (result.alpha, result.beta) == pytest.approx((1, offset), abs=1e-7)
    assert result.value == pytest.approx(np.exp(result.mean_l - offset), rel=1e-6)


@pytest.mark.parametrize(("n", "published"), [(625, 13.02), (1250, 11.00), (2500, 9.96), (5000, 9.28)])
def test_benchmark_error_is_the_papers(n, published):
    errors = [
        abs(l2n2(ds.datasets.manifold(name, n, seed=seed)).value / dimension - 1)
        for name, dimension in ds.datasets.manifolds().items()
        for seed in range(15_000 // n)
    ]
    assert 100 * np.mean(errors) == pytest.approx(published, abs=1.2)


@pytest.mark.parametrize("arguments", [{}, {"k": 16}, {"n_queries": 50}])
def test_interval_covers_the_average_estimate(arguments):
    results = [l2n2(ds.datasets.sphere(3, 400, seed=seed), threads=1, **arguments) for seed in range(500)]
    centre = np.exp(np.mean(np.log([result.value for result in results])))
    assert 0.925 < np.mean([r.interval[0] < centre < r.interval[1] for r in results]) < 0.98


def test_a_query_sample_is_calibrated_at_the_size_of_the_data():
    result = l2n2(ds.datasets.gaussian(3, 60_000), n_queries=500)
    assert result.alpha == pytest.approx(ds.calibrate(60_000).alpha, abs=5e-4)
    assert result.interval[0] < 3 < result.interval[1]


def test_own_constants_replace_the_calibration(check_points):
    assert l2n2(check_points, constants=(0.5, 1)).value == pytest.approx(np.exp(2 * 0.5635948))


def test_three_points_give_an_honest_interval():
    low, high = l2n2([[0.0], [1.0], [2.7]]).interval
    assert 0 < low < 1 < 10 < high < np.inf


def test_an_estimate_outside_its_range_says_so():
    high, line = ds.datasets.gaussian(35, 1000), ds.datasets.gaussian(1, 1000)
    assert codes(l2n2(high)) == codes(l2n2(line, dimension_range=(10, 40))) == ["extrapolated"]
    assert codes(l2n2(high, dimension_range=(20, 60))) == codes(l2n2(line)) == []


def test_a_few_ties_are_left_out_and_counted():
    points = ds.datasets.gaussian(3, 1000)
    # Only the middle of these is tied, and only up to round-off.
    triple = 50 + np.outer([0.1, 0.2, 0.3], [1, 1, 1])
    distances = ds.neighbors(np.vstack([points, triple]), k=2).distances
    kept = np.delete(distances, 1001, axis=0)
    result = l2n2(np.vstack([points, triple]))
    assert result.mean_l == pytest.approx(-np.log(np.log(kept[:, 1] / kept[:, 0])).mean())
    assert codes(result) == ["ties"]
    assert "1 row" in result.warnings[0]


@pytest.mark.parametrize("step", [0.1, 0.25])
def test_many_ties_are_refused(step):
    with pytest.raises(ds.InputError, match="auto"):
        l2n2(np.round(ds.datasets.gaussian(3, 2000) / step) * step)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"k": 3, "j": 3}, "j must be less than k"),
        ({"k": 1}, "at least 2"),
        ({"k": 300}, "largest usable k is 299"),
        ({"calibration": "cubic"}, "linear, asymptotic"),
        ({"dimension_range": (20, 1)}, r"not \(20, 1\)"),
        ({"dimension_range": 5}, "two rising"),
        ({"dimension_range": (1.5, 9)}, "whole"),
        ({"dimension_range": (1, None)}, "whole"),
        ({"dimension_range": (1, 501)}, "1 to 500"),
        ({"constants": (0, 1)}, "alpha above 0"),
        ({"constants": (1, 1), "calibration": "asymptotic"}, "cannot go with"),
    ],
)
def test_bad_parameters(check_points, arguments, cause):
    with pytest.raises(ds.InputError, match=cause):
        l2n2(check_points, **arguments)
