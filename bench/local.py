"""Times each estimator that reads neighbourhoods, at its defaults, beside its search alone."""

import timeit
from collections.abc import Callable
from functools import partial

from methods import sample

import dimscope as ds


def milliseconds(call: Callable[[], object], repeats: int) -> float:
    return 1000 * min(timeit.repeat(call, number=1, repeat=repeats))


def report(task: str, method: str, rows: int, columns: int, repeats: int = 2) -> None:
    points = sample(rows, columns, is_whole=False).astype("float32")
    estimate = partial(ds.analyze, points, [(task, method)])
    k = estimate()[0].parameters["k"]
    whole = milliseconds(estimate, repeats)
    search = milliseconds(partial(ds.neighbors, points, k=k), repeats)
    print(f"| {task} `{method}` | {rows:,} × {columns:,} | {k} | {whole:.3g} | {search:.3g} |")


if __name__ == "__main__":
    print("| method | data | k | call, ms | `neighbors` alone, ms |\n|---|---|--:|--:|--:|")
    for each in ds.methods("local"):
        report("local", each.name, 20_000, 128)
    for name in ("cdim", "danco"):
        report("dimension", name, 20_000, 128)
    report("local", "mle", 256, 512, repeats=200)
