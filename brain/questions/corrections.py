"""Evidence that a reader doubts: who answers for it, and saving what is true instead."""

from dataclasses import dataclass, replace
from datetime import datetime

import sqlalchemy as sa

from brain.core import Brain
from brain.db.tables import passages
from brain.evidence import snapshots
from brain.notes import deferred, ledger, review
from brain.notes.capture import Outcome
from brain.notes.filing import known_projects
from brain.notes.neighbours import VALUES_WEIGH
from brain.notes.queries import get_note
from brain.people import mutes
from brain.redaction import redact
from brain.search.closeness import closeness, values_alike
from policies.access import Actor, Clearance, clearance_of
from policies.actions import Action
from policies.compare.relation import Relation, compare
from policies.connectors import SLACK
from policies.errors import NotFoundError
from policies.intake import Run
from policies.notes import Candidate, Citation
from policies.projects import Project
from policies.recall.hits import Hit, passage_number
from policies.refs import Ref
from policies.text import sentences

_SENTENCES_READ = 200
_NO_CHANGE = (Relation.SAME, Relation.RESTATED, Relation.AGREES)


@dataclass(frozen=True, slots=True)
class Doubted:
    hit: Hit
    project: Project | None
    """The one project that it is about, if all who may read it know of that."""
    keeper_ids: list[str]
    """Who may know better and has not muted Sayso, the likeliest first. Some may be guests."""


def doubted(brain: Brain, number: int, clearance: Clearance) -> Doubted:
    with brain.db.read() as tx:
        hit = snapshots.load(tx, [number], clearance).get(number)
        author = tx.execute(sa.select(passages.c.author_id).where(passages.c.id == number)).scalar()
        muted = mutes.muted(tx)
    if hit is None:
        raise NotFoundError("That is no longer among what I have read.")
    known = known_projects(brain, clearance_of(hit.labels.audience))
    project = known.find(hit.projects[0]) if len(hit.projects) == 1 else None
    keepers = author, project.lead if project else None
    return Doubted(hit, project, [each for each in keepers if each and each not in muted])


def save_correction(
    brain: Brain, hit: Hit, candidate: Candidate, actor: Actor, asked_at: datetime
) -> Outcome:
    """Save someone's own words for those who can read the evidence that they correct.

    If a note already says the same, that one becomes the correction.
    """
    ref = Ref.parse(hit.ref)
    channel = ref.parts[0] if ref.service == SLACK.service else None
    wrong = _corrected(brain, hit, candidate.body, channel)
    own = replace(candidate, author=actor.name, author_id=actor.id, corrects=wrong)
    outcome = deferred.save(brain, Run.save(actor, hit.labels.audience, channel), own, asked_at)
    if not (wrong and outcome.drop and outcome.drop.duplicate_of):
        return outcome
    with brain.db.write() as tx:
        twin = get_note(tx, outcome.drop.duplicate_of.id, actor.clearance)
        marked = {(each.passage_id, each.quote) for each in twin.corrects}
        fresh = [each for each in wrong if (each.passage_id, each.quote) not in marked]
        if fresh and not review.is_stale(tx, twin, asked_at):
            cited = ledger.cite(tx, twin.id, fresh, corrected=True)
            ledger.Change(tx, Action.CORRECT, actor, was={"citations": cited}).keep(twin)
        twin = get_note(tx, twin.id, actor.clearance)
    # A receipt has an Undo for the note's last step, so it is only for the one who took that.
    step = twin.last_step
    theirs = step and (step.action, step.actor_id) == (Action.CORRECT, actor.id)
    return Outcome(twin) if theirs else outcome


def _corrected(brain: Brain, hit: Hit, truth: str, channel: str | None) -> tuple[Citation, ...]:
    """The sentence that the new words are nearest to, since a passage may hold other facts too.

    There is none if they only say again what the passage does.
    """
    truth = redact(truth)
    said = [each for each in sentences(hit.text) if not each.startswith("#")] or [hit.text]
    close = closeness(brain.search.embedder, truth, said[:_SENTENCES_READ], hit.projects)
    quote = max(close, key=lambda each: close[each] + VALUES_WEIGH * values_alike(truth, each))
    if any(compare(each, truth, close.get(each, 0.0)) in _NO_CHANGE for each in (quote, hit.text)):
        return ()
    citation = Citation(passage_number(hit.id), hit.ref or "", quote, hit.labels, basis=False)
    return (replace(citation, channel=channel),)
