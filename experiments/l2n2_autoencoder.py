"""Figure 5 of the L2N2 paper: the error of an autoencoder on one MNIST digit against its bottleneck's width.

The layers are the paper's. It does not give its training, so ours is short: 25 passes of Adam over six
sevenths of the digit's images, scored on the rest. It needs PyTorch, and mnist.npz in the data folder.
"""

from functools import partial
from itertools import pairwise

import numpy as np
import torch
from common import Array, Run, panels, start, track
from l2n2_methods import estimates
from l2n2_published import AUTOENCODER_ERRORS

LABELS = ["TwoNN", "L2N2(2,1), range 10-40"]
BATCH = 128


def autoencoder(columns: int, width: int) -> torch.nn.Module:
    layers: list[torch.nn.Module] = []
    for at, (inputs, outputs) in enumerate(pairwise((columns, 256, 128, width, 128, 256, columns))):
        # The code stays linear, since a dead unit there would narrow the bottleneck.
        activation = torch.nn.Identity if at in (2, 5) else torch.nn.SiLU
        layers += [torch.nn.Linear(inputs, outputs), activation()]
    return torch.nn.Sequential(*layers)


def held_out_error(images: Array, width: int, epochs: int, seed: int) -> float:
    torch.manual_seed(seed)
    pixels = torch.tensor(images / 255, dtype=torch.float32)[torch.randperm(len(images))]
    held_out, training = pixels.tensor_split([len(images) // 7])
    centre = training.mean(dim=0)
    model = autoencoder(pixels.shape[1], width)
    optimizer = torch.optim.Adam(model.parameters(), fused=True)
    steps = epochs * len(training.split(BATCH))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, max_lr=3e-3, total_steps=steps, pct_start=0.15)
    for _ in range(epochs):
        for batch in (training[torch.randperm(len(training))] - centre).split(BATCH):
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(model(batch), batch).backward()
            optimizer.step()
            schedule.step()
    with torch.no_grad():
        return float(torch.nn.functional.mse_loss((model(held_out - centre) + centre).clamp(0, 1), held_out))


def errors_by_width(images: Array, widths: tuple[int, ...], epochs: int, repetitions: int) -> Array:
    return np.array(
        [
            np.mean([held_out_error(images, width, epochs, seed) for seed in range(repetitions)])
            for width in widths
        ]
    )


def main(run: Run) -> None:
    digits, widths, epochs = run.pick(((1, 2, 3, 4), (7, 11, 15, 19, 25, 31, 40), 25), ((1,), (4, 40), 2))
    mnist = run.load("dimension/mnist")
    figure, (axes,) = panels(size=(5.5, 4))
    rows = []
    for digit in track(digits, "digits"):
        images = mnist["X"][mnist["y"].ravel() == digit][: run.pick(None, 300)]
        errors = run.step(
            f"autoencoder-{digit}", partial(errors_by_width, images, widths, epochs, run.repetitions)
        )
        dimensions = estimates(images, LABELS)
        at_estimates = np.interp(dimensions, widths, errors)
        axes.plot(widths, errors, ".-", label=f"digit {digit}")
        for label, marker, dimension, error in zip(LABELS, "sD", dimensions, at_estimates, strict=True):
            axes.plot(
                dimension, error, f"k{marker}", fillstyle="none", label=label if digit == digits[-1] else None
            )
        rows.append([digit, *(f"{value:.1f}" for value in dimensions), *at_estimates, errors[-1]])
    rows.append(["mean", None, None, *np.mean([row[3:] for row in rows], axis=0)])
    rows.append(["paper", None, None, *AUTOENCODER_ERRORS.values(), None])
    header = ["digit", "TwoNN", "L2N2", "error at TwoNN", "error at L2N2", f"error at {widths[-1]}"]
    run.table(
        "l2n2_autoencoder",
        "Figure 5: mean squared error, interpolated between widths",
        header,
        rows,
        digits=4,
    )

    axes.set(
        xlabel="width of the bottleneck", ylabel="held-out mean squared error", title="MNIST autoencoders"
    )
    axes.set_ylim(bottom=0)
    axes.legend(fontsize="small")
    run.figure("l2n2_autoencoder", figure)


if __name__ == "__main__":
    main(start(__doc__, repetitions=1, needs_data=True))
