"""The trained classifier: a linear model of the words, then a network for what looks promising."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from brain.detector.features import Remark, features, weighs_an_option
from brain.detector.network import Network, token_states
from brain.search.embedder import Embedder

WEIGHTS = Path(__file__).with_name("weights")
BIAS = "always present"
ARRAYS, GRAPH = "linear.npz", "network.onnx"
"""The two files in a folder of weights."""

NETWORK_SHARE = 0.4
_SHORT = 160
_PROMISING_IF_SHORT, _PROMISING_IF_LONG = -2.5, -1.5


@dataclass(frozen=True)
class Classifier:
    """Two models whose log-odds are averaged, since they make different mistakes."""

    embedding_model: str
    word_weights: Mapping[str, float]
    network: Network

    def score(self, remark: Remark, embedder: Embedder) -> float:
        """From 0 to 1. Without the embedding model that it was trained on, only the words count."""
        log_odds = self.word_log_odds(remark)
        readable = embedder.model == self.embedding_model and is_promising(remark, log_odds)
        if readable and (states := token_states(remark.text, embedder)) is not None:
            log_odds += NETWORK_SHARE * (self.network.log_odds(states) - log_odds)
        return 1 / (1 + math.exp(-log_odds))

    def word_log_odds(self, remark: Remark) -> float:
        """What the words alone say, which takes a small part of the network's time."""
        weight_of = self.word_weights.get
        groups = (
            value * sum(filter(None, map(weight_of, names))) for names, value in features(remark)
        )
        return self.word_weights[BIAS] + sum(groups)

    def save(self, folder: Path) -> None:
        """Write plain arrays beside the network's graph. Neither needs unpickling."""
        np.savez_compressed(
            folder / ARRAYS,
            embedding_model=self.embedding_model,
            names=np.char.encode(list(self.word_weights), "utf-8"),
            words=np.array(list(self.word_weights.values()), np.float16),
            head=self.network.head,
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        with np.load(folder / ARRAYS) as arrays:
            names = [name.decode() for name in arrays["names"].tolist()]
            return cls(
                str(arrays["embedding_model"]),
                dict(zip(names, arrays["words"].tolist(), strict=True)),
                Network(folder / GRAPH, arrays["head"]),
            )


def is_promising(remark: Remark, word_log_odds: float) -> bool:
    """Whether a remark is worth the network's time, which grows with its length.

    A sentence of a document never is. Search embeds the section, so they could share no work.
    Nor is a remark that weighs an option, since only the word model has that option hidden from it.
    """
    least = _PROMISING_IF_SHORT if len(remark.text) <= _SHORT else _PROMISING_IF_LONG
    return remark.whole and word_log_odds > least and not weighs_an_option(remark.text)
