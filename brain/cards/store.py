"""The rows of the cards table. Only the brain's use cases call this."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from brain.cards.card import WRITTEN_ONCE, Card, CardKind, CardState
from brain.db import tables
from brain.db.database import Transaction
from brain.db.tables import cards
from brain.notes.queries import version_ids
from policies.notes import ONCE_CANON, State
from policies.prompt_budget import REMEMBERED_FOR, Prompt

_NO_SUCH_PASSAGE = 0
_NOT_REMOVED = cards.c.state != CardState.REMOVED


def intend(tx: Transaction, card: Card) -> Card:
    """Record a card, unless its key is taken. Returns the one that has the key."""
    row = {name: getattr(card, name) for name in Card.__slots__} | {"created_at": tx.now}
    tx.execute(tx.upsert(cards).on_conflict_do_nothing(), row)
    return _select(tx, cards.c.key == card.key)[0]


def update(tx: Transaction, key: str, expected: CardState | None = None, **columns: Any) -> bool:
    """Change a card, if it is still in the `expected` state. Says whether it was."""
    unmoved = sa.true() if expected is None else cards.c.state == expected
    return bool(tx.execute(cards.update().where(cards.c.key == key, unmoved), columns).rowcount)


def mark_outdated(tx: Transaction, ids: Collection[int], of: str = "passages") -> None:
    """Words were taken out of these passages or notes, so messages that show them come down."""
    for card in of_kind(tx, CardKind.HOME, *WRITTEN_ONCE):
        if card.shows and any(each in ids for each in card.shows.get(of, ())):
            update(tx, card.key, shows={**card.shows, "passages": [_NO_SUCH_PASSAGE]})


def find(tx: Transaction, key: str) -> Card | None:
    return next(iter(_select(tx, cards.c.key == key)), None)


def at(tx: Transaction, channel: str, ts: str) -> Card | None:
    return next(iter(_select(tx, cards.c.channel == channel, cards.c.ts == ts)), None)


def unrecorded(tx: Transaction, channel: str) -> bool:
    """Whether a conversation may hold a card whose timestamp is not known yet."""
    return bool(_select(tx, cards.c.channel == channel, cards.c.state == CardState.SENDING))


def unposted_replies(tx: Transaction) -> list[Card]:
    unposted = cards.c.state.in_([CardState.INTENDED, CardState.SENDING])
    return _select(tx, cards.c.kind == CardKind.NOTE, cards.c.thread_ts.is_not(None), unposted)


def latest(tx: Transaction, kind: CardKind) -> Card | None:
    newest = sa.select(sa.func.max(cards.c.id)).where(cards.c.kind == kind)
    return next(iter(_select(tx, cards.c.id == newest.scalar_subquery())), None)


def of_note(tx: Transaction, note_id: int) -> list[Card]:
    return _select(tx, cards.c.note_id == note_id, _NOT_REMOVED)


def of_share_requests(tx: Transaction) -> list[Card]:
    note = tables.notes.c
    asked = sa.select(note.id).where(note.state == State.PENDING, note.graduates_to.is_not(None))
    shown = version_ids(tx, tx.execute(asked).scalars().all())
    return _select(tx, cards.c.note_id.in_(shown), _NOT_REMOVED)


def of_run(tx: Transaction, run_id: int) -> list[Card]:
    """The openings of a run's own threads, and of those that brought its notes on later days."""
    named = sa.or_(cards.c.key.startswith(f"run:{run_id}:"), cards.c.key.startswith("waiting:"))
    found = _select(tx, cards.c.kind == CardKind.RUN, named, _NOT_REMOVED)
    return [card for card in found if run_id in card.details.get("runs", [run_id])]


def openings_since(tx: Transaction, channel: str, since: datetime) -> list[Card]:
    ours = cards.c.kind == CardKind.RUN, cards.c.channel == channel
    return _select(tx, *ours, cards.c.created_at >= since, _NOT_REMOVED)


def carded(tx: Transaction, note_ids: Collection[int]) -> set[int]:
    """Those of these notes that have had a card, in any of their versions."""
    shown = sa.select(cards.c.note_id).where(
        tables.among(cards.c.note_id, version_ids(tx, note_ids))
    )
    return version_ids(tx, tx.execute(shown).scalars().all()) & set(note_ids)


def of_kind(tx: Transaction, *kinds: CardKind) -> list[Card]:
    return _select(tx, cards.c.kind.in_(kinds), _NOT_REMOVED)


def in_thread(tx: Transaction, opening: Card) -> list[Card]:
    return _select(tx, cards.c.channel == opening.channel, cards.c.thread_ts == opening.ts)


def in_channel(tx: Transaction, channel: str) -> list[Card]:
    """A conversation's cards that have not been taken down."""
    return _select(tx, cards.c.channel == channel, _NOT_REMOVED)


def destinations(tx: Transaction) -> dict[str, str | None]:
    """Each conversation that holds a card and, for a DM, whose it is."""
    query = sa.select(cards.c.channel, cards.c.person_id).where(_NOT_REMOVED)
    return {row.channel: row.person_id for row in tx.execute(query.distinct())}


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
