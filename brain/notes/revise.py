"""Editing and merging. Each makes a new note, labelled from its parents (rule 3)."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from brain.core import Brain
from brain.db.database import Transaction
from brain.jobs import kinds, queue
from brain.notes import ledger, neighbours, review
from brain.notes.neighbours import conflicts, find_neighbours, related
from brain.notes.queries import Link, get_note, linked_ids, load_notes, version_ids
from brain.notes.review import Decision
from brain.notes.sanitize import sanitize
from brain.projects import registry
from policies import gate
from policies.access import OPERATOR, Actor, clearance_of
from policies.actions import Action
from policies.commonwealth.frontmatter import split_note
from policies.curator import Assessment, Case
from policies.derivation import derive
from policies.errors import RefusedError
from policies.intake import attributed
from policies.language.dates import pin_relative_dates
from policies.language.end_dates import end_date
from policies.notes import IN_PLAY, WAITING, Candidate, Kind, Note, State
from policies.recall.supersession import corrects

FIELDS_OF_KIND = {
    Kind.MEMORY: (),
    Kind.DECISION: ("deciders",),
    Kind.WORK_STATE: ("status", "owner"),
    Kind.PERSON: ("name", "org", "role", "email"),
    Kind.MEETING: ("meeting_date", "attendees", "source_type"),
}


def edit(
    brain: Brain,
    id_or_slug: int | str,
    actor: Actor,
    *,
    text: str | None = None,
    kind: Kind | None = None,
    project: str | None = None,
    ends_on: date | None = None,
    endless: bool = False,
    asked_at: datetime | None = None,
) -> Decision:
    """Reword, reclassify, refile or date a note. A waiting note's edit goes on waiting.

    `endless` removes the end date that it has. New words may still name one.
    """
    if done := _made_already(brain, id_or_slug, actor, text, asked_at):
        return done
    [note] = _current(brain, [id_or_slug], actor)
    if note.claimed_by and kind is Kind.DECISION and note.kind is not kind:
        raise RefusedError(
            f"This is what {note.claimed_by} claims. To decide it, save it in your own words."
        )
    before = as_candidate(note, kind or note.kind)
    after = _reworded(brain, note, before, text, actor)
    if project is not None:
        with brain.db.read() as tx:
            after = replace(after, project=registry.spelling(tx, project, actor.clearance))
    if ends_on not in (None, note.ends_on) or (endless and after.ends_on == note.ends_on):
        after = replace(after, ends_on=ends_on)
    if after == before and after.kind is note.kind:
        return Decision(note, changed=False)
    return _revise(
        brain, Action.RECLASSIFY if after == before else Action.EDIT, [note], after, actor, asked_at
    )


def merge(
    brain: Brain,
    ids_or_slugs: Sequence[int | str],
    actor: Actor,
    text: str | None = None,
    *,
    asked_at: datetime | None = None,
) -> Decision:
    """Make one note of several, in the first one's words unless others are given."""
    if done := _made_already(brain, ids_or_slugs[0], actor, text, asked_at):
        return done
    parents = list({note.id: note for note in _current(brain, ids_or_slugs, actor)}.values())
    if len(parents) < 2:
        raise RefusedError("Merging takes at least two different notes.")
    if any(note.is_share_request for note in parents):
        raise RefusedError("A request to share a note cannot be merged. Answer it first.")
    first = parents[0]
    merged = _reworded(brain, first, as_candidate(first, first.kind), text, actor)
    cited = {(c.ref, c.quote): c for note in parents for c in note.citations}
    claimant = next((note.claimed_by for note in parents if note.claimed_by), None)
    merged = replace(merged, citations=(*cited.values(),), claimed_by=claimant)
    return _revise(brain, Action.MERGE, parents, attributed(merged), actor, asked_at)


def _made_already(
    brain: Brain, which: int | str, actor: Actor, text: str | None, asked_at: datetime | None
) -> Decision | None:
    """The version that an earlier attempt at the same request made, even if undone since."""
    with brain.db.read() as tx:
        ids = version_ids(tx, [review.decidable(brain, tx, which, actor).id]) if asked_at else ()
        for version in load_notes(tx, sorted(ids), actor.clearance):
            made = version.log[0]
            theirs = asked_at and asked_at <= made.at <= tx.now and made.actor_id == actor.id
            if theirs and (not text or gate.without_pins(text) == gate.without_pins(version.text)):
                return Decision(version, changed=version.state in IN_PLAY)
    return None


def _current(brain: Brain, ids_or_slugs: Sequence[int | str], actor: Actor) -> list[Note]:
    """The notes with all their citations: a revision must not lose those hidden from its actor."""
    with brain.db.read() as tx:
        parent_ids = [review.decidable(brain, tx, each, actor).id for each in ids_or_slugs]
        found = load_notes(tx, parent_ids, OPERATOR)
    if any(note.state not in IN_PLAY for note in found):
        raise RefusedError("That note has since been changed, rejected or retired.")
    return found


