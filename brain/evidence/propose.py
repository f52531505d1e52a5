"""Turning newly read evidence into a bounded number of candidates, best first."""

import heapq
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.detector import Detector, Noticed
from brain.evidence import connections, labelling, snapshots
from brain.evidence.boundaries import covered_by
from brain.evidence.connections import StoredConnection
from brain.evidence.writer import passage_of
from brain.notes import ledger
from brain.notes.capture import Capture, Outcome
from brain.notes.neighbours import Prepared
from brain.notes.queries import Link
from brain.people import mutes
from policies.access import OPERATOR
from policies.derivation import least_trusted
from policies.errors import SaysoError, reason_for
from policies.evidence import TOOL_KINDS, Form
from policies.intake import Run
from policies.labels import Labels, Provenance
from policies.notes import MAX_NOTE_CHARACTERS, Candidate, Citation, Kind
from policies.text import digest, one_line

MAX_PROPOSALS = 25
"""The most that one run proposes, so that a backfill does not swamp the reviewers."""

_CONSIDERED = 4 * MAX_PROPOSALS
"""More are kept in hand, so that candidates which always fail do not crowd out the rest."""
_PASSES = 3
_POINT_CHARACTERS = MAX_NOTE_CHARACTERS // (MAX_PROPOSALS + 1)
_PASSAGES_AT_ONCE = 1_000
_log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class _Conversation:
    """A source's passages as the detector reads them. Those after `since` are new."""

    owner: StoredConnection
    source: sa.Row[Any]
    rows: Sequence[sa.Row[Any]]
    since: int


_Found = tuple[_Conversation, Candidate]


@dataclass
class Proposals:
    """How many notes a run proposed, and for each connection a reason why one of its own failed."""

    made: int = 0
    failed: dict[int, str] = field(default_factory=dict)


def propose(
    brain: Brain, name: str, read: Sequence[StoredConnection], pause: Callable[[], None]
) -> Proposals:
    """Propose from what these connections, and those they read for, gained since last asked.

    `pause` is called wherever the work could wait or stop.
    """
    run = Run.conclusions(name, least_trusted(stored.intake for stored in read))
    proposer = _Proposer(brain, Capture(brain, run), pause)
    for _ in range(_PASSES):
        if proposer.run(_holders(brain, read)):
            break
    return proposer.proposals


@dataclass
class _Proposer:
    brain: Brain
    capturing: Capture
    pause: Callable[[], None]
    proposals: Proposals = field(default_factory=Proposals)
    postponed: list[Candidate] = field(default_factory=list)

    def run(self, holders: Sequence[StoredConnection]) -> bool:
        """Make one pass, and say whether its evidence stood still meanwhile.

        The notes are committed together with `noticed_seq`, so a crash repeats the whole pass.
        """
        brain, self.postponed = self.brain, []
        with brain.db.read() as tx:
            seq = tx.counter("seq")
        found = (
            pair
            for conversations in _new_conversations(brain, holders)
            for pair in _notice(brain, conversations, self.pause)
        )
        best = heapq.nlargest(_CONSIDERED, found, key=lambda pair: pair[1].score)
        items = [*islice(self._prepared(best, reword=True), MAX_PROPOSALS - self.proposals.made)]
        items += [*self._prepared(_meetings([pair for pair, _ in items]), reword=False)]
        with brain.db.write() as tx:
            stale = [item for _, item in items if not _evidence_is_unchanged(tx, item.candidate)]
            self.postponed += [item.candidate for item in stale]
            outcomes = [*self._filed(tx, [each for each in items if each[1] not in stale])]
            _link_meetings(tx, outcomes)
            self.capturing.announce(tx)
            ours = tables.connections.c.id.in_([stored.id for stored in holders])
            tx.execute(tables.connections.update().where(ours).values(noticed_seq=seq))
            # A passage with a new number counts as unread, so its candidate gets another turn.
            unread = [each.citations[0].passage_id for each in self.postponed]
            labelling.reindex(tx, tables.passages.c.id.in_(unread))
        self.proposals.made += sum(outcome.note is not None for outcome in outcomes)
        return not stale or self.proposals.made >= MAX_PROPOSALS

    def _prepared(
        self, found: Iterable[_Found], *, reword: bool
    ) -> Iterator[tuple[_Found, Prepared]]:
        for pair in _paced(found, self.pause):
            try:
                yield pair, self.capturing.prepare(pair[1], reword=reword)
            except Exception as error:
                self._failed(pair, error)

    def _filed(
        self, tx: Transaction, items: Iterable[tuple[_Found, Prepared]]
    ) -> Iterator[Outcome]:
        for pair, item in items:
            run_id = self.capturing.run_id
            try:
                with tx.connection.begin_nested():
                    outcome = self.capturing.file(tx, item)
            except Exception as error:
                self.capturing.run_id = run_id  # A run that it added was rolled back with it.
                self._failed(pair, error)
            else:
                yield outcome

    def _failed(self, pair: _Found, error: Exception) -> None:
        if not isinstance(error, SaysoError):
            _log.error("A candidate failed.", exc_info=error)
        self.proposals.failed[pair[0].owner.id] = reason_for(error)
        self.postponed.append(pair[1])


