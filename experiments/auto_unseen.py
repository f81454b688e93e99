"""Manifolds that played no part in fitting or designing the default estimator. They are only reported on."""

from collections.abc import Callable

import numpy as np
from auto_families import Array, log_uniform, unit_rows
from auto_named import Drawn, size
from numpy.random import Generator
from scipy.integrate import solve_ivp
from scipy.interpolate import BSpline, CubicSpline
from scipy.special import fresnel


def euler_spiral(rng: Generator, n: int) -> Drawn:
    reach = rng.uniform(1.5, 4)
    return np.column_stack(fresnel(rng.uniform(-reach, reach, n))), 1


def black_body(rng: Generator, n: int) -> Drawn:
    """Planck's spectra at different temperatures, scaled to unit length."""
    hottest = log_uniform(rng, 3, 20)
    frequency = np.geomspace(0.3, 8 * hottest, size(rng, 8, 100))
    temperature = rng.uniform(1, hottest, (n, 1))
    return unit_rows(frequency**3 / np.expm1(frequency / temperature)), 1


def sinogram(rng: Generator, n: int) -> Drawn:
    """X-ray projections of one body of soft lumps, from unknown directions."""
    angle, detector = rng.uniform(0, 2 * np.pi, (n, 1)), np.linspace(-1.3, 1.3, size(rng, 24, 80))
    x = np.zeros((n, len(detector)))
    for _ in range(size(rng, 3, 10)):
        offset = rng.uniform(0.2, 1) * np.cos(angle - rng.uniform(0, 2 * np.pi))
        x += rng.uniform(0.5, 1.5) * np.exp(-(((detector - offset) / rng.uniform(0.1, 0.3)) ** 2))
    return x, 1


def limit_cycle(rng: Generator, n: int) -> Drawn:
    """Delay vectors of van der Pol's oscillator, at random times."""
    damping = log_uniform(rng, 1, 4)
    orbit = solve_ivp(
        lambda _, y: [y[1], damping * (1 - y[0] ** 2) * y[1] - y[0]],
        (0, 35),
        [2, 0],
        events=lambda _, y: y[0],
        dense_output=True,
        rtol=1e-5,
    )
    start, _, end = orbit.t_events[0][-3:]
    signal = orbit.sol(np.linspace(start, end, 200))[0]
    signal[-1] = signal[0]
    wave = CubicSpline(np.linspace(0, 1, 200), signal, bc_type="periodic")
    return wave(rng.random((n, 1)) + rng.uniform(0.06, 0.2) * np.arange(size(rng, 3, 12))), 1


def planets(rng: Generator, n: int) -> Drawn:
    """Positions and velocities on fixed Kepler orbits, at random times."""
    d = size(rng, 1, 6)
    axis, eccentricity = rng.uniform(1, 2.5, d), rng.uniform(0.1, 0.7, d)
    mean = rng.uniform(0, 2 * np.pi, (n, d))
    anomaly = np.full((n, d), np.pi)
    for _ in range(8):
        anomaly -= (anomaly - eccentricity * np.sin(anomaly) - mean) / (1 - eccentricity * np.cos(anomaly))
    cos, sin, minor = np.cos(anomaly), np.sin(anomaly), np.sqrt(1 - eccentricity**2)
    rate = axis**-0.5 / (1 - eccentricity * cos)
    return np.c_[axis * (cos - eccentricity), axis * minor * sin, -rate * sin, rate * minor * cos], d


def dini_surface(rng: Generator, n: int) -> Drawn:
    """A twisted pseudosphere."""
    turn = rng.uniform(0, rng.uniform(2, 6) * np.pi, n)
    slope = rng.uniform(0.15, 1.4, n)
    height = np.cos(slope) + np.log(np.tan(slope / 2)) + rng.uniform(0.15, 0.5) * turn
    return np.c_[np.cos(turn) * np.sin(slope), np.sin(turn) * np.sin(slope), height], 2


