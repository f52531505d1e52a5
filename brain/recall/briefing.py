"""Plain questions that ask for a part of a brief: a list of tasks, or what changed."""

from dataclasses import replace

from brain.briefs import evidence, notes
from brain.notes.recent import changes_since
from brain.recall.findings import Finder
from policies.briefs.task_questions import TaskList, task_list_asked
from policies.recall.cues import Phrases
from policies.recall.hits import Answer, Hit
from policies.recall.period import DEFAULT_PERIOD
from policies.recall.query import Filters, Query, words
from policies.recall.timeframe import Timeframe
from policies.text import counted

CHANGES_FIRST = "Here is what changed in the notes, and then what else I found."

_CHANGE = Phrases("""
    change, changed, changes, new, happened, veranderd, gewijzigd, nieuw, geändert, neu, neues,
    changé, nouveau, cambió, cambiado""")


def task_answer(finder: Finder, question: str, query: Query, limit: int) -> Answer | None:
    """None unless it asks for a list of tasks, and the reader can see some task of its projects."""
    scope, wanted = query.filters.scope, task_list_asked(query.text)
    if not wanted or query.phrases or query.filters != Filters(scope=scope):
        return None
    if scope and not scope.projects:
        return None
    with finder.brain.db.read() as tx:
        projects = scope.projects if scope else ()
        tasks = evidence.open_tasks(tx, projects, finder.clearance, finder.known)
    if tasks is None:
        return None
    count = tasks.overdue if wanted is TaskList.OVERDUE else tasks.open
    lines = tasks.lines[: min(count, limit)]
    rest = f" These are the {len(lines):,} due first." if len(lines) < count else ""
    tally = f"{counted(tasks.open, 'open task')}, {tasks.overdue or 'none'} overdue"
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
    if not (asked and plain and filters.scope) or timeframe.historic:
        return []
    with finder.brain.db.read() as tx:
        scope = replace(filters.scope, exclusive=True)
        found = changes_since(tx, finder.clearance, scope, filters.since or tx.now - DEFAULT_PERIOD)
    return [
        replace(hit, relevant=True, why=str(line.facts["change"]))
        for line in notes.changed(found, finder.known)
        for hit in (line.hit, line.other)
        if hit
    ]
