"""The outbox: each message is recorded before it is posted, so that none is posted twice.

A row holds keys and ids, never anyone's words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from brain.db import tables
from brain.db.database import Transaction
from brain.db.tables import cards
from brain.evidence import snapshots
from brain.jobs.queue import JobKind, Lane
from brain.notes.queries import load_notes
from policies.access import Clearance
from policies.labels import TEAM, Audience
from policies.notes import ONCE_CANON, State
from policies.prompt_budget import REMEMBERED_FOR, Prompt

RECHECK = JobKind("recheck_cards", Lane.LIVE)
"""Take down the messages that show something since erased or made private."""


class CardKind(StrEnum):
    NOTE = "note"
    PROMPT = "prompt"
    CHECK = "check"
    """It asks a note's owner if the note is still true."""
    RUN = "run"
    """It opens a review thread, and says how much of it still waits."""
    WELCOME = "welcome"
    DIGEST = "digest"
    MESSAGE = "message"
    """Any other message that is written once: an answer or an alert."""
    HOME = "home"
    """Someone's Home tab, which Slack keeps until it is published again."""


WRITTEN_ONCE = frozenset({CardKind.DIGEST, CardKind.MESSAGE})


class CardState(StrEnum):
    INTENDED = "intended"
    SENDING = "sending"
    """It may or may not have reached Slack."""
    POSTED = "posted"
    REMOVED = "removed"


_STANDING = cards.c.state != CardState.REMOVED


@dataclass(frozen=True, slots=True)
class Card:
    """A message that is or will be in `channel`. In a DM, `person_id` says whose."""

    key: str
    kind: CardKind
    channel: str
    person_id: str | None = None
    thread_ts: str | None = None
    note_id: int | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    state: CardState = CardState.INTENDED
    ts: str | None = None
    drawn: str | None = None
    """A fingerprint of what Slack shows."""
    shows: Mapping[str, Sequence[Any]] | None = None
    """The keys of its `notes` and `passages`, and their `audiences`."""
    tried_at: datetime | None = None
    """When a post began that may still be on its way."""
    created_at: datetime | None = None

    @property
    def audiences(self) -> frozenset[Audience]:
        """Those of everything in it, when it was last drawn."""
        return frozenset(map(Audience.parse, (self.shows or {}).get("audiences", ())))


def intend(tx: Transaction, card: Card) -> Card:
    """Record a card, unless its key is taken. Returns the one that has the key."""
    row = {name: getattr(card, name) for name in Card.__slots__} | {"created_at": tx.now}
    tx.execute(tx.upsert(cards).on_conflict_do_nothing(), row)
    return _select(tx, cards.c.key == card.key)[0]


def update(tx: Transaction, key: str, expected: CardState | None = None, **columns: Any) -> bool:
    """Change a card, if it is still at the `expected` stage. Says whether it was."""
    unmoved = sa.true() if expected is None else cards.c.state == expected
    return bool(tx.execute(cards.update().where(cards.c.key == key, unmoved), columns).rowcount)


def find(tx: Transaction, key: str) -> Card | None:
    return next(iter(_select(tx, cards.c.key == key)), None)


def at(tx: Transaction, channel: str, ts: str) -> Card | None:
    return next(iter(_select(tx, cards.c.channel == channel, cards.c.ts == ts)), None)


def unrecorded(tx: Transaction, channel: str) -> bool:
    """Whether a conversation may hold a card whose timestamp is not known yet."""
    return bool(_select(tx, cards.c.channel == channel, cards.c.state == CardState.SENDING))


def latest(tx: Transaction, kind: CardKind) -> Card | None:
    newest = sa.select(sa.func.max(cards.c.id)).where(cards.c.kind == kind)
    return next(iter(_select(tx, cards.c.id == newest.scalar_subquery())), None)


def of_note(tx: Transaction, key: int) -> list[Card]:
    return _select(tx, cards.c.note_id == key, _STANDING)


def of_kind(tx: Transaction, *kinds: CardKind) -> list[Card]:
    return _select(tx, cards.c.kind.in_(kinds), _STANDING)


def in_thread(tx: Transaction, opening: Card) -> list[Card]:
    return _select(tx, cards.c.channel == opening.channel, cards.c.thread_ts == opening.ts)


def in_channel(tx: Transaction, channel: str) -> list[Card]:
    """A conversation's cards that have not been taken down."""
    return _select(tx, cards.c.channel == channel, _STANDING)


def places(tx: Transaction) -> dict[str, str | None]:
    """Each conversation that holds a card and, for a DM, whose it is."""
    query = sa.select(cards.c.channel, cards.c.person_id).where(_STANDING)
    return {row.channel: row.person_id for row in tx.execute(query.distinct())}


def readable(tx: Transaction, card: Card, clearance: Clearance) -> bool:
    """Whether all that a card shows still exists, and the clearance allows it."""
    shows = card.shows or {}
    keys, numbers = shows.get("notes", ()), shows.get("passages", ())
    found = len(load_notes(tx, keys, clearance)) + len(snapshots.load(tx, numbers, clearance))
    return bool(clearance.audiences) and found == len(keys) + len(numbers)


def outdated(tx: Transaction) -> list[Card]:
    """The cards that no note redraws, and that show something since erased or made private."""
    found = of_kind(tx, CardKind.HOME, *WRITTEN_ONCE)
    return [c for c in found if not readable(tx, c, Clearance(c.audiences | {TEAM}))]


def prompts(tx: Transaction) -> list[Prompt]:
    """Recent prompts with their answers, oldest first."""
    query = (
        sa.select(cards.c.details, cards.c.created_at, tables.notes.c.state)
        .outerjoin(tables.notes, tables.notes.c.id == cards.c.note_id)
        .where(cards.c.kind == CardKind.PROMPT, cards.c.created_at > tx.now - REMEMBERED_FOR)
    )
    answers = {State.REJECTED: False} | dict.fromkeys(ONCE_CANON, True)
    return [
        Prompt(details["speaker"], details["channel"], asked_at, answers.get(state))
        for details, asked_at, state in tx.execute(query.order_by(cards.c.id))
        if not details.get("moved")
    ]


def _select(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> list[Card]:
    query = sa.select(*cards.c[*Card.__slots__]).where(*conditions).order_by(cards.c.id)
    return [
        Card(**{**row, "kind": CardKind(row["kind"]), "state": CardState(row["state"])})
        for row in tx.execute(query).mappings()
    ]
