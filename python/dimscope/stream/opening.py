"""From the names of files to a `Dataset`, with the right kind of shard for each format."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Sequence
from typing import Any

from dimscope.columns import Selection
from dimscope.errors import InputError
from dimscope.io.reading import naming_errors
from dimscope.io.source import Source
from dimscope.stream.dataset import Dataset
from dimscope.stream.files import Hdf5Shard, WholeShard, open_npy, open_vecs
from dimscope.stream.listing import list_shards
from dimscope.stream.parquet import ParquetShard
from dimscope.stream.shards import Shard

OPENERS = {
    extension: opener
    for opener, extensions in (
        (open_npy, ".npy"),
        (open_vecs, ".fvecs .bvecs .ivecs"),
        (Hdf5Shard, ".h5 .hdf5 .hdf"),
        # Without Arrow, DuckDB reads one whole file at a time.
        (ParquetShard, ".parquet .pq" if importlib.util.find_spec("pyarrow") else ""),
    )
    for extension in extensions.split()
}


def open_files(names: Sequence[str | os.PathLike[str]], **reading: Any) -> Dataset:
    """Files, folders and patterns as one table. It reads every header, so that a bad shard shows at once.

    `reading` are the options of `dimscope.io.read`.
    """
    shards: list[Shard] = []
    notes: list[str] = []
    for name in names:
        sources, found = list_shards(name)
        notes += found
        for source in sources:
            with naming_errors(str(source)):
                shard = _open_shard(source, reading)
            shards.append(shard)
            # Which columns are coordinates depends on their values, so the first shard decides for all.
            chosen = shard.chosen if isinstance(shard, ParquetShard) else shard.columns
            if chosen and reading.get("columns") is None:
                reading = {**reading, "columns": chosen, "exclude": ()}
    return Dataset(shards, ", ".join(map(str, names)), notes)


def _open_shard(source: Source, reading: dict[str, Any]) -> Shard:
    if source.path.stat().st_size == 0:
        raise InputError("the file is empty")
    opener = OPENERS.get(source.path.suffix.lower())
    # Only reading it all shows how many rows are skipped, and the plain reader explains a misplaced :NAME.
    is_whole = reading.get("skip_bad_rows") or (source.name is not None and opener is not Hdf5Shard)
    selection = Selection(reading.get("columns"), tuple(reading.get("exclude", ())))
    shard = None if opener is None or is_whole else opener(source, selection)
    return shard or WholeShard(source, reading)
