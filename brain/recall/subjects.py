"""Signals of whether a finding is on the question's subject, or on another finding's.

Search knows a list of usual subjects. For a question on none of them, or a text with no profile,
likeness in meaning stands in.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from brain.search.models.encoders import Vector
    from brain.search.query.rank import Match

_UNLISTED_BELOW, _LISTED_FROM = 0.2, 0.8
"""Bounds on the chance of a text's likeliest subject."""
_SURE = 0.9
"""The most that words or likeness can say for a shared subject."""


def subject_signals(match: Match) -> dict[str, float]:
    # A text about many things, such as a page or a log, may show its subject only by its words.
    worded = _SURE * match.signals.get("words", 0.0)
    estimate = max(_estimated(match.signals.get("own_meaning", 0.0)), worded)
    shared, listed, other = estimate, 0.0, 0.0
    if profiles := match.profiles:
        shared = max(float(profiles.question @ profiles.document), worded)
        listed, other = _listed(profiles.question), _listed(profiles.document)
    return {
        "listed": listed,
        "on_subject": listed * shared,
        "log_on_subject": listed * math.log(shared),
        "subject": listed * shared + (1 - listed) * estimate,
        "rival_subject": listed * other * (1 - shared),
    }


def shared_by(first: Match, second: Match, similarity: float) -> float:
    """How far two findings have one subject: above 0, and at most 1."""
    if first.profiles and second.profiles:
        return float(first.profiles.document @ second.profiles.document)
    return _estimated(similarity)


def _listed(profile: Vector) -> float:
    """From 0 to 1, how surely a text is about one of the listed subjects."""
    likeliest = float(profile.max()) ** 2
    return min(max((likeliest - _UNLISTED_BELOW) / (_LISTED_FROM - _UNLISTED_BELOW), 0), 1)


def _estimated(similarity: float) -> float:
    return min(0.25 + 1.2 * max(similarity, 0), _SURE)
