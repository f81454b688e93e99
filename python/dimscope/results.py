"""What the calls return."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Notice(str):
    """A warning's message, with a stable `code` to test for."""

    code: str

    def __new__(cls, message: str, code: str = "") -> "Notice":
        notice = super().__new__(cls, message)
        notice.code = code
        return notice


@dataclass(frozen=True, eq=False)
class Result:
    """The answer of one method. Each entry of `details` is also an attribute."""

    task: str
    method: str
    value: float
    """The global dimension, or the median of local dimensions; NaN where there is none."""
    interval: tuple[float, float] | None
    """A 95% interval for `value`."""
    values: NDArray[np.float64] | None
    """Local dimensions or outlier scores, one per input row, in input order."""
    parameters: dict[str, Any]
    details: dict[str, Any]
    warnings: list[Notice]
    index: Any = None
    """The pandas index of the rows, if they had one."""

    def __getattr__(self, name: str) -> Any:
        details = self.__dict__.get("details", {})
        if name in details:
            return details[name]
        raise AttributeError(f"this result has no {name!r}; its details are {', '.join(details)}")

    @classmethod
    def from_core(
        cls, task: str, fields: dict[str, Any], notes: Iterable[str] = (), index: Any = None
    ) -> "Result":
        """Wraps what the extension returns. `notes` say what was done to the input on its way there."""
        warnings = [Notice(note, "input") for note in notes]
        warnings += [Notice(message, code) for code, message in fields["warnings"]]
        return cls(task=task, **{**fields, "warnings": warnings}, index=index)
