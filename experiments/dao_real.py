"""DAO against LOF, SLOF and kNN on real data, after Anderberg et al. 2024.

It shows DAO's gain in ROC AUC against the dispersion R and the Moran's I of the log LIDs, and the
critical-difference diagram. Duplicates are removed, the columns are scaled to [0, 1], and larger sets are
sampled down to 10,000 rows.
"""

from functools import partial
from typing import Any

import numpy as np
from common import Array, Run, panels, start
from outlier_scoring import GRID, METHODS, Labelled, real_sets, tuned_and_default
from scipy import stats

import dimscope as ds

MOST_ROWS = 10_000
LEVEL = 0.05
NAMES = list(METHODS.values())
PROTOCOLS = ("best k by the labels", "defaults")
PUBLISHED_RANKS = (1.59, 2.59, 3.00, 2.83)


def measure(data: Labelled) -> list[list[float]]:
    """For each protocol: the AUC of each method, then R and Moran's I at the lid_k that DAO had."""
    data = data.without_duplicates().at_most(MOST_ROWS).in_unit_cube()
    tuned, default, best_lid_k = tuned_and_default(data)
    lids = partial(ds.local_dimension, data.points, "mle", moran_k=min(100, len(data.labels) - 1))
    return [
        [*aucs, lid.dispersion, lid.morans_i]
        for aucs, lid in ((tuned, lids(k=best_lid_k)), (default, lids()))
    ]


def gains(measured: Array) -> dict[str, Array]:
    """DAO's AUC minus that of each rival, and of the best rival on each set."""
    rivals = measured[:, 1 : len(NAMES)]
    by_name = {**dict(zip(NAMES[1:], rivals.T, strict=True)), "the best rival": rivals.max(axis=1)}
    return {name: measured[:, 0] - aucs for name, aucs in by_name.items()}


def critical_difference(sets: int) -> float:
    """Nemenyi's least significant difference of mean ranks."""
    methods = len(NAMES)
    spread = stats.studentized_range.ppf(1 - LEVEL, methods, np.inf) / np.sqrt(2)
    return float(spread * np.sqrt(methods * (methods + 1) / (6 * sets)))


def draw_ranks(panel: Any, ranks: Array, difference: float) -> None:
    """A bar joins the methods whose mean ranks do not differ significantly."""
    order = np.argsort(ranks)
    reached = 0
    for place, method in enumerate(order):
        panel.plot([ranks[method]] * 2, [0, -1.6 - 0.5 * place], color="black", linewidth=0.8)
        panel.text(
            ranks[method], -1.65 - 0.5 * place, f"{NAMES[method]} {ranks[method]:.2f}", ha="right", va="top"
        )
        last = int(np.searchsorted(ranks[order], ranks[method] + difference)) - 1
        if last > max(place, reached):
            panel.plot(ranks[order[[place, last]]], [-0.4 - 0.35 * place] * 2, color="C3", linewidth=4)
            reached = last
    panel.plot([1, 1 + difference], [-4.3, -4.3], color="gray", marker="|")
    panel.text(1, -4.2, f"critical difference {difference:.2f}", color="gray", va="bottom")
    panel.set(xlim=(0.9, len(NAMES) + 0.1), ylim=(-4.6, 0), xticks=range(1, len(NAMES) + 1), yticks=[])
    panel.xaxis.tick_top()
    panel.spines[["left", "bottom"]].set_visible(False)
    panel.spines["top"].set_visible(True)


def report_ranks(run: Run, by_protocol: dict[str, Array], sets: int) -> None:
    difference = critical_difference(sets)
    figure, axes = panels(1, 2, size=(4.6, 2.6))
    rows: list[list[Any]] = []
    for panel, (protocol, measured) in zip(axes, by_protocol.items(), strict=True):
        aucs = measured[:, : len(NAMES)]
        ranks = stats.rankdata(-aucs, axis=1).mean(axis=0)
        rows.append([protocol, *ranks, difference, f"{stats.friedmanchisquare(*aucs.T).pvalue:.2g}"])
        draw_ranks(panel, ranks, difference)
        panel.set_title(protocol)
    rows.append(["published: best k, 393 sets", *PUBLISHED_RANKS, None, None])
    header = ["protocol", *NAMES, f"critical difference at {LEVEL}", "Friedman p"]
    run.table("dao_real_ranks", f"Mean ranks over {sets} sets; 1 is best", header, rows)
    run.figure("dao_real_ranks", figure)


def report_gains(run: Run, by_protocol: dict[str, Array]) -> None:
    figure, axes = panels(2, len(NAMES), size=(3.3, 2.9))
    remaining, rows = iter(axes), []
    for protocol, measured in by_protocol.items():
        dispersion, moran = measured[:, -2:].T
        for rival, gain in gains(measured).items():
            tests = [stats.spearmanr(gain, summary) for summary in (dispersion, moran)]
            rows.append([protocol, rival, gain.mean(), *(number for test in tests for number in test)])
            panel = next(remaining)
            dots = panel.scatter(
                moran, dispersion, c=gain, cmap="RdBu", vmin=-0.2, vmax=0.2, edgecolors="gray"
            )
            panel.set(title=f"against {rival}\n{protocol}", xlabel="Moran's I", ylabel="dispersion R")
    figure.colorbar(dots, ax=axes, label="DAO's AUC minus the rival's", extend="both")
    header = ["protocol", "rival", "mean gain", "with R", "p", "with Moran's I", "p"]
    title = "DAO's gain in AUC, and its rank correlations. Expected: it rises with R and falls with I."
    run.table("dao_real_gains", title, header, rows, digits=3)
    run.figure("dao_real_gains", figure)


def main(run: Run) -> None:
    found = {data.name: run.step(f"dao-{data.name}", partial(measure, data)) for data in real_sets(run)}
    measured = np.array(list(found.values()))
    run.table(
        "dao_real",
        f"ROC AUC. Best: over {GRID}.",
        ["set", *(f"{name}, {how}" for how in ("best", "default") for name in (*NAMES, "R", "I"))],
        [*([name, *row.ravel()] for name, row in found.items()), ["mean", *measured.mean(axis=0).ravel()]],
        digits=3,
    )
    by_protocol = {protocol: measured[:, at] for at, protocol in enumerate(PROTOCOLS)}
    report_gains(run, by_protocol)
    report_ranks(run, by_protocol, len(found))


if __name__ == "__main__":
    main(start(__doc__, needs_data=True))
