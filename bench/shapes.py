"""The data that the search is timed on."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

Maker = Callable[[np.random.Generator, Path], np.ndarray]


class Shape(NamedTuple):
    name: str
    k: int
    make: Maker
    queries: int = 0
    """How many of the rows are separate queries; 0 searches all rows against each other."""


def curved(dimension: int, columns: int, rows: int, dtype: type = np.float32) -> Maker:
    """tanh of a random linear map of a Gaussian, scaled so that each column has unit variance before it."""

    def make(rng: np.random.Generator, _: Path) -> np.ndarray:
        mapping = (rng.standard_normal((dimension, columns)) / np.sqrt(dimension)).astype(dtype)
        points = rng.standard_normal((rows, dimension), dtype=dtype) @ mapping
        return np.tanh(points, out=points)

    return make


def gaussian(columns: int, rows: int, dtype: type = np.float32) -> Maker:
    return lambda rng, _: rng.standard_normal((rows, columns), dtype=dtype)


def real(name: str) -> Maker:
    return lambda _, folder: np.ascontiguousarray(np.load(folder / f"{name}.npz")["X"])


def tight_clusters(rng: np.random.Generator, _: Path) -> np.ndarray:
    centres = 10 * rng.standard_normal((50, 64))
    points = centres[rng.integers(50, size=30_000)] + 0.01 * rng.standard_normal((30_000, 64))
    points[:10] = 1e4 * rng.standard_normal((10, 64))
    return points.astype(np.float32)


def random_walk(rng: np.random.Generator, _: Path) -> np.ndarray:
    return rng.standard_normal((100_000, 24)).cumsum(axis=0)


def sparse_bits(rng: np.random.Generator, _: Path) -> np.ndarray:
    return (rng.random((30_000, 96)) < 0.1).astype(np.uint8)


def heavy_tails(rng: np.random.Generator, _: Path) -> np.ndarray:
    return rng.lognormal(sigma=2, size=(60_000, 14))


STANDARD = [
    Shape("curved 10 in 20", 2, curved(10, 20, 2_500)),
    Shape("curved 12 in 32", 20, curved(12, 32, 50_000)),
    Shape("curved 16 in 128", 20, curved(16, 128, 50_000)),
    Shape("curved 20 in 768", 20, curved(20, 768, 20_000)),
    Shape("Gaussian 64", 100, gaussian(64, 30_000)),
    Shape("tight clusters", 20, tight_clusters),
    Shape("Gaussian 3", 20, gaussian(3, 1_000_000)),
    Shape("Gaussian 8", 20, gaussian(8, 100_000)),
    Shape("cover", 20, real("outliers/cover")),
    Shape("MNIST", 20, real("dimension/mnist")),
    Shape("CIFAR-100", 20, real("dimension/cifar100_5k")),
    Shape("2,500 queries", 2, curved(16, 128, 1_002_500), queries=2_500),
]

OTHERS = [
    Shape("smtp (duplicates)", 10, real("outliers/smtp")),
    Shape("random walk (sorted)", 15, random_walk),
    Shape("sparse bits (ties)", 10, sparse_bits),
    Shape("heavy tails", 30, heavy_tails),
    Shape("Isolet", 250, real("dimension/isolet")),
    Shape("Gaussian 2, float64", 5, gaussian(2, 300_000, np.float64)),
]
