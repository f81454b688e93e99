"""JSON of any usual layout, encoding or compression as the plain UTF-8 records that DuckDB reads."""

from __future__ import annotations

import io
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dimscope.columns import INDEX, listing, unique_names
from dimscope.errors import InputError
from dimscope.io.decoding import decoded, load

_PLAIN_RECORDS = re.compile(rb"\s*(\[[^\0]|\{.*?\}\s*\n\{)", re.DOTALL)
_HEAD_BYTES = 1 << 20


@dataclass
class Found:
    """What the layout says about the table."""

    roles: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@contextmanager
def as_records(path: Path) -> Iterator[tuple[Path, Found]]:
    """The file itself if it is such records already, or else a temporary one."""
    found = Found()
    with path.open("rb") as stream:
        is_plain = _PLAIN_RECORDS.match(stream.read(_HEAD_BYTES))
    if is_plain:
        yield path, found
        return
    with decoded(io.BytesIO(load(path))) as decoding:
        text = decoding.read().strip()
    if text.startswith("{") and not {".jsonl", ".ndjson"} & {s.lower() for s in path.suffixes[-2:]}:
        document, end = json.JSONDecoder().raw_decode(text)
        if end == len(text):
            text = json.dumps(_records(document, found))
    with tempfile.TemporaryDirectory() as folder:
        (records := Path(folder, "records.json")).write_text(text, "utf-8")
        yield records, found


def _records(document: dict[str, Any], found: Found) -> list[Any]:
    """The rows of a file that is one object."""
    members = list(document.values())
    if _is_list_of(document.get("data"), list) and isinstance(document.get("columns"), list):
        return _named(document["columns"], document["data"], document.get("index"), found)
    tables = [name for name, member in document.items() if _is_list_of(member, dict)]
    lists = _is_list_of(members, list) and len(set(map(len, members))) == 1
    if len(members) > 1 and lists:
        _require_columns(len(members) <= len(members[0]) or any(_is_list_of(m, list) for m in members))
        found.notes.append(f"Read each of the file's {len(members):,} lists as a column.")
        return _named(document, zip(*members, strict=True), None, found)
    tables = tables or [name for name, member in document.items() if _is_list_of(member, list)]
    if len(tables) > 1 and "data" not in tables:
        raise InputError(f"it holds several tables ({listing(tables)}); save the one to use by itself")
    if tables:
        name = "data" if "data" in tables else tables[0]
        if isinstance(schema := document.get("schema"), dict):
            found.roles = dict.fromkeys(schema.get("primaryKey", []), INDEX)
        elif others := [other for other in document if other != name]:
            found.notes.append(f"Read the rows under {name!r}, and passed over {listing(others)}.")
        return list(document[name])
    if not _is_list_of(members, dict):
        return [document]
    inner = list(dict.fromkeys(key for member in members for key in member))
    if _are_numbers(document) and not _are_numbers(inner) and len(members) > len(inner):
        return _named(inner, ([member.get(key) for key in inner] for member in members), document, found)
    _require_columns(len(members) <= len(inner))
    return _named(document, ([member.get(key) for member in members] for key in inner), inner, found)


def _is_list_of(member: Any, kind: type) -> bool:
    return isinstance(member, list) and bool(member) and all(isinstance(item, kind) for item in member)


def _are_numbers(keys: Iterable[str]) -> bool:
    return all(key.removeprefix("-").isdigit() for key in keys)


def _require_columns(is_clear: bool) -> None:
    if not is_clear:
        raise InputError(
            "it does not show whether the members of its object are rows or columns; "
            'save it as a list of records, as to_json(orient="records") does'
        )


def _named(
    columns: Iterable[object], rows: Iterable[Sequence[Any]], index: Iterable[object] | None, found: Found
) -> list[Any]:
    *names, index_name = unique_names([*map(str, columns), "index"])
    records = [dict(zip(names, row, strict=True)) for row in rows]
    if index is not None:
        found.roles[index_name] = INDEX
        for record, key in zip(records, index, strict=True):
            record[index_name] = str(key)
    return records
