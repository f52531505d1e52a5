"""Plain questions that ask for a part of a brief: its lead, a list of tasks, or what changed."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from brain.briefs import evidence, notes
from brain.notes.recent import changes_since
from brain.recall.findings import Finder
from policies.briefs.task_questions import TaskList, due_days_asked, task_list_asked
from policies.recall.cues import Phrases
from policies.recall.hits import Answer, Hit
from policies.recall.period import DEFAULT_PERIOD
from policies.recall.query import Filters, Query, words
from policies.recall.timeframe import Timeframe
from policies.tasks import TaskStatus
from policies.text import counted

CHANGES_FIRST = "Here is what changed in the notes, and then what else I found."

_CHANGE = Phrases("""
    change, changed, changes, new, happened, veranderd, gewijzigd, nieuw, geändert, neu, neues,
    changé, nouveau, cambió, cambiado""")
_ASKS_FOR_LEAD = re.compile(
    r"(?:who|wie|wer) (?:leads|is leading|leidt|leitet|(?:is|s|ist) (?:(?:the|our|de|der|die) )?"
    r"(?:(?:project|account) )?(?:lead|projectleider|projektleiter(?:in)?))"
    r"(?: (?:here|hier|it|the|this|project|account|client))*"
)
_WHY: Mapping[object, tuple[str, str]] = {
    "reversed": ("it replaces an earlier note", "it was replaced"),
    "edited": ("it was edited", "its earlier wording"),
    "retired": ("no longer true", ""),
    "new": ("new", ""),
}
"""For each kind of change, what is said of the note and of the one before it."""


def lead_answer(question: str, query: Query, name_of: Callable[[str], str]) -> Answer | None:
    """None unless it asks who leads a project, and that project was given a lead."""
    scope = query.filters.scope
    if not scope or len(scope.projects) != 1 or query.filters != Filters(scope=scope):
        return None
    [project] = scope.projects
    if not (project.lead and _ASKS_FOR_LEAD.fullmatch(" ".join(words(query.text)))):
        return None
    heading = f"The lead of {project.name} is {name_of(project.lead)}."
    return Answer(question, False, (), projects=scope.names, listing=True, heading=heading)


def task_answer(finder: Finder, question: str, query: Query, limit: int) -> Answer | None:
    """None unless it asks for a list of tasks, and the reader can see some task of its projects."""
    scope, today = query.filters.scope, finder.brain.db.clock().date()
    kind = task_list_asked(query.text)
    due = None if kind else due_days_asked(query.text, today)
    if not (kind or due) or query.phrases or query.filters != Filters(scope=scope):
        return None
    if scope and not scope.projects:
        return None

    def is_wanted(task: TaskStatus) -> bool:
        return due.holds(task) if due else kind is TaskList.OPEN or task.is_overdue(today)

    with finder.brain.db.read() as tx:
        projects = scope.projects if scope else ()
        tasks = evidence.open_tasks(tx, projects, finder.clearance, finder.known, is_wanted)
    if tasks is None:
        return None
    lines = tasks.lines[:limit]
    rest = f" These are the {len(lines):,} due first." if len(lines) < tasks.wanted else ""
    tally = f"{counted(tasks.open, 'open task')}, {tasks.overdue or 'none'} overdue"
    tally += f", {tasks.wanted or 'none'} due {due}" if due else ""
    return Answer(
        question,
        confident=bool(lines),
        hits=tuple(replace(line.hit, relevant=True, why=line.remark) for line in lines),
        projects=scope.names if scope else (),
        listing=True,
        heading=f"{tally}{tasks.freshness}.{rest}",
    )


def changed_notes(finder: Finder, timeframe: Timeframe) -> list[Hit]:
    """For "what changed on Acme?": its brief's changes, each followed by what it replaced."""
    filters = timeframe.query.filters
    asked = timeframe.listing and _CHANGE.count(words(timeframe.query.text))
    plain = replace(filters, since=None, until=None, scope=None, projects=()) == Filters()
    if not (asked and plain) or timeframe.historic:
        return []
    with finder.brain.db.read() as tx:
        scope = replace(filters.scope, exclusive=True) if filters.scope else None
        found = changes_since(tx, finder.clearance, scope, filters.since or tx.now - DEFAULT_PERIOD)
    return [
        replace(hit, relevant=True, why=why)
        for line in notes.changed(found, finder.known)
        for hit, why in zip((line.hit, line.other), _WHY[line.facts["change"]], strict=True)
        if hit
    ]
