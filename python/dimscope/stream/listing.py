"""Which files a folder or a pattern stands for."""

# ruff: noqa: PTH207 - unlike Path.glob, the glob module takes absolute patterns and passes over hidden files.

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from dimscope.columns import listing
from dimscope.errors import InputError
from dimscope.io.source import Source

# Beside a kind of the first list, those of the second are taken for metadata.
_ARRAY_KINDS = (
    ".npy",
    ".parquet",
    ".pq",
    ".h5",
    ".hdf5",
    ".hdf",
    ".fvecs",
    ".bvecs",
    ".npz",
    ".safetensors",
    ".mat",
)
_TEXT_KINDS = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".jsonl", ".ndjson", ".jsonl.gz")


def names_many(name: str | os.PathLike[str]) -> bool:
    """Whether `name` is a folder or a pattern, rather than one file."""
    return _split(os.fspath(name)) is not None


def _split(name: str) -> tuple[str, str | None] | None:
    """The folder or pattern, and the name of the array to take from each file."""
    before, colon, after = name.rpartition(":")
    if Path(name).is_file() or Path(before).is_file():
        return None
    for place, array in [(name, None), *[(before, after)] * bool(colon)]:
        if (place and Path(place).is_dir()) or (
            glob.has_magic(place) and any(glob.iglob(place, recursive=True))
        ):
            return place, array
    if glob.has_magic(name) and not Path(name).exists():
        raise InputError(f"{name}: no file has this name or matches this pattern")
    return None


def list_shards(name: str | os.PathLike[str]) -> tuple[list[Source], list[str]]:
    """The files, with numbers in their names in numerical order, and notes about them."""
    if (found := _split(os.fspath(name))) is None:
        return [Source.parse(name)], []
    place, array = found
    is_folder = Path(place).is_dir()
    files = (
        _in_folder(place)
        if is_folder
        else [f for f in glob.glob(place, recursive=True) if not Path(f).is_dir()]
    )
    if not files:
        raise InputError(
            f"{place}: it holds no data files; those of a folder end in "
            + ", ".join(_ARRAY_KINDS + _TEXT_KINDS)
        )
    files.sort(key=lambda file: ([int(p) if at % 2 else p for at, p in enumerate(_parts(file))], file))
    missing = _missing(files)
    if missing and is_folder:
        raise InputError(
            f"{missing} is missing from the numbered files; restore it, or to go on without it "
            f"give a pattern such as '{Path(place, '*' + Path(missing).suffix)}'"
        )
    notes = (
        [f"{missing} is missing from the numbered files, or does not match the pattern."] if missing else []
    )
    return [Source(Path(file), array) for file in files], notes


def _in_folder(folder: str) -> list[str]:
    """The data files at any depth. Spark, Hadoop and Delta start the names of their own files with _."""
    inside = glob.glob("**", root_dir=folder, recursive=True)
    files = [
        str(Path(folder, file)) for file in inside if not any(p.startswith("_") for p in Path(file).parts)
    ]
    for kinds in (_ARRAY_KINDS, _TEXT_KINDS):
        by_kind = {
            kind: found
            for kind in kinds
            if (found := [file for file in files if file.lower().endswith(kind) and not Path(file).is_dir()])
        }
        if len(by_kind) > 1:
            raise InputError(
                f"{folder}: it holds files of several kinds ({listing(by_kind)}); "
                f"choose one with a pattern such as '{Path(folder, '**', '*' + next(iter(by_kind)))}'"
            )
        if by_kind:
            return next(iter(by_kind.values()))
    return []


def _parts(file: str) -> list[str]:
    """Text and numbers in turn."""
    return re.split(r"([0-9]+)", file)


def _missing(files: Sequence[str]) -> str | None:
    """A file that the numbering calls for: in a gap of a count from 0 or 1, or up to N in `3-of-N`."""
    names = [_parts(file) for file in files]
    first = names[0]
    if any(len(name) != len(first) for name in names):
        return None
    varying = [at for at in range(len(first)) if any(name[at] != first[at] for name in names)]
    counted = [at for at in range(1, len(first) - 2, 2) if first[at + 1] in ("-of-", "_of_")]
    places = varying or counted
    if len(places) != 1 or places[0] % 2 == 0:
        return None
    at = places[0]
    numbers = {int(name[at]) for name in names}
    start = min(1, *numbers)
    end = start + int(first[at + 2]) if at in counted else max(numbers) + 1
    if at not in counted and (min(numbers) > 1 or end - start > 2 * len(numbers)):
        return None
    absent = next((number for number in range(start, end) if number not in numbers), None)
    if absent is None:
        return None
    return "".join([*first[:at], str(absent).zfill(len(first[at])), *first[at + 1 :]])
