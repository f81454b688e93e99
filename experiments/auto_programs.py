"""Random manifolds made by short random programs, on which the default estimator is also fitted.

A program chains steps that formulas in science are made of: sums, products, ratios, lengths, sorting. Its
dimension is the rank of its Jacobian, so a step may also lose directions, as a symmetry does.
"""

from collections.abc import Callable

import numpy as np
from auto_families import Array, Cloud, log_uniform, pick, unit_rows
from numpy.random import Generator

Step = Callable[[Array], Array]
MOST_COLUMNS = 260
THINNEST = 1 / 60
"""A direction thinner than this share of the widest is too thin to count, and too thick to ignore."""


def grouped(x: Array, size: int) -> Array:
    """The columns in groups, the last of which is filled up from the first."""
    return np.hstack([x, x[:, : -x.shape[1] % size]]).reshape(len(x), -1, size)


def joined(*parts: Array) -> Array:
    return np.hstack([part.reshape(len(part), -1) for part in parts])


def mix(rng: Generator, columns: int) -> Step:
    weights = rng.normal(size=(columns, columns + int(log_uniform(rng, 1, 2 * columns + 3))))
    if rng.random() < 0.3:
        weights *= (rng.random(weights.shape) < 3 / columns) | np.eye(*weights.shape, dtype=bool)
    return lambda x: x @ weights


def grade(rng: Generator, columns: int) -> Step:
    """Ever thinner directions."""
    ratio, place = log_uniform(rng, 1.5, 25), np.arange(columns) / max(columns - 1, 1)
    widths = (
        ratio**-place if rng.random() < 0.5 else 1 / (1 + (ratio - 1) * place ** log_uniform(rng, 0.5, 1.5))
    )
    axes = np.linalg.qr(rng.normal(size=(columns, columns)))[0] if rng.random() < 0.5 else np.eye(columns)
    return lambda x: (x @ axes) * widths


def accumulate(rng: Generator, columns: int) -> Step:
    lags = np.arange(columns) - np.arange(columns)[:, None]
    memory = np.triu(min(1, rng.uniform(0.3, 1.2)) ** np.abs(lags))
    return lambda x: x @ memory


def squash(rng: Generator, columns: int) -> Step:
    gain, shift = log_uniform(rng, 0.3, 1.5), rng.normal(size=columns) * rng.uniform(0, 1)
    functions = [np.tanh, np.arctan, np.arcsinh, lambda x: np.exp(x / 2), lambda x: np.logaddexp(0, 2 * x)]
    function = functions[rng.integers(len(functions))]
    return lambda x: function(gain * x + shift)


def turn(rng: Generator, columns: int) -> Step:
    """Columns as angles, with some overtones."""
    pace, tones = log_uniform(rng, 0.4, 2.5), np.arange(1, 1 + pick(rng, {1: 4, 2: 1, 3: 0.5}))
    loudness = tones ** -rng.uniform(0.5, 2)
    return lambda x: joined(*(loudness * wave(pace * x[..., None] * tones) for wave in (np.cos, np.sin)))


