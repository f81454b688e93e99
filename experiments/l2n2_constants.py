"""Tables VI and VII and Figures 7 to 9 of the L2N2 paper: alpha and beta by size, range and distribution.

The repetitions apply up to 2,500 points. Larger clouds get fewer in proportion, and at least one.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from common import Array, Run, panels, start, track
from l2n2_published import CONSTANTS

import dimscope as ds

Ends = tuple[int, int]
RANGES = ((1, 10), (1, 20), (1, 30), (1, 40), (10, 40))
DISTRIBUTIONS = ("gaussian", "cube", "sphere")


def constants(n: int, ends: Ends, **parameters: Any) -> Array:
    """alpha, beta and their standard errors."""
    return np.array(ds.calibrate(n, dimension_range=ends, **parameters)[:4])


def simulated(run: Run, sizes: list[int], ends: Ends, distribution: str) -> Array:
    rows = []
    for n in track(sizes, f"{distribution}, {ends[0]} to {ends[1]}"):
        repetitions = math.ceil(run.repetitions * min(1, 2500 / n))
        compute = partial(constants, n, ends, distribution=distribution, repetitions=repetitions, seed=n)
        rows.append(run.step(f"constants-{distribution}-{ends[0]}-{ends[1]}-{n}", compute))
    return np.array(rows)


def write_table(run: Run, sizes: list[int], ends: Ends, curves: dict[str, Array]) -> None:
    rows = []
    for at, n in enumerate(sizes):
        row: list[Any] = [n]
        for which in (0, 1):
            paper, error = CONSTANTS[ends][n][2 * which : 2 * which + 2]
            ours = [curve[at, which] for curve in curves.values()]
            row += [*ours, paper, f"{(ours[0] - paper) / error:+.1f}"]
        rows.append(row)
    columns = [*curves, "paper", "gap"]
    header = ["n", *(f"{name} {column}" for name in ("alpha", "beta") for column in columns)]
    title = f"Dimensions {ends[0]} to {ends[1]}. The gap is integrated minus paper, in the paper's errors"
    run.table(f"l2n2_constants_{ends[0]}_{ends[1]}", title, header, rows, digits=3)


def draw(
    axes: list[Any], title: str, sizes: list[int], curves: dict[str, Array], ends: Ends | None = None
) -> None:
    for which, (each, name, limit) in enumerate(
        zip(axes, ("alpha", "beta"), (1, np.euler_gamma), strict=True)
    ):
        for label, curve in curves.items():
            each.errorbar(sizes, curve[:, which], curve[:, which + 2], label=label, elinewidth=0.5)
        if ends is not None:
            each.plot(sizes, [CONSTANTS[ends][n][2 * which] for n in sizes], "kx", label="paper, gaussian")
        each.axhline(limit, color="black", linestyle=":")
        each.set(xscale="log", xlabel="points", ylabel=name)
    axes[0].set_title(title)
    axes[0].legend(fontsize="small")


def main(run: Run) -> None:
    sizes = list(CONSTANTS[1, 20])[: run.pick(None, 2)]
    integrated = {ends: np.array([constants(n, ends) for n in sizes]) for ends in RANGES}
    figure, axes = panels(2, 3, size=(4, 3.2))
    by_range = {f"{low} to {high}": curve for (low, high), curve in integrated.items()}
    draw(axes[::3], "Figure 7: Gaussian, by range", sizes, by_range)
    for column, ends in enumerate(CONSTANTS, start=1):
        curves = {name: simulated(run, sizes, ends, name) for name in DISTRIBUTIONS}
        write_table(run, sizes, ends, {"integrated": integrated[ends], **curves})
        draw(axes[column::3], f"Figure {7 + column}: dimensions {ends[0]} to {ends[1]}", sizes, curves, ends)
    run.figure("l2n2_constants", figure)


if __name__ == "__main__":
    main(start(__doc__, repetitions=50))
