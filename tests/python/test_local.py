"""Local dimension: published values, naive oracles, new rows, resolution, smoothing and the summaries."""

import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.special import gammaln

import dimscope as ds

NAMES = [method.name for method in ds.methods("local")]
each_method = pytest.mark.parametrize("method", NAMES)


def lids(points, method="mle", **arguments):
    return ds.local_dimension(points, method, **arguments).values


def cloud(rows=200, columns=6, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns)) * 0.8 ** (np.arange(columns) % 23)


def nearest(points, k):
    return np.argsort(cdist(points, points), axis=1)[:, 1 : k + 1]


@pytest.mark.parametrize(
    ("method", "parameters", "first", "mean"),
    [
        ("mle", {}, 2.691192, 2.855415),
        ("mom", {}, 2.738869, 2.991429),
        ("ed", {}, 2.181961, 2.805864),
        ("ged", {}, 2.313621, 2.832346),
        ("abid", {}, 2.811145, 2.659364),
        ("ess", {}, 3.082580, 2.957434),
        ("tle", {}, 2.886389, 2.972278),
        ("tle", {"central": True}, 2.883663, 2.972275),
    ],
)
def test_check_values(check_points, method, parameters, first, mean):
    values = lids(check_points, method, k=20, **parameters)
    assert (values[0], values.mean()) == pytest.approx((first, mean), abs=1e-6)


def test_check_values_of_the_summaries(check_points):
    result = ds.local_dimension(check_points, k=20, moran_k=100)
    assert (result.dispersion, result.morans_i) == pytest.approx((0.288480, 0.435084), abs=1e-6)
    assert result.morans_i_k == 5


# Oracles take the vectors from a point to its neighbours, nearest first.


def lengths(v):
    return np.linalg.norm(v, axis=1)


def hill_sum(v):
    return np.log(lengths(v)[-1] / lengths(v)).sum()


