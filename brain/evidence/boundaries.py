"""The stored boundaries of connections, from which `policies.overlap` places each source."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import boundaries, connections, sources
from policies.connectors import root_of
from policies.evidence import Source
from policies.labels import NOBODY, TEAM
from policies.overlap import (
    Boundary,
    Placement,
    Standing,
    decide,
    folders_of,
    keeps_out,
    place_key,
)
from policies.reader import Connection

Condition = sa.ColumnElement[bool]

_ROWS = sa.select(
    boundaries,
    *connections.c["connected", "scheduled", "project", "since"],
    sa.func.coalesce(connections.c.audience, boundaries.c.audience).label("readers"),
).select_from(boundaries.outerjoin(connections))
_AROUND = _ROWS.where(boundaries.c.place.in_(sa.bindparam("places", expanding=True)))


@dataclass
class Boundaries:
    """Answers from the boundaries as one transaction sees them, and asks for each place once."""

    tx: Transaction
    _around: dict[str, list[Boundary]] = field(default_factory=dict)

    def placement(self, lineage: Sequence[str]) -> Placement | None:
        return decide(self._layers(lineage))

    def bounded(self, lineage: Sequence[str]) -> list[str]:
        """Those of some places that have a boundary, which are all that a placement depends on."""
        return [place for place, layer in zip(lineage, self._layers(lineage), strict=True) if layer]

    def around(self, lineage: Sequence[str]) -> list[Boundary]:
        return [each for layer in self._layers(lineage) for each in layer]

    def covers(self, connection_id: int, lineage: Sequence[str]) -> bool:
        return any(
            each.connection_id == connection_id and each.standing is Standing.OPEN
            for each in self.around(lineage)
        )

    def claim(self, connection_id: int, place: str) -> None:
        """Draw a boundary for a connection that learns its places by reading, as an export does."""
        draw(self.tx, connection_id, [place], Standing.OPEN, claimed=True)
        self._around.pop(place, None)

    def link(self, refs: Iterable[str]) -> None:
        """These refs name one file. If it is private or left out under one, it is so under all."""
        places = keys_of(refs)
        drawn = dict(zip(places, self._layers(places), strict=True))
        for boundary in {each for layer in drawn.values() for each in layer}:
            if boundary.audience == TEAM and boundary.standing is not Standing.EXCLUDED:
                continue
            row = {name: getattr(boundary, name) for name in ("connection_id", "seq", "claimed")}
            # Only the connection's own row records that it is disconnected.
            disconnected = boundary.standing is Standing.DISCONNECTED
            row["standing"] = Standing.OPEN if disconnected else boundary.standing
            row["audience"] = None if boundary.connection_id else boundary.audience
            for place in places:
                if boundary not in drawn[place]:
                    self.tx.execute(boundaries.insert(), {**row, "place": place})
                    drawn[place].append(boundary)

    def _layers(self, lineage: Sequence[str]) -> list[list[Boundary]]:
        if unknown := [place for place in lineage if place not in self._around]:
            self._around |= {place: [] for place in unknown}
            for row in self.tx.execute(_AROUND, {"places": unknown}):
                self._around[row.place].append(_boundary(row))
        return [self._around[place] for place in lineage]


def lineage_of(source: Source) -> list[str]:
    """The keys of the places that a source lies within, from the outermost to its own."""
    return keys_of([*(source.within or folders_of(source.ref)), source.ref])


def keys_of(refs: Iterable[str]) -> list[str]:
    return [*dict.fromkeys(map(place_key, refs))]


def within(places: Iterable[str]) -> Condition:
    """The sources that lie within any of a few places."""
    return sa.or_(sa.false(), *(sources.c.lineage.contains(place) for place in places))


def covered_by(connection_id: int) -> Condition:
    """The sources within a connection's boundaries, whichever connection holds them."""
    inside = sa.exists().where(
        boundaries.c.connection_id == connection_id,
        boundaries.c.standing == Standing.OPEN,
        sources.c.lineage.contains(boundaries.c.place),
    )
    return sa.or_(sources.c.connection_id == connection_id, inside)


def draw(
    tx: Transaction,
    connection_id: int,
    places: Collection[str],
    standing: Standing,
    *,
    claimed: bool = False,
) -> None:
    remove(tx, connection_id, places, standing)
    row = {"connection_id": connection_id, "standing": standing, "seq": tx.advance("seq")[0]}
    if places:
        tx.execute(boundaries.insert(), [{**row, "place": p, "claimed": claimed} for p in places])


