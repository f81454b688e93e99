"""Bias and spread of the local estimators against dimension, on Gaussian clouds, as in Houle's talk."""

from functools import partial

import numpy as np
from common import Array, Run, panels, start, track

import dimscope as ds

NAMES = [method.name for method in ds.methods("local")]


def mean_and_spread(dimension: int, sizes: tuple[int, int], k: int) -> Array:
    """Each estimator's mean and standard deviation over new points from the reference's distribution."""
    random = np.random.default_rng(dimension)
    reference, new = (random.normal(size=(size, dimension)) for size in sizes)
    results = ds.local_dimension(new, "all", k=k, reference=reference)
    return np.array([(np.nanmean(results[name].values), np.nanstd(results[name].values)) for name in NAMES])


def main(run: Run) -> None:
    sizes, dimensions = run.pick(((10_000, 2_000), (2, 4, 8, 12, 16, 24, 32)), ((300, 20), (2, 8)))
    figure, axes = panels(2, 2)
    for column, k in enumerate((20, 100)):
        found = np.array(
            [
                run.step(f"lid_bias-{k}-{dimension}", partial(mean_and_spread, dimension, sizes, k))
                for dimension in track(dimensions, f"k = {k}")
            ]
        )
        mean_axes, spread_axes = axes[column::2]
        rows = []
        for name, (means, spreads) in zip(NAMES, found.transpose(1, 2, 0), strict=True):
            mean_axes.plot(dimensions, means, marker=".", label=name)
            spread_axes.plot(dimensions, 100 * spreads / means, marker=".")
            rows.append([name, *(f"{m:.1f} ± {s:.1f}" for m, s in zip(means, spreads, strict=True))])
        mean_axes.plot(dimensions, dimensions, color="black", linestyle=":", label="truth")
        mean_axes.set(xlabel="dimension", ylabel="mean estimate", title=f"k = {k}")
        spread_axes.set(xlabel="dimension", ylabel="standard deviation, % of the mean")
        title = f"Mean and standard deviation of LID at k = {k}, among {sizes[0]:,} Gaussian points"
        run.table(f"lid_bias_k{k}", title, ["method", *(f"d = {d}" for d in dimensions)], rows)
    axes[0].legend(ncols=2, fontsize="small")
    run.figure("lid_bias", figure)


if __name__ == "__main__":
    main(start(__doc__))
