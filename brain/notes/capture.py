"""The way from candidate to note: stamp, redact, gate, curator."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables, tombstones
from brain.db.database import Transaction
from brain.jobs import queue
from brain.notes import ledger, llm_conflicts
from brain.notes.llm_reword import reworded
from brain.notes.queries import Link, get_note, load_notes, select_notes
from brain.notes.reassess import reassess
from brain.redaction import redact, redact_json
from policies import gate
from policies.access import clearance_of
from policies.compare.relation import Relation, compare
from policies.curator import Case, first_state
from policies.errors import RefusedError
from policies.intake import Consent, Run, stamp, without_claims
from policies.labels import Labels, Provenance
from policies.language.note_text import end_date, kind_of, title_of
from policies.notes import (
    IN_PLAY,
    MAX_NOTE_CHARACTERS,
    MAX_PROJECT_CHARACTERS,
    WAITING,
    Candidate,
    Note,
    State,
)
from policies.text import one_line

NEIGHBOURS = 8
_BATCH = 25
_TITLE_CHARACTERS = 200
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of a candidate: a new note, or a drop."""

    note: Note | None = None
    drop: gate.Drop | None = None

    @property
    def conflicts_with(self) -> Sequence[Note]:
        return self.note.conflicts_with if self.note else ()

    @property
    def reason(self) -> str:
        return self.drop.reason if self.drop else self.note.reason if self.note else ""


@dataclass(frozen=True, slots=True)
class Prepared:
    """A cleaned candidate with its labels, and the notes nearest to it as of `seq`."""

    candidate: Candidate
    labels: Labels
    nearest: Sequence[int]
    seq: int
    compared: Mapping[str, Relation]
    """How it stands to the texts that it is likely to meet, worked out before any lock."""
    wording: Candidate | None = None
    """A model's words for the note. The gate still goes by what was said."""
    flagged: Sequence[int] = ()
    """The notes that a model finds it at odds with."""


def in_own_words(brain: Brain, text: str) -> Candidate:
    """A candidate for a person's statement, with the title, kind and end date that it implies."""
    text = sanitize(Candidate("", text)).body
    return Candidate("", text, kind_of(text), ends_on=end_date(text, brain.db.clock().date()))


def save(brain: Brain, run: Run, candidate: Candidate) -> Outcome:
    return capture(brain, run, [candidate])[0]


def capture(brain: Brain, run: Run, candidates: Sequence[Candidate]) -> list[Outcome]:
    """Take candidates through the gate and the curator. Outcomes come in the same order."""
    outcomes, filing = [], Capture(brain, run)
    for start in range(0, len(candidates), _BATCH):
        batch = [filing.prepare(each) for each in candidates[start : start + _BATCH]]
        with brain.db.write() as tx:
            outcomes += [filing.file(tx, each) for each in batch]
            if start + _BATCH >= len(candidates):
                filing.announce(tx)
    return outcomes


def sanitize(candidate: Candidate) -> Candidate:
    """Redacted, stripped of its claims, and with a title."""
    if len(candidate.body) > MAX_NOTE_CHARACTERS:
        raise RefusedError(
            f"A note holds at most {MAX_NOTE_CHARACTERS:,} characters. Import it as a file instead."
        )
    if len(candidate.project or "") > MAX_PROJECT_CHARACTERS:
        raise RefusedError(f"A project's name holds at most {MAX_PROJECT_CHARACTERS} characters.")
    candidate = without_claims(candidate)
    body = redact(candidate.body)
    return replace(
        candidate,
        title=one_line(redact(candidate.title), _TITLE_CHARACTERS) or title_of(body),
        body=body,
        tags=tuple(map(redact, candidate.tags)),
        fields=redact_json(dict(candidate.fields)),
        project=candidate.project and redact(candidate.project),
        author=candidate.author and redact(candidate.author),
        citations=tuple(replace(c, quote=redact(c.quote)) for c in candidate.citations),
    )


