"""Refit what each sign of a conflict is worth: `python benchmarks/fit_points.py`."""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from brain.noticing.corpus import examples
from brain.search.closeness import closeness
from brain.search.embedder import Embedder
from policies import points
from policies.conflict import DOUBT, Signs, weighed, with_meaning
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


def fit(signs: list[Signs], pairs: list[Pair]) -> tuple[str, NDArray[np.float64]]:
    """A table of points, and each pair's sum by a table that never saw its old note."""
    vectorizer = DictVectorizer(sparse=False)
    table = vectorizer.fit_transform(signs)
    olds, _, labels = zip(*pairs, strict=True)
    changed = np.array(labels) == "changed"
    weights = {"sample_weight": [WEIGHT_OF[label] for label in labels]}
    learner = LogisticRegression(C=1.5, fit_intercept=False, max_iter=1_000)
    folds = GroupKFold(10).split(table, groups=olds)
    sums = cross_val_predict(
        learner, table, changed, cv=folds, params=weights, method="decision_function"
    )
    learner.fit(table, changed, **weights)
    worth = zip(vectorizer.feature_names_, learner.coef_[0], strict=True)
    lines = "".join(f'    "{name}": {value:.2f},\n' for name, value in worth)
    return f"{{\n{lines}}}", sums


def main(embedder: Embedder) -> None:
    pairs = [*labelled(), *neighbours(embedder)]
    found = {pair: each[1] for pair in pairs if (each := weighed(read(pair[0]), read(pair[1])))}
    words, alone = fit(list(found.values()), list(found))
    cosines = (closeness(embedder, old, new) or 0 for old, new, _ in found)
    meaning, helped = fit(list(map(with_meaning, found.values(), cosines)), list(found))
    helped = np.where(abs(alone) < DOUBT, helped, alone)
    labels = np.array([label for _, _, label in found])
    print("Flagged when unseen, with the embedding and by words alone")
    for label in WEIGHT_OF:
        total = sum(pair[2] == label for pair in pairs)
        shares = (f"{(sums[labels == label] > 0).sum() / total:.1%}" for sums in (helped, alone))
        print(f"{total:,} {label}:", *shares)
    source = f"{HEADER}\n\nWORDS_ALONE = {words}\n\nWITH_MEANING = {meaning}\n"
    Path(points.__file__).write_text(source, encoding="utf-8")


if __name__ == "__main__":
    main(Embedder())
