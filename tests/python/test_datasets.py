import numpy as np
import pytest
from scipy import spatial, stats

import dimscope as ds

# Dimension, columns, rank, total variance and TwoNN estimate of 2,500 points from scikit-dimension 0.3.4.
REFERENCE = {
    "M1_Sphere": (10, 11, 11, 1.00, 9.3),
    "M2_Affine_3to5": (3, 5, 3, 8.38, 2.9),
    "M3_Nonlinear_4to6": (4, 6, 6, 1.69, 3.8),
    "M4_Nonlinear": (4, 8, 8, 1.35, 3.8),
    "M5a_Helix1d": (1, 3, 3, 4.98, 1.0),
    "M5b_Helix2d": (2, 3, 3, 344, 2.0),
    "M6_Nonlinear": (6, 36, 12, 6.05, 5.8),
    "M7_Roll": (2, 3, 3, 128, 2.0),
    "M8_Nonlinear": (12, 72, 24, 11.8, 13.7),
    "M9_Affine": (20, 20, 20, 41.4, 14.8),
    "M10a_Cubic": (10, 11, 11, 1.08, 9.1),
    "M10b_Cubic": (17, 18, 18, 1.66, 14.2),
    "M10c_Cubic": (24, 25, 25, 2.25, 18.1),
    "M10d_Cubic": (70, 71, 71, 6.09, 40.2),
    "M11_Moebius": (2, 3, 3, 1.09, 2.0),
    "M12_Norm": (20, 20, 20, 20.0, 17.1),
    "M13a_Scurve": (2, 3, 3, 2.78, 2.0),
    "M13b_Spiral": (1, 13, 3, 10100, 1.0),
    "Mbeta": (10, 40, 20, 1.19, 6.6),
    "Mn1_Nonlinear": (18, 72, 36, 5.44, 14.2),
    "Mn2_Nonlinear": (24, 96, 48, 7.25, 18.5),
    "Mp1_Paraboloid": (3, 12, 11, 3.97, 3.0),
    "Mp2_Paraboloid": (6, 21, 20, 34.5, 5.5),
    "Mp3_Paraboloid": (9, 30, 29, 142, 7.3),
}


def two_nn(points):
    distances = ds.neighbors(points, k=2).distances
    return 1 / np.mean(np.log(distances[:, 1] / distances[:, 0]))


def rank(points):
    return np.linalg.matrix_rank(points - points.mean(axis=0), tol=1e-9)


def test_the_listing_has_the_true_dimensions():
    assert ds.datasets.manifolds() == {name: row[0] for name, row in REFERENCE.items()}


@pytest.mark.parametrize("name", REFERENCE)
def test_manifold_matches_scikit_dimension(name):
    _, columns, expected_rank, variance, estimate = REFERENCE[name]
    points = ds.datasets.manifold(name, n=2500, seed=0)
    assert points.shape == (2500, columns)
    assert rank(points) == expected_rank
    assert points.var(axis=0).sum() == pytest.approx(variance, rel=0.1)
    assert two_nn(points) == pytest.approx(estimate, rel=0.1)


def test_cube_faces_are_filled_in_turn():
    points = ds.datasets.manifold("M10d_Cubic", n=625)
    rows, columns = np.nonzero((points == 0) | (points == 1))
    assert np.array_equal(2 * columns + points[rows, columns], np.arange(625) // 5)


@pytest.mark.parametrize("name", [each.name for each in ds.datasets.generators()])
def test_only_the_seed_changes_a_draw(name):
    def draw(**arguments):
        return ds.datasets.generate(name, n=1500, noise=0.01, **arguments).points

    assert np.array_equal(draw(seed=1, threads=1), draw(seed=1, threads=3))
    assert not np.any(draw(seed=1) == draw(seed=2))


def test_plain_shapes_have_their_distributions():
    assert stats.kstest(ds.datasets.gaussian(3, 4000).ravel(), "norm").pvalue > 0.01
    assert stats.kstest(ds.datasets.cube(3, 4000).ravel(), "uniform").pvalue > 0.01
    sphere = ds.datasets.sphere(2, 4000, columns=5)
    assert np.allclose(np.linalg.norm(sphere[:, :3], axis=1), 1)
    assert not sphere[:, 3:].any()
    # Archimedes: height on a sphere is uniform.
    assert stats.kstest(sphere[:, 0], "uniform", (-1, 2)).pvalue > 0.01


@pytest.mark.parametrize(("kind", "law"), [("normal", stats.norm()), ("uniform", stats.uniform(-0.5))])
def test_noise_is_added_to_the_same_points(kind, law):
    clean = ds.datasets.sphere(6, columns=11)
    noisy = ds.datasets.sphere(6, columns=11, noise=0.1, noise_kind=kind)
    assert stats.kstest((noisy - clean).ravel() / 0.1, law.cdf).pvalue > 0.01


@pytest.mark.parametrize("dimension", [2, 7, 32])
def test_two_clusters_label_their_own_tails(dimension):
    points, dimensions, labels = ds.datasets.two_clusters(dimension, n=40_000, seed=3)
    assert points.shape == (40_000, 32)
    for half, own in ((slice(20_000), 8), (slice(20_000, None), dimension)):
        assert set(dimensions[half]) == {own}
        assert rank(points[half]) == own
        squares = np.sum((points[half] - points[half].mean(axis=0)) ** 2, axis=1)
        assert stats.kstest(squares, "chi2", (own,)).pvalue > 0.01
        # The centre is only estimated here, which blurs the boundary.
        assert np.mean((squares > stats.chi2.isf(0.05, own)) != labels[half]) < 0.002
    assert spatial.distance.cdist(points[:800], points[-800:]).min() > 10


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("M99", {}, "choose from M1_Sphere"),
        (7, {}, "by name"),
        ("m7_roll", {"n": 0}, "n must be"),
        ("M7_Roll", {"dimension": 3}, "no parameter 'dimension'"),
        ("M7_Roll", {"noise": -1}, "noise must be"),
        ("sphere", {"dimension": 6, "columns": 6}, "at least 7 columns"),
        ("two_clusters", {"dimension": 33}, "from 1 to 32"),
        ("gaussian", {"n": 10**9, "dimension": 10**6}, "would need"),
    ],
)
def test_bad_requests_name_their_cause(name, parameters, cause):
    with pytest.raises(ds.InputError, match=cause):
        ds.datasets.generate(name, **parameters)
