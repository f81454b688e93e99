"""The estimators of the L2N2 paper, under the labels of its tables."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from common import Array

import dimscope as ds

Settings = tuple[str, dict[str, Any]]

# The paper gives MLE's setting only, and its GRIDE results match ranks (2,1). The rest are our defaults.
RIVALS: dict[str, Settings] = {
    "CDim": ("cdim", {}),
    "CorrInt": ("corrint", {}),
    "DANCo": ("danco", {}),
    "ESS": ("ess", {}),
    "FisherS": ("fishers", {}),
    "GRIDE": ("gride", {"k": 2}),
    "kNN graph": ("knn_graph", {}),
    "lPCA": ("lpca", {}),
    "MiND_ML": ("mind_ml", {}),
    "MLE": ("mle", {"k": 10}),
    "PH": ("ph", {}),
    "TLE": ("tle", {}),
    "TwoNN": ("twonn", {}),
    "WODCap": ("wodcap", {}),
}
METHODS: dict[str, Settings] = {
    "L2N2(2,1)": ("l2n2", {}),
    "L2N2(4,2)": ("l2n2", {"k": 4, "j": 2}),
    "L2N2(8,4)": ("l2n2", {"k": 8, "j": 4}),
    "L2N2(2,1), range 10-40": ("l2n2", {"dimension_range": (10, 40)}),
    **RIVALS,
}


def estimates(points: Array, methods: Iterable[str | Settings], **options: Any) -> Array:
    """One estimate for each label or settings, from one shared search; NaN where a method refuses."""
    requests = [("dimension", *(METHODS[each] if isinstance(each, str) else each), True) for each in methods]
    return np.array([result.value for result in ds.analyze(points, requests, **options)])


def percentage_errors(values: Array, truth: Array) -> Array:
    return np.asarray(100 * np.abs(values / truth - 1))
