"""Which slots a reader may see and a question asks for. SQL checks again at the fetch."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from brain.db.database import Transaction
from brain.db.tables import citations, connections, passages, sources
from brain.search.index.catalog import Catalog, Mask, code
from brain.search.index.documents import DocumentType
from policies.access import Clearance
from policies.labels import Audience
from policies.projects import ProjectScope
from policies.recall.query import Filters, name_key


class ConnectionRow(NamedTuple):
    """The columns of a connection that search needs. A question names one with `in:`."""

    id: int
    audience: Audience
    name: str
    target: str
    connector: str
    project: str | None
    intake: str

    @property
    def handles(self) -> set[str]:
        """What `in:` may call it. An export answers to the name of its service."""
        return {_key(self.name), _key(self.target), self.connector.removesuffix("-export")}


_CONNECTED = sa.select(*connections.c[ConnectionRow._fields]).where(connections.c.connected)
_ME = "me"
_key = lru_cache(maxsize=16_384)(name_key)


@dataclass
class Scope:
    """A hit must be `wanted`. Whatever is `visible` may lend it context."""

    places: Sequence[ConnectionRow]
    visible: Mask
    wanted: Mask
    projects: ProjectScope | None = None

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.visible))

    def of_project(self, catalog: Catalog, slots: NDArray[np.intp]) -> Mask:
        """Which wanted slots belong to a project that the question is about, not to the firm."""
        owned = (catalog["project"][slots] != 0) | (catalog["about"][slots, 0] != 0)
        return np.asarray(owned & (self.projects is not None))

    def connections_named(self, words: Sequence[str]) -> Sequence[int]:
        return self._by_word.get(" ".join(words), ())

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        ids = defaultdict(list)
        for place in self.places:
            for name in {_key(place.name), *_key(f"{place.name} {place.project or ''}").split()}:
                ids[name].append(place.id)
        return ids


def scope(tx: Transaction, catalog: Catalog, clearance: Clearance, filters: Filters) -> Scope:
    """Live passages of connections that the clearance allows, and approved notes that it allows."""
    # Read for each question, because the index is not told when a connection's audience changes.
    connected = map(ConnectionRow._make, tx.execute(_CONNECTED).all())
    places = [place for place in connected if clearance.allows(place.audience)]
    visible = _in(catalog, places) & (catalog["sort"] != DocumentType.GONE)
    approved = (catalog["sort"] == DocumentType.CANON) | (catalog["sort"] == DocumentType.FORMER)
    visible |= _readable(catalog, clearance, approved)
    if _ME in filters.speakers:
        own = [audience.id for audience in clearance.audiences if audience.scope == "person"]
        filters = replace(filters, speakers=(*filters.speakers, *own))
    return Scope(
        places, visible, _filtered(tx, catalog, places, filters, visible.copy()), filters.scope
    )


def comparable_notes(catalog: Catalog, clearance: Clearance, project: str | None) -> Mask:
    """Canon and waiting notes of exactly one project, or of none."""
    current = (catalog["sort"] == DocumentType.CANON) | (catalog["sort"] == DocumentType.WAITING)
    return _readable(catalog, clearance, current & (catalog["project"] == code(project)))


def _filtered(
    tx: Transaction, catalog: Catalog, places: Sequence[ConnectionRow], filters: Filters, mask: Mask
) -> Mask:
    """Only readable places can be named, so a hidden one is as unknown as a made-up one."""
    if filters.places:
        wanted = set(filters.places)
        named = [place for place in places if wanted & place.handles]
        mask &= _in(catalog, named) | np.isin(catalog["key"], _notes_citing(tx, named))
    if filters.speakers:
        mask &= _coded(catalog["names"], filters.speakers).any(axis=1)
    if filters.scope:
        mask &= _in_scope(catalog, filters.scope)
    if filters.intakes:
        named = [place for place in places if place.intake in filters.intakes]
        mask &= _coded(catalog["intake"], filters.intakes) | _in(catalog, named)
    if filters.provenances:
        mask &= _coded(catalog["provenance"], filters.provenances)
    if filters.since:
        mask &= catalog["at"] >= filters.since.timestamp()
    if filters.until:
        mask &= catalog["at"] < filters.until.timestamp()
    return mask


def _in_scope(catalog: Catalog, scope: ProjectScope) -> Mask:
    """A text counts for the projects that it is about or, if there are none, for its place's."""
    labels = scope.names if scope.exclusive else (*scope.names, None)
    mask = _coded(catalog["project"], labels)
    about = catalog["about"]
    attributed = np.flatnonzero(about[:, 0] != 0)
    wanted = [*(project.id for project in scope.projects), *scope.hidden]
    mask[attributed] = np.isin(about[attributed], wanted, kind="sort").any(axis=1)
    return mask


def _readable(catalog: Catalog, clearance: Clearance, notes: Mask) -> Mask:
    if not clearance.unlimited and len(slots := np.flatnonzero(notes)):
        notes[slots] = _coded(catalog["audience"][slots], clearance.audiences)
    return notes


def _in(catalog: Catalog, places: Sequence[ConnectionRow]) -> Mask:
    ids = [place.id for place in places]
    table = np.zeros(max(ids, default=0) + 2, dtype=np.bool_)
    table[ids] = True
    return table.take(catalog["connection"], mode="clip")


def _coded(column: Any, names: Iterable[object]) -> Mask:
    return np.isin(column, np.array([code(name) for name in names], dtype=column.dtype))


def _notes_citing(tx: Transaction, places: Sequence[ConnectionRow]) -> Sequence[int]:
    """A note is "in" the places that its evidence comes from."""
    cited = sa.select(passages.c.id).join(sources).where(passages.c.ref == citations.c.ref)
    there = cited.where(sources.c.connection_id.in_([place.id for place in places]))
    return tx.execute(sa.select(-citations.c.note_id).where(there.exists())).scalars().all()
