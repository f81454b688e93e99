"""Times every method beside the fastest peer that has it, with equal parameters and threads.

Usage: python bench/methods.py [--peer-python PATH] [--results FILE] [NAME ...]

A NAME is a task, a method or both, as in local/mle. PATH is a Python with scikit-dimension, dadapy and pyod.
A slow peer is stopped after 3 s, or five times our time, and its figure is then a lower bound. With
--results, figures are added to those already in FILE and the table shows them all.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import dimscope as ds

SHAPES = ((2_500, 20), (20_000, 128))
TASKS = ("dimension", "local", "outliers")
# What method_peers.py uses, where that may differ from the default.
PARAMETERS = {
    **{f"local/{name}": {"k": 20} for name in ("mle", "mom", "ed", "twonn", "tle", "ess", "lpca")},
    **{f"dimension/{name}": {"k": 100} for name in ("lpca", "ess", "mom")},
    **{f"outliers/{name}": {"k": 20} for name in ("lof", "knn")},
}


def sample(rows: int, columns: int, is_whole: bool) -> NDArray[np.float64]:
    """A rotated Gaussian of full rank whose variances fall as 1 / j, as those of embeddings often do."""
    random = np.random.default_rng(0)
    rotation = np.linalg.qr(random.normal(size=(columns, columns)))[0]
    points = (random.normal(size=(rows, columns)) / np.sqrt(np.arange(1, columns + 1))) @ rotation
    return np.round(20 * points) if is_whole else points


def time_ours(name: str, points: NDArray[np.float64], threads: int) -> dict[str, Any]:
    """The best of as many runs as start within 0.3 s, as for the peers."""
    request = (*name.split("/"), PARAMETERS.get(name))
    times: list[float] = []
    while sum(times) < 0.3:
        start = time.perf_counter()
        result = ds.analyze(points, [request], threads=threads)[0]
        times.append(time.perf_counter() - start)
    return {
        "seconds": min(times),
        "value": result.value if result.values is None else np.median(result.values),
    }


def measure(names: list[str], peer_python: str, threads: int) -> dict[str, list[dict[str, Any]]]:
    command = [peer_python, str(Path(__file__).with_name("method_peers.py"))]
    figures: dict[str, list[dict[str, Any]]] = {name: [] for name in names}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peers,
    ):
        assert peers.stdin and peers.stdout
        path = f"{folder}/points.npy"
        peers.stdout.readline()
        for name in names:
            for rows, columns in SHAPES:
                points = sample(rows, columns, is_whole=name == "dimension/i3d")
                np.save(path, points)
                ours = time_ours(name, points, threads)
                request = {
                    "method": name,
                    "points": path,
                    "threads": threads,
                    "cap": max(3, 5 * ours["seconds"]),
                }
                print(json.dumps(request), file=peers.stdin, flush=True)
                figures[name].append({"ours": ours, "peer": json.loads(peers.stdout.readline())})
                print(name, rows, figures[name][-1], file=sys.stderr)
    return figures


def print_table(figures: dict[str, list[dict[str, Any]]]) -> None:
    headings = [f"{rows:,} × {columns}: ms | peer's ms | faster" for rows, columns in SHAPES]
    print("| task | method | fastest peer |", " | ".join(headings), "|\n|---|---|---" + "|--:" * 6 + "|")
    ratios = []
    for name, pair in figures.items():
        cells = []
        for figure in pair:
            ours, peer = figure["ours"]["seconds"], figure["peer"]
            cells.append(f"{1000 * ours:,.{int(ours < 0.1)}f}")
            if not peer:
                cells += ["", ""]
                continue
            bound = "> " if peer["value"] is None else ""
            ratios.append(peer["seconds"] / ours)
            cells += [
                f"{bound}{1000 * peer['seconds']:,.0f}",
                f"{bound}{ratios[-1]:,.{int(ratios[-1] < 20)}f}×",
            ]
        task, method = name.split("/")
        peers = dict.fromkeys(figure["peer"].get("name", "none") for figure in pair)
        print(f"| {task} | `{method}` | {', '.join(peers)} |", " | ".join(cells), "|")
    if ratios:
        typical = statistics.geometric_mean(ratios)
        print(f"\nOver {len(ratios)} pairs: least {min(ratios):.1f}×, geometric mean {typical:.1f}×.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", default=TASKS, metavar="NAME")
    parser.add_argument("--peer-python", default=sys.executable, metavar="PATH")
    parser.add_argument("--results", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    every = [f"{method.task}/{method.name}" for task in TASKS for method in ds.methods(task)]
    names = [name for name in every if {name, *name.split("/")} & set(arguments.names)]
    figures = measure(names, arguments.peer_python, len(os.sched_getaffinity(0)))
    if arguments.results:
        if arguments.results.exists():
            figures = json.loads(arguments.results.read_text()) | figures
        arguments.results.write_text(json.dumps(figures))
    print_table({name: figures[name] for name in every if name in figures})


if __name__ == "__main__":
    main()