def _holders(brain: Brain, read: Sequence[StoredConnection]) -> list[StoredConnection]:
    """The connections that hold what these read, as they stand now."""
    ids = {stored.id for stored in read}
    with brain.db.read() as tx:
        for stored in read:
            if not stored.connection.channel:
                held = sa.select(tables.sources.c.connection_id).where(covered_by(stored.id))
                ids.update(tx.execute(held.distinct()).scalars())
        return [it for it in connections.visible(tx, OPERATOR) if it.id in ids and it.connected]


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
    """Sources with new passages, about a thousand at a time, without muted people's words."""
    sources, passages, columns = tables.sources, tables.passages, tables.connections.c
    prose = sa.and_(passages.c.live, passages.c.kind.not_in(TOOL_KINDS))
    conversations: list[_Conversation] = []
    size = 0
    for owner in read:
        with brain.db.read() as tx:
            ours = columns.id == owner.id
            since = tx.execute(sa.select(columns.noticed_seq).where(ours)).scalar_one()
            news = sa.exists().where(passages.c.source_id == sources.c.id, passages.c.seq > since)
            query = sa.select(sources).where(sources.c.connection_id == owner.id, news)
            muted = mutes.muted(tx)
            changed = tx.execute(query.order_by(sources.c.ref)).all()
        for source in changed:
            held = sa.select(passages).where(passages.c.source_id == source.id, prose)
            with brain.db.read() as tx:
                rows = tx.execute(held.order_by(*passages.c["position", "at", "key"])).all()
                if source.opened_by:
                    rows = [*tx.execute(_opening(owner, source.opened_by)), *rows]
            rows = [row for row in rows if row.author_id not in muted]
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
) -> Iterator[_Found]:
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


def _meetings(found: Sequence[_Found]) -> list[_Found]:
    """One note for each meeting that settled something: who spoke, and what was settled."""
    meetings = {
        conversation.source.id: conversation
        for conversation, _ in found
        if conversation.source.form == Form.MEETING
    }
    return [
        (
            conversation,
            _meeting(conversation, [each for other, each in found if other is conversation]),
        )
        for conversation in meetings.values()
    ]


def _meeting(conversation: _Conversation, drawn: Sequence[Candidate]) -> Candidate:
    fields: dict[str, Any] = {"source_type": "recording"}
    fields["attendees"] = list(dict.fromkeys(row.author for row in conversation.rows if row.author))
    if held := next((row.at for row in conversation.rows if row.at), conversation.source.as_of):
        fields["meeting_date"] = str(held.date())
    return Candidate(
        f"Meeting: {conversation.source.title}",
        "\n".join(f"- {one_line(candidate.body, _POINT_CHARACTERS)}" for candidate in drawn),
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
