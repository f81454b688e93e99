import re
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"
LAYERS = [
    "kernels",
    "core",
    "search",
    "graph",
    "analysis",
    "synthetic",
    "local",
    "scale",
    "dimension",
    "outlier",
    "stream",
]


def test_each_folder_includes_only_those_before_it():
    assert sorted(LAYERS) == sorted(path.name for path in SOURCE.iterdir() if path.is_dir())
    upward = [
        f"{path.relative_to(SOURCE)} includes {included}"
        for rank, layer in enumerate(LAYERS)
        for path in (SOURCE / layer).rglob("*.*")
        for included in re.findall(r'#include "(\w+)/', path.read_text())
        if included in LAYERS[rank + 1 :]
    ]
    assert upward == []
