"""The methods and options that the C++ library declares."""

from functools import cache
from typing import Any, NamedTuple

from dimscope import _core

GLOBAL_ONLY = ("n_queries", "max_points")
"""Common options that mean nothing to a result for every row."""


class Parameter(NamedTuple):
    name: str
    type: str
    """One of flag, integer, neighbors, real, choice and reals."""
    default: Any
    help: str
    minimum: float
    maximum: float
    choices: tuple[str, ...]


class Method(NamedTuple):
    name: str
    task: str
    """One of dimension, local, outliers and scale."""
    summary: str
    citation: str
    parameters: tuple[Parameter, ...]


@cache
def methods(task: str | None = None) -> tuple[Method, ...]:
    """Every method, or those of one task. The first of a task is its default."""
    return tuple(
        Method(name, own_task, summary, citation, tuple(map(Parameter._make, parameters)))
        for name, own_task, summary, citation, parameters in _core.methods()
        if task in (None, own_task)
    )


@cache
def common_options() -> tuple[Parameter, ...]:
    """The options that every call takes."""
    return tuple(map(Parameter._make, _core.option_parameters()))


def split_arguments(arguments: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The common options among `arguments`, and the rest, which are a method's parameters."""
    common = _common_names()
    options: dict[str, Any] = {}
    parameters: dict[str, Any] = {}
    for name, value in arguments.items():
        (options if name in common else parameters)[name] = value
    return options, parameters


@cache
def _common_names() -> frozenset[str]:
    return frozenset(option.name for option in common_options())
