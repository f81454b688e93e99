"""Living beside other threads, forks, libraries and signals."""

import importlib.util
import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import dimscope as ds

POINTS = np.random.default_rng(0).standard_normal((3000, 12))


def scores(seed=0):
    return ds.local_dimension(POINTS, seed=seed).values


def endless_search(progress):
    points = np.random.default_rng(0).integers(256, size=(400_000, 64), dtype=np.uint8)
    ds.neighbors(points, 5, metric="manhattan", progress=progress)


def test_several_python_threads_may_call_at_once():
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(scores, range(12)))
    for result in results:
        np.testing.assert_array_equal(result, results[0])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_works_in_a_forked_child():
    expected = scores()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(scores).get(timeout=60), expected)


@pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="torch is not installed")
@pytest.mark.parametrize("imports", ["torch, dimscope", "dimscope, torch"])
def test_works_beside_torch(imports):
    program = f"import {imports}; x = torch.randn(3000, 4); x @ x.T; print(dimscope.dimension(x).value)"
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True, timeout=120)
    assert float(output.stdout) == pytest.approx(4, rel=0.15)


def test_ctrl_c_stops_a_search():
    searching = threading.Event()

    def interrupt():
        searching.wait()
        signal.raise_signal(signal.SIGINT)

    thread = threading.Thread(target=interrupt)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        endless_search(lambda stage, done: searching.set())
    thread.join()


def test_progress_reports_shares_and_its_exception_stops_the_call():
    shares = []

    def progress(stage, done):
        shares.append(done)
        if len(shares) == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        endless_search(progress)
    assert all(0 <= share <= 1 for share in shares)


def test_ctrl_c_while_the_command_starts_prints_no_traceback():
    program = """
import signal, sys, _dimscope_command
sys.addaudithook(lambda event, what: event == "import" and what[0] == "numpy" and signal.raise_signal(2))
_dimscope_command.main()
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60, check=False)
    assert (output.returncode, output.stderr) == (130, b"")
