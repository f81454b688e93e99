"""Delimited and aligned text.

The `csv` module reads any such file, line by line. A large one is first offered to DuckDB, which is many
times faster but is trusted only when every row turns out regular and every number plain.
"""

from __future__ import annotations

import bz2
import csv
import gzip
import io
import lzma
import re
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from dimscope import _core
from dimscope.arrays import Matrix
from dimscope.errors import InputError
from dimscope.io.cells import as_text, is_number
from dimscope.io.layout import Row, find_layout, has_content, usual_width, without_comments
from dimscope.io.rows import HEAD_ROWS, Parsed, is_summary, read_rows, revised_formats, to_matrix
from dimscope.io.source import STANDARD_INPUT, ReadOptions, Source

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_DOS_END_OF_FILE = b"\x1a"
_SPACES = " "
# A comma also marks decimals and a space also parts words, so the other separators are tried first.
_SEPARATORS = ["\t", ";", "|", ",", _SPACES]
_SPACED_FIELD = re.compile(r'"((?:[^"]|"")*)"|([^ \t\r\n]+)')
_ONE_WORD = re.compile(r"[^\W\d][^,;|\t]*")
_DECIMAL_COMMA = re.compile(r"(-?\d+(,\d+)?)?\s*")
_LARGE_FILE_BYTES = 1 << 21
_PIECE_BYTES = 1 << 18
_MEMORY_PER_BYTE = 4  # The line reader holds the bytes, their text and the numbers.
_SNIFFED_LINES = 200
_MOST_DUCKDB_COLUMNS = 1000  # Beyond this, DuckDB is the slower reader.


def read_text(source: Source, options: ReadOptions) -> Matrix:
    path = source.path
    large = path.is_file() and path.stat().st_size >= _LARGE_FILE_BYTES
    if (
        large
        and path.suffix.lower() not in (".bz2", ".xz", ".zip")
        and (matrix := _read_clean(path, options))
    ):
        return matrix

    content = _as_utf8(_whole(path)).removesuffix(_DOS_END_OF_FILE)

    def lines() -> IO[str]:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")

    separator = _find_separator(list(islice(lines(), HEAD_ROWS)))
    return read_rows(lambda: _split(lines(), separator), options)


def _pieces(path: Path) -> Iterator[bytes]:
    with _open(path) as stream:
        while piece := stream.read(_PIECE_BYTES):
            yield piece


def _whole(path: Path) -> bytes:
    """The size of a pipe or of a compressed file shows only as it is read."""
    most, content = _core.available_memory() / _MEMORY_PER_BYTE, io.BytesIO()
    for piece in _pieces(path):
        content.write(piece)
        if content.tell() > most:
            raise InputError(
                f"it holds over {most / 1e9:,.1f} GB of text, which is too much for the available memory; "
                "split it into a folder of smaller files, or save it as Parquet or NPY"
            )
    return content.getvalue()


def _as_utf8(content: bytes) -> bytes:
    import charset_normalizer

    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0)
    if not matches:
        raise InputError(
            "it is not UTF-8, UTF-16 or Windows-1252 text, and its extension names no other format"
        )
    # A table has too few words to judge by, and bytes are seldom valid UTF-8 by chance.
    return str(min(matches, key=lambda match: match.chaos - 0.2 * (match.encoding == "utf_8"))).encode()


def _open(path: Path) -> IO[bytes]:
    if str(path) == STANDARD_INPUT:
        return sys.stdin.buffer
    openers: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            members = [
                name for name in archive.namelist() if not name.startswith("__MACOSX/") and name[-1] != "/"
            ]
            if len(members) != 1:
                raise InputError(f"the archive holds {len(members)} files; unpack it and name one")
            return archive.open(members[0])
    stream: IO[bytes] = openers.get(path.suffix.lower(), open)(path, "rb")
    return stream


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator == _SPACES:
        for number, text in enumerate(lines, 1):
            if '"' in text:
                yield (
                    number,
                    [quoted.replace('""', '"') or bare for quoted, bare in _SPACED_FIELD.findall(text)],
                )
            else:
                yield number, text.split()
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            if reader.line_num > start and _swallows_rows(cells, separator):
                raise InputError(f"line {start} opens a quotation mark that it does not close")
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {start}: {error}; is a quotation mark left open?") from error


