"""Filing notes under projects, and filing everything again when a project's names change."""

from dataclasses import replace
from functools import cache, partial

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import notes, passages, projects, readable_notes
from brain.notes import ledger
from brain.projects import attribution, directory, registry
from brain.projects.directory import Directory
from policies.access import OPERATOR, Clearance, clearance_of
from policies.intake import Consent, Run
from policies.labels import Audience
from policies.notes import Candidate, Kind
from policies.projects import BY_ID, EVERY_PROJECT, About, ProjectScope, attribute

_BATCH = 2_000


def known_projects(brain: Brain, clearance: Clearance) -> Directory:
    """The projects that a reader knows of, once every stored text is filed by their names.

    Names arrive in many ways, such as with a sync or a note, so whoever needs them next does this.
    """
    with brain.db.read() as tx:
        known = directory.load(tx, clearance)
    if not known.stale:
        return known
    _refile(brain)
    with brain.db.read() as tx:
        return directory.load(tx, clearance)


def requested_scope(
    brain: Brain, clearance: Clearance, name: str | None, channel: str | None = None
) -> ProjectScope | None:
    """What a list of notes covers: a named project alone, or else its channel's and the firm's."""
    known, name = known_projects(brain, clearance), (name or "").strip()
    if not name:
        here = known.of_channel(channel)
        return ProjectScope((here,)) if here else None
    if name.casefold() == EVERY_PROJECT:
        return None
    with brain.db.read() as tx:
        # A project may be known only through notes that are waiting or retired.
        used = sa.select(notes.c.project).where(readable_notes(clearance)).distinct()
        labels = {*tx.execute(used).scalars(), *(project.name for project in known.projects)}
        choices = [each for each in registry.every_project(tx) if each.name in labels]
    by_id = (each for each in choices if name == f"{BY_ID}{each.id}")
    project = next(by_id, None) or Directory(choices).get(name)
    return ProjectScope((project,), named=True, exclusive=True)


def filed(brain: Brain, candidate: Candidate, run: Run, audience: Audience) -> Candidate:
    """The candidate under the project that it was given, or names, or was said in.

    An empty `project` is a person's choice of none. That of a proposal is only its source's.
    """
    cited = candidate.citations[0].passage_id if candidate.citations else None
    said = candidate.citations and candidate.kind is not Kind.MEETING
    drawn = said and run.consent is not Consent.GIVEN
    with brain.db.read() as tx:
        given = candidate.project and registry.spelling(tx, candidate.project, run.actor.clearance)
        if candidate.project is not None and not drawn:
            return replace(candidate, project=given or None)
        known = directory.load(tx, clearance_of(audience))
        home = given or registry.channel_label(tx, run.channel)
        said_of = tx.execute(sa.select(passages.c.about).where(passages.c.id == cited)).scalar()
    return replace(candidate, project=_placed(known, candidate.text, home, said_of or ())[0])


def _placed(
    known: Directory, text: str, home: str | None, inherited: About = ()
) -> tuple[str | None, About]:
    """A note's project, which is never one hidden from its readers, and what it is about."""
    home_id = known.id_of(home)
    about = attribute(known.matcher.subjects(text, home_id), inherited, home_id)
    owners = known.owners(about, home)
    if len(owners) == 1:
        return owners[0], about
    return (home if home in owners else None), about


def _refile(brain: Brain) -> None:
    """Passages are searched outside a write and changed in batches, so that others may write."""
    with brain.db.read() as tx:
        before = directory.load(tx, OPERATOR)
        affected = attribution.affected_by(tx, before, set(before.stale))
    for start in range(0, len(affected), _BATCH):
        with brain.db.write() as tx:
            known = directory.load(tx, OPERATOR)
            attribution.attribute_passages(tx, known, affected[start : start + _BATCH])
    in_use = {project.id: project for project in before.in_use}
    with brain.db.write() as tx:
        _refile_notes(tx, set(before.stale))
        for project_id in before.stale:
            done = projects.update().where(projects.c.id == project_id)
            tx.execute(done.values(attributed=directory.fingerprint(in_use.get(project_id))))


def _refile_notes(tx: Transaction, changed: set[int]) -> None:
    """Names move a note that has no project or only its channel's. A given project stays."""
    everyones = directory.load(tx, OPERATOR)
    homes = {channel: each.name for each in everyones.projects for channel in each.channels}
    known_to = cache(partial(directory.load, tx))
    columns = notes.c["id", "title", "body", "project", "about", "audience", "channels"]
    for note in tx.execute(sa.select(*columns)).all():
        home = next(filter(None, map(homes.get, note.channels)), None)
        if note.project not in (None, home) and not note.about:
            continue
        text = f"{note.title}\n{note.body}"
        if changed.isdisjoint([*everyones.matcher.subjects(text), *note.about]):
            continue
        project, about = _placed(known_to(clearance_of(note.audience)), text, home)
        if (project, about) != (note.project, note.about):
            ledger.update(tx, [note.id], project=project, about=about)