def ged_of_all_pairs(v):
    r, k = lengths(v), len(v)
    slopes = [[np.log((j + 1) / (i + 1)) / np.log(r[j] / r[i]) for j in range(k) if j != i] for i in range(k)]
    return np.sort(np.sort(slopes)[:, (k - 1) // 2])[k // 2]


def twonn_line(v, metric="euclidean"):
    r = np.sort(cdist(v, v, metric))
    x = np.sort(np.log(r[:, 2] / r[:, 1]))[: 9 * len(v) // 10]
    return -x @ np.log(1 - np.arange(1, len(x) + 1) / len(v)) / (x @ x)


def ess_of_order_two(v):
    triples = (v - v.mean(axis=0))[list(itertools.combinations(range(len(v)), 3))]
    volumes = np.sqrt(np.linalg.det(triples @ triples.transpose(0, 2, 1)))
    m = np.arange(3, 500)
    expected = np.exp(3 * gammaln(m / 2) - 2 * gammaln((m + 1) / 2) - gammaln(m / 2 - 1))
    return np.interp(
        volumes.sum() / np.linalg.norm(triples, axis=2).prod(axis=1).sum(), [0, *expected], [2, *m]
    )


def spectrum(v):
    values = np.linalg.svd(v - v.mean(axis=0), compute_uv=False) ** 2
    return values / values.sum()


def broken_stick(v):
    f = spectrum(v)
    return np.argmin(f >= np.cumsum(1 / np.arange(len(f), 0, -1))[::-1] / len(f))


def fan(v):
    f = spectrum(v)
    f -= f[np.argmax(f.cumsum() > 0.95) :].mean()
    return 1 + np.argmax((f[:-1] / f[1:] > 10) | (f.cumsum()[:-1] / f.sum() > 0.8))


ORACLES = [
    ("mle", {"numerator": "k"}, lambda v: len(v) / hill_sum(v)),
    ("mle", {"numerator": "k-2"}, lambda v: (len(v) - 2) / hill_sum(v)),
    ("mom", {"include_last": False}, lambda v: 1 / (lengths(v)[-1] / lengths(v)[:-1].mean() - 1)),
    ("ed", {}, lambda v: np.log(13 / 6) / np.log(lengths(v)[12] / lengths(v)[5])),
    ("ged", {"pairs": "all"}, ged_of_all_pairs),
    ("twonn", {}, twonn_line),
    ("abid", {"raw": True}, lambda v: 1 / np.mean((1 - pdist(v, "cosine")) ** 2)),
    ("ess", {"order": 2}, ess_of_order_two),
    ("lpca", {"threshold": 0.2}, lambda v: np.sum(spectrum(v) > 0.2 * spectrum(v)[0])),
    ("lpca", {"rule": "ratio"}, lambda v: 1 + np.argmax(spectrum(v).cumsum() >= 0.95)),
    ("lpca", {"rule": "maxgap"}, lambda v: 1 + np.argmin(np.diff(np.log(spectrum(v)[: len(v) - 1])))),
    ("lpca", {"rule": "participation"}, lambda v: 1 / np.sum(spectrum(v) ** 2)),
    ("lpca", {"rule": "kaiser"}, lambda v: np.sum(spectrum(v) > spectrum(v).mean())),
    ("lpca", {"rule": "broken_stick"}, lambda v: broken_stick(v) or np.nan),
    ("lpca", {"rule": "fan"}, fan),
]


@pytest.mark.parametrize("columns", [6, 401])
@pytest.mark.parametrize(("method", "parameters", "oracle"), ORACLES)
def test_variants_follow_their_definitions(method, parameters, oracle, columns):
    points = cloud(40, columns)
    with np.errstate(divide="ignore"):
        expected = [
            oracle(points[ids] - point) for point, ids in zip(points, nearest(points, 13), strict=True)
        ]
    np.testing.assert_allclose(lids(points, method, k=13, **parameters), expected, rtol=1e-8)


@pytest.mark.parametrize("decay", [1, 0.98, 0.8])
def test_counting_eigenvalues_agrees_with_finding_them(decay):
    points = np.random.default_rng(3).normal(size=(150, 90)) * decay ** np.arange(90)
    spectra = np.array([spectrum(points[ids]) for ids in nearest(points, 70)])
    np.testing.assert_array_equal(lids(points, "lpca", k=70), np.sum(spectra > 0.05 * spectra[:, :1], axis=1))


def test_sampled_simplices_agree_with_all_of_them():
    points = cloud(60)
    expected = [ess_of_order_two(points[ids]) for ids in nearest(points, 40)[:3]]
    np.testing.assert_allclose(lids(points, "ess", k=40, order=2)[:3], expected, rtol=0.03)


def test_twonn_pools_the_ratios_of_the_whole_data():
    points = cloud()
    r = np.sort(cdist(points, points))
    expected = 9 / np.log(r[:, 2] / r[:, 1])[nearest(points, 10)].sum(axis=1)
    np.testing.assert_allclose(lids(ds.neighbors(points, k=10), "twonn", k=10, ratios="pooled"), expected)


def test_twonn_works_in_any_metric_and_between_tight_clusters():
    points = cloud(30) + np.repeat([0, 1e5], 15)[:, None]
    for metric, name in [("manhattan", "cityblock"), ("euclidean", "euclidean")]:
        expected = [twonn_line(np.delete(points, row, axis=0), name) for row in range(30)]
        np.testing.assert_allclose(lids(points, "twonn", k=29, metric=metric), expected, rtol=1e-9)


@each_method
def test_copies_get_the_dimension_of_their_row(method):
    points = cloud(500, 5).astype(np.float32)
    extra = np.vstack([np.repeat(points[:30], 25, axis=0), np.nextafter(points[30:50], np.float32(9))])
    values, expected = lids(np.vstack([points, extra]), method), lids(points, method)
    np.testing.assert_allclose(values[:500], expected, rtol=1e-3)
    np.testing.assert_array_equal(values[500:], [*np.repeat(values[:30], 25), *values[30:50]])


@each_method
@pytest.mark.parametrize(("factor", "offset"), [(1e-30, 0), (1e30, 0), (1e-250, 0), (1e250, 0), (1, 1e7)])
def test_units_and_offsets_change_nothing(method, factor, offset):
    points = cloud()
    np.testing.assert_allclose(lids(points * factor + offset, method), lids(points, method), rtol=1e-5)


@each_method
def test_periodic_columns_wrap(method):
    points = cloud(columns=3) * 0.3
    wrapped = points.copy()
    wrapped[:, :2] = points[:, :2] % (2 * np.pi) - np.pi
    found = lids(wrapped, method, period=[2 * np.pi, 2 * np.pi, None])
    np.testing.assert_allclose(found, lids(points, method), rtol=1e-8)


@each_method
def test_cosine_measures_the_directions(method):
    points = cloud()
    expected = lids(points / lengths(points)[:, None], method)
    np.testing.assert_allclose(lids(points, method, metric="cosine"), expected, rtol=1e-8)


@each_method
def test_a_distance_matrix_serves_as_well_as_the_points(method):
    points, new = cloud(), cloud(10, seed=1)
    for matrix in (pdist(points), squareform(pdist(points))):
        np.testing.assert_allclose(
            lids(matrix, method, metric="precomputed"), lids(points, method), rtol=1e-8
        )
    found = lids(cdist(new, points), method, reference=matrix, metric="precomputed")
    np.testing.assert_allclose(found, lids(new, method, reference=points), rtol=1e-8)


@pytest.mark.parametrize("method", ["tle", "abid", "ess", "lpca"])
def test_angles_are_refused_where_distances_are_not_euclidean(method):
    with pytest.raises(ds.InputError, match=f"{method}: .* not Euclidean"):
        lids(pdist(cloud(), "cityblock"), method, metric="precomputed")


@pytest.mark.parametrize("sides", [(500,), (30, 40), (6, 6, 6, 6)])
def test_twonn_refuses_a_grid(sides):
    with pytest.raises(ds.InputError, match=r"tied.*mom or ess"):
        lids(0.3 * np.indices(sides).reshape(len(sides), -1).T, "twonn")


def test_a_grid_is_refused_with_jitter_and_as_the_reference_of_its_own_rows():
    grid = np.indices((30, 40)).reshape(2, -1).T
    jitter = np.random.default_rng(0).normal(size=grid.shape)
    for method in ("mle", "ed", "twonn"):
        with pytest.raises(ds.InputError, match=r"evenly.*mom or ess"):
            lids(grid + 0.01 * jitter, method)
    with pytest.raises(ds.InputError, match=r"tied.*mom or ess"):
        lids(grid[::7], "mle", reference=grid)
    assert np.median(lids(grid + 0.3 * jitter, "mle", reference=grid)) == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("method", ["mle", "mom", "ed", "ged", "tle"])
def test_equal_distances_give_nan_not_a_huge_number(method, dtype):
    grid = (np.array(list(itertools.product(range(20), repeat=2))) * 0.1 + 3).astype(dtype)
    result = ds.local_dimension(grid, method, k=4)
    assert np.isnan(result.values.reshape(20, 20)[1:-1, 1:-1]).all() and np.nanmax(result.values) < 50
    assert "undefined" in [note.code for note in result.warnings]
    sphere = (cloud() / lengths(cloud())[:, None]).astype(dtype)
    assert np.isnan(lids(np.zeros((1, 6), dtype), method, reference=sphere)).all()


@pytest.mark.parametrize("method", ["ess", "lpca", "twonn"])
def test_a_far_point_sees_the_shape_of_its_neighbours(method):
    points = cloud(21)
    far = lids(np.full((1, 6), 1e9), method, k=20, reference=np.vstack([points[1:], np.full(6, -99)]))
    assert far[0] == pytest.approx(lids(points, method, k=20)[0], rel=1e-5)


@each_method
def test_a_new_row_is_judged_as_if_it_had_been_fitted(method):
    points = cloud(700)
    assert lids(points[:1], method, k=15, reference=points[1:])[0] == pytest.approx(
        lids(points, method, k=15)[0]
    )


@each_method
@pytest.mark.parametrize("dtype", [np.float64, np.float32], ids=["equal", "rounded"])
def test_a_new_row_skips_its_own_copy(method, dtype):
    points = cloud()
    found = lids(points.astype(dtype), method, k=16, reference=points)
    np.testing.assert_allclose(found, lids(points, method, k=15), rtol=1e-3)


def test_smoothing_takes_the_harmonic_mean_over_neighbours():
    points, new = cloud(900), cloud(5, seed=1)
    own = lids(points)
    expected = 8 / (1 / own + (1 / own)[nearest(points, 7)].sum(axis=1))
    np.testing.assert_allclose(lids(points, smooth=7), expected)
    around = own[np.argsort(cdist(new, points))[:, :7]]
    expected = 8 / (1 / lids(new, reference=points) + (1 / around).sum(axis=1))
    np.testing.assert_allclose(lids(new, reference=points, smooth=7), expected)


def test_a_radius_is_the_boundary_of_the_tail():
    points = cloud(columns=3)
    inside = [r[(r > 0) & (r <= 0.7)] for r in cdist(points, points)]
    expected = [len(r) / np.log(0.7 / r).sum() if len(r) > 1 else np.nan for r in inside]
    assert np.isnan(expected).any()
    np.testing.assert_allclose(lids(points, radius=0.7), expected)
    np.testing.assert_allclose(lids(points[:9], radius=0.7, reference=points), expected[:9])


@each_method
def test_resolution_decides_whether_a_ribbon_is_a_surface_or_a_line(method):
    ribbon = np.random.default_rng(0).random((3000, 2)) * [30, 0.3]
    fine = ds.local_dimension(ribbon, method, k=20)
    coarse = ds.local_dimension(ribbon, method, k=20, group_size=1000)
    assert (coarse.subsample, coarse.parameters["k"]) == (60, 20)
    assert fine.value > 1.6 and coarse.value < 1.4
    assert ds.local_dimension(ribbon, method, radius=0.12).value > 1.6


def test_a_small_group_lowers_k():
    result = ds.local_dimension(cloud(), group_size=8)
    assert (result.subsample, result.parameters["k"]) == (200, 8)
    np.testing.assert_array_equal(result.values, lids(cloud(), k=8))


def test_summaries_follow_their_definitions():
    points = np.vstack([cloud(700, 4), cloud(700, 4, seed=1) * [1, 1, 0, 0] + 20])
    result = ds.local_dimension(points, k=30)
    z = np.log(result.values) - np.log(result.values).mean()
    moran = z @ z[nearest(points, 30)].cumsum(axis=1) / np.arange(1, 31) / (z @ z)
    assert result.dispersion == pytest.approx(pdist(z[:, None]).mean())
    assert (result.morans_i, result.morans_i_k) == pytest.approx((moran[4:].max(), 5 + moran[4:].argmax()))
    flat = ds.local_dimension(points[700:], "lpca")
    assert flat.dispersion == 0 and np.isnan(flat.morans_i)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"radius": 1, "group_size": 50}, "give one of them"),
        ({"radius": 0}, "above 0"),
        ({"group_size": 201}, "only 200 distinct rows"),
        ({"smooth": 200}, "largest usable k is 199"),
        ({"moran_k": 9, "reference": cloud()}, "leave out the reference"),
        ({"numerator": "k-2", "k": 2}, "at least 3"),
        ({"method": "ess", "version": "b", "order": 2}, "order 1 only"),
        ({"method": "lpca", "rule": "fan", "threshold": 0.5}, "fo and ratio"),
    ],
)
def test_bad_combinations_are_named(arguments, cause):
    with pytest.raises(ds.InputError, match=cause):
        lids(cloud(), **arguments)


