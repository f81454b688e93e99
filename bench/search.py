"""Times exact neighbour search beside its peers, and checks the answers.

    python bench/search.py --data FOLDER [--set standard|others|metrics] [NAME ...]

FOLDER holds the real sets (dimension/mnist.npz and so on); without it their shapes are skipped. Every peer
is first timed on a slice of the queries. Those within 1.5x of the fastest are then run in full; the others
keep their extrapolated time, marked ~. Trees are not tried above 64 columns.
"""

import argparse
import os
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from peers import import_faiss

# isort: split
import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from shapes import OTHERS, STANDARD, Shape, curved
from sklearn.neighbors import NearestNeighbors

import dimscope as ds

faiss = import_faiss()
THREADS = len(os.sched_getaffinity(0))
Searcher = Callable[[np.ndarray], object]
Peer = Callable[[np.ndarray, int], Searcher]


def faiss_flat(points: np.ndarray, k: int) -> Searcher:
    index = faiss.IndexFlatL2(points.shape[1])
    index.add(points)
    return lambda queries: index.search(queries, k)


def sklearn_peer(algorithm: str, **options: object) -> Peer:
    def build(points: np.ndarray, k: int) -> Searcher:
        return (
            NearestNeighbors(n_neighbors=k, algorithm=algorithm, n_jobs=THREADS, **options)
            .fit(points)
            .kneighbors
        )

    return build


def scipy_peer(p: int = 2, boxsize: float | None = None) -> Peer:
    def build(points: np.ndarray, k: int) -> Searcher:
        tree = cKDTree(points, boxsize=boxsize)
        return lambda queries: tree.query(queries, k, p=p, workers=THREADS)

    return build


def pykdtree_peer(points: np.ndarray, k: int) -> Searcher:
    tree = KDTree(points)
    return lambda queries: tree.query(queries, k)


# Each peer with the type that it is fastest on.
PEERS = {
    "Faiss": (faiss_flat, np.float32),
    "sklearn brute": (sklearn_peer("brute"), np.float64),
    "sklearn tree": (sklearn_peer("kd_tree"), np.float64),
    "SciPy tree": (scipy_peer(), np.float64),
    "pykdtree": (pykdtree_peer, np.float32),
}


