"""The way from candidate to note: stamp, redact, gate, curator."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables, tombstones
from brain.db.database import Transaction
from brain.jobs import kinds, queue
from brain.notes import ledger, llm_conflicts, neighbours
from brain.notes.filing import filed
from brain.notes.neighbours import Prepared, conflicts, find_neighbours, related
from brain.notes.queries import Link, get_note, select_notes
from brain.notes.reassess import reassess
from brain.notes.sanitize import check_size, sanitize
from policies import gate
from policies.access import clearance_of
from policies.actions import Action
from policies.compare.relation import Relation
from policies.curator import Case, first_state
from policies.intake import Consent, Run, attributed, stamp, without_claims
from policies.language.dates import pin_relative_dates
from policies.language.end_dates import end_date
from policies.language.note_text import kind_of
from policies.notes import (
    IN_PLAY,
    WAITING,
    Candidate,
    Note,
    State,
)
from policies.stakes import priority

_BATCH = 25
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


def in_own_words(brain: Brain, text: str, said_on: date | None = None) -> Candidate:
    """A person's statement, with the kind and dates that it implies. Saving it redacts it."""
    text = without_claims(check_size(Candidate("", text))).body
    said_on = said_on or brain.db.clock().date()
    body = pin_relative_dates(text, said_on)
    return Candidate("", body, kind_of(text), ends_on=end_date(text, said_on))


def save(brain: Brain, run: Run, candidate: Candidate) -> Outcome:
    return capture(brain, run, [candidate])[0]


def capture(brain: Brain, run: Run, candidates: Sequence[Candidate]) -> list[Outcome]:
    """Take candidates through the gate and the curator. Outcomes come in the same order."""
    outcomes, capturing = [], Capture(brain, run)
    for start in range(0, len(candidates), _BATCH):
        batch = [capturing.prepare(each) for each in candidates[start : start + _BATCH]]
        with brain.db.write() as tx:
            outcomes += [capturing.file(tx, each) for each in batch]
            if start + _BATCH >= len(candidates):
                capturing.announce(tx)
        if start + _BATCH < len(candidates):
            brain.search.embed_pending(_BATCH)  # Later batches then find these by meaning too.
    return outcomes


def _from_same_message(tx: Transaction, item: Prepared) -> list[Note]:
    if item.candidate.origin is None:
        return []
    same = tables.notes.c.origin == item.candidate.origin
    return select_notes(tx, clearance_of(item.labels.audience), same)


