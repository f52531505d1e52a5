"""Turning newly read evidence into a bounded number of candidates, best first."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.detector import Detector, Noticed
from brain.evidence import snapshots
from brain.evidence.connections import StoredConnection
from brain.evidence.writer import passage_of
from brain.notes import ledger
from brain.notes.capture import Capture, Outcome
from brain.notes.queries import Link
from policies.access import OPERATOR
from policies.derivation import least_trusted
from policies.evidence import TOOL_KINDS, Form
from policies.intake import Run
from policies.labels import Labels, Provenance
from policies.notes import Candidate, Citation, Kind
from policies.text import digest

MAX_PROPOSALS = 25
"""The most that one run proposes, so that a backfill does not swamp the reviewers."""

_PASSAGES_AT_ONCE = 1_000
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class _Conversation:
    """A source's passages as the detector reads them. Those after `since` are new."""

    owner: StoredConnection
    source: sa.Row[Any]
    rows: Sequence[sa.Row[Any]]
    since: int


def propose(
    brain: Brain, name: str, read: Sequence[StoredConnection], pause: Callable[[], None]
) -> int:
    """Propose from what these connections gained since they were last asked. Returns how many.

    The notes are committed together with `noticed_seq`, so a crash repeats the whole step.
    `pause` is called wherever the work could wait or stop.
    """
    with brain.db.read() as tx:
        seq = tx.counter("seq")
    found = (
        pair
        for conversations in _new_conversations(brain, read)
        for pair in _notice(brain, conversations, pause)
    )
    best = heapq.nlargest(MAX_PROPOSALS, found, key=lambda pair: pair[1].score)
    run = Run.conclusions(name, least_trusted(stored.intake for stored in read))
    capturing, connections = Capture(brain, run), tables.connections
    items = [capturing.prepare(candidate, reword=True) for _, candidate in _paced(best, pause)]
    items += map(capturing.prepare, _meetings(best))
    with brain.db.write() as tx:
        outcomes = [
            capturing.file(tx, item) for item in items if _evidence_is_unchanged(tx, item.candidate)
        ]
        _link_meetings(tx, outcomes)
        capturing.announce(tx)
        ours = connections.update().where(connections.c.id.in_([stored.id for stored in read]))
        tx.execute(ours.values(noticed_seq=seq))
    return sum(outcome.note is not None for outcome in outcomes)


def _paced(items: Iterable[T], pause: Callable[[], None]) -> Iterator[T]:
    for item in items:
        pause()
        yield item


def _evidence_is_unchanged(tx: Transaction, candidate: Candidate) -> bool:
    """A model may take minutes over a run, in which evidence can be deleted or turn private."""
    read = {c.passage_id: c.labels for c in candidate.citations if c.passage_id}
    now = snapshots.load(tx, read, OPERATOR)
    return read == {number: hit.labels for number, hit in now.items()}


def _new_conversations(
    brain: Brain, read: Sequence[StoredConnection]
) -> Iterator[list[_Conversation]]:
    """Sources with new passages, about a thousand passages at a time."""
    sources, passages, connections = tables.sources, tables.passages, tables.connections
    prose = sa.and_(passages.c.live, passages.c.kind.not_in(TOOL_KINDS))
    conversations: list[_Conversation] = []
    size = 0
    for owner in read:
        with brain.db.read() as tx:
            ours = connections.c.id == owner.id
            since = tx.execute(sa.select(connections.c.noticed_seq).where(ours)).scalar_one()
            news = sa.exists().where(passages.c.source_id == sources.c.id, passages.c.seq > since)
            query = sa.select(sources).where(sources.c.connection_id == owner.id, news)
            changed = tx.execute(query.order_by(sources.c.ref)).all()
        for source in changed:
            held = sa.select(passages).where(passages.c.source_id == source.id, prose)
            with brain.db.read() as tx:
                rows = tx.execute(held.order_by(*passages.c["position", "at", "key"])).all()
                if source.opened_by:
                    rows = [*tx.execute(_opening(owner, source.opened_by)), *rows]
            conversations.append(_Conversation(owner, source, rows, since))
            if (size := size + len(rows)) >= _PASSAGES_AT_ONCE:
                yield conversations
                conversations, size = [], 0
    yield conversations


