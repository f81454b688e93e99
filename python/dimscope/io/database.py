"""Parquet and JSON tables, through DuckDB."""

from __future__ import annotations

import glob
import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from dimscope.arrays import Matrix, assemble, require_memory, typed_column
from dimscope.columns import (
    NO_VECTORS,
    Array,
    choose_coordinates,
    is_constant,
    outweighs,
    require_length,
    unique_names,
    usual_length,
)
from dimscope.errors import InputError
from dimscope.io.parquet_roles import arrow_roles, pandas_roles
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
        relation = connection.sql(f"FROM read_parquet({file}, hive_partitioning = false)")
        metadata = dict(connection.sql(f"SELECT key, value FROM parquet_kv_metadata({file})").fetchall())
        known = pandas_roles(metadata.get(b"pandas"))
        # Other writers mark durations only in Arrow's own schema.
        may_hide_times = b"pandas" not in metadata and any(kind.id == "bigint" for kind in relation.types)
        if may_hide_times and b"ARROW:schema" in metadata and importlib.util.find_spec("pyarrow"):
            known = arrow_roles(importlib.import_module("pyarrow.parquet").read_schema(source.path))
        return _matrix(relation, options, known)


def read_json(source: Source, options: ReadOptions) -> Matrix:
    from dimscope.io.json_layouts import as_records

    with as_records(source.path) as (path, found), connect() as connection:
        settings = "sample_size = -1, hive_partitioning = false, map_inference_threshold = -1"
        try:
            relation = connection.sql(f"FROM read_json({file_literal(path)}, {settings})")
        except duckdb.InvalidInputException as error:  # It would name the temporary file.
            cause = str(error).partition("\n")[0].replace(f' in file "{path.absolute()}"', "")
            raise InputError(f"cannot be read: {cause}") from error
        matrix = _matrix(relation, options, found.roles, may_mistype=True)
        return replace(matrix, notes=[*found.notes, *matrix.notes])


def _leaves(name: str, column: str, kind: Any) -> Iterator[tuple[str, str, Any]]:
    """The name, SQL and type of a column, or of each field inside it, as in `size.width`."""
    if kind.id != "struct":
        yield name, column, kind
        return
    for field, inner in kind.children:
        yield from _leaves(f"{name}.{field}", f"struct_extract({column}, {text_literal(field)})", inner)


def _retyped(relation: duckdb.DuckDBPyRelation, column: str, kind: object) -> str:
    """One word among the numbers makes all of a column's lists text. As numbers, they show it as missing."""
    if str(kind) not in ("JSON[]", "VARCHAR[]"):
        return column
    numbers = f"TRY_CAST({column} AS DOUBLE[])"
    test = f"2 * sum(list_count({numbers})) > sum(len({column}))"
    ((is_numeric,),) = relation.limit(_DECIDING_ROWS).aggregate(test).fetchall()
    return numbers if is_numeric else column


def _matrix(
    stored: duckdb.DuckDBPyRelation, options: ReadOptions, known: dict[str, str], *, may_mistype: bool = False
) -> Matrix:
    leaves = [
        leaf
        for name, kind in zip(stored.columns, stored.types, strict=True)
        for leaf in _leaves(name, identifier(name), kind)
    ]
    names, selection = unique_names(name for name, _, _ in leaves), options.selection
    nested = set(names) - set(stored.columns)
    fields = (_retyped(stored, column, kind) if may_mistype else column for _, column, kind in leaves)
    relation = stored.select(", ".join(f"{sql} AS f{at}" for at, sql in enumerate(fields)))
    known = {name: why for name, why in known.items() if name in names}
    scalars, vectors = {}, {}
    for name, column, kind in zip(names, map(identifier, relation.columns), relation.types, strict=True):
        if kind.id in _NUMBERS:
            scalars[name] = column
        elif kind.id in ("list", "array") and dict(kind.children)["child"].id in _NUMBERS:  # type: ignore[union-attr]
            vectors[name] = column
        elif kind.id not in ("list", "array", "struct", "map", "blob"):
            scalars[name] = f"CAST({column} AS VARCHAR)"
            if kind.id.startswith(("date", "time", "interval")):
                known.setdefault(name, "times")
    table: dict[str, Array] = {}
    if scalars:
        fetched = relation.select(", ".join(f"{sql} AS c{i}" for i, sql in enumerate(scalars.values())))
        table = dict(zip(scalars, map(filled, fetched.fetchnumpy().values()), strict=True))
    selection.check(names)
    for name in sorted(vectors, key=lambda name: name in nested):
        if selection.rules_out(name):
            continue
        usual = usual_length(lengths := _lengths(relation, vectors[name]))
        if usual and (name not in nested or selection.chooses(name) or outweighs(usual, table, selection)):
            table[name] = _vectors(relation, name, vectors[name], lengths, options)
    known |= {name: NO_VECTORS for name in names if name not in table}
    if all(values.ndim == 1 or is_constant(values) for values in table.values()):
        table = {
            n: v
            if selection.rules_out(n) or (n in known and not selection.chooses(n))
            else typed_column(n, v, names)
            for n, v in table.items()
        }
    matrix = assemble(table, *choose_coordinates(table, selection, known))
    if not options.skip_bad_rows and not np.isfinite(matrix.values).all():
        row, at = np.argwhere(~np.isfinite(matrix.values))[0]
        column = repr(matrix.columns[at]) if matrix.columns else str(at)
        raise InputError(
            f"row {row}, column {column}: the value is missing or infinite; correct it, {SKIP_HINT}"
        )
    return matrix


def _lengths(relation: duckdb.DuckDBPyRelation, column: str) -> Array:
    return np.asarray(relation.select(f"coalesce(len({column}), 0) AS n").fetchnumpy()["n"])


def _vectors(
    relation: duckdb.DuckDBPyRelation, name: str, column: str, lengths: Array, options: ReadOptions
) -> Array:
    """A list column, most of whose `lengths` are equal, as a 2-D array."""
    usual = usual_length(lengths)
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
