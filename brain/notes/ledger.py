"""Rule 2: the only writes to notes. Bytes are written once, and each change of state is logged."""

import secrets
import string
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import actors, cards, citations, links, log, notes
from brain.jobs import kinds, queue
from brain.notes.queries import Link, version_ids
from brain.projects import directory, registry
from policies.access import OPERATOR, SAYSO, Actor
from policies.actions import Action
from policies.commonwealth.frontmatter import note_slug, write_note
from policies.compare.relation import canonical
from policies.curator import Assessment
from policies.labels import Labels
from policies.notes import WAITING, Candidate, Citation, Note, NoteContent, State
from policies.projects import About, attribute
from policies.text import digest

CHECK_AFTER = timedelta(days=180)


@dataclass
class Change:
    """One act by one actor. All the notes that it moves are logged, and undone, together."""

    tx: Transaction
    action: Action
    actor: Actor = SAYSO
    detail: str | None = None
    act: int | None = None
    was: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else Undo must put back."""

    def record(
        self,
        note_id: int | None,
        before: State | None,
        after: State | None,
        detail: str | None = None,
        was: Mapping[str, Any] | None = None,
    ) -> None:
        self.act = self.act or self._begin()
        line = {"act": self.act, "action": self.action, "actor_id": self.actor.id}
        moved = {
            "note_id": note_id,
            "before": before,
            "after": after,
            "detail": detail or self.detail,
            "was": was and {**was, **self.was},
        }
        self.tx.execute(log.insert(), {**line, **moved, "at": self.tx.now})

    def add(
        self,
        candidate: Candidate,
        labels: Labels,
        state: State,
        assessment: Assessment,
        *,
        supersedes: Sequence[str] = (),
        **columns: Any,
    ) -> int:
        """Store a new note under the labels that it was given, and return its id."""
        candidate = replace(candidate, project=registry.label(self.tx, candidate.project))
        created = candidate.created or self.tx.now.date()
        suffix = "".join(secrets.choice(string.ascii_lowercase + string.digits) for _ in range(4))
        slug = note_slug(candidate.title, created, suffix)
        row = {
            **candidate.content(),
            "score": candidate.score,
            "about": () if candidate.project else _named_in(self.tx, candidate),
            "slug": slug,
            "markdown": write_note(slug, candidate, labels.intake, created, supersedes),
            "digest": fingerprint(candidate),
            "intake": labels.intake,
            "provenance": labels.provenance,
            "audience": labels.audience,
            "channels": [],
            "verdict": assessment.verdict,
            "reason": assessment.reason,
            "created_at": self.tx.now,
            "said_at": _said_at(candidate, self.tx.now),
            "seq": self.tx.advance("seq")[0],
            **self._entering(state),
            **columns,
        }
        note_id: int = self.tx.execute(notes.insert().returning(notes.c.id), row).scalar_one()
        cite(self.tx, note_id, candidate.citations)
        cite(self.tx, note_id, candidate.corrects, corrected=True)
        self.record(note_id, None, state)
        return note_id

    def move(self, note: Note, state: State, **columns: Any) -> None:
        update(self.tx, [note.id], **{**self._entering(state), **columns})
        self.record(note.id, note.state, state, was=_undoable(note))

    def put_back(self, note: Note, state: State, was: Mapping[str, Any], **columns: Any) -> None:
        """Return a note to an earlier state. In canon, it is still on its approver's say-so."""
        columns |= self._entering(state) if state in WAITING else {"state": state}
        if was:
            held, check = was["held_until"], was["check_on"]
            columns["held_until"] = held and datetime.fromisoformat(held)
            columns["check_on"] = check and date.fromisoformat(check)
            columns |= {} if was["owned"] else {"owner": None, "owner_id": None}
        update(self.tx, [note.id], **{"touched_at": self.tx.now, **columns})
        self.record(note.id, note.state, state)

    def keep(self, note: Note, **columns: Any) -> None:
        """Log an act that leaves the note's state as it is."""
        update(self.tx, [note.id], touched_at=self.tx.now, **columns)
        self.record(note.id, note.state, note.state, was=_undoable(note))

    def erase(self, note_ids: Collection[int]) -> None:
        """Delete notes with their quotes and links. The log keeps only that it happened."""
        refresh_cards(self.tx, note_ids)
        erased = notes.delete().where(notes.c.id.in_(note_ids)).returning(notes.c.id, notes.c.state)
        for note_id, state in self.tx.execute(erased).all():
            self.record(note_id, State(state), None)

    def _begin(self) -> int:
        """Number the act, and keep its actor's name for the note's account."""
        name = {"name": self.actor.name}
        named = self.tx.upsert(actors).on_conflict_do_update(index_elements=["id"], set_=name)
        self.tx.execute(named, {"id": self.actor.id, **name})
        return self.tx.advance("seq")[0]

    def _entering(self, state: State) -> dict[str, Any]:
        now = self.tx.now
        undecided = state in (State.PENDING, State.UNCONFIRMED)
        columns: dict[str, Any] = {"state": state, "touched_at": now, "held_until": None}
        if state is State.CANON:
            columns["check_on"] = (now + CHECK_AFTER).date()
        if state not in (State.SUPERSEDED, State.ENDED):  # These keep their approver.
            columns["decided_by"] = None if undecided else self.actor.name
            columns["decided_by_id"] = None if undecided else self.actor.id
            columns["decided_at"] = None if undecided else now
        return columns