@dataclass
class Capture:
    """Stores one run's candidates: `prepare` each outside a write, then `file` it inside one."""

    brain: Brain
    run: Run
    run_id: int | None = field(default=None, init=False)
    _unfiled: list[Candidate] = field(default_factory=list, init=False)

    def prepare(self, candidate: Candidate, *, judge: bool = True) -> Prepared:
        """Do the slow work before the database is locked. An explicit save asks no model here."""
        candidate, llm = sanitize(attributed(candidate)), self.brain.llm
        labels = stamp(self.run, candidate)
        candidate = filed(self.brain, candidate, self.run, labels.audience)
        item = find_neighbours(self.brain, candidate, labels, self._unfiled)
        self._unfiled.append(item.candidate)
        if llm is None or not judge or self.run.consent is Consent.GIVEN:
            return item
        with self.brain.db.read() as tx:
            relations = related(tx, item)
            if self._gate(tx, item, relations, _from_same_message(tx, item)):
                return item
        near = {note.id: note for note, _ in relations}
        nearest = [near[note_id] for note_id in item.nearest if note_id in near]
        return replace(item, flagged=llm_conflicts.disputed(llm, item.candidate.text, nearest))

    def file(self, tx: Transaction, item: Prepared) -> Outcome:
        self._unfiled.clear()
        relations, siblings = related(tx, item), _from_same_message(tx, item)
        drop = self._gate(tx, item, relations, siblings)
        agreeing = [note for note, relation in relations if relation is Relation.AGREES]
        if drop is None:
            note = self._add(tx, item, relations, siblings)
            for other in agreeing:
                self._link_evidence(tx, item.candidate, other)
            return Outcome(note)
        twin = drop.duplicate_of
        change = ledger.Change(tx, Action.DROP, self.run.actor)
        change.record(twin.id if twin else None, None, None, drop.reason)
        if twin is not None:
            self._link_evidence(tx, item.candidate, twin)
        return Outcome(drop=drop)

    def announce(self, tx: Transaction) -> None:
        if self.run_id is not None:
            queue.enqueue(tx, kinds.ANNOUNCE_RUN, self.run_id)
            _log.info("Run %d has notes for review.", self.run_id)

    def _gate(
        self,
        tx: Transaction,
        item: Prepared,
        relations: Sequence[tuple[Note, Relation]],
        siblings: Sequence[Note],
    ) -> gate.Drop | None:
        candidate, explicit = item.candidate, self.run.consent is Consent.GIVEN
        drawn = any(citation.basis for citation in candidate.citations)
        noticed = drawn or self.run.consent is Consent.ASKED
        tombstone_keys = [
            ("note", ledger.fingerprint(candidate)),
            ("origin", candidate.origin or ""),
            ("person", candidate.author_id or candidate.author or ""),
        ]
        tombstone_keys += [("note", ledger.fingerprint(item.wording))] if item.wording else []
        if not explicit and tombstones.exists(tx, *tombstone_keys):
            return gate.FORGOTTEN
        return (
            gate.too_thin(candidate.body)
            or gate.repeat(siblings, candidate, item.labels, explicit=explicit)
            or gate.duplicate(relations, explicit=explicit)
            or (gate.no_news(relations, reference=item.reference) if noticed else None)
        )

    def _add(
        self,
        tx: Transaction,
        item: Prepared,
        relations: neighbours.Relations,
        siblings: Sequence[Note],
    ) -> Note:
        candidate, labels, run = item.wording or item.candidate, item.labels, self.run
        disputed = conflicts(relations)
        score = priority(candidate, tx.now, disputed=bool(disputed))
        assessment = self.brain.curator(Case(candidate.text, labels, candidate.citations, disputed))
        state = first_state(
            labels, run.consent, assessment.verdict, auto_promote=self.brain.auto_promote
        )
        explicit = run.consent is Consent.GIVEN
        change = (
            ledger.Change(tx, Action.SAVE, run.actor)
            if explicit
            else ledger.Change(tx, Action.PROPOSE)
        )
        overtaken = [
            note
            for note in siblings
            if note.state in WAITING and note.labels.audience == labels.audience
        ]
        channels = {run.channel, *(citation.channel for citation in candidate.citations)}
        note_id = change.add(
            replace(candidate, score=score),
            labels,
            state,
            assessment,
            digest=ledger.fingerprint(item.candidate),
            channels=sorted(filter(None, channels)),
            owner=run.actor.name if explicit else None,
            owner_id=run.actor.id if explicit else None,
            run_id=self._run_id(tx) if self._is_shown(state) else None,
        )
        # If this message already has a canon note, that is the likeliest one to be replaced.
        ledger.link(tx, note_id, Link.NEAR, [n for n in siblings if n.state is State.CANON])
        neighbours.link(tx, note_id, item, relations, without=overtaken)
        ledger.link(tx, note_id, Link.SUPERSEDES, overtaken)
        for note in overtaken:
            change.move(note, State.WITHDRAWN)
        reassess(self.brain, tx, [note.id for note in disputed])
        queue.enqueue(tx, kinds.EMBED)
        if explicit and self.brain.llm:
            queue.enqueue(tx, kinds.JUDGE, note_id)
        return get_note(tx, note_id, clearance_of(labels.audience))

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
        if fresh := [
            replace(c, basis=False) for c in candidate.citations[:1] if c.ref not in cited
        ]:
            ledger.cite(tx, twin.id, fresh)
            ledger.refresh_cards(tx, [twin.id])
            reassess(self.brain, tx, [twin.id])
