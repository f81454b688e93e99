"""Which columns of a table are coordinates: one set of rules for files and data frames."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimscope.errors import InputError

Array = NDArray[Any]

# These also name measurements: a musical key, a row of a grid, nitric oxide.
_ID_NAMES_IF_DISTINCT = {"key", "row", "no"}
_ID_NAMES = {"index", "idx", "rownum", "row number", "row num", "nr", "level 0", *_ID_NAMES_IF_DISTINCT}
_LABEL_WORDS = {"label", "labels", "class", "target", "category", "cluster", "outlier", "anomaly"}
_DATE_WORDS = {"date", "datetime", "timestamp"}
_CLOCK_WORDS = {"t", "time", "step", "timestep", "frame"}
# With fewer rows, measurements could be consecutive, or all different within a narrow range, by chance.
_FEWEST_COUNTED_ROWS = 10
_FEWEST_ROWS_WITH_GAPS = 30


@dataclass(frozen=True)
class Selection:
    """What the user said about a table's columns. It overrides every rule."""

    columns: Sequence[str] | None = None
    """The coordinates, in this order."""
    exclude: Sequence[str] = ()
    """Columns that are carried along and are not coordinates."""

    def check(self, names: Sequence[str]) -> None:
        """Refuse a name that the table lacks."""
        known = set(names)
        for name in [*(self.columns or ()), *self.exclude]:
            if name not in known:
                raise InputError(
                    f"there is no column {name!r}; the columns are {listing(names) or 'unnamed'}"
                )

    def chooses(self, name: str) -> bool:
        return self.columns is not None and name in self.columns and name not in self.exclude

    def rules_out(self, name: str) -> bool:
        return name in self.exclude or (self.columns is not None and name not in self.columns)


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    quoted = [repr(name) for name in names]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def unique_names(names: Iterable[str]) -> list[str]:
    """The names, with `_2`, `_3`, ... after repeats."""
    taken: dict[str, None] = {}
    for name in names:
        candidate, count = name, 1
        while candidate in taken:
            count += 1
            candidate = f"{name}_{count}"
        taken[candidate] = None
    return list(taken)


def is_numeric(values: Array) -> bool:
    return values.dtype.kind in "biuf"


def are_measurements(numbers: Iterable[object], words: Iterable[object]) -> bool:
    """Whether a column is numeric however many of its cells are words, because those are a few markers such
    as "n.d." or "<0.01" beside numbers that vary."""
    return len(set(numbers)) > 2 * max(1, len(set(words)))


def usual_length(lengths: Array) -> int:
    """The length of most lists in a column; 0 if it varies as that of token lists does."""
    counts = np.bincount(lengths, minlength=1)
    return int(counts.argmax()) if 2 * counts.max() > len(lengths) else 0


def require_length(name: str, lengths: Array, usual: int, first_row: int = 0, advice: str = "") -> None:
    if len(odd := np.flatnonzero(lengths != usual)):
        raise InputError(
            f"row {first_row + odd[0]}, column {name!r}: the vector has {lengths[odd[0]]} values, "
            f"the others {usual}{advice}"
        )


