"""The dimension of a long trajectory of periodic angles, and the scale at which it holds.

    python examples/trajectory.py [FOLDER]

Three phases diffuse, and drive eight angles with a little noise, so the answer is 3. The commands are:

    dimscope dimension angles.npy --period 2pi --exclude-window 200
    dimscope scale angles.npy --period 2pi --exclude-window 200
"""

import sys
from pathlib import Path

import numpy as np

import dimscope as ds

folder = Path(*sys.argv[1:2])
rng = np.random.default_rng(0)
phases = np.cumsum(rng.normal(0, 0.15, (100_000, 3)), axis=0)
angles = np.column_stack(
    [phases, np.sin(phases) + np.cos(np.roll(phases, 1, axis=1)), phases[:, :2] - phases[:, 1:]]
)
angles = (angles + rng.normal(0, 0.04, angles.shape) + np.pi) % (2 * np.pi) - np.pi
np.save(folder / "angles.npy", angles)

# Frames that are close in time are close in space. The window keeps them from counting as neighbours.
geometry = {"period": 2 * np.pi, "exclude_window": 200}
print(ds.dimension(angles, **geometry))
curve = ds.scale_curve(angles, **geometry)
print(curve)
curve.plot().figure.savefig(folder / "scale.png")
