"""The kinds of job that the brain makes, and what each carries."""

from dataclasses import dataclass
from typing import Literal

from brain.jobs.queue import JobKind, Lane


@dataclass(frozen=True, slots=True)
class OwnerQuestion:
    """Why a note's owner is asked: what it quotes has changed, or it is due a check."""

    note: int
    about: Literal["evidence", "check"]


@dataclass(frozen=True, slots=True)
class Alert:
    connection: int


@dataclass(frozen=True, slots=True)
class Invitation:
    channel: str
    inviter: str | None


@dataclass(frozen=True, slots=True)
class Forgotten:
    """Who forgot how much of one audience's notes and passages."""

    actor: str
    audience: str
    notes: int
    passages: int


@dataclass(frozen=True, slots=True)
class Disconnected:
    actor: str
    connection: int


@dataclass(frozen=True, slots=True)
class Handover:
    """How many notes passed from someone who left to a project's lead."""

    owner: str
    lead: str
    notes: int


SYNC: JobKind[None] = JobKind("sync", Lane.BULK)
"""Read the connection whose id is the key."""
EMBED: JobKind[None] = JobKind("embed", Lane.BULK)
READ: JobKind[None] = JobKind("tag", Lane.BULK)
"""Go on with what the language model has not read, and with picks that had to wait their turn."""
JUDGE: JobKind[None] = JobKind("judge", Lane.BULK)
"""Have the language model look for conflicts with the saved note whose id is the key."""
SCRUB: JobKind[None] = JobKind("scrub", Lane.BULK)
"""Clear erased words out of the database's files and the index."""
UPKEEP: JobKind[None] = JobKind("upkeep", Lane.BULK)
PRUNE: JobKind[None] = JobKind("prune", Lane.BULK)

# The bot runs the rest.
ANNOUNCE_RUN: JobKind[None] = JobKind("announce_run", Lane.LIVE)
"""Show reviewers the notes of the run whose id is the key."""
QUIET: JobKind[None] = JobKind("slack_quiet", Lane.BULK)
"""The conversation of the message whose ref is the key may now be quiet enough to read."""
REFRESH_CARDS: JobKind[None] = JobKind("refresh_cards", Lane.LIVE)
"""The note whose id is the key changed or was erased."""
REFRESH_RUN: JobKind[None] = JobKind("refresh_run", Lane.LIVE)
"""Redraw the openings of a run's review threads, which count its notes."""
TELL_OWNER = JobKind("tell_owner", Lane.LIVE, OwnerQuestion)
PUT_QUESTION: JobKind[None] = JobKind("put_question", Lane.LIVE)
"""Send the question whose id is the key to whoever it waits for."""
ALERT = JobKind("alert", Lane.LIVE, Alert)
"""A connection needs a person."""
TELL_FORGOTTEN = JobKind("tell_forgotten", Lane.LIVE, Forgotten)
TELL_DISCONNECTED = JobKind("tell_disconnected", Lane.LIVE, Disconnected)
HAND_OVER: JobKind[None] = JobKind("hand_over", Lane.BULK)
"""Pass the notes of anyone who has left to their projects' leads."""
TELL_HANDOVER = JobKind("tell_handover", Lane.LIVE, Handover)
INVITED = JobKind("slack_invited", Lane.LIVE, Invitation)
"""Sayso was added to a channel."""
RECHECK_CARDS: JobKind[None] = JobKind("recheck_cards", Lane.LIVE)
"""Take down the messages that show something since erased or made private."""
RECHECK_CHANNEL: JobKind[None] = JobKind("slack_recheck_channel", Lane.LIVE)
"""Who can read the conversation whose id is the key may have changed."""
RECHECK_PERSON: JobKind[None] = JobKind("slack_recheck_person", Lane.LIVE)
"""What the person whose id is the key may read may have changed."""
RECHECK_ALL: JobKind[None] = JobKind("slack_survey", Lane.LIVE)
"""Recheck every conversation that matters: spread over time or, if there is a key, at once."""