def prepare_candidate(
    brain: Brain, run: Run, candidate: Candidate, earlier_in_batch: Sequence[str] = ()
) -> Prepared:
    """The slow part of a capture, done before the database is locked."""
    candidate = sanitize(candidate)
    return find_neighbours(brain, candidate, stamp(run, candidate), earlier_in_batch)


def find_neighbours(
    brain: Brain, candidate: Candidate, labels: Labels, earlier_in_batch: Sequence[str] = ()
) -> Prepared:
    """Find a clean candidate's neighbours. The batch's earlier texts are compared too."""
    with brain.db.read() as tx:
        seq = tx.counter("seq")
    peers = clearance_of(labels.audience)
    nearest = brain.search.nearest_notes(candidate.text, peers, candidate.project, NEIGHBOURS)
    with brain.db.read() as tx:
        texts = [*(note.text for note in load_notes(tx, nearest, peers)), *earlier_in_batch]
    compared = {text: compare(text, candidate.text).relation for text in texts}
    return Prepared(candidate, labels, nearest, seq, compared)


def related(tx: Transaction, item: Prepared) -> list[tuple[Note, Relation]]:
    """How a candidate stands to the notes of its project that its whole audience may read."""
    candidate, columns = item.candidate, tables.notes.c
    # A note that a model worded keeps the digest of what was said.
    said = sa.select(columns.id).where(columns.digest == ledger.fingerprint(candidate))
    twins = set(tx.execute(said).scalars())
    unindexed = tx.execute(sa.select(columns.id).where(columns.seq > item.seq)).scalars()
    found = sorted({*item.nearest, *twins, *unindexed})

    def relation(note: Note) -> Relation:
        if note.id in twins and not gate.told_apart_by_title(note, candidate):
            return Relation.SAME
        local = item.compared.get(note.text) or compare(note.text, candidate.text).relation
        flagged = local is Relation.DISTINCT and note.id in item.flagged
        return Relation.CONFLICT if flagged else local

    return [
        (note, relation(note))
        for note in load_notes(tx, found, clearance_of(item.labels.audience))
        if (note.project or "").casefold() == (candidate.project or "").casefold()
    ]


def conflicts(relations: Sequence[tuple[Note, Relation]]) -> list[Note]:
    current = {State.CANON, State.PENDING}
    return [n for n, relation in relations if relation is Relation.CONFLICT and n.state in current]


def _from_same_message(tx: Transaction, item: Prepared) -> list[Note]:
    if item.candidate.origin is None:
        return []
    same = tables.notes.c.origin == item.candidate.origin
    return select_notes(tx, clearance_of(item.labels.audience), same)


