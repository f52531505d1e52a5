"""Comparing a question with texts by their vectors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from brain.search.embedder import Embedder
from brain.search.index.catalog import Catalog, Scores, Slots, quantise, unit
from brain.search.models.calibration import Calibration, calibration_of
from brain.search.models.encoders import Vector
from brain.search.models.subjects import Subjects, subjects_of
from policies.recall.query import words

_SUBJECT_PULL = 0.7


@dataclass(frozen=True, slots=True)
class AskedSubject:
    """What a question is about: its profile, and the direction in which texts about that lie."""

    known: Subjects
    profile: Vector
    direction: Vector


@dataclass(frozen=True, slots=True)
class Meaning:
    """A question's vector, and how to read its cosines."""

    vector: NDArray[np.int8]
    calibration: Calibration
    subject: AskedSubject | None = None

    def toward_subject(self, vectors: Vector) -> Vector:
        """Unit vectors, turned so that they also find the question's subject in other words."""
        return vectors + _SUBJECT_PULL * self.subject.direction if self.subject else vectors

    def on_subject(self, catalog: Catalog, slots: Slots) -> Scores:
        """A quick estimate of which slots are about the question's subject."""
        if self.subject is None:
            return np.zeros(len(slots))
        direction, mean = self.subject.direction, self.subject.known.passages
        along = catalog.dot_products(direction[None], slots)[0] - direction @ mean
        return np.asarray(along * catalog["embedded"][slots])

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
    calibration = calibration_of(embedder, len(vector))
    if (known := subjects_of(embedder)) is None:
        return Meaning(vector, calibration)
    profile = known.of_question(unit(vector))
    return Meaning(vector, calibration, AskedSubject(known, profile, known.direction(profile)))


def vector_of(text: str, embedder: Embedder) -> NDArray[np.int8] | None:
    """None if the model cannot read the text: to it, all texts in a strange script are alike."""
    written = " ".join(words(text))
    embedded = embedder.embed([text]) if written and embedder.reads(written) else None
    return None if embedded is None else quantise(embedded[0])
