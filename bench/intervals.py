"""How often each global method's 95% interval holds the mean of its estimates over fresh samples.

That mean, not the true dimension, is the target: the intervals cover sampling error and leave bias out.

Usage: python bench/intervals.py [--runs 300] [--rows 800] [METHOD ...]
"""

import argparse

import numpy as np
from numpy.typing import NDArray

import dimscope as ds

_SHAPES = ("2-torus", "6-torus", "3-D Gaussian", "10-D cube", "20-D Gaussian", "Swiss roll")
_STEPS = 1e6


def _sample(shape: str, rows: int, seed: int) -> NDArray[np.float64]:
    """Whole numbers, so that the lattice method answers too, but too fine to tie."""
    if shape == "Swiss roll":
        return np.round(ds.datasets.manifold("M7_Roll", n=rows, seed=seed) * _STEPS)
    random = np.random.default_rng(seed)
    draw = random.normal if "Gaussian" in shape else random.uniform
    return np.round(draw(size=(rows, int(shape.partition("-")[0]))) * _STEPS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=[method.name for method in ds.methods("dimension")])
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--rows", type=int, default=800)
    arguments = parser.parse_args()
    requests = [("dimension", name, None, True) for name in arguments.methods]
    cells: dict[str, list[str]] = {name: [] for name in arguments.methods}
    for shape in _SHAPES:
        period = _STEPS if "torus" in shape else None
        runs = [
            ds.analyze(_sample(shape, arguments.rows, seed), requests, period=period)
            for seed in range(arguments.runs)
        ]
        for results in zip(*runs, strict=True):
            centre = np.mean([result.value for result in results])
            holds = [r.interval[0] <= centre <= r.interval[1] for r in results if r.interval is not None]
            cells[results[0].method].append(f"{np.mean(holds):.0%}" if holds else "")
    print("| method |", " | ".join(_SHAPES), "|\n|---" + "|--:" * len(_SHAPES) + "|")
    for name, row in cells.items():
        if any(row):
            print(f"| `{name}` |", " | ".join(row), "|")


if __name__ == "__main__":
    main()
