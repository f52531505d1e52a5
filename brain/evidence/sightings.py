"""Where each file, folder and page was last seen, so that no move widens an audience.

What leaves a private or left-out place for a wider one is withheld until a person includes it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from typing import Any

import sqlalchemy as sa

from brain.db.database import Database, Transaction
from brain.db.tables import among, sightings
from brain.evidence.boundaries import Boundaries, keys_of
from policies.overlap import Standing, place_key, widens
from policies.reader import FOLDER_KIND, Survey

_BATCH = 1_000
_AT = sa.select(sightings).where(sightings.c.place.in_(sa.bindparam("places", expanding=True)))


@dataclass(frozen=True, slots=True)
class Sighting:
    """A row of `sightings`."""

    place: str
    lineage: str
    alias: str | None = None
    kind: str | None = None
    came_from: Sequence[str] | None = field(default=None, compare=False)


@dataclass
class Sightings:
    """Records and answers within one transaction, and asks for each place once."""

    tx: Transaction
    boundaries: Boundaries
    _at: dict[str, Sighting | None] = field(default_factory=dict)

    def withholds(self, lineage: Sequence[str]) -> bool:
        """Whether what lies here came from a place that is narrower than this one, as of now."""
        return bool(self.origins(lineage))

    def origins(self, lineage: Sequence[str]) -> list[str]:
        """The lineages of the places because of which something here is withheld."""
        seen = self._innermost(lineage)
        return [old for old in _came_from(seen) if self._widens(old.split(), lineage)]

    def release(self, lineage: Sequence[str]) -> None:
        """Stop withholding what lies just here. What lies within it has sightings of its own."""
        if seen := self._innermost(lineage):
            _set_origins(self.tx, seen, ())
            self._at.pop(seen.place)

    def names_of(self, lineage: Sequence[str]) -> list[str]:
        """The key of a source's own place, and of its alias if it is a file that has one."""
        seen = self._innermost(lineage)
        if seen and seen.alias and seen.kind != FOLDER_KIND:
            return [lineage[-1], seen.alias]
        return [lineage[-1]]

    def see(self, lineage: Sequence[str]) -> None:
        """Something with an id of its own lies here, and so does each of the places above it."""
        self._load(lineage)
        for depth, place in enumerate(lineage, 1):
            self.record(Sighting(place, " ".join(lineage[:depth])))

    def record(self, seen: Sighting, former: Iterable[Sighting] = ()) -> None:
        """Store a sighting. `former` are those, under other names, that may be of the same item."""
        lineage = seen.lineage.split()
        self._load(lineage)
        if (last := self._at[seen.place]) == seen:
            return
        holder = self._innermost(lineage[: lineage.index(seen.place)])
        came_from = {*_came_from(holder)}
        for each in filter(None, (last, *former)):
            came_from.update(_came_from(each))
            if self._widens(old := self.boundaries.bounded(each.lineage.split()), lineage):
                came_from.add(" ".join(old))
        self._at[seen.place] = seen = replace(seen, came_from=sorted(came_from) or None)
        row = asdict(seen)
        if last:
            self.tx.execute(sightings.update().where(sightings.c.place == seen.place), row)
        else:
            self.tx.execute(sightings.insert(), row)

    def _widens(self, old: Sequence[str], new: Sequence[str]) -> bool:
        """Between places that no connection covers together, a move is how people publish."""
        if set(self.boundaries.bounded(old)).isdisjoint(new):
            return False
        before, after = self.boundaries.placement(old), self.boundaries.placement(new)
        return bool(before and after and widens(before.holder, after.holder))

    def _innermost(self, lineage: Sequence[str]) -> Sighting | None:
        self._load(lineage)
        return next(filter(None, map(self._at.get, reversed(lineage))), None)

    def _load(self, places: Sequence[str]) -> None:
        if unknown := [place for place in places if place not in self._at]:
            self._at |= dict.fromkeys(unknown)
            self._at |= _by_place(self.tx.execute(_AT, {"places": unknown}))


def record_survey(db: Database, survey: Survey) -> None:
    """Compare a folder with its last survey. The database is locked only for what differs."""
    present = _present(survey)
    root = next(iter(present.values()))
    inside = [sightings.c.lineage.contains(key) for key in (root.place, root.alias) if key]
    with db.read() as tx:
        last = _by_place(tx.execute(sa.select(sightings).where(sa.or_(*inside))))
        around = Boundaries(tx).placement(keys_of(survey.entries[0].within))
        # Only a survey of the outermost folder can tell that something has left all of it.
        outermost = not (around and around.holder.standing is Standing.OPEN)
        left = [it for it in last.values() if outermost and it.kind and it.place not in present]
        aliases = {seen.alias for seen in present.values() if seen.alias}
        # In a first survey everything is new, so being new is no sign of a move.
        vanished = [it for it in left if it.alias not in aliases and root.place in last]
        changed = [seen for place, seen in present.items() if last.get(place) != seen]
        changes = _with_former(tx, changed, last, vanished)
    for start in range(0, len(changes), _BATCH):
        with db.write() as tx:
            store = Sightings(tx, Boundaries(tx))
            for seen, former in changes[start : start + _BATCH]:
                store.record(seen, former)
    if left:
        with db.write() as tx:
            _drop(tx, [seen.place for seen in left])


