"""Parquet shards, through Arrow, which decodes a row group a few pages at a time."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from dimscope.arrays import Matrix, assemble, typed_column
from dimscope.columns import (
    NO_VECTORS,
    Array,
    Selection,
    choose_coordinates,
    is_constant,
    outweighs,
    require_length,
    usual_length,
)
from dimscope.errors import InputError
from dimscope.io.parquet_roles import arrow_roles, pandas_roles
from dimscope.io.source import Source
from dimscope.roles import counts_rows, may_count_rows
from dimscope.stream.files import FileShard
from dimscope.stream.shards import PIECE_BYTES

_DECIDING_ROWS = 4096
_CHECKED_ROWS = 16
_SCANNED_ROWS = 1 << 14


class ParquetShard(FileShard):
    """`chosen` names the coordinates. Unless the selection does, the first rows decide most of them."""

    def __init__(self, source: Source, selection: Selection) -> None:
        with _open(source.path) as file:
            names = _schema(file).names
            selection.check(names)
            groups = (file.metadata.row_group(at).num_rows for at in range(file.num_row_groups))
            self._group_starts = list(itertools.accumulate(groups, initial=0))
            self.chosen: list[str] = []
            head = Matrix(np.empty((0, 0), np.uint8))
            if self._group_starts[-1] > 0:
                count = _DECIDING_ROWS if selection.columns is None else _CHECKED_ROWS
                wanted = [name for name in selection.columns or names if not selection.rules_out(name)]
                batch = next(_batches(file, count, wanted))
                table = {name: found for name in wanted if (found := _column(batch[name])) is not None}
                table = {name: typed_column(name, values, names) for name, values in table.items()}
                self.chosen, notes = (
                    choose_coordinates(table, Selection(wanted))
                    if selection.columns is not None
                    else _choose(file, table, wanted)
                )
                self._lengths = {name: table[name].shape[1] for name in self.chosen if table[name].ndim == 2}
                head = assemble(table, self.chosen, notes)
        super().__init__(source, self._group_starts[-1], head)
        self.is_tabular = head.columns is not None

    def cuts(self, step: int) -> Iterable[int]:
        return self._group_starts

    def stamp(self) -> object:
        return super().stamp(), self.chosen

    def pieces(self, start: int) -> Iterator[Array]:
        step = 1 + PIECE_BYTES // (self.width * self.dtype.itemsize)
        with _open(self.path) as file:
            for group, (row, end) in enumerate(itertools.pairwise(self._group_starts)):
                if end <= max(row, start):
                    continue
                for batch in _batches(file, step, self.chosen, [group]):
                    count = len(batch[self.chosen[0]])
                    if row + count > start:
                        yield self._rows(batch, row)[max(0, start - row) :]
                    row += count

    def _rows(self, batch: dict[str, Any], first_row: int) -> Array:
        table = {}
        for name in self.chosen:
            cells = batch[name]
            if name not in self._lengths:
                table[name] = _numbers(cells)
                continue
            require_length(name, _lengths(cells), self._lengths[name], first_row)
            table[name] = _numbers(cells.flatten()).reshape(len(cells), -1)
        values = assemble(table, self.chosen, []).values
        # Missing whole numbers come as NaN, which a block of bytes could not hold.
        if self.dtype.kind != "f" and values.dtype.kind == "f":
            raise InputError(f"row {first_row + np.argwhere(np.isnan(values))[0, 0]} has a missing value")
        return values

    def labels(self) -> tuple[dict[str, Array], Array | None]:
        with _open(self.path) as file:
            names = [f.name for f in _schema(file) if f.name not in self.chosen and _is_scalar(f.type)]
            table = _flat(file.read(names))
        return {name: _scalars(table.column(name).combine_chunks()) for name in names}, None


def _choose(file: Any, head: dict[str, Array], wanted: list[str]) -> tuple[list[str], list[str]]:
    """`choose_coordinates`, with a pass over each column that its first rows leave in doubt."""

    def pieces(name: str, step: int = _SCANNED_ROWS) -> Iterator[Array]:
        batches = _batches(file, step, [name])
        return (found for batch in batches if (found := _column(batch[name])) is not None)

    schema, rows = _schema(file), file.metadata.num_rows
    declared = arrow_roles(schema) | pandas_roles((file.schema_arrow.metadata or {}).get(b"pandas"))
    outer = set(file.schema_arrow.names)
    table = {n: v for n, v in head.items() if v.ndim == 1 or n in outer}
    for name, values in head.items():
        if name not in table and outweighs(values.shape[1], table, Selection()):
            table[name] = values
    known = {n: declared.get(n, NO_VECTORS) for n in wanted if n in declared or n not in table}
    counters = {}
    for name, values in list(table.items()):
        if name not in known and _is_number(schema.field(name).type) and may_count_rows(values, rows):
            counters[name] = counts_rows(partial(pieces, name), rows)
        elif values.ndim == 2 and is_constant(values):
            later = (p for p in pieces(name, _DECIDING_ROWS) if p.shape[1] == values.shape[1])
            if (other := next((p for p in later if (p != values[0]).any()), None)) is not None:
                table[name] = np.vstack([values[:1], other])
    return choose_coordinates(table, Selection(), known, counters)


def _flat(table: Any) -> Any:
    """The fields of structs as columns, named as in `size.width`."""
    from pyarrow import types

    while any(map(types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _schema(file: Any) -> Any:
    return _flat(file.schema_arrow.empty_table()).schema


def _batches(
    file: Any, step: int, names: list[str], groups: list[int] | None = None
) -> Iterator[dict[str, Any]]:
    from pyarrow import Table

    for batch in file.iter_batches(step, groups, names, use_threads=False):
        table = _flat(Table.from_batches([batch]))
        yield {name: table.column(name).chunk(0) for name in names}


def _open(path: Any) -> Any:
    from pyarrow import parquet

    with suppress(ImportError):
        importlib.import_module("pandas")  # Arrow would import it anyway, and swallow a Ctrl-C meanwhile.
    return parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)


def _is_number(kind: Any) -> bool:
    from pyarrow import types

    return any(
        test(kind) for test in (types.is_integer, types.is_floating, types.is_boolean, types.is_decimal)
    )


def _is_scalar(kind: Any) -> bool:
    from pyarrow import types

    return not (
        types.is_nested(kind)
        or types.is_binary(kind)
        or types.is_large_binary(kind)
        or types.is_fixed_size_binary(kind)
    )


def _numbers(cells: Any) -> Array:
    """Nulls become NaN. Numbers may be stored as text."""
    from pyarrow import types

    is_whole = types.is_integer(cells.type) or types.is_boolean(cells.type)
    if not types.is_floating(cells.type) and (cells.null_count or not is_whole):
        cells = cells.cast("float64", safe=False)
    return np.asarray(cells.to_numpy(zero_copy_only=False))


def _scalars(cells: Any) -> Array:
    from pyarrow import types

    # As floats, long ids would lose digits.
    if _is_number(cells.type) and not (cells.null_count and types.is_integer(cells.type)):
        return _numbers(cells)
    return np.array([None if cell is None else str(cell) for cell in cells.to_pylist()], object)


def _lengths(cells: Any) -> Array:
    return np.asarray(cells.value_lengths().fill_null(0))


def _column(cells: Any) -> Array | None:
    """For choosing coordinates: a column's values, or those of its vectors that have the usual length.

    None if it could not be one, such as lists of words, or of tokens, whose lengths vary.
    """
    if _is_number(cells.type):
        return _numbers(cells)
    if _is_scalar(cells.type):
        return _scalars(cells)
    if not (hasattr(cells, "value_lengths") and _is_number(cells.type.value_type)):
        return None
    lengths = _lengths(cells)
    if not (usual := usual_length(lengths)):
        return None
    return _numbers(cells.filter(lengths == usual).flatten()).reshape(-1, usual)
