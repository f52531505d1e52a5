"""Editing, merging and sharing. Each makes a new note, labelled from its parents (rule 3)."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from brain.core import Brain
from brain.db.database import Transaction
from brain.jobs import kinds, queue
from brain.notes import ledger, review
from brain.notes.neighbours import conflicts, find_neighbours, related
from brain.notes.queries import Link, get_note, load_notes, successor_of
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
from policies.language.note_text import end_date
from policies.notes import IN_PLAY, WAITING, Candidate, Kind, Note, State, Verdict
from policies.recall.supersession import corrects

_FIELDS_OF_KIND = {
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
) -> Decision:
    """Reword, reclassify, refile or date a note. A waiting note's edit goes on waiting."""
    [note] = _current(brain, [id_or_slug], actor)
    if note.claimed_by and kind is Kind.DECISION and note.kind is not kind:
        raise RefusedError(
            f"This is what {note.claimed_by} claims. To decide it, save it in your own words."
        )
    before = _candidate(note, kind or note.kind)
    after = _reworded(brain, before, text, actor)
    if project is not None:
        with brain.db.read() as tx:
            after = replace(after, project=registry.spelling(tx, project, actor.clearance))
    after = replace(after, ends_on=ends_on or after.ends_on)
    if after == before and after.kind is note.kind:
        return Decision(note, changed=False)
    return _revise(
        brain, Action.RECLASSIFY if after == before else Action.EDIT, [note], after, actor
    )


def merge(
    brain: Brain, ids_or_slugs: Sequence[int | str], actor: Actor, text: str | None = None
) -> Decision:
    """Make one note of several, in the first one's words unless others are given."""
    parents = list({note.id: note for note in _current(brain, ids_or_slugs, actor)}.values())
    if len(parents) < 2:
        raise RefusedError("Merging takes at least two different notes.")
    merged = _reworded(brain, _candidate(parents[0], parents[0].kind), text, actor)
    cited = {(c.ref, c.quote): c for note in parents for c in note.citations}
    claimant = next((note.claimed_by for note in parents if note.claimed_by), None)
    merged = replace(merged, citations=(*cited.values(),), claimed_by=claimant)
    return _revise(brain, Action.MERGE, parents, attributed(merged), actor)


def graduate(brain: Brain, id_or_slug: int | str, actor: Actor) -> Decision:
    """Offer a private note to the team, without its quotes or citations.

    The copy keeps the narrow audience until someone in that audience approves it. When the
    audience is the actor alone, asking is approving.
    """
    with brain.db.write() as tx:
        note = review.decidable(brain, tx, id_or_slug, actor)
        offered = successor_of(tx, note.id, actor.clearance)
        if offered and offered.graduates_to and offered.state in (State.PENDING, State.CANON):
            return Decision(offered, changed=False)
        if note.state is not State.CANON:
            raise RefusedError("Only a current, approved note can be shared with the team.")
        labels = derive([note.labels], graduate=True)
        change = ledger.Change(tx, Action.GRADUATE, actor)
        whole = _candidate(note, note.kind)
        bare = {
            name: value
            for name, value in whole.fields.items()
            if name in _FIELDS_OF_KIND[note.kind]
        }
        note_id = change.add(
            replace(whole, citations=(), origin=None, fields=bare),
            replace(labels, audience=note.labels.audience),
            State.PENDING,
            Assessment(Verdict.HOLD, "Approving this shows it to the whole team."),
            graduates_to=labels.audience,
            channels=list(note.channels),
            owner=actor.name,
            owner_id=actor.id,
            said_at=note.dated,
        )
        _link_to_parents(tx, note_id, [note])
        if note.labels.audience.scope == "person":
            review.admit(ledger.Change(tx, Action.PROMOTE, actor), get_note(tx, note_id, OPERATOR))
        return Decision(get_note(tx, note_id, actor.clearance), changed=True)


