"""A task's status, as the last line of its status passage says it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

_NOBODY, _NO_DATE = "nobody", "no date"
_LINE = re.compile(
    r"(?P<title>.*)\nStatus: (?P<status>.*)\. Assignee: (?P<assignee>.*)\. Due: (?P<due>.*)\.", re.S
)


@dataclass(frozen=True, slots=True)
class TaskStatus:
    title: str
    status: str
    """ "open" or "closed", or a step of the team's workflow with one of those in brackets."""
    assignee: str | None
    due: date | None

    @property
    def is_open(self) -> bool:
        return not self.status.lower().endswith(("closed", "(closed)"))

    def is_overdue(self, today: date) -> bool:
        return self.is_open and self.due is not None and self.due < today


def status_line(status: str, assignee: str | None, due: str | None) -> str:
    return f"Status: {status}. Assignee: {assignee or _NOBODY}. Due: {due or _NO_DATE}."


def read_status(text: str) -> TaskStatus | None:
    """Read a title with a `status_line` under it."""
    if not (found := _LINE.fullmatch(text)):
        return None
    due = None
    with suppress(ValueError):
        due = date.fromisoformat(found["due"])
    assignee = None if found["assignee"] == _NOBODY else found["assignee"]
    return TaskStatus(found["title"], found["status"], assignee, due)