def _opening(owner: StoredConnection, ref: str) -> sa.Select[Any]:
    passages, sources = tables.passages, tables.sources
    ours = sources.c.connection_id == owner.id
    return sa.select(passages).join(sources).where(passages.c.ref == ref, passages.c.live, ours)


def _notice(
    brain: Brain, conversations: Sequence[_Conversation], pause: Callable[[], None]
) -> Iterator[tuple[_Conversation, Candidate]]:
    texts = (
        (Form(each.source.form), [*map(passage_of, each.rows)])
        for each in _paced(conversations, pause)
    )
    for noticed in Detector(brain.search.embedder).notice(texts):
        conversation = conversations[noticed.conversation]
        row = conversation.rows[noticed.passage]
        if row.seq > conversation.since and row.source_id == conversation.source.id:
            yield conversation, _candidate(conversation, noticed)


def _candidate(conversation: _Conversation, noticed: Noticed) -> Candidate:
    row, source = conversation.rows[noticed.passage], conversation.source
    context = [
        _citation(conversation, conversation.rows[at], conversation.rows[at].text)
        for at in noticed.context
    ]
    cited = [_citation(conversation, row, noticed.quote), *context]
    origin = row.ref if source.form == Form.CHAT else f"{row.ref}#{digest(noticed.quote)}"
    candidate = noticed.candidate(passage_of(row), cited, source.project)
    return replace(candidate, client=source.client, origin=origin)


def _citation(conversation: _Conversation, row: sa.Row[Any], quote: str) -> Citation:
    connection = conversation.owner.connection
    labels = Labels(conversation.owner.intake, Provenance.EVIDENCE, connection.audience)
    cited = Citation.of(row.id, passage_of(row), quote, labels)
    url = row.url or conversation.source.url
    return replace(cited, source_id=row.source_id, channel=connection.channel, url=url)


def _meetings(found: Sequence[tuple[_Conversation, Candidate]]) -> list[Candidate]:
    """One note for each meeting that settled something: who spoke, and what was settled."""
    meetings = {
        conversation.source.id: conversation
        for conversation, _ in found
        if conversation.source.form == Form.MEETING
    }
    return [
        _meeting(conversation, [candidate for other, candidate in found if other is conversation])
        for conversation in meetings.values()
    ]


def _meeting(conversation: _Conversation, drawn: Sequence[Candidate]) -> Candidate:
    fields: dict[str, Any] = {"source_type": "recording"}
    fields["attendees"] = list(dict.fromkeys(row.author for row in conversation.rows if row.author))
    if held := next((row.at for row in conversation.rows if row.at), conversation.source.as_of):
        fields["meeting_date"] = str(held.date())
    return Candidate(
        f"Meeting: {conversation.source.title}",
        "\n".join(f"- {' '.join(candidate.body.split())}" for candidate in drawn),
        Kind.MEETING,
        project=conversation.source.project,
        fields=fields,
        citations=tuple(dict.fromkeys(c for candidate in drawn for c in candidate.citations)),
        origin=f"{conversation.source.ref}#meeting",
        score=min(candidate.score for candidate in drawn),
    )


def _link_meetings(tx: Transaction, outcomes: Sequence[Outcome]) -> None:
    made = [outcome.note for outcome in outcomes if outcome.note]
    for meeting in (note for note in made if note.kind is Kind.MEETING):
        source_id = meeting.citations[0].source_id
        drawn = [n for n in made if n is not meeting and n.citations[0].source_id == source_id]
        ledger.link(tx, meeting.id, Link.RELATES, drawn)