def _current(brain: Brain, ids_or_slugs: Sequence[int | str], actor: Actor) -> list[Note]:
    """The notes with all their citations: a revision must not lose those hidden from its actor."""
    with brain.db.read() as tx:
        parent_ids = [review.decidable(brain, tx, each, actor).id for each in ids_or_slugs]
        found = load_notes(tx, parent_ids, OPERATOR)
    if any(note.state not in IN_PLAY for note in found):
        raise RefusedError("Only a note that is current or waiting can be changed.")
    return found


def _candidate(note: Note, kind: Kind) -> Candidate:
    front, _ = split_note(note.markdown)
    dropped = () if kind is note.kind else _FIELDS_OF_KIND[note.kind]
    content = note.content()
    content["kind"] = kind
    return Candidate(
        **content,
        tags=tuple(map(str, front.get("tags") or ())),
        fields={str(name): value for name, value in front.items() if name not in dropped},
        citations=note.citations,
    )


def _reworded(brain: Brain, candidate: Candidate, text: str | None, actor: Actor) -> Candidate:
    """The candidate with new text, if any is given. Its editor then becomes its author."""
    if text is None or text.strip() in (candidate.body, candidate.text):
        return candidate
    worded = sanitize(replace(candidate, title="", body=text))
    if drop := gate.too_thin(worded.body):
        raise RefusedError(drop.reason)
    ends_on = end_date(worded.body, brain.db.clock().date())
    return replace(worded, author=actor.name, author_id=actor.id, ends_on=ends_on)


def _revise(
    brain: Brain, action: Action, parents: Sequence[Note], candidate: Candidate, actor: Actor
) -> Decision:
    labels = derive([note.labels for note in parents])
    if any(note.labels.audience != labels.audience for note in parents):
        raise RefusedError("These notes have different readers. Share the private one first.")
    item = find_neighbours(brain, sanitize(candidate), labels)
    readers = clearance_of(labels.audience)
    parent_ids = [note.id for note in parents]
    with brain.db.write() as tx:
        now = load_notes(tx, parent_ids, OPERATOR)
        if [(n.state, n.labels) for n in now] != [(n.state, n.labels) for n in parents]:
            raise RefusedError("Someone changed this note a moment ago. Look again.")
        approved = all(note.state is State.CANON for note in parents)
        first = parents[0]
        state = State.CANON if approved else first.state if len(parents) == 1 else State.PENDING
        disputed = [note for note in conflicts(related(tx, item)) if note.id not in parent_ids]
        visible = [c for c in candidate.citations if readers.allows(c.labels.audience)]
        change = ledger.Change(tx, action, actor)
        note_id = change.add(
            item.candidate,
            labels,
            state,
            brain.curator(Case(candidate.text, labels, visible, disputed)),
            supersedes=[note.slug for note in parents if note.state is State.CANON],
            channels=sorted({channel for note in parents for channel in note.channels}),
            owner=first.owner,
            owner_id=first.owner_id,
            run_id=first.run_id,
            said_at=None if corrects(first.body, candidate.body) else first.dated,
            graduates_to=None if approved or len(parents) > 1 else first.graduates_to,
        )
        _link_to_parents(tx, note_id, parents)
        ledger.link(tx, note_id, Link.CONFLICTS, disputed)
        for note in parents:
            if note.state in WAITING:
                ledger.link(tx, note_id, Link.SUPERSEDES, note.supersedes)
            if approved or note.state in WAITING:
                change.move(note, State.SUPERSEDED if approved else State.WITHDRAWN)
        return Decision(get_note(tx, note_id, actor.clearance), changed=True)


def _link_to_parents(tx: Transaction, note_id: int, parents: Sequence[Note]) -> None:
    ledger.link(tx, note_id, Link.DERIVES, parents)
    ledger.link(tx, note_id, Link.SUPERSEDES, parents)
    queue.enqueue(tx, kinds.EMBED)