def grid_cells(rng: Generator, n: int) -> Drawn:
    """The firing rates of neurons with hexagonal fields, for an animal in a square arena."""
    place, cells = rng.random((n, 2)) @ [1, 1j], size(rng, 10, 40)
    rates = []
    for period in rng.uniform(0.5, 1) * 1.4 ** np.arange(size(rng, 1, 3)):
        waves = 2 * np.pi / period * np.exp(1j * (rng.uniform(0, np.pi) + np.arange(3) * np.pi / 3))
        offset = place[:, None] - 2 * period * (rng.random((cells, 2)) @ [1, 1j])
        rates.append(np.exp(0.6 * sum(np.cos((offset * wave).real) for wave in waves)))
    return np.hstack(rates), 2


def shading(rng: Generator, n: int) -> Drawn:
    """Pictures of a glossy object under moving lamps of different colours."""
    lamps, shine = size(rng, 1, 3), log_uniform(rng, 4, 30)
    normals = unit_rows(np.c_[rng.normal(size=(80, 2)), np.ones(80)])
    albedo, gloss = rng.uniform(0.3, 1, 80), rng.uniform(0.2, 1)
    channels = []
    for _ in range(lamps):
        light = unit_rows(np.c_[rng.uniform(-1.5, 1.5, (n, 2)), np.ones(n)])
        halfway = unit_rows(light + np.array([0, 0, 1]))
        highlight = np.maximum(halfway @ normals.T, 0) ** shine
        channels.append(albedo * np.maximum(light @ normals.T, 0) + gloss * highlight)
    return np.hstack(channels), 2 * lamps


def camera(rng: Generator, n: int) -> Drawn:
    """The landmarks of a rigid body in perspective, as it turns and perhaps moves."""
    d = size(rng, 3, 6)
    body = rng.uniform(-1, 1, (size(rng, 8, 40), 3))
    angles = rng.uniform(-1, 1, (3, n, 1)) * np.array([np.pi, 1, rng.uniform(0.5, np.pi)])[:, None, None]
    x, y, z = body.T
    for angle in angles:
        x, y, z = z, np.cos(angle) * x - np.sin(angle) * y, np.sin(angle) * x + np.cos(angle) * y
    right, up, away = (rng.uniform(-1, 1, (n, 3)) * (np.arange(3) < d - 3)).T[..., None]
    depth = z + away + rng.uniform(3.5, 6)
    return np.c_[(x + right) / depth, (y + up) / depth], d


def fermi_surface(rng: Generator, n: int) -> Drawn:
    """The wave vectors of one energy in a cubic lattice."""
    d, energy = size(rng, 2, 12), rng.uniform(-0.8, 0.8)
    k = np.empty((0, d + 1))
    while len(k) < n:
        free = rng.uniform(-np.pi, np.pi, (n, d))
        rest = energy - np.cos(free).sum(axis=1)
        last = np.arccos(rest.clip(-1, 1)) * rng.choice([-1, 1], n)
        k = np.r_[k, np.c_[free, last][np.abs(rest) < 1]]
    order = (np.arange(d + 1) + rng.integers(d + 1, size=(n, 1))) % (d + 1)
    return np.take_along_axis(k[:n], order, axis=1), d


def vocal_tract(rng: Generator, n: int) -> Drawn:
    """The log spectra of all-pole filters with random reflection coefficients."""
    d = size(rng, 2, 24)
    reflections = rng.uniform(-1, 1, (n, d)) * min(0.85, rng.uniform(1, 1.8) / d**0.5)
    taps = np.ones((n, 1))
    for reflection in reflections.T:
        taps = np.c_[taps, np.zeros(n)]
        taps = taps + reflection[:, None] * taps[:, ::-1]
    return -np.log(np.abs(np.fft.rfft(taps, 128))), d


def time_warps(rng: Generator, n: int) -> Drawn:
    """One waveform, played at a speed that changes from stretch to stretch."""
    d = size(rng, 2, 16)
    lengths = np.exp(rng.uniform(0.2, 0.6) * rng.uniform(-1, 1, (n, d + 1)))
    progress = np.clip(np.linspace(0, d + 1, 10 * d + 20) - np.arange(d + 1)[:, None], 0, 1)
    phase = rng.uniform(2, 5) * (lengths / lengths.mean(axis=1, keepdims=True)) @ progress
    return np.sin(phase) + rng.uniform(0.2, 0.6) * np.sin(rng.uniform(1.5, 2.5) * phase + 1), d


