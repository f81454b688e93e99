"""The GPU gives the CPU's answers, bit for bit. Without one, asking for it is a clear error."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import dimscope as ds
from dimscope import _core
from dimscope.cli import main

RNG = np.random.default_rng(0)
X = np.tanh(RNG.normal(size=(3000, 6)) @ RNG.normal(size=(6, 50)) / 3).astype(np.float32)
X[100:130] = X[0]


@pytest.fixture(scope="module")
def gpu():
    try:
        ds.neighbors(X[:3], 1, device="cuda")
    except ds.InputError as error:
        if str(error).startswith("the GPU failed"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def torch(gpu):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("this build of torch has no CUDA")
    return torch


def assert_same(found, expected):
    np.testing.assert_array_equal(found.indices, expected.indices)
    np.testing.assert_array_equal(found.distances, expected.distances)


def test_asking_for_a_missing_gpu_is_a_clear_error(tmp_path):
    np.save(tmp_path / "x.npy", X)
    command = [sys.executable, "-m", "dimscope", "outliers", tmp_path / "x.npy", "--device", "cuda"]
    done = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, "CUDA_VISIBLE_DEVICES": ""}, check=False
    )
    assert done.returncode == 2
    assert ("no NVIDIA GPU" if _core.has_gpu_support() else "DIMSCOPE_CUDA=ON") in done.stderr
    assert "Traceback" not in done.stderr


def test_the_devices_are_named():
    assert_same(ds.neighbors(X, 3, device="cpu"), ds.neighbors(X, 3))
    with pytest.raises(ds.InputError, match=r"cpu.*cuda"):
        ds.neighbors(X, 3, device="gpu")


@pytest.mark.parametrize("call", [ds.dimension, ds.local_dimension, ds.outliers])
def test_every_method_gives_the_same_result(gpu, call):
    expected = call(X[:1200], method="all")
    for name, result in call(X[:1200], method="all", device="cuda").items():
        np.testing.assert_equal(result.value, expected[name].value, err_msg=name)
        np.testing.assert_equal(result.values, expected[name].values, err_msg=name)


def test_streamed_data_gives_the_same_result(gpu, tmp_path):
    points = np.random.default_rng(1).normal(size=(40_000, 64)).astype(np.float32)
    np.save(tmp_path / "x.npy", points)
    for call, options in ((ds.dimension, {"n_queries": 500}), (ds.outliers, {"method": "lof"})):
        found = call(tmp_path / "x.npy", memory=8_000_000, device="cuda", **options)
        expected = call(points, **options)
        np.testing.assert_equal((found.value, found.values), (expected.value, expected.values))


def test_the_command_line_gives_the_same_file(gpu, tmp_path):
    np.save(tmp_path / "x.npy", X)
    for device in ("cpu", "cuda"):
        arguments = ["outliers", tmp_path / "x.npy", "--device", device, "-o", tmp_path / f"{device}.npy"]
        assert main(list(map(str, arguments))) == 0
    assert (tmp_path / "cpu.npy").read_bytes() == (tmp_path / "cuda.npy").read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "cosine"},
        {"metric": "manhattan", "scaling": "robust"},
        {"metric": "hamming"},
        {"period": 1.5},
        {"exclude_window": 4},
        {"device": "cpu"},
    ],
    ids=str,
)
def test_a_tensor_equals_its_array(torch, options):
    expected = ds.neighbors(X, 10, **options)
    assert_same(ds.neighbors(torch.from_numpy(X).cuda(), 10, **options), expected)
    assert_same(ds.neighbors(X, 10, **{**options, "device": "cuda"}), expected)


def test_tensors_of_every_type_and_layout(torch):
    tensor = 50 * torch.from_numpy(X).cuda()
    forms = [tensor.to(getattr(torch, name)) for name in ("float16", "bfloat16", "float64", "int8", "int64")]
    forms += [tensor > 0, tensor.T.contiguous().T, tensor[5::2, 1:], tensor[7:], tensor[:, 0], tensor[:, :2]]
    forms += [tensor.clone().requires_grad_(), tensor.to_sparse()]
    for form in forms:
        assert_same(ds.neighbors(form, 5), ds.neighbors(form.cpu(), 5))


def test_a_distance_matrix_on_the_card(torch):
    line = torch.from_numpy(X[200:500, :1]).cuda()
    matrix = (line - line.T).abs()
    assert_same(*(ds.neighbors(each, 5, metric="precomputed") for each in (matrix, matrix.cpu())))


def test_a_tensor_is_not_copied_by_torch(torch, monkeypatch):
    monkeypatch.setattr(torch.Tensor, "numpy", pytest.fail)
    assert ds.dimension(torch.from_numpy(X).cuda()).value == ds.dimension(X).value


def test_queries_and_references_may_be_anywhere(torch):
    new = X[:300] + np.float32(0.01)
    graph, scores = ds.neighbors(X, 7, queries=new), ds.outliers(new, reference=X).values
    for points in (X, torch.from_numpy(X).cuda()):
        for queries in (new, torch.from_numpy(new).cuda()):
            assert_same(ds.neighbors(points, 7, queries=queries), graph)
            np.testing.assert_array_equal(ds.outliers(queries, reference=points).values, scores)


def test_a_graph_recognises_its_points_on_either_device(torch):
    tensor = torch.from_numpy(X).cuda()
    expected = ds.local_dimension(X, k=10).values
    for points, graph in ((tensor, ds.neighbors(X, 10)), (X, ds.neighbors(tensor, 10))):
        np.testing.assert_array_equal(ds.local_dimension(points, k=10, graph=graph).values, expected)


def test_the_search_waits_for_the_tensors_stream(torch):
    source, tensor = torch.from_numpy(X).cuda(), torch.zeros(X.shape, device="cuda")
    expected = ds.neighbors(source, 5)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        tensor.copy_(source)
        assert_same(ds.neighbors(tensor, 5), expected)


@pytest.mark.parametrize(
    ("value", "metric", "cause"),
    [
        (np.nan, "euclidean", "row 77, column 0 .* is NaN"),
        (-np.inf, "cosine", "row 77, column 0 .* is infinite"),
        (1e305, "cosine", "rescale"),
        (0, "cosine", "row 77 .* all zeros"),
    ],
)
def test_bad_values_on_the_card_are_named(torch, value, metric, cause):
    tensor = torch.from_numpy(X).cuda().double()
    tensor[77] = value
    with pytest.raises(ds.InputError, match=cause):
        ds.neighbors(tensor, 5, metric=metric)
    with pytest.raises(ds.InputError, match="no rows"):
        ds.neighbors(tensor[:0], 5)


def test_cupy_arrays(gpu):
    array = pytest.importorskip("cupy").asarray(X)
    for form in (array, array.T.copy().T, array[::2, 3:], array.astype("float16")):
        assert_same(ds.neighbors(form, 5), ds.neighbors(form.get(), 5))


def test_threads_may_search_at_once(gpu):
    expected = ds.neighbors(X, 10)
    with ThreadPoolExecutor(4) as pool:
        for graph in pool.map(lambda _: ds.neighbors(X, 10, device="cuda"), range(12)):
            assert_same(graph, expected)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_is_told_what_to_do(gpu):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        with pytest.raises(ds.InputError, match="spawn"):
            pool.apply_async(ds.dimension, (X,), {"device": "cuda"}).get(20)
        assert pool.apply_async(ds.dimension, (X,)).get(20).value == ds.dimension(X).value


def test_a_long_search_can_be_stopped(torch):
    def stop(stage, done):
        if stage == "searching neighbours" and 0 < done < 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ds.neighbors(torch.randn(1_000_000, 256, device="cuda"), 5, progress=stop)
    assert_same(ds.neighbors(X, 5, device="cuda"), ds.neighbors(X, 5))


def test_the_memory_limit_must_be_a_number(gpu, monkeypatch):
    monkeypatch.setenv("DIMSCOPE_GPU_MEMORY", "4 GB")
    with pytest.raises(ds.InputError, match="DIMSCOPE_GPU_MEMORY is '4 GB'"):
        ds.neighbors(X, 5, device="cuda")
