"""Fits the correction of the default dimension estimator, on features that the library's C++ code computes.

It needs PyTorch. To use the result, copy auto_weights.inc from the output folder to src/dimension and build.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from auto_families import Array, Cloud, log_uniform, pick, random_cloud
from auto_unseen import unseen_cloud
from common import Run, panels, start, track
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from dimscope import _core
from dimscope.io.atomic import atomic_output

SIZES = {(21, 200): 16, (200, 3000): 68, (3000, 15_000): 14, (15_000, 300_000): 1.5}
WEIGHTS = {"twins": 0.25, "spectrum": 0.5, "union": 0.5}
"""These clouds count for less, because they resemble clean manifolds that need another answer."""
HIDDEN = (32, 16)
COVERAGE = 0.95
SPREAD_WITHOUT_DIMENSION = 0.07
"""The mean error, in ln dimension, that intervals allow for on clouds without one dimension."""


class Examples(NamedTuple):
    wanted: Array
    """What the network should add to the plainly corrected ln dimension; NaN where there is no truth."""
    bound: Array
    weight: Array
    inputs: Array


def training_cloud(rng: Generator) -> Cloud:
    return random_cloud(rng, int(log_uniform(rng, *pick(rng, SIZES))))


def validation_cloud(rng: Generator) -> Cloud:
    return unseen_cloud(rng, int(log_uniform(rng, 100, 8000)))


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
    """The network. Its outputs are the correction, before its bound, and the log of the error to expect."""

    def __init__(self, examples: Examples, steps: int) -> None:
        torch.manual_seed(0)
        self.lowest, self.highest = np.quantile(examples.inputs, [0.001, 0.999], axis=0)
        inputs = np.clip(examples.inputs, self.lowest, self.highest)
        widths = (inputs.shape[1], *HIDDEN, 2)
        self.layers = [torch.nn.Linear(a, b) for a, b in pairwise(widths)]
        self.network = torch.nn.Sequential(
            *[part for layer in self.layers for part in (layer, torch.nn.SiLU())][:-1]
        )
        centre, spread = inputs.mean(axis=0), inputs.std(axis=0)
        self._train(examples._replace(inputs=(inputs - centre) / spread), steps)
        with torch.no_grad():
            self.layers[0].weight /= torch.tensor(spread)
            self.layers[0].bias -= self.layers[0].weight @ torch.tensor(centre).float()

    def _train(self, examples: Examples, steps: int) -> None:
        wanted, bound, weight, inputs = (torch.tensor(each).float() for each in examples)
        allowance = SPREAD_WITHOUT_DIMENSION * wanted.isnan()
        wanted = wanted.nan_to_num()
        with torch.no_grad():
            self.layers[-1].weight /= 10
            self.layers[-1].bias.copy_(torch.tensor([0.0, -3.0]))
        optimizer = torch.optim.AdamW(self.network.parameters(), weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.015, total_steps=steps, pct_start=0.1)
        for batch in torch.multinomial(weight, 512 * steps, replacement=True).view(steps, -1):
            correction, log_error = self.network(inputs[batch]).T
            error = (bound[batch] * correction.tanh() - wanted[batch]).abs()
            laplace = (error.detach() + allowance[batch]) * (-log_error).exp() + log_error
            optimizer.zero_grad()
            (error + 0.02 * laplace).mean().backward()
            optimizer.step()
            schedule.step()

    def errors(self, examples: Examples) -> tuple[Array, Array]:
        """The errors in ln dimension, and the sizes that the network expects of them."""
        inputs = torch.tensor(np.clip(examples.inputs, self.lowest, self.highest)).float()
        correction, log_error = self.network(inputs).detach().numpy().T
        return examples.bound * np.tanh(correction) - examples.wanted, np.exp(log_error)

    def calibrate(self, examples: Examples) -> None:
        """Turns the expected error into the margin that covers most of these examples."""
        errors, expected = self.errors(examples)
        with torch.no_grad():
            self.layers[-1].bias[1] += np.log(np.quantile(np.abs(errors) / expected, COVERAGE))

    def source(self) -> str:
        arrays = {"kLowest": self.lowest, "kHighest": self.highest}
        for number, layer in enumerate(self.layers, 1):
            arrays[f"kLayer{number}"] = np.c_[
                layer.bias.detach().numpy(), layer.weight.detach().numpy()
            ].ravel()
        lines = ["// Written by experiments/auto_fit.py. Do not edit."]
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
    training = usable(simulate(run, training_cloud, run.pick(40_000, 20), seed=0))
    validation = simulate(run, validation_cloud, run.pick(3125, 8), seed=1)
    model = Model(training, steps=run.pick(20_000, 20))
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
