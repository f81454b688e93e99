"""Arrays, data frames, tensors and sparse matrices as the matrix that the C++ library reads.

No library but NumPy is imported: an object of another one can only exist once its owner has imported it.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dimscope import _core
from dimscope.columns import (
    Array,
    Selection,
    are_measurements,
    choose_coordinates,
    listing,
    require_length,
    unique_names,
    usual_length,
)
from dimscope.errors import InputError
from dimscope.roles import is_numeric, named_like_id, named_like_label
from dimscope.vector_text import with_vectors

_STORED = tuple(map(np.dtype, (np.uint8, np.int8, np.float32, np.float64)))
_STACKED_BYTES = 1 << 20
_TOO_SMALL_TO_ASK = 64e6


@dataclass(frozen=True)
class Matrix:
    """Points, one a row, with what is known about the table that they came from."""

    values: Array
    """C-contiguous, aligned and native-endian float32, float64, uint8 or int8; often not a copy."""
    columns: list[str] | None = None
    """The name of each column of `values`, if they have names."""
    index: Any = None
    """The index of a pandas object."""
    notes: list[str] = field(default_factory=list)
    """Sentences that say what was done to the input."""
    carried: dict[str, Array] = field(default_factory=dict)
    """The columns that are not coordinates, such as ids and labels."""
    is_sparse: bool = field(default=False, kw_only=True)
    """Whether it was a sparse matrix that stored under half of the cells off its diagonal."""


def as_matrix(data: Any) -> Matrix:
    """`data` as a matrix, without a copy where it already is one. A 1-D input is one column."""
    if isinstance(data, Matrix):
        return data
    if _is_instance(data, "torch", "Tensor"):
        data = _from_torch(data)
    # Calls inside a training loop are short enough for the checks below to show.
    if type(data) is np.ndarray and data.ndim == 2 and data.dtype in _STORED and data.flags.carray:
        return Matrix(data)
    if isinstance(data, str | bytes | os.PathLike):
        raise InputError(
            f"expected points but got the text {data!r:.60}; dimscope.io.read(path) reads a file"
        )
    if _is_instance(data, "pandas", "Series") or _is_instance(data, "polars", "Series"):
        named = data.name not in (None, "")
        matrix = as_matrix(data.to_frame() if named else data.to_frame("values"))
        return matrix if named else replace(matrix, columns=None)
    if _is_instance(data, "pandas", "DataFrame"):
        return _from_pandas(data)
    if _is_instance(data, "polars", "DataFrame"):
        return _from_frame({c.name: _polars_column(c) for c in data})
    if _is_instance(data, "cupy", "ndarray"):
        data = data.get()
    elif "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data):
        dtype = storage_type(data.dtype)
        require_memory(data.shape, dtype, "the sparse matrix, made dense,")
        is_sparse = 2 * data.nnz < data.shape[0] * (data.shape[-1] - 1)
        return Matrix(_from_array(data.astype(dtype, copy=False).toarray(order="C")), is_sparse=is_sparse)
    return Matrix(_from_array(data))


def require_all_distances(options: Mapping[str, Any], *matrices: object) -> None:
    """Refuse a sparse matrix of neighbours as distances: made dense, it has 0 for every other pair."""
    if options.get("metric") == "precomputed" and any(getattr(m, "is_sparse", False) for m in matrices):
        raise InputError(
            "the sparse matrix leaves out most distances, and the precomputed metric needs them all; "
            "give the points, or import lists of nearest neighbours with NeighborGraph.from_arrays"
        )


def align_columns(matrix: Matrix, reference: Matrix) -> Matrix:
    """`matrix` with the coordinates of `reference`. Named columns that differ or are reordered are an error.

    Whether a column is a row number depends on its values, so the reference decides for both tables.
    """
    if matrix.columns is None or reference.columns is None or matrix.columns == reference.columns:
        return matrix
    table = {**matrix.carried, **dict(zip(matrix.columns, matrix.values.T, strict=True))}
    used = [name for name in matrix.columns if name not in reference.carried]
    missing = [name for name in reference.columns if name not in table]
    extra = [name for name in used if name not in reference.columns]
    if missing or extra:
        causes = [f"{listing(names)} {how}" for names, how in ((missing, "missing"), (extra, "new")) if names]
        raise InputError(f"the columns differ from those of the reference: {'; '.join(causes)}")
    if used != [name for name in reference.columns if name in used]:
        raise InputError(
            f"the columns are in another order than those of the reference ({listing(reference.columns)}); "
            "reorder them to match"
        )
    return replace(from_columns(table, Selection(reference.columns)), index=matrix.index, notes=matrix.notes)


def split_off_column(matrix: Matrix, name: str) -> tuple[Matrix, Array]:
    """A named column, and the matrix in which it is not a coordinate."""
    if name in matrix.carried:
        return matrix, matrix.carried[name]
    columns = matrix.columns or []
    Selection(exclude=[name]).check([*matrix.carried, *columns])
    at = columns.index(name)
    rest = Matrix(np.delete(matrix.values, at, axis=1), columns[:at] + columns[at + 1 :], notes=matrix.notes)
    return rest, matrix.values[:, at]


def from_columns(table: Mapping[str, Array], selection: Selection | None = None) -> Matrix:
    """The coordinates of a table, side by side. A 2-D entry is a column of vectors."""
    return assemble(table, *choose_coordinates(table, selection or Selection()))


def storage_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The smallest type that the library reads and that holds the values of `dtype`."""
    if dtype.kind == "c":
        raise InputError("the values are complex; give the real and imaginary parts as separate columns")
    if dtype.kind not in "biuf":
        what = {"U": "text", "S": "text", "T": "text", "M": "dates", "m": "durations"}.get(dtype.kind, dtype)
        raise InputError(f"the values are {what}, not numbers")
    return next((stored for stored in _STORED if np.can_cast(dtype, stored)), _STORED[-1])


