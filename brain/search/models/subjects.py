"""Which of a team's usual subjects a text is about. `benchmarks/subjects.py` fits this.

To the embedding model, "who is our contact?" has little to do with "Henrik takes over from Wiebke",
and sick days are much like holidays. A classifier of its vectors knows better, for the few hundred
subjects that most teams keep facts about. Any other text is spread thinly over many of them.
"""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
import simsimd

from brain.search.embedder import DEFAULT_MODEL, Embedder
from brain.search.index.catalog import unit
from brain.search.models.encoders import Vector

FITTED = Path(__file__).with_name("subjects.npz")


@dataclass(frozen=True)
class Subjects:
    """A text's *profile* is the square root of each subject's probability.

    The dot product of two profiles is then 1 for the same subject, and near 0 for different ones.
    """

    weights: Vector
    """A row for each subject."""
    questions: Vector
    passages: Vector
    """The mean vectors of the questions and of the passages that it was fitted on."""

    def of_question(self, vector: Vector) -> Vector:
        return np.asarray(self._profiles(vector[None] - self.questions)[0])

    def of_passages(self, vectors: Vector) -> Vector:
        return self._profiles(vectors - self.passages)

    def direction(self, profile: Vector) -> Vector:
        """Where texts with a like profile lie. Its length is the likeliest subject's chance."""
        return np.asarray(unit(profile**2 @ self.weights) * profile.max() ** 2)

    def save(self) -> None:
        np.savez(
            FITTED,
            **{name: each.astype(np.float16, order="C") for name, each in asdict(self).items()},
        )
        _fitted.cache_clear()

    def _profiles(self, centred: Vector) -> Vector:
        # NumPy would spread this product over threads, which costs more than it saves.
        odds = np.asarray(simsimd.cdist(unit(centred), self.weights, metric="dot"))
        return unit(np.exp((odds - odds.max(axis=1, keepdims=True)) / 2))


def subjects_of(embedder: Embedder) -> Subjects | None:
    """Only the default model was fitted."""
    return _fitted() if embedder.model == DEFAULT_MODEL else None


@cache
def _fitted() -> Subjects:
    with np.load(FITTED) as arrays:
        return Subjects(**{name: arrays[name].astype(np.float32) for name in arrays})
