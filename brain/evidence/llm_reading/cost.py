"""What it will take for the model to read messages, in calls, tokens and days."""

from dataclasses import dataclass
from math import ceil

import sqlalchemy as sa

from brain.core import Brain
from brain.db.tables import connections, passages
from brain.evidence.conversations import HELD
from brain.evidence.llm_reading.batches import (
    MAX_CHARACTERS,
    MAX_MESSAGES,
    MESSAGE_CHARACTERS,
    UNREAD,
)
from brain.evidence.llm_reading.task import BACKFILL
from policies.access import Clearance
from policies.text import counted

# These were measured with `benchmarks/model_reading.py`.
_FULLNESS = 0.88
"""Calls are not quite full, since conversations are kept whole."""
_USUAL_CHARACTERS = 125
_FRAME_CHARACTERS = 55
"""What a message's number, speaker and share of a heading add to it."""
_FIXED_CHARACTERS = 9_000
"""The instructions, the reply's schema and the nearest notes."""
_CHARACTERS_PER_TOKEN = 3.7
_REPLY_TOKENS_PER_MESSAGE = 12


@dataclass(frozen=True, slots=True)
class ReadingCost:
    """An estimate. `tokens` are both sent and received, without any that a model thinks in."""

    messages: int
    calls: int
    tokens: int
    calls_a_day: int

    @property
    def in_words(self) -> str:
        return f"about {counted(self.calls, 'call')} and {self.tokens:,} tokens"

    @property
    def backlog_in_words(self) -> str:
        if not self.messages:
            return "The language model has read everything."
        unread = counted(self.messages, "message")
        days = ceil(self.calls / self.calls_a_day) if self.calls_a_day else 0
        pace = f" At {counted(self.calls_a_day, 'call')} a day, that is {days:,} days." * (days > 1)
        return f"The language model has yet to read {unread}: {self.in_words}.{pace}"

    @property
    def rate_in_words(self) -> str:
        pace = counted(self.calls_a_day, "call")
        return (
            f"The language model reads its conversations, newest first, in {self.in_words} for"
            f" each {self.messages:,} messages and at most {pace} a day."
        )


def backlog(brain: Brain, clearance: Clearance) -> ReadingCost | None:
    """The cost of what is still unread and within a clearance. None without a model."""
    if brain.llm is None:
        return None
    length = sa.func.length(passages.c.text)
    sent = sa.case((length > MESSAGE_CHARACTERS, MESSAGE_CHARACTERS), else_=length)
    query = sa.select(connections.c.audience, sa.func.count(), sa.func.sum(sent))
    with brain.db.read() as tx:
        rows = tx.execute(query.select_from(HELD).where(UNREAD).group_by(connections.c.audience))
        sizes = [(count, size) for audience, count, size in rows if clearance.allows(audience)]
    return _cost(sizes, brain.llm.calls_for(BACKFILL))


def rate(brain: Brain) -> ReadingCost | None:
    """The cost of a thousand usual messages, for a connection that is not yet counted."""
    if brain.llm is None:
        return None
    return _cost([(1_000, 1_000 * _USUAL_CHARACTERS)], brain.llm.calls_for(BACKFILL))


def _cost(sizes: list[tuple[int, int]], calls_a_day: int) -> ReadingCost:
    """`sizes` has the messages and characters of each audience, since no call mixes two."""
    framed = [(count, size + count * _FRAME_CHARACTERS) for count, size in sizes]
    calls = sum(
        ceil(max(count / MAX_MESSAGES, size / MAX_CHARACTERS) / _FULLNESS) for count, size in framed
    )
    messages = sum(count for count, _ in framed)
    characters = sum(size for _, size in framed) + calls * _FIXED_CHARACTERS
    tokens = characters / _CHARACTERS_PER_TOKEN + messages * _REPLY_TOKENS_PER_MESSAGE
    return ReadingCost(messages, calls, 1_000 * ceil(tokens / 1_000), calls_a_day)
