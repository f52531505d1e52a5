"""The lines of a brief that come from open tasks, and the evidence that any line may draw on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import connections, passages, sources
from brain.evidence import snapshots
from brain.projects import belongings
from brain.projects.directory import Directory
from policies.access import Clearance
from policies.briefs.brief import BriefLine
from policies.evidence import Form, PassageKind
from policies.projects import Project
from policies.recall.hits import Hit
from policies.tasks import TaskStatus, read_status

MOST_TASKS = 500


@dataclass(frozen=True, slots=True)
class OpenTasks:
    """The soonest due come first, so the overdue lead. The counts include any past `lines`."""

    lines: Sequence[BriefLine]
    open: int
    overdue: int
    wanted: int
    """How many of the open ones were asked for."""
    read_at: datetime | None

    @property
    def freshness(self) -> str:
        """The end of a sentence that counts them."""
        return f", as last read on {self.read_at:%Y-%m-%d at %H:%M} UTC" if self.read_at else ""


def open_tasks(
    tx: Transaction,
    projects: Sequence[Project],
    clearance: Clearance,
    known: Directory,
    is_wanted: Callable[[TaskStatus], bool] = lambda _: True,
) -> OpenTasks | None:
    """Of some projects, or else of all. None if the reader can see no task of theirs at all."""
    ours = [belongings.sources(each) | belongings.naming(passages, each) for each in projects]
    tasks = sources.c.id.in_(sa.select(sources.c.id).where(sources.c.form == Form.TASK))
    query = readable(clearance, passages.c.id, passages.c.text, connections.c.succeeded_at)
    query = query.where(
        tasks, passages.c.kind == PassageKind.STATUS, sa.or_(*ours) if ours else sa.true()
    )
    if not (rows := tx.execute(query).all()):
        return None
    found = {row.id: task for row in rows if (task := read_status(row.text)) and task.is_open}
    wanted = [number for number, task in found.items() if is_wanted(task)]
    first = sorted(wanted, key=lambda number: (found[number].due or date.max, number))[:MOST_TASKS]
    hits, today = snapshots.load(tx, first, clearance, known), tx.now.date()
    return OpenTasks(
        [_task_line(hits[number], found[number], today) for number in first if number in hits],
        len(found),
        sum(task.is_overdue(today) for task in found.values()),
        len(wanted),
        min((row.succeeded_at for row in rows if row.succeeded_at), default=None),
    )


def readable(clearance: Clearance, *columns: sa.ColumnElement[Any]) -> sa.Select[Any]:
    allowed = sa.true() if clearance.unlimited else connections.c.audience.in_(clearance.audiences)
    return (
        sa.select(*columns)
        .select_from(passages.join(sources).join(connections))
        .where(passages.c.live, sources.c.live, connections.c.connected, allowed)
    )


def _task_line(hit: Hit, task: TaskStatus, today: date) -> BriefLine:
    overdue = task.is_overdue(today)
    due = f"{'overdue, was ' * overdue}due {task.due}" if task.due else "no due date"
    facts = {
        "title": task.title,
        "status": task.status,
        "assignee": task.assignee,
        "due": task.due.isoformat() if task.due else None,
        "overdue": overdue,
    }
    remark = f"{due}, {task.status}, {f'with {task.assignee}' if task.assignee else 'unassigned'}"
    return BriefLine(hit, task.title, remark, facts=facts)
