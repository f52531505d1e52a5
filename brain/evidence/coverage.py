"""Which places a connection may read, and which stored sources it covers or holds."""

from dataclasses import replace
from pathlib import PurePath

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import connections, passages, sources
from brain.evidence import boundaries
from brain.evidence.connections import StoredConnection
from policies.connectors import FOLDER, connector_named, root_of
from policies.overlap import place_key
from policies.reader import Connection


def for_reader(tx: Transaction, stored: StoredConnection) -> Connection:
    """A connection as its reader needs it: with the places that are not its to read."""
    connector = connector_named(stored.connection.connector)
    alone = connector is not None and connector.reads_alone
    closed = boundaries.closed_to(tx, stored.id, reads_alone=alone)
    around = _outermost(tx, stored.connection.target) if connector is FOLDER else None
    return replace(stored.connection, closed=closed, around=around)


def _outermost(tx: Transaction, folder: str) -> str | None:
    above = connections.c.target.in_(map(str, PurePath(folder).parents))
    query = sa.select(connections.c.target).where(above, connections.c.connected)
    found = tx.execute(query.where(connections.c.connector == FOLDER.name)).scalars()
    return min(found, key=len, default=None)


def known_sources(tx: Transaction, stored: StoredConnection) -> dict[str, str]:
    """The stamp of each source that is a connection's to read, whichever connection holds it."""
    if stored.connection.channel:
        return revisions(tx, stored.id)
    connection = for_reader(tx, stored)
    root = place_key(root_of(connection) or "")
    query = sa.select(*sources.c["ref", "stamp", "lineage"])
    return {
        ref: stamp or ""
        for ref, stamp, lineage in tx.execute(
            query.where(boundaries.covered_by(stored.id), sources.c.live)
        )
        if connection.closed.isdisjoint((lineage or "").rpartition(root)[2].split())
    }


def revisions(tx: Transaction, connection_id: int, prefix: str = "") -> dict[str, str]:
    """Each source's `stamp` by its ref, for those whose refs begin with `prefix`."""
    query = sa.select(sources.c.ref, sources.c.stamp).where(
        sources.c.connection_id == connection_id,
        sources.c.live,
        sources.c.ref.startswith(prefix, autoescape=True),
    )
    return {ref: stamp or "" for ref, stamp in tx.execute(query)}


def sizes(tx: Transaction) -> dict[int, tuple[int, int]]:
    """How many sources and passages each connection holds, by its id."""
    each = sa.select(passages.c.source_id, sa.func.count().label("size")).where(passages.c.live)
    sized = each.group_by(passages.c.source_id).subquery()
    query = sa.select(sources.c.connection_id, sa.func.count(), sa.func.sum(sized.c.size))
    rows = tx.execute(query.join_from(sources, sized).group_by(sources.c.connection_id))
    return {connection_id: (held, int(said)) for connection_id, held, said in rows}


def still_shown(tx: Transaction, connection_id: int) -> int:
    """How many of a disconnected connection's sources other connections go on showing."""
    shown = sa.select(sa.func.count()).join_from(sources, connections)
    inside = boundaries.covered_by(connection_id), sources.c.live, connections.c.connected
    return int(tx.execute(shown.where(*inside)).scalar_one())