def require_memory(shape: Sequence[int], dtype: np.dtype[Any], what: str) -> None:
    """Refuse an array that is larger than the available memory, before anything tries to fill it."""
    needed = dtype.itemsize * np.prod(shape, dtype=float)
    if needed > _TOO_SMALL_TO_ASK and needed > (memory := _core.available_memory()):
        raise InputError(
            f"{what} is {' x '.join(f'{n:,}' for n in shape)} and needs {needed / 1e9:,.1f} GB, "
            f"but {memory / 1e9:,.1f} GB of memory is available"
        )


def _is_instance(data: Any, module: str, name: str) -> bool:
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def _from_array(data: Any) -> Array:
    if _is_instance(data, "numpy.ma", "MaskedArray") and data.mask.any():
        where = ", ".join(map(str, np.argwhere(data.mask)[0]))
        raise InputError(
            f"the array has masked cells, the first at [{where}]; fill them or remove their rows"
        )
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise InputError("the rows have different lengths; every point needs the same columns") from error
    if array.ndim == 0:
        raise InputError(f"expected an array or a table of points, but got one {type(data).__name__}")
    if array.ndim > 2:
        raise InputError(
            f"the array is {array.ndim}-D, of shape {array.shape}, but points are the rows of a 2-D array; "
            "to flatten each item, use X.reshape(len(X), -1)"
        )
    if array.dtype.kind == "O":
        if array.ndim == 1 and len(array) and np.ndim(array[0]) == 1:
            return _from_array(array.tolist())
        try:
            array = array.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"the array holds something other than numbers: {error}") from error
    if array.ndim == 1:
        array = array[:, None]
    dtype = storage_type(array.dtype)
    if dtype != array.dtype or not array.flags.c_contiguous:
        require_memory(array.shape, dtype, f"the array, as rows of {dtype},")
    return np.require(array, dtype, ["C", "A"])


def _from_torch(tensor: Any) -> Any:
    if tensor.layout != sys.modules["torch"].strided:
        require_memory(tensor.shape, np.dtype(np.float32), "the sparse tensor, made dense,")
        tensor = tensor.to_dense()
    if tensor.is_floating_point() and tensor.element_size() < 4:
        tensor = tensor.float()  # NumPy has no bfloat16 or 8-bit floats.
    return tensor.numpy(force=True)


