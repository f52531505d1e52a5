"""The projects that a connection covers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from connectors.productive.api import ProductiveApi
from connectors.productive.records import Record
from policies.connectors import PRODUCTIVE
from policies.errors import NotFoundError, SaysoError
from policies.labels import Audience
from policies.reader import Connection
from policies.text import counted

ALL = "all"
PROJECT_FIELDS = {
    "fields[projects]": "name,project_type_id,archived_at,company",
    "fields[companies]": "name",
}

_CLIENT_PROJECT = 2
_FIELDS = {**PROJECT_FIELDS, "include": "company"}
_ACTIVE_OR_ARCHIVED = {
    "filter[$op]": "or",
    "filter[0][status][eq][]": "1",
    "filter[1][status][eq][]": "2",
}
_TARGET = re.compile(r"(?:https://app\.productive\.io/\S*?projects/)?([0-9]{1,18})(?:[/?#]\S*)?")


@dataclass(frozen=True, slots=True)
class Project:
    """A project, with the names that label its evidence."""

    id: str
    name: str
    client: str | None
    archived: bool
    url: str

    @property
    def title(self) -> str:
        return f"{self.name} ({self.client})" if self.client else self.name


def describe(
    api: ProductiveApi, target: str, audience: Audience, project: str | None = None
) -> Connection:
    """Check the credential and name what connecting `target`, a project or "all", would read."""
    target = _parse_target(target)
    found = list(find_projects(api, target).values())
    if not found:
        raise unseen(target)
    if target == ALL:
        what = f"all projects ({counted(len(found), 'project')} when connected)"
    else:
        what = found[0].title
    return Connection(PRODUCTIVE.name, target, f"Tasks and docs of {what}", audience, project)


def find_projects(
    api: ProductiveApi, target: str, expected: Iterable[str] = (), tasks: Iterable[Record] = ()
) -> dict[str, Project]:
    """The visible projects by id. An `expected` one is missing only if Productive denies it.

    A target that came with one of these `tasks` needs no request of its own.
    """
    included = (task.one("project") for task in tasks)
    records = {one.id: one for one in included if one and one.id == target and one.get("name")}
    if target == ALL:
        listed = api.every("projects", _FIELDS | _ACTIVE_OR_ARCHIVED, by_cursor=False)
        records = {record.id: record for record in listed}
    # A stored task may still name the project that it came from, which is not this target's.
    for project_id in sorted({*(expected if target == ALL else [target])} - {*records}):
        if record := api.find("projects", project_id, _FIELDS):
            records[project_id] = record
        else:
            api.check()  # a refusal speaks of the project only while the credential works
    return {key: _project(record, api.org_id) for key, record in records.items()}


def unseen(target: str) -> NotFoundError:
    """The error for a target that the token cannot see."""
    what = "any project" if target == ALL else f"project {target}"
    return NotFoundError(
        f"Productive does not show {what} to this token. Check that it exists, and add the "
        "token's user to it."
    )


def number_in(text: str) -> str | None:
    """The id of the project that a number or an address stands for."""
    found = _TARGET.fullmatch(text.strip())
    return str(int(found[1])) if found else None


def _parse_target(text: str) -> str:
    if text.strip().lower() == ALL:
        return ALL
    if number := number_in(text):
        return number
    raise SaysoError('Give a Productive project\'s number or address, or "all".')


def _project(record: Record, org_id: str) -> Project:
    # An internal project's company is the agency itself.
    company = record.one("company") if record.get("project_type_id") == _CLIENT_PROJECT else None
    return Project(
        id=record.id,
        name=record.text("name"),
        client=(company and company.text("name")) or None,
        archived=bool(record.get("archived_at")),
        url=f"https://app.productive.io/{org_id}/projects/{record.id}",
    )
