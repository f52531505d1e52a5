"""Filing notes under projects, and filing everything again when a project's names change."""

from dataclasses import replace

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
from policies.notes import Candidate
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
    drawn = cited is not None and run.consent is not Consent.GIVEN
    with brain.db.read() as tx:
        given = candidate.project and registry.spelling(tx, candidate.project, run.actor.clearance)
        if candidate.project is not None and not drawn:
            return replace(candidate, project=given or None)
        known = directory.load(tx, clearance_of(audience))
        home = given or registry.channel_label(tx, run.channel)
        said_of = tx.execute(sa.select(passages.c.about).where(passages.c.id == cited)).scalar()
    about = attribute(known.matcher.subjects(candidate.text), said_of or (), None)
    owners = known.owners(about, home)
    return replace(candidate, project=_one(owners) or (home if home in owners else None))


def _one(owners: tuple[str, ...]) -> str | None:
    return owners[0] if len(owners) == 1 else None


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
    """A note that was given no project counts for those that it names."""
    matcher = directory.load(tx, OPERATOR).matcher
    readers: dict[Audience, Directory] = {}
    unfiled = sa.or_(notes.c.project.is_(None), notes.c.about.is_not(None))
    columns = notes.c["id", "title", "body", "project", "about", "audience"]
    for note in tx.execute(sa.select(*columns).where(unfiled)).all():
        about: About = attribute(matcher.subjects(f"{note.title}\n{note.body}"), (), None)
        if changed.isdisjoint([*about, *note.about]):
            continue
        if note.audience not in readers:
            readers[note.audience] = directory.load(tx, clearance_of(note.audience))
        project = _one(readers[note.audience].owners(about, None))
        if (project, about) != (note.project, note.about):
            ledger.update(tx, [note.id], project=project, about=about)