def best_time(action: Callable[[], object], budget: float = 1.0) -> float:
    """The shortest of as many runs as start within `budget` seconds."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def extrapolated_time(peer: Peer, points: np.ndarray, queries: np.ndarray, k: int) -> float:
    start = time.perf_counter()
    search = peer(points, k)
    build, count = time.perf_counter() - start, 256
    while True:
        part = np.ascontiguousarray(queries[:: max(1, len(queries) // count)])
        seconds = best_time(lambda part=part: search(part), 1e-9)
        if seconds > 0.25 or len(part) == len(queries):
            return build + seconds * len(queries) / len(part)
        count *= 4


def time_peers(
    peers: dict, points: np.ndarray, queries: np.ndarray | None, k: int
) -> tuple[float, list[str]]:
    """The fastest peer's time, and each peer's as text."""
    k += queries is None

    def inputs(name: str) -> tuple[np.ndarray, np.ndarray]:
        converted = points.astype(peers[name][1], copy=False)
        return converted, converted if queries is None else queries.astype(converted.dtype)

    tried = [name for name in peers if "tree" not in name or points.shape[1] <= 64]
    estimates = {name: extrapolated_time(peers[name][0], *inputs(name), k) for name in tried}
    full = {}
    for name in tried:
        if estimates[name] <= 1.5 * min(estimates.values()) or estimates[name] < 0.3:
            data, asked = inputs(name)
            full[name] = best_time(lambda: peers[name][0](data, k)(asked))  # noqa: B023
    cells = [f"{full[n]:.3g}" if n in full else f"~{estimates[n]:.2g}" if n in tried else "-" for n in peers]
    return min(full.values()), cells


def status_bytes(field: str) -> int:
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def check_answers(
    graph: ds.NeighborGraph, points: np.ndarray, queries: np.ndarray | None, options: dict
) -> None:
    rows = np.random.default_rng(1).choice(len(graph), 24, replace=False)
    asked = (points if queries is None else queries)[rows].astype(np.float64)
    if "period" in options:
        gaps = (np.abs(points - query) for query in asked)
        naive = np.array([np.linalg.norm(np.minimum(gap, options["period"] - gap), axis=1) for gap in gaps])
    else:
        metric = "cityblock" if options else "euclidean"
        naive = np.hstack(
            [cdist(asked, points[at : at + 20_000], metric) for at in range(0, len(points), 20_000)]
        )
    if queries is None:
        naive[np.arange(len(rows)), rows] = np.inf
    nearest = np.sort(np.partition(naive, graph.k)[:, : graph.k])
    np.testing.assert_allclose(graph.distances[rows], nearest, rtol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(naive, graph.indices[rows], 1), nearest, rtol=1e-12)


def run_shape(shape: Shape, folder: Path, peers: dict, options: dict) -> float | None:
    """Prints one row of the table and returns the ratio to the fastest peer."""
    try:
        points = shape.make(np.random.default_rng(0), folder)
    except FileNotFoundError:
        print(f"| {shape.name} | skipped: not in --data |")
        return None
    queries, points = (points[: shape.queries] if shape.queries else None), points[shape.queries :]

    def search(threads: int = THREADS) -> ds.NeighborGraph:
        return ds.neighbors(points, shape.k, queries=queries, threads=threads, **options)

    # The peers' idle threads spin for a moment.
    time.sleep(0.3)
    Path("/proc/self/clear_refs").write_text("5")
    before = status_bytes("VmRSS")
    graph = search()
    used = status_bytes("VmHWM") - before
    allowed = points.nbytes + graph.indices.nbytes + graph.distances.nbytes + 100e6
    ours, alone = best_time(search), best_time(lambda: search(1))
    check_answers(graph, points, queries, options)
    del graph
    fastest, cells = time_peers(peers, points, queries, shape.k) if peers else (np.nan, [])
    size = f"{len(points):,} x {points.shape[1]:,}"
    figures = [
        f"{ours:.3g}",
        *cells,
        f"**{fastest / ours:.1f}**",
        f"{alone / ours:.2f}",
        f"{used / 1e6:.0f} / {allowed / 1e6:.0f}",
    ]
    print("|", " | ".join([shape.name, size, str(shape.k), *figures]), "|", flush=True)
    return fastest / ours


def run_table(shapes: list[Shape], arguments: argparse.Namespace, peers: dict, **options: object) -> None:
    peers = {} if arguments.no_peers else peers
    heads = ["shape", "size", "k", "dimscope", *peers, "ratio", f"{THREADS} threads / 1", "MB used / allowed"]
    print("\n|", " | ".join(heads), "|\n" + "|---" * len(heads) + "|")
    chosen = [s for s in shapes if not arguments.names or any(name in s.name for name in arguments.names)]
    ratios = [
        r for r in (run_shape(shape, arguments.data, peers, options) for shape in chosen) if r is not None
    ]
    if peers and ratios:
        print(f"\ngeometric mean {statistics.geometric_mean(ratios):.1f}x, lowest {min(ratios):.1f}x")


def angles(columns: int, rows: int) -> Shape:
    return Shape(f"periodic {columns}", 20, lambda rng, _: rng.vonmises(0, 1, (rows, columns)) % (2 * np.pi))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", help="run only the shapes whose name contains one of these")
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--set", choices=["standard", "others", "metrics"], default="standard")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    print(f"seconds on {THREADS} threads; kernel {ds.kernel_name()}, Faiss {faiss.__version__}")
    for columns in (32, 128, 768):
        peak, tiles = ds._core.kernel_rates(columns)
        print(f"inner loop, {columns} columns: {tiles / peak:.0%} of {peak / 1e9:.0f} G multiply-adds/s")
    if arguments.set != "metrics":
        run_table(STANDARD if arguments.set == "standard" else OTHERS, arguments, PEERS)
        return
    manhattan = {
        "sklearn brute": (sklearn_peer("brute", metric="manhattan"), np.float64),
        "sklearn tree": (sklearn_peer("kd_tree", metric="manhattan"), np.float64),
        "SciPy tree": (scipy_peer(p=1), np.float64),
    }
    shapes = [
        Shape("Manhattan 4", 20, curved(3, 4, 200_000)),
        Shape("Manhattan 64", 20, curved(12, 64, 15_000)),
    ]
    run_table(shapes, arguments, manhattan, metric="manhattan")
    periodic = {"SciPy tree": (scipy_peer(boxsize=2 * np.pi), np.float64)}
    run_table([angles(3, 200_000), angles(9, 20_000)], arguments, periodic, period=2 * np.pi)


if __name__ == "__main__":
    main()
