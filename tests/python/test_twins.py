"""Rows that are equal up to round-off count as one, and rows that are merely close do not."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import dimscope as ds


def cloud(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns)).astype(np.float32)


def circle(rows, seed=0):
    angles = np.random.default_rng(seed).uniform(0, 2 * np.pi, rows)
    return np.c_[np.cos(angles), np.sin(angles)].astype(np.float32)


def with_twins(points, count):
    return np.vstack([points, np.nextafter(points[:count], np.float32(1e9))])


def jittered(points):
    return points * (1 + np.random.default_rng(1).integers(-2, 3, points.shape) * 2.0**-23).astype(np.float32)


def assert_lids_unchanged(clean, dirty, **options):
    expected, found = (ds.local_dimension(points, **options) for points in (clean, dirty))
    assert found.n_distinct == expected.n_distinct
    np.testing.assert_allclose(found.values[: len(expected.values)], expected.values, rtol=2e-3)


@pytest.mark.parametrize("columns", [2, 3, 8])
@pytest.mark.parametrize("rows", [400, 6000])
def test_a_lone_pair_is_merged(rows, columns):
    points = cloud(rows, columns)
    assert_lids_unchanged(points, with_twins(points, 1))


@pytest.mark.parametrize(
    "points", [cloud(3000, 1), circle(500), circle(8000)], ids=["line", "circle", "dense"]
)
@pytest.mark.parametrize("share", [0.04, 1])
def test_frequent_twins_on_a_curve_are_merged(points, share):
    found = ds.dimension(with_twins(points, int(share * len(points))), "l2n2")
    assert found.n_distinct == pytest.approx(len(points), rel=0.003)
    assert found.value == pytest.approx(ds.dimension(points, "l2n2").value, rel=0.02)


def test_chance_pairs_on_a_curve_are_not_twins():
    spirals = (ds.datasets.manifold("M13b_Spiral", n=5000, seed=seed) for seed in range(40))
    assert [ds.dimension(spiral, "l2n2").n_distinct for spiral in spirals] == [5000] * 40
    cantor = 2 * np.random.default_rng(0).integers(2, size=(3000, 32)) @ 3.0 ** -np.arange(1, 33)
    assert ds.dimension(cantor, "mle").n_distinct >= len(np.unique(cantor)) - 3


@pytest.mark.parametrize("columns", [1, 5])
def test_close_points_under_an_offset_are_not_twins(columns):
    assert ds.local_dimension(cloud(2000, columns).astype(float) + 1e7).n_distinct == 2000


def test_rows_that_share_a_huge_value_are_not_twins():
    points = cloud(2000, 5).astype(float)
    dated = np.c_[points, 1.7e9 + 86400 * (np.arange(2000) // 20)]
    far_group = np.vstack([points[:-30], points[-30:] + 1e9])
    points[:30, 0] = 1e9
    assert [ds.outliers(data).n_distinct for data in (dated, far_group, points)] == [2000] * 3


@pytest.mark.parametrize("copies", [40, 1500])
def test_a_group_of_any_size_is_merged(copies):
    points = cloud(2000, 8)
    assert_lids_unchanged(points, np.vstack([points, jittered(np.repeat(points[:1], copies, axis=0))]))


def test_twins_are_found_in_every_geometry():
    points = cloud(1000, 5)
    assert_lids_unchanged(pdist(points), pdist(with_twins(points, 40)), metric="precomputed")
    assert_lids_unchanged(points % 6, with_twins(points % 6, 40), period=6)
    assert ds.local_dimension(with_twins(points + 100, 40), scaling="standard").n_distinct == 1000


@pytest.mark.parametrize("method", ["abide", "wodcap", "corrint", "mle"])
def test_a_long_stream_counts_twins_as_one(method):
    points = cloud(130_000, 3)
    options = {"method": method, "n_queries": 2000}
    found = ds.dimension(with_twins(points, len(points)), memory="20MB", **options)
    assert found.value == pytest.approx(ds.dimension(points, **options).value, rel=0.03)


def test_many_rows_in_large_groups_of_twins_count_as_few():
    points = cloud(13_000, 6)
    found = ds.dimension(jittered(np.repeat(points, 20, axis=0)), "mle", n_queries=500)
    assert found.value == pytest.approx(ds.dimension(points, "mle").value, rel=0.04)


def test_imported_arrays_with_twins_are_refused():
    def imported(points):
        graph = ds.neighbors(points, 20)
        return ds.NeighborGraph.from_arrays(graph.indices, graph.distances, squared=False)

    with pytest.raises(ds.InputError, match=r"round-off.*pass the points"):
        ds.local_dimension(imported(with_twins(cloud(1000, 5), 3)))
    for seed in range(20):
        assert ds.local_dimension(imported(np.random.default_rng(seed).random(3000))).n_distinct == 3000


def test_groups_are_matched_in_size_after_their_twins_are_merged():
    groups = {"doubled": with_twins(cloud(100, 20), 100), "plain": cloud(400, 20, seed=1)}
    comparison = ds.compare(groups, method="mle")
    assert [comparison.size, *(comparison[name].n_distinct for name in groups)] == [100] * 3


def test_a_few_twins_in_its_sample_do_not_move_fishers():
    points = cloud(4000, 24)
    expected = ds.dimension(points, "fishers", n_queries=3000).value
    assert ds.dimension(with_twins(points, 4), "fishers", n_queries=3000).value == pytest.approx(
        expected, rel=0.02
    )


@pytest.mark.parametrize("residue", [1e-60, 1e-200, 1e-320])
@pytest.mark.parametrize("method", ["auto", "l2n2", "mind_ml"])
def test_a_row_that_all_but_underflowed_is_a_twin_of_zero(method, residue):
    points = np.vstack([cloud(400, 4), np.zeros(4)])
    found = ds.dimension(np.vstack([points, [residue, 0, 0, 0]]), method)
    assert found.n_distinct == len(points)
    assert found.value == pytest.approx(ds.dimension(points, method).value, rel=1e-3)


def test_a_refused_request_does_not_search_a_large_reference():
    reference, stages = cloud(50_000, 32), set()
    (result,) = ds.analyze(
        reference[:3],
        [("local", "mle", {"k": len(reference)}, True)],
        reference=reference,
        progress=lambda stage, _: stages.add(stage),
    )
    assert "the largest usable k" in result.refusal
    assert "searching neighbours" not in stages


@pytest.mark.parametrize("scaling", ["none", "standard"])
@pytest.mark.parametrize("rows", [3000, 30_000])
def test_round_off_in_a_periodic_column_is_that_of_the_unwrapped_value(rows, scaling):
    points = cloud(rows, 3)
    points[:, 0] = np.random.default_rng(1).uniform(0, 2000, rows)
    found = ds.dimension(with_twins(points, 300), "mle", period=[2 * np.pi, None, None], scaling=scaling)
    assert rows <= found.n_distinct <= rows + 5


@pytest.mark.parametrize("points", [cloud(30_000, 1), circle(30_000)], ids=["line", "circle"])
def test_twins_too_rare_to_show_in_a_few_hundred_rows_are_merged(points):
    clean, dirty = (ds.dimension(data, "l2n2", n_queries="all") for data in (points, with_twins(points, 300)))
    assert clean.n_distinct == len(np.unique(points, axis=0))
    assert dirty.n_distinct == pytest.approx(clean.n_distinct, abs=30)
    assert dirty.value == pytest.approx(clean.value, rel=0.005)


@pytest.mark.parametrize("method", ["ph", "fishers"])
def test_a_small_sample_under_a_window_is_used_or_refused_in_its_own_terms(method):
    points = cloud(2000, 3)
    assert 1.5 < ds.dimension(points, method, n_queries=40, exclude_window=600).value < 6
    with pytest.raises(ds.InputError, match="raise n_queries or lower exclude_window"):
        ds.dimension(points, method, n_queries=4, exclude_window=999)
