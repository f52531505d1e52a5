"""Tagging messages in the background, newest first, so that a reader can skim hits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from brain.core import Brain
from brain.db.tables import connections, passages, sources
from brain.llm.client import Task
from policies.compare.grounding import quotes
from policies.errors import SaysoError, UnreadableError
from policies.evidence import PassageKind
from policies.recall.hits import Hit, passage_id, passage_number
from policies.text import shorten

TAGGED_AT_ONCE = 20
_PASSAGE_CHARACTERS = 700
_TOPICS = 3
_TOPIC_CHARACTERS = 40

_UNTAGGED = (
    sa.select(*passages.c["id", "text", "digest"])
    .select_from(passages.join(sources).join(connections))
    .where(passages.c.kind.in_([PassageKind.MESSAGE, PassageKind.ANALYSIS]))
    .where(passages.c.tags.is_(None), passages.c.live, connections.c.connected)
    .order_by(passages.c.at.desc().nulls_last(), passages.c.id.desc())
    .limit(TAGGED_AT_ONCE)
)


@dataclass(frozen=True, slots=True)
class Tagged:
    """The number of a passage, what it does, and what it is about."""

    passage: int
    purpose: Literal["decision", "proposal", "question", "request", "problem", "update", "other"]
    topics: list[str]


@dataclass(frozen=True, slots=True)
class Tags:
    """One entry for each passage."""

    passages: list[Tagged]


_LABEL = Task(
    f"For each passage give its purpose and up to {_TOPICS} topics. A topic is one to three words"
    " copied exactly from that passage. Small talk has no topics.",
    Tags,
    share=0.5,
)


def tag_slice(brain: Brain) -> bool:
    """Tag the newest untagged passages in one call, and say whether to go on to the next."""
    if brain.llm is None:
        return False
    with brain.db.read() as tx:
        rows = dict(enumerate(tx.execute(_UNTAGGED), 1))
    if not rows:
        return False
    listed = [{"passage": n, "text": shorten(r.text, _PASSAGE_CHARACTERS)} for n, r in rows.items()]
    try:
        replies = {
            each.passage: each for each in brain.llm.call(_LABEL, {"passages": listed}).passages
        }
    except UnreadableError:
        replies = {}  # Store these untagged, or retrying them would block all older passages.
    except SaysoError:
        return False
    with brain.db.write() as tx:
        for number, row in rows.items():
            unchanged = passages.update().where(
                passages.c.id == row.id, passages.c.digest == row.digest
            )
            tx.execute(unchanged.values(tags=_kept(replies.get(number), row)))
    return bool(replies)


def tags_of(brain: Brain, hits: Sequence[Hit]) -> dict[str, list[str]]:
    """A model's tags for those of these hits that have any, by id."""
    numbers = [number for hit in hits if (number := passage_number(hit.id))]
    with brain.db.read() as tx:
        rows = tx.execute(sa.select(*passages.c["id", "tags"]).where(passages.c.id.in_(numbers)))
        return {passage_id(row.id): row.tags for row in rows if row.tags}


def _kept(tagged: Tagged | None, row: sa.Row[Any]) -> list[str]:
    """Keep only a passage's own words, since a neighbour may be private or deleted later."""
    if tagged is None:
        return []
    topics = (" ".join(topic.lower().split()) for topic in tagged.topics[:_TOPICS])
    own = [topic for topic in topics if len(topic) <= _TOPIC_CHARACTERS and quotes(topic, row.text)]
    return list(dict.fromkeys(own if tagged.purpose == "other" else [tagged.purpose, *own]))
