"""Figure 3 of the L2N2 paper: estimates on spheres of dimension 10 to 40, from 2,500 points.

The paper gives no numbers for it. It says that L2N2 recovers the dimension while the others fall short.
"""

import numpy as np
from common import Run, panels, start, track
from l2n2_methods import estimates

import dimscope as ds

LABELS = ["L2N2(2,1), range 10-40", "L2N2(2,1)", "TwoNN", "GRIDE", "MLE"]


def main(run: Run) -> None:
    n, dimensions = run.pick((2500, range(10, 41, 2)), (200, range(10, 41, 30)))
    values = np.array(
        [
            [estimates(ds.datasets.sphere(d, n, seed=seed), LABELS) for seed in range(run.repetitions)]
            for d in track(dimensions, "spheres")
        ]
    )
    means, spreads = values.mean(axis=1).T, values.std(axis=1).T
    title = f"Figure 3: mean estimate over {run.repetitions} repetitions"
    run.table("l2n2_spheres", title, ["true dimension", *LABELS], zip(dimensions, *means, strict=True))

    figure, (axes,) = panels(size=(5.5, 4))
    axes.plot(dimensions, dimensions, "k--", label="truth")
    for label, mean, spread in zip(LABELS, means, spreads, strict=True):
        axes.errorbar(dimensions, mean, spread, label=label)
    axes.set(xlabel="dimension of the sphere", ylabel="estimate", title=f"Spheres, n = {n}")
    axes.legend()
    run.figure("l2n2_spheres", figure)


if __name__ == "__main__":
    main(start(__doc__, repetitions=20))
