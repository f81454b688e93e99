"""Data whose nearest neighbours mislead."""

from collections.abc import Iterator

import numpy as np
from common import Array
from numpy.random import Generator
from scipy.integrate import odeint


def lorenz(n: int, step: float, start: float = 1) -> Array:
    """A trajectory on the Lorenz attractor, whose dimension is 2.06."""

    def velocity(at: Array, _: float) -> tuple[float, float, float]:
        x, y, z = at
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    return np.asarray(odeint(velocity, [start, 1, 1], np.r_[0, 20 + step * np.arange(n)], mxstep=10**5)[1:])


def with_noise(rng: Generator, points: Array, columns: int, deviation: float) -> Array:
    padded = np.pad(points, ((0, 0), (0, columns - points.shape[1])))
    return padded + rng.normal(0, deviation, padded.shape)


def torus(rng: Generator, n: int, d: int) -> Array:
    angles = rng.uniform(0, 2 * np.pi, (n, d))
    return np.c_[np.cos(angles), np.sin(angles)]


def misleading(rng: Generator) -> Iterator[tuple[str, float, Array]]:
    """Each case with its dimension. Spare columns keep the cap at their number from giving the answer."""
    cloud = with_noise(rng, rng.normal(size=(2000, 5)), 8, 0)
    copies = np.nextafter(cloud[:80].astype(np.float32), np.inf)
    yield "Gaussian, 4% of rows repeated to the last float32 bit", 5, np.r_[cloud.astype(np.float32), copies]
    yield "Gaussian, a near twin for every row", 5, with_noise(rng, np.r_[cloud, cloud], 8, 1e-3)
    yield "Gaussian, four near twins for every row", 5, with_noise(rng, np.tile(cloud[:800], (5, 1)), 8, 1e-3)
    for step in (0.01, 0.1, 0.25):
        yield f"Gaussian rounded to {step}", 3, with_noise(rng, np.round(cloud[:, :3] / step) * step, 8, 0)
    yield "50 by 50 grid", 2, with_noise(rng, 0.1 * np.indices((50, 50)).reshape(2, -1).T, 8, 0)
    yield (
        "15 by 15 by 15 grid, with steps 1, 2 and 3",
        3,
        with_noise(rng, np.indices((15,) * 3).reshape(3, -1).T * [1.0, 2, 3], 8, 0),
    )
    yield "Lorenz trajectory, 5,000 steps of 0.005", 2.06, lorenz(5000, 0.005, rng.uniform(1, 2))
    yield "torus in 20 columns, noise 0.02", 2, with_noise(rng, torus(rng, 4000, 2), 20, 0.02)
    yield "circle in 3 columns, noise 0.02", 1, with_noise(rng, torus(rng, 4000, 1), 3, 0.02)
    yield "square in 4 columns, noise 0.02", 2, with_noise(rng, rng.random((4000, 2)), 4, 0.02)
