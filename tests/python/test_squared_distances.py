"""A precomputed matrix of squared distances is named as one, and a metric never is."""

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

import dimscope as ds


def cloud(columns, rows=400):
    return np.random.default_rng(columns).normal(size=(rows, columns))


def is_flagged(matrix):
    result = ds.outliers(matrix, "knn", k=2, metric="precomputed")
    return "squared_distances" in [warning.code for warning in result.warnings]


@pytest.mark.parametrize("metric", ["cosine", "sqeuclidean"])
@pytest.mark.parametrize("columns", [2, 8, 20, 50])
def test_squares_are_flagged_and_their_roots_are_not(metric, columns):
    squares = pdist(cloud(columns), metric)
    assert is_flagged(squares)
    assert is_flagged(squareform(squares).astype(np.float32))
    assert not is_flagged(np.sqrt(squares))


def test_squares_of_full_rank_or_of_another_metric_are_flagged():
    curved = np.tanh(cloud(8) @ cloud(300, rows=8) / 3)
    assert is_flagged(pdist(curved, "cosine"))
    assert is_flagged(1e-30 * pdist(curved, "sqeuclidean"))
    assert is_flagged(pdist(cloud(3), "cityblock") ** 2)


def test_every_result_names_the_cause_and_takes_the_matrix_as_given():
    squares = pdist(cloud(8), "cosine")
    requests = [("dimension", "auto", {}), ("dimension", "mle", {}), ("local", "mle", {})]
    results = ds.analyze(squares, requests, metric="precomputed")
    assert all("halved; pass its square root" in result.warnings[0] for result in results)
    roots = ds.local_dimension(np.sqrt(squares), metric="precomputed")
    np.testing.assert_allclose(results[2].values, roots.values / 2)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev", "hamming"])
@pytest.mark.parametrize("columns", [4, 12, 40])
def test_metrics_are_never_flagged(metric, columns):
    points = cloud(columns)
    bits = points > 0
    tight_clusters = points[np.arange(len(points)) % 10] + 1e-5 * points
    for data in (points, bits, bits * np.linspace(1, 2, columns), points.round(), tight_clusters):
        if metric != "chebyshev" or data is not bits:
            assert not is_flagged(pdist(data, metric))


def test_paths_rounded_distances_and_bray_curtis_are_not_flagged():
    distances = squareform(pdist(np.random.default_rng(0).random((300, 2))))
    edges = distances * (distances < 0.15)
    assert not is_flagged(shortest_path(edges))
    assert not is_flagged(shortest_path(edges, unweighted=True))
    assert not is_flagged(distances.round(1))
    assert not is_flagged(pdist(abs(cloud(2)), "braycurtis"))