def quantum_circuit(rng: Generator, n: int) -> Drawn:
    """The state of five qubits after rotations about fixed strings of Pauli matrices."""
    d, basis = size(rng, 2, 20), np.arange(32)
    bits = (basis[:, None] >> np.arange(5)) & 1
    reach = rng.uniform(0.7, np.pi)
    state = np.tile((basis == 0).astype(complex), (n, 1))
    for flips in rng.choice(basis[1:], d, replace=False):
        signs = bits[rng.integers(32)]
        factor = (-1) ** (bits @ signs) * 1j ** int(1 + bits[flips] @ signs)
        angle = rng.uniform(-reach, reach, (n, 1))
        state = np.cos(angle) * state + np.sin(angle) * factor * state[:, basis ^ flips]
    return np.c_[state.real, state.imag], d


def signatures(rng: Generator, n: int) -> Drawn:
    """The iterated integrals of a path of straight pieces, up to the third order."""
    columns = size(rng, 2, 5)
    pieces = int(rng.integers(2, columns + 1))
    first, second, third = (np.zeros((n, columns**order)) for order in (1, 2, 3))

    def outer(a: Array, b: Array) -> Array:
        return np.asarray(a[:, :, None] * b[:, None]).reshape(n, -1)

    for heading in np.eye(columns)[:pieces]:
        step = heading + rng.uniform(-0.7, 0.7, (n, columns))
        third += outer(second + outer(first / 2 + step / 6, step), step)
        second += outer(first + step / 2, step)
        first += step
    return np.c_[first, second, third], pieces * columns


def splines(rng: Generator, n: int) -> Drawn:
    """Cubic splines with bounded control points."""
    d = size(rng, 4, 50)
    knots = np.r_[np.zeros(3), np.linspace(0, 1, d - 2), np.ones(3)]
    basis = BSpline(knots, np.eye(d), 3)(np.linspace(0, 1, 4 * d + 10))
    return rng.uniform(-1, 1, (n, d)) @ basis.T, d


def collisions(rng: Generator, n: int) -> Drawn:
    """The four-momenta of massless particles with a fixed total, uniform in phase space."""
    particles = size(rng, 3, 18)
    p = rng.normal(size=(n, particles, 3))
    energy = rng.gamma(2, size=(n, particles, 1))
    p *= energy / np.linalg.norm(p, axis=2, keepdims=True)
    total, drift = energy.sum(axis=1, keepdims=True), p.sum(axis=1, keepdims=True)
    mass = np.sqrt(total**2 - (drift**2).sum(axis=2, keepdims=True))
    along = (p * drift).sum(axis=2, keepdims=True) / mass
    p = (p + drift * (along / (mass + total) - energy / mass)) / mass
    return np.c_[p.reshape(n, -1), np.linalg.norm(p, axis=2)], 3 * particles - 4


def transport_plans(rng: Generator, n: int) -> Drawn:
    """Positive matrices with fixed row and column sums, by Sinkhorn's scaling."""
    rows, columns = size(rng, 3, 8), size(rng, 3, 8)
    plan = np.exp(rng.uniform(0.4, 1) * rng.uniform(-1, 1, (rows, columns, n)))
    for _ in range(40):
        plan /= plan.sum(axis=0)
        plan /= plan.sum(axis=1, keepdims=True)
    return plan.reshape(-1, n).T.copy(), (rows - 1) * (columns - 1)


def polygons(rng: Generator, n: int) -> Drawn:
    """The edges of closed polygons in the plane with a fixed perimeter."""
    sides = size(rng, 3, 26)
    a, b = unit_rows(rng.normal(size=(n, sides))), rng.normal(size=(n, sides))
    b = unit_rows(b - (a * b).sum(axis=1, keepdims=True) * a)
    return np.c_[a * a - b * b, 2 * a * b], 2 * sides - 3


