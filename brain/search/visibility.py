"""Which slots a reader may see and a question asks for. SQL checks again at the fetch."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from brain.database import Transaction
from brain.search.catalog import Catalog, Mask, code
from brain.search.entries import Sort
from brain.tables import citations, connections, passages, sources
from policies.access import Clearance
from policies.query import Filters, name_key

_CONNECTED = sa.select(
    *connections.c["id", "audience", "name", "target", "connector", "project", "intake"]
).where(connections.c.connected)


def readable_connections(tx: Transaction, clearance: Clearance) -> list[Any]:
    """Asked each time, since a connection's audience changes without a word to the index."""
    return [row for row in tx.execute(_CONNECTED).all() if clearance.allows(row.audience)]


def visible(catalog: Catalog, readable: Sequence[Any], clearance: Clearance) -> Mask:
    """Live passages of the readable connections, and canon notes that the clearance allows."""
    live: Mask = _of_connections(catalog, readable) & (catalog["sort"] != Sort.GONE)
    return live | _notes(catalog, clearance, catalog["sort"] == Sort.CANON)


def comparable_notes(catalog: Catalog, clearance: Clearance, project: str | None) -> Mask:
    """Canon and waiting notes of exactly one project, or of none."""
    current = (catalog["sort"] == Sort.CANON) | (catalog["sort"] == Sort.WAITING)
    return _notes(catalog, clearance, current & (catalog["project"] == code(project)))


def filtered(
    tx: Transaction, catalog: Catalog, readable: Sequence[Any], filters: Filters, among: Mask
) -> Mask:
    """Those of `among` that pass the filters. A hidden place is as unknown as a made-up one."""
    mask = among.copy()
    if filters.places:
        named = [row for row in readable if _names(row) & set(filters.places)]
        citing = np.isin(catalog["key"], [-key for key in _notes_citing(tx, named)])
        mask &= _of_connections(catalog, named) | citing
    if filters.speakers:
        mask &= _coded(catalog["names"], filters.speakers).any(axis=1)
    if filters.projects:
        named = [row for row in readable if name_key(row.project or "") in filters.projects]
        mask &= _coded(catalog["project"], filters.projects) | _of_connections(catalog, named)
    if filters.intakes:
        named = [row for row in readable if row.intake in filters.intakes]
        mask &= _coded(catalog["intake"], filters.intakes) | _of_connections(catalog, named)
    if filters.provenances:
        mask &= _coded(catalog["provenance"], filters.provenances)
    if filters.since:
        mask &= catalog["at"] >= filters.since.timestamp()
    if filters.until:
        mask &= catalog["at"] < filters.until.timestamp()
    return mask


def _notes(catalog: Catalog, clearance: Clearance, which: Mask) -> Mask:
    if not clearance.unlimited:
        slots = np.flatnonzero(which)
        which[slots] = _coded(catalog["audience"][slots], clearance.audiences)
    return which


def _of_connections(catalog: Catalog, chosen: Sequence[Any]) -> Mask:
    ids = [row.id for row in chosen]
    table = np.zeros(max(ids, default=0) + 2, dtype=np.bool_)
    table[ids] = True
    return table.take(catalog["connection"], mode="clip")


def _coded(column: Any, names: Iterable[object]) -> Mask:
    return np.isin(column, np.array([code(name) for name in names], dtype=column.dtype))


def _names(connection: Any) -> set[str]:
    return {name_key(name) for name in (connection.name, connection.target, connection.connector)}


def _notes_citing(tx: Transaction, chosen: Sequence[Any]) -> Sequence[int]:
    """A note is "in" the places that its evidence comes from."""
    query = (
        sa.select(citations.c.note_id)
        .join(passages, passages.c.ref == citations.c.ref)
        .join(sources)
        .where(sources.c.connection_id.in_([row.id for row in chosen]))
    )
    return tx.execute(query).scalars().all()
