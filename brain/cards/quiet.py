"""With a language model, prompts wait until a conversation is quiet and the model has read it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta

import sqlalchemy as sa

from brain.cards import prompts
from brain.cards.prompts import PromptSubject
from brain.core import Brain
from brain.db.tables import passages, sources
from brain.evidence.conversations import Conversation
from brain.evidence.llm_reading.batches import SPOKEN, batches
from brain.evidence.llm_reading.reading import Reading, read, store
from brain.evidence.llm_reading.task import LIVE
from brain.evidence.proposer import Proposer
from brain.jobs import kinds, queue
from brain.notes.capture import Capture
from policies.intake import Run

QUIET_FOR = timedelta(minutes=3)
_STILL_FRESH = timedelta(hours=2)
"""What was said longer ago than this goes to the review queue, and earns no prompt."""


def leave_to_model(brain: Brain, ref: str) -> bool:
    """Have a new message read once its conversation is quiet. False if no model can."""
    if brain.llm is None or not brain.llm.is_available(LIVE):
        return False
    with brain.db.write() as tx:
        queue.enqueue(tx, kinds.QUIET, ref, due_at=tx.now + QUIET_FOR)
    return True


def read_if_quiet(brain: Brain, ref: str, ask: Callable[[PromptSubject], None]) -> None:
    """Read a message's conversation, unless a later message's job will.

    What earns a prompt is given to `ask`. Whatever that does not file goes to the review queue.
    """
    with brain.db.read() as tx:
        last = tx.execute(sa.select(*passages.c["source_id", "key"]).where(passages.c.ref == ref))
        if not (message := last.first()):
            return
        here = sources.c.id == message.source_id
        later = sa.select(passages.c.id).join(sources).where(here, passages.c.key > message.key)
        if tx.execute(later.where(SPOKEN).limit(1)).first():
            return
    if not (batch := next(batches(brain.db, here), None)):
        return
    [conversation], reading = batch.conversations, read(brain, batch, LIVE)
    quiet_since, fresh = conversation.rows[-1].at, brain.db.clock() - _STILL_FRESH
    for subject in _subjects(brain, conversation, reading):
        if subject.said.at and subject.said.at > fresh:
            ask(replace(subject, thread=conversation.source.opened_by, quiet_since=quiet_since))
    if reading:
        owner = conversation.owner
        proposer = Proposer(
            brain, Capture(brain, Run.conclusions(owner.connection.name, owner.intake))
        )
        store(proposer, reading)
        with brain.db.write() as tx:
            proposer.capturing.announce(tx)
        if reading.overtaken:
            leave_to_model(brain, ref)


def _subjects(
    brain: Brain, conversation: Conversation, reading: Reading | None
) -> Iterator[PromptSubject]:
    """The model's proposals, best first. If it failed, the local detector takes over."""
    if reading and reading.reply:
        best = sorted(reading.proposals, key=lambda each: -each.candidate.score)
        found = (prompts.subject_of(brain, each) for each in best)
    else:
        new = (row for row in conversation.rows if row.id in conversation.new)
        found = (prompts.subject_in(brain, conversation.owner, row.ref) for row in new)
    return filter(None, found)