@dataclass
class Capture:
    """Files one run's candidates."""

    brain: Brain
    run: Run
    run_id: int | None = field(default=None, init=False)
    _unfiled: list[str] = field(default_factory=list, init=False)

    def prepare(self, candidate: Candidate, *, reword: bool = False) -> Prepared:
        """Stamp a candidate and hear the model on it. An explicit save never waits for a model."""
        item, llm = (
            prepare_candidate(self.brain, self.run, candidate, self._unfiled),
            self.brain.llm,
        )
        self._unfiled.append(item.candidate.text)
        if llm is None or self.run.consent is Consent.GIVEN:
            return item
        with self.brain.db.read() as tx:
            relations = related(tx, item)
            if self._gate(tx, item, relations, _from_same_message(tx, item)):
                return item
        near = {note.id: note for note, _ in relations}
        nearest = [near[key] for key in item.nearest if key in near]
        item = replace(item, flagged=llm_conflicts.disputed(llm, item.candidate.text, nearest))
        if reword and (wording := reworded(llm, item.candidate)):
            labels = replace(item.labels, provenance=Provenance.SUMMARY)
            return replace(item, wording=sanitize(wording), labels=labels)
        return item

    def file(self, tx: Transaction, item: Prepared) -> Outcome:
        self._unfiled.clear()
        relations, siblings = related(tx, item), _from_same_message(tx, item)
        drop = self._gate(tx, item, relations, siblings)
        if drop is None:
            return Outcome(self._add(tx, item, conflicts(relations), siblings))
        twin = drop.duplicate_of
        entry = ledger.Change(tx, "drop", self.run.actor)
        entry.record(twin.id if twin else None, None, None, drop.reason)
        if twin is not None:
            self._link_evidence(tx, item.candidate, twin)
        return Outcome(drop=drop)

    def announce(self, tx: Transaction) -> None:
        if self.run_id is not None:
            queue.enqueue(tx, queue.ANNOUNCE_RUN, self.run_id)
            _log.info("Run %d has notes for review.", self.run_id)

    def _gate(
        self,
        tx: Transaction,
        item: Prepared,
        relations: Sequence[tuple[Note, Relation]],
        siblings: Sequence[Note],
    ) -> gate.Drop | None:
        candidate, explicit = item.candidate, self.run.consent is Consent.GIVEN
        marks = [("note", ledger.fingerprint(candidate)), ("origin", candidate.origin or "")]
        marks += [("note", ledger.fingerprint(item.wording))] if item.wording else []
        if not explicit and tombstones.exists(tx, *marks):
            return gate.FORGOTTEN
        return (
            gate.too_thin(candidate.body)
            or gate.repeat(siblings, item.labels, explicit=explicit)
            or gate.duplicate(relations, explicit=explicit)
        )

    def _add(
        self, tx: Transaction, item: Prepared, disputed: list[Note], siblings: Sequence[Note]
    ) -> Note:
        candidate, labels, run = item.wording or item.candidate, item.labels, self.run
        said = self.brain.curator(Case(candidate.text, labels, candidate.citations, disputed))
        state = first_state(labels, run.consent, said.verdict, auto_promote=self.brain.auto_promote)
        explicit = run.consent is Consent.GIVEN
        entry = ledger.Change(tx, "save", run.actor) if explicit else ledger.Change(tx, "propose")
        overtaken = [
            note
            for note in siblings
            if note.state in WAITING and note.labels.audience == labels.audience
        ]
        channels = {run.channel, *(citation.channel for citation in candidate.citations)}
        key = entry.add(
            candidate,
            labels,
            state,
            said,
            digest=ledger.fingerprint(item.candidate),
            channels=sorted(filter(None, channels)),
            owner=run.actor.name if explicit else None,
            owner_id=run.actor.id if explicit else None,
            run_id=self._run_id(tx) if self._is_shown(state) else None,
        )
        ledger.link(tx, key, Link.CONFLICTS, [n for n in disputed if n not in overtaken])
        ledger.link(tx, key, Link.SUPERSEDES, overtaken)
        for note in overtaken:
            entry.move(note, State.WITHDRAWN)
        reassess(self.brain, tx, [note.id for note in disputed])
        queue.enqueue(tx, queue.EMBED)
        if explicit and self.brain.llm:
            queue.enqueue(tx, llm_conflicts.JUDGE, key)
        return get_note(tx, key, clearance_of(labels.audience))

    def _is_shown(self, state: State) -> bool:
        """Reviewers see what waits for them, and what reached canon without a person."""
        return state is State.PENDING or self.run.consent is Consent.CURATED

    def _run_id(self, tx: Transaction) -> int:
        if self.run_id is None:
            row = {"name": self.run.name}
            insert = tables.runs.insert().returning(tables.runs.c.id)
            self.run_id = int(tx.execute(insert, row).scalar_one())
        return self.run_id

    def _link_evidence(self, tx: Transaction, candidate: Candidate, twin: Note) -> None:
        """A restatement's evidence joins the note as a link, which keeps its own labels."""
        if twin.state not in IN_PLAY:
            return
        columns = tables.citations.c
        cited = set(tx.execute(sa.select(columns.ref).where(columns.note_id == twin.id)).scalars())
        if fresh := [replace(c, basis=False) for c in candidate.citations if c.ref not in cited]:
            ledger.cite(tx, twin.id, fresh)
            ledger.refresh_cards(tx, [twin.id])
            reassess(self.brain, tx, [twin.id])
