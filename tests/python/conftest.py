import signal
from pathlib import Path

import numpy as np
import pytest

SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def _interruptible():
    """A run started in the background ignores Ctrl-C, and so would the commands that it starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def real_data():
    """Loads a real data set, such as "outliers/breastw", as a dict with X and perhaps y."""

    def load(name):
        path = SHARED_DATA / f"{name}.npz"
        if not path.exists():
            pytest.skip(f"the real data set {name} is not in ../shared/data")
        with np.load(path) as arrays:
            return dict(arrays)

    return load


@pytest.fixture(scope="session")
def check_points():
    """300 points (a, b, c, ab, c^2) from a linear congruential generator, with published check values."""
    state, draws = 1, []
    for _ in range(900):
        state = (1664525 * state + 1013904223) % 2**32
        draws.append(state / 2**32)
    a, b, c = np.reshape(draws, (300, 3)).T
    return np.column_stack([a, b, c, a * b, c * c])


@pytest.fixture(autouse=True)
def own_cache_folder(tmp_path_factory, monkeypatch):
    """Keeps the checkpoints of streamed runs out of the user's cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
