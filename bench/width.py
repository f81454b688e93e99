"""Times every method and command through C++, Python and the command line, and flags what is slow.

    cmake --build build/dev --target time_method
    python bench/width.py [--rows 200 20000 200000] [--columns 6 96] [--python-only] [NAME ...]

A NAME is a task, a method or both, as in local/mle. The flags are:
  outside  over 30% of the time is not the search for the method's own k (20 if it has none)
  serial   it keeps under 65% of the cores busy
  growth   from a tenth of the rows, its time grows over 1.5 times as much as the search's or the rows'
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

import dimscope as ds

CORES = len(os.sched_getaffinity(0))
# Shorter runs are mostly fixed costs.
FLAGGED_FROM = 0.01
OTHER_COMMANDS = [["neighbors", "-k", "20", "-o", "out.graph"], ["report", "-o", "out.html"]]


@cache
def cloud(rows: int, columns: int, is_whole: bool = False) -> np.ndarray:
    """Sines of a random linear map of uniform parameters; three of them, or nine for wide data."""
    random = np.random.default_rng(columns)
    latent = 3 if columns < 20 else 9
    mapping, phases = random.normal(size=(latent, columns)), random.uniform(0, 6, columns)
    points = np.sin(random.random((rows, latent)) @ mapping + phases)
    return np.float32(np.rint(20 * points) if is_whole else points)


def timed(action: Callable[[], object]) -> tuple[float, float]:
    """The best time, and how many cores were busy."""
    times, cpu = [], time.process_time()
    while sum(times) < (0.5 if len(times) < 3 else 0.03):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times), (time.process_time() - cpu) / sum(times)


@cache
def search_time(rows: int, columns: int, k: int, queries: int) -> float:
    points = cloud(rows, columns)
    return timed(partial(ds.neighbors, points, k, queries=points[:queries] if queries < rows else None))[0]


def command_time(folder: Path, command: list[str]) -> float:
    arguments = [sys.executable, "-m", "dimscope", command[0], "points.npy", *command[1:]]
    return timed(partial(subprocess.run, arguments, cwd=folder, check=True, capture_output=True))[0]


def other_interfaces(task: str, method: str, points: np.ndarray, folder: Path, driver: Path) -> list[float]:
    np.save(folder / "points.npy", points)
    points.tofile(folder / "points.raw")
    printed = subprocess.check_output([driver, folder / "points.raw", *map(str, points.shape), task, method])
    return [float(printed), command_time(folder, [task, "--method", method])]


def time_method(task: str, method: str, columns: int, arguments: argparse.Namespace, folder: Path) -> None:
    cells, flags, earlier = [], set(), {}
    for rows in arguments.rows:
        points, results = cloud(rows, columns, method == "i3d"), []
        try:
            seconds, cores = timed(lambda: results.extend(ds.analyze(points, [(task, method)])))  # noqa: B023
        except ds.InputError:
            cells.append("refused")
            continue
        k = results[0].parameters.get("k") or 20
        search = search_time(rows, columns, min(k, rows - 1), results[0].details.get("n_queries", rows))
        if seconds > FLAGGED_FROM:
            flags |= {"outside"} if search < 0.7 * seconds else set()
            flags |= {"serial"} if cores < 0.65 * CORES else set()
            before, search_before = earlier.get(rows // 10, (np.inf, np.inf))
            flags |= {"growth"} if seconds / before > 1.5 * max(10, search / search_before) else set()
        earlier[rows] = seconds, search
        others = (
            [] if arguments.python_only else other_interfaces(task, method, points, folder, arguments.driver)
        )
        cells.append(
            " / ".join(f"{1e3 * t:.3g}" if t < 0.1 else f"{1e3 * t:.0f}" for t in [seconds, *others])
        )
    print(
        f"| {task}/{method} | {columns} |", " | ".join(cells), "|", " ".join(sorted(flags)), "|", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*")
    parser.add_argument("--rows", type=int, nargs="+", default=[200, 20_000, 200_000])
    parser.add_argument("--columns", type=int, nargs="+", default=[6, 96])
    parser.add_argument("--python-only", action="store_true")
    parser.add_argument("--driver", type=Path, default=Path("build/dev/time_method").resolve())
    arguments = parser.parse_args()
    print("ms: Python / C++ / command line\n")
    print("| method | columns |", " | ".join(f"{rows:,} rows" for rows in arguments.rows), "| flags |")
    print("|---" * (len(arguments.rows) + 3) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for columns in arguments.columns:
            for name, task, *_ in ds.methods():
                if not arguments.names or {name, task, f"{task}/{name}"} & set(arguments.names):
                    time_method(task, name, columns, arguments, folder)
            for command in [] if arguments.python_only or arguments.names else OTHER_COMMANDS:
                cells = []
                for rows in arguments.rows:
                    np.save(folder / "points.npy", cloud(rows, columns))
                    cells.append(f"- / - / {1e3 * command_time(folder, command):.0f}")
                print(f"| {command[0]} | {columns} |", " | ".join(cells), "| |", flush=True)


if __name__ == "__main__":
    main()
