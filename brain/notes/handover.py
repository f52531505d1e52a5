"""When someone leaves, the notes that they looked after pass to each project's lead.

Only the owner changes, and the history says so. A note keeps its words, account and audience.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import timedelta

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import among, notes
from brain.jobs import kinds, queue
from brain.notes import ledger
from brain.projects import belongings, registry
from policies.access import THE_OPERATOR, Actor, Person
from policies.actions import Action
from policies.labels import Provenance
from policies.notes import IN_PLAY, State
from policies.projects import Project

_NOTE = notes.c
_LOOKED_AFTER = _NOTE.state.in_(IN_PLAY) & (_NOTE.owner_id != THE_OPERATOR.id)


def owners(brain: Brain) -> list[str]:
    """The ids of everyone who looks after a note that is in use or waits."""
    with brain.db.read() as tx:
        return list(tx.execute(sa.select(_NOTE.owner_id).where(_LOOKED_AFTER).distinct()).scalars())


def hand_over(brain: Brain, departed: Collection[str], person: Callable[[str], Person]) -> None:
    """Give each lead the notes of their project that they may read. The rest stay as they are."""
    with brain.db.read() as tx:
        led = defaultdict(list)
        for project in registry.every_project(tx):
            if project.lead:
                led[project.lead].append(project)
    for lead_id, projects in led.items():
        lead = Actor.of(person(lead_id))
        with brain.db.write() as tx:
            for owner in departed:
                _pass_to(tx, lead, owner, projects)


def _pass_to(tx: Transaction, lead: Actor, owner: str, projects: Collection[Project]) -> None:
    passing = sa.select(_NOTE.id, _NOTE.state).where(
        _LOOKED_AFTER,
        _NOTE.owner_id == owner,
        _NOTE.audience.in_(lead.clearance.audiences),
        sa.or_(*map(belongings.notes, projects)),
    )
    states = {row.id: State(row.state) for row in tx.execute(passing)}
    if not (ids := list(states)):
        return
    these = notes.update().where(among(_NOTE.id, ids))
    # An assertion that names no author is its first owner's, and must still be erased with them.
    unsigned = _NOTE.author.is_(None), _NOTE.author_id.is_(None)
    asserted = _NOTE.provenance == Provenance.ASSERTION
    tx.execute(these.where(*unsigned, asserted).values(author_id=owner))
    # Whether it is still true was asked of someone who has gone. It is asked once a day at most.
    unanswered = _NOTE.state == State.CANON, _NOTE.check_on.is_(None)
    tx.execute(these.where(*unanswered).values(check_on=tx.now.date() + timedelta(days=1)))
    ledger.update(tx, ids, owner=lead.name, owner_id=lead.id)
    change = ledger.Change(tx, Action.HAND_OVER)
    for note_id, state in states.items():
        change.record(note_id, state, state)
    told = kinds.Handover(owner, lead.id, len(ids))
    queue.enqueue(tx, kinds.TELL_HANDOVER, tx.advance("seq")[0], told)
