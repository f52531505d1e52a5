"""The trained classifier: a linear model of the words, then a small network that reads meaning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from brain.detector.features import Remark, features
from brain.search.embedder import Embedder

WEIGHTS = Path(__file__).with_name("weights.npz")
BIAS = "always present"
EMBED_ABOVE = -1.5
"""A remark is worth embedding only if its words alone give log-odds above this."""

Array = NDArray[np.float32]


@dataclass(frozen=True)
class Classifier:
    """A logistic regression on words, whose log-odds a network on the embedding corrects."""

    embedding_model: str
    word_weights: Mapping[str, float]
    hidden: Array
    output: Array
    """The network's two layers. The last row of each is its bias."""

    def scores(self, remarks: Sequence[Remark], embedder: Embedder) -> list[float]:
        """From 0 to 1. Without the embedding model it was trained on, only the words count."""
        logits = np.array([self._word_logit(remark) for remark in remarks])
        promising = np.flatnonzero(logits > EMBED_ABOVE).tolist()
        if promising and embedder.model == self.embedding_model:
            vectors = embedder.embed([remarks[at].text for at in promising])
            if vectors is not None:
                logits[promising] += correction(vectors, self.hidden, self.output)
        return [float(score) for score in 1 / (1 + np.exp(-logits))]

    def _word_logit(self, remark: Remark) -> float:
        weight_of = self.word_weights.get
        groups = (
            value * sum(filter(None, map(weight_of, names))) for names, value in features(remark)
        )
        return self.word_weights[BIAS] + sum(groups)

    def save(self, path: Path) -> None:
        """Write plain arrays, which load without unpickling."""
        np.savez_compressed(
            path,
            embedding_model=self.embedding_model,
            names=np.char.encode(list(self.word_weights), "utf-8"),
            sieve=np.array(list(self.word_weights.values()), np.float16),
            hidden=self.hidden.astype(np.float16),
            output=self.output,
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        with np.load(path) as arrays:
            names = [name.decode() for name in arrays["names"].tolist()]
            return cls(
                str(arrays["embedding_model"]),
                dict(zip(names, arrays["sieve"].tolist(), strict=True)),
                arrays["hidden"].astype(np.float32),
                arrays["output"],
            )


def correction(vectors: Array, hidden: Array, output: Array) -> Array:
    """What each embedding adds to the log-odds of the words."""
    active = np.maximum(vectors @ hidden[:-1] + hidden[-1], 0)
    return np.asarray(active @ output[:-1] + output[-1])
