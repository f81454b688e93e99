"""Parquet shards, through Arrow, which decodes a row group a few pages at a time."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from dimscope.arrays import Matrix, assemble, typed_column
from dimscope.columns import (
    Array,
    Selection,
    choose_coordinates,
    may_count_rows,
    require_length,
    usual_length,
)
from dimscope.errors import InputError
from dimscope.io.source import Source
from dimscope.stream.files import FileShard
from dimscope.stream.shards import PIECE_BYTES

_DECIDING_ROWS = 4096
_CHECKED_ROWS = 16


class ParquetShard(FileShard):
    """`chosen` names the coordinates. Unless the selection does, the first rows decide most of them."""

    def __init__(self, source: Source, selection: Selection) -> None:
        with _open(source.path) as file:
            names = file.schema_arrow.names
            selection.check(names)
            groups = (file.metadata.row_group(at).num_rows for at in range(file.num_row_groups))
            self._group_starts = list(itertools.accumulate(groups, initial=0))
            self.chosen: list[str] = []
            head = Matrix(np.empty((0, 0), np.uint8))
            if self._group_starts[-1] > 0:
                count = _DECIDING_ROWS if selection.columns is None else _CHECKED_ROWS
                wanted = [name for name in selection.columns or names if not selection.rules_out(name)]
                batch = next(file.iter_batches(count, columns=wanted, use_threads=False))
                table = {name: found for name in wanted if (found := _column(batch.column(name))) is not None}
                table = {name: typed_column(name, values, names) for name, values in table.items()}
                # Shuffled row numbers show only in the whole column.
                whole = {
                    name: _numbers(file.read([name]).column(name).combine_chunks())
                    for name, values in table.items()
                    if selection.columns is None and may_count_rows(values, self._group_starts[-1])
                }
                self.chosen, notes = choose_coordinates(
                    table | whole, Selection(selection.columns and wanted)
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
                for batch in file.iter_batches(step, [group], self.chosen, use_threads=False):
                    if row + len(batch) > start:
                        yield self._rows(batch, row)[max(0, start - row) :]
                    row += len(batch)

    def _rows(self, batch: Any, first_row: int) -> Array:
        table = {}
        for name in self.chosen:
            cells = batch.column(name)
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
            names = [f.name for f in file.schema_arrow if f.name not in self.chosen and _is_scalar(f.type)]
            table = file.read(names)
        return {name: _scalars(table.column(name).combine_chunks()) for name in names}, None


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
