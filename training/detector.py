"""Retrain the detector from the examples: `python -m training.detector`."""

import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, groupby, pairwise

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neural_network import MLPClassifier

from brain.detector.classifier import BIAS, EMBED_ABOVE, WEIGHTS, Array, Classifier, correction
from brain.detector.features import CONTEXT, Remark, features
from brain.search.embedder import Embedder
from policies.evidence import Form
from policies.language.note_text import context_needed
from policies.text import sentences
from training.corpus import Example, examples

FALSE_ALARMS = 0.022
"""The share of unworthy examples that may score 0.5, on teams that were left out of training."""
_DOUBTS = (
    "{}?",
    "maybe {}",
    "so {}, right?",
    "what if {}",
    "not sure if {}",
    "is it true that {}?",
)
_FOLDS = GroupKFold(6)
_SPREAD = 10
"""A unit vector's entries are too small to learn from quickly."""
_MEANING = 0.4
"""The network's weight against the words'. With more, topics count for more than intent."""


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


def _alone(written: Sequence[Example]) -> Iterator[Example]:
    """Each remark with nothing around it, but for replies that need their question."""
    for example in written:
        remark = example.remark
        if not example.worthy or context_needed(remark.text, remark.before) is None:
            yield replace(example, remark=replace(remark, before=(), after=()))


def _doubted(written: Sequence[Example]) -> Iterator[Example]:
    """Worthy statements as questions and guesses, which no other cue may outweigh."""
    plain = (e for e in written if e.worthy and len(sentences(e.remark.text)) == 1)
    for example, doubt in zip(plain, cycle(_DOUBTS)):
        text = example.remark.text.rstrip(".")
        yield Example(Remark(doubt.format(text[0].lower() + text[1:])), False, example.team)


def _joined(written: Sequence[Example]) -> Iterator[Example]:
    """Two messages as one, since real ones ramble more than written ones."""
    for first, second in pairwise(written):
        if first.remark.after and first.remark.form is Form.CHAT:
            text = f"{first.remark.text.rstrip('.')}. {second.remark.text}".replace("?.", "?")
            remark = replace(first.remark, text=text, after=second.remark.after)
            yield Example(remark, first.worthy or second.worthy, first.team)


def _fit_word_weights(rows: Sequence[Example], written: int) -> tuple[dict[str, float], Array]:
    """The weights, and the log-odds of the first `written` rows when their team is left out."""
    found = [{n: value for names, value in features(row.remark) for n in names} for row in rows]
    counts = Counter(name for each in found[:written] for name in each)
    rarity = {name: np.log(written / n) / 4 for name, n in counts.items() if n > 1}
    vectorizer = DictVectorizer().fit([rarity])
    scale = vectorizer.transform([rarity]).toarray()[0]
    table = sparse.csr_matrix(vectorizer.transform(found) @ sparse.diags(scale))
    worthy, teams = [row.worthy for row in rows], [row.team for row in rows]
    # Real chat holds far more long messages that are not worth keeping than the examples do.
    weights = [1 if row.worthy or len(row.remark.text.split()) <= 12 else 3 for row in rows]
    learner = LogisticRegression(
        C=3, solver="liblinear", dual=True, intercept_scaling=3, tol=0.01, random_state=0
    )
    unseen = cross_val_predict(
        learner,
        table,
        worthy,
        groups=teams,
        cv=_FOLDS,
        method="decision_function",
        params={"sample_weight": weights},
    )
    learner.fit(table, worthy, sample_weight=weights)
    named = dict(zip(vectorizer.feature_names_, learner.coef_[0] * scale, strict=True))
    return {BIAS: learner.intercept_[0], **named}, unseen[:written]


def _fit_network(vectors: Array, worthy: Array) -> tuple[Array, Array]:
    network = MLPClassifier(
        (128,), alpha=0.1, learning_rate_init=0.002, max_iter=25, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # It stops early.
        network.fit(vectors * _SPREAD, worthy)
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    return np.vstack([hidden * _SPREAD, hidden_bias]), np.append(output, output_bias) * _MEANING


def _bar(name: str, logits: Array, worthy: Array) -> float:
    """The log-odds that should score 0.5. It prints how the examples fare there."""
    bar = float(np.quantile(logits[worthy == 0], 1 - FALSE_ALARMS))
    print(
        f"{name}: precision {worthy[logits > bar].mean():.2f},"
        f" recall {(logits[worthy == 1] > bar).mean():.2f},"
        f" average precision {average_precision_score(worthy, logits):.3f}"
        f" ({worthy.sum():,.0f} worth remembering of {len(worthy):,})"
    )
    return bar


def train(written: Sequence[Example], embedder: Embedder) -> Classifier:
    """Fit both models, and print how they do on teams that they have not seen."""
    texts, size = [*_in_channel(written), *_joined(written)], len(written)
    if (vectors := embedder.embed([row.remark.text for row in texts])) is None:
        sys.exit(f"Cannot load the embedding model {embedder.model}. Check the network and retry.")
    worthy = np.array([row.worthy for row in texts], np.float32)

    word_weights, word_logits = _fit_word_weights(
        [*texts, *_live(written), *_alone(written), *_doubted(written)], size
    )
    bar = _bar("words only", word_logits, worthy[:size])
    word_weights[BIAS] -= bar
    word_logits -= bar

    added = np.zeros_like(worthy)
    for seen, unseen in _FOLDS.split(vectors, groups=[row.team for row in texts]):
        added[unseen] = correction(vectors[unseen], *_fit_network(vectors[seen], worthy[seen]))
    hidden, output = _fit_network(vectors, worthy)
    judged = np.where(word_logits > EMBED_ABOVE, word_logits + added[:size], word_logits)
    output[-1] -= _bar("with meaning", judged, worthy[:size])
    return Classifier(embedder.model, word_weights, hidden, output)


if __name__ == "__main__":
    train(list(examples()), Embedder()).save(WEIGHTS)
