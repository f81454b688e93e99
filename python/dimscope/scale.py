"""Dimension against scale."""

from typing import Any

from dimscope.calls import run_task


def scale_curve(data: Any, method: str | None = None, **arguments: Any) -> Any:
    """The dimension of `data` at rising scales, by "ranks" (the default) or "decimation".

    The `Result` has `values` with their 95% band `low` to `high`, at the distances `scales` and the neighbour
    ranks `ranks`. `plateau` is the level at which the curve settles, and `plateau_scales` and `plateau_ranks`
    are its two ends; all three are None if there is no plateau.
    """
    return run_task("scale", data, method, arguments)
