"""One call to the model, and storing what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from brain.core import Brain
from brain.evidence.conversations import Proposal
from brain.evidence.llm_reading import annotations
from brain.evidence.llm_reading.batches import Batch
from brain.evidence.llm_reading.claims import nearest_notes, proposals, request
from brain.evidence.llm_reading.task import Reply
from brain.evidence.proposer import Proposer
from brain.llm.client import Task
from brain.people import mutes
from policies.errors import SaysoError, UnreadableError


@dataclass(frozen=True, slots=True)
class Reading:
    """`reply` is None if the model answered, but not in the form asked for."""

    batch: Batch
    reply: Reply | None
    proposals: Sequence[Proposal] = ()
    overtaken: bool = False
    """Whether a message was edited or deleted during the call. Its conversation stays unread."""


def read(brain: Brain, batch: Batch, task: Task[Reply]) -> Reading | None:
    """What the model makes of a batch, or None if it cannot be asked now."""
    if brain.llm is None or not brain.llm.is_available(task):
        return None
    notes = nearest_notes(brain, batch)
    try:
        reply = brain.llm.call(task, request(batch, notes))
    except SaysoError as error:
        brain.llm.report(error)
        return Reading(batch, None) if isinstance(error, UnreadableError) else None
    with brain.db.read() as tx:
        muted = mutes.muted(tx)
        # An edit can take back what a quote says and leave its words, so all is read again.
        changed = {each.source.id for each in batch.conversations if not each.is_unchanged(tx)}
    silent = {row.id for _, row in batch.messages.values() if row.author_id in muted}
    kept = [
        each
        for each in proposals(batch, notes, reply)
        if not each.outdated
        and each.conversation.source.id not in changed
        and silent.isdisjoint(cited.passage_id for cited in each.candidate.citations)
    ]
    return Reading(batch, reply, kept, overtaken=bool(changed))


def store(proposer: Proposer, reading: Reading) -> None:
    """File the proposals and mark the messages as read, both or neither."""
    ready = proposer.prepare(reading.proposals)
    with proposer.brain.db.write() as tx:
        proposer.file(tx, ready)
        annotations.store(tx, reading.batch, reading.reply, proposer.postponed)
