"""A project's brief, from what one reader may see."""

from collections.abc import Callable

from brain.briefs import evidence, notes
from brain.briefs.evidence import OpenTasks
from brain.briefs.outsiders import outsiders
from brain.core import Brain
from brain.notes import recent
from brain.notes.filing import known_projects, requested_scope
from brain.projects import belongings
from brain.projects.directory import same_name
from policies.access import Clearance, Person
from policies.briefs.brief import Brief, BriefPart, BriefSection
from policies.errors import SaysoError
from policies.projects import ProjectScope
from policies.recall.period import DEFAULT_PERIOD, project_and_since


def gather_brief(
    brain: Brain,
    clearance: Clearance,
    request: str,
    person: Callable[[str], Person],
    channel: str | None = None,
) -> Brief:
    """For a request of the form "[project] [period]". Without a project, it is `channel`'s.

    `person` finds someone by their Slack id.
    """
    known, now = known_projects(brain, clearance), brain.db.clock()
    # A name such as "Studio 3D" ends in something that reads as a period.
    whole = same_name(known.projects, request)
    name, since = (whole.name, now - DEFAULT_PERIOD) if whole else project_and_since(request, now)
    asked = requested_scope(brain, clearance, name, channel)
    if asked is None:
        raise SaysoError("A brief is about one project. Name it after “brief”, as in “brief Acme”.")
    project = asked.projects[0]
    scope = ProjectScope((project,), named=True, exclusive=True)
    with brain.db.read() as tx:
        current = recent.current(tx, clearance, belongings.notes_in(scope))
        changes = recent.changes_since(tx, clearance, scope, since)
        outside = outsiders(tx, project, clearance, known)
        tasks = evidence.open_tasks(tx, [project], clearance, known)
    changed = notes.changed(changes, known)
    sections = [
        BriefSection(BriefPart.CONTACTS, "Contacts outside the team", outside.contacts),
        BriefSection(BriefPart.FREELANCERS, "Freelancers", outside.freelancers),
        *notes.by_subject(current, known, listed={line.hit.id for line in changed}),
        BriefSection(BriefPart.CHANGES, f"Changed since {since:%Y-%m-%d}", changed),
        BriefSection(BriefPart.DISAGREEMENTS, "Open disagreements", notes.disputed(changes, known)),
        *([_task_section(tasks)] if tasks else []),
        BriefSection(BriefPart.LATEST, "Latest from outside the team", outside.latest),
    ]
    return Brief(
        project,
        person(project.lead) if project.lead else None,
        since,
        [section for section in sections if section.lines],
        tasks.read_at if tasks else None,
    )


def _task_section(tasks: OpenTasks) -> BriefSection:
    title = f"Tasks: {tasks.open:,} open, {tasks.overdue:,} overdue{tasks.freshness}"
    return BriefSection(BriefPart.TASKS, title, tasks.lines, tasks.open - len(tasks.lines))
