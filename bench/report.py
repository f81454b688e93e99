"""Times `dimscope report`, from start-up to the written page, beside Faiss's k = 20 search alone.

    python bench/report.py mnist.npz [--queries N]

Faiss searches the first N rows against all rows, and its time is scaled up to all of them.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import import_faiss

from dimscope.io import read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("--queries", metavar="N", type=int, default=8192)
    arguments = parser.parse_args()
    faiss = import_faiss()
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "dimscope", "report", arguments.file, "-o", page], check=True)
        ours, size = time.perf_counter() - start, page.stat().st_size

    points = read(arguments.file).values.astype("float32")
    index, queries = faiss.IndexFlatL2(points.shape[1]), points[: arguments.queries]
    index.add(points)
    start = time.perf_counter()
    index.search(queries, 21)  # Each row also finds itself.
    theirs = (time.perf_counter() - start) * len(points) / len(queries)
    print(f"\nreport: {ours:.1f} s, {size / 1e6:.1f} MB")
    print(
        f"Faiss {faiss.__version__}: {theirs:.1f} s, scaled from {len(queries):,} of {len(points):,} queries"
    )


if __name__ == "__main__":
    main()
