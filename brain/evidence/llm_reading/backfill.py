"""Reading history, newest first, for as long as the day's budget allows."""

from collections.abc import Collection
from datetime import timedelta

import sqlalchemy as sa

from brain.core import Brain
from brain.db.tables import connections, passages, sources
from brain.evidence.llm_reading.batches import UNREAD, batches
from brain.evidence.llm_reading.reading import read, store
from brain.evidence.llm_reading.task import BACKFILL, LIVE
from brain.evidence.proposer import Proposer
from brain.jobs import kinds, queue

LEFT_TO_LIVE_READING = timedelta(minutes=15)
"""A connected channel's conversation counts as history once it has been quiet for this long."""


def read_history(
    brain: Brain, proposer: Proposer, connection_ids: Collection[int], max_calls: int | None
) -> sa.ColumnElement[bool]:
    """Returns the passages that the model will get to, and that the detector should leave alone."""
    if brain.llm is None:
        return sa.false()
    said = passages.alias()
    lately = said.c.at > brain.db.clock() - LEFT_TO_LIVE_READING
    talking = sa.exists().where(said.c.source_id == sources.c.id, lately)
    live = sa.and_(connections.c.scheduled, connections.c.channel.is_not(None), talking)
    history = sa.and_(connections.c.id.in_(connection_ids), ~live)
    if brain.llm.is_available(BACKFILL) and _read(brain, proposer, history, max_calls):
        return UNREAD
    # Live reading has a larger share of the day's calls, so it may go on after history has stopped.
    return UNREAD & live if brain.llm.is_available(LIVE) else sa.false()


def _read(
    brain: Brain, proposer: Proposer, which: sa.ColumnElement[bool], max_calls: int | None
) -> bool:
    """Says whether the model can go on with what is left."""
    for calls, batch in enumerate(batches(brain.db, which)):
        if calls == max_calls:
            with brain.db.write() as tx:
                queue.enqueue(tx, kinds.READ)
            break
        if (reading := read(brain, batch, BACKFILL)) is None:
            return False
        store(proposer, reading)
        if reading.reply is None:
            return False  # A model that cannot keep to the form must not use up the backlog.
        proposer.pause()
    return True