def as_candidate(note: Note, kind: Kind) -> Candidate:
    """A note as the start of its next version."""
    front, _ = split_note(note.markdown)
    dropped = () if kind is note.kind else FIELDS_OF_KIND[note.kind]
    content = note.content()
    content["kind"] = kind
    return Candidate(
        **content,
        tags=tuple(map(str, front.get("tags") or ())),
        fields={str(name): value for name, value in front.items() if name not in dropped},
        citations=note.citations,
    )


def _reworded(
    brain: Brain, note: Note, candidate: Candidate, text: str | None, actor: Actor
) -> Candidate:
    """The candidate with new text, if any is given. Its editor then becomes its author."""
    if text is None or text.strip() in (candidate.body, candidate.text):
        return candidate
    today = brain.db.clock().date()
    worded = sanitize(replace(candidate, title="", body=_pinned(text, note, today)))
    if drop := gate.too_thin(worded.body):
        raise RefusedError(drop.reason)
    # An end date that came from the old words goes with them. One that a person set stays.
    worded_end = end_date(note.body, note.created_at.date()) == note.ends_on
    ends_on = end_date(worded.body, today) or (None if worded_end else note.ends_on)
    return replace(worded, author=actor.name, author_id=actor.id, ends_on=ends_on)


def _pinned(text: str, note: Note, today: date) -> str:
    """An old note's bare "tomorrow" is not the editor's, so nothing is pinned beside one."""
    bare = pin_relative_dates(note.body, today) != note.body
    return text if bare else pin_relative_dates(text, today)


def _revise(
    brain: Brain,
    action: Action,
    parents: Sequence[Note],
    candidate: Candidate,
    actor: Actor,
    asked_at: datetime | None,
) -> Decision:
    labels = derive([note.labels for note in parents])
    if any(note.labels.audience != labels.audience for note in parents):
        raise RefusedError("These notes have different readers. Share the private one first.")
    item = find_neighbours(brain, sanitize(candidate), labels)
    readers = clearance_of(labels.audience)
    parent_ids = [note.id for note in parents]
    with brain.db.write() as tx:
        now = load_notes(tx, parent_ids, OPERATOR)
        moved = [(n.log, n.labels) for n in now] != [(n.log, n.labels) for n in parents]
        if moved or any(review.is_stale(tx, note, asked_at) for note in now):
            raise RefusedError("Someone changed this note a moment ago. Look again.")
        approved = all(note.state is State.CANON for note in parents)
        first = parents[0]
        state = State.CANON if approved else first.state if len(parents) == 1 else State.PENDING
        relations = related(tx, item)
        replaced = [*parents, *(old for n in parents if n.state in WAITING for old in n.supersedes)]
        left_out = [*replaced, *_kept_beside(tx, first, item.candidate, conflicts(relations))]
        disputed = [n for n in conflicts(relations) if n.id not in {old.id for old in left_out}]
        visible = [c for c in candidate.citations if readers.allows(c.labels.audience)]
        change = ledger.Change(tx, action, actor)
        note_id = change.add(
            item.candidate,
            labels,
            state,
            Assessment(first.verdict, first.reason)
            if first.is_share_request
            else brain.curator(Case(candidate.text, labels, visible, disputed)),
            supersedes=[note.slug for note in parents if note.state is State.CANON],
            channels=sorted({channel for note in parents for channel in note.channels}),
            owner=first.owner,
            owner_id=first.owner_id,
            run_id=first.run_id,
            said_at=None if corrects(first.body, candidate.body) else first.dated,
            held_until=first.held_until,
            graduates_to=None if approved or len(parents) > 1 else first.graduates_to,
        )
        link_to_parents(tx, note_id, parents)
        neighbours.link(tx, note_id, item, relations, without=left_out)
        for note in parents:
            if note.state in WAITING:
                ledger.link(tx, note_id, Link.SUPERSEDES, note.supersedes)
            if approved or note.state in WAITING:
                change.move(note, State.SUPERSEDED if approved else State.WITHDRAWN)
        return Decision(get_note(tx, note_id, actor.clearance), changed=True)


def _kept_beside(
    tx: Transaction, parent: Note, revised: Candidate, rivals: Sequence[Note]
) -> list[Note]:
    """The rivals that a person has already weighed against these same words."""
    if (revised.body, revised.project) != (parent.body, parent.project):
        return []
    still_open = linked_ids(tx, [parent.id], Link.CONFLICTS)
    return [rival for rival in rivals if rival.id not in still_open]


def link_to_parents(tx: Transaction, note_id: int, parents: Sequence[Note]) -> None:
    ledger.link(tx, note_id, Link.DERIVES, parents)
    ledger.link(tx, note_id, Link.SUPERSEDES, parents)
    queue.enqueue(tx, kinds.EMBED)
