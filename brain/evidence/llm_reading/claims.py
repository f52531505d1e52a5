"""What goes to the model with a batch, and which of its claims the messages bear out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

from brain.core import Brain
from brain.evidence.conversations import Conversation, Proposal, Row
from brain.evidence.llm_reading.batches import Batch
from brain.evidence.llm_reading.task import WORTH_KEEPING, Reply, Settled
from brain.notes.queries import load_notes
from policies import gate
from policies.access import clearance_of
from policies.compare.grounding import Claim, adds_to, quoted, supported
from policies.curator import addresses_an_assistant
from policies.evidence import PassageKind, Speaker
from policies.language.end_dates import end_date
from policies.language.note_text import body_of, title_of
from policies.language.replies import context_needed
from policies.notes import Candidate, Kind, Note, State
from policies.secrets import MASK
from policies.text import one_line

MAX_NOTES = 12
_NOTE_CHARACTERS = 300
_MAX_CONTEXT = 3
_WHOLE_UP_TO = 600
"""A message of this length is quoted whole, so that a reviewer sees what the model left out."""
_QUERY_CHARACTERS = 2_000


def nearest_notes(brain: Brain, batch: Batch) -> dict[int, Note]:
    """Each conversation's nearest notes in turn, numbered. Its whole audience may read them."""
    peers = clearance_of(batch.audience)
    rankings = [
        brain.search.nearest_notes(_new_text(each), peers, each.source.project, MAX_NOTES)
        for each in batch.conversations
    ]
    ids = [key for key in dict.fromkeys(chain(*zip_longest(*rankings))) if key]
    with brain.db.read() as tx:
        notes = load_notes(tx, ids[: 2 * MAX_NOTES], peers)
    current = [note for note in notes if note.state in (State.CANON, State.PENDING)]
    return dict(enumerate(current[:MAX_NOTES], 1))


def request(batch: Batch, notes: Mapping[int, Note]) -> dict[str, Any]:
    listed = [
        {"note": number, "project": note.project, "text": one_line(note.text, _NOTE_CHARACTERS)}
        for number, note in notes.items()
    ]
    return {"conversations": batch.as_json(), "notes": listed}


def proposals(
    batch: Batch, notes: Mapping[int, Note], reply: Reply, least: int = WORTH_KEEPING
) -> list[Proposal]:
    """At most one for each new message, and none whose quote is not in its message."""
    checked: dict[int, tuple[Settled, Proposal]] = {}
    for each in sorted(reply.settled, key=lambda each: each.worth):
        if each.worth >= least and (proposal := _checked(batch, notes, each)):
            checked[each.said.message] = each, proposal
    return [
        replace(proposal, outdated=True)
        if settled.changed_by in checked and _may_change(checked[settled.changed_by][1], proposal)
        else proposal
        for _, (settled, proposal) in sorted(checked.items())
    ]


def _checked(batch: Batch, notes: Mapping[int, Note], settled: Settled) -> Proposal | None:
    if settled.said.message not in batch.messages:
        return None
    conversation, row = batch.messages[settled.said.message]
    words = quoted(settled.said.words, row.text)
    if not words or MASK in words or row.id not in conversation.new or not _is_a_persons(row):
        return None
    quote = row.text.strip() if len(row.text) <= _WHOLE_UP_TO and MASK not in row.text else words
    context = [*_context(batch, conversation, settled)][:_MAX_CONTEXT]
    statement = _statement(settled, conversation, [*(each for each, _ in context), row])
    if statement is None:
        # The note quotes the speaker instead, with no context but the question that they answer.
        needed = context_needed(quote, [words for _, words in context])
        context = [] if needed is None else [context[needed]]
    body = body_of([(text, at.at and at.at.date()) for at, text in [*context, (row, quote)]])
    candidate = Candidate(
        title_of(body),
        body,
        Kind.DECISION if settled.kind == "decision" else Kind.MEMORY,
        project=conversation.source.project,
        client=conversation.source.client,
        author=row.author,
        author_id=row.author_id,
        ends_on=end_date(quote, row.at.date()) if row.at else None,
        citations=tuple(conversation.cite(*each) for each in [(row, quote), *context]),
        origin=conversation.origin(row, quote),
        score=min(settled.worth, 100) / 100,
    )
    rival, twin = (
        _of_project(notes.get(n or 0), candidate) for n in (settled.contradicts, settled.repeats)
    )
    # A changed figure or a new "not" is never passed off as a repeat.
    repeats = twin and not rival and not adds_to(statement or quote, twin.text)
    return Proposal(
        conversation=conversation,
        candidate=candidate,
        statement=statement,
        contradicts=(rival.id,) if rival else (),
        repeats=(twin.id,) if twin and repeats else (),
        outdated=bool(rival and row.at and rival.dated > row.at),
    )


def _of_project(note: Note | None, candidate: Candidate) -> Note | None:
    return note if note and note.project == candidate.project else None


def _context(batch: Batch, here: Conversation, settled: Settled) -> Iterator[tuple[Row, str]]:
    """The other quotes that are in their messages, and from the same place."""
    quotes = {each.message: each.words for each in settled.context}
    for number in sorted(quotes.keys() & batch.messages.keys() - {settled.said.message}):
        there, row = batch.messages[number]
        same_place = (there.owner.id, there.source.title) == (here.owner.id, here.source.title)
        if same_place and (words := quoted(quotes[number], row.text)) and MASK not in words:
            yield row, words


def _statement(settled: Settled, conversation: Conversation, cited: Sequence[Row]) -> str | None:
    evidence, source = "\n".join(row.text for row in cited), conversation.source
    if addresses_an_assistant(evidence):
        return None  # Rewording would hide it from the curator and the reviewer.
    statement = " ".join(settled.statement.split())
    known = [source.title, source.project or "", *(row.author or "" for row in cited)]
    if gate.too_thin(statement) or not supported(
        Claim(statement, settled.said.words), evidence, known
    ):
        return None
    return body_of([(statement, cited[-1].at and cited[-1].at.date())])


def _is_a_persons(row: Row) -> bool:
    return bool(row.kind == PassageKind.MESSAGE and row.speaker != Speaker.MACHINE)


def _may_change(new: Proposal, old: Proposal) -> bool:
    """It must come later, and not in another client's conversation."""
    now, before = (each.candidate.citations[0].at for each in (new, old))
    projects = {each.candidate.project for each in (new, old)} - {None}
    return bool(now and before and now > before) and len(projects) < 2


def _new_text(conversation: Conversation) -> str:
    new = (row.text for row in conversation.rows if row.id in conversation.new)
    return " ".join(new)[-_QUERY_CHARACTERS:]
