"""Times the default dimension estimator beside L2N2 on large inputs.

Usage: python bench/auto_cost.py
"""

import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import dimscope as ds


def inputs() -> Iterator[tuple[str, NDArray[np.float32]]]:
    random = np.random.default_rng(0)
    yield "Gaussian", random.standard_normal((1_000_000, 3), np.float32)
    yield "Gaussian", random.standard_normal((200_000, 20), np.float32)
    wide = random.standard_normal((200_000, 128), np.float32)
    yield "Gaussian", wide
    yield "ever thinner directions", wide / np.arange(1, 129, dtype=np.float32)


def seconds(points: NDArray[np.float32], method: str) -> float:
    start = time.perf_counter()
    ds.dimension(points, method)
    return time.perf_counter() - start


if __name__ == "__main__":
    print("| data | shape | L2N2 (s) | auto (s) | ratio |\n|---|---|---|---|---|")
    for name, points in inputs():
        l2n2, auto = np.min(
            [[seconds(points, method) for method in ("l2n2", "auto")] for _ in range(3)], axis=0
        )
        print(
            f"| {name} | {len(points):,} × {points.shape[1]} | {l2n2:.2f} | {auto:.2f} | {auto / l2n2:.2f} |"
        )
