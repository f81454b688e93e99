"""What the writer of a Parquet file recorded about columns that are stored as plain numbers."""

from __future__ import annotations

import json
from typing import Any

from dimscope.columns import INDEX


def pandas_roles(metadata: bytes | None) -> dict[str, str]:
    """The columns that would not be coordinates in the data frame that was saved."""
    frame = json.loads(metadata or "{}")
    roles = {}
    for column in frame.get("columns", []):
        name = column.get("field_name", column["name"])
        if name in frame.get("index_columns", []):
            roles[name] = INDEX
        elif str(column.get("numpy_type")).startswith(("timedelta", "duration", "period")):
            roles[name] = "times"
        elif column.get("pandas_type") == "categorical":
            roles[name] = "categories"
    return roles


def arrow_roles(schema: Any) -> dict[str, str]:
    from pyarrow import types

    return {field.name: "times" for field in schema if types.is_temporal(field.type)}
