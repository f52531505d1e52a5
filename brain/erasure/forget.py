"""Forgetting: the words of a note or a passage are erased, and stay erased."""

from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import connections, passages, sources
from brain.erasure.evidence_plan import like
from brain.erasure.forget_plan import plan_forget
from brain.erasure.plans import Plan, carry_out
from brain.evidence import snapshots
from brain.jobs import kinds, queue
from brain.notes import ledger
from policies.access import Actor, Clearance
from policies.actions import Action
from policies.erasure.phrases import words_in
from policies.errors import PlanChangedError
from policies.recall.hits import Hit

_MAX_WORDS = 20


def preview_forget(brain: Brain, which: Sequence[int | str], actor: Actor) -> Plan:
    """What `forget_notes` would erase, to show before it does."""
    with brain.db.read() as tx:
        return plan_forget(brain, tx, which, actor)


def forget_notes(
    brain: Brain, which: Sequence[int | str], actor: Actor, shown: str | None = None
) -> Plan:
    """Erase notes or passages. Give the `fingerprint` of the plan that was shown, if one was."""
    with brain.db.write() as tx:
        plan = plan_forget(brain, tx, which, actor)
        if shown is not None and shown != plan.fingerprint:
            raise PlanChangedError
        carry_out(brain, ledger.Change(tx, Action.FORGET, actor), plan)
        _announce(tx, plan, actor)
        return plan


def passages_containing(brain: Brain, text: str, clearance: Clearance, limit: int) -> list[Hit]:
    """The passages that hold all of some words, newest first."""
    if not (words := words_in(text)[:_MAX_WORDS]):
        return []
    readable = sa.true() if clearance.unlimited else connections.c.audience.in_(clearance.audiences)
    with brain.db.read() as tx:
        query = (
            sa.select(passages.c.id)
            .select_from(passages.join(sources).join(connections))
            .where(connections.c.connected, readable)
            .where(*(like(tx, passages.c.text, [f"%{word}%"]) for word in words))
        )
        ids = tx.execute(query.order_by(passages.c.id.desc()).limit(limit)).scalars().all()
        found = snapshots.load(tx, ids, clearance)
    return [found[each] for each in ids if each in found]


def _announce(tx: Transaction, plan: Plan, actor: Actor) -> None:
    """Each audience is told how much of its own was forgotten, and by whom."""
    notes = Counter(note.labels.audience for note in plan.notes)
    evidence = Counter(passage.audience for passage in plan.passages)
    for audience in notes.keys() | evidence.keys():
        if audience.scope != "person":
            told = kinds.Forgotten(actor.id, str(audience), notes[audience], evidence[audience])
            queue.enqueue(tx, kinds.TELL_FORGOTTEN, tx.advance("seq")[0], told)
