"""The trained classifier: a sieve on words alone, then a small network that reads meaning."""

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
HOPELESS = -1.5
"""The sieve's log-odds below which a remark is not worth embedding."""

Array = NDArray[np.float32]


@dataclass(frozen=True)
class Classifier:
    """A logistic regression on words, whose log-odds a network on the embedding corrects."""

    embedding_model: str
    sieve: Mapping[str, float]
    hidden: Array
    output: Array
    """The network's two layers. The last row of each is its bias."""

    def scores(self, remarks: Sequence[Remark], embedder: Embedder) -> list[float]:
        """From 0 to 1. Without the embedding model it was trained on, the sieve's score stands."""
        logits = np.array([self._sift(remark) for remark in remarks])
        hopeful = np.flatnonzero(logits > HOPELESS).tolist()
        if hopeful and embedder.model == self.embedding_model:
            vectors = embedder.embed([remarks[at].text for at in hopeful])
            if vectors is not None:
                logits[hopeful] += correction(vectors, self.hidden, self.output)
        return [float(score) for score in 1 / (1 + np.exp(-logits))]

    def _sift(self, remark: Remark) -> float:
        weight_of = self.sieve.get
        groups = (
            value * sum(filter(None, map(weight_of, names))) for names, value in features(remark)
        )
        return self.sieve[BIAS] + sum(groups)

    def save(self, path: Path) -> None:
        """Write plain arrays, which load without unpickling."""
        np.savez_compressed(
            path,
            embedding_model=self.embedding_model,
            names=np.char.encode(list(self.sieve), "utf-8"),
            sieve=np.array(list(self.sieve.values()), np.float16),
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
    """What each embedding adds to the sieve's log-odds."""
    active = np.maximum(vectors @ hidden[:-1] + hidden[-1], 0)
    return np.asarray(active @ output[:-1] + output[-1])
