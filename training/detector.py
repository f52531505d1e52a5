"""Rebuild the detector's weights: `python -m training.detector DATA`.

DATA is the folder that `training/real_chat.py` describes. Training needs PyTorch.
With `--validate FOLDER` the validation channels are left out too, and the weights go there.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from brain.detector.classifier import BIAS, GRAPH, WEIGHTS, Classifier
from brain.detector.detect import remarks
from brain.detector.features import Remark, features
from brain.detector.network import Network, token_states
from brain.search.embedder import Embedder
from policies.evidence import Form
from training import real_chat, variations
from training.corpus import Example, examples
from training.fine_tune import UpperLayers

_HARD_ABOVE = -3.2
"""The network sees every real message whose words score higher, and a sample of the rest."""
_SHORT = 120
_NETWORK_OFFSET = 0.75
"""With this added to the network's log-odds, a score of 0.5 gives about 4 false prompts in 1,000
messages of channels left out of training. The words alone need no offset for that."""

Weighted = tuple[Example, float]


def real_examples(data: Path, left_out: Collection[str]) -> Iterator[Example]:
    for channel in real_chat.channels(data, more_labels=True):
        if channel.name not in left_out:
            for conversation in channel.conversations:
                for said, remark in remarks(Form.CHAT, conversation):
                    if remark.whole and said.ref in channel.worth:
                        yield Example(remark, channel.worth[said.ref], channel.name)


def fit_words(real: Sequence[Example], written: Sequence[Example]) -> dict[str, float]:
    """A logistic regression. Messages worth keeping are rare, so each real one counts fourfold."""
    rows: list[Weighted] = [
        *((replace(e, worth=1), 4 * e.worth) for e in real if e.worth > 0),
        *((replace(e, worth=0), 1 - e.worth) for e in real if e.worth < 1),
        *((e, 0.15) for e in (*variations.in_channel(written), *variations.alone(written))),
        *((e, 0.15) for e in variations.joined(written)),
        *((e, 0.3) for e in variations.doubted(written)),
    ]
    rarity = _rarity(real, written)
    vectorizer = DictVectorizer().fit([rarity])
    scale = vectorizer.transform([rarity]).toarray()[0]
    found = vectorizer.transform(_features(example.remark) for example, _ in rows)
    learner = LogisticRegression(
        solver="liblinear", dual=True, intercept_scaling=3, tol=0.01, random_state=0
    )
    worthy, weights = [example.worth > 0 for example, _ in rows], [weight for _, weight in rows]
    learner.fit(sparse.csr_matrix(found @ sparse.diags(scale)), worthy, sample_weight=weights)
    named = dict(zip(vectorizer.feature_names_, learner.coef_[0] * scale, strict=True))
    return {BIAS: learner.intercept_[0], **named}


def _features(remark: Remark) -> dict[str, float]:
    return {name: value for names, value in features(remark) for name in names}


def _rarity(real: Sequence[Example], written: Sequence[Example]) -> Mapping[str, float]:
    """The features in use, scaled up the rarer they are.

    Each must occur in a written example. That keeps one community's names and jargon out.
    """
    counts = Counter(name for example in written for name in _features(example.remark))
    counts.update([name for each in real for name in _features(each.remark) if name in counts])
    total = len(real) + len(written)
    return {name: np.log(total / count) / 4 for name, count in counts.items() if count > 2}


def network_rows(
    real: Sequence[Example], written: Sequence[Example], words: Classifier
) -> list[Weighted]:
    """What the network learns from. Most real messages are too easy to be worth its time."""
    chance = random.Random(0).random

    def teaches(example: Example) -> bool:
        hard = example.worth > 0 or words.word_log_odds(example.remark) > _HARD_ABOVE
        return hard or chance() < (0.25 if len(example.remark.text) < _SHORT else 0.05)

    varied = (*variations.doubted(written), *variations.joined(written))
    return [
        *((example, 1.0) for example in real if teaches(example)),
        *((example, 1.0) for example in real if example.worth == 1),
        *((example, 0.35) for example in written),
        *((example, 0.35) for example in varied if chance() < 0.15),
    ]


def train(real: Sequence[Example], written: Sequence[Example], folder: Path) -> None:
    embedder = Embedder()
    untrained = Network(folder / GRAPH, np.zeros(1, np.float32))
    words = Classifier(embedder.model, fit_words(real, written), untrained)
    rows = network_rows(real, written, words)
    print(
        f"{len(real):,} real and {len(written):,} written examples; {len(rows):,} to fine-tune on"
    )
    states = []
    for example, _ in rows:
        if (found := token_states(example.remark.text, embedder)) is None:
            sys.exit(f"Cannot load the model {embedder.model}. Check the network and retry.")
        states.append(found.astype(np.float16))
    layers = UpperLayers()
    layers.fit(states, [example.worth for example, _ in rows], [weight for _, weight in rows])
    folder.mkdir(parents=True, exist_ok=True)
    head = layers.export(folder / GRAPH)
    head[-1] += _NETWORK_OFFSET
    replace(words, network=Network(folder / GRAPH, head)).save(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--validate", type=Path, metavar="FOLDER")
    given = parser.parse_args()
    left_out = real_chat.KEPT_BACK | (real_chat.VALIDATION if given.validate else frozenset())
    train(list(real_examples(given.data, left_out)), list(examples()), given.validate or WEIGHTS)


if __name__ == "__main__":
    main()
