"""Refit what each sign of a conflict is worth: `python benchmarks/fit_points.py`."""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

from brain.noticing.corpus import examples
from brain.search.embedder import Embedder
from policies import points
from policies.conflict import weighed
from policies.statement import read

PAIRS = Path(__file__).parent / "data" / "note-pairs-dev.jsonl"
WEIGHT_OF = {"changed": 1.8, "compatible": 1.0, "restated": 1.0, "neighbours": 0.2}
"""A missed change costs more than a needless flag. Neighbours are only presumed compatible."""
HEADER = '"""What each sign of a conflict is worth. `benchmarks/fit_points.py` writes this file."""'

Pair = tuple[str, str, str]


def labelled() -> list[Pair]:
    rows = map(json.loads, PAIRS.read_text(encoding="utf-8").splitlines())
    return [(row["old"], row["new"], row["label"]) for row in rows]


def neighbours(embedder: Embedder) -> list[Pair]:
    """The detector's worthy examples, each with its three nearest, as captures pair them."""
    texts = sorted({example.remark.text for example in examples() if example.worthy})
    if (vectors := embedder.embed(texts)) is None:
        sys.exit(f"Cannot load the embedding model {embedder.model}. Check the network and retry.")
    nearest = np.argsort(-vectors @ vectors.T)[:, 1:4]
    places = {(min(at, other), max(at, other)) for at, row in enumerate(nearest) for other in row}
    return [(texts[a], texts[b], "neighbours") for a, b in sorted(places)]


def main(pairs: list[Pair]) -> None:
    found = [(weighed(read(old), read(new)), label) for old, new, label in pairs]
    vectorizer = DictVectorizer(sparse=False)
    table = vectorizer.fit_transform([each[1] for each, _ in found if each])
    labels = np.array([label for each, label in found if each])
    weights = {"sample_weight": [WEIGHT_OF[label] for label in labels]}
    learner = LogisticRegression(C=1.5, fit_intercept=False, max_iter=1_000)
    folds = KFold(10, shuffle=True, random_state=0)
    flagged = cross_val_predict(learner, table, labels == "changed", cv=folds, params=weights)
    for label in WEIGHT_OF:
        total = sum(pair[2] == label for pair in pairs)
        print(f"{label}: {flagged[labels == label].sum() / total:.1%} of {total:,} flagged, unseen")
    learner.fit(table, labels == "changed", **weights)
    worth = zip(vectorizer.feature_names_, learner.coef_[0], strict=True)
    lines = "".join(f'    "{name}": {value:.2f},\n' for name, value in worth)
    Path(points.__file__).write_text(f"{HEADER}\n\nPOINTS = {{\n{lines}}}\n", encoding="utf-8")


if __name__ == "__main__":
    main([*labelled(), *neighbours(Embedder())])
