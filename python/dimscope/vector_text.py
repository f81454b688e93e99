"""Vectors written into text cells, as `to_csv` leaves a column of lists or arrays."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from dimscope.columns import Array, Selection, outweighs, require_length, usual_length
from dimscope.errors import InputError

# Two or more entries in square brackets: [1] and [%] are units.
VECTOR = r"\[\s*(?:np\.\w+\()?[-+.\d][^\s,\[\]]*[\s,]+[-+.\dnN][-+.,()\w\s]*"
_VECTOR_CELL = re.compile(rf"{VECTOR}\]")
_PUNCTUATION = str.maketrans("[](),", "     ")
_SAMPLED_CELLS = 25


def is_vector(cell: object) -> bool:
    return isinstance(cell, str) and _VECTOR_CELL.fullmatch(cell) is not None


def _entries(cell: object) -> list[str]:
    if not (isinstance(cell, str) and cell.startswith("[") and cell.endswith("]")):
        return []
    return re.sub(r"np\.\w+", "", cell).translate(_PUNCTUATION).split()


def with_vectors(table: Mapping[str, Array], selection: Selection, advice: str | None) -> dict[str, Array]:
    """The table with such columns as 2-D arrays, where they are chosen or outweigh the other columns.

    A damaged vector is an error that ends in `advice`, or without that a row of NaN.
    """
    found = {}
    for name, cells in table.items():
        if cells.dtype.kind != "O" or selection.rules_out(name):
            continue
        sample = cells[:: 1 + len(cells) // _SAMPLED_CELLS]
        if 2 * sum(map(is_vector, sample)) <= len(sample):
            continue
        if any("..." in _entries(cell) for cell in sample):
            raise InputError(
                f"column {name!r}: the vectors were cut short with '...' when they were saved; "
                "save them as lists or as Parquet, or leave out the column"
            )
        usual = usual_length(np.array([len(_entries(cell)) for cell in sample]))
        if usual and (selection.chooses(name) or outweighs(usual, table, selection)):
            found[name] = _parsed(name, cells, usual, advice)
    return {**table, **found}


def _parsed(name: str, cells: Array, usual: int, advice: str | None) -> Array:
    vectors, lengths = np.full((len(cells), usual), np.nan), np.empty(len(cells), int)
    for row, entries in enumerate(map(_entries, cells)):
        lengths[row] = len(entries)
        if len(entries) == usual:
            with suppress(ValueError):
                vectors[row] = np.array(entries, np.float64)
    if advice is not None:
        require_length(name, lengths, usual, advice=advice)
        if len(bad := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
            raise InputError(f"row {bad[0]}, column {name!r}: an entry of the vector is not a number{advice}")
    return vectors