def spin(rng: Generator, columns: int) -> Step:
    """Pairs of columns turned by angles that depend on the others. On few inputs it could give a helix."""
    weights = rng.normal(size=(columns, (columns + 1) // 2)) * log_uniform(rng, 0.2, 1.5) / columns**0.5
    offset = rng.uniform(0, 3)

    def step(x: Array) -> Array:
        turned = (grouped(x, 2) @ [1, 1j] + offset) * np.exp(1j * (x @ weights))
        return joined(turned.real, turned.imag, x[:, : 1 + columns // 3] / 2)

    return step


def normalize(rng: Generator, columns: int) -> Step:
    size = columns if rng.random() < 0.5 else int(log_uniform(rng, 2, max(columns, 2) + 1))
    height = rng.choice([0, 0, 0.3, 1]) * size**0.5

    def step(x: Array) -> Array:
        x = np.pad(grouped(x, size), ((0, 0), (0, 0), (0, 1)), constant_values=height + 1e-12)
        return joined(x / np.linalg.norm(x, axis=2, keepdims=True))

    return step


def multiply(rng: Generator, columns: int) -> Step:
    """The columns as two matrices, or one and its transpose, and their product."""
    inner = int(log_uniform(rng, 1, 1 + columns**0.5))
    rows = -(-columns // inner)
    cut = int(rng.integers(rows // 3, rows // 2 + 1)) if rng.random() < 0.5 else 0
    offset = rng.normal(size=(rows, inner)) * rng.choice([0, 0, 1, 2])
    kept = rng.permutation((rows - cut) * (cut or rows))[:MOST_COLUMNS]

    def step(x: Array) -> Array:
        x = grouped(x, inner) + offset
        return joined(x[:, cut:] @ (x[:, :cut] if cut else x).transpose(0, 2, 1))[:, kept]

    return step


def monomials(rng: Generator, columns: int) -> Step:
    factors = rng.integers(
        columns + 1, size=(pick(rng, {2: 3, 3: 1}), int(log_uniform(rng, 1, 3 * columns + 3)))
    )
    weight = log_uniform(rng, 0.2, 1.5)
    return lambda x: joined(x, weight * np.c_[x, np.ones(len(x))][:, factors].prod(axis=1))


def lift(rng: Generator, columns: int) -> Step:
    """One more column: a function of the length."""
    power, weight = rng.uniform(0.3, 1.3), log_uniform(rng, 0.3, 4) * columns**0.5
    return lambda x: np.c_[x, weight * (x * x).mean(axis=1) ** power]


def rescale(rng: Generator, columns: int) -> Step:
    """Rows lengthened by their first column, or by their own length."""
    power, by_length = rng.uniform(-0.7, 1), rng.random() < 0.5
    return lambda x: (
        x * ((x * x).mean(axis=1, keepdims=True) if by_length else 2.2 + 2 * np.tanh(x[:, :1])) ** power
    )


def fold(rng: Generator, columns: int) -> Step:
    """A wedge: absolute values, or columns sorted within small groups."""
    size = min(columns, int(log_uniform(rng, 1, 7)))
    return np.abs if size == 1 else lambda x: joined(np.sort(grouped(x, size)))


def bumps(rng: Generator, columns: int) -> Step:
    """The responses of sensors that each prefer one place."""
    places = rng.normal(size=(columns, int(3 * columns + log_uniform(rng, 3, 60))))
    width = log_uniform(rng, 0.15, 2) * columns
    return lambda x: np.exp(
        (2 * x @ places - (x * x).sum(axis=1, keepdims=True) - (places * places).sum(axis=0)) / (4 * width)
    )


STEPS: dict[Callable[[Generator, int], Step], float] = {
    mix: 3, grade: 2, accumulate: 0.7, squash: 2, turn: 2, spin: 1, normalize: 3,
    multiply: 2, monomials: 1.5, lift: 0.7, rescale: 1, fold: 0.7, bumps: 0.8,
}  # fmt: skip
FROM_NORMAL: dict[Step, float] = {
    lambda x: x: 4,
    lambda x: np.tanh(0.7979 * x + 0.0357 * x**3): 5,
    lambda x: np.tanh(0.5 * x): 1,
    lambda x: np.log1p(np.exp(1.6 * x)): 0.7,
    unit_rows: 2,
}


def jacobian_rank(probes: Array, inputs: int) -> int:
    """The rank at most of the probed points, or 0 if it is in doubt."""
    if not np.isfinite(probes).all():
        return 0
    steps = probes.reshape(-1, inputs + 1, probes.shape[1])
    widths = np.linalg.svd(steps[:, 1:] - steps[:, :1], compute_uv=False)
    shares = np.median(widths / np.maximum(widths[:, :1], 1e-300), axis=0)
    rank = int(np.sum(shares > 1e-4))
    return rank if rank and shares[rank - 1] > THINNEST else 0


def program_cloud(rng: Generator, n: int) -> Cloud:
    probed, nudge = 5, 1e-7
    while True:
        inputs = round(0.9 * 90 ** rng.random())
        # Each probed point is followed by its copies, nudged along each input.
        nudges = nudge * np.eye(inputs + 1, inputs, -1)
        probes = (rng.normal(size=(probed, 1, inputs)) + nudges).reshape(-1, inputs)
        trial = np.vstack([rng.normal(size=(100, inputs)), probes])
        steps: list[tuple[Step, Array, float]] = []
        names = []
        for depth in range(1 + pick(rng, {1: 3, 2: 4, 3: 2.5, 4: 1})):
            if trial.shape[1] > MOST_COLUMNS // 2:
                break
            maker = pick(rng, STEPS | ({} if inputs > 3 else {spin: 0})) if depth else None
            step = maker(rng, trial.shape[1]) if maker else pick(rng, FROM_NORMAL)
            trial = step(trial)
            centre = trial[:100].mean(axis=0)
            spread = max(float(np.std(trial[:100] - centre)), 1e-9)
            trial = (trial - centre) / spread
            steps.append((step, centre, spread))
            names += [maker.__name__] if maker else []
        if rank := jacobian_rank(trial[100:], inputs):
            break
    x = rng.normal(size=(n, inputs))
    for step, centre, spread in steps:
        x = (step(x) - centre) / spread
    return Cloud(x, rank, " ".join([*names, "program"]))
