"""The projects that one reader may know of (rule 7).

A reader knows of a project through a channel, connection, source or canon note of it that they may
read. One that has no channel or connection yet is known to the audience that it was added for.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import connections, notes, project_channels, projects, sources
from brain.projects.mentions import Key, Matcher, key_of, without_legal_form
from policies.access import Clearance
from policies.errors import NotFoundError
from policies.labels import Audience
from policies.notes import State
from policies.projects import About, Project
from policies.text import digest, one_line

_CHOICES_NAMED = 5


@dataclass(frozen=True)
class Directory:
    """Projects by name, nickname, id and channel. Only `projects` may be shown to the reader."""

    projects: Sequence[Project] = ()
    in_use: Sequence[Project] = ()
    """Every project that anyone knows of. Texts are attributed to these."""
    stale: Sequence[int] = ()
    """The ids of the projects whose names have changed since texts were attributed."""

    def find(self, name: str) -> Project | None:
        """The project with this name or nickname, or else the only one whose name starts so."""
        if exact := same_name(self.projects, name):
            return exact
        begun = self._beginning(name)
        return begun[0] if len(begun) == 1 else None

    def get(self, name: str) -> Project:
        if project := self.find(name):
            return project
        if begun := self._beginning(name):
            choices = " or ".join(one_line(each.name, 80) for each in begun[:_CHOICES_NAMED])
            raise NotFoundError(f"Several projects begin that way. Do you mean {choices}?")
        raise no_such_project(name)

    def of_channel(self, channel: str | None) -> Project | None:
        return next((each for each in self.projects if channel in each.channels), None)

    def among(self, ids: Iterable[int]) -> tuple[Project, ...]:
        """Those of some projects that the reader knows of."""
        return tuple(self._by_id[each] for each in dict.fromkeys(ids) if each in self._by_id)

    def owners(self, about: About, home: str | None) -> tuple[str, ...]:
        """The names of the projects that a text counts for, as far as the reader can tell."""
        return tuple(each.name for each in self.among(about)) or ((home,) if home else ())

    def id_of(self, label: str | None) -> int | None:
        """The id for the `project` of a stored connection, source or note."""
        return self._ids.get(label or "")

    @cached_property
    def matcher(self) -> Matcher:
        """Finds the name of any project in use. Pass its results through `among`."""
        return matcher_of(self.in_use)

    def _beginning(self, name: str) -> list[Project]:
        key = key_of(name)
        return [each for each in self.projects if key and key_of(each.name)[: len(key)] == key]

    @cached_property
    def _by_id(self) -> dict[int, Project]:
        return {project.id: project for project in self.projects}

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {project.name: project.id for project in self.in_use}


def load(tx: Transaction, clearance: Clearance) -> Directory:
    """The projects that a clearance may know of, by name."""
    audiences = {"audiences": list(clearance.audiences)}
    rows = tx.execute(_ALL if clearance.unlimited else _KNOWN, audiences).all()
    channels = defaultdict(list)
    for channel, project_id, audience in tx.execute(_CHANNELS) if rows else ():
        if audience is None or clearance.allows(audience):
            channels[project_id].append(channel)
    in_use = {row.id: project_of(row, channels[row.id]) for row in rows if row.in_use}
    known = [in_use[row.id] for row in rows if row.known]
    return Directory(
        sorted(known, key=lambda project: project.name.casefold()),
        list(in_use.values()),
        [row.id for row in rows if row.attributed != fingerprint(in_use.get(row.id))],
    )


def project_of(row: sa.Row[Any], channels: Iterable[str] = ()) -> Project:
    return Project(row.id, row.name, tuple(row.aliases), tuple(channels), row.lead)


def fingerprint(project: Project | None) -> str | None:
    """What `projects.attributed` holds once texts have been attributed by these names."""
    return digest(*project.names) if project else None


def same_name(among: Sequence[Project], name: str) -> Project | None:
    """The project with a name or nickname. "Acme" is "Acme Ltd", but "Acme Inc" is not."""
    if verbatim := next((project for project in among if project.name == name), None):
        return verbatim
    key, spoken = _keys(name)
    keys = [(project, _keys(each)) for project in among for each in project.names if key]
    exact = {project for project, (full, _) in keys if full == key}
    found = exact or {project for project, (full, short) in keys if key == short or spoken == full}
    return found.pop() if len(found) == 1 else None


def no_such_project(name: str) -> NotFoundError:
    return NotFoundError(f"There is no project called {one_line(name, 80)}.")


def matcher_of(among: Iterable[Project]) -> Matcher:
    return _matcher(tuple((name, each.id) for each in among for name in each.names))


_matcher = lru_cache(maxsize=8)(Matcher)


@lru_cache(maxsize=8_192)
def _keys(name: str) -> tuple[Key, Key]:
    return key_of(name), key_of(without_legal_form(name))


def _known(*, to_anyone: bool) -> sa.ColumnElement[bool]:
    def readable(audience: sa.ColumnElement[Audience]) -> sa.ColumnElement[bool]:
        if to_anyone:
            return audience.is_not(None)
        return audience.in_(sa.bindparam("audiences", expanding=True, type_=audience.type))

    name, channel = projects.c.name, project_channels.c
    connection = sa.exists().where(connections.c.connected, readable(connections.c.audience))
    held = sa.exists().where(sources.c.project == name, sources.c.live)
    held = held.where(sources.c.connection_id == connections.c.id).correlate_except(sources)
    channels = sa.exists().where(channel.project_id == projects.c.id)
    note = sa.exists().where(notes.c.project == name, notes.c.state == State.CANON)
    placed = sa.or_(
        channels.where(channel.audience.is_not(None)),
        sa.exists().where(connections.c.connected, connections.c.project == name),
    )
    return sa.or_(
        channels if to_anyone else channels.where(readable(channel.audience)),
        connection.where(connections.c.project == name),
        sa.and_(readable(projects.c.added_for), ~placed),
        note.where(readable(notes.c.audience)),
        connection.where(held),
    )


_IN_USE = sa.select(projects, _known(to_anyone=True).label("in_use")).order_by(projects.c.id)
_ALL = _IN_USE.add_columns(_known(to_anyone=True).label("known"))
_KNOWN = _IN_USE.add_columns(_known(to_anyone=False).label("known"))
_CHANNELS = sa.select(*project_channels.c["channel", "project_id", "audience"]).order_by("channel")
