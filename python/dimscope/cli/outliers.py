"""Rank the rows by how outlying they are. A larger score is more outlying; rows count from 0.

examples:
  dimscope outliers table.csv --top 20
  dimscope outliers this-week.xlsx --reference last-week.xlsx -o scores.csv
"""

import argparse

import numpy as np

from dimscope import outliers
from dimscope.cli import options, per_row
from dimscope.cli.terminal import plain, print_json, print_table

_SHOWN_COLUMNS = 3
_SHOWN_LETTERS = 30


def configure(parser: argparse.ArgumentParser) -> None:
    per_row.configure(parser, "outliers", "score")
    parser.add_argument(
        "--top", metavar="N", type=options.positive, default=10, help="rows to list (default: 10)"
    )


def run(arguments: argparse.Namespace) -> None:
    scored = per_row.score(outliers, arguments)
    table, scores = scored.table, per_row.value_columns(scored, "score")
    if arguments.output is not None:
        per_row.write(arguments.output, table, scores)
    top = np.argsort(-next(iter(scores.values())), kind="stable")[: arguments.top]
    rows = table.file_rows()[top].tolist()
    if arguments.json:
        print_json(scored.answer if arguments.method == "all" else {**plain(scored.answer), "top": rows})
        return
    print(f"The {len(top)} most outlying of {len(table.values):,} rows, by {scored.results[0].method}")
    carried = list(table.carried.items())[:_SHOWN_COLUMNS]
    print_table(
        [
            ("row", rows),
            *((name, [str(cell)[:_SHOWN_LETTERS] for cell in cells[top]]) for name, cells in carried),
            *((name, values[top].tolist()) for name, values in scores.items()),
        ]
    )
    if arguments.output is not None:
        print(f"Wrote {arguments.output}")
