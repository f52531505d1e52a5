"""A source's passages, read together to find what is worth remembering in them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import connections, passages, sources
from brain.evidence.connections import StoredConnection
from brain.evidence.writer import passage_of
from brain.notes.drafts import Draft
from policies.evidence import Form
from policies.labels import Labels, Provenance
from policies.notes import Citation
from policies.text import digest

Row = sa.Row[Any]
HELD = passages.join(sources).join(connections)
IN_ORDER = passages.c["position", "at", "key"]


@dataclass(frozen=True, slots=True)
class Conversation:
    """Rows of `passages` in order. Those whose ids are not `new` only give context."""

    owner: StoredConnection
    source: Row
    rows: Sequence[Row]
    new: Collection[int]

    def cite(self, row: Row, quote: str) -> Citation:
        connection = self.owner.connection
        labels = Labels(self.owner.intake, Provenance.EVIDENCE, connection.audience)
        cited = Citation.of(row.id, passage_of(row), quote, labels)
        url = row.url or self.source.url
        return replace(cited, source_id=row.source_id, channel=connection.channel, url=url)

    def is_unchanged(self, tx: Transaction) -> bool:
        """Whether none of its passages has been edited or deleted since they were loaded."""
        loaded = {row.id: row.digest for row in self.rows}
        now = tx.execute(sa.select(*passages.c["id", "digest"]).where(passages.c.id.in_(loaded)))
        return loaded == {row.id: row.digest for row in now}

    def origin(self, row: Row, quote: str) -> str:
        """What may yield one candidate only: a chat message, or a sentence of anything else."""
        return str(row.ref) if self.source.form == Form.CHAT else f"{row.ref}#{digest(quote)}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal(Draft):
    """Something worth remembering in a conversation."""

    conversation: Conversation
    outdated: bool = False
    """Whether a model saw that a later message or a newer note changes it."""

    @property
    def passage_id(self) -> int:
        """Of the passage in which it was said."""
        return self.candidate.citations[0].passage_id or 0


def opening(tx: Transaction, source: Row) -> Sequence[Row]:
    """The message that a thread answers, which another source holds."""
    if not source.opened_by:
        return []
    query = sa.select(passages).join(sources).where(passages.c.ref == source.opened_by)
    ours = sources.c.connection_id == source.connection_id
    return tx.execute(query.where(passages.c.live, ours)).all()
