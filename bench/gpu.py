"""Times `neighbors` on a GPU against chunked float32 `torch.cdist` with `topk`, and prints Markdown tables.

Each gets the same input, on the card or on the host, and ends with the neighbours on the host.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch

import dimscope as ds

K = 20
SHAPES = [(20_000, 768), (200_000, 128), (1_000_000, 768)]
PEER_PAIRS = 4e10
"""On larger searches the peer is timed on this many pairs, a slice of the queries, and its time scaled up."""
CHUNK_PAIRS = [2**27, 2**29, 2**31]
"""The peer gets the best of these chunk sizes."""


def gaussian(rows: int, columns: int) -> torch.Tensor:
    return torch.randn(rows, columns, device="cuda")


def curved(dimension: int, rows: int, columns: int) -> torch.Tensor:
    return torch.tanh(gaussian(rows, dimension) @ gaussian(dimension, columns) / dimension**0.5)


def tight_clusters(rows: int, columns: int) -> torch.Tensor:
    return gaussian(50, columns)[torch.arange(rows) % 50] + 1e-3 * gaussian(rows, columns)


def far_outliers(rows: int, columns: int) -> torch.Tensor:
    points = gaussian(rows, columns)
    points[:10] *= 1e6
    return points


OTHER_DATA = [
    ("12-D sheet", partial(curved, 12), "euclidean"),
    ("2-D sheet", partial(curved, 2), "euclidean"),
    ("Gaussian, cosine", gaussian, "cosine"),
    ("Gaussian with 10 far outliers", far_outliers, "euclidean"),
    ("50 tight clusters", tight_clusters, "euclidean"),
    ("Gaussian, Manhattan", gaussian, "manhattan"),
]


def seconds(action: Callable[[], object], budget: float = 1.0, least: int = 3) -> float:
    """The median of as many runs as fit in `budget` seconds, from `least` to 51."""
    times: list[float] = []
    while len(times) < least or (sum(times) < budget and len(times) < 51):
        torch.cuda.synchronize()
        start = time.perf_counter()
        action()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peer(points: torch.Tensor, queries: int, chunk_pairs: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The nearest K + 1 rows, since a row finds itself."""
    points = points.cuda()
    chunks = points[:queries].split(chunk_pairs // len(points))
    found = [torch.cdist(chunk, points).topk(K + 1, largest=False) for chunk in chunks]
    return torch.cat([each.values for each in found]).cpu(), torch.cat([each.indices for each in found]).cpu()


def peer_seconds(points: torch.Tensor, host: torch.Tensor) -> tuple[float, float]:
    """With the input on the card, and on the host."""
    rows = len(points)
    queries = min(rows, int(PEER_PAIRS / rows))
    timed = {pairs: seconds(partial(peer, points, queries, pairs), 0.3) for pairs in CHUNK_PAIRS}
    best = min(timed, key=timed.__getitem__)
    on_card = timed[best] * rows / queries
    if queries < rows:
        return on_card, on_card + seconds(host.cuda)
    return on_card, seconds(partial(peer, host, rows, best))


def tensor_core_rate() -> float:
    """Operations a second in a large float16 product of random matrices, summed in float32."""
    left, right = gaussian(8192, 8192).half(), gaussian(8192, 8192).half()
    return 10 * 2 * 8192**3 / seconds(lambda: [left @ right for _ in range(10)])


def own_seconds(data: torch.Tensor | np.ndarray, metric: str = "euclidean", least: int = 3) -> float:
    """Times the search of `data`, and compares some of its lists with the CPU's."""
    graph = None

    def search() -> None:
        nonlocal graph
        graph = ds.neighbors(data, K, metric=metric, device="cuda")

    taken = seconds(search, least=least)
    host = torch.as_tensor(data).cpu().numpy()
    rows = np.linspace(0, len(host) - 1, 100).astype(int)
    expected = ds.neighbors(host, K + 1, queries=host[rows], metric=metric)
    np.testing.assert_array_equal(graph.distances[rows], expected.distances[:, 1:])
    return taken


def shown(time: float) -> str:
    return f"{time:.3g} s" if time >= 1 else f"{1e3 * time:.3g} ms"


def compare_with_peer(shapes: list[tuple[int, int]]) -> None:
    rate = tensor_core_rate()
    print(
        f"{torch.cuda.get_device_name()}, torch {torch.__version__}, {rate / 1e12:.0f} TFLOP/s in float16\n"
    )
    print("| data | input on | dimscope | torch | speed-up | share of the tensor-core rate |")
    print("|---|---|---|---|---|---|")
    for rows, columns in shapes:
        points = gaussian(rows, columns)
        host = points.cpu()
        ours = [own_seconds(data) for data in (points, host.numpy())]
        for place, own, other in zip(("card", "host"), ours, peer_seconds(points, host), strict=True):
            # Each of the n^2 / 2 pairs takes one multiplication and one addition for each column.
            share = rows**2 * columns / own / rate
            cells = [f"{rows:,} × {columns}", place, shown(own), shown(other), f"{other / own:.1f}x"]
            print("|", " | ".join(cells), f"| {share:.0%} |", flush=True)
        torch.cuda.empty_cache()


def time_other_data(shapes: list[tuple[int, int]]) -> None:
    print("\n| data |", " | ".join(f"{rows:,} × {columns}" for rows, columns in shapes), "|")
    print("|---" * (1 + len(shapes)) + "|")
    for name, make, metric in OTHER_DATA:
        times = [shown(own_seconds(make(*shape), metric, least=1)) for shape in shapes]
        print(f"| {name} |", " | ".join(times), "|", flush=True)


def time_in_blocks(rows: int, columns: int) -> None:
    os.environ["DIMSCOPE_GPU_MEMORY"] = "1e9"
    taken = own_seconds(gaussian(rows, columns).cpu().numpy(), least=1)
    print(f"\n{rows:,} × {columns} through 1 GB of the card: {shown(taken)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the largest shape")
    torch.manual_seed(0)
    shapes = SHAPES[:2] if parser.parse_args().quick else SHAPES
    compare_with_peer(shapes)
    time_other_data(shapes)
    time_in_blocks(*shapes[-1])


if __name__ == "__main__":
    main()
