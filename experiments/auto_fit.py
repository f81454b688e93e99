"""Fits the correction of the default dimension estimator, on features that the library's C++ code computes.

It needs PyTorch. To use the result, copy auto_weights.inc from the output folder to src/dimension and build.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from auto_families import Array, Cloud, log_uniform, pick, random_cloud, stretched_cloud
from auto_validation import named_cloud
from common import Run, panels, start, track
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from dimscope import _core
from dimscope.io.atomic import atomic_output

SIZES = {(21, 200): 16, (200, 3000): 68, (3000, 15_000): 14, (15_000, 300_000): 1.5}
WEIGHTS = {"twins": 0.25, "spectrum": 0.5, "union": 0.5}
"""These clouds count for less, because they resemble clean manifolds that need another answer."""
HIDDEN = (32, 16)
MEMBERS = 3
COVERAGE = 0.95
SPREAD_WITHOUT_DIMENSION = 0.12
"""The mean error, in ln dimension, that intervals allow for on clouds without one dimension."""


class Examples(NamedTuple):
    wanted: Array
    """What the network should add to the plainly corrected ln dimension; NaN where there is no truth."""
    bound: Array
    weight: Array
    inputs: Array


def training_cloud(rng: Generator) -> Cloud:
    return random_cloud(rng, int(log_uniform(rng, *pick(rng, SIZES))))


def stretched_training_cloud(rng: Generator) -> Cloud:
    return stretched_cloud(rng, int(log_uniform(rng, 50, 6000)))


def validation_cloud(rng: Generator) -> Cloud:
    return named_cloud(rng, int(log_uniform(rng, 100, 8000)))


def simulate(run: Run, draw: Callable[[Generator], Cloud], count: int, seed: int) -> Examples:
    def measure() -> list[list[float]]:
        rows = []
        for index in track(range(count), draw.__name__):
            cloud = draw(np.random.default_rng([seed, index]))
            options = {"metric": cloud.metric, "threads": 1, "n_queries": 5000}
            if found := _core.auto_features(np.ascontiguousarray(cloud.points), options):
                plain, bound, inputs = found
                weight = WEIGHTS.get(cloud.kind.split()[-1], 1)
                rows.append([np.log(cloud.dimension) - plain, bound, weight, *inputs])
        return rows

    with threadpool_limits(1):
        table = run.step(draw.__name__, measure)
    return Examples(*table[:, :3].T, table[:, 3:])


class Model:
    """Networks trained apart, whose outputs are averaged: the correction as a share of its bound, and the
    log of the error to expect."""

    def __init__(self, examples: Examples, steps: int) -> None:
        torch.manual_seed(0)
        self.lowest, self.highest = np.quantile(examples.inputs, [0.001, 0.999], axis=0)
        inputs = np.clip(examples.inputs, self.lowest, self.highest)
        shapes = list(pairwise((inputs.shape[1], *HIDDEN, 2)))
        self.weights = [torch.randn(MEMBERS, a, b) / (3 * a) ** 0.5 for a, b in shapes]
        self.biases = [torch.zeros(MEMBERS, 1, b) for _, b in shapes]
        self.weights[-1] /= 10
        self.biases[-1][..., 1] = -3
        centre, spread = inputs.mean(axis=0), inputs.std(axis=0)
        self._train(examples._replace(inputs=(inputs - centre) / spread), steps)
        self.weights[0] /= torch.tensor(spread)[:, None]
        self.biases[0] -= torch.tensor(centre[None]).float() @ self.weights[0]

    def _outputs(self, values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        for depth, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            values = torch.baddbmm(bias, torch.nn.functional.silu(values) if depth else values, weight)
        return values[..., 0].tanh(), values[..., 1]

    def _train(self, examples: Examples, steps: int) -> None:
        wanted, bound, weight, inputs = (torch.tensor(each).float() for each in examples)
        allowance = SPREAD_WITHOUT_DIMENSION * wanted.isnan()
        wanted = wanted.nan_to_num()
        parameters = [each.requires_grad_() for each in self.weights + self.biases]
        optimizer = torch.optim.AdamW(parameters, weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.015, total_steps=steps, pct_start=0.1)
        for batch in torch.multinomial(weight, steps * MEMBERS * 384, replacement=True).view(
            steps, MEMBERS, -1
        ):
            share, log_error = self._outputs(inputs[batch])
            error = (bound[batch] * share - wanted[batch]).abs()
            laplace = (error.detach() + allowance[batch]) * (-log_error).exp() + log_error
            optimizer.zero_grad()
            (error + 0.02 * laplace).mean().backward()
            optimizer.step()
            schedule.step()
        for each in parameters:
            each.requires_grad_(False)

    def errors(self, examples: Examples) -> tuple[Array, Array]:
        """The errors in ln dimension, and the sizes that are expected of them."""
        inputs = torch.tensor(np.clip(examples.inputs, self.lowest, self.highest)).float()
        share, log_error = (
            each.mean(dim=0).numpy() for each in self._outputs(inputs.expand(MEMBERS, -1, -1))
        )
        return examples.bound * share - examples.wanted, np.exp(log_error)

    def calibrate(self, examples: Examples) -> None:
        """Turns the expected error into the margin that covers most of these examples."""
        errors, expected = self.errors(examples)
        self.biases[-1][..., 1] += np.log(np.quantile(np.abs(errors) / expected, COVERAGE))

    def source(self) -> str:
        arrays = {"kLowest": self.lowest, "kHighest": self.highest}
        for number, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True), 1):
            arrays[f"kLayer{number}"] = torch.cat([bias, weight], dim=1).mT.numpy().ravel()
        lines = [
            "// Written by experiments/auto_fit.py. Do not edit.",
            f"constexpr std::size_t kMembers = {MEMBERS};",
        ]
        for name, values in arrays.items():
            lines.append(f"constexpr std::array<float, {len(values)}> {name}{{")
            lines += [
                "    " + " ".join(f"{value:#.6g}F," for value in values[at : at + 8])
                for at in range(0, len(values), 8)
            ]
            lines.append("};")
        return "\n".join(lines) + "\n"


def usable(examples: Examples) -> Examples:
    """Without clouds so crumpled that no estimate could be near, or of a low dimension that is not known."""
    is_crumpled = examples.wanted < -np.minimum(1.2, 0.9 * examples.bound)
    kept = ~is_crumpled & ~(np.isnan(examples.wanted) & (examples.inputs[:, 1] < np.log(6)))
    return Examples(*(each[kept] for each in examples))


def main(run: Run) -> None:
    torch.set_num_threads(1)
    general = simulate(run, training_cloud, run.pick(40_000, 20), seed=0)
    stretched = simulate(run, stretched_training_cloud, run.pick(6000, 4), seed=2)
    training = usable(Examples(*map(np.concatenate, zip(general, stretched, strict=True))))
    validation = simulate(run, validation_cloud, run.pick(3125, 8), seed=1)
    model = Model(training, steps=run.pick(16_000, 20))
    model.calibrate(validation)
    with atomic_output(run.output / "auto_weights.inc") as path:
        path.write_text(model.source())

    figure, (axes,) = panels()
    rows = []
    for name, examples in {"training": training, "validation": validation}.items():
        plain, fitted = 100 * np.expm1([-examples.wanted, model.errors(examples)[0]])
        rows.append([name, len(plain), np.nanmean(np.abs(plain)), np.nanmean(np.abs(fitted))])
        axes.hist(
            fitted[~np.isnan(fitted)], np.linspace(-50, 50, 101), density=True, histtype="step", label=name
        )
    axes.set_xlabel("error (%)")
    axes.legend()
    run.table("auto_fit", "Mean percentage error", ["family", "clouds", "plain correction", "network"], rows)
    run.figure("auto_fit", figure)


if __name__ == "__main__":
    main(start(__doc__))