def _words(name: str) -> list[str]:
    """`customerID`, `Customer id` and `customer_id` all give customer, id."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def named_like_id(name: str) -> bool:
    words = _words(name)
    return "id" in words[:1] + words[-1:] or " ".join(words) in _ID_NAMES or name == "#" or _unnamed(name)


def _unnamed(name: str) -> bool:
    """The names that pandas gives to an index that it saved."""
    return re.fullmatch(r"|Unnamed: 0(\.\d+)?|__index_level_\d+__", name) is not None


def named_like_label(name: str, names: Iterable[str]) -> bool:
    words = _words(name)
    if words == ["y"]:
        return not any(other.lower() == "x" for other in names)
    return bool(words) and words[-1] in _LABEL_WORDS


def is_whole(values: Array) -> bool:
    if values.dtype.kind != "f":
        return True
    # The first rows settle nearly every column of measurements.
    return all(np.array_equal(part, np.rint(part), equal_nan=True) for part in (values[:64], values))


def _present(values: Array) -> Array:
    return np.asarray(values[np.isfinite(values)], np.float64)


def _distinct(values: Array) -> bool:
    return bool(np.diff(np.sort(_present(values))).all())


def may_count_rows(first: Array, rows: int) -> bool:
    """Whether the first values of a column leave it open that it numbers its `rows`."""
    is_candidate = first.ndim == 1 and is_numeric(first) and is_whole(first) and len(_present(first)) > 1
    return is_candidate and _distinct(first) and bool(np.ptp(_present(first)) < 2 * rows)


def _counts_rows(values: Array) -> bool:
    """Whether the values number the rows, in any order and perhaps with some rows removed."""
    n = len(values)
    if n < _FEWEST_COUNTED_ROWS or not may_count_rows(values[:64], n):
        return False
    present = _present(values)
    widest = 2 * n if n >= _FEWEST_ROWS_WITH_GAPS else n
    is_dense = 10 * len(present) >= 9 * n and np.ptp(present) < widest
    return bool(is_dense and is_whole(values) and np.diff(np.sort(present)).min() == 1)


def _is_clock(name: str, values: Array) -> bool:
    """A date stored as a number, or the evenly spaced time of a trajectory."""
    words = _words(name) or [""]
    if words[-1] in _DATE_WORDS:
        return True
    if words[0] not in _CLOCK_WORDS or len(values) < _FEWEST_COUNTED_ROWS:
        return False
    steps = np.diff(np.sort(_present(values)))
    return bool(len(steps) and 10 * np.count_nonzero(steps < 1.1 * steps.min()) >= 9 * len(steps))


def _role(name: str, values: Array, names: Sequence[str]) -> str | None:
    """Why a column is not a coordinate, or None if it is one."""
    if values.dtype.kind in "mM":
        return "times"
    if not is_numeric(values):
        return "ids" if named_like_id(name) else "labels" if named_like_label(name, names) else "text"
    if _unnamed(name) and name == names[0]:
        return "row numbers"
    on_an_axis = name.lower() == "x" and any(other.lower() == "y" for other in names)
    if not on_an_axis and _counts_rows(values):
        return "row numbers"
    may_repeat = name.lower() not in _ID_NAMES_IF_DISTINCT
    if named_like_id(name) and is_whole(values) and (may_repeat or _distinct(values)):
        return "ids"
    if named_like_label(name, names) and (name.lower() in ("label", "target") or is_whole(values)):
        return "labels"
    return "times" if _is_clock(name, values) else None


def choose_coordinates(table: Mapping[str, Array], selection: Selection) -> tuple[list[str], list[str]]:
    """The names of the coordinate columns, and sentences about the columns left out.

    A 2-D entry of `table` is a column that holds a vector in each row.
    """
    names = list(table)
    selection.check(names)
    if selection.columns is not None:
        chosen = [name for name in dict.fromkeys(selection.columns) if selection.chooses(name)]
        for name in chosen:
            if not is_numeric(table[name]):
                raise InputError(f"column {name!r} does not hold numbers, so it cannot be a coordinate")
        if not chosen:
            raise InputError("no column is left to use as a coordinate")
        return chosen, []

    candidates = [name for name in names if name not in selection.exclude]
    vectors = [name for name in candidates if table[name].ndim == 2]
    if len(vectors) > 1:
        raise InputError(f"columns {listing(vectors)} each hold vectors; choose the one to use")
    if vectors:
        alone = f"The vectors in column {vectors[0]!r} are the points; no other column is a coordinate."
        return vectors, [alone] if len(candidates) > 1 else []

    roles = {name: _role(name, table[name], names) for name in candidates}
    numeric = [name for name in candidates if is_numeric(table[name])]
    if len(numeric) == 1:
        roles[numeric[0]] = None
    left_out = [
        f"{repr(name) if name else 'the unnamed column'} ({why})" for name, why in roles.items() if why
    ]
    if len(left_out) > 12:
        left_out[12:] = [f"and {len(left_out) - 12} more"]
    chosen = [name for name, why in roles.items() if why is None]
    if not chosen:
        raise InputError(f"no column holds coordinates: {', '.join(left_out) or 'the table has none left'}")
    return chosen, [f"Not used as coordinates: {', '.join(left_out)}."] if left_out else []