def _swallows_rows(cells: list[str], separator: str) -> bool:
    """Whether a quoted cell of several lines holds what are really rows of the table."""
    inner = (line.split(separator) for cell in cells for line in cell.splitlines()[1:])
    return any(len(fields) >= max(2, len(cells)) and any(map(is_number, fields)) for fields in inner)


def _find_separator(lines: list[str]) -> str:
    """The first separator that gives most lines one number of fields, some of which are numbers."""
    if lines and _ONE_WORD.fullmatch(lines[0]) and all(map(_DECIMAL_COMMA.fullmatch, lines[1:])):
        return "\t"  # One named column, whose commas mark decimals.
    lines = lines[-_SNIFFED_LINES:]
    regularity, share_of_numbers = {}, {}
    for separator in _SEPARATORS:
        try:
            rows = without_comments([row for row in _split(lines, separator) if has_content(row[1])])
        except InputError:
            rows = [(0, line.split(separator)) for line in lines]
        rows = rows[len(rows) // 2 :]  # Titles are at the top.
        if rows and (width := usual_width(rows)) > 1:
            regular = [cells for _, cells in rows if len(cells) == width]
            numbers = [is_number(cell) for cells in regular[:10] for cell in cells[:200]]
            share_of_numbers[separator] = sum(numbers) / len(numbers)
            regularity[separator] = len(regular) / len(rows)
    if share_of_numbers.get(_SPACES) == 1 and share_of_numbers.get(",", 1) < 1:
        del regularity[","]  # 1,5 2,5

    def merit(separator: str) -> tuple[bool, float, bool, bool]:
        regular = regularity[separator]
        return share_of_numbers[separator] > 0, min(regular, 0.5), separator != _SPACES, regular > 0.8

    return max(regularity, key=merit, default="\t")


def _has_other_underscores(path: Path, texts: Iterable[Iterable[str]]) -> bool:
    count = sum(piece.count(b"_") for piece in _pieces(path) if b"_" in piece)
    for cells in texts:
        count -= count and "".join(cells).count("_")
    return count > 0


def _read_clean(path: Path, options: ReadOptions) -> Matrix | None:
    """The file as DuckDB reads it, or None if it needs the line-by-line reader."""
    try:
        with io.TextIOWrapper(_open(path), "utf-8-sig", newline="") as stream:
            lines = list(islice(stream, HEAD_ROWS))
        separator = _find_separator(lines)
        if lines[-1].count(separator) > _MOST_DUCKDB_COLUMNS:
            return None
        head = list(_split(lines, separator))
        layout = find_layout(head, options)
    except (UnicodeError, InputError):
        return None
    if any(number.decimal != layout.decimal for number in layout.formats.values()):
        return None

    import duckdb

    from dimscope.io.database import connect, file_literal, text_literal

    types = {
        f"c{at}": "DOUBLE" if name in layout.formats else "VARCHAR" for at, name in enumerate(layout.names)
    }
    fields = [
        f"coalesce({c}, 'nan') AS {c}" if kind == "DOUBLE" else f"trim(coalesce({c}, '')) AS {c}"
        for c, kind in types.items()
    ]
    query = f"""SELECT {", ".join(fields)} FROM read_csv({file_literal(path)}, columns = {types},
        auto_detect = false, header = false, hive_partitioning = false, skip = {layout.first_line - 1},
        delim = {text_literal(separator)}, quote = '"', escape = '"',
        decimal_separator = '{layout.decimal}')"""
    try:
        with connect() as connection:
            fetched = connection.sql(query).fetchnumpy()
    except duckdb.Error:
        return None
    if len(fetched["c0"]) == 0:  # Mixed line ends can make it skip everything.
        return None
    parsed = Parsed(dict(zip(layout.names, map(np.asarray, fetched.values()), strict=True)))
    texts = [values for name, values in parsed.columns.items() if name not in layout.formats]
    if _has_other_underscores(path, [lines[: layout.first_line - 1], *texts]):
        return None  # DuckDB reads the code 12_3 as 123.
    first = dict(zip(layout.names, dict(head)[layout.first_line], strict=False))
    for name, values in parsed.columns.items():
        if name in layout.formats:
            clean = np.isfinite(values).all() and values[0] == layout.formats[name].parse(first.get(name, ""))
        else:
            clean = not is_summary(values[-1]) and values[0] == as_text(first.get(name, ""))
        if not clean:
            return None
    return (
        to_matrix(parsed, layout, options)
        if revised_formats(parsed, layout, options) == layout.formats
        else None
    )
