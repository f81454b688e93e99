"""Named kinds of manifold, with random sizes and shapes.

Each member of the default estimator's network is fitted without some of these kinds. Its errors on those
choose between designs and set the width of the interval.
"""

from collections.abc import Callable

import numpy as np
from auto_families import Array, Cloud, log_uniform, unit_rows
from numpy.random import Generator

Drawn = tuple[Array, float]


def size(rng: Generator, low: int, high: int) -> int:
    return int(log_uniform(rng, low, high + 1))


def frames(rng: Generator, n: int) -> Drawn:
    """Orthonormal frames, which include the rotation groups."""
    rows = size(rng, 3, 9)
    columns = int(rng.integers(2, min(rows, 4) + 1))
    q, r = np.linalg.qr(rng.normal(size=(n, rows, columns)))
    q = q * np.sign(np.diagonal(r, axis1=1, axis2=2))[:, None]
    return q.reshape(n, -1), rows * columns - columns * (columns + 1) // 2


def projective(rng: Generator, n: int) -> Drawn:
    d = size(rng, 2, 10)
    x = unit_rows(rng.normal(size=(n, d + 1)))
    return (x[:, :, None] * x[:, None]).reshape(n, -1), d


def low_rank(rng: Generator, n: int) -> Drawn:
    rows, columns, rank = size(rng, 3, 9), size(rng, 3, 9), size(rng, 1, 2)
    x = rng.normal(size=(n, rows, rank)) @ rng.normal(size=(n, rank, columns))
    return x.reshape(n, -1), rank * (rows + columns - rank)


def klein_bottle(rng: Generator, n: int) -> Drawn:
    a, b = rng.uniform(0, 2 * np.pi, (2, n))
    ring = rng.uniform(1.3, 4) + np.cos(b)
    return np.c_[ring * np.cos(a), ring * np.sin(a), np.sin(b) * np.cos(a / 2), np.sin(b) * np.sin(a / 2)], 2


def enneper(rng: Generator, n: int) -> Drawn:
    u, v = rng.uniform(-1, 1, (2, n)) * rng.uniform(1, 2.5)
    return np.c_[u - u**3 / 3 + u * v * v, v - v**3 / 3 + v * u * u, u * u - v * v], 2


def lissajous(rng: Generator, n: int) -> Drawn:
    columns = size(rng, 2, 5)
    phases = rng.uniform(0, 2 * np.pi, (n, 1)) * rng.choice(np.arange(1, 12), columns, replace=False)
    return np.sin(phases + rng.uniform(0, 7, columns)), 1


def simplex(rng: Generator, n: int) -> Drawn:
    d = size(rng, 2, 60)
    return rng.dirichlet(np.full(d + 1, log_uniform(rng, 0.7, 5)), n), d


def cone(rng: Generator, n: int) -> Drawn:
    d = size(rng, 2, 40)
    x = rng.logistic(size=(n, d))
    return np.c_[x, rng.uniform(0.5, 2) * np.linalg.norm(x, axis=1)], d


def arm(rng: Generator, n: int) -> Drawn:
    """The joints of a chain in the plane."""
    d = size(rng, 2, 8)
    angles = rng.uniform(-1, 1, (n, d)) * rng.uniform(1, np.pi)
    joints = np.cumsum(np.exp(1j * angles) * 0.9 ** np.arange(d), axis=1)
    return np.c_[joints.real, joints.imag], d


def blobs(rng: Generator, n: int) -> Drawn:
    """Pictures of a blob that moves, grows and fades."""
    d = size(rng, 2, 4)
    x, y, width, light = np.where(np.arange(4) < d, rng.random((n, 4)), 0.5).T[..., None]
    grid = np.linspace(-0.2, 1.2, 10)
    across, down = (np.exp(-(((grid - centre) / (0.15 + 0.2 * width)) ** 2)) for centre in (x, y))
    return ((0.5 + light)[..., None] * across[:, :, None] * down[:, None]).reshape(n, -1), d


def chords(rng: Generator, n: int) -> Drawn:
    """Sums of tones, each with its own loudness, pitch and phase."""
    tones = size(rng, 1, 5)
    loudness, pitch, phase = rng.random((3, n, tones, 1))
    time = np.linspace(-1, 1, 40)
    pitch = 8 * np.arange(1, tones + 1)[:, None] + 3 * pitch
    return ((0.5 + loudness) * np.sin(pitch * time + 3 * phase)).sum(axis=1), 3 * tones


def rectified(rng: Generator, n: int) -> Drawn:
    """The output of a random network of rectifiers."""
    d = size(rng, 2, 40)
    x = rng.triangular(-1, 0, 1, (n, d))
    for _ in range(2):
        x = np.maximum(x @ rng.normal(size=(x.shape[1], 4 * d + 10)) / x.shape[1] ** 0.5 + 0.1, 0)
    return x, d


def spheres(rng: Generator, n: int) -> Drawn:
    count, each = size(rng, 2, 8), size(rng, 2, 6)
    return np.hstack([unit_rows(rng.normal(size=(n, each + 1))) for _ in range(count)]), count * each


def ranges(rng: Generator, n: int) -> Drawn:
    """The distances from a point to fixed beacons."""
    d = size(rng, 1, 20)
    x, beacons = rng.random((n, d)), rng.random((4 * d + 2, d))
    return np.sqrt(
        np.abs((x * x).sum(axis=1)[:, None] - 2 * x @ beacons.T + (beacons * beacons).sum(axis=1))
    ), d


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
    frames, projective, low_rank, klein_bottle, enneper, lissajous, simplex,
    cone, arm, blobs, chords, rectified, spheres, ranges, subspaces, correlations,
    hyperboloid, doughnut, softmax, polynomials, ordered, molecule, rose, roman_surface,
)  # fmt: skip


def named_cloud(rng: Generator, n: int) -> Cloud:
    kind = KINDS[rng.integers(len(KINDS))]
    return Cloud(*kind(rng, n), kind.__name__)
