"""Figures 4 and 6 of the L2N2 paper: estimates on real data against the size of a random subset.

The data folder holds isomap_faces_32x32.npz, isolet.npz, cifar100_5k.npz and mnist.npz, each with a point per
row in X; mnist.npz also has the digits in y.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from common import Array, Run, panels, start, track
from l2n2_methods import estimates

RIVALS = ["TwoNN", "GRIDE", "MLE"]
LOW, HIGH = "L2N2(2,1)", "L2N2(2,1), range 10-40"


def data_sets(run: Run) -> Iterator[tuple[str, Array, str, str]]:
    """The name, the points, the calibration that the paper uses, and what it reports."""
    yield "ISOMAP faces", run.load("dimension/isomap_faces_32x32")["X"], LOW, "L2N2 is nearest to the true 3"
    if run.quick:
        return
    yield "Isolet", run.load("dimension/isolet")["X"], HIGH, "10 to 12, falling with size"
    yield "CIFAR-100", run.load("dimension/cifar100_5k")["X"], HIGH, "L2N2 is highest"
    mnist = run.load("dimension/mnist")
    for digit in (1, 2, 3, 4):
        yield f"MNIST {digit}", mnist["X"][mnist["y"].ravel() == digit], HIGH, "L2N2 is highest"


def by_size(points: Array, sizes: list[int], labels: list[str], repetitions: int) -> Array:
    """The mean and the standard deviation, by size and method."""
    rows = []
    for size in sizes:
        seeds = range(repetitions if size < len(points) else 1)
        subsets = (np.random.default_rng(seed).choice(points, size, replace=False) for seed in seeds)
        values = np.array([estimates(subset, labels) for subset in subsets])
        rows.append((values.mean(axis=0), values.std(axis=0)))
    return np.array(rows)


def main(run: Run) -> None:
    sets = list(data_sets(run))
    figure, axes = panels(*run.pick((2, 4), (1, 2)), size=(3, 2.8))
    rows = []
    for each, (name, points, l2n2, claim) in zip(axes, track(sets, "data sets"), strict=False):
        sizes = [len(points) >> halvings for halvings in range(5, -1, -1) if len(points) >> halvings >= 80]
        curves = run.step(f"real-{name}", partial(by_size, points, sizes, [l2n2, *RIVALS], run.repetitions))
        for at, label in enumerate(["L2N2", *RIVALS]):
            each.errorbar(sizes, curves[:, 0, at], curves[:, 1, at], label=label, marker=".")
        each.set(xscale="log", xlabel="points", ylabel="estimate", title=name)
        each.set_xticks(sizes[::-2], sizes[::-2])
        each.minorticks_off()
        rows.append([name, len(points), *curves[-1, 0], sizes[0], curves[0, 0, 0], claim])
    axes[-1].axis("off")
    axes[-1].legend(*axes[0].get_legend_handles_labels(), loc="center")
    header = ["data", "rows", "L2N2", *RIVALS, "smallest subset", "L2N2 there", "paper"]
    run.table("l2n2_real", "Figures 4 and 6: estimates from all rows", header, rows)
    run.figure("l2n2_real", figure)


if __name__ == "__main__":
    main(start(__doc__, repetitions=20, needs_data=True))
