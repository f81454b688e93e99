"""The dimension of a model's embeddings, per layer and per class.

    python examples/layers.py [--model NAME] [--rows N] [--folder FOLDER]

With `pip install 'dimscope[models]'`, a pretrained DistilBERT embeds two classes of text that Python itself
ships: descriptions from docstrings, and lines of code. Without it, or with `--model digits`, a small network
is trained on scikit-learn's handwritten digits instead.
"""

import argparse
import ast
import importlib.util
import random
import sysconfig
from pathlib import Path

import numpy as np

import dimscope as ds

Embeddings = tuple[dict[str, np.ndarray], np.ndarray]


def texts(rows: int) -> dict[str, list[str]]:
    prose, code = set(), set()
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-m]*.py")):
        source = path.read_text(encoding="utf-8")
        functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
        prose |= {(ast.get_docstring(node) or "").partition("\n")[0] for node in functions}
        code |= {line.strip() for line in source.splitlines() if " = " in line}
    return {
        label: random.Random(0).sample(sorted(line for line in lines if len(line) > 30), k=rows)
        for label, lines in (("prose", prose), ("code", code))
    }


def pretrained_layers(name: str, rows: int) -> Embeddings:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    classes = texts(rows)
    lines, batches = [line for each in classes.values() for line in each], []
    for start in range(0, len(lines), 32):
        tokens = tokenizer(lines[start : start + 32], padding=True, truncation=True, return_tensors="pt")
        with torch.no_grad():
            states = torch.stack(model(**tokens, output_hidden_states=True).hidden_states)
        mask = tokens["attention_mask"][..., None]
        batches.append((states * mask).sum(2) / mask.sum(1))  # The mean over each line's tokens.
    layers = torch.cat(batches, dim=1).numpy()
    return {f"layer {at}": layer for at, layer in enumerate(layers)}, np.repeat(list(classes), rows)


def digit_layers() -> Embeddings:
    from sklearn.datasets import load_digits
    from sklearn.neural_network import MLPClassifier

    pixels, digits = load_digits(return_X_y=True)
    network = MLPClassifier((64, 32, 16), learning_rate_init=0.01, early_stopping=True, random_state=0)
    network.fit(pixels / 16, digits)
    layers = [pixels / 16]
    for weights, offsets in zip(network.coefs_[:-1], network.intercepts_[:-1], strict=True):
        layers.append(np.maximum(layers[-1] @ weights + offsets, 0))
    return {f"layer {at}": layer for at, layer in enumerate(layers)}, np.where(digits % 2, "odd", "even")


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--model", default="distilbert/distilbert-base-uncased")
parser.add_argument("--rows", type=int, default=300, help="lines of each class, up to about 1,000")
parser.add_argument("--folder", type=Path, default=Path(), help="where to write layers.png")
arguments = parser.parse_args()

if arguments.model != "digits" and all(map(importlib.util.find_spec, ("torch", "transformers"))):
    layers, labels = pretrained_layers(arguments.model, arguments.rows)
else:
    print("Using a small network on handwritten digits; dimscope[models] brings the pretrained model.")
    layers, labels = digit_layers()

print(ds.compare(layers))
by_class = ds.compare(layers, by=labels)
print(by_class)
by_class.plot().figure.savefig(arguments.folder / "layers.png")
