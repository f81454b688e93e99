"""Intrinsic dimension, local dimension and dimensionality-aware outliers."""

from dimscope import datasets
from dimscope._core import __version__, kernel_name
from dimscope.calibration import calibrate
from dimscope.calls import analyze, dimension, local_dimension, outliers
from dimscope.compare import Comparison, compare
from dimscope.errors import InputError
from dimscope.graph import NeighborGraph, load_graph, neighbors
from dimscope.reasons import Reason, outlier_reasons, table_scaling
from dimscope.registry import methods
from dimscope.report import Report, report
from dimscope.results import Notice, Result, Results
from dimscope.scale import scale_curve

__all__ = [
    "Comparison",
    "InputError",
    "NeighborGraph",
    "Notice",
    "Reason",
    "Report",
    "Result",
    "Results",
    "__version__",
    "analyze",
    "calibrate",
    "compare",
    "datasets",
    "dimension",
    "kernel_name",
    "load_graph",
    "local_dimension",
    "methods",
    "neighbors",
    "outlier_reasons",
    "outliers",
    "report",
    "scale_curve",
    "table_scaling",
]
