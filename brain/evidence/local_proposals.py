"""What the local detector finds in passages that no language model has read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import connections, passages, sources
from brain.detector import Detector, Noticed
from brain.evidence.connections import StoredConnection
from brain.evidence.conversations import HELD, IN_ORDER, Conversation, Proposal, Row, opening
from brain.evidence.writer import passage_of
from brain.people import mutes
from policies.evidence import TOOL_KINDS, Form, PassageKind
from policies.news import is_news

Condition = sa.ColumnElement[bool]

_PROSE = passages.c.live & passages.c.kind.not_in(TOOL_KINDS)
_NOT_READ_BY_A_MODEL = passages.c.tags.is_(None)


def local_proposals(
    brain: Brain, read: Sequence[StoredConnection], wanted: Condition, pause: Callable[[], None]
) -> Iterator[Proposal]:
    """Proposals from these connections' `wanted` passages."""
    with brain.db.read() as tx:
        detector = Detector(brain.search.embedder, muted=mutes.muted(tx))
    for conversation in _conversations(brain, read, wanted & _PROSE & _NOT_READ_BY_A_MODEL):
        pause()
        said = [*map(passage_of, conversation.rows)]
        for noticed in detector.notice([(Form(conversation.source.form), said)]):
            if conversation.rows[noticed.passage].id in conversation.new:
                yield _proposal(conversation, noticed)


def _conversations(
    brain: Brain, read: Sequence[StoredConnection], wanted: Condition
) -> Iterator[Conversation]:
    ids = sa.select(passages.c.source_id).select_from(HELD).where(wanted).correlate(None)
    for owner in read:
        changed = sources.c.id.in_(ids.where(connections.c.id == owner.id))
        with brain.db.read() as tx:
            found = tx.execute(sa.select(sources).where(changed).order_by(sources.c.ref)).all()
        for source in found:
            with brain.db.read() as tx:
                rows = _rows(tx, source, wanted)
                opener = opening(tx, source)
            new = {row.id for row in rows if row.wanted}
            yield Conversation(owner, source, [*opener, *rows], new)


def _rows(tx: Transaction, source: Row, wanted: Condition) -> Sequence[Row]:
    query = sa.select(passages, wanted.label("wanted")).select_from(HELD).order_by(*IN_ORDER)
    return tx.execute(query.where(passages.c.source_id == source.id, _PROSE)).all()


def _proposal(conversation: Conversation, noticed: Noticed) -> Proposal:
    row, source = conversation.rows[noticed.passage], conversation.source
    context = [conversation.rows[at] for at in noticed.context]
    cited = [
        conversation.cite(row, noticed.quote),
        *(conversation.cite(r, r.text) for r in context),
    ]
    candidate = noticed.candidate(passage_of(row), cited, source.project)
    origin = conversation.origin(row, noticed.quote)
    written = row.kind != PassageKind.MESSAGE
    return Proposal(
        conversation=conversation,
        candidate=replace(candidate, client=source.client, origin=origin),
        reference=written and not is_news(noticed.quote, row.place),
    )
