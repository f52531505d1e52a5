"""A channel's id can change, as when a private one is shared. All that names it follows."""

from typing import Any

import sqlalchemy as sa

from brain.db import tombstones
from brain.db.database import Transaction
from brain.db.tables import cards, citations, connections, notes, passages, questions, sources
from brain.notes import ledger
from brain.notes.queries import made_in
from brain.projects import registry
from policies.connectors import SLACK
from policies.labels import Audience

_AUDIENCES = (
    connections.c.audience,
    citations.c.audience,
    notes.c.graduates_to,
    questions.c.audience,
)
_IDS = (connections.c.channel, citations.c.channel, cards.c.channel, questions.c.channel)
_REFS = (sources.c.ref, sources.c.opened_by, passages.c.ref, citations.c.ref, notes.c.origin)


def change_channel_id(tx: Transaction, old: str, new: str) -> None:
    """Replace a channel's id wherever it is stored. Doing it again changes nothing."""
    before, after = Audience.channel(old), Audience.channel(new)
    _move_notes(tx, old, new)
    registry.change_channel_id(tx, old, new)
    for column in _AUDIENCES:
        _set(tx, column, after, column == before)
    for column in _IDS:
        _set(tx, column, new, column == old)
    targets = connections.c.target
    if tx.execute(sa.select(targets).where(targets == new)).first():
        # The new id is already connected, so what was read under the old one keeps its refs.
        _set(tx, connections.c.scheduled, False, targets == old)
    else:
        _set(tx, targets, new, targets == old)
        _move_refs(tx, SLACK.ref(old, ""), SLACK.ref(new, ""))


def _move_notes(tx: Transaction, old: str, new: str) -> None:
    theirs = sa.select(notes.c.id).where(notes.c.audience == Audience.channel(old))
    ledger.update(tx, tx.execute(theirs).scalars().all(), audience=Audience.channel(new))
    named = made_in(old)
    for note_id, channels in tx.execute(sa.select(notes.c.id, notes.c.channels).where(named)).all():
        _set(tx, notes.c.channels, sorted({*channels, new} - {old}), notes.c.id == note_id)


def _move_refs(tx: Transaction, old: str, new: str) -> None:
    """Tombstones are known by ref too, and what was forgotten must stay so (rule 8)."""
    held = sa.select(*passages.c["ref", "key"]).where(
        passages.c.ref.startswith(old, autoescape=True)
    )
    moved = {(ref, key): new + ref.removeprefix(old) for ref, key in tx.execute(held)}
    tombstones.follow_messages(tx, moved)
    for column in _REFS:
        _set(tx, column, sa.func.replace(column, old, new), column.startswith(old, autoescape=True))


def _set(
    tx: Transaction, column: sa.Column[Any], value: object, where: sa.ColumnElement[bool]
) -> None:
    tx.execute(sa.update(column.table).where(where).values({column: value}))
