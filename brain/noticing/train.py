"""Retrain the detector from the examples: `python -m brain.noticing.train`."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, precision_recall_curve
from sklearn.model_selection import GroupKFold, cross_val_predict

from brain.noticing.corpus import Example, examples
from brain.noticing.features import CONTEXT, features
from brain.noticing.model import BIAS, HOPELESS, WEIGHTS, Model
from brain.search.embedder import Embedder
from policies.evidence import Form

PRECISION = 0.9
"""What a score of 0.5 is set to give on teams that were left out of training."""
_FOLDS = 6
_MEANING = 0.7
"""The embedding's scale against the words'. Larger, and it learns topics instead of intent."""


@dataclass(frozen=True)
class _Fit:
    weights: NDArray[np.float64]
    bias: float
    unseen: NDArray[np.float64]
    """The log-odds of each written example, from a model that never saw its team."""


def _in_channel(written: Sequence[Example]) -> Iterator[Example]:
    """Chat among unrelated talk, so that having neighbours says nothing of a remark's worth."""
    for _, group in groupby(written, lambda example: (example.team, example.remark.form)):
        run = list(group)
        texts = tuple(example.remark.text for example in run)
        for at, example in enumerate(run):
            before, after = texts[max(at - CONTEXT, 0) : at], texts[at + 1 : at + 1 + CONTEXT]
            among = replace(example.remark, before=before, after=after)
            yield replace(example, remark=among) if among.form is Form.CHAT else example


def _live(written: Sequence[Example]) -> Iterator[Example]:
    """Each remark before anyone has replied."""
    return (replace(example, remark=replace(example.remark, after=())) for example in written)


def _joined(written: Sequence[Example]) -> Iterator[Example]:
    """Two messages as one, since real ones ramble more than written ones."""
    for first, second in pairwise(written):
        if first.remark.after and first.remark.form is Form.CHAT:
            text = f"{first.remark.text.rstrip('.')}. {second.remark.text}".replace("?.", "?")
            remark = replace(first.remark, text=text, after=second.remark.after)
            yield Example(remark, first.worthy or second.worthy, first.team)


def _fit(table: Any, rows: Sequence[Example], written: int) -> _Fit:
    """Fit all rows. The bias comes from cross-validating the first `written` of them."""
    worthy = np.array([row.worthy for row in rows])
    learner = LogisticRegression(
        C=3, solver="liblinear", dual=True, intercept_scaling=3, max_iter=5_000, random_state=0
    )
    teams = [row.team for row in rows]
    # Real chat holds far more long messages that are not worth keeping than the examples do.
    weights = [1 if row.worthy or len(row.remark.text.split()) <= 12 else 3 for row in rows]
    unseen = cross_val_predict(
        learner,
        table,
        worthy,
        groups=teams,
        cv=GroupKFold(_FOLDS),
        method="decision_function",
        params={"sample_weight": weights},
    )[:written]
    precision, _, bars = precision_recall_curve(worthy[:written], unseen)
    bar = bars[np.argmax(precision[:-1] >= PRECISION)]
    learner.fit(table, worthy, sample_weight=weights)
    return _Fit(learner.coef_[0], learner.intercept_[0] - bar, unseen - bar)


def train(written: Sequence[Example], embedder: Embedder) -> Model:
    """Fit both classifiers, and print how they do on teams that they have not seen."""
    rows = [*_in_channel(written), *_live(written), *_joined(written)]
    found = [features(row.remark) for row in rows]
    counts = Counter(name for each in found[: len(written)] for name in each)
    rarity = {name: np.log(len(written) / n) / 4 for name, n in counts.items() if n > 1}
    vectorizer = DictVectorizer().fit([rarity])
    names, scale = vectorizer.feature_names_, vectorizer.transform([rarity]).toarray()[0]
    words = sparse.csr_matrix(vectorizer.transform(found) @ sparse.diags(scale))

    texts = sorted({row.remark.text for row in rows})
    if (vectors := embedder.embed(texts)) is None:
        sys.exit(f"Cannot load the embedding model {embedder.model}. Check the network and retry.")
    vector_of = dict(zip(texts, vectors, strict=True))
    meaning = np.array([vector_of[row.remark.text] for row in rows]) * _MEANING

    sieve = _fit(words, rows, len(written))
    judge = _fit(sparse.hstack([words, meaning], format="csr"), rows, len(written))
    _report("words only", written, sieve.unseen)
    _report("with meaning", written, np.where(sieve.unseen > HOPELESS, judge.unseen, sieve.unseen))
    print(f"The sieve passes {(sieve.unseen > HOPELESS).mean():.0%} of the examples.")

    def named(fit: _Fit) -> dict[str, float]:
        return {BIAS: fit.bias, **dict(zip(names, fit.weights[: len(names)] * scale, strict=True))}

    direction = (judge.weights[len(names) :] * _MEANING).astype(np.float32)
    return Model(embedder.model, named(sieve), named(judge), direction)


def _report(name: str, written: Sequence[Example], logits: NDArray[np.float64]) -> None:
    worthy = np.array([example.worthy for example in written])
    print(
        f"{name}: precision {worthy[logits >= 0].mean():.2f},"
        f" recall {(logits[worthy] >= 0).mean():.2f},"
        f" average precision {average_precision_score(worthy, logits):.3f}"
        f" ({worthy.sum():,} worth remembering of {len(written):,})"
    )


if __name__ == "__main__":
    train(list(examples()), Embedder()).save(WEIGHTS)
