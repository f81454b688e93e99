"""Parquet and JSON tables, through DuckDB."""

from __future__ import annotations

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from dimscope.arrays import Matrix, from_columns, require_memory, typed_column
from dimscope.columns import Array, Selection, require_length, unique_names, usual_length
from dimscope.errors import InputError
from dimscope.io.source import SKIP_HINT, ReadOptions, Source

_INTEGERS = {f"{sign}{size}" for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")}
_NUMBERS = _INTEGERS | {"boolean", "float", "double", "decimal", "hugeint"}
_DECIDING_ROWS = 1000


@contextmanager
def connect() -> Iterator[duckdb.DuckDBPyConnection]:
    """An in-memory database that downloads nothing, prints nothing and leaves no files."""
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "temp_directory": "",
    }
    with duckdb.connect(config=config) as connection:
        connection.execute("SET enable_progress_bar = false")
        try:
            yield connection
        except RuntimeError as error:
            if str(error) == "Query interrupted":
                connection.interrupt()
                raise KeyboardInterrupt from None
            raise


def text_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def file_literal(path: Path) -> str:
    """Exactly this file: DuckDB would take brackets and stars in its name as a pattern."""
    return text_literal(glob.escape(str(path.absolute())))


def filled(column: Array) -> Array:
    """A fetched column with NaN, or None among text, for its nulls."""
    if not np.ma.is_masked(column):
        return np.asarray(column)
    exact = column.dtype.kind == "f" or (column.dtype.kind in "biu" and np.abs(column).max() < 2**53)
    values = np.array(column, np.result_type(column.dtype, np.float32) if exact else object)
    values[np.ma.getmaskarray(column)] = np.nan if exact else None
    return values


def read_parquet(source: Source, options: ReadOptions) -> Matrix:
    with connect() as connection:
        file = file_literal(source.path)
        ((rows,),) = connection.sql(f"SELECT num_rows FROM parquet_file_metadata({file})").fetchall()
        require_memory([rows], np.dtype(np.float64), "a column")
        return _matrix(connection.sql(f"FROM read_parquet({file}, hive_partitioning = false)"), options)


def read_json(source: Source, options: ReadOptions) -> Matrix:
    with connect() as connection:
        settings = "sample_size = -1, hive_partitioning = false"
        relation = connection.sql(f"FROM read_json({file_literal(source.path)}, {settings})")
        fields = (
            _retyped(relation, identifier(name), kind)
            for name, kind in zip(relation.columns, relation.types, strict=True)
        )
        return _matrix(relation.select(", ".join(fields)), options)


def _retyped(relation: duckdb.DuckDBPyRelation, column: str, kind: object) -> str:
    """One word among the numbers makes all of a column's lists text. As numbers, they show it as missing."""
    if str(kind) not in ("JSON[]", "VARCHAR[]"):
        return column
    numbers = f"TRY_CAST({column} AS DOUBLE[])"
    test = f"2 * sum(list_count({numbers})) > sum(len({column}))"
    ((is_numeric,),) = relation.limit(_DECIDING_ROWS).aggregate(test).fetchall()
    return f"{numbers} AS {column}" if is_numeric else column


def _matrix(relation: duckdb.DuckDBPyRelation, options: ReadOptions) -> Matrix:
    names, selection = unique_names(relation.columns), options.selection
    scalars, vectors = {}, {}
    for name, column, kind in zip(names, map(identifier, relation.columns), relation.types, strict=True):
        if kind.id in _NUMBERS:
            scalars[name] = column
        elif kind.id in ("list", "array") and dict(kind.children)["child"].id in _NUMBERS:  # type: ignore[union-attr]
            vectors[name] = column
        elif kind.id not in ("list", "array", "struct", "map", "blob"):
            scalars[name] = f"CAST({column} AS VARCHAR)"
    table: dict[str, Array] = {}
    if scalars:
        fetched = relation.select(", ".join(f"{sql} AS c{i}" for i, sql in enumerate(scalars.values())))
        table = dict(zip(scalars, map(filled, fetched.fetchnumpy().values()), strict=True))
    selection.check([*scalars, *vectors])
    for name, column in vectors.items():
        if not selection.rules_out(name) and (found := _vectors(relation, name, column, options)) is not None:
            table[name] = found
    if all(values.ndim == 1 for values in table.values()):
        table = {n: v if selection.rules_out(n) else typed_column(n, v, names) for n, v in table.items()}
    matrix = from_columns(table, Selection(selection.columns, [n for n in selection.exclude if n in table]))
    if not options.skip_bad_rows and not np.isfinite(matrix.values).all():
        row, at = np.argwhere(~np.isfinite(matrix.values))[0]
        column = repr(matrix.columns[at]) if matrix.columns else str(at)
        raise InputError(
            f"row {row}, column {column}: the value is missing or infinite; correct it, {SKIP_HINT}"
        )
    return matrix


def _vectors(relation: duckdb.DuckDBPyRelation, name: str, column: str, options: ReadOptions) -> Array | None:
    """A list column as a 2-D array; None if its lengths vary as those of token lists do."""
    lengths = relation.select(f"coalesce(len({column}), 0) AS n").fetchnumpy()["n"]
    if not (usual := usual_length(lengths)):
        return None
    if not options.skip_bad_rows:
        require_length(name, lengths, usual, advice=f"; correct it, {SKIP_HINT}")
    regular = lengths == usual
    require_memory([len(lengths), usual], np.dtype(np.float32), f"column {name!r}")
    flat = relation.filter(f"len({column}) = {usual}").select(f"unnest({column}) AS v").fetchnumpy()["v"]
    values = filled(flat).reshape(-1, usual)
    if regular.all():
        return values
    padded = np.full((len(lengths), usual), np.nan, np.result_type(values.dtype, np.float32))
    padded[regular] = values
    return padded
