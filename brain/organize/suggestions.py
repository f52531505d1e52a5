"""Channels, connections and pages that seem to belong to a project. A person decides (rule 8)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache, partial
from typing import Any

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import connections, passages, projects, sources
from brain.evidence import labelling
from brain.notes.filing import known_projects
from brain.projects import directory, registry
from brain.projects.directory import Directory
from brain.projects.mentions import is_distinctive, key_of, without_legal_form
from policies.access import Actor, Clearance, clearance_of
from policies.errors import NotFoundError
from policies.evidence import Form
from policies.projects import About, Project
from policies.recall.query import STOP_WORDS

_MIN_PASSAGES = 5
_DOMINANT_SHARE = 0.8
_ARTICLES = STOP_WORDS | {"de", "het", "der", "die", "das", "le", "la", "el", "&"}
_UNFILED = sources.c.project.is_(None)
_SIZES = (
    sa.select(*passages.c["source_id", "about"], sa.func.count().label("size"))
    .where(passages.c.live)
    .group_by(*passages.c["source_id", "live", "about"])  # In the index's order, to spare a sort.
)

_Counts = Counter[int | None]
"""How many passages count for each project alone. The rest are under None."""


class Place(StrEnum):
    CHANNEL = auto()
    CONNECTION = auto()
    PAGE = auto()


_MIN_SHARE = {Place.CHANNEL: 0.3, Place.CONNECTION: 0.8, Place.PAGE: 0.6}
"""How much of a place must be about a project. Even in a client's channel, few messages say so."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    """That a place belongs to a project. `row_id` is its connection's id, or a page's source's."""

    project: Project
    place: Place
    row_id: int
    target: str
    """A channel's id, a connection's target or a page's ref."""
    title: str
    reason: str

    @property
    def id(self) -> str:
        """Buttons hold this, since it gives no name away."""
        return f"{self.place}-{self.row_id}-{self.project.id}"

    def as_json(self) -> dict[str, str]:
        named = {name: getattr(self, name) for name in ("id", "place", "target", "title", "reason")}
        return named | {"project": self.project.name}


def listed(brain: Brain, clearance: Clearance) -> list[Suggestion]:
    """The open suggestions about places that a reader may read, by project."""
    known_projects(brain, clearance)
    with brain.db.read() as tx:
        return _open(tx, clearance)


def accept(brain: Brain, ids: Sequence[str], actor: Actor) -> list[Suggestion]:
    """Give each suggested place to its project."""
    known_projects(brain, actor.clearance)
    with brain.db.write() as tx:
        chosen = _chosen(tx, ids, actor.clearance)
        for each in chosen:
            if each.place is Place.PAGE:
                labelling.pin_sources(tx, sources.c.id == each.row_id, each.project.name)
            elif each.place is Place.CONNECTION:
                labelling.label_connection(tx, each.row_id, each.project.name)
            else:
                its_audience = sa.select(connections.c.audience).filter_by(id=each.row_id)
                audience = tx.execute(its_audience).scalar()
                labelling.label_channel(tx, each.target, each.project.name, audience)
    return chosen


def dismiss(brain: Brain, ids: Sequence[str], actor: Actor) -> list[Suggestion]:
    """Turn suggestions down, so that they are not made again."""
    known_projects(brain, actor.clearance)
    with brain.db.write() as tx:
        chosen = _chosen(tx, ids, actor.clearance)
        for each in chosen:
            earlier = tx.execute(sa.select(projects.c.dismissed).filter_by(id=each.project.id))
            registry.update(tx, each.project, dismissed=[*(earlier.scalar() or ()), each.id])
    return chosen


def _chosen(tx: Transaction, ids: Sequence[str], clearance: Clearance) -> list[Suggestion]:
    by_id = {each.id: each for each in _open(tx, clearance)}
    if not by_id.keys() >= set(ids):
        raise NotFoundError("That suggestion is not open, so nothing changed.")
    return [by_id[each] for each in dict.fromkeys(ids)]


def _open(tx: Transaction, clearance: Clearance) -> list[Suggestion]:
    dismissed = {
        key for keys in tx.execute(sa.select(projects.c.dismissed)).scalars() for key in keys or ()
    }
    found = [each for each in _suggest(tx, clearance) if each.id not in dismissed]
    return sorted(found, key=lambda each: (each.project.name.casefold(), each.place, each.title))


