"""Tables III and IV of the L2N2 paper: spheres of dimension 6 and 10 in 11 columns, with Gaussian noise.

Our columns are standard deviations. The paper's 0.01 and 0.1 seem to be standard deviations in some rows and
variances in others, so the last column says which reading is nearer to our measurements.
"""

from functools import partial

import numpy as np
from common import Array, Run, panels, start, track
from l2n2_methods import estimates
from l2n2_published import NOISE_LEVELS, NOISY_SPHERES

import dimscope as ds

DEVIATIONS = (0.0, 0.01, 0.1, 0.1**0.5)
READINGS = {"deviation": [0, 1, 2], "variance": [0, 2, 3]}
"""Which of our columns go with the paper's three."""


def mean_estimates(dimension: int, noise: float, n: int, repetitions: int) -> Array:
    clouds = (
        ds.datasets.sphere(dimension, n, columns=11, noise=noise, seed=seed) for seed in range(repetitions)
    )
    return np.asarray(np.mean([estimates(cloud, NOISY_SPHERES) for cloud in clouds], axis=0))


def nearer_reading(ours: Array, paper: tuple[float, ...]) -> str:
    """Compares the rises with noise, because other settings shift a whole row."""
    rises = np.subtract(paper, paper[0])
    misfit = {name: np.abs(ours[columns] - ours[0] - rises).sum() for name, columns in READINGS.items()}
    if min(misfit.values()) > 1.5:
        return "neither"
    return "either" if np.ptp([*misfit.values()]) < 0.2 else min(misfit, key=misfit.__getitem__)


def main(run: Run) -> None:
    n = run.pick(2500, 200)
    header = [
        "method",
        *(f"sd {sd:.3g}" for sd in DEVIATIONS),
        *(f"paper {level:g}" for level in NOISE_LEVELS),
    ]
    figure, axes = panels(1, 2, size=(5, 4.6))
    for dimension, number, each in zip((6, 10), ("III", "IV"), axes, strict=True):
        columns = [
            run.step(
                f"noise-{dimension}-{sd:.3g}", partial(mean_estimates, dimension, sd, n, run.repetitions)
            )
            for sd in track(DEVIATIONS, f"sphere of dimension {dimension}")
        ]
        rows = [
            [label, *ours, *paper[dimension], nearer_reading(ours, paper[dimension])]
            for (label, paper), ours in zip(NOISY_SPHERES.items(), np.transpose(columns), strict=True)
        ]
        title = f"Table {number}: sphere of dimension {dimension}, mean of {run.repetitions} repetitions"
        run.table(f"l2n2_noise_{dimension}", title, [*header, "nearer reading"], rows)

        for sd, column in zip(DEVIATIONS, columns, strict=True):
            each.plot(column, list(NOISY_SPHERES), "o", label=f"sd {sd:.3g}", alpha=0.7)
        published = [(value, label) for label, paper in NOISY_SPHERES.items() for value in paper[dimension]]
        each.plot(*zip(*published, strict=True), "k|", markersize=10, label="paper")
        each.axvline(dimension, color="black", linestyle="--", linewidth=0.8)
        each.set(xlabel="mean estimate", title=f"Sphere of dimension {dimension}")
        each.invert_yaxis()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    run.figure("l2n2_noise", figure)


if __name__ == "__main__":
    main(start(__doc__, repetitions=500))
