"""Counting, and then erasing, every row that belongs to a person, project or connection."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import orjson
import sqlalchemy as sa

from brain import cards
from brain.core import Brain
from brain.db import tables, tombstones
from brain.db.database import Transaction
from brain.db.tables import citations, connections, passages, sources
from brain.erasure.erase_plan import Condition, EraseScope, Subject, scope_of
from brain.erasure.forget import erase_passages, note_tombstones
from brain.evidence import boundaries
from brain.jobs import kinds, maintenance
from brain.notes import ledger, quote_status
from brain.notes.queries import Link, load_notes
from brain.notes.reassess import erase_notes
from policies.access import OPERATOR, THE_OPERATOR
from policies.actions import Action
from policies.notes import Note, State

NAMELESS = "someone since erased"

_NOTE, _CARD, _JOB = tables.notes.c, tables.cards.c, tables.jobs.c
_CHUNK = 500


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


def plan(brain: Brain, subject: Subject, which: str) -> Receipt:
    """What `erase` would erase, to show before it does."""
    with brain.db.read() as tx:
        return _Erasure(tx, scope_of(tx, subject, which)).receipt(subject)


def erase(brain: Brain, subject: Subject, which: str) -> Receipt:
    """Erase it from every table at once. `forget.scrub` then clears the files."""
    with brain.db.write() as tx:
        erasure = _Erasure(tx, scope_of(tx, subject, which))
        receipt = erasure.receipt(subject)
        erasure.carry_out(brain)
        ledger.Change(tx, Action.ERASE, THE_OPERATOR).record(None, None, None, subject)
        return receipt


class _Erasure:
    """The rows to erase. They are found once, so that the receipt counts exactly what is erased."""

    def __init__(self, tx: Transaction, scope: EraseScope) -> None:
        self.tx, self.scope = tx, scope
        ours = connections.c.id.in_([*scope.removed, *scope.disconnected])
        self.connections = tx.execute(sa.select(connections).where(ours)).all()
        self.channels = [row.channel for row in self.connections if row.channel]
        self.sources = sa.or_(scope.sources, sources.c.connection_id.in_(scope.removed))
        whole = passages.c.source_id.in_(sa.select(sources.c.id).where(self.sources))
        self.passages = sa.or_(scope.passages, whole)
        self.saved_quotes = sa.or_(scope.quotes, citations.c.channel.in_(self.channels))
        self.quotes = sa.or_(quote_status.citing(self.passages), self.saved_quotes)
        self.notes = self._notes()
        self.note_ids = {note.id for note in self.notes}
        self.jobs = self._jobs()
        self.attributed = self._surviving_notes(
            _NOTE.owner_id.in_(scope.ids) | _NOTE.decided_by_id.in_(scope.ids)
        )
        # A card that shows anything keeps its row: the bot needs that to take it down in Slack.
        empty = sa.and_(_CARD.note_id.is_(None), _CARD.shows.is_(None))
        spent = sa.or_(empty, _CARD.state == cards.CardState.REMOVED)
        self.rows = {
            "roster_entries": (tables.people, tables.people.c.id.in_(scope.ids)),
            "tokens": (tables.tokens, tables.tokens.c.person_id.in_(scope.ids)),
            "cards": (tables.cards, sa.and_(_CARD.person_id.in_(scope.ids), spent)),
            "sources": (sources, self.sources),
            "connections": (connections, connections.c.id.in_(scope.removed)),
        }

    def receipt(self, subject: Subject) -> Receipt:
        scope = self.scope
        counts = {
            "notes": len(self.notes),
            "passages": self._count(passages, self.passages, passages.c.live),
            "quotes": self._count(citations, self.quotes, citations.c.quote != ""),
            "names_on_other_notes": len(self.attributed),
            "queued_jobs": len(self.jobs),
            **{name: self._count(table, which) for name, (table, which) in self.rows.items()},
        }
        spared = self.passages.is_not(sa.true())
        named = {
            "notes": len(self._surviving_notes(self._mentions_subject(_NOTE.markdown))),
            "passages": self._count(passages, spared, self._mentions_subject(passages.c.text)),
        }
        known_as = [*scope.ids, *scope.names]
        return Receipt(subject, known_as, self.tx.now, counts, scope.disconnected, named)

    def carry_out(self, brain: Brain) -> None:
        tx, keys = self.tx, sorted(self.note_ids)
        tombstones.add(tx, self._tombstones())
        change = ledger.Change(tx, Action.ERASE, THE_OPERATOR)
        for start in range(0, len(keys), _CHUNK):
            erase_notes(brain, change, keys[start : start + _CHUNK])
        self._erase_evidence(brain)
        self._remove_name()
        self._stop_reading()
        maintenance.drop(tx, self.jobs)
        for table, which in self.rows.values():
            tx.execute(table.delete().where(which))

    def _notes(self) -> list[Note]:
        """The subject's notes, those that rest on its passages, and their other versions."""
        resting = sa.exists().where(
            citations.c.note_id == _NOTE.id, self.quotes, quote_status.RESTS_ON
        )
        own = sa.select(_NOTE.id).where(sa.or_(self.scope.notes, resting))
        link = tables.links.c
        derives = link.relation == Link.DERIVES
        versions = self.tx.execute(sa.select(link.note_id, link.other_id).where(derives)).all()
        keys = set(self.tx.execute(own).scalars())
        while (
            linked := {key for pair in versions if keys.intersection(pair) for key in pair} - keys
        ):
            keys |= linked
        return load_notes(self.tx, sorted(keys), OPERATOR)

    def _jobs(self) -> list[int]:
        """Unfinished jobs whose payload has the subject's id, its channels or a note's words."""
        exact = [*self.scope.ids, *self.channels]
        traces = [orjson.dumps(each) for each in exact]
        traces += [maintenance.trace_of(note.body) for note in self.notes]
        alerts = [orjson.dumps({"connection": row.id}) for row in self.connections]
        return [
            job_id
            for job_id, payload in maintenance.payloads(self.tx).items()
            if payload in alerts or any(trace in payload for trace in traces)
        ]

    def _tombstones(self) -> list[tombstones.TombstoneKey]:
        """A connection may be read afresh, but what a person rejected stays rejected."""
        lasting = [
            note for note in self.notes if self.scope.tombstones or note.state is State.REJECTED
        ]
        return [*self.scope.tombstones, *note_tombstones(lasting)]

    def _erase_evidence(self, brain: Brain) -> None:
        tx = self.tx
        quotes = tx.execute(sa.select(citations.c.id).where(self.quotes)).scalars().all()
        spoken_in = sources.c.id.in_(sa.select(passages.c.source_id).where(self.passages))
        spared = sa.select(passages.c.source_id).where(
            passages.c.live, self.passages.is_not(sa.true())
        )
        emptied = sources.update().where(spoken_in, sources.c.id.not_in(spared))
        tx.execute(emptied.values(title="", url=None))
        erase_passages(brain, tx, self.passages, self.saved_quotes)
        tx.execute(
            citations.update().where(citations.c.id.in_(quotes)).values(author=None, url=None)
        )

    def _remove_name(self) -> None:
        """Other people's notes that they saved or approved stay, without their name."""
        self.tx.execute(tables.actors.delete().where(tables.actors.c.id.in_(self.scope.ids)))
        for role in ("owner", "decided_by"):
            keys = self._surviving_notes(_NOTE[f"{role}_id"].in_(self.scope.ids))
            ledger.update(self.tx, keys, **{role: NAMELESS, f"{role}_id": None})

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

    def _mentions_subject(self, text: sa.ColumnElement[str]) -> Condition:
        found = (text.contains(name, autoescape=True) for name in self.scope.names)
        return sa.or_(sa.false(), *found)

    def _surviving_notes(self, which: Condition) -> list[int]:
        found = self.tx.execute(sa.select(_NOTE.id).where(which)).scalars()
        return [key for key in found if key not in self.note_ids]

    def _count(self, table: sa.Table, *conditions: Condition) -> int:
        query = sa.select(sa.func.count()).select_from(table).where(*conditions)
        return int(self.tx.execute(query).scalar_one())
