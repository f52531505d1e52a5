"""Giving a channel, a connection or some sources to a project, with all that came from them."""

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import citations, connections, notes, passages, sources
from brain.notes import ledger
from brain.notes.queries import made_in
from brain.projects import attribution, directory, registry
from policies.access import OPERATOR
from policies.labels import Audience

Condition = sa.ColumnElement[bool]


def label_channel(
    tx: Transaction, channel: str, project: str | None, audience: Audience | None
) -> None:
    """The channel need not be connected: it keeps its project for when it is."""
    old = registry.channel_label(tx, channel)
    registry.assign_channel(tx, channel, project, audience)
    if project != old:
        _label_notes(tx, made_in(channel), old, project)
    read = sa.select(connections.c.id).where(connections.c.channel == channel)
    for connection_id in tx.execute(read).scalars().all():
        label_connection(tx, connection_id, project)


def label_connection(tx: Transaction, connection_id: int, project: str | None) -> None:
    """A connection passes its new project to the sources that had its old one."""
    its_row = connections.c.id == connection_id
    old = tx.execute(sa.select(connections.c.project).where(its_row)).scalar()
    tx.execute(connections.update().where(its_row).values(project=project))
    its_sources = sa.and_(sources.c.connection_id == connection_id, ~sources.c.pinned)
    label_sources(tx, its_sources, old, project)


def pin_sources(tx: Transaction, which: Condition, project: str | None) -> None:
    """Give some sources a project that no sync changes. With None, they take their connection's."""
    held = sa.select(sources.c.id, sources.c.project, connections.c.project).join(connections)
    for source_id, old, inherited in tx.execute(held.where(which)).all():
        label_sources(tx, sources.c.id == source_id, old, project or inherited)
    tx.execute(sources.update().where(which).values(pinned=project is not None))


def label_sources(tx: Transaction, which: Condition, old: str | None, new: str | None) -> None:
    """Move those of some sources that are under one project, and the notes drawn from them."""
    if new == old:
        return
    which = sa.and_(which, sources.c.project.is_not_distinct_from(old))
    held = passages.c.source_id.in_(sa.select(sources.c.id).where(which))
    cited = citations.c.passage_id.in_(sa.select(passages.c.id).where(held))
    drawn = notes.c.id.in_(sa.select(citations.c.note_id).where(cited, citations.c.basis))
    _label_notes(tx, drawn, old, new)
    before = tx.counter("seq")
    reindex(tx, held)
    tx.execute(sources.update().where(which).values(project=new))
    attribution.attribute_changed(tx, directory.load(tx, OPERATOR), before)


def _label_notes(tx: Transaction, which: Condition, old: str | None, new: str | None) -> None:
    """A note that is filed under another project, or by the names in it, stays where it is."""
    unmoved = notes.c.project.is_not_distinct_from(old), notes.c.about.is_(None)
    found = tx.execute(sa.select(*notes.c["id", "title", "body"]).where(which, *unmoved)).all()
    known = directory.load(tx, OPERATOR)
    former = known.id_of(old)
    ids = [n.id for n in found if former not in known.matcher.subjects(f"{n.title}\n{n.body}")]
    ledger.update(tx, ids, project=new)


def reindex(tx: Transaction, condition: Condition) -> None:
    """Have every index read these passages again, because their source's labels changed."""
    live = sa.select(passages.c.id).where(condition, passages.c.live)
    if ids := tx.execute(live).scalars().all():
        rows = zip(ids, tx.advance("seq", len(ids)), strict=True)
        update = passages.update().where(passages.c.id == sa.bindparam("row_id"))
        tx.execute(update, [{"row_id": row_id, "seq": seq} for row_id, seq in rows])
