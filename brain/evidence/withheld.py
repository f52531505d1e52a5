"""The sources of which only a stamp is kept, because they came from a narrower place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import among, connections, sources
from brain.evidence import boundaries, placing
from brain.evidence.connections import StoredConnection
from brain.evidence.sightings import Sightings
from policies.access import Clearance
from policies.connectors import FOLDER, connector_of
from policies.overlap import Standing
from policies.reader import Skipped
from policies.refs import Ref


@dataclass(frozen=True, slots=True)
class WithheldItem:
    """A file has a `name`. Of anything else Sayso keeps only the link."""

    id: int
    name: str | None
    url: str | None
    lineage: Sequence[str]


def reopen(tx: Transaction, connection_id: int) -> None:
    """Have the run that is starting read those that need be withheld no longer."""
    store = Sightings(tx, boundaries.Boundaries(tx))
    rows = _withheld(tx, connection_id)
    if ids := [row.id for row in rows if row.stamp and not store.withholds(row.lineage.split())]:
        tx.execute(sources.update().where(among(sources.c.id, ids)).values(stamp=None))
        placing.rewind(tx, connections.c.id == connection_id)


def listed(tx: Transaction, connection_id: int) -> list[Skipped]:
    """Each one under the name that `sayso include` takes."""
    return [_skipped(row) for row in _withheld(tx, connection_id)]


def shown_to(tx: Transaction, stored: StoredConnection, clearance: Clearance) -> list[WithheldItem]:
    """Those that would get this connection's audience, and whose origins the reader may see."""
    store = Sightings(tx, boundaries.Boundaries(tx))
    items = []
    for row in _withheld(tx, stored.id):
        origins = store.origins(lineage := row.lineage.split())
        seen = all(may_see_origin(store.boundaries, stored, clearance, each) for each in origins)
        if origins and seen and row.connection_id == stored.id:
            path = Ref.parse(row.ref).path.removeprefix(f"{stored.connection.target}/")
            name = path if connector_of(row.ref) is FOLDER else None
            items.append(WithheldItem(row.id, name, row.url, lineage))
    return items


def may_see_origin(
    known: boundaries.Boundaries, stored: StoredConnection, clearance: Clearance, origin: str
) -> bool:
    """Whether someone who may change a connection may know what lay in a place (rule 7).

    They can have a left-out page or project read anyway. A left-out folder is the operator's.
    """
    around = known.around(origin.split())
    left_out = any(each.standing is Standing.EXCLUDED for each in around)
    if left_out and stored.connection.connector == FOLDER.name:
        return clearance.unlimited
    return all(clearance.allows(each.audience) for each in around)


def _skipped(row: sa.Row[Any]) -> Skipped:
    name = Ref.parse(row.ref).path if connector_of(row.ref) is FOLDER else row.ref
    reason = (
        "It may have come from a private or left-out place. To have it read here, give this name "
        f"to `sayso include {row.connection_id}`."
    )
    return Skipped(name, f"{reason} See {row.url}" if row.url else reason)


def _withheld(tx: Transaction, connection_id: int) -> Sequence[sa.Row[Any]]:
    query = sa.select(*sources.c["id", "ref", "url", "stamp", "lineage", "connection_id"])
    which = sources.c.withheld, sources.c.live, boundaries.covered_by(connection_id)
    return tx.execute(query.where(*which).order_by(sources.c.ref)).all()
