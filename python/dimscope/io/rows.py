"""Rows of cells, from text or a sheet, as a matrix. Every fault is reported with its line."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from dimscope.arrays import Matrix, assemble
from dimscope.columns import Array, are_measurements, choose_coordinates, is_numeric, is_whole, listing
from dimscope.errors import InputError
from dimscope.io.cells import Cell, NumberFormat, as_text, is_blank, is_missing, is_number, survey
from dimscope.io.layout import Layout, Row, find_layout, has_content, is_comment
from dimscope.io.source import SKIP_HINT, ReadOptions

HEAD_ROWS = 1000
_BATCH_CELLS = 1 << 17
_SUMMARY = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totale|sum|summe|gesamt|average|mean|итого|合计|合計)\s?:?", re.IGNORECASE
)


@dataclass
class Parsed:
    """Every column of a table; a bad cell of a numeric one is NaN."""

    columns: dict[str, Array]
    faults: dict[str, tuple[int, str]] = field(default_factory=dict)
    """The line and text of each numeric column's first bad cell."""
    notes: list[str] = field(default_factory=list)


def read_rows(rows: Callable[[], Iterator[Row]], options: ReadOptions, place: str = "line") -> Matrix:
    """Read a table whose rows each call of `rows` yields from the top. `place` is what messages call one."""
    layout = find_layout(list(islice(rows(), HEAD_ROWS)), options)
    parsed = _parse(rows(), layout, options, place)
    if (formats := revised_formats(parsed, layout, options)) != layout.formats:
        layout = replace(layout, formats=formats)
        parsed = _parse(rows(), layout, options, place)
    return to_matrix(parsed, layout, options, place)


def is_summary(cell: Cell) -> bool:
    return _SUMMARY.fullmatch(as_text(cell)) is not None


def revised_formats(parsed: Parsed, layout: Layout, options: ReadOptions) -> dict[str, NumberFormat]:
    """The formats, corrected for what the first rows did not show."""
    formats = dict(layout.formats)
    for name, values in parsed.columns.items():
        if name not in formats and not options.selection.rules_out(name) and name not in layout.codes:
            present = values[values != ""]
            sample = present[:: 1 + len(present) // HEAD_ROWS].tolist()
            found, numbers = survey(sample), set(filter(is_number, set(sample)))
            if found.numeric or are_measurements(numbers, set(sample) - numbers):
                formats[name] = NumberFormat(layout.decimal, found.unit)
    if formats == layout.formats:
        # Ids and labels reach the output as they were written, whatever a number would make of them.
        chosen, _ = choose_coordinates(parsed.columns, options.selection)
        for name in layout.formats.keys() - set(chosen):
            if name in parsed.faults or np.abs(parsed.columns[name]).max() >= 2**53:
                del formats[name]
    return formats


def to_matrix(parsed: Parsed, layout: Layout, options: ReadOptions, place: str = "line") -> Matrix:
    selection = options.selection
    empty = [n for n, v in parsed.columns.items() if not is_numeric(v) and v[0] == "" and (v == "").all()]
    empty = [name for name in empty if name not in selection.exclude]
    table = {name: values for name, values in parsed.columns.items() if name not in empty}
    chosen, notes = choose_coordinates(table, selection)
    faults = [(*parsed.faults[name], name) for name in chosen if name in parsed.faults]
    if faults and not options.skip_bad_rows:
        line, cell, name = min(faults)
        unit = layout.formats[name].unit
        cause = (
            f"{cell!r:.60} is not a number{f' in {unit}' if unit else ''}" if cell else "the cell is blank"
        )
        raise InputError(
            f"{place} {line}, column {name!r}: {cause}; "
            f"correct it, leave out the column with --exclude, {SKIP_HINT}"
        )
    if titled := [name for name in empty if name and not name.isdigit()]:
        notes.append(f"Empty, and so left out: {listing(titled)}.")
    if units := [f"{name} ({layout.formats[name].unit})" for name in chosen if layout.formats[name].unit]:
        notes.append(f"Read as plain numbers, without their units: {listing(units)}.")
    matrix = assemble(table, chosen, [*layout.notes, *parsed.notes, *notes])
    carried = {name: _integers_if_whole(values) for name, values in matrix.carried.items()}
    return replace(matrix, carried=carried, columns=chosen if layout.named or carried else None)


def _integers_if_whole(values: Array) -> Array:
    whole = is_numeric(values) and np.abs(values).max() < 2**53 and is_whole(values)
    return values.astype(np.int64) if whole else values


def _parse(rows: Iterator[Row], layout: Layout, options: ReadOptions, place: str) -> Parsed:
    parsed = Parsed({})
    parts: dict[str, list[Array]] = {name: [] for name in layout.names}
    body = _regular(_without_footer(rows, layout, parsed.notes), layout, options, place)
    while batch := list(islice(body, max(256, _BATCH_CELLS // len(layout.names)))):
        columns = zip(*(cells for _, cells in batch), strict=True)
        for name, cells in zip(layout.names, columns, strict=True):
            if name not in layout.formats:
                parts[name].append(np.array([as_text(cell) for cell in cells], object))
                continue
            parts[name].append(values := layout.formats[name].parse_all(cells))
            if name not in parsed.faults and not (finite := np.isfinite(values)).all():
                at = int(np.argmin(finite))
                parsed.faults[name] = (batch[at][0], as_text(cells[at]))
    if not parts[layout.names[0]]:
        raise InputError("it has no data rows")
    parsed.columns = {name: np.concatenate(parts.pop(name)) for name in layout.names}
    return parsed


def _without_footer(rows: Iterator[Row], layout: Layout, notes: list[str]) -> Iterator[Row]:
    """The data rows: no blank rows or comments, and no totals or remarks at the very end."""
    held: list[Row] = []
    previous = layout.first_line - 1
    for line, cells in rows:
        if line < layout.first_line or not has_content(cells):
            continue
        lead = next(cell for cell in cells if not is_blank(cell))
        if isinstance(lead, str) and not lead[0].isdigit():
            lone = sum(not is_blank(cell) for cell in cells) == 1 and not is_number(lead)
            if is_comment(cells) and not is_missing(lead) and (lone or not _fits(cells, len(layout.names))):
                continue
            if is_summary(lead) or (lone and (held or line > previous + 1) and line > layout.first_line):
                held.append((line, cells))
                continue
        yield from held
        held.clear()
        previous = line
        yield line, cells
    if held:
        leads = [next(as_text(cell)[:30] for cell in cells if not is_blank(cell)) for _, cells in held]
        notes.append(f"Passed over the totals or remarks below the data: {listing(leads)}.")


def _fits(cells: Sequence[Cell], width: int) -> bool:
    return len(cells) == width or (len(cells) > width and not has_content(cells[width:]))


def _regular(rows: Iterator[Row], layout: Layout, options: ReadOptions, place: str) -> Iterator[Row]:
    """Rows of the table's width. A ragged one is an error, or a blank row if bad rows are skipped."""
    width = len(layout.names)
    last_is_spare = layout.names[-1] == str(width - 1) and layout.names[-1] not in layout.formats
    for line, cells in rows:
        if _fits(cells, width) or (last_is_spare and len(cells) == width - 1):
            yield line, cells if len(cells) == width else [*cells, ""][:width]
        elif options.skip_bad_rows:
            yield line, [""] * width
        else:
            raise InputError(
                f"{place} {line} has {len(cells)} fields but the others have {width}; correct it, {SKIP_HINT}"
            )
