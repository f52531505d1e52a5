"""Adding, listing, renaming and merging projects. Notes are refiled, and keep their bytes."""

import re
from collections.abc import Iterable, Mapping, Sequence

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.evidence import labelling
from brain.notes import ledger
from brain.notes.filing import known_projects
from brain.projects import belongings, directory, registry
from brain.projects.mentions import key_of
from brain.redaction import redact
from policies.access import Actor, Clearance, clearance_of, may_destroy, may_manage_project
from policies.errors import RefusedError, SaysoError
from policies.labels import TEAM, Audience
from policies.projects import Project

MAX_ALIASES = 100

_CHANNEL_ID = re.compile(r"[CG][A-Z0-9_]+")
_USER_ID = re.compile(r"[UW][A-Z0-9_]+")


def listed(brain: Brain, clearance: Clearance) -> Sequence[Project]:
    """The projects that a reader knows of, by name."""
    return known_projects(brain, clearance).projects


def add(
    brain: Brain,
    name: str,
    actor: Actor,
    *,
    aliases: Iterable[str] = (),
    channels: Mapping[str, Audience | None] | None = None,
    lead: str | None = None,
    audience: Audience = TEAM,
) -> Project:
    """Add a project, or add more to one. A channel that had another project moves to this one.

    `channels` gives each channel's audience, if the caller knows it. `audience` is who knows of
    the project until it has a channel or connection.
    """
    name, nicknames = checked_name(name), [checked_name(alias) for alias in aliases]
    if lead is not None and not _USER_ID.fullmatch(lead):
        raise SaysoError(f"{lead!r} is not a Slack user id. Use one such as U0123ABCD.")
    with brain.db.write() as tx:
        project = registry.ensure(tx, name)
        known = directory.load(tx, actor.clearance)
        if not known.id_of(project.name):
            registry.update(tx, project, added_for=audience)
            _set_names(tx, project, name, project.aliases)
        elif not known.among([project.id]):
            raise RefusedError(registry.UNAVAILABLE)
        elif audience == TEAM and actor.clearance.unlimited:
            _keep_public(tx, project)
        for alias in nicknames:
            project = _claim(tx, registry.ensure(tx, name), alias, actor)
            _set_names(tx, project, project.name, [*project.aliases, alias])
        if lead:
            _set_lead(brain, tx, project, lead, actor)
        for channel, readers in (channels or {}).items():
            _assign_channel(tx, channel, registry.label(tx, name), readers, actor)
    return _current(brain, project, actor)


def remove(
    brain: Brain,
    name: str,
    actor: Actor,
    *,
    aliases: Iterable[str] = (),
    channels: Iterable[str] = (),
    pages: Iterable[str] = (),
    lead: bool = False,
) -> Project:
    """Take nicknames, channels, pages or the lead from a project. What they filed goes back."""
    with brain.db.write() as tx:
        project = _exactly(tx, name, actor)
        _check_in_charge(brain, project, actor)
        kept = {key_of(alias): alias for alias in project.aliases}
        for alias in aliases:
            if kept.pop(key_of(alias), None) is None:
                raise SaysoError(f"{alias} is not a nickname of {project.name}.")
        registry.update(tx, project, aliases=[*kept.values()], lead=None if lead else project.lead)
        for channel in channels:
            if channel not in project.channels:
                raise SaysoError(f"{channel} is not a channel of {project.name}.")
            _assign_channel(tx, channel, None, None, actor)
        for ref in pages:
            pinned = sa.and_(tables.sources.c.ref == ref, tables.sources.c.pinned)
            if not tx.execute(
                sa.select(sa.exists().where(pinned, belongings.sources(project)))
            ).scalar():
                raise SaysoError(f"{ref} is not a page that was given to {project.name}.")
            labelling.pin_sources(tx, pinned, None)
    return _current(brain, project, actor)


def rename(brain: Brain, old: str, new: str, actor: Actor) -> Project:
    """Give a project a new name. The old one stays as a nickname."""
    new = checked_name(new)
    with brain.db.write() as tx:
        project = _claim(tx, _exactly(tx, old, actor), new, actor)
        _check_in_charge(brain, project, actor)
        _set_names(tx, project, new, project.names)
    return _current(brain, project, actor)


def plan_merge(brain: Brain, name: str, into: str, actor: Actor) -> tuple[Project, Project]:
    """The project that `merge` would move, and the one that it would keep."""
    with brain.db.read() as tx:
        return _mergeable(brain, tx, name, into, actor)


def merge(brain: Brain, name: str, into: str, actor: Actor) -> Project:
    """Move all of one project into another, which gains its names as nicknames."""
    with brain.db.write() as tx:
        merged, kept = _mergeable(brain, tx, name, into, actor)
        _absorb(tx, merged, kept)
        _set_names(tx, kept, kept.name, [*kept.aliases, *merged.names])
    return _current(brain, kept, actor)


def checked_name(name: str) -> str:
    """A name fit to store, or an error that says what is wrong with it."""
    registry.check_length(name)
    name = " ".join(name.split())
    if not key_of(name):
        raise SaysoError("A project's name needs a letter or a digit.")
    if "://" in name or redact(name) != name:
        raise RefusedError("A project's name cannot be a link or hold a secret.")
    return name


def _exactly(tx: Transaction, name: str, actor: Actor) -> Project:
    """A change needs a whole name, where a question may give only its first words."""
    if project := directory.same_name(directory.load(tx, actor.clearance).projects, name):
        return project
    raise directory.no_such_project(name)


