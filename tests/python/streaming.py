"""What the tests of streamed and distributed runs share."""

import numpy as np

from dimscope.stream.runner import Runner

TINY = "200kB"
"""A memory limit under which a few thousand rows take many blocks, and their lists go to disk."""


def curved(rows, latent=4, columns=12, seed=0):
    random = np.random.default_rng(seed)
    points = np.tanh(random.normal(size=(rows, latent)) @ random.normal(size=(latent, columns)) / 2)
    return points.astype(np.float32)


def with_copies(points, count, seed=1):
    """Shuffled, so that a row and its copy are seldom in one shard."""
    random = np.random.default_rng(seed)
    return random.permutation(np.vstack([points, points[random.integers(len(points) // 10, size=count)]]))


def save_shards(folder, points, cuts):
    folder.mkdir(exist_ok=True)
    for at, part in enumerate(np.split(points, cuts)):
        np.save(folder / f"part-{at}.npy", part)
    return folder


def assert_same(streamed, loaded):
    """Bit for bit, in every field."""
    for field in ("method", "value", "interval", "values", "parameters", "details", "warnings"):
        np.testing.assert_equal(getattr(streamed, field), getattr(loaded, field), f"{loaded.method} {field}")


def record_stages(monkeypatch):
    """A list that gets the stage of every pass."""
    stages, run = [], Runner.run

    def recording(self, current, stage, index, count):
        stages.append(stage)
        run(self, current, stage, index, count)

    monkeypatch.setattr(Runner, "run", recording)
    return stages
