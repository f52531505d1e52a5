"""The tags and search text that a reading leaves on passages."""

import re
from collections.abc import Collection, Sequence

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import passages
from brain.evidence.conversations import Conversation
from brain.evidence.labelling import reindex
from brain.evidence.llm_reading.batches import Batch
from brain.evidence.llm_reading.task import Reply
from brain.jobs import kinds, queue
from policies.recall.hits import Hit, passage_id, passage_number
from policies.recall.query import words
from policies.text import one_line

_LINE_CHARACTERS = 200
_PIECE = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")
_ANNOTATE = passages.update().where(passages.c.id == sa.bindparam("row_id"))


def store(tx: Transaction, batch: Batch, reply: Reply | None, untagged: Collection[int]) -> None:
    """Mark a batch as sent. The local detector looks at whatever is left without tags.

    A conversation that changed during the call stays unread.
    """
    tags = {n: [tag.purpose] for tag in (reply.tags if reply else ()) for n in tag.messages}
    lines = {each.said.message: each.statement for each in (reply.settled if reply else ())}
    lines |= {each.message: each.text for each in (reply.search_text if reply else ())}
    numbers = {row.id: number for number, (_, row) in batch.messages.items()}
    changes = [
        {
            "row_id": key,
            "tags": tags.get(numbers[key], []) if reply and key not in untagged else None,
            "search_text": _own_words(lines.get(numbers[key], ""), conversation),
        }
        for conversation in batch.conversations
        if conversation.is_unchanged(tx)
        for key in conversation.new
    ]
    if changes:
        tx.execute(_ANNOTATE, changes)
    if searched := [each["row_id"] for each in changes if each["search_text"]]:
        reindex(tx, passages.c.id.in_(searched))
        queue.enqueue(tx, kinds.EMBED)


def tags_of(brain: Brain, hits: Sequence[Hit]) -> dict[str, list[str]]:
    """A model's tags for those of these hits that have any, by id."""
    numbers = [number for hit in hits if (number := passage_number(hit.id))]
    with brain.db.read() as tx:
        rows = tx.execute(sa.select(*passages.c["id", "tags"]).where(passages.c.id.in_(numbers)))
        return {passage_id(row.id): row.tags for row in rows if row.tags}


def _own_words(line: str, conversation: Conversation) -> str:
    """Keep only the conversation's words, so that erasing any other cannot leave some here."""
    if not line:
        return ""
    said = {word for row in conversation.rows for word in words(row.text)}
    pieces = _PIECE.findall(one_line(line, _LINE_CHARACTERS))
    return " ".join(each for each in pieces if (held := words(each)) and said.issuperset(held))
