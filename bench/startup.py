"""Time of `dimscope dimension` on a 2,500 x 20 NPY file, against starting Python and importing NumPy.

Usage: python bench/startup.py [RUNS]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 21
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "points.npy"
        np.save(path, np.random.default_rng(0).normal(size=(2500, 20)))
        baseline = [sys.executable, "-c", "import numpy"]
        command = [sys.executable, "-m", "dimscope", "dimension", str(path)]
        pairs = [(seconds(baseline), seconds(command)) for _ in range(runs)]
    theirs, ours = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"median of {runs}: import numpy {theirs * 1000:.0f} ms, dimscope dimension {ours * 1000:.0f} ms")
    print(f"ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
