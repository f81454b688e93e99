"""Figure 1 of the L2N2 paper: mean L against ln d on Gaussian clouds of 2,500 points."""

import numpy as np
from common import Run, panels, start, track
from l2n2_published import CONSTANTS

import dimscope as ds

RANKS = ((2, 1), (5, 3), (8, 4))


def main(run: Run) -> None:
    n, ends = run.pick((2500, (1, 20)), (100, (1, 5)))
    figure, (line_axes, residual_axes) = panels(1, 2)
    rows: list[tuple[object, ...]] = []
    for k, j in track(RANKS, "ranks"):
        exact = ds.calibrate(n, k=k, j=j, dimension_range=ends)
        found = ds.calibrate(n, k=k, j=j, dimension_range=ends, repetitions=run.repetitions)
        log_d = np.log(found.dimensions)
        line = found.alpha * log_d + found.beta
        style = {"fmt": "o", "markersize": 3, "color": f"C{len(rows)}"}
        line_axes.errorbar(log_d, found.means, found.spreads, label=f"({k},{j})", **style)
        line_axes.plot(log_d, line, color=style["color"], linewidth=1)
        residual_axes.errorbar(log_d, found.means - line, found.spreads, **style)
        residual_axes.plot(log_d, exact.means - line, color=style["color"], linewidth=1)
        paper = CONSTANTS[1, 20][2500][::2] if (k, j, n) == (2, 1, 2500) else (None, None)
        fit = np.corrcoef(log_d, found.means)[0, 1] ** 2
        rows.append((f"({k},{j})", *found[:2], *exact[:2], *paper, fit, np.abs(found.means - line).max()))

    line_axes.set(xlabel="ln d", ylabel="mean L", title="Simulated means and the fitted lines")
    line_axes.legend(title="(k,j)")
    residual_axes.axhline(0, color="black", linewidth=0.5)
    residual_axes.set(xlabel="ln d", ylabel="mean L minus the line", title="Residuals; curves are integrated")
    constants = [
        f"{name} {source}" for source in ("simulated", "integrated", "paper") for name in ("alpha", "beta")
    ]
    title = f"Lines fitted on {run.repetitions} clouds of {n} points at each dimension"
    run.table("l2n2_linearity", title, ["ranks", *constants, "R squared", "largest residual"], rows, digits=3)
    run.figure("l2n2_linearity", figure)


if __name__ == "__main__":
    main(start(__doc__, repetitions=50))
