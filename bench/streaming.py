"""Times streamed and distributed runs on shards of 128-column float32 rows.

    python bench/streaming.py FOLDER [--millions 20] [PART ...]

FOLDER gets 512 MB of shards per million rows, unless it has them. The parts, by default all:

    sizes    the dimscope command on a tenth, a quarter, a half and all of the rows
    memory   the same call on the rows already loaded
    faiss    Faiss's flat index on one shard, with as many queries and neighbours
    workers  one and two Dask workers of one thread, on half of the rows
    rows     outlier scores of 200,000 rows, block against block and in memory
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import import_faiss

# isort: split
import numpy as np

import dimscope as ds

SHARD_ROWS = 500_000
COLUMNS, LATENT = 128, 16
QUERIES, NEIGHBORS = 10_000, 20
# Linux starts a child's peak from its parent's size, so the command reports its own.
COMMAND = """
import re, sys
from dimscope.cli import main
status = main(sys.argv[1:])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr)
sys.exit(status)
"""


def make_shards(folder: Path, count: int) -> list[Path]:
    """tanh of one random linear map of a Gaussian."""
    folder.mkdir(parents=True, exist_ok=True)
    mapping = (np.random.default_rng(0).standard_normal((LATENT, COLUMNS)) / LATENT**0.5).astype(np.float32)
    paths = [folder / f"part-{at:04}.npy" for at in range(count)]
    for at, path in enumerate(paths):
        if not path.exists():
            rows = np.random.default_rng([1, at]).standard_normal((SHARD_ROWS, LATENT), np.float32) @ mapping
            np.save(path, np.tanh(rows, out=rows))
    return paths


def run_command(verb: str, shards: list[Path], *options: str) -> tuple[str, float, float]:
    """The output, seconds from start to exit, and peak resident megabytes of the command on these shards."""
    with tempfile.TemporaryDirectory() as links:
        for shard in shards:
            Path(links, shard.name).symlink_to(shard.absolute())
        start = time.perf_counter()
        words = [sys.executable, "-c", COMMAND, verb, links, *options]
        finished = subprocess.run(words, capture_output=True, text=True, check=True)
        return finished.stdout, time.perf_counter() - start, int(finished.stderr.split()[-1]) * 1024 / 1e6


def show(name: str, rows: int, seconds: float, more: str = "") -> None:
    print(
        f"{name:30}{rows:>12,} rows {seconds:7.2f} s {rows / seconds / 1e6:7.3f} M rows/s  {more}", flush=True
    )


def sizes(shards: list[Path]) -> None:
    for share in (10, 4, 2, 1):
        some = shards[: max(1, len(shards) // share)]
        output, seconds, peak = run_command("dimension", some, "--json")
        show(
            "streamed",
            len(some) * SHARD_ROWS,
            seconds,
            f"peak {peak:.0f} MB, {json.loads(output)['value']!r}",
        )


def memory(shards: list[Path]) -> None:
    points = np.empty((len(shards) * SHARD_ROWS, COLUMNS), np.float32)
    for part, shard in zip(np.split(points, len(shards)), shards, strict=True):
        part[:] = np.load(shard, mmap_mode="r")
    start = time.perf_counter()
    value = ds.dimension(points).value
    show("in memory", len(points), time.perf_counter() - start, repr(value))


def faiss(shards: list[Path]) -> None:
    """A flat index costs the same for any queries and in every shard, so it gets only the first."""
    faiss = import_faiss()

    points = np.load(shards[0])
    start = time.perf_counter()
    index = faiss.IndexFlatL2(COLUMNS)
    index.add(points)
    index.search(points[:QUERIES], NEIGHBORS + 1)
    show(f"Faiss {faiss.__version__}", len(points), time.perf_counter() - start)


def workers(shards: list[Path]) -> None:
    from distributed import Client, LocalCluster

    some = shards[: max(1, len(shards) // 2)]
    for count in (1, 2):
        local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
        with LocalCluster(n_workers=count, **local) as cluster, Client(cluster) as client:
            ds.dimension(np.load(some[0], mmap_mode="r")[:30_000], n_queries=10, client=client)  # Imports.
            start = time.perf_counter()
            value = ds.dimension(some, client=client).value
            show(f"Dask, workers: {count}", len(some) * SHARD_ROWS, time.perf_counter() - start, repr(value))


def rows(shards: list[Path]) -> None:
    count = 200_000
    with tempfile.TemporaryDirectory() as folder:
        file, output = Path(folder, "rows.npy"), Path(folder, "scores.npy")
        np.save(file, np.load(shards[0], mmap_mode="r")[:count])
        for limit in ([], ["--memory", "200MB"]):
            _, seconds, peak = run_command("outliers", [file], "-o", str(output), *limit)
            show(
                " ".join(["outliers", *limit]),
                count,
                seconds,
                f"peak {peak:.0f} MB, sum {np.load(output).sum():.17g}",
            )


def main() -> None:
    parts = {part.__name__: part for part in (sizes, memory, faiss, workers, rows)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(parts))
    parser.add_argument("--millions", type=int, default=20)
    arguments = parser.parse_intermixed_args()
    shards = make_shards(arguments.folder, arguments.millions * 1_000_000 // SHARD_ROWS)
    for name in arguments.parts:
        parts[name](shards)


if __name__ == "__main__":
    main()
