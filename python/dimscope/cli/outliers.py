"""Rank the rows by how outlying they are, and say why.

A larger score is more outlying, and rows count from 0. The columns of a table
may differ in unit, so they are rescaled unless --scaling says otherwise.

examples:
  dimscope outliers table.csv --top 20
  dimscope outliers this-week.xlsx --reference last-week.xlsx -o scores.csv
"""

import argparse
from typing import Any

import numpy as np

from dimscope import Reason, outlier_reasons, outliers
from dimscope.cli import inputs, options, per_row
from dimscope.cli.terminal import plain, print_json, print_notes
from dimscope.columns import Array
from dimscope.display import number, printable, table_lines
from dimscope.io import Table
from dimscope.registry import split_arguments

_SHOWN_IDS = 3
_SHOWN_NEIGHBORS = 3
_SHOWN_LETTERS = 30


def configure(parser: argparse.ArgumentParser) -> None:
    per_row.configure(parser, "outliers", "score")
    parser.add_argument(
        "--top", metavar="N", type=options.positive, default=10, help="rows to list (default 10)"
    )


def run(arguments: argparse.Namespace) -> None:
    scored = per_row.score(outliers, arguments, scale_tables=True)
    table, leading, scores = scored.table, scored.results[0], per_row.value_columns(scored, "score")
    ranked = next(iter(scores.values()))
    threshold = leading.details.get("threshold")
    print_notes(_scaling_notes(scored, arguments))
    if arguments.output is not None:
        flags = {} if threshold is None else {"flagged": (ranked > threshold).astype(np.int8)}
        per_row.write(arguments.output, table, scores, flags)
    top = leading.top(arguments.top)
    rows, reasons = table.file_rows()[top].tolist(), _reasons(scored, top, arguments)
    if arguments.json:
        listed = {} if arguments.method == "all" else {"top": rows, "reasons": reasons}
        print_json({**plain(scored.answer), **listed})
        return

    carried = list(table.carried.items())[:_SHOWN_IDS]
    columns: list[tuple[str, list[Any]]] = [
        ("row", rows),
        *((name, [str(cell)[:_SHOWN_LETTERS] for cell in cells[top]]) for name, cells in carried),
        *((name, values[top].tolist()) for name, values in scores.items()),
    ]
    if reasons:
        whose = "rows" if arguments.reference is None else "reference rows"
        columns += [
            ("lid", [r.lid for r in reasons]),
            (f"nearest {whose} (lid)", list(map(_nearest, reasons))),
        ]
    heading, *lines = table_lines(columns)
    print(f"The {len(top)} most outlying of {len(ranked):,} rows, by {leading.method}\n{heading}")
    for at, line in enumerate(lines):
        print(line)
        if reasons and reasons[at].columns:
            print(" " * (len(str(max(rows))) + 4) + printable(reasons[at]))
    if threshold is not None:
        print(f"Flagged: {leading.n_flagged:,} with a score above {number(threshold)}")
    if arguments.output is not None:
        print(f"Wrote {arguments.output}")


def _scaling_notes(scored: per_row.Scored, arguments: argparse.Namespace) -> list[str]:
    if scored.keywords.get("scaling", "none") != "none":
        return ["--scaling none keeps a table's columns in their own units"]
    is_scaled = any(warning.code == "scaled" for warning in scored.results[0].warnings)
    if scored.table.is_tabular and arguments.graph is not None and not is_scaled:
        return ["the graph was made without --scaling, so the columns are compared in their own units"]
    return []


def _reasons(scored: per_row.Scored, top: Array, arguments: argparse.Namespace) -> list[Reason]:
    """The reasons for the `top` points, naming rows of the files. Data left on disk has none."""

    def explain(data: Any, **keywords: Any) -> list[Reason]:
        passed_on = {name: keywords[name] for name in ("reference", "graph", "progress") if name in keywords}
        return outlier_reasons(data, top, **passed_on, **split_arguments(keywords)[0])

    table = scored.table
    fitted = scored.keywords.get("reference", table)
    if not isinstance(fitted, Table) or not (table.values.size or isinstance(table, inputs.SavedGraph)):
        return []
    rows, fitted_rows = table.file_rows(), fitted.file_rows()
    return [
        reason._replace(
            row=int(rows[reason.row]),
            neighbors=[each._replace(row=int(fitted_rows[each.row])) for each in reason.neighbors],
        )
        for reason in inputs.call(explain, table, arguments, **scored.keywords)
    ]


def _nearest(reason: Reason) -> str:
    return ", ".join(f"{each.row} ({number(each.lid)})" for each in reason.neighbors[:_SHOWN_NEIGHBORS])
