"""Table II and Figure 2 of the L2N2 paper: mean percentage error on the 24 benchmark manifolds.

The paper's rivals were tuned on this benchmark, with settings that it does not give. Here each rival that has
a k gets the best of a grid, except MLE, whose k = 10 is known. The tuned L2N2 rows get the best alpha and
beta. All tuning uses other draws of the manifolds than those that are scored.
"""

from functools import partial

import numpy as np
from common import Array, Run, panels, start, track
from l2n2_methods import METHODS, RIVALS, Settings, estimates, percentage_errors
from l2n2_published import BENCHMARK_ERRORS, BENCHMARK_SIZES
from scipy.optimize import minimize

import dimscope as ds

PLAIN = "L2N2(2,1)"
LABELS = [PLAIN, "L2N2(4,2)", "L2N2(8,4)", *RIVALS]
FIGURE_SIZE = 2500
K_GRID = (1, 2, 5, 10, 20, 40, 80)


def draws(name: str, n: int, seeds: range, methods: list[Settings]) -> Array:
    return np.array([estimates(ds.datasets.manifold(name, n, seed=seed), methods) for seed in seeds])


def survey(run: Run, stage: str, names: list[str], n: int, seeds: range, methods: list[Settings]) -> Array:
    """Estimates by method, manifold and seed."""
    found = [
        run.step(f"benchmark-{stage}-{name}-{n}", partial(draws, name, n, seeds, methods))
        for name in track(names, f"{stage}, n = {n}")
    ]
    return np.moveaxis(np.array(found), 2, 0)


def candidates(label: str, grid: tuple[int, ...]) -> list[Settings]:
    name, parameters = METHODS[label]
    (method,) = (each for each in ds.methods("dimension") if each.name == name)
    least_k = [each.minimum for each in method.parameters if each.name == "k"]
    if name in ("l2n2", "mle") or not least_k:
        return [(name, parameters)]
    return [(name, {"k": k}) for k in grid if k >= least_k[0]]


def best_settings(run: Run, names: list[str], truth: Array, n: int) -> dict[str, Settings]:
    """For each method, the setting with the least error among those with the fewest refusals."""
    tried = [(label, each) for label in LABELS for each in candidates(label, run.pick(K_GRID, (10,)))]
    seeds = range(run.repetitions, run.repetitions + 1)
    errors = percentage_errors(survey(run, "grid", names, n, seeds, [each for _, each in tried]), truth)
    worst_first = np.lexsort((np.nansum(errors, axis=(1, 2)), np.isnan(errors).sum(axis=(1, 2))))[::-1]
    best = dict(tried[at] for at in worst_first)
    return {label: best[label] for label in LABELS}


def tuned(plain: Array, training: Array, truth: Array) -> Array:
    """Other constants turn the plain estimate d into exp(shift) d^power."""

    def error(line: Array) -> float:
        return float(percentage_errors(np.exp(line[0]) * training ** line[1], truth).mean())

    shift, power = minimize(error, [0.0, 1.0], method="Nelder-Mead").x
    return np.asarray(np.exp(shift) * plain**power)


def measure(
    run: Run, names: list[str], truth: Array, n: int, settings: dict[str, Settings]
) -> dict[str, Array]:
    """The error of each method, by manifold and repetition."""
    found = survey(run, "scoring", names, n, range(run.repetitions), list(settings.values()))
    values = dict(zip(settings, found, strict=True))
    (training,) = survey(run, "line", names, n, range(run.repetitions, 2 * run.repetitions), [METHODS[PLAIN]])
    best = tuned(values[PLAIN], training, truth)
    variants = {
        f"{PLAIN}, tuned and rounded": best.round(),
        f"{PLAIN}, tuned": best,
        f"{PLAIN}, rounded": values[PLAIN].round(),
    }
    rounded = {f"{label}, rounded": values[label].round() for label in ("TwoNN", "GRIDE")}
    return {label: percentage_errors(each, truth) for label, each in (variants | values | rounded).items()}


def write_summary(
    run: Run, errors: dict[int, dict[str, Array]], settings: dict[int, dict[str, Settings]]
) -> None:
    rows = []
    for label in next(iter(errors.values())):
        paper = dict(zip(BENCHMARK_SIZES, BENCHMARK_ERRORS.get(label, ()), strict=False))
        pairs = [(np.nanmean(by_label[label]), paper.get(n)) for n, by_label in errors.items()]
        refused = sum(np.isnan(by_label[label]).sum() for by_label in errors.values())
        ks = [by_label[label][1].get("k") for by_label in settings.values() if label in RIVALS]
        rows.append(
            [label, *(value for pair in pairs for value in pair), ", ".join(str(k) for k in ks if k), refused]
        )
    header = ["method", *(heading for n in errors for heading in (f"n = {n}", "paper")), "k", "refused"]
    title = f"Table II: mean percentage error over {run.repetitions} repetitions, leaving out refusals"
    run.table("l2n2_benchmark", title, header, rows)


def write_by_manifold(run: Run, manifolds: dict[str, int], n: int, errors: dict[str, Array]) -> None:
    groups = [
        [PLAIN, "L2N2(8,4)", "TwoNN", "GRIDE"],
        [PLAIN, f"{PLAIN}, rounded", "TwoNN, rounded", "GRIDE, rounded"],
    ]
    means = {label: errors[label].mean(axis=1) for group in groups for label in group}
    rows = zip(manifolds, manifolds.values(), *means.values(), strict=True)
    run.table("l2n2_by_manifold", f"Figure 2: error by manifold at n = {n}", ["manifold", "d", *means], rows)

    figure, axes = panels(2, 1, size=(10, 3))
    places = np.arange(len(manifolds))
    for each, group in zip(axes, groups, strict=True):
        for at, label in enumerate(group):
            each.bar(places + 0.2 * (at - 1.5), means[label], 0.2, label=label)
        each.set(ylabel="mean percentage error", xticks=[], xlim=(-0.6, len(places) - 0.4), ylim=(0, 60))
        each.legend(ncols=2, loc="upper left")
    axes[1].set_xticks(places, [f"{name} ({d})" for name, d in manifolds.items()], rotation=45, ha="right")
    axes[0].set_title(f"Error by manifold (true dimension), n = {n}")
    run.figure("l2n2_by_manifold", figure)


def main(run: Run) -> None:
    manifolds = dict(list(ds.datasets.manifolds().items())[: run.pick(24, 3)])
    names, truth = list(manifolds), np.array([*manifolds.values()])[:, None]
    settings = {n: best_settings(run, names, truth, n) for n in run.pick(BENCHMARK_SIZES, (250,))}
    errors = {n: measure(run, names, truth, n, chosen) for n, chosen in settings.items()}
    write_summary(run, errors, settings)
    shown = run.pick(FIGURE_SIZE, 250)
    write_by_manifold(run, manifolds, shown, errors[shown])


if __name__ == "__main__":
    main(start(__doc__, repetitions=20))
