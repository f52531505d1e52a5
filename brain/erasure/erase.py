"""Counting, and then erasing, every row that belongs to a person, project or connection."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import orjson
import sqlalchemy as sa

from brain import cards
from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.db.tables import among, citations, connections, passages, sources
from brain.erasure import inventory
from brain.erasure.erase_notes import notes_in
from brain.erasure.erase_plan import EraseScope, Subject, scope_of
from brain.erasure.evidence_plan import Condition, EvidencePlan
from brain.erasure.plans import Plan, carry_out, note_tombstones, quotes_left
from brain.erasure.versions import Versions
from brain.evidence import boundaries
from brain.jobs import kinds, maintenance
from brain.notes import ledger, quote_status
from brain.notes.filing import known_projects
from brain.people import freelancers
from brain.projects import attribution, belongings, directory
from policies.access import OPERATOR, THE_OPERATOR, Actor
from policies.actions import Action
from policies.errors import PlanChangedError
from policies.evidence import Form
from policies.notes import State
from policies.text import digest

NAMELESS = "someone since erased"

_NOTE, _CARD, _JOB, _QUESTION = tables.notes.c, tables.cards.c, tables.jobs.c, tables.questions.c


@dataclass(frozen=True, slots=True)
class Receipt:
    """What an erasure takes. It holds counts, and none of the erased words."""

    subject: Subject
    known_as: Sequence[str]
    at: datetime
    counts: dict[str, int]
    disconnected: Sequence[int]
    still_named_in: dict[str, int]
    """Other people's notes and passages, which stay as they were written."""
    fingerprint: str


def plan(brain: Brain, subject: Subject, which: str) -> Receipt:
    """What `erase` would erase, to show before it does."""
    known_projects(brain, OPERATOR)
    with brain.db.read() as tx:
        return _Erasure(tx, scope_of(tx, subject, which)).receipt(subject)


def erase(brain: Brain, subject: Subject, which: str, shown: str | None = None) -> Receipt:
    """Erase it from every table. Give the `fingerprint` of the plan that was shown, if one was."""
    known_projects(brain, OPERATOR)
    with brain.db.write() as tx:
        erasure = _Erasure(tx, scope_of(tx, subject, which))
        receipt = erasure.receipt(subject)
        if shown is not None and shown != receipt.fingerprint:
            raise PlanChangedError
        erasure.carry_out(brain, THE_OPERATOR)
        ledger.Change(tx, Action.ERASE, THE_OPERATOR).record(None, None, None, subject)
        return receipt


def erase_sources(
    brain: Brain, tx: Transaction, which: Condition, actor: Actor = THE_OPERATOR
) -> None:
    """Erase some sources and the notes that rest on them. They may be read again."""
    _Erasure(tx, EraseScope(EvidencePlan(tx, OPERATOR), sources=which)).carry_out(brain, actor)


