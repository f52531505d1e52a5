"""What ranking knows about a model's vectors. `benchmarks/recall_weights.py` fits it.

All of a model's vectors share a large common part, and all questions share another. Taking those
away leaves what a question and a text are about, so a question no longer just finds questions.
"""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from brain.search.embedder import DEFAULT_MODEL, Embedder
from brain.search.models.encoders import Vector

FITTED = Path(__file__).with_name("calibration.npz")


@dataclass(frozen=True)
class Calibration:
    questions: Vector
    passages: Vector
    """The mean vectors of questions and of passages."""
    statement: Vector
    """Weights that give the log odds that a text states a decision or a fact."""
    baseline: float = 0.0
    """The cosine of unrelated texts that is left once the means are taken away."""

    def save(self) -> None:
        np.savez(FITTED, **asdict(self))
        _fitted.cache_clear()


def calibration_of(embedder: Embedder, dimensions: int) -> Calibration:
    """Only the default model was fitted. Of any other, just the baseline is known."""
    if embedder.model == DEFAULT_MODEL:
        return _fitted()
    zeros = np.zeros(dimensions, dtype=np.float32)
    return Calibration(zeros, zeros, zeros, embedder.baseline)


@cache
def _fitted() -> Calibration:
    with np.load(FITTED) as arrays:
        return Calibration(arrays["questions"], arrays["passages"], arrays["statement"])
