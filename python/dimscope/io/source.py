"""What to read: a path, perhaps a name inside it, and the user's choices."""

from __future__ import annotations

import importlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dimscope.columns import Selection
from dimscope.errors import InputError

STANDARD_INPUT = "-"
SKIP_HINT = "or skip such rows with --skip-bad-rows (skip_bad_rows=True in Python)"


@dataclass(frozen=True)
class Source:
    """`FILE` or `FILE:NAME`."""

    path: Path
    name: str | None = None

    @classmethod
    def parse(cls, text: str | os.PathLike[str]) -> Source:
        """Split at the colon that follows an existing file, so that either part may hold colons."""
        text = os.fspath(text)
        if text == STANDARD_INPUT or Path(text).exists():
            return cls(Path(text))
        for at in reversed([at for at, letter in enumerate(text) if letter == ":"]):
            if Path(text[:at]).is_file():
                return cls(Path(text[:at]), text[at + 1 :])
        raise InputError(f"{text}: no such file")

    def __str__(self) -> str:
        if str(self.path) == STANDARD_INPUT:
            return "standard input"
        return str(self.path) if self.name is None else f"{self.path}:{self.name}"


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read`."""

    selection: Selection = field(default_factory=Selection)
    skip_bad_rows: bool = False
    decimal: str | None = None
    header: bool | None = None


def optional_library(module: str, package: str) -> Any:
    """Import a library that only some formats need."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"this format needs {package}; install it with: pip install {package}") from error
