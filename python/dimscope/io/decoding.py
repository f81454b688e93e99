"""From a file, perhaps compressed, to lines of text."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import chardet

from dimscope import _core
from dimscope.errors import InputError
from dimscope.io.source import STANDARD_INPUT

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_DOS_END_OF_FILE = b"\x1a"
_ESCAPE = b"\x1b"  # Labels may hold a terminal's colours, which chardet would count as binary data.
_PIECE_BYTES = 1 << 18
_SAMPLED_PIECES = 16
_MEMORY_PER_BYTE = 3  # The bytes are held, and their numbers twice.


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        members = [
            name for name in archive.namelist() if not name.startswith("__MACOSX/") and name[-1] != "/"
        ]
        if len(members) != 1:
            raise InputError(f"the archive holds {len(members)} files; unpack it and name one")
        return archive.open(members[0])


UNPACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


def pieces(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(_PIECE_BYTES), b"")


def load(path: Path) -> bytes:
    """The unpacked bytes. The size of a pipe or of a compressed file shows only as it is read."""
    most, content = _core.available_memory() / _MEMORY_PER_BYTE, io.BytesIO()
    opener = UNPACKERS.get(path.suffix.lower(), partial(open, mode="rb"))
    with nullcontext(sys.stdin.buffer) if str(path) == STANDARD_INPUT else opener(path) as stream:
        for piece in pieces(stream):
            content.write(piece)
            if content.tell() > most:
                raise InputError(
                    f"it holds over {most / 1e9:,.1f} GB of text, which is too much for the available "
                    "memory; split it into a folder of smaller files, or save it as Parquet or NPY"
                )
    return content.getvalue().removesuffix(_DOS_END_OF_FILE)


@contextmanager
def decoded(stream: IO[bytes]) -> Iterator[io.TextIOWrapper]:
    """The stream as text, with its line ends as they are."""
    # A table's only accent may be on its last line, so the sample skips the stretches of plain ASCII.
    telling = (piece for at, piece in enumerate(pieces(stream)) if at == 0 or not piece.isascii())
    sample = b"".join(islice(telling, _SAMPLED_PIECES)).replace(_ESCAPE, b" ")
    encoding = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(
            "it is not UTF-8, UTF-16 or Windows-1252 text, and its extension names no other format"
        )
    stream.seek(0)
    try:
        with io.TextIOWrapper(stream, encoding, newline="") as text:
            yield text
    except UnicodeError as error:
        raise InputError(
            f"it begins as {encoding} text, but is cut short or goes on as something else"
        ) from error
