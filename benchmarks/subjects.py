"""Fit brain/search/models/subjects.npz, which tells what a question or a passage is about.

    python -m benchmarks.subjects

It reads only `data/subjects.txt`. Run `benchmarks.judge_weights` afterwards.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.recall_corpora import DATA
from brain.search import Embedder
from brain.search.index.catalog import unit
from brain.search.models.subjects import Subjects

SHARPNESS = 1.5
"""With so few examples of each subject, the fitted probabilities are too even."""


class Role(StrEnum):
    ASKS = "?"
    STATES = "="
    CHANGES = ">"
    MENTIONS = "~"


@dataclass(frozen=True)
class Example:
    subject: int
    role: Role
    text: str


def subject_examples() -> list[Example]:
    _, *subjects = (DATA / "subjects.txt").read_text(encoding="utf-8").split("\n\n")
    return [
        Example(number, Role(line[0]), line[2:])
        for number, lines in enumerate(subjects)
        for line in lines.splitlines()
    ]


def fit_subjects(embedder: Embedder) -> Subjects:
    examples = subject_examples()
    vectors = embedder.embed([each.text for each in examples])
    assert vectors is not None, "The model did not load."
    asks = np.array([each.role is Role.ASKS for each in examples])
    questions, passages = vectors[asks].mean(axis=0), vectors[~asks].mean(axis=0)
    centred = unit(vectors - np.where(asks[:, None], questions, passages))
    model = LogisticRegression(C=20, fit_intercept=False)
    model.fit(centred, [each.subject for each in examples])
    return Subjects(SHARPNESS * model.coef_, questions, passages)


if __name__ == "__main__":
    fit_subjects(Embedder()).save()
