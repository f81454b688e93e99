"""Time and memory of reading large CSV files, clean and irregular, and of writing results.

Usage: python bench/files.py [--megabytes 500] [--columns 32] [--folder DIR]
Each figure is the best of several fresh processes, and leaves out imports.
"""

import argparse
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np

_MEASURE = """
import resource, time, duckdb, numpy as np, pandas as pd, dimscope.io
{setup}
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
start = time.perf_counter()
{work}
print(time.perf_counter() - start, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024)
"""
_RESULTS = """
rows = np.arange(1_000_000)
names = np.array([f"item {row}" for row in rows], object)
columns = {"row": rows, "id": names, "score": np.random.default_rng(0).normal(size=len(rows))}
"""
_BYTES_PER_CELL = 9
_PARTS = 40


def measure(work: str, repeats: int, setup: str = "") -> tuple[float, float]:
    """Seconds, and the growth of the peak resident memory in bytes."""
    command = [sys.executable, "-c", _MEASURE.format(setup=setup, work=work)]
    runs = [subprocess.check_output(command, text=True).split() for _ in range(repeats)]
    return min(float(run[0]) for run in runs), min(float(run[1]) for run in runs)


def reading(folder: Path, megabytes: int, columns: int, repeats: int) -> None:
    rows = megabytes * 10**6 // (_BYTES_PER_CELL * columns)
    path = folder / f"{rows}x{columns}.csv"
    if not path.exists():
        cells = ", ".join(f"round(random(), 6) AS x{at}" for at in range(columns))
        duckdb.execute(f"COPY (SELECT range AS id, {cells} FROM range({rows})) TO '{path}'")
    print(f"Reading {rows:,} x {columns} and an id ({path.stat().st_size / 1e6:.0f} MB of CSV)")
    theirs = measure(f"duckdb.read_csv({str(path)!r}).fetchnumpy()", repeats)
    ours = measure(f"dimscope.io.read({str(path)!r})", repeats)
    for name, (seconds, memory) in (("DuckDB", theirs), ("dimscope", ours)):
        relative = memory / (8 * rows * columns)
        print(f"  {name:9}{seconds:6.2f} s  {seconds / theirs[0]:5.2f}x   memory {relative:.2f}x the matrix")


def irregular(folder: Path, repeats: int) -> None:
    points = np.random.default_rng(0).normal(size=(5000, 32))
    np.savetxt(part := io.StringIO(), points, "%10.6f", ",")
    aligned, rows = part.getvalue().replace(",", " "), part.getvalue().replace(" ", "")
    forms = {
        "clean": (rows * _PARTS).encode(),
        "title and blank rows": ("Survey\n\n" + (rows + "\n" + "," * 31 + "\n") * _PARTS).encode(),
        "decimal commas": (rows.replace(",", ";").replace(".", ",") * _PARTS).encode(),
        "remark at the end": (rows * _PARTS + "\nSource: survey\n").encode(),
        "aligned spaces": (aligned * _PARTS).encode(),
        "UTF-16": (rows * _PARTS).encode("utf-16"),
    }
    print(f"Reading {len(points) * _PARTS:,} x 32")
    for name, content in forms.items():
        (path := folder / "irregular.csv").write_bytes(content)
        seconds, _ = measure(f"dimscope.io.read({str(path)!r})", repeats)
        print(f"  {name:22}{len(content) / 1e6:4.0f} MB {seconds:6.2f} s")


def writing(folder: Path, repeats: int) -> None:
    print("Writing 1,000,000 rows of row, id and score")
    for extension in ("csv", "parquet"):
        path = repr(str(folder / f"scores.{extension}"))
        theirs, _ = measure(f"pd.DataFrame(columns).to_{extension}({path}, index=False)", repeats, _RESULTS)
        ours, _ = measure(f"dimscope.io.write_rows({path}, columns)", repeats, _RESULTS)
        print(f"  {extension:9}pandas {theirs:.2f} s, dimscope {ours:.2f} s  {ours / theirs:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--columns", type=int, default=32)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keep the generated CSV here")
    parser.add_argument("--only", choices=["reading", "irregular", "writing"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only in (None, "reading"):
            reading(
                arguments.folder or Path(scratch), arguments.megabytes, arguments.columns, arguments.repeats
            )
        if arguments.only in (None, "irregular"):
            irregular(Path(scratch), arguments.repeats)
        if arguments.only in (None, "writing"):
            writing(Path(scratch), arguments.repeats)


if __name__ == "__main__":
    main()
