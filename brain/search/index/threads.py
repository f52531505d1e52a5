"""Which passage follows which. Only slots are linked, so no passage holds another's words."""

from itertools import chain

import numpy as np
import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import passages, sources
from brain.search.index.catalog import NO_SLOT, Catalog, Slots

_CHANGED = passages.alias("changed")
_IS_NEW = _CHANGED.c.seq > sa.bindparam("after")
_TOUCHED = sa.union(
    sa.select(_CHANGED.c.source_id).where(_IS_NEW),
    sa.select(sources.c.id).where(
        sources.c.opened_by.in_(sa.select(_CHANGED.c.ref).where(_IS_NEW))
    ),
)
_IN_ORDER = (
    sa.select(passages.c.source_id, passages.c.id)
    .where(passages.c.source_id.in_(_TOUCHED), passages.c.live)
    .order_by(*passages.c["source_id", "position", "at", "id"])
)
_THREAD, _HOME = sources.alias("thread"), sources.alias("home")
_OPENERS = (
    sa.select(_THREAD.c.id, passages.c.id)
    .join_from(_THREAD, passages, passages.c.ref == _THREAD.c.opened_by)
    .join(_HOME, _HOME.c.id == passages.c.source_id)
    .where(_THREAD.c.id.in_(_TOUCHED), passages.c.live)
    .where(_HOME.c.connection_id == _THREAD.c.connection_id, _HOME.c.id != _THREAD.c.id)
)


def link(tx: Transaction, catalog: Catalog, after: int) -> None:
    """Link the neighbours again in each source that changed, or whose opening message did."""
    source, keys = _pairs(tx, _IN_ORDER, after)
    if not len(keys):
        return
    threads, openers = _pairs(tx, _OPENERS, after)
    opener_of = dict(zip(threads.tolist(), catalog.slots_of(openers).tolist(), strict=True))
    opener = np.array([opener_of.get(each, NO_SLOT) for each in source.tolist()])
    slots = catalog.slots_of(keys)
    first = np.diff(source, prepend=-1) != 0
    catalog["opener"][slots] = opener
    catalog["previous"][slots] = np.where(first, opener, np.roll(slots, 1))
    catalog["next"][slots] = np.where(np.roll(first, -1), NO_SLOT, np.roll(slots, -1))


def _pairs(tx: Transaction, query: sa.Executable, after: int) -> Slots:
    rows = tx.execute(query.execution_options(yield_per=10_000), {"after": after})
    return np.fromiter(chain.from_iterable(rows), np.intp).reshape(-1, 2).T