def _said_at(candidate: Candidate, now: datetime) -> datetime | None:
    """The day that the candidate gives, or else when its first quote was said."""
    if candidate.created and candidate.created < now.date():
        return datetime.combine(candidate.created, time(), UTC)
    quoted = candidate.citations[0].at if candidate.citations else None
    return quoted if quoted and quoted < now else None


def _undoable(note: Note) -> dict[str, Any]:
    """What a step may change besides the state. It holds no name, since the log is never erased."""
    return {
        "held_until": note.held_until and note.held_until.isoformat(),
        "check_on": note.check_on and note.check_on.isoformat(),
        "owned": note.owner is not None,
    }


def _named_in(tx: Transaction, content: NoteContent) -> About:
    return attribute(directory.load(tx, OPERATOR).matcher.subjects(content.text), (), None)


def fingerprint(content: NoteContent) -> str:
    """Equal for notes with the same body, under whatever title or project."""
    return digest(canonical(content.body))


def update(tx: Transaction, note_ids: Collection[int], **columns: Any) -> None:
    """Set columns other than the content, and have the indexes and the cards catch up."""
    for note_id in note_ids:
        tx.execute(
            notes.update().where(notes.c.id == note_id).values(seq=tx.advance("seq")[0], **columns)
        )
    refresh_cards(tx, note_ids)


def refresh_cards(tx: Transaction, note_ids: Collection[int]) -> None:
    """Redraw whatever shows or counts any version of these notes."""
    if not note_ids or not tx.execute(sa.select(cards.c.id).limit(1)).first():
        return
    versions = version_ids(tx, note_ids)
    beside = sa.union(
        sa.select(links.c.note_id).where(links.c.other_id.in_(versions)),
        sa.select(links.c.other_id).where(
            links.c.note_id.in_(versions), links.c.relation != Link.NEAR
        ),
    )
    showing = version_ids(tx, {*versions, *tx.execute(beside).scalars()})
    carded = sa.select(cards.c.note_id).where(cards.c.note_id.in_(showing))
    for note_id in tx.execute(carded.distinct()).scalars().all():
        queue.enqueue(tx, kinds.REFRESH_CARDS, note_id)
    runs = sa.select(notes.c.run_id).where(notes.c.id.in_(note_ids), notes.c.run_id.is_not(None))
    for run_id in tx.execute(runs.distinct()).scalars().all():
        queue.enqueue(tx, kinds.REFRESH_RUN, run_id)


def cite(
    tx: Transaction, note_id: int, cited: Iterable[Citation], *, corrected: bool = False
) -> list[int]:
    """Store a note's quotes, and return their ids."""
    as_given = "passage_id ref quote basis channel url author speaker at".split()
    rows = [
        {
            **{name: getattr(citation, name) for name in as_given},
            "note_id": note_id,
            "standing": citation.quote_status,
            "intake": citation.labels.intake,
            "audience": citation.labels.audience,
            "doubtful": list(citation.doubtful) or None,
            "corrected": corrected,
        }
        for citation in cited
    ]
    insert = citations.insert().returning(citations.c.id)
    return list(tx.execute(insert, rows).scalars()) if rows else []


def uncite(tx: Transaction, citation_ids: Collection[int]) -> None:
    tx.execute(citations.delete().where(citations.c.id.in_(citation_ids)))


def link(tx: Transaction, note_id: int, relation: Link, others: Iterable[Note]) -> None:
    rows = [
        {"note_id": note_id, "other_id": other.id, "relation": relation, "rank": rank}
        for rank, other in enumerate(others)
    ]
    if rows:
        tx.execute(tx.upsert(links).on_conflict_do_nothing(), rows)


def unlink(tx: Transaction, note_id: int, relation: Link, others: Collection[int]) -> None:
    either_way = sa.or_(
        sa.and_(links.c.note_id == note_id, links.c.other_id.in_(others)),
        sa.and_(links.c.other_id == note_id, links.c.note_id.in_(others)),
    )
    tx.execute(links.delete().where(links.c.relation == relation, either_way))
    refresh_cards(tx, [note_id, *others])
