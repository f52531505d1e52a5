"""The sources of which only a stamp is kept, because they came from a narrower place."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import among, connections, sources
from brain.evidence import boundaries, placing
from brain.evidence.sightings import Sightings
from policies.connectors import FOLDER, connector_of
from policies.reader import Skipped
from policies.refs import Ref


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
