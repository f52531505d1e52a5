"""The trained classifier: a sieve on words alone, then a judge that also reads meaning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from brain.noticing.features import Remark, features

WEIGHTS = Path(__file__).with_name("weights.npz")

Floats = NDArray[np.float64]


class Embedder(Protocol):
    """What the classifier needs of the search index's embedder."""

    @property
    def model(self) -> str | None: ...

    def embed(self, texts: Sequence[str]) -> NDArray[Any] | None: ...


def meanings(embedder: Embedder, remarks: Sequence[Remark]) -> Floats | None:
    """A unit vector for each remark, or None when there is no model."""
    vectors = embedder.embed([remark.text for remark in remarks])
    if vectors is None:
        return None
    floats = np.asarray(vectors, dtype=np.float64)
    return floats / np.linalg.norm(floats, axis=1, keepdims=True).clip(min=1e-9)


@dataclass(frozen=True)
class Model:
    """Two logistic regressions over one vocabulary."""

    embedding_model: str
    sieve: Mapping[str, float]
    judge: Mapping[str, float]
    direction: Floats
    """The judge's weights on the embedding."""

    def scores(self, remarks: Sequence[Remark], embedder: Embedder) -> Floats:
        """From 0 to 1 for each remark. Only those that pass the sieve are embedded."""
        found = [features(remark) for remark in remarks]
        logits = np.array([_dot(self.sieve, each) for each in found])
        hopeful = np.flatnonzero(logits > -2)
        if hopeful.size and embedder.model == self.embedding_model:
            vectors = meanings(embedder, [remarks[i] for i in hopeful])
            if vectors is not None:
                logits[hopeful] = vectors @ self.direction
                logits[hopeful] += [_dot(self.judge, found[i]) for i in hopeful]
        return 1 / (1 + np.exp(-logits))

    def save(self, path: Path) -> None:
        """Write plain arrays, which load without unpickling."""
        np.savez_compressed(
            path,
            embedding_model=self.embedding_model,
            names=list(self.sieve),
            sieve=np.float16(list(self.sieve.values())),
            judge=np.float16([self.judge[name] for name in self.sieve]),
            direction=np.float16(self.direction),
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        with np.load(path) as arrays:
            names = arrays["names"].tolist()
            return cls(
                str(arrays["embedding_model"]),
                dict(zip(names, arrays["sieve"].tolist(), strict=True)),
                dict(zip(names, arrays["judge"].tolist(), strict=True)),
                arrays["direction"].astype(np.float64),
            )


@cache
def shipped() -> Model:
    """The model that comes with Sayso."""
    return Model.load(WEIGHTS)


def _dot(weights: Mapping[str, float], found: Mapping[str, float]) -> float:
    return weights[""] + sum(weights.get(name, 0) * value for name, value in found.items())