def remove(
    tx: Transaction, connection_id: int, places: Collection[str], standing: Standing
) -> None:
    which = boundaries.c.place.in_(places), boundaries.c.standing == standing
    tx.execute(boundaries.delete().where(boundaries.c.connection_id == connection_id, *which))


def remove_exclusion(tx: Transaction, connection_id: int, places: Collection[str]) -> None:
    """Also under the names that the part has had since, whose boundaries share its `seq`."""
    ours = boundaries.c.connection_id == connection_id, boundaries.c.standing == Standing.EXCLUDED
    drawn = sa.select(boundaries.c.seq).where(*ours, boundaries.c.place.in_(places))
    numbers = tx.execute(drawn).scalars().all()
    tx.execute(boundaries.delete().where(*ours, boundaries.c.seq.in_(numbers)))


def draw_root(tx: Transaction, connection_id: int, connection: Connection) -> None:
    """A person has just authorised the connection, which outranks what was decided before."""
    if root := root_of(connection):
        draw(tx, connection_id, [place_key(root)], Standing.OPEN)
    renew(tx, [connection_id])
    draw_aliases(tx, connection_id, connection)


def draw_aliases(tx: Transaction, connection_id: int, connection: Connection) -> None:
    """Let a private place keep its audience under another name, and any place its project.

    Another needs that only to outrank an earlier decision that was made under that name too.
    """
    ours = boundaries.c.connection_id == connection_id, boundaries.c.standing == Standing.OPEN
    seq = tx.execute(sa.select(sa.func.max(boundaries.c.seq)).where(*ours)).scalar()
    places = keys_of(connection.aliases)
    if connection.audience == TEAM and not connection.project:
        places = Boundaries(tx).bounded(places)
    if places and seq:
        remove(tx, connection_id, places, Standing.OPEN)
        row = {"connection_id": connection_id, "standing": Standing.OPEN, "seq": seq}
        tx.execute(boundaries.insert(), [{**row, "place": place} for place in places])


def renew(tx: Transaction, connection_ids: Collection[int]) -> None:
    """Record that these connections were connected or disconnected just now."""
    ours = boundaries.c.connection_id.in_(connection_ids), boundaries.c.standing == Standing.OPEN
    tx.execute(boundaries.update().where(*ours).values(seq=tx.advance("seq")[0]))


def release(tx: Transaction, connection_ids: Collection[int]) -> None:
    """Keep the boundaries of connections that are about to be erased, so that nothing widens."""
    renew(tx, connection_ids)
    for row in tx.execute(sa.select(connections).where(connections.c.id.in_(connection_ids))).all():
        ours = boundaries.c.connection_id == row.id
        roots = sa.and_(ours, boundaries.c.standing == Standing.OPEN)
        if row.audience == TEAM and not row.scheduled:
            # An import for the team kept nothing from the connections around it.
            tx.execute(boundaries.delete().where(roots))
        tx.execute(boundaries.update().where(roots).values(standing=Standing.ERASED))
        # An audience holds the id of a channel or person, which may be what is being erased.
        left = {"connection_id": None, "audience": TEAM if row.audience == TEAM else NOBODY}
        tx.execute(boundaries.update().where(ours).values(left))


def closed_to(tx: Transaction, connection_id: int, *, reads_alone: bool) -> frozenset[str]:
    """The places that a connection's reader passes over if it meets them below its root.

    One that `reads_alone` also leaves to other scheduled connections what they read.
    """
    theirs: defaultdict[str, list[Boundary]] = defaultdict(list)
    ours, own_places = None, set()
    for row in tx.execute(_ROWS):
        boundary = _boundary(row)
        if boundary.connection_id == connection_id and boundary.standing is Standing.OPEN:
            ours = boundary
            own_places.add(row.place)
        else:
            theirs[row.place].append(boundary)

    def passes_over(place: str, other: Boundary, reader: Boundary) -> bool:
        if other.standing is Standing.OPEN:
            return reads_alone and other.scheduled
        return keeps_out((0 if place in own_places else 1, other), (0, reader))

    return frozenset(
        place
        for place, around in theirs.items()
        if ours and any(passes_over(place, other, ours) for other in around)
    )


def _boundary(row: sa.Row[Any]) -> Boundary:
    standing = Standing(row.standing)
    boundary = Boundary(standing, row.readers or NOBODY, row.seq, row.connection_id, row.claimed)
    if standing is not Standing.OPEN:
        return boundary
    if not row.connected:
        return replace(boundary, standing=Standing.DISCONNECTED, project=row.project)
    return replace(boundary, scheduled=row.scheduled, project=row.project, since=row.since)
