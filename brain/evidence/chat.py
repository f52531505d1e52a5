"""Questions about single messages and their channels, asked as the messages arrive."""

import orjson
import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import citations, connections, notes, passages, sources
from brain.evidence.writer import passage_of
from policies.evidence import Passage
from policies.labels import TEAM

_LIVE = sa.select(passages).join(sources).where(passages.c.live)


def passage_number(tx: Transaction, ref: str) -> int | None:
    """The stored passage of a message, if its channel is read."""
    query = sa.select(passages.c.id).select_from(passages.join(sources).join(connections))
    held = passages.c.ref == ref, passages.c.live, connections.c.connected
    return tx.execute(query.where(*held)).scalar()


def is_cited(tx: Transaction, ref: str) -> bool:
    return tx.execute(sa.select(citations.c.id).where(citations.c.ref == ref)).first() is not None


def leading_to(tx: Transaction, ref: str, limit: int) -> list[tuple[int, Passage]]:
    """A message and up to `limit` before it in its thread or day, oldest first, with their ids."""
    last = tx.execute(_LIVE.add_columns(sources.c.opened_by).where(passages.c.ref == ref)).first()
    if last is None:
        return []
    beside = sa.or_(
        passages.c.source_id == last.source_id, passages.c.ref == (last.opened_by or "")
    )
    before = _LIVE.where(beside, passages.c.at < last.at).order_by(passages.c.at.desc())
    rows = [last, *tx.execute(before.limit(limit))]
    return [(row.id, passage_of(row)) for row in reversed(rows)]


def public_channels(tx: Transaction) -> set[str]:
    """The channels from which something came that the whole team may read."""
    saved_in = sa.select(sa.cast(notes.c.channels, sa.Text)).where(notes.c.audience == TEAM)
    read = sa.select(connections.c.channel).where(connections.c.audience == TEAM)
    lists = map(orjson.loads, tx.execute(saved_in.distinct()).scalars())
    channels = {channel for each in lists for channel in each}
    return channels | set(filter(None, tx.execute(read).scalars()))
