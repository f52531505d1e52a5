"""Filing one run's proposals as notes that wait for review."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.evidence import labelling, snapshots
from brain.evidence.conversations import Conversation, Proposal
from brain.notes import ledger
from brain.notes.capture import Capture, Outcome
from brain.notes.neighbours import Prepared
from brain.notes.queries import Link
from policies.access import OPERATOR
from policies.compare.grounding import quotes
from policies.errors import SaysoError, reason_for
from policies.evidence import Form
from policies.notes import MAX_NOTE_CHARACTERS, Candidate, Kind, Note
from policies.text import one_line

_MAX_POINTS = 25
_POINT_CHARACTERS = MAX_NOTE_CHARACTERS // (_MAX_POINTS + 1)
_log = logging.getLogger(__name__)

Ready = tuple[Proposal, Prepared]


@dataclass
class ProposalCounts:
    """How many notes a run proposed, and for each connection a reason why one of its own failed."""

    made: int = 0
    failed: dict[int, str] = field(default_factory=dict)


@dataclass
class Proposer:
    """`prepare` proposals outside a write, then `file` them inside one."""

    brain: Brain
    capturing: Capture
    pause: Callable[[], None] = lambda: None
    counts: ProposalCounts = field(default_factory=ProposalCounts)
    postponed: set[int] = field(default_factory=set)
    """The passages whose proposals could not be filed. The local detector will look again."""
    overtaken: bool = False
    """Whether evidence changed between the last `prepare` and `file`."""

    def prepare(self, proposals: Iterable[Proposal]) -> list[Ready]:
        """Those that do not fail, and a note for each meeting that they come from."""
        self.postponed = set()
        ready = [item for proposal in proposals for item in self._prepared(proposal)]
        meetings = _meetings([proposal for proposal, _ in ready if not proposal.reference])
        return ready + [item for meeting in meetings for item in self._prepared(meeting)]

    def file(self, tx: Transaction, ready: Sequence[Ready]) -> None:
        fresh = [each for each in ready if evidence_is_unchanged(tx, each[1].candidate)]
        stale = {id(item) for _, item in ready} - {id(item) for _, item in fresh}
        self.overtaken = bool(stale)
        self.postponed.update(each.passage_id for each, item in ready if id(item) in stale)
        made = [outcome.note for outcome in self._filed(tx, fresh) if outcome.note]
        _link_meetings(tx, made)
        self.counts.made += len(made)
        # Reindexing raises a passage's `seq`, so the next run takes it for new and tries again.
        labelling.reindex(tx, tables.passages.c.id.in_(self.postponed))

    def _prepared(self, proposal: Proposal) -> list[Ready]:
        self.pause()
        try:
            return [(proposal, proposal.prepare(self.capturing))]
        except Exception as error:
            self._failed(proposal, error)
            return []

    def _filed(self, tx: Transaction, ready: Iterable[Ready]) -> Iterator[Outcome]:
        for proposal, item in ready:
            run_id = self.capturing.run_id
            try:
                with tx.connection.begin_nested():
                    outcome = self.capturing.file(tx, item)
            except Exception as error:
                self.capturing.run_id = run_id  # A run that it added was rolled back with it.
                self._failed(proposal, error)
            else:
                yield outcome

    def _failed(self, proposal: Proposal, error: Exception) -> None:
        if not isinstance(error, SaysoError):
            _log.error("A candidate failed.", exc_info=error)
        self.counts.failed[proposal.conversation.owner.id] = reason_for(error)
        self.postponed.add(proposal.passage_id)


def evidence_is_unchanged(tx: Transaction, candidate: Candidate) -> bool:
    """A model may take minutes, in which evidence can be edited, deleted or made private."""
    now = snapshots.load(tx, {c.passage_id for c in candidate.citations if c.passage_id}, OPERATOR)
    return all(
        (hit := now.get(cited.passage_id or 0))
        and hit.labels == cited.labels
        and (cited.quote in hit.text or quotes(cited.quote, hit.text))
        for cited in candidate.citations
    )


def _meetings(found: Sequence[Proposal]) -> list[Proposal]:
    """One note for each meeting that settled something: who spoke, and what was settled."""
    meetings: dict[int, list[Proposal]] = {}
    for proposal in found:
        if proposal.conversation.source.form == Form.MEETING:
            meetings.setdefault(proposal.conversation.source.id, []).append(proposal)
    return [_meeting(drawn[0].conversation, drawn[:_MAX_POINTS]) for drawn in meetings.values()]


def _meeting(conversation: Conversation, drawn: Sequence[Proposal]) -> Proposal:
    fields: dict[str, Any] = {"source_type": "recording"}
    fields["attendees"] = list(dict.fromkeys(row.author for row in conversation.rows if row.author))
    if held := next((row.at for row in conversation.rows if row.at), conversation.source.as_of):
        fields["meeting_date"] = str(held.date())
    points = (each.statement or each.candidate.body for each in drawn)
    candidate = Candidate(
        f"Meeting: {conversation.source.title}",
        "\n".join(f"- {one_line(point, _POINT_CHARACTERS)}" for point in points),
        Kind.MEETING,
        project=conversation.source.project,
        fields=fields,
        citations=tuple(dict.fromkeys(c for each in drawn for c in each.candidate.citations)),
        origin=f"{conversation.source.ref}#meeting",
        score=min(each.candidate.score for each in drawn),
    )
    return Proposal(conversation=conversation, candidate=candidate)


def _link_meetings(tx: Transaction, made: Sequence[Note]) -> None:
    for meeting in (note for note in made if note.kind is Kind.MEETING):
        source_id = meeting.citations[0].source_id
        drawn = [n for n in made if n is not meeting and n.citations[0].source_id == source_id]
        ledger.link(tx, meeting.id, Link.RELATES, drawn)