def _suggest(tx: Transaction, clearance: Clearance) -> Iterator[Suggestion]:
    """A place is offered only to projects that all its readers know of, so none is given away."""
    known_to = cache(partial(directory.load, tx))
    unfiled = sa.select(*connections.c["id", "name", "target", "channel", "audience"])
    unfiled = unfiled.where(connections.c.connected, connections.c.project.is_(None))
    totals, pages = _totals(tx), _pages(tx)
    for row in tx.execute(unfiled).all():
        if not clearance.allows(row.audience):
            continue
        known = known_to(clearance_of(row.audience))
        place = Place.CHANNEL if row.channel else Place.CONNECTION
        suggest = partial(Suggestion, place=place, row_id=row.id, target=row.target, title=row.name)
        if project := _named_in(row.name, known):
            yield suggest(project, reason="its name matches")
        elif found := _dominant(totals[row.id], known, _MIN_PASSAGES, _MIN_SHARE[place]):
            yield suggest(found[0], reason=found[1])
        for page in pages[row.id].values():
            if found := _dominant(page.counts, known, 1, _MIN_SHARE[Place.PAGE]):
                row_id, ref, title = page.row.id, page.row.ref, page.row.title
                yield Suggestion(found[0], Place.PAGE, row_id, ref, title, found[1])


@dataclass(frozen=True, slots=True)
class _Page:
    row: sa.Row[Any]
    counts: _Counts


def _totals(tx: Transaction) -> Mapping[int, _Counts]:
    """The counts of the sources that have no project, by their connection's id."""
    sized = _SIZES.subquery()
    columns = sources.c.connection_id, sized.c.about
    query = sa.select(*columns, sa.func.sum(sized.c.size)).join_from(sources, sized)
    found: dict[int, _Counts] = defaultdict(Counter)
    for connection_id, about, size in tx.execute(query.where(_UNFILED).group_by(*columns)):
        found[connection_id][_alone(about)] += int(size)
    return found


def _pages(tx: Transaction) -> Mapping[int, dict[int, _Page]]:
    """The pages that name a project but have none, by their connection's id and their own."""
    naming = sa.exists().where(
        passages.c.source_id == sources.c.id, passages.c.live, passages.c.about.is_not(None)
    )
    wanted = sa.select(sources.c.id).where(_UNFILED, sources.c.form != Form.CHAT, naming)
    sized = _SIZES.where(passages.c.source_id.in_(wanted.correlate(None))).subquery()
    query = sa.select(*sources.c["id", "connection_id", "ref", "title"], *sized.c["about", "size"])
    found: dict[int, dict[int, _Page]] = defaultdict(dict)
    for row in tx.execute(query.join_from(sources, sized).order_by(sources.c.id)):
        page = found[row.connection_id].setdefault(row.id, _Page(row, Counter()))
        page.counts[_alone(row.about)] += row.size
    return found


def _alone(about: About) -> int | None:
    return about[0] if len(about) == 1 else None


def _dominant(
    counts: _Counts, known: Directory, at_least: int, share: float
) -> tuple[Project, str] | None:
    """The project that enough of a place is about, with hardly any other, and why."""
    named = known.among(each for each, _ in counts.most_common() if each)
    if not named:
        return None
    count, total = counts[named[0].id], counts.total()
    needed = max(at_least, share * total, _DOMINANT_SHARE * sum(counts[p.id] for p in named))
    return (named[0], f"{count / total:.0%} of it is about them") if count >= needed else None


def _named_in(title: str, known: Directory) -> Project | None:
    """The one project whose name a title holds, or else a telling word of its name."""
    words = set(key_of(title))
    names = [
        (project, set(key_of(without_legal_form(name))) - _ARTICLES)
        for project in known.projects
        for name in project.names
    ]
    whole = {project: len(name) for project, name in names if name and name <= words}
    found = {project for project, size in whole.items() if size == max(whole.values())} or {
        project for project, name in names if any(map(is_distinctive, name & words))
    }
    return found.pop() if len(found) == 1 else None