class _Erasure:
    """The rows to erase. They are found once, so that the receipt counts exactly what is erased."""

    def __init__(self, tx: Transaction, scope: EraseScope) -> None:
        self.tx, self.scope = tx, scope
        ours = connections.c.id.in_([*scope.removed, *scope.disconnected])
        self.connections = tx.execute(sa.select(connections).where(ours)).all()
        self.channels = [row.channel for row in self.connections if row.channel]
        deleted = scope.sources | sources.c.connection_id.in_(scope.removed)
        self.source_ids = tx.execute(sa.select(sources.c.id).where(deleted)).scalars().all()
        self.in_sources = among(passages.c.source_id, self.source_ids)
        self.plan = self._plan()
        self.note_ids = {note.id for note in self.plan.notes}
        # A card that shows anything keeps its row: the bot needs that to take it down in Slack.
        empty = sa.and_(_CARD.note_id.is_(None), _CARD.shows.is_(None))
        spent = sa.or_(empty, _CARD.state == cards.CardState.REMOVED)
        self.rows = {
            "roster_entries": (tables.people, tables.people.c.id.in_(scope.ids)),
            "tokens": (tables.tokens, tables.tokens.c.person_id.in_(scope.ids)),
            "cards": (tables.cards, sa.and_(_CARD.person_id.in_(scope.ids), spent)),
            "questions": (tables.questions, self._questions()),
            "sources": (sources, among(sources.c.id, self.source_ids)),
            "connections": (connections, connections.c.id.in_(scope.removed)),
        }

    def receipt(self, subject: Subject) -> Receipt:
        scope, plan = self.scope, self.plan
        changed = among(passages.c.id, [each.row.id for each in plan.erased]) | self.in_sources
        attached = sources.c.opened_by.is_not(None), sources.c.form != Form.CHAT
        emptied = among(sources.c.id, {each.row.source_id for each in plan.erased})
        counts = {
            "notes": len(plan.notes),
            "passages": self._count(passages, changed, passages.c.live),
            "shared_files": self._count(sources, emptied, *attached),
            "passages_with_words_masked": len(plan.masked),
            "quotes": len(plan.quotes),
            "earlier_notes_restored": len(plan.restored),
            "names_on_other_notes": len(
                self._surviving_notes(
                    _NOTE.owner_id.in_(scope.ids) | _NOTE.decided_by_id.in_(scope.ids)
                )
            ),
            "queued_jobs": len(plan.jobs),
            **{name: self._count(table, which) for name, (table, which) in self.rows.items()},
        }
        untouched = ~changed, ~among(passages.c.id, [each.row.id for each in plan.masked])
        named = {
            "notes": len(self._surviving_notes(self._mentions_subject(_NOTE.markdown))),
            "passages": self._count(passages, *untouched, self._mentions_subject(passages.c.text))
            + sum(any(name in each.left for name in scope.names) for each in plan.masked),
        }
        fingerprint = digest(plan.fingerprint, str(counts["passages"]), str(scope.disconnected))
        known_as = [*scope.ids, *scope.names]
        return Receipt(
            subject, known_as, self.tx.now, counts, scope.disconnected, named, fingerprint
        )

    def carry_out(self, brain: Brain, actor: Actor) -> None:
        tx = self.tx
        carry_out(brain, ledger.Change(tx, Action.ERASE, actor), self.plan)
        deleted = tx.execute(sa.select(passages.c.id).where(self.in_sources)).scalars().all()
        inventory.delete_dependent_rows(tx, passages=deleted, people=self.scope.ids)
        freelancers.unmark(tx, self.scope.ids)
        if deleted:
            tx.advance("scrubs")  # No row is left to tell an index, so have each look.
        self._remove_name()
        self._stop_reading()
        for table, which in self.rows.values():
            tx.execute(table.delete().where(which))
        self._remove_project()

    def _plan(self) -> Plan:
        scope, evidence = self.scope, self.scope.evidence
        saved = scope.quotes | citations.c.channel.in_(self.channels)
        whole = sa.select(citations.c.id).where(
            citations.c.quote != "", saved | quote_status.citing(self.in_sources)
        )
        quotes = quotes_left(evidence) | dict.fromkeys(self.tx.execute(whole).scalars(), "")
        versions = Versions(self.tx)
        notes = notes_in(self.tx, scope, quotes, versions)
        # A connection may be read afresh, but what a person rejected stays rejected.
        lasting = [note for note in notes if scope.tombstones or note.state is State.REJECTED]
        evidence.keys += [*scope.tombstones, *note_tombstones(lasting)]
        traces = [orjson.dumps(each) for each in (*scope.ids, *self.channels)]
        traces += [maintenance.trace_of(note.body) for note in notes]
        traces += [orjson.dumps({"connection": row.id}) for row in self.connections]
        restored = versions.displaced_by(notes) if scope.is_person else {}
        return Plan.of(
            evidence, notes, quotes, jobs=maintenance.carrying(self.tx, traces), restored=restored
        )

    def _remove_name(self) -> None:
        """Other people's notes that they saved or approved stay, without their name."""
        led = tables.projects.update().where(tables.projects.c.lead.in_(self.scope.ids))
        self.tx.execute(led.values(lead=None))
        asked = tables.questions.update().where(_QUESTION.asked_id.in_(self.scope.ids))
        self.tx.execute(asked.values(asked_id=None))
        for role in ("owner", "decided_by"):
            keys = self._surviving_notes(_NOTE[f"{role}_id"].in_(self.scope.ids))
            ledger.update(self.tx, keys, **{role: NAMELESS, f"{role}_id": None})

    def _remove_project(self) -> None:
        if not (project := self.scope.project):
            return
        tx = self.tx
        naming = sa.select(passages.c.id).where(belongings.naming(passages, project))
        left = tx.execute(naming).scalars().all()
        tx.execute(tables.projects.delete().where(tables.projects.c.id == project.id))
        attribution.attribute_passages(tx, directory.load(tx, OPERATOR), left)

    def _stop_reading(self) -> None:
        tx, runs = self.tx, tables.runs
        boundaries.release(tx, self.scope.removed)
        boundaries.renew(tx, self.scope.disconnected)
        stopped = {"connected": False, "scheduled": False, "checkpoint": None, "error": None}
        which = connections.c.id.in_(self.scope.disconnected)
        tx.execute(connections.update().where(which).values(noticed_seq=0, **stopped))
        syncs = _JOB.key.in_([str(row.id) for row in self.connections])
        tx.execute(tables.jobs.delete().where(_JOB.kind == kinds.SYNC.name, syncs))
        named = runs.c.name.in_([row.name for row in self.connections])
        tx.execute(runs.update().where(named).values(name="an erased connection"))

    def _questions(self) -> Condition:
        project = self.scope.project
        return sa.or_(
            _QUESTION.asker_id.in_(self.scope.ids),
            _QUESTION.channel.in_([*self.channels, *(project.channels if project else ())]),
            _QUESTION.project_id.in_([project.id] if project else []),
            self._mentions_subject(_QUESTION.text) if project else sa.false(),
        )

    def _mentions_subject(self, text: sa.ColumnElement[str]) -> Condition:
        found = (text.contains(name, autoescape=True) for name in self.scope.names)
        return sa.or_(sa.false(), *found)

    def _surviving_notes(self, which: Condition) -> list[int]:
        found = self.tx.execute(sa.select(_NOTE.id).where(which)).scalars()
        return [key for key in found if key not in self.note_ids]

    def _count(self, table: sa.Table, *conditions: Condition) -> int:
        query = sa.select(sa.func.count()).select_from(table).where(*conditions)
        return int(self.tx.execute(query).scalar_one())
