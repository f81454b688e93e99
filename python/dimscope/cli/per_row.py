"""What `local` and `outliers` share: a value for every row of a file, perhaps against a reference."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimscope import Result
from dimscope.cli import inputs, options
from dimscope.columns import Array, unique_names
from dimscope.io import Table, write_rows
from dimscope.registry import GLOBAL_ONLY


def configure(parser: argparse.ArgumentParser, task: str, heading: str) -> None:
    parser.add_argument("file", metavar="FILE", help=options.FILE_HELP)
    parser.add_argument("--reference", metavar="FILE", help="treat the rows of FILE as new, among these rows")
    options.add_result_options(parser, f"row, ids and {heading} for every row, in input order,")
    options.add_analysis_options(parser, task, without=GLOBAL_ONLY)


@dataclass(frozen=True)
class Scored:
    table: Table
    results: list[Result]
    """One, or with `--method all` one for each method that accepted the data."""
    answer: Any
    """What `--json` prints: values stand at the rows of the file, with NaN for a skipped one."""
    keywords: dict[str, Any]
    """The reference and the default scaling, where the call had them."""


def score(
    function: Callable[..., Any], arguments: argparse.Namespace, *, scale_tables: bool = False
) -> Scored:
    inputs.check_table_destination(arguments)
    notes = []
    extra: dict[str, Any] = {}
    if arguments.reference is None:
        data = inputs.open_table(arguments.file, arguments)
    else:
        reference = extra["reference"] = inputs.open_table(arguments.reference, arguments)
        # Columns are matched by name, so a file may have them in another order.
        same = {"columns": reference.columns, "exclude": []} if reference.columns else {}
        data = inputs.read_table(arguments.file, arguments, **same)
        notes = [f"{reference.source}: {note}" for note in reference.notes]
    if scale_tables:
        extra |= inputs.outlier_scaling(extra.get("reference", data), arguments)
    answer = inputs.call(function, data, arguments, method=arguments.method, **extra)
    table = data if isinstance(data, Table) else data.table(values=False)
    if getattr(extra.get("reference"), "loaded", None) is not None:
        extra["reference"] = extra["reference"].table()
    results = inputs.results_of(answer)
    inputs.print_warnings(results, notes)
    placed = {
        r.method: r if r.values is None else replace(r, values=in_file_order(table, r.values))
        for r in results
    }
    shown = placed if isinstance(answer, dict) else placed[answer.method]
    return Scored(table, inputs.with_values(results), shown, extra)


def in_file_order(table: Table, values: Array) -> Array:
    """A value for each point, as one for each row of the file."""
    if table.kept is None:
        return values
    placed = np.full(len(table.kept), np.nan) if values.dtype.kind == "f" else np.full(len(table.kept), None)
    placed[table.kept] = values
    return placed


def value_columns(scored: Scored, heading: str) -> dict[str, Array]:
    """The values under `heading`, or for several methods under `heading_method`."""
    several = isinstance(scored.answer, dict)
    return {f"{heading}_{r.method}" if several else heading: np.asarray(r.values) for r in scored.results}


def write(path: str, table: Table, values: dict[str, Array], more: dict[str, Array] | None = None) -> None:
    """Every row of the file. A carried column that has the name of a result gets a suffix."""
    own = {name: in_file_order(table, column) for name, column in (values | (more or {})).items()}
    names = unique_names(["row", *own, *(name or "index" for name in table.file_columns)])[1 + len(own) :]
    carried = dict(zip(names, table.file_columns.values(), strict=True))
    numbers = [own[name] for name in values]
    array = numbers[0] if len(numbers) == 1 else np.column_stack(numbers)
    write_rows(path, {"row": np.arange(len(array)), **carried, **own}, array=array)
