"""Keeping each stored source with the one connection that should hold it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from brain.core import Brain
from brain.db import kv
from brain.db.database import Transaction
from brain.db.tables import citations, connections, passages, sources
from brain.evidence import boundaries, labelling
from brain.evidence.boundaries import Boundaries, Condition
from brain.evidence.sightings import Sightings
from brain.jobs import kinds, queue
from brain.notes import quote_status
from policies.connectors import FOLDER
from policies.evidence import TEXT_KEY
from policies.labels import TEAM
from policies.overlap import Boundary, Standing
from policies.reader import Moved

EMPTIED: dict[str, Any] = {
    **dict.fromkeys(("url", "place", "author", "author_id", "event", "scan")),
    **dict.fromkeys(("tags", "search_text")),
    "text": "",
    "digest": "",
    "live": False,
}

_UNSETTLED = "sources:unsettled"
"""Set by the migration that added boundaries, since a migration cannot run this code."""
_CHUNK = 500


def settle(brain: Brain, tx: Transaction, which: Condition) -> None:
    """Give these sources the holder and project that the boundaries now call for."""
    placed = sa.select(sources.c.ref).where(which, sources.c.lineage.is_not(None))
    columns = sources.c["id", "ref", "lineage", "connection_id", "project", "pinned", "live"]
    query = sa.select(*columns).where(sources.c.ref.in_(placed.correlate(None)))
    rows = tx.execute(query.order_by(sources.c.ref, sources.c.live.desc(), sources.c.id)).all()
    known = Boundaries(tx)
    moved: defaultdict[Boundary, list[int]] = defaultdict(list)
    relabelled: defaultdict[tuple[str | None, str], list[int]] = defaultdict(list)
    for _, group in groupby(rows, key=lambda row: row.ref):
        row, *copies = group
        lineage = _merge_copies(brain, tx, row, copies)
        if not (placement := known.placement(lineage)):
            continue
        holder = placement.holder
        if holder.standing in (Standing.EXCLUDED, Standing.ERASED):
            moved[holder] += [row.id] if row.live else []
        elif holder.connection_id != row.connection_id:
            moved[holder].append(row.id)
        if placement.project not in (None, row.project) and not row.pinned:
            relabelled[row.project, str(placement.project)].append(row.id)
    for holder, ids in moved.items():
        for start in range(0, len(ids), _CHUNK):
            _hand_over(brain, tx, ids[start : start + _CHUNK], holder)
    for (old, new), ids in relabelled.items():
        for start in range(0, len(ids), _CHUNK):
            labelling.label_sources(tx, sources.c.id.in_(ids[start : start + _CHUNK]), old, new)


def settle_upgraded(brain: Brain, tx: Transaction) -> None:
    """Place what an earlier release stored, once."""
    if kv.get(tx, _UNSETTLED):
        settle(brain, tx, sa.true())
        kv.remove(tx, _UNSETTLED)


def close(brain: Brain, tx: Transaction, connection_id: int) -> None:
    """A connection was disconnected. Another takes over what it may, if that widens nothing."""
    boundaries.renew(tx, [connection_id])
    settle(brain, tx, boundaries.covered_by(connection_id))
    rewind_around(tx, connection_id)


def relocate(brain: Brain, tx: Transaction, moved: Moved) -> None:
    """All that is stored of a place now lies where the reader found that place."""
    *above, place = boundaries.keys_of([*moved.within, moved.ref])
    inside, sightings = boundaries.within([place]), Sightings(tx, Boundaries(tx))
    sightings.see([*above, place])
    for row in tx.execute(sa.select(sources.c.id, sources.c.lineage).where(inside)).all():
        lineage = " ".join([*above, row.lineage[row.lineage.index(place) :]])
        if lineage != row.lineage:
            _update(tx, row.id, lineage=lineage)
            sightings.see(lineage.split())
            if sightings.withholds(lineage.split()):
                _empty(brain, tx, [row.id])
    settle(brain, tx, inside)


def rewind_around(tx: Transaction, connection_id: int) -> None:
    """Have the connections that may overlap one check everything: more may be theirs to read."""
    ours = connections.alias()
    kind = sa.select(ours.c.connector).where(ours.c.id == connection_id).scalar_subquery()
    rewind(tx, sa.and_(connections.c.connector == kind, connections.c.channel.is_(None)))


def rewind(tx: Transaction, which: Condition) -> None:
    """Drop checkpoints. A folder is always listed whole, and its checkpoint holds its mounts."""
    resuming = connections.c.connector != FOLDER.name
    tx.execute(connections.update().where(which, resuming).values(checkpoint=None))


def _hand_over(brain: Brain, tx: Transaction, ids: Sequence[int], holder: Boundary) -> None:
    """Move sources to another connection, or drop them if none may hold them. Notes follow."""
    held = passages.c.source_id.in_(ids)
    cited = quote_status.citing(held)
    quote_status.narrow(brain, tx, cited, holder.audience)
    if holder.standing in (Standing.EXCLUDED, Standing.ERASED):
        _empty(brain, tx, ids)
    else:
        labelling.reindex(tx, held)
        moved = sources.update().where(sources.c.id.in_(ids))
        tx.execute(moved.values(connection_id=holder.connection_id))
    if holder.standing is Standing.DISCONNECTED:
        quote_status.withdraw(brain, tx, cited)
    queue.enqueue(tx, kinds.RECHECK_CARDS)


def _merge_copies(
    brain: Brain, tx: Transaction, kept: sa.Row[Any], copies: Sequence[sa.Row[Any]]
) -> list[str]:
    """Fold into one the copies that an earlier release kept of a source. Returns its lineage."""
    lineage: list[str] = (kept.lineage or "").split()
    for copy in copies:
        lineage = [*dict.fromkeys([*(copy.lineage or "").split()[:-1], *lineage])]
        same = passages.alias()
        pairs = sa.select(passages.c.id, same.c.id).where(
            passages.c.source_id == copy.id,
            same.c.source_id == kept.id,
            same.c.key == passages.c.key,
        )
        for old, new in tx.execute(pairs).all():
            tx.execute(citations.update().where(citations.c.passage_id == old), {"passage_id": new})
        _empty(brain, tx, [copy.id])
        # The copy's empty rows tell each index to drop it, so it stays under a ref of its own.
        _update(tx, copy.id, ref=f"copy:{copy.id}", lineage=None)
        _update(tx, kept.id, lineage=" ".join(lineage))
    return lineage


def follow_move(brain: Brain, tx: Transaction, gone: sa.Row[Any]) -> None:
    """If a file that is gone now lies in a private place, the notes drawn from it follow it."""
    cited = quote_status.citing(passages.c.source_id == gone.id)
    if not tx.execute(sa.select(citations.c.id).where(cited)).first():
        return
    private = connections.c.audience != TEAM, connections.c.id != gone.connection_id
    for moved in lookalikes(tx, gone.id, *private)[:1]:
        quote_status.narrow(brain, tx, cited, moved.audience)
        queue.enqueue(tx, kinds.RECHECK_CARDS)


def lookalikes(tx: Transaction, source_id: int, *conditions: Condition) -> Sequence[sa.Row[Any]]:
    """The other sources that hold most of a source's sections, each with its `audience`.

    A file's ref is its path, so only its words show that it moved.
    """
    sections = sa.select(passages.c.key).where(passages.c.source_id == source_id, passages.c.live)
    keys = tx.execute(sections.where(passages.c.key.startswith(TEXT_KEY)).limit(_CHUNK)).scalars()
    wanted = keys.all()
    others = sa.select(sources.c.id).join(connections)
    others = others.where(sources.c.id != source_id, sources.c.lineage.is_not(None), *conditions)
    alike = (
        sa.select(passages.c.source_id)
        .where(passages.c.source_id.in_(others.correlate(None)))
        .where(passages.c.key.in_(wanted), passages.c.live)
        .group_by(passages.c.source_id)
        .having(sa.func.count() * 2 > len(wanted))
    )
    found = sa.select(sources, connections.c.audience).join_from(sources, connections)
    return tx.execute(found.where(sources.c.id.in_(alike)).order_by(sources.c.id)).all()


def _empty(brain: Brain, tx: Transaction, ids: Sequence[int]) -> None:
    held = passages.c.source_id.in_(ids)
    labelling.reindex(tx, held)
    tx.execute(passages.update().where(held).values(EMPTIED))
    for source_id in ids:
        _update(tx, source_id, live=False, title="", url=None, stamp=None)
        quote_status.recheck(brain, tx, source_id, rewritten=False)
    queue.enqueue(tx, kinds.SCRUB)
    queue.enqueue(tx, kinds.RECHECK_CARDS)


def _update(tx: Transaction, source_id: int, **values: Any) -> None:
    tx.execute(sources.update().where(sources.c.id == source_id).values(values))
