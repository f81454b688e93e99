"""DAO against LOF, SLOF and kNN on the two-cluster benchmark of Anderberg et al. 2024.

One cluster has dimension 8 and the other 2, 4, ..., 32. Each method is shown with the k that the labels
favour on each set, as in the paper, and at its defaults.
"""

import numpy as np
from common import Run, panels, start, track
from outlier_scoring import GRID, METHODS, tuned_and_default, two_cluster_dimensions, two_cluster_sets

PROTOCOLS = ("best k by the labels", "defaults")
PUBLISHED_AT_32 = ["at least 0.99", "about 0.97", None, "about 0.75"]


def main(run: Run) -> None:
    dimensions = two_cluster_dimensions(run)

    def measure(dimension: int) -> np.ndarray:
        sets = two_cluster_sets(run, dimension)
        return run.step(f"two-clusters-{dimension}", lambda: [tuned_and_default(data)[:2] for data in sets])

    aucs = np.array([measure(dimension) for dimension in track(dimensions, "dimensions")])
    means, spreads = aucs.mean(axis=1), aucs.std(axis=1)
    run.table(
        "dao_two_clusters",
        f"Mean ROC AUC over {run.repetitions} sets for each dimension. Best: over {GRID}.",
        ["dimension", *(f"{name}, {how}" for how in ("best", "default") for name in METHODS.values())],
        [
            *([dimension, *row.ravel()] for dimension, row in zip(dimensions, means, strict=True)),
            ["all", *means.mean(axis=0).ravel()],
            ["published, at 32", *PUBLISHED_AT_32, *[None] * len(METHODS)],
        ],
        digits=3,
    )

    figure, axes = panels(1, 2)
    for protocol, panel in enumerate(axes):
        for method, name in enumerate(METHODS.values()):
            mean, spread = means[:, protocol, method], spreads[:, protocol, method]
            panel.plot(dimensions, mean, marker=".", label=name)
            panel.fill_between(dimensions, mean - spread, mean + spread, alpha=0.15)
        panel.set(title=PROTOCOLS[protocol], xlabel="dimension of the second cluster", ylim=(0.7, 1.005))
    axes[0].set_ylabel("ROC AUC (mean and standard deviation)")
    axes[0].legend(frameon=False)
    run.figure("dao_two_clusters", figure)


if __name__ == "__main__":
    main(start(__doc__, repetitions=30))
