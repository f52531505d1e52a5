"""Admitting that a connection which an answer would draw on cannot be read."""

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import connections
from policies.access import Clearance
from policies.recall.query import Filters

_NAMED = 3
_FAILING = (
    sa.select(*connections.c["name", "audience", "project", "succeeded_at"])
    .where(connections.c.connected, connections.c.scheduled, connections.c.failures > 0)
    .order_by(connections.c.id)
)


def outage_notice(tx: Transaction, clearance: Clearance, filters: Filters) -> str | None:
    """Names only what the reader may see, and leaves out other projects' connections."""
    failing = [
        f"{row.name} ({f'last read {at:%Y-%m-%d}' if (at := row.succeeded_at) else 'not read yet'})"
        for row in tx.execute(_FAILING)
        if clearance.allows(row.audience)
        and (not filters.scope or row.project in (None, *filters.scope.names))
    ]
    if not failing:
        return None
    more = f" and {len(failing) - _NAMED} more" if len(failing) > _NAMED else ""
    return f"This may be out of date: Sayso cannot read {', '.join(failing[:_NAMED])}{more}."
