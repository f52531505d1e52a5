"""How readily Sayso asks in one channel, given the team's answers so far."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum

from brain.detector.detect import Noticed
from brain.detector.features import gist

LEAST_FOR_A_PROMPT = 0.1
"""However keen a team is, Sayso asks about nothing that scores less."""
HALF_LIFE = timedelta(days=60)
"""Answers fade, so a team that was left alone is tried again in time."""

_UNRELATED = 0.25
"""Messages that have nothing to do with each other can be this alike."""


class Response(Enum):
    """What a team did about a message, and how far that moves Sayso towards asking.

    A no outweighs two yeses, so Sayso grows bolder only while most of its prompts are welcome.
    """

    SAVED = 1.5
    """Somebody saved it without being asked."""
    YES = 1.0
    IGNORED = -0.7
    NO = -2.5


@dataclass(frozen=True, slots=True)
class Feedback:
    """A response to a message. `text` is empty if this channel may not learn from its words."""

    response: Response
    text: str
    same_channel: bool
    age: timedelta = timedelta()

    @property
    def weight(self) -> float:
        return self.response.value * math.pow(0.5, max(self.age / HALF_LIFE, 0))


@dataclass(frozen=True, slots=True)
class Tuning:
    """Moves the score that earns a prompt, which is 0.5 when nothing is known."""

    feedback: Sequence[Feedback] = ()

    def earns_prompt(self, noticed: Noticed) -> bool:
        return noticed.score >= self.bar(noticed.quote)

    def bar(self, text: str) -> float:
        """The least score with which these words earn a prompt."""
        return max(1 / (1 + math.exp(self._readiness(text))), LEAST_FOR_A_PROMPT)

    def _readiness(self, text: str) -> float:
        """Log-odds in favour of asking. Each part has limits, so that none can decide alone."""
        own = gist(text)
        team = sum(each.weight for each in self.feedback)
        channel = sum(each.weight for each in self.feedback if each.same_channel)
        kind = sum(each.weight * _likeness(own, gist(each.text)) for each in self.feedback)
        return (
            _within(-1.0, 0.04 * team, 0.5)
            + _within(-2.0, 0.1 * channel, 0.5)
            + _within(-4.0, 1.5 * kind, 2.0)
        )


def _likeness(first: frozenset[str], second: frozenset[str]) -> float:
    """From 0 for unrelated messages to 1 for the same words."""
    cosine = len(first & second) / (math.sqrt(len(first) * len(second)) or 1)
    return max(cosine - _UNRELATED, 0) / (1 - _UNRELATED)


def _within(low: float, value: float, high: float) -> float:
    return min(max(value, low), high)
