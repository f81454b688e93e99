"""Manifolds that played no part in fitting or designing the default estimator. They are only reported on."""

from collections.abc import Callable

import numpy as np
from auto_families import unit_rows
from auto_validation import Drawn, size
from numpy.random import Generator


def subspaces(rng: Generator, n: int) -> Drawn:
    """The projections onto planes: a Grassmann manifold."""
    columns = size(rng, 4, 8)
    basis = np.linalg.qr(rng.normal(size=(n, columns, 2)))[0]
    return (basis @ basis.transpose(0, 2, 1)).reshape(n, -1), 2 * (columns - 2)


def correlations(rng: Generator, n: int) -> Drawn:
    """Sample correlation matrices."""
    columns = size(rng, 3, 9)
    x = rng.normal(size=(n, columns, 3 * columns))
    x /= np.linalg.norm(x, axis=2, keepdims=True)
    return (x @ x.transpose(0, 2, 1)).reshape(n, -1), columns * (columns - 1) // 2


def hyperboloid(rng: Generator, n: int) -> Drawn:
    d = size(rng, 2, 40)
    waist, height = unit_rows(rng.normal(size=(n, d))), rng.uniform(-1.5, 1.5, (n, 1))
    return np.c_[np.cosh(height) * waist, np.sinh(height)], d


def doughnut(rng: Generator, n: int) -> Drawn:
    """A sphere swept round a circle."""
    d = size(rng, 2, 12)
    section, angle = unit_rows(rng.normal(size=(n, d))), rng.uniform(0, 2 * np.pi, n)
    ring = rng.uniform(1.5, 4) + section[:, 0]
    return np.c_[ring * np.cos(angle), ring * np.sin(angle), section[:, 1:]], d


def softmax(rng: Generator, n: int) -> Drawn:
    """The outputs of a random linear classifier."""
    d = size(rng, 2, 25)
    odds = np.exp(rng.uniform(-1, 1, (n, d)) @ rng.normal(size=(d, 3 * d + 2)) / d**0.5)
    return odds / odds.sum(axis=1, keepdims=True), d


def polynomials(rng: Generator, n: int) -> Drawn:
    """The coefficients of polynomials with random complex roots."""
    roots = size(rng, 1, 6)
    coefficients = np.ones((n, 1), complex)
    for root in (rng.uniform(-0.8, 0.8, (roots, n, 2)) @ [1, 1j])[..., None]:
        coefficients = np.c_[coefficients, np.zeros(n)] - root * np.c_[np.zeros(n), coefficients]
    return np.c_[coefficients.real, coefficients.imag], 2 * roots


def ordered(rng: Generator, n: int) -> Drawn:
    """Sorted draws, with their squares."""
    d = size(rng, 2, 30)
    x = np.sort(rng.random((n, d)))
    return np.c_[x, x * x], d


def molecule(rng: Generator, n: int) -> Drawn:
    """The distances between atoms that vibrate about fixed places."""
    atoms = size(rng, 3, 12)
    x = rng.normal(size=(atoms, 3)) + rng.uniform(0.1, 0.3) * rng.normal(size=(n, atoms, 3))
    first, second = np.triu_indices(atoms, 1)
    return np.pad(np.linalg.norm(x[:, first] - x[:, second], axis=2), ((0, 0), (0, 2))), 3 * atoms - 6


def rose(rng: Generator, n: int) -> Drawn:
    angle, petals = rng.uniform(0, 2 * np.pi, n), size(rng, 2, 9)
    radius = 0.3 + np.cos(petals * angle)
    return np.c_[radius * np.cos(angle), radius * np.sin(angle), np.cos(angle) / 5], 1


def roman_surface(rng: Generator, n: int) -> Drawn:
    x = unit_rows(rng.normal(size=(n, 3)))
    return x * np.roll(x, 1, axis=1) * rng.uniform(1, 2, 3), 2


KINDS: tuple[Callable[[Generator, int], Drawn], ...] = (
    subspaces, correlations, hyperboloid, doughnut, softmax,
    polynomials, ordered, molecule, rose, roman_surface,
)  # fmt: skip
