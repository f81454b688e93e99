"""Delimited and aligned text.

Three readers give one result. The `csv` module reads anything, a cell at a time, and words every error.
NumPy takes over each batch of lines that holds only plain numbers and text, and DuckDB, on all cores, a large
file that holds nothing else.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

import numpy as np

from dimscope.arrays import Matrix
from dimscope.columns import Array
from dimscope.io.cells import SWAPPED_MARKS, WHITESPACE
from dimscope.io.decoding import UNPACKERS, decoded, load
from dimscope.io.fields import SPACES, find_separator, split
from dimscope.io.layout import Layout, Row, find_layout
from dimscope.io.rows import HEAD_ROWS, Block, batch_rows, is_passed_over, may_be_footer, read_rows
from dimscope.io.source import ReadOptions, Source

_LARGE_FILE_BYTES = 1 << 25  # Below this, starting DuckDB costs more than it saves.
_ODD_STARTS = ("", "#", "@")  # Of blank lines and comments.


def read_text(source: Source, options: ReadOptions) -> Matrix:
    path = source.path
    if path.is_file() and path.stat().st_size >= _LARGE_FILE_BYTES and path.suffix.lower() not in UNPACKERS:
        from dimscope.io.regular import read_regular

        if matrix := read_regular(path, options):
            return matrix

    with decoded(io.BytesIO(load(path))) as text:
        separator = find_separator(list(islice(text, HEAD_ROWS)))
        text.seek(0)
        layout = find_layout(list(islice(split(text, separator), HEAD_ROWS)), options)
        return read_rows(lambda revised: _body(text, separator, revised), layout, options)


def _body(text: IO[str], separator: str, layout: Layout) -> Iterator[Row | Block]:
    text.seek(0)
    lines = islice(enumerate(text, 1), layout.first_line - 1, None)
    while batch := list(islice(lines, batch_rows(layout))):
        if block := _block(batch, separator, layout):
            yield block
            continue
        # A quoted cell may go on past the end of the batch.
        waiting = batch[::-1]
        popped = (waiting.pop() for _ in batch)
        for row in split((line for _, line in chain(popped, lines)), separator, batch[0][0]):
            yield row
            if not waiting:
                break


def _block(batch: list[tuple[int, str]], separator: str, layout: Layout) -> Block | None:
    """The numbered lines as NumPy reads them, or None if any needs a closer look."""

    def cells(line: str) -> list[str]:
        return line.split(None if separator == SPACES else separator)

    blanks, width = separator + WHITESPACE, len(layout.names)
    data = [
        (number, line)
        for number, line in batch
        if line.lstrip(blanks)[:1] not in _ODD_STARTS or '"' in line or not is_passed_over(cells(line), width)
    ]
    if not data or not layout.has_one_mark() or data[-1][1].count('"') % 2:
        return None
    columns = _columns([line for _, line in data], separator, layout)
    if columns is None or may_be_footer(next(split([data[-1][1]], separator))[1]):
        return None
    return Block(data[-1][0], columns)


def _columns(lines: list[str], separator: str, layout: Layout) -> dict[str, Array] | None:
    # NumPy knows only decimal points, so decimal commas trade places with them.
    swapped = layout.decimal == ","
    try:
        records = np.loadtxt(
            (line.translate(SWAPPED_MARKS) for line in lines) if swapped else lines,
            [("", float if name in layout.formats else object) for name in layout.names],
            delimiter=None if separator == SPACES else separator.translate(SWAPPED_MARKS if swapped else {}),
            comments=None,
            quotechar='"',
            ndmin=1,
        )
    except ValueError:
        return None
    if len(records) != len(lines):
        return None
    columns = {}
    for name, field in zip(layout.names, records.dtype.names or (), strict=True):
        if name in layout.formats:
            columns[name] = records[field].copy()
            is_plain = bool(np.isfinite(columns[name]).all())
        else:
            texts = [cell.strip() for cell in records[field]]
            columns[name] = np.array(
                [t.translate(SWAPPED_MARKS) for t in texts] if swapped else texts, object
            )
            is_plain = '"' not in "".join(texts)  # Unlike `csv`, NumPy keeps the quotes that follow a space.
        if not is_plain:
            return None
    return columns
