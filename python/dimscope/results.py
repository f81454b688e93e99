"""What the calls return."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dimscope import _core
from dimscope.display import Columns, Printable, Summary, interval, number
from dimscope.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN_ROWS = 5
_ABOUT_THE_DATA = ("input", "duplicates", "scaled", "refused")


class Notice(str):
    """A warning's message, with a stable `code` to test for."""

    code: str

    def __new__(cls, message: str, code: str = "") -> "Notice":
        notice = super().__new__(cls, message)
        notice.code = code
        return notice


@dataclass(frozen=True, eq=False, repr=False)
class Result(Printable):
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

    @property
    def refusal(self) -> str | None:
        """Why the method refused the data, where it was one of several and so did not raise."""
        return next((str(warning) for warning in self.warnings if warning.code == "refused"), None)

    def top(self, count: int = 10) -> NDArray[np.intp]:
        """The positions of the rows with the largest `values`, largest first."""
        if self.values is None or self.task == "scale":
            raise InputError(f"this {self.task} result has no value for each row")
        return np.argsort(-self.values, kind="stable")[:count]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the estimate with its interval, the scale curve, or a histogram of the rows' values."""
        from dimscope import plots

        return plots.draw([self], ax)

    def _answer(self) -> str:
        if self.refusal is not None:
            return "refused"
        bounds = "" if self.interval is None else f" (95% interval {interval(self.interval)})"
        if self.task == "local":
            quartiles = _core.quantiles(self.values, [0.25, 0.75])
            return f"median LID {number(self.value)} (middle half {interval(quartiles)})"
        if self.task == "outliers":
            median, largest = _core.quantiles(self.values, [0.5, 1])
            flagged = f", {self.n_flagged:,} flagged" if "n_flagged" in self.details else ""
            return f"median score {number(median)}, largest {number(largest)}{flagged}"
        if self.task == "dimension":
            return f"dimension {number(self.value)}{bounds}"
        if self.plateau is None:
            return "no plateau"
        return f"plateau {number(self.value)}{bounds} at distances {interval(self.plateau_scales)}"

    def _summary(self) -> Summary:
        if self.refusal is not None:
            return Summary(f"refused by {self.refusal}")
        rows = self.n_rows if self.values is None or self.task == "scale" else len(self.values)
        columns: Columns = ()
        if self.task == "outliers":
            top = self.top(_SHOWN_ROWS)
            names = (
                ("row", top.tolist()) if self.index is None else ("index", list(map(str, self.index[top])))
            )
            columns = [names, ("score", np.asarray(self.values)[top].tolist())]
        return Summary(f"{self._answer()}, by {self.method} from {rows:,} rows", columns, self.warnings)


class Results(Printable, dict[str, Result]):
    """The results of every method of a task, by name."""

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the methods that accepted the data side by side."""
        from dimscope import plots

        return plots.draw(list(self.values()), ax)

    def _summary(self) -> Summary:
        return Summary(
            f"the results of {len(self)} methods",
            [("method", list(self)), ("result", [result._answer() for result in self.values()])],
            gathered_notes(self.items()),
        )


def gathered_notes(named: Iterable[tuple[str, Result]]) -> list[str]:
    """Each warning once. One that only some methods gave is put under their names."""
    owners: dict[Notice, list[str]] = {}
    results = list(named)
    for name, result in results:
        for warning in result.warnings:
            owners.setdefault(warning, []).append(name)
    return [
        note if len(names) == len(results) or note.code in _ABOUT_THE_DATA else f"{', '.join(names)}: {note}"
        for note, names in owners.items()
    ]
