"""Runs the analyses of a report, from as few searches as their geometries allow."""

import html
import os
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dimscope import _core
from dimscope.arrays import Matrix
from dimscope.calls import Request, analyze, load_matrix, requests_for
from dimscope.columns import Array
from dimscope.display import printable
from dimscope.errors import InputError
from dimscope.graph import NeighborGraph, Progress
from dimscope.reasons import Reason, outlier_reasons
from dimscope.report import words
from dimscope.results import Result, Results


class Projection(NamedTuple):
    coordinates: Array
    """Each row on the first two principal components."""
    shares: tuple[float, float]
    """Their shares of the variance."""


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """The findings behind the page. A part that its method refused has a `refusal` in place of values."""

    title: str
    data: Matrix
    options: dict[str, Any]
    estimates: Results
    """Every estimator of the dimension, the default first."""
    curve: Result
    local: Result
    outliers: Result
    reasons: list[Reason]
    """For the top outliers, most outlying first."""
    projection: Projection | str
    """Or why there is none."""
    outlier_scaling: str | None
    """The scaling of the outliers and the projection, where it is not that of the other parts."""

    @property
    def dimension(self) -> Result:
        return next(iter(self.estimates.values()))

    def html(self) -> str:
        """The whole page."""
        from dimscope.report.page import render

        return render(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page. The file is replaced whole or not at all."""
        from dimscope.io.atomic import atomic_output

        with atomic_output(path) as temporary:
            temporary.write_text(self.html(), encoding="utf-8", errors="replace")

    def __repr__(self) -> str:
        return "\n".join(map(printable, words.answers(self)))

    def _repr_html_(self) -> str:
        page = html.escape(self.html())
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:48rem;border:0"></iframe>'


def report(
    data: Any,
    *,
    title: str | None = None,
    top: int = 20,
    outlier_scaling: str | None = None,
    graph: NeighborGraph | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Report:
    """Dimension, scale curve, LID and the `top` outliers of `data`; `.save(path)` writes the page.

    `options` are the common ones, such as metric and period. `outlier_scaling` rescales the columns for the
    outliers and the projection alone: `table_scaling()` gives the ranking of `dimscope outliers`.
    """
    if not isinstance(top, int | np.integer) or top < 1:
        raise InputError(f"top must be a whole number of at least 1, not {top!r}")
    if isinstance(data, NeighborGraph):
        raise InputError("a report needs the points; give the graph beside them")
    matrix = load_matrix(data)
    if outlier_scaling == options.get("scaling", "none"):
        outlier_scaling = None
    outlier_options = options if outlier_scaling is None else options | {"scaling": outlier_scaling}
    shared: dict[str, Any] = {"graph": graph, "progress": progress}

    requests = [
        *requests_for("dimension", "all", {}),
        Request("scale", may_refuse=True),
        Request("local", may_refuse=True),
        Request("outliers", parameters={"cut": True}, may_refuse=True),
    ]
    if outlier_scaling is None:
        results = analyze(matrix, requests, **shared, **options)
    else:
        results = analyze(matrix, requests[:-1], **shared, **options)
        results += analyze(matrix, requests[-1:], **shared, **outlier_options)
    *estimates, curve, local, outliers = results

    reasons = (
        [] if outliers.refusal else outlier_reasons(matrix, outliers.top(top), **shared, **outlier_options)
    )
    projection: Projection | str
    try:
        projection = Projection(
            *_core.project(matrix.values, graph and graph._core, outlier_options, progress)
        )
    except InputError as error:
        projection = str(error)
    title = title or getattr(matrix, "source", "").rpartition(os.sep)[2]
    by_name = Results({result.method: result for result in estimates})
    return Report(
        title, matrix, options, by_name, curve, local, outliers, reasons, projection, outlier_scaling
    )
