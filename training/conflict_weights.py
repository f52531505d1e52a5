"""Refit the conflict model: `python -m training.conflict_weights`."""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from brain.search.embedder import Embedder
from policies.compare import weights
from policies.compare.conflict import Features, weighed
from policies.language.grammar import parse_statement
from training.corpus import examples

PAIRS = Path(__file__).parents[1] / "benchmarks" / "data" / "note-pairs-dev.jsonl"
WEIGHT_OF = {"changed": 1.8, "compatible": 1.0, "restated": 1.0, "neighbours": 0.2}
"""A missed change costs more than a needless flag. Neighbours are only presumed compatible."""
HEADER = '"""The conflict model\'s weights. `training/conflict_weights.py` writes this file."""'

Pair = tuple[str, str, str]


def labelled() -> list[Pair]:
    rows = map(json.loads, PAIRS.read_text(encoding="utf-8").splitlines())
    return [(row["old"], row["new"], row["label"]) for row in rows]


def neighbours(embedder: Embedder) -> list[Pair]:
    """The detector's worthy examples, each with its three nearest, as captures pair them."""
    texts = sorted({example.remark.text for example in examples() if example.worth == 1})
    if (vectors := embedder.embed(texts)) is None:
        sys.exit(f"Cannot load the embedding model {embedder.model}. Check the network and retry.")
    nearest = np.argsort(-vectors @ vectors.T)[:, 1:4]
    places = {(min(at, other), max(at, other)) for at, row in enumerate(nearest) for other in row}
    return [(texts[a], texts[b], "neighbours") for a, b in sorted(places)]


def fit(features: list[Features], pairs: list[Pair]) -> tuple[str, NDArray[np.float64]]:
    """A table of points, and each pair's sum by a table that never saw its old note."""
    vectorizer = DictVectorizer(sparse=False)
    table = vectorizer.fit_transform(features)
    olds, _, labels = zip(*pairs, strict=True)
    changed = np.array(labels) == "changed"
    params = {"sample_weight": [WEIGHT_OF[label] for label in labels]}
    learner = LogisticRegression(C=1.5, fit_intercept=False, max_iter=1_000)
    folds = GroupKFold(10).split(table, groups=olds)
    sums = cross_val_predict(
        learner, table, changed, cv=folds, params=params, method="decision_function"
    )
    learner.fit(table, changed, **params)
    worth = zip(vectorizer.feature_names_, learner.coef_[0], strict=True)
    lines = "".join(f'    "{name}": {value:.2f},\n' for name, value in worth)
    return f"{{\n{lines}}}", sums


def main(embedder: Embedder) -> None:
    pairs = [*labelled(), *neighbours(embedder)]
    found = {
        pair: each[1]
        for pair in pairs
        if (each := weighed(parse_statement(pair[0]), parse_statement(pair[1])))
    }
    table, scores = fit(list(found.values()), list(found))
    labels = np.array([label for _, _, label in found])
    print("Flagged when unseen")
    for label in WEIGHT_OF:
        total = sum(pair[2] == label for pair in pairs)
        print(f"{total:,} {label}: {(scores[labels == label] > 0).sum() / total:.1%}")
    source = f"{HEADER}\n\nWEIGHTS = {table}\n"
    Path(weights.__file__).write_text(source, encoding="utf-8")


if __name__ == "__main__":
    main(Embedder())
