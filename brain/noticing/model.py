"""The trained classifier: a sieve on words alone, then a judge that also reads meaning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from brain.noticing.features import Remark, features
from brain.search.embedder import Embedder

WEIGHTS = Path(__file__).with_name("weights.npz")
BIAS = "always present"
HOPELESS = -1.5
"""The sieve's log-odds below which a remark is not worth embedding."""


@dataclass(frozen=True)
class Model:
    """Two logistic regressions over one vocabulary."""

    embedding_model: str
    sieve: Mapping[str, float]
    judge: Mapping[str, float]
    direction: NDArray[np.float32]
    """The judge's weights on the embedding."""

    def scores(self, remarks: Sequence[Remark], embedder: Embedder) -> list[float]:
        """From 0 to 1. Without the embedding model it was trained on, the sieve's score stands."""
        found = [features(remark) for remark in remarks]
        logits = np.array([_dot(self.sieve, each) for each in found])
        hopeful = np.flatnonzero(logits > HOPELESS).tolist()
        if hopeful and embedder.model == self.embedding_model:
            vectors = embedder.embed([remarks[at].text for at in hopeful])
            if vectors is not None:
                logits[hopeful] = vectors @ self.direction
                logits[hopeful] += [_dot(self.judge, found[at]) for at in hopeful]
        return [float(score) for score in 1 / (1 + np.exp(-logits))]

    def save(self, path: Path) -> None:
        """Write plain arrays, which load without unpickling."""
        np.savez_compressed(
            path,
            embedding_model=self.embedding_model,
            names=np.char.encode(list(self.sieve), "utf-8"),
            sieve=np.array(list(self.sieve.values()), np.float16),
            judge=np.array([self.judge[name] for name in self.sieve], np.float16),
            direction=self.direction,
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        with np.load(path) as arrays:
            names = [name.decode() for name in arrays["names"].tolist()]
            return cls(
                str(arrays["embedding_model"]),
                dict(zip(names, arrays["sieve"].tolist(), strict=True)),
                dict(zip(names, arrays["judge"].tolist(), strict=True)),
                arrays["direction"],
            )


def _dot(weights: Mapping[str, float], found: Mapping[str, float]) -> float:
    return weights[BIAS] + sum(weights.get(name, 0) * value for name, value in found.items())
