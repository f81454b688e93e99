"""Output files hold exact values, keep text as text, and are replaced whole or not at all."""

import csv
import os
import resource

import numpy as np
import pandas as pd
import pytest

from dimscope.errors import InputError
from dimscope.io import read, write_points, write_rows
from dimscope.io.atomic import atomic_output, check_output

POINTS = np.random.default_rng(3).normal(size=(3000, 4))
EXTENSIONS = ["csv", "tsv", "parquet", "npy"]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_points_come_back_exactly(tmp_path, extension):
    write_points(path := tmp_path / f"it's.{extension}", POINTS)
    np.testing.assert_array_equal(read(path).values, POINTS)


@pytest.mark.parametrize(("extension", "load"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_other_programs_read_the_rows(tmp_path, extension, load):
    names = np.array(['a,"b"', "two\nlines", "畅"], object)
    columns = {"row": np.arange(3), 'the "name"': names, "lid": np.array([1.5, np.nan, 1e-300])}
    write_rows(path := tmp_path / f"out.{extension}", columns)
    pd.testing.assert_frame_equal(load(path), pd.DataFrame(columns), check_dtype=False)


def test_formulas_stay_text(tmp_path):
    ids = np.array(["=1+1", "@SUM(A1)", "-2+3", " =1", "-5", "<script>"])
    write_rows(path := tmp_path / "out.csv", {"=name": ids, "score": np.full(6, -1.0)})
    rows = list(csv.reader(path.read_text().splitlines()))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'@SUM(A1)", "'-2+3", "' =1", "-5", "<script>"]
    assert rows[1][1] == "-1.0"


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_write_that_runs_out_of_room_keeps_the_old_file(tmp_path, extension):
    (path := tmp_path / f"out.{extension}").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot write"):
            write_points(path, POINTS)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_interrupted_write_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_output(tmp_path / "out.csv") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_links_and_permissions_survive(tmp_path):
    (target := tmp_path / "target.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(target)
    write_rows(link, {"a": np.arange(1)})
    assert link.is_symlink() and target.read_text() == "a\n0\n" and target.stat().st_mode & 0o777 == 0o600


def test_outputs_that_are_refused(tmp_path):
    (source := tmp_path / "in.csv").touch()
    os.link(source, tmp_path / "same.csv")
    for name, cause in [("same.csv", "also the input"), ("no/out.csv", "does not exist"), (".", "folder")]:
        with pytest.raises(InputError, match=cause):
            check_output(tmp_path / name, [source])
    with pytest.raises(InputError, match="extension must be"):
        write_points(tmp_path / "out.xyz", POINTS)
