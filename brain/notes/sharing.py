"""Offering a private note to the team, which is the only way that an audience widens (rule 3)."""

from dataclasses import replace
from datetime import datetime

from brain.core import Brain
from brain.notes import ledger, neighbours, review
from brain.notes.queries import Link, get_note, successor_of
from brain.notes.review import Decision
from brain.notes.revise import FIELDS_OF_KIND, as_candidate, link_to_parents
from policies.access import OPERATOR, Actor
from policies.actions import Action
from policies.curator import Assessment
from policies.derivation import derive
from policies.errors import RefusedError
from policies.notes import Candidate, Note, State, Verdict

_WIDENS = Assessment(Verdict.HOLD, "Approving this shows it to the whole team.")


def graduate(
    brain: Brain,
    which: int | str,
    actor: Actor,
    *,
    replacing: int | None = None,
    asked_at: datetime | None = None,
) -> Decision:
    """Offer a copy without quotes or citations, if wanted in the place of one of the team's notes.

    The copy keeps the narrow audience until someone in that audience approves it. When the
    audience is the actor alone, asking is approving.
    """
    note = review.note_to_decide(brain, which, actor)
    labels = derive([note.labels], graduate=True)
    item = neighbours.find_neighbours(brain, _bare(note), labels)
    with brain.db.write() as tx:
        note = review.decidable(brain, tx, note.id, actor)
        offered = successor_of(tx, note.id, actor.clearance)
        if offered and offered.graduates_to and offered.state in (State.PENDING, State.CANON):
            return Decision(offered, changed=False)
        if review.is_stale(tx, note, asked_at):
            return Decision(note, changed=False)
        if note.state is not State.CANON:
            raise RefusedError("Only a current, approved note can be shared with the team.")
        replaced = [review.decidable(brain, tx, replacing, actor)] if replacing else []
        if any(old.state is not State.CANON for old in replaced):
            raise RefusedError("The note to replace has changed since, so I shared nothing.")
        change = ledger.Change(tx, Action.GRADUATE, actor)
        relations = neighbours.related(tx, item)
        note_id = change.add(
            item.candidate,
            replace(labels, audience=note.labels.audience),
            State.PENDING,
            _WIDENS,
            graduates_to=labels.audience,
            channels=list(note.channels),
            owner=actor.name,
            owner_id=actor.id,
            said_at=note.dated,
        )
        link_to_parents(tx, note_id, [note])
        ledger.link(tx, note_id, Link.SUPERSEDES, replaced)
        neighbours.link(tx, note_id, item, relations, without=replaced)
        if note.labels.audience.scope == "person":
            review.admit(change, get_note(tx, note_id, OPERATOR))
        return Decision(get_note(tx, note_id, actor.clearance), changed=True)


def _bare(note: Note) -> Candidate:
    whole = as_candidate(note, note.kind)
    kept = {key: value for key, value in whole.fields.items() if key in FIELDS_OF_KIND[note.kind]}
    return replace(whole, citations=(), origin=None, fields=kept)
