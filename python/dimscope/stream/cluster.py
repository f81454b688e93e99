"""Passes on Dask workers. Dask places the tasks, moves the bytes and reruns what a lost worker held."""

from __future__ import annotations

import bisect
import importlib
import queue
import sys
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from dimscope import _core
from dimscope.errors import InputError
from dimscope.stream.checkpoints import log
from dimscope.stream.dataset import Dataset, Span
from dimscope.stream.shards import ArrayShard, DaskShard

_CONNECT_SECONDS = 10
_LOOK_SECONDS = 0.2
_TASKS_PER_THREAD = 16
_FEWEST_TASK_ROWS = 2048


def run_task(
    job: bytes, hint: bytes, rows: Any, span: Span, block_rows: int, dtype: Any, options: dict[str, Any]
) -> bytes:
    """On a worker: the state of a pass after `span`. `rows` are its shards, or just its values."""
    current = _core.Pass.from_job(job)
    current.follow(hint)
    if not isinstance(rows, Dataset):
        rows = Dataset([ArrayShard(np.asarray(rows, dtype))], first_row=span[0])
    with closing(rows.blocks(span, block_rows)) as blocks:
        for first, block in blocks:
            current.add(block, first, options, None)
    return bytes(current.state())


def _distributed() -> Any:
    try:
        return importlib.import_module("distributed")
    except ImportError as error:
        raise InputError("a scheduler needs Dask; install it with: pip install 'dimscope[dask]'") from error


def default_client() -> Any:
    """The client that Dask itself would compute with, if there is one."""
    try:
        return sys.modules["distributed"].default_client()
    except (KeyError, ValueError):
        return None


@contextmanager
def connected(client: Any) -> Iterator[Any]:
    """The given Dask client, or for an address one that lasts as long as the block."""
    if not isinstance(client, str):
        if not hasattr(client, "submit") or not hasattr(client, "nthreads"):
            raise InputError(f"client must be a Dask client or a scheduler's address, not {client!r:.60}")
        yield client
        return
    distributed = _distributed()
    try:
        own = distributed.Client(client, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {client}: {error}") from error
    with own:
        yield own


class Cluster:
    def __init__(self, client: Any, options: dict[str, Any]) -> None:
        self._client = client
        # A worker runs a task on each of its threads.
        self.options = {**options, "threads": options.get("threads") or 1}
        self._had_workers = True

    def threads(self) -> int:
        """The threads of all workers, and at least one."""
        threads = sum(self._client.nthreads().values())
        if self._had_workers and not threads:
            log.warning("the scheduler has no workers; waiting for one")
        self._had_workers = threads > 0
        return max(1, int(threads))

    def feed(
        self, current: Any, dataset: Dataset, spans: list[Span], block_rows: int, tick: Callable[[], None]
    ) -> Generator[Span, None, None]:
        """Merges the spans into the pass, yielding each piece as it arrives.

        Only a few tasks are out at a time, so that each starts from what those before it have found.
        """
        if not spans:
            return
        task_rows = max(
            _FEWEST_TASK_ROWS, min(block_rows, dataset.rows // (_TASKS_PER_THREAD * self.threads()))
        )
        waiting = deque(_pieces(spans, dataset.cuts(task_rows), task_rows))
        # A task, unlike scattered data, can be run again when its worker is lost.
        job = self._submit(bytes, current.job())
        running: dict[Any, Span] = {}
        arrived: queue.SimpleQueue[Any] = queue.SimpleQueue()
        try:
            while waiting or running:
                for _ in range(min(len(waiting), 2 * self.threads() - len(running))):
                    span = waiting.popleft()
                    arguments = (self._rows(dataset, span), span, block_rows, dataset.dtype, self.options)
                    future = self._submit(run_task, job, current.hint(), *arguments)
                    running[future] = span
                    future.add_done_callback(arrived.put)
                try:
                    future = arrived.get(timeout=_LOOK_SECONDS)
                except queue.Empty:
                    tick()
                    continue
                current.merge(self._result(future, dataset, running[future]))
                future.release()
                yield running.pop(future)
        finally:
            for future in [job, *running]:
                future.release()

    def _submit(self, function: Callable[..., bytes], *arguments: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, pure=False)

    def _rows(self, dataset: Dataset, span: Span) -> Any:
        only = dataset.shards[0]
        if isinstance(only, DaskShard):
            return self._client.compute(only.array[slice(*span)])
        return np.asarray(only.array[slice(*span)]) if isinstance(only, ArrayShard) else dataset.part(span)

    def _result(self, future: Any, dataset: Dataset, span: Span) -> bytes:
        try:
            return bytes(future.result())
        except CancelledError as error:
            raise InputError(f"the scheduler dropped the job: {error}") from error
        except _distributed().KilledWorker as error:
            where = dataset.located(f"row {span[0]}")
            raise InputError(
                f"one worker after another died at {where}; they may need a lower memory limit"
            ) from error


def _pieces(spans: list[Span], cuts: list[int], rows: int) -> Iterator[Span]:
    """The spans, each divided at the first cut after every `rows` rows."""
    for first, last in spans:
        while first < last:
            end = min(last, cuts[min(bisect.bisect_left(cuts, first + rows), len(cuts) - 1)])
            yield first, end
            first = end
