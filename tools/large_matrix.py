"""Checks index arithmetic past 2^31 matrix elements. It needs 3 GB of memory and of disk.

    python tools/large_matrix.py

The rows are random bytes, except that the last ones are planted beside the queries.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import dimscope as ds

COLUMNS = 1024
QUERIES, K = 4, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=2_200_000, help="4,200,000 passes 2^32 elements")
    rows = parser.parse_args().rows
    random = np.random.default_rng(0)
    points = random.bit_generator.random_raw(rows * COLUMNS // 8).view(np.uint8).reshape(rows, COLUMNS)
    queries = random.integers(256, size=(QUERIES, COLUMNS), dtype=np.uint8)
    planted = np.arange(rows - QUERIES * K, rows).reshape(QUERIES, K)
    for rank in range(K):
        points[planted[:, rank]] = queries
        points[planted[:, rank], : rank + 1] ^= 1
    steps = np.tile(np.arange(1, K + 1), (QUERIES, 1))
    print(f"{points.size:,} elements")

    for metric, distances in (("euclidean", np.sqrt(steps)), ("manhattan", steps)):
        graph = ds.neighbors(points, K, queries=queries, metric=metric)
        np.testing.assert_array_equal(graph.indices, planted)
        np.testing.assert_allclose(graph.distances, distances)
        print(f"{metric}: the planted neighbours are found")

    # Results ignore row order, so a wrong offset shows when the two ends change places.
    before = ds.dimension(points, n_queries=64)
    points[:100_000], points[-100_000:] = points[-100_000:].copy(), points[:100_000].copy()
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "points.npy"), points)
        after = ds.dimension(path, n_queries=64, memory="500MB", work_dir=folder)
    assert (after.value, after.n_rows) == (before.value, rows), (before, after)
    print(f"dimension {before.value:.1f} in memory, and the same when reordered and streamed")


if __name__ == "__main__":
    main()
