"""The peers' side of methods.py: the same job in scikit-dimension, DADApy, scikit-learn or PyOD.

It runs in the peers' own environment, because DADApy needs an older NumPy. It reads one request a line,
{"method", "points", "threads", "cap"}, and answers with the fastest peer's name, seconds and estimate.
"""

import json
import multiprocessing
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, cast

import dadapy
import numpy as np
from dadapy.id_discrete import IdDiscrete
from pyod.models.knn import KNN
from pyod.models.lof import LOF
from skdim import id as skdim
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors

Job = Callable[[Any, int], Any]
"""Takes the points and the number of threads, and returns the estimate or the value of every row."""


def _dadapy(points: Any, threads: int, k: int) -> Any:
    data = dadapy.Data(points, maxk=k, n_jobs=threads)
    data.compute_distances(k)
    return data


def _i3d(points: Any, threads: int) -> Any:
    data = IdDiscrete(points, maxk=21, condensed=False, n_jobs=threads)
    data.compute_distances(21)
    return data.compute_id_binomial_k_discrete(20, ratio=0.85)[0]


def _whole(estimator: Any) -> list[tuple[str, Job]]:
    return [("scikit-dimension", lambda points, _: estimator.fit(points).dimension_)]


def _pointwise(estimator: Any, k: int, field: str = "dimension_pw_") -> list[tuple[str, Job]]:
    """Its worker processes can cost more than they save, so it also gets a try without them."""
    fit = getattr(estimator, "fit_pw", estimator.fit)
    return [
        ("scikit-dimension", lambda x, threads: getattr(fit(x, n_neighbors=k, n_jobs=threads), field)),
        ("scikit-dimension", lambda x, _: getattr(fit(x, n_neighbors=k), field)),
    ]


def _knn_graph(points: Any, _: int) -> Any:
    sizes = np.linspace(len(points) // 2, len(points), 8).astype(int)
    return skdim.KNN(k=5, ps=sizes, M=1, gamma=1).fit(points).dimension_


PEERS: dict[str, list[tuple[str, Job]]] = {
    "dimension/twonn": [
        ("DADApy", lambda x, threads: _dadapy(x, threads, 3).compute_id_2NN()[0]),
        *_whole(skdim.TwoNN()),
    ],
    "dimension/gride": [
        *_whole(skdim.GRIDE(n1=4, n2=8)),
        ("DADApy", lambda x, threads: _dadapy(x, threads, 8).return_id_scaling_gride(range_max=8)[0][-1]),
    ],
    "dimension/mle": _pointwise(skdim.MLE(), 20, "dimension_"),
    "dimension/mind_ml": _whole(skdim.MiND_ML(k=20, D=128)),
    "dimension/corrint": _whole(skdim.CorrInt()),
    "dimension/knn_graph": [("scikit-dimension", _knn_graph)],
    "dimension/ph": [
        ("scikit-dimension", lambda x, n: skdim.PH(nsteps=6, subsamples=8, n_jobs=n).fit(x).dimension_)
    ],
    "dimension/fishers": _whole(skdim.FisherS()),
    "dimension/abide": [("DADApy", lambda x, n: _dadapy(x, n, 100).return_ids_kstar_binomial()[0][-1])],
    "dimension/i3d": [("DADApy", _i3d)],
    "dimension/lpca": _pointwise(skdim.lPCA(), 100),
    "dimension/ess": _pointwise(skdim.ESS(), 100, "dimension_"),
    "dimension/danco": _whole(skdim.DANCo()),
    "dimension/tle": _pointwise(skdim.TLE(), 20, "dimension_"),
    "dimension/mom": _pointwise(skdim.MOM(), 100, "dimension_"),
    "dimension/mada": _pointwise(skdim.MADA(), 20, "dimension_")[:1],
    "local/mle": _pointwise(skdim.MLE(), 20),
    "local/mom": _pointwise(skdim.MOM(), 20),
    "local/ed": _pointwise(skdim.MADA(), 20)[:1],
    "local/twonn": _pointwise(skdim.TwoNN(), 20)[:1],
    "local/tle": _pointwise(skdim.TLE(), 20),
    "local/ess": _pointwise(skdim.ESS(), 20),
    "local/lpca": _pointwise(skdim.lPCA(), 20),
    "outliers/lof": [
        (
            "scikit-learn",
            lambda x, threads: -LocalOutlierFactor(20, n_jobs=threads).fit(x).negative_outlier_factor_,
        ),
        ("PyOD", lambda x, threads: LOF(n_neighbors=20, n_jobs=threads).fit(x).decision_scores_),
    ],
    "outliers/knn": [
        (
            "scikit-learn",
            lambda x, threads: NearestNeighbors(n_neighbors=20, n_jobs=threads).fit(x).kneighbors()[0][:, -1],
        ),
        ("PyOD", lambda x, threads: KNN(n_neighbors=20, n_jobs=threads).fit(x).decision_scores_),
    ],
}


def _run(job: Job, points: Any, threads: int, pipe: Connection) -> None:
    """Warms up on a few rows, so that compiling and starting workers are not counted, then times runs."""
    os.setpgrp()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    warnings.simplefilter("ignore")
    job(points[:102, :2].copy(), threads)
    pipe.send(None)
    spent = 0.0
    while spent < 0.3:
        start = time.perf_counter()
        value = job(points, threads)
        seconds = time.perf_counter() - start
        pipe.send((seconds, float(np.median(value))))
        spent += seconds


def _timed(job: Job, points: Any, threads: int, cap: float) -> tuple[float, float | None]:
    """The best time and the estimate, or `cap` and None if no run ends within it."""
    results, pipe = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=_run, args=(job, points, threads, pipe))
    process.start()
    pipe.close()
    runs: list[tuple[float, float | None]] = []
    try:
        results.recv()
        while sum(seconds for seconds, _ in runs) < 0.3 and results.poll(cap):
            runs.append(results.recv())
    finally:
        os.killpg(cast(int, process.pid), signal.SIGKILL)
        process.join()
    return min(runs, default=(cap, None))


def main() -> None:
    print("ready", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        points = np.load(request["points"])
        best: dict[str, Any] = {}
        for name, job in PEERS.get(request["method"], ()):
            seconds, value = _timed(job, points, request["threads"], best.get("seconds", request["cap"]))
            if not best or (value is not None and seconds < best["seconds"]):
                best = {"name": name, "seconds": seconds, "value": value}
        print(json.dumps(best), flush=True)


if __name__ == "__main__":
    main()
