"""Evidence that a reader doubts: who answers for it, and saving what is true instead."""

from dataclasses import dataclass, replace
from datetime import datetime

import sqlalchemy as sa

from brain.core import Brain
from brain.db.tables import passages
from brain.evidence import snapshots
from brain.notes import deferred
from brain.notes.capture import Outcome
from brain.notes.filing import known_projects
from policies.access import Actor, Clearance, clearance_of
from policies.connectors import SLACK
from policies.errors import NotFoundError
from policies.intake import Run
from policies.notes import Candidate
from policies.projects import Project
from policies.recall.hits import Hit
from policies.refs import Ref


@dataclass(frozen=True, slots=True)
class Doubted:
    hit: Hit
    author_id: str | None
    project: Project | None
    """The one project that it is about, if all who may read it know of that."""

    @property
    def keeper_ids(self) -> list[str]:
        """Who may know better, the likeliest first. They need not be members."""
        return list(filter(None, [self.author_id, self.project.lead if self.project else None]))


def doubted(brain: Brain, number: int, clearance: Clearance) -> Doubted:
    with brain.db.read() as tx:
        hit = snapshots.load(tx, [number], clearance).get(number)
        author = tx.execute(sa.select(passages.c.author_id).where(passages.c.id == number)).scalar()
    if hit is None:
        raise NotFoundError("That is no longer among what I have read.")
    known = known_projects(brain, clearance_of(hit.labels.audience))
    return Doubted(hit, author, known.find(hit.projects[0]) if len(hit.projects) == 1 else None)


def save_correction(
    brain: Brain, hit: Hit, candidate: Candidate, actor: Actor, asked_at: datetime
) -> Outcome:
    """Save someone's own words for those who can read the evidence that they correct."""
    ref = Ref.parse(hit.ref)
    channel = ref.parts[0] if ref.service == SLACK.service else None
    own = replace(candidate, author=actor.name, author_id=actor.id)
    return deferred.save(brain, Run.save(actor, hit.labels.audience, channel), own, asked_at)