def _from_pandas(frame: Any) -> Matrix:
    names = unique_names(str(name) for name in frame.columns)
    dtypes = set(frame.dtypes)
    plain = all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes)
    if plain and list(frame.columns) == list(range(len(names))):
        # pandas numbers the columns of a bare array, which has no ids or labels to look for.
        return Matrix(_from_array(frame.to_numpy(np.result_type(np.bool_, *dtypes))), index=frame.index)
    if plain and len(dtypes) == 1:
        block = frame.to_numpy()
        table = dict(zip(names, block.T, strict=True))
        chosen, notes = choose_coordinates(table, Selection())
        if chosen == names:
            return Matrix(_from_array(block), names, frame.index, notes)
    table = {name: _pandas_column(column) for name, (_, column) in zip(names, frame.items(), strict=True)}
    return replace(_from_frame(table), index=frame.index)


def _from_frame(columns: Mapping[str, Array]) -> Matrix:
    names = list(columns)
    table = {name: typed_column(name, values, names) for name, values in columns.items()}
    return from_columns(with_vectors(table, Selection(), "; correct it, or drop the row or the column"))


def _pandas_column(series: Any) -> Array:
    if series.dtype.name == "category":
        return np.asarray(series.astype(str), dtype=str)
    if isinstance(series.dtype, np.dtype) and series.dtype.kind != "O":
        return np.asarray(series)
    if series.dtype.kind in "biuf":
        return np.asarray(
            series.to_numpy(np.float64, na_value=np.nan) if series.hasnans else series.to_numpy()
        )
    return np.asarray(series.to_numpy(object, na_value=None))


def _polars_column(series: Any) -> Array:
    polars = sys.modules["polars"]
    is_category = series.dtype in (polars.Categorical, polars.Enum)
    return np.asarray(series.to_numpy(), dtype=str if is_category else None)


def typed_column(name: str, values: Array, names: Sequence[str]) -> Array:
    """A column of Python objects as vectors or numbers, where that is what most of them are."""
    if values.dtype.kind == "c":
        raise InputError(f"column {name!r} is complex; give the real and imaginary parts as separate columns")
    if values.dtype.kind != "O":
        return values
    first = next((value for value in values if value is not None), None)
    if isinstance(first, list | tuple | np.ndarray):
        return _vectors(name, values)
    if named_like_id(name) or named_like_label(name, names):
        return values
    sample = [value for value in values[:: 1 + len(values) // 1000] if value not in (None, "")]
    words = [str(value) for value in sample if _number(value) is None]
    if 2 * len(words) >= len(sample) and not are_measurements(set(map(_number, sample)) - {None}, words):
        return values
    numbers = [np.nan if value is None else _number(value) for value in values]
    if None in numbers:
        row = numbers.index(None)
        raise InputError(
            f"row {row}, column {name!r}: {values[row]!r} is not a number, unlike other cells of the column; "
            "correct it, or drop the row or the column"
        )
    return np.array(numbers)


def _number(value: Any) -> float | None:
    try:
        return None if isinstance(value, str) and "_" in value else float(value)  # Python reads 12_3 as 123.
    except (TypeError, ValueError):
        return None


def _vectors(name: str, cells: Array) -> Array:
    """A column of lists as a 2-D array, if they hold numbers and most have one length; else as it is."""
    lengths = np.array([0 if cell is None else np.size(cell) for cell in cells])
    usual = usual_length(lengths)
    example = np.asarray(cells[np.argmax(lengths == usual)])
    if not usual or example.ndim != 1 or not is_numeric(example):
        return cells
    require_length(name, lengths, usual)
    vectors = np.array(cells.tolist())
    return vectors if is_numeric(vectors) else vectors.astype(np.float64)


def assemble(table: Mapping[str, Array], chosen: list[str], notes: list[str]) -> Matrix:
    """The `chosen` columns side by side, with the others carried along."""
    parts = [table[name] for name in chosen]
    used = set(chosen)
    carried = {name: values for name, values in table.items() if name not in used and values.ndim == 1}
    if any(part.ndim == 2 for part in parts):
        values = parts[0] if len(parts) == 1 else np.column_stack(parts)
        return Matrix(_from_array(values), notes=notes, carried=carried)
    values = np.empty((len(parts[0]), len(parts)), storage_type(np.result_type(*{p.dtype for p in parts})))
    # Transposing a band of rows at a time stays in the cache.
    step = max(1024, _STACKED_BYTES // (values.itemsize * len(parts)))
    for start in range(0, len(values), step):
        values[start : start + step] = np.array(
            [part[start : start + step] for part in parts], values.dtype
        ).T
    return Matrix(values, chosen, notes=notes, carried=carried)
