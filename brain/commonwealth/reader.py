"""Importing from Commonwealth. Notes skip the gate, and keep their bytes, id, tier and state."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from pathlib import Path

from brain.commonwealth import folder
from brain.core import Brain
from brain.db import tables, tombstones
from brain.db.database import Transaction
from brain.evidence.ingest import Report
from brain.jobs import kinds, queue
from brain.notes import ledger
from brain.notes.queries import Link, select_notes
from brain.notes.reassess import reassess
from brain.redaction import redact
from policies.access import OPERATOR, THE_OPERATOR, clearance_of
from policies.actions import Action
from policies.commonwealth.validation import NoteFile, origin_of, project_of, substance
from policies.curator import Case
from policies.errors import SaysoError
from policies.labels import Audience, Labels, Provenance
from policies.notes import ONCE_CANON, Candidate, Kind, Note, State
from policies.reader import Failed, Skipped

_BATCH = 100
_NOTE = tables.notes.c

StatedLink = tuple[str, Link, str]
"""A link that a file states: the newer note's slug, the relation, and the older note's slug."""


def import_brain(
    brain: Brain, root: Path, audience: Audience, project: str | None = None
) -> Report:
    """Store the notes that are new. Running it again, or after a crash, does no harm."""
    root = root.expanduser().resolve()
    found = list(folder.read_notes(root))
    if not found and not (root / ".commonwealth").is_dir():
        raise SaysoError(
            f"{root} is not a Commonwealth brain. Give the folder that holds .commonwealth/."
        )
    importer = _Import(brain, audience, project and redact(project), folder.read_projects(root))
    importer.report.failed = [
        Failed(redact(f.item), f.reason) for f in found if isinstance(f, Failed)
    ]
    files = [each for each in found if isinstance(each, NoteFile) and importer.admits(each)]
    for start in range(0, len(files), _BATCH):
        with brain.db.write() as tx:
            for file in files[start : start + _BATCH]:
                importer.take(tx, file)
    return importer.report


@dataclass
class _Import:
    """One import. A link is stored with whichever of its two notes is stored last."""

    brain: Brain
    audience: Audience
    project: str | None
    projects: Mapping[str, str]
    report: Report = field(default_factory=Report)
    links: dict[str, list[StatedLink]] = field(default_factory=lambda: defaultdict(list))
    replaced: set[str] = field(default_factory=set)

    def admits(self, file: NoteFile) -> bool:
        """Even a refused note tells which notes it replaced, so that those are not current."""
        for newer, relation, older in _stated_links(file):
            for end in (newer, older):
                self.links[end].append((newer, relation, older))
            if relation is Link.SUPERSEDES and not file.staged:
                self.replaced.add(older)
        text = f"{file.path}\n\n{file.markdown}\n\n{file.values}"
        if redact(text) != text:
            self._fail(file, "It holds a secret. Take that out and import again.")
            return False
        return True

    def take(self, tx: Transaction, file: NoteFile) -> None:
        self.report.sources += 1
        candidate = self._candidate(file)
        if held := select_notes(tx, OPERATOR, _NOTE.slug == file.front.id):
            self._compare(file, held[0])
        elif reason := self._refused(tx, file, candidate):
            self.report.skipped.append(Skipped(_named(file), reason))
        else:
            self._add(tx, file, candidate)

    def _candidate(self, file: NoteFile) -> Candidate:
        content = file.content()
        content["project"] = self.project or project_of(file.front, self.projects)
        return Candidate(**content, origin=origin_of(file.front.id))

    def _compare(self, file: NoteFile, held: Note) -> None:
        made_here = held.origin != origin_of(held.slug)
        exported = made_here and substance(held.markdown) == substance(file.markdown)
        if held.markdown != file.markdown and not exported:
            self._fail(file, "Sayso holds other bytes under its id, and keeps those.")
        elif held.state is State.REJECTED:
            self.report.skipped.append(Skipped(_named(file), "It was rejected."))
        elif held.labels.audience != self.audience:
            reason = f"It is already held for {held.labels.audience.in_words}, and stays so."
            self.report.skipped.append(Skipped(_named(file), reason))

    def _refused(self, tx: Transaction, file: NoteFile, candidate: Candidate) -> str | None:
        """Rule 8, whichever project the note was filed under when a person decided."""
        projects = {candidate.project, file.front.project, project_of(file.front, self.projects)}
        fingerprint = ledger.fingerprint(candidate)
        about = candidate.title if candidate.kind is Kind.PERSON else None
        keys = [
            ("origin", origin_of(file.front.id)),
            ("note", fingerprint),
            *(("project", each) for each in projects if each),
            *(("person", each) for each in (candidate.author, about) if each),
        ]
        if tombstones.exists(tx, *keys):
            return "It was forgotten or erased."
        copies = select_notes(tx, clearance_of(self.audience), _NOTE.digest == fingerprint)
        states = {copy.state for copy in copies}
        return "It was rejected." if State.REJECTED in states and not states & ONCE_CANON else None

    def _add(self, tx: Transaction, file: NoteFile, candidate: Candidate) -> None:
        slug = file.front.id
        # A brain does not record who worded a note, so we cannot say that a person did.
        labels = Labels(file.intake, Provenance.SUMMARY, self.audience)
        state = file.state(tx.now.date(), replaced=slug in self.replaced)
        created_at = datetime.combine(file.front.created, time(), UTC)
        change = ledger.Change(tx, Action.IMPORT, THE_OPERATOR)
        change.add(
            candidate,
            labels,
            state,
            self.brain.curator(Case(candidate.text, labels, (), ())),
            slug=slug,
            markdown=file.markdown,
            path=file.path,
            created_at=created_at,
            decided_at=None if file.staged else created_at,
            channels=[self.audience.id] if self.audience.scope == "channel" else [],
        )
        self._add_links(change, self.links.get(slug, ()))
        queue.enqueue(tx, kinds.EMBED)
        self.report.changed += 1
        self.report.proposed += file.staged

    def _add_links(self, change: ledger.Change, links: Sequence[StatedLink]) -> None:
        tx = change.tx
        for newer_id, relation, older_id in links:
            ends = {
                n.slug: n for n in select_notes(tx, OPERATOR, _NOTE.slug.in_([newer_id, older_id]))
            }
            if len(ends) < 2:
                continue
            newer, older = ends[newer_id], ends[older_id]
            if relation is Link.SUPERSEDES:
                if not clearance_of(older.labels.audience).allows(newer.labels.audience):
                    continue
                if newer.state in ONCE_CANON and older.state is State.CANON:
                    change.move(older, State.SUPERSEDED)
            ledger.link(tx, newer.id, relation, [older])
            reassess(self.brain, tx, [newer.id, older.id])

    def _fail(self, file: NoteFile, reason: str) -> None:
        self.report.failed.append(Failed(redact(_named(file)), reason))


def _stated_links(file: NoteFile) -> Iterator[StatedLink]:
    front = file.front
    stated = {
        Link.SUPERSEDES: front.supersedes,
        Link.CONFLICTS: front.contradicts,
        Link.RELATES: front.relates if front.kind is Kind.MEETING else None,
    }
    for relation, others in stated.items():
        yield from ((front.id, relation, other) for other in others or () if other != front.id)
    if front.status == "superseded" and front.superseded_by:
        yield front.superseded_by, Link.SUPERSEDES, front.id


def _named(file: NoteFile) -> str:
    return f"staging/{file.path}" if file.staged else file.path
