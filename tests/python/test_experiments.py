"""Runs the quick mode of every experiment."""

import csv
import runpy
import sys
from pathlib import Path

import pytest
from conftest import SHARED_DATA

FOLDER = Path(__file__).resolve().parents[2] / "experiments"
SCRIPTS = sorted(path for path in FOLDER.glob("*.py") if '\nif __name__ == "__main__":' in path.read_text())


@pytest.fixture
def run_script(monkeypatch, tmp_path):
    def run(script, *words):
        monkeypatch.syspath_prepend(FOLDER)
        monkeypatch.setattr(
            sys, "argv", [str(script), "--quick", "--output", str(tmp_path), *map(str, words)]
        )
        runpy.run_path(str(script), run_name="__main__")

    return run


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_quick_mode_writes_a_table_and_a_figure(script, run_script, tmp_path):
    source = script.read_text()
    if "import torch" in source:
        pytest.importorskip("torch")
    if "needs_data=True" not in source:
        run_script(script)
    elif SHARED_DATA.exists():
        run_script(script, "--data", SHARED_DATA)
    else:
        pytest.skip("the real data sets are not in ../shared/data")

    tables, figures = list(tmp_path.glob("*.csv")), list(tmp_path.glob("*.png"))
    assert tables and figures
    for table in tables:
        header, *rows = csv.reader(table.read_text().splitlines())
        assert rows and all(len(row) == len(header) and any(row[1:]) for row in rows), table.name
    assert all(figure.read_bytes().startswith(b"\x89PNG") for figure in figures)
