"""Comparing a question with texts by their vectors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from brain.search.embedder import Embedder
from brain.search.index.catalog import Catalog, Scores, Slots, quantise, unit
from brain.search.models.calibration import Calibration, calibration_of
from policies.recall.query import words


@dataclass(frozen=True, slots=True)
class Meaning:
    """A question's vector, and how to read its cosines."""

    vector: NDArray[np.int8]
    calibration: Calibration

    def compare(self, catalog: Catalog, slots: Slots) -> tuple[Scores, Scores]:
        """Each slot's similarity, which is 0 if unrelated, and how much it reads like a fact."""
        known = self.calibration
        asked = unit(unit(self.vector) - known.questions)
        # Three dot products give the cosine of centred vectors, without making those vectors.
        directions = np.stack([asked, known.passages, known.statement])
        along, common, states = catalog.dot_products(directions, slots)
        at_mean = directions @ known.passages
        length = np.sqrt((1 - 2 * common + at_mean[1]).clip(1e-6))
        similarity = ((along - at_mean[0]) / length - known.baseline) / (1 - known.baseline)
        embedded = catalog["embedded"][slots]
        return similarity.clip(0) * embedded, (states - at_mean[2]) * embedded


def meaning_of(question: str, embedder: Embedder) -> Meaning | None:
    if (vector := vector_of(question, embedder)) is None:
        return None
    return Meaning(vector, calibration_of(embedder, len(vector)))


def vector_of(text: str, embedder: Embedder) -> NDArray[np.int8] | None:
    """None if the model cannot read the text: to it, all texts in a strange script are alike."""
    written = " ".join(words(text))
    embedded = embedder.embed([text]) if written and embedder.reads(written) else None
    return None if embedded is None else quantise(embedded[0])
