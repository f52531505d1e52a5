"""Conditions that select what belongs to a project. They check no audience."""

import sqlalchemy as sa

from brain.db import tables
from policies.projects import Project, ProjectScope

Condition = sa.ColumnElement[bool]


def connections(project: Project) -> Condition:
    return tables.connections.c.project == project.name


def sources(project: Project) -> Condition:
    """Whole sources: those of its connections, and those that name it as their client."""
    return tables.sources.c.project == project.name


def passages_elsewhere(project: Project) -> Condition:
    """Passages of other sources that count for this project alone."""
    return tables.passages.c.about == (project.id,)


def passages(project: Project) -> Condition:
    """Its own facts: its sources' passages that are about no other, and those from elsewhere."""
    held = tables.passages.c.source_id.in_(sa.select(tables.sources.c.id).where(sources(project)))
    return sa.or_(held & tables.passages.c.about.is_(None), passages_elsewhere(project))


def notes(project: Project) -> Condition:
    """Its own notes, without those that name other projects too."""
    columns = tables.notes.c
    return sa.or_(columns.project == project.name, columns.about == (project.id,))


def notes_in(scope: ProjectScope | None) -> Condition:
    """The notes that bear on a scope. Without one, all of them."""
    if scope is None:
        return sa.true()
    columns = tables.notes.c
    firms = [] if scope.exclusive else [columns.project.is_(None) & columns.about.is_(None)]
    named = (naming(tables.notes, project) for project in scope.projects)
    return sa.or_(columns.project.in_(scope.names), *named, *firms)


def naming(table: sa.Table, project: Project) -> Condition:
    """The passages or notes that count for a project by its name, alone or with others."""
    return ("," + sa.cast(table.c.about, sa.Text) + ",").contains(f",{project.id},")
