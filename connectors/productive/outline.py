"""The projects that connecting all of Productive would read, any of which can be left out."""

from connectors.productive.api import ProductiveApi
from connectors.productive.projects import ALL, Project, find_projects, number_in
from policies.connectors import PRODUCTIVE
from policies.errors import NotFoundError, RefusedError
from policies.reader import Connection, ConnectionPart, Outline


def outline(api: ProductiveApi, connection: Connection) -> Outline:
    parts = (_part(project) for project in _projects(api, connection))
    kept = [part for part in parts if not connection.skips(part.ref)]
    return Outline(sorted(kept, key=lambda part: part.name.casefold()))


def find_part(api: ProductiveApi, connection: Connection, given: str) -> ConnectionPart:
    """A project, by its number, its link or its name."""
    wanted = given.strip().casefold()
    if connection.target != ALL:
        raise NotFoundError("One project has no parts. Connect `all` to leave projects out.")
    projects = _projects(api, connection)
    found = [each for each in projects if each.id == number_in(given)] or [
        each for each in projects if wanted in (each.name.casefold(), each.title.casefold())
    ]
    if len(found) > 1:
        raise RefusedError(f"More than one project is called {given}. Give its number instead.")
    if not found:
        raise NotFoundError(f"Productive shows no project {given}. Give its number or its link.")
    return _part(found[0])


def _projects(api: ProductiveApi, connection: Connection) -> list[Project]:
    return list(find_projects(api, ALL).values()) if connection.target == ALL else []


def _part(project: Project) -> ConnectionPart:
    return ConnectionPart(PRODUCTIVE.ref(project.id), project.title)