def _check_in_charge(brain: Brain, project: Project, actor: Actor) -> None:
    if not may_manage_project(actor, project.lead, brain.reviewers):
        raise RefusedError(f"Only the lead of {project.name}, a reviewer or an admin can do that.")


def _set_lead(brain: Brain, tx: Transaction, project: Project, lead: str, actor: Actor) -> None:
    """Naming the same lead again may appoint them, and never takes that away."""
    appoints = may_destroy(
        actor, TEAM, [registry.appointed_lead(tx, project.name)], brain.reviewers
    )
    if appoints or lead != project.lead:
        _check_in_charge(brain, project, actor)
        registry.update(tx, project, lead=lead, lead_appointed=appoints)


def _mergeable(
    brain: Brain, tx: Transaction, name: str, into: str, actor: Actor
) -> tuple[Project, Project]:
    merged, kept = _exactly(tx, name, actor), _exactly(tx, into, actor)
    if merged.id == kept.id:
        raise RefusedError(f"{name} and {into} are the same project already.")
    _check_in_charge(brain, merged, actor)
    public = directory.load(tx, clearance_of(TEAM)).among([merged.id, kept.id])
    if len(public) < 2 and not actor.clearance.unlimited:
        raise RefusedError(
            "The whole team does not know of both, so merging could give one away. "
            "The operator can merge them with `sayso project merge`."
        )
    return merged, kept


def _current(brain: Brain, project: Project, actor: Actor) -> Project:
    """The project as it is now. If the actor took away all that they knew it by, just its name."""
    found = known_projects(brain, actor.clearance).among([project.id])
    return found[0] if found else Project(project.id, project.name)


def _keep_public(tx: Transaction, project: Project) -> None:
    """Only a project that the team knows of already may outlive the notes that it came from."""
    if directory.load(tx, clearance_of(TEAM)).among([project.id]):
        registry.update(tx, project, added_for=TEAM)


def _claim(tx: Transaction, project: Project, name: str, actor: Actor) -> Project:
    """Make sure that no other project has a name. One that is no longer in use gives it up."""
    others = [each for each in registry.every_project(tx) if each.id != project.id]
    other = directory.same_name(others, name)
    if other is None:
        return project
    known = directory.load(tx, actor.clearance)
    if known.among([other.id]):
        raise RefusedError(
            f"{name} already means {other.name}. If they are one project, merge them."
        )
    if known.id_of(other.name):
        raise RefusedError(registry.UNAVAILABLE)
    _absorb(tx, other, project)
    return project


def _set_names(tx: Transaction, project: Project, name: str, aliases: Iterable[str]) -> None:
    distinct: dict[tuple[str, ...], str] = {}
    for each in (name, *aliases):
        distinct.setdefault(key_of(each), each)
    if len(distinct) > MAX_ALIASES + 1:
        raise RefusedError(f"A project may have {MAX_ALIASES} nicknames. Remove some first.")
    registry.update(tx, project, name=name, aliases=[*distinct.values()][1:])
    if name != project.name:
        _relabel(tx, project.name, name)


def _absorb(tx: Transaction, merged: Project, kept: Project) -> None:
    """Move what one project holds to another, and delete it."""
    projects, channels = tables.projects, tables.project_channels
    moved = channels.update().where(channels.c.project_id == merged.id)
    tx.execute(moved.values(project_id=kept.id))
    for table in (tables.passages, tables.notes):
        for about in tx.execute(sa.select(table.c.about).distinct()).scalars().all():
            if merged.id in about:
                both = tuple(sorted({kept.id, *about} - {merged.id}))
                tx.execute(table.update().where(table.c.about == about).values(about=both))
    labelling.reindex(tx, belongings.naming(tables.passages, kept))
    naming = sa.select(tables.notes.c.id).where(belongings.naming(tables.notes, kept))
    ledger.update(tx, tx.execute(naming).scalars().all())
    deleted = projects.delete().where(projects.c.id == merged.id).returning(projects.c.added_for)
    added_for = sa.literal(tx.execute(deleted).scalar(), projects.c.added_for.type)
    added_for_either = sa.func.coalesce(projects.c.added_for, added_for)
    registry.update(tx, kept, added_for=added_for_either)
    if not kept.lead:
        registry.update(tx, kept, lead=merged.lead, lead_appointed=False)
    _relabel(tx, merged.name, kept.name)


def _relabel(tx: Transaction, old: str, new: str) -> None:
    held = sa.select(tables.sources.c.id).where(tables.sources.c.project == old)
    labelling.reindex(tx, tables.passages.c.source_id.in_(held))
    for table in (tables.connections, tables.sources):
        tx.execute(table.update().where(table.c.project == old).values(project=new))
    filed = sa.select(tables.notes.c.id).where(tables.notes.c.project == old)
    ledger.update(tx, tx.execute(filed).scalars().all(), project=new)


def _assign_channel(
    tx: Transaction, channel: str, name: str | None, audience: Audience | None, actor: Actor
) -> None:
    if not _CHANNEL_ID.fullmatch(channel):
        raise SaysoError(f"{channel!r} is not a Slack channel id. Use one such as C0123ABCD.")
    stored = sa.select(tables.connections.c.audience).where(tables.connections.c.channel == channel)
    audience = tx.execute(stored).scalar() or audience
    if audience and not actor.clearance.allows(audience):
        raise RefusedError("Only someone in a private channel can give it to a project.")
    labelling.label_channel(tx, channel, name, audience)
