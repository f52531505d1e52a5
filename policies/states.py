"""The states that a note passes through."""

from enum import StrEnum


class State(StrEnum):
    UNCONFIRMED = "unconfirmed"
    """Sayso asked "remember that?" and has no answer yet."""
    PENDING = "pending"
    CANON = "canon"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    """Undone, replaced before approval, or its evidence is gone."""
    EXPIRED = "expired"
    """Nobody answered in time."""
    SUPERSEDED = "superseded"
    ENDED = "ended"
    """Its end date has passed, or a person said that it is no longer true."""


WAITING = frozenset({State.UNCONFIRMED, State.PENDING})
IN_PLAY = WAITING | {State.CANON}
ONCE_CANON = frozenset({State.CANON, State.SUPERSEDED, State.ENDED})