def release(tx: Transaction, ref: str) -> bool:
    """Stop withholding a place and all within it. Say whether anything there was withheld."""
    which = sightings.c.lineage.contains(place_key(ref)), sightings.c.came_from.is_not(None)
    return bool(tx.execute(sightings.update().where(*which).values(came_from=None)).rowcount)


def release_origins(tx: Transaction, refs: Iterable[str], allowed: Callable[[str], bool]) -> None:
    """Stop withholding a place, and what came along with it, for the origins that are `allowed`.

    Whatever else was moved into it stays withheld.
    """
    places = keys_of(refs)
    inside = _within(tx, places)
    own = {old for seen in inside if seen.lineage.split()[-1] in places for old in _came_from(seen)}
    released = set(filter(allowed, own))
    for seen in inside:
        if released.intersection(_came_from(seen)):
            _set_origins(tx, seen, {*_came_from(seen)} - released)


def is_held_back(tx: Transaction, ref: str) -> bool:
    """Whether a place lies in a left-out one, or anything within it is withheld."""
    store, place = Sightings(tx, Boundaries(tx)), place_key(ref)
    for seen in _within(tx, [place]):
        lineage = seen.lineage.split()
        placed = store.boundaries.placement(lineage) if seen.place == place else None
        if placed and placed.holder.standing is Standing.EXCLUDED:
            return True
        if seen.came_from and store.withholds(lineage):
            return True
    return False


def _within(tx: Transaction, places: Sequence[str]) -> list[Sighting]:
    inside = sa.or_(*map(sightings.c.lineage.contains, places))
    return [*_by_place(tx.execute(sa.select(sightings).where(inside))).values()]


def _set_origins(tx: Transaction, seen: Sighting, origins: Collection[str]) -> None:
    ours = sightings.update().where(sightings.c.place == seen.place)
    tx.execute(ours.values(came_from=sorted(origins) or None))


def _with_former(
    tx: Transaction,
    changed: Sequence[Sighting],
    known: Container[str],
    vanished: Sequence[Sighting],
) -> list[tuple[Sighting, Iterable[Sighting]]]:
    """Each changed sighting, with the earlier ones that may be of the same entry.

    An editor may save a file as a new one. If that is then renamed, nothing links the two. So an
    entry with a new name and a new alias may be any of its kind that has just vanished.
    """
    aliased = among(sightings.c.alias, [seen.alias for seen in changed if seen.alias])
    by_alias = defaultdict(list)
    for seen in _by_place(tx.execute(sa.select(sightings).where(aliased))).values():
        by_alias[seen.alias].append(seen)
    # Entries within the same boundaries count alike, so one of them can stand for the rest.
    by_kind: defaultdict[str | None, dict[object, Sighting]] = defaultdict(dict)
    bounded = Boundaries(tx).bounded
    for seen in vanished:
        by_kind[seen.kind][*bounded(seen.lineage.split()), *_came_from(seen)] = seen
    return [
        (seen, by_alias[seen.alias] or (() if seen.place in known else by_kind[seen.kind].values()))
        for seen in changed
    ]


def _drop(tx: Transaction, places: Sequence[str]) -> None:
    """What is withheld stays so under its name, as it may be away only while an editor saves it."""
    gone = among(sightings.c.place, places)
    tx.execute(sightings.delete().where(gone, sightings.c.came_from.is_(None)))
    tx.execute(sightings.update().where(gone).values(kind=None, alias=None))


def _present(survey: Survey) -> dict[str, Sighting]:
    present, above = {}, cache(keys_of)
    for entry in survey.entries:
        place, *aliases = keys = keys_of(entry.refs)
        lineage = " ".join([*above(entry.within), *keys])
        present[place] = Sighting(place, lineage, next(iter(aliases), None), entry.kind)
    return present


def _came_from(seen: Sighting | None) -> Sequence[str]:
    return (seen and seen.came_from) or ()


def _by_place(rows: Iterable[sa.Row[Any]]) -> dict[str, Sighting]:
    return {row.place: Sighting(**row._asdict()) for row in rows}
