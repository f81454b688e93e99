"""Table V of the L2N2 paper: the benchmark error with 2,500 query points and with all, up to 500,000 points.

Each manifold is drawn once at each size; the repetitions are samples of queries. At 500,000 points, 50,000
queries stand in for all, which leaves a sampling error of 0.6% on each estimate.
"""

from functools import partial

import numpy as np
from common import Array, Run, panels, start, track
from l2n2_methods import estimates, percentage_errors
from l2n2_published import SAMPLING_ERRORS

import dimscope as ds

LABELS = ["L2N2(2,1)"]


def draws(name: str, n: int, queries: int, repetitions: int) -> Array:
    """The estimate from all points, then one for each sample of queries."""
    points = ds.datasets.manifold(name, n)
    full = estimates(points, LABELS, n_queries="all" if n <= 100_000 else 50_000)
    samples = [estimates(points, LABELS, n_queries=queries, seed=1 + seed) for seed in range(repetitions)]
    return np.concatenate([full, *samples])


def main(run: Run) -> None:
    sizes, queries = run.pick((list(SAMPLING_ERRORS), 2500), ([200, 400], 100))
    manifolds = ds.datasets.manifolds()
    truth = np.array([*manifolds.values()])[:, None]
    rows = []
    for n in sizes:
        values = [
            run.step(f"sampling-{name}-{n}", partial(draws, name, n, queries, run.repetitions))
            for name in track(manifolds, f"n = {n}")
        ]
        errors = percentage_errors(np.array(values), truth)
        few, full = errors[:, 1:].mean(), errors[:, 0].mean()
        paper_few, paper_full = SAMPLING_ERRORS.get(n, (np.nan, np.nan))
        rows.append((n, few, paper_few, full, paper_full, few - full, paper_few - paper_full))
    header = ["n", "sampled", "paper, sampled", "all points", "paper, all points"]
    title = f"Table V: mean percentage error, with {run.repetitions} samples of {queries} queries"
    run.table("l2n2_sampling", title, [*header, "difference", "paper's difference"], rows)

    figure, (axes,) = panels(size=(5.5, 4))
    for column, style in enumerate(("C0o-", "C0x--", "C1o-", "C1x--"), start=1):
        axes.plot(sizes, [row[column] for row in rows], style, label=header[column])
    axes.set(xscale="log", xlabel="points", ylabel="mean percentage error", title="Query sampling")
    axes.set_xticks(sizes, [f"{n:,}" for n in sizes])
    axes.minorticks_off()
    axes.legend()
    run.figure("l2n2_sampling", figure)


if __name__ == "__main__":
    main(start(__doc__, repetitions=5))