def resistors(rng: Generator, n: int) -> Drawn:
    """The resistances between all pairs of nodes in a network with random conductances."""
    d = size(rng, 5, 50)
    nodes = int(np.ceil((3.5 * d) ** 0.5))
    first, second = np.triu_indices(nodes, 1)
    chain_first = np.argsort(rng.random(len(first)) - (second == first + 1))
    pairs = np.eye(nodes)[first] - np.eye(nodes)[second]
    outers = (pairs[:, 1:, None] * pairs[:, None, 1:]).reshape(len(pairs), -1)
    conductance = np.exp(rng.uniform(0.3, 0.9) * rng.uniform(-1, 1, (n, d)))
    laplacian = (conductance @ outers[chain_first[:d]]).reshape(n, nodes - 1, nodes - 1)
    return np.linalg.inv(laplacian).reshape(n, -1) @ outers.T, d


def weather(rng: Generator, n: int) -> Drawn:
    """Short runs of Lorenz's 1996 model from random initial states."""
    d, forcing, step = size(rng, 4, 50), rng.uniform(5, 10), rng.uniform(0.02, 0.04)

    def tendency(x: Array) -> Array:
        return np.asarray((np.roll(x, -1, 0) - np.roll(x, 2, 0)) * np.roll(x, 1, 0) - x + forcing)

    states = [rng.normal(2, 3, (d, n))]
    for _ in range(8):
        states.append(states[-1] + step * tendency(states[-1] + step / 2 * tendency(states[-1])))
    return np.vstack(states[::4]).T.copy(), d


def attention(rng: Generator, n: int) -> Drawn:
    """Embedded tokens after one residual layer of self-attention with random weights."""
    tokens, features = size(rng, 3, 7), size(rng, 2, 7)
    width = 3 * features
    x = rng.normal(size=(n, tokens, features)) @ rng.normal(size=(features, width)) / features**0.5
    query, key, value = (x @ rng.normal(size=(width, width)) / width**0.5 for _ in range(3))
    scores = rng.uniform(0.5, 1.5) * query @ key.transpose(0, 2, 1) / width**0.5
    weights = np.exp(scores - scores.max(axis=2, keepdims=True))
    return (x + weights / weights.sum(axis=2, keepdims=True) @ value).reshape(n, -1), tokens * features


def diffraction(rng: Generator, n: int) -> Drawn:
    """The far-field intensity of a row of emitters with random phases, beside a reference beam."""
    d = size(rng, 3, 50)
    phases = rng.uniform(-1, 1, (n, d)) * rng.choice([np.pi, rng.uniform(1, np.pi)])
    field = np.c_[np.full(n, rng.uniform(1, 2) * d**0.5), np.exp(1j * phases)]
    return np.abs(np.fft.fft(field, 4 * d + 4)) ** 2 / d, d


def deformations(rng: Generator, n: int) -> Drawn:
    """Linear maps near the identity that keep volume, with their inverses."""
    rows = size(rng, 2, 7)
    x = np.eye(rows) + rng.uniform(0.4, 0.65) / rows**0.5 * rng.uniform(-1, 1, (n, rows, rows))
    x /= np.abs(np.linalg.det(x))[:, None, None] ** (1 / rows)
    return np.c_[x.reshape(n, -1), np.linalg.inv(x).reshape(n, -1)], rows * rows - 1


def power_flow(rng: Generator, n: int) -> Drawn:
    """The voltages at the buses of an alternating-current grid, and the power sent down its lines."""
    buses = size(rng, 5, 25)
    ring = np.arange(buses)
    start = np.r_[ring, ring[::2]]
    end = (start + np.r_[np.ones(buses, int), rng.integers(2, buses - 1, len(ring[::2]))]) % buses
    level = rng.uniform(0.85, 1.15, (n, buses))
    voltage = level * np.exp(1j * rng.uniform(0.2, 0.7) * rng.uniform(-1, 1, (n, buses)))
    impedance = rng.uniform(0.1, 0.4, len(start)) + 1j * rng.uniform(0.5, 1.5, len(start))
    power = voltage[:, start] * np.conj((voltage[:, start] - voltage[:, end]) / impedance)
    return np.c_[level, power.real, power.imag], 2 * buses - 1


KINDS: tuple[Callable[[Generator, int], Drawn], ...] = (
    euler_spiral, black_body, sinogram, limit_cycle, planets, dini_surface, grid_cells, shading,
    camera, power_flow, fermi_surface, vocal_tract, time_warps, quantum_circuit, signatures, splines,
    collisions, transport_plans, polygons, resistors, weather, attention, diffraction, deformations,
)  # fmt: skip
