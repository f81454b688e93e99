"""Each example runs, and finds what its data holds."""

import os
import runpy
import sys
from pathlib import Path

import pytest


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.chdir(tmp_path)

    def run(name, *words):
        monkeypatch.setattr(sys, "argv", [name, *words])
        return runpy.run_path(str(Path(__file__).parents[2] / "examples" / name))

    return run


def test_layers_without_the_pretrained_model(run, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "transformers", None)
    found = run("layers.py")["by_class"]
    assert "handwritten digits" in capsys.readouterr().out
    assert found["layer 0", "odd"].value > found["layer 3", "odd"].value
    assert Path("layers.png").exists()


@pytest.mark.skipif(
    "DIMSCOPE_TEST_MODEL" not in os.environ, reason="set DIMSCOPE_TEST_MODEL to download DistilBERT"
)
def test_layers_of_the_pretrained_model(run):
    found = run("layers.py", "--rows", "60")["by_class"]
    assert len(found.results) == 7 * 2
    assert all(2 < result.value < 768 for result in found.results.values())


def test_spreadsheet(run, capsys):
    run("spreadsheet.py")
    this_week, next_week = (part.splitlines()[1:] for part in capsys.readouterr().out.split("\n\n")[1:])
    assert len(this_week) == 20
    assert {line.split()[0]: line.split()[2] for line in this_week[:2]} == {
        "A1040": "weight",
        "A1333": "hours",
    }
    assert next_week[0].startswith("A2512")
    assert "price = 9.99" in next_week[0]
    assert "A1040" in Path("this-week.html").read_text()


def test_trajectory(run):
    assert run("trajectory.py")["curve"].plateau == pytest.approx(3, abs=0.3)
