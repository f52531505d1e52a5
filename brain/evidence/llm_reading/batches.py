"""Packing the messages that the model has not read into calls, newest first."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import orjson
import sqlalchemy as sa

from brain.db.database import Database, Transaction
from brain.db.tables import connections, passages, sources
from brain.evidence.connections import get as get_connection
from brain.evidence.conversations import HELD, IN_ORDER, Conversation, Row, opening
from policies.evidence import Form, PassageKind, Speaker
from policies.labels import Audience
from policies.text import one_line, shorten

MAX_MESSAGES = 100
MAX_CHARACTERS = 24_000
"""Of one call's messages as JSON. The rest of a prompt is left for headings and notes."""
MESSAGE_CHARACTERS = 3_000

_CONTEXT = 30
"""How many messages that were already read go before a conversation's new ones."""
_OVERLAP = 6
"""Where a conversation is too long for one call, its parts share this many messages."""
_NAME_CHARACTERS = 80

SPOKEN = sa.and_(
    passages.c.live,
    passages.c.kind.in_([PassageKind.MESSAGE, PassageKind.ANALYSIS]),
    sa.or_(passages.c.speaker != Speaker.MACHINE, sources.c.form == Form.TRANSCRIPT),
)
"""What the model reads: all that people say, and a coding agent's side of a transcript."""
UNREAD = sa.and_(SPOKEN, passages.c.search_text.is_(None), connections.c.connected)


@dataclass(frozen=True)
class Batch:
    """One call's conversations, oldest first within each place. They share an audience."""

    audience: Audience
    conversations: Sequence[Conversation]

    @cached_property
    def messages(self) -> dict[int, tuple[Conversation, Row]]:
        """Each message by the number that the model knows it by."""
        found: dict[int, tuple[Conversation, Row]] = {}
        for conversation in self.conversations:
            for row in conversation.rows:
                # A thread's first message is in two conversations: the thread, and the channel's
                # messages of that day. It is numbered once, in the one where it is unread.
                if row.id not in found or row.id in conversation.new:
                    found[row.id] = conversation, row
        return dict(enumerate(found.values(), 1))

    def as_json(self) -> list[dict[str, Any]]:
        numbers = {row.id: number for number, (_, row) in self.messages.items()}
        new = {passage_id for each in self.conversations for passage_id in each.new}
        return [
            _heading(each.source, each.rows)
            | {"messages": [_line(numbers[row.id], row, row.id in new) for row in each.rows]}
            for each in self.conversations
        ]


@dataclass
class _Waiting:
    """A source with unread messages. `sent` are those that went in an earlier batch."""

    source_id: int
    rank: int
    sent: set[int] = field(default_factory=set)


def batches(db: Database, which: sa.ColumnElement[bool]) -> Iterator[Batch]:
    """The unread messages of some sources. Each batch is loaded only when it is asked for."""
    latest = sa.func.max(passages.c.at)
    query = sa.select(sources.c.id, connections.c.audience).select_from(HELD).where(UNREAD, which)
    query = query.group_by(sources.c.id, connections.c.audience)
    queues: dict[Audience, deque[_Waiting]] = defaultdict(deque)
    with db.read() as tx:
        newest_first = tx.execute(query.order_by(latest.desc().nulls_last(), sources.c.id.desc()))
        for rank, (source_id, audience) in enumerate(newest_first):
            queues[audience].append(_Waiting(source_id, rank))
    while waiting := [audience for audience, queue in queues.items() if queue]:
        audience = min(waiting, key=lambda each: queues[each][0].rank)
        with db.read() as tx:
            taken = _fill(tx, audience, queues[audience])
        if taken:
            taken.reverse()
            yield Batch(audience, sorted(taken, key=lambda each: each.owner.id))


def _fill(tx: Transaction, audience: Audience, queue: deque[_Waiting]) -> list[Conversation]:
    """Take conversations while they fit. Only one that fills a call by itself is cut."""
    taken: list[Conversation] = []
    messages = characters = 0
    while queue:
        conversation, whole = _newest_part(tx, queue[0], audience)
        if conversation is not None:
            messages += len(conversation.rows)
            characters += _size(conversation.source, conversation.rows)
            if taken and (messages > MAX_MESSAGES or characters > MAX_CHARACTERS or not whole):
                break
            taken.append(conversation)
            queue[0].sent.update(conversation.new)
        if not whole:
            break
        queue.popleft()
    return taken


def _newest_part(
    tx: Transaction, waiting: _Waiting, audience: Audience
) -> tuple[Conversation | None, bool]:
    """A source's latest unread messages with their context, and whether that is all of them."""
    source = tx.execute(sa.select(sources).where(sources.c.id == waiting.source_id)).first()
    owner = get_connection(tx, source.connection_id) if source else None
    if not (source and owner and owner.connected and owner.connection.audience == audience):
        return None, True  # It was erased, disconnected or made private since the run began.
    spoken = sa.select(passages.c.id, passages.c.search_text.is_(None)).join(sources)
    order = tx.execute(spoken.where(sources.c.id == source.id, SPOKEN).order_by(*IN_ORDER)).all()
    unread = {key: at for at, (key, due) in enumerate(order) if due and key not in waiting.sent}
    if not unread:
        return None, True
    first, last = min(unread.values()), max(unread.values())
    ids = [key for key, _ in order[max(first - _CONTEXT, 0) : last + 1][-MAX_MESSAGES:]]
    rows = [*tx.execute(sa.select(passages).where(passages.c.id.in_(ids)).order_by(*IN_ORDER))]
    opener = opening(tx, source)
    while len(rows) > 1 and _size(source, [*opener, *rows]) > MAX_CHARACTERS:
        del rows[0]
    whole = order[first].id in {row.id for row in rows}
    fresh = rows if whole else rows[min(_OVERLAP, len(rows) // 4) :]
    return Conversation(
        owner, source, [*opener, *rows], unread.keys() & {r.id for r in fresh}
    ), whole


def _size(source: Row, rows: Sequence[Row]) -> int:
    lines = [_heading(source, rows), *(_line(MAX_MESSAGES, row, False) for row in rows)]
    return len(orjson.dumps(lines).decode())


def _heading(source: Row, rows: Sequence[Row]) -> dict[str, Any]:
    heading = {
        "place": one_line(source.title, _NAME_CHARACTERS),
        "project": source.project,
        "date": rows[-1].at and str(rows[-1].at.date()),
    }
    return {name: value for name, value in heading.items() if value}


def _line(number: int, row: Row, new: bool) -> dict[str, Any]:
    speaker = one_line(row.author or "", _NAME_CHARACTERS) or "unknown"
    role = {Speaker.OUTSIDER: " (outside the team)", Speaker.MACHINE: " (a machine)"}
    line = {"message": number, "from": speaker + role.get(row.speaker, "")}
    return line | {"text": shorten(row.text, MESSAGE_CHARACTERS)} | ({} if new else {"read": True})
