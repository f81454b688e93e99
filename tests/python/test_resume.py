"""An interrupted run goes on from its checkpoints."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from streaming import TINY, assert_same, curved, save_shards

import dimscope as ds
from dimscope.cli import main
from dimscope.stream import checkpoints
from dimscope.stream.dataset import Dataset

POINTS = curved(2500)
KILLED_AFTER_SEVEN_SAVES = """
import itertools, os, signal, sys
from dimscope.cli import main
from dimscope.stream import checkpoints

checkpoints.SAVE_AFTER_SECONDS = checkpoints.WORK_PER_SAVE = 0
offer, saves = checkpoints.Checkpoints.offer, itertools.count(1)

def offer_then_die(*arguments, **keywords):
    offer(*arguments, **keywords)
    if next(saves) == 7:
        os.kill(os.getpid(), signal.SIGKILL)

checkpoints.Checkpoints.offer = offer_then_die
main(sys.argv[1:])
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SAVE_AFTER_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "WORK_PER_SAVE", 0)
    return save_shards(tmp_path / "shards", POINTS, [1000])


@pytest.fixture
def spans_read(monkeypatch):
    spans, blocks = [], Dataset.blocks
    monkeypatch.setattr(
        Dataset, "blocks", lambda self, span, rows: spans.append(span) or blocks(self, span, rows)
    )
    return spans


def run(folder, progress=None, **options):
    options = {"method": "l2n2", "n_queries": 300, **options}
    return ds.dimension(folder, memory=TINY, work_dir=folder.parent / "work", progress=progress, **options)


def interrupt(folder):
    def stop_half_way(stage, done):
        if stage == "searching neighbours" and done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(folder, stop_half_way)
    return sorted((folder.parent / "work").glob("*/*"))


def test_only_the_unfinished_rows_are_read_again(folder, spans_read, caplog):
    assert len(interrupt(folder)) == 2
    spans_read.clear()
    assert_same(run(folder, threads=1), ds.dimension(POINTS, "l2n2", n_queries=300))
    ((first, last),) = spans_read
    assert 1000 < first < last == 2500
    assert "resuming" in caplog.text
    assert not list((folder.parent / "work").iterdir())


def test_changed_data_or_options_start_again(folder, caplog):
    interrupt(folder)
    assert_same(run(folder, seed=1), ds.dimension(POINTS, "l2n2", n_queries=300, seed=1))
    changed, status = np.vstack([curved(1000, seed=9), POINTS[1000:]]), (folder / "part-0.npy").stat()
    np.save(folder / "part-0.npy", changed[:1000])
    os.utime(folder / "part-0.npy", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert_same(run(folder), ds.dimension(changed, "l2n2", n_queries=300))
    assert "resuming" not in caplog.text


def test_damaged_checkpoints_are_not_used(folder, caplog):
    cut, flipped = interrupt(folder)
    cut.write_bytes(cut.read_bytes()[:-100])
    damaged = bytearray(flipped.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    flipped.write_bytes(damaged)
    assert_same(run(folder), ds.dimension(POINTS, "l2n2", n_queries=300))
    assert "resuming" not in caplog.text


def test_an_unusable_work_folder_costs_only_the_checkpoints(folder, caplog):
    (folder.parent / "work").write_text("a file")
    assert_same(run(folder), ds.dimension(POINTS, "l2n2", n_queries=300))
    assert caplog.text.count("without checkpoints") == 1
    with pytest.raises(ds.InputError, match="for scratch files"):
        run(folder, n_queries="all")


def test_only_old_checkpoints_are_removed(folder):
    work = folder.parent / "work"
    for name in ("run-" + "0" * 32, "run-of-mine"):
        (work / name).mkdir(parents=True)
        os.utime(work / name, (0, 0))
    (work / f"run-{'1' * 32}").mkdir()
    run(folder)
    assert sorted(path.name for path in work.iterdir()) == ["run-" + "1" * 32, "run-of-mine"]


def test_a_killed_command_resumes(folder, tmp_path, spans_read):
    output, work = tmp_path / "scores.npy", tmp_path / "work"
    words = [
        "outliers",
        str(folder),
        "--method",
        "lof",
        "--memory",
        "700kB",
        "--work-dir",
        str(work),
        "-o",
        str(output),
    ]
    killed = subprocess.run([sys.executable, "-c", KILLED_AFTER_SEVEN_SAVES, *words], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert not output.exists()
    assert main(words) == 0
    np.testing.assert_array_equal(np.load(output), ds.outliers(POINTS, "lof").values)
    gathered, searched = spans_read
    assert gathered == (0, 2500)
    assert searched[0] > 0
    assert not list(work.iterdir())