def test_one_hot_rows_have_no_skewness_dimension():
    assert np.isnan(lids(np.eye(60), "ess")).all()


def near_twin_notes(points, method="mle", **arguments):
    return [
        note for note in ds.local_dimension(points, method, **arguments).warnings if note.code == "near_twins"
    ]


def with_near_twins(points, count, noise=1e-4):
    return np.vstack([points, points[:count] + noise * cloud(count, points.shape[1], seed=1)])


@each_method
def test_near_twins_are_counted_in_a_warning(method):
    (note,) = near_twin_notes(with_near_twins(cloud(900), 100), method)
    assert note.startswith("20% of the rows have near twins")


def test_near_twins_show_in_groups_at_any_k_and_for_new_rows():
    points = cloud(1000)
    doubled = with_near_twins(points, 1000, noise=0.01)
    assert near_twin_notes(np.vstack([doubled, points + 0.01 * cloud(1000, seed=2)]))
    assert near_twin_notes(doubled, k=2)
    assert near_twin_notes(doubled, radius=1.0)
    assert near_twin_notes(doubled[1000:], reference=points)
    assert not near_twin_notes(points, reference=points)
    assert not near_twin_notes(doubled, group_size=200)


@pytest.mark.parametrize("k", [2, 5, 20])
@pytest.mark.parametrize("rows", [40, 300, 3000])
def test_curves_and_clean_data_have_no_near_twins(rows, k):
    rng = np.random.default_rng(rows)
    line = rng.random(rows)
    coil = np.c_[np.cos(300 * line), np.sin(300 * line), line]
    cantor = 2 * rng.integers(2, size=(rows, 32)) @ 3.0 ** -np.arange(1, 33)
    for points in (line, coil, cantor, cloud(rows, 2), rng.standard_cauchy((rows, 3))):
        assert not near_twin_notes(points, k=k)
