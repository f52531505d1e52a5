"""Writing projects' rows. A stored `project` label is always the name of one of them."""

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import project_channels, projects
from brain.projects import directory
from brain.projects.mentions import key_of
from policies.access import OPERATOR, Clearance
from policies.errors import RefusedError
from policies.labels import Audience
from policies.notes import MAX_PROJECT_CHARACTERS
from policies.projects import Project

UNAVAILABLE = "That name cannot be used for a project. Choose another."
"""It gives no reason, because the reason is a project that the person may not know of."""


def every_project(tx: Transaction) -> list[Project]:
    """Every row, whether or not it is in use, without channels."""
    return [directory.project_of(row) for row in tx.execute(sa.select(projects))]


def lookup(tx: Transaction, name: str) -> Project | None:
    return directory.same_name(every_project(tx), name)


def appointed_lead(tx: Transaction, label: str | None) -> str | None:
    """The id of a project's lead, if whoever named them had the right to forget its notes.

    Any member may name a project's first lead, and cannot give that right away by doing so.
    """
    lead = sa.select(projects.c.lead).where(projects.c.name == label, projects.c.lead_appointed)
    return tx.execute(lead).scalar()


def spelling(tx: Transaction, name: str, clearance: Clearance = OPERATOR) -> str | None:
    """The label to store for a name that someone gave. A hidden nickname must not give it away."""
    project = lookup(tx, name)
    if project is None:
        return " ".join(name.split()) if key_of(name) else None
    if key_of(name) != key_of(project.name) and not clearance.unlimited:
        known = directory.load(tx, clearance)
        if known.id_of(project.name) and not known.among([project.id]):
            raise RefusedError(UNAVAILABLE)
    return project.name


def label(tx: Transaction, name: str | None) -> str | None:
    """The label to store for a name or nickname. A new name becomes a project."""
    return ensure(tx, name).name if name and key_of(name) else None


def ensure(tx: Transaction, name: str) -> Project:
    tidy = " ".join(name.split())
    if project := lookup(tx, name) or lookup(tx, tidy):
        return project
    check_length(tidy)
    row = {"name": tidy, "aliases": []}
    return directory.project_of(tx.execute(projects.insert().returning(projects), row).one())


def check_length(name: str) -> None:
    if len(name) > MAX_PROJECT_CHARACTERS:
        raise RefusedError(f"A project's name holds at most {MAX_PROJECT_CHARACTERS} characters.")


def update(tx: Transaction, project: Project, **columns: object) -> None:
    tx.execute(projects.update().where(projects.c.id == project.id).values(columns))


def channel_label(tx: Transaction, channel: str | None) -> str | None:
    """The name of a channel's project, whoever may know of it."""
    named = sa.select(projects.c.name).join(project_channels)
    return tx.execute(named.where(project_channels.c.channel == channel)).scalar()


def assign_channel(
    tx: Transaction, channel: str, name: str | None, audience: Audience | None
) -> None:
    """Give a channel to a project, or to none. `audience` is None if the channel is unknown."""
    tx.execute(project_channels.delete().where(project_channels.c.channel == channel))
    if name:
        row = {"channel": channel, "project_id": ensure(tx, name).id, "audience": audience}
        tx.execute(project_channels.insert(), row)


def follow_channel(tx: Transaction, channel: str, audience: Audience) -> None:
    """A channel has this audience now, which decides who knows of its project through it."""
    its_row = project_channels.c.channel == channel
    tx.execute(project_channels.update().where(its_row).values(audience=audience))


def change_channel_id(tx: Transaction, old: str, new: str) -> None:
    column = project_channels.c
    row = tx.execute(sa.select(project_channels).where(column.channel == old)).first()
    if row and not channel_label(tx, new):
        audience = Audience.channel(new) if row.audience == Audience.channel(old) else row.audience
        moved = project_channels.update().values(channel=new, audience=audience)
        tx.execute(moved.where(column.channel == old))
    added = projects.c.added_for == Audience.channel(old)
    tx.execute(projects.update().where(added).values(added_for=Audience.channel(new)))
