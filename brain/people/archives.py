"""Who was in each private channel when it was archived.

Archiving ejects Sayso, and Slack then says nothing more of the channel. Its members can still read
it there, so they keep its notes and evidence too.
"""

from collections.abc import Collection
from dataclasses import replace

import sqlalchemy as sa

from brain.db import kv
from brain.db.database import Database, Transaction
from brain.db.tables import connections, notes
from policies.access import Person

_ARCHIVED = "archived channels"


def record_members(db: Database, channel: str, members: Collection[str]) -> None:
    """Keep what Slack says of a private channel, while it still does."""
    with db.read() as tx:
        if not members or kv.get(tx, _key(channel)) == sorted(members):
            return
    with db.write() as tx:
        kv.put(tx, _key(channel), sorted(members))


def record_membership(tx: Transaction, channel: str, person_id: str, *, joined: bool) -> None:
    if (known := kv.get(tx, _key(channel))) is not None:
        kv.put(tx, _key(channel), sorted({*known, person_id} if joined else {*known} - {person_id}))


def record_archived(tx: Transaction, channel: str, *, archived: bool) -> None:
    known = set(kv.get(tx, _ARCHIVED) or ())
    if archived != (channel in known):
        kv.put(tx, _ARCHIVED, sorted(known ^ {channel}))


def with_archived_channels(db: Database, person: Person) -> Person:
    with db.read() as tx:
        archived = (kv.get(tx, _ARCHIVED) or ()) if person.member else ()
        theirs = {each for each in archived if person.id in (kv.get(tx, _key(each)) or ())}
    return replace(person, channels=person.channels | theirs)


def unrecorded_channels(tx: Transaction) -> set[str]:
    """The private channels with notes or a live connection whose members are not known yet."""
    live = sa.select(connections.c.audience).where(connections.c.scheduled)
    audiences = tx.execute(sa.union(sa.select(notes.c.audience), live)).scalars().all()
    private = (audience.id for audience in audiences if audience.scope == "channel")
    return {channel for channel in private if kv.get(tx, _key(channel)) is None}


def _key(channel: str) -> str:
    return f"members:{channel}"
