"""Whether to ask "Want me to remember that?" about a new message."""

from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from brain.cards import feedback, store
from brain.cards.card import Card
from brain.core import Brain
from brain.db.database import Transaction
from brain.detector import LEAST_FOR_A_PROMPT, Detector
from brain.detector.features import CONTEXT
from brain.evidence import chat
from brain.evidence.connections import StoredConnection
from brain.evidence.conversations import Proposal
from brain.evidence.proposer import evidence_is_unchanged
from brain.evidence.writer import passage_of
from brain.notes.capture import Capture
from brain.notes.drafts import Draft
from brain.people import mutes
from policies import prompt_budget
from policies.evidence import Passage, Speaker
from policies.intake import Run
from policies.labels import Labels, Provenance
from policies.notes import Citation


@dataclass(frozen=True, slots=True)
class PromptSubject:
    """A statement worth asking about, and the message in which it was `said`."""

    stored: StoredConnection
    said: Passage
    draft: Draft
    thread: str | None = None
    """The ref of the message that opens its thread, if it is a reply."""
    quiet_since: datetime | None = None
    """When its conversation ended, if Sayso waited for that."""


def subject_in(brain: Brain, stored: StoredConnection, ref: str) -> PromptSubject | None:
    """The statement in a member's message that earns a prompt in its channel, if one does."""
    with brain.db.read() as tx:
        messages, muted = chat.leading_to(tx, ref, CONTEXT), mutes.muted(tx)
    if not messages or (last := messages[-1][1]).speaker is not Speaker.MEMBER:
        return None
    detector = Detector(brain.search.embedder, LEAST_FOR_A_PROMPT, muted)
    if not (found := detector.notice_last([said for _, said in messages])):
        return None
    with brain.db.read() as tx:
        tuning = feedback.tuning_of(tx, stored)
    best = max(filter(tuning.earns_prompt, found), key=lambda each: each.score, default=None)
    if best is None:
        return None
    labels = Labels(stored.intake, Provenance.EVIDENCE, stored.connection.audience)
    quotes = [(-1, best.quote), *((at, messages[at][1].text) for at in best.context)]
    cited = [Citation.of(*messages[at], quote, labels) for at, quote in quotes]
    return PromptSubject(
        stored, last, Draft(candidate=best.candidate(last, cited, stored.connection.project))
    )


def subject_of(brain: Brain, proposal: Proposal) -> PromptSubject | None:
    """What a language model found, if a member said it and it earns a prompt in its channel."""
    stored, cited = proposal.conversation.owner, proposal.candidate.citations[0]
    with brain.db.read() as tx:
        bar = feedback.tuning_of(tx, stored).bar(cited.quote)
    if cited.speaker is not Speaker.MEMBER or proposal.candidate.score < bar:
        return None
    row = next(row for row in proposal.conversation.rows if row.id == cited.passage_id)
    return PromptSubject(stored, passage_of(row), proposal)


def ask(
    brain: Brain, run: Run, subject: PromptSubject, card: Card, zone: tzinfo | None
) -> Card | None:
    """File the note and record its card, if the budgets allow. Returns the thread's prompt.

    The budgets are checked again in the transaction that files the note, so that two messages
    cannot overspend. `zone` is the speaker's.
    """
    with brain.db.read() as tx:
        if not _may_ask(tx, card, subject, zone):
            return store.find(tx, card.key)
    capturing = Capture(brain, run)
    item = _as_assertion(subject.draft, run).prepare(capturing)
    with brain.db.write() as tx:
        still_said = evidence_is_unchanged(tx, subject.draft.candidate)
        if (
            still_said
            and _may_ask(tx, card, subject, zone)
            and (note := capturing.file(tx, item).note)
        ):
            store.intend(tx, replace(card, note_id=note.id))
        return store.find(tx, card.key)


def _may_ask(tx: Transaction, card: Card, subject: PromptSubject, zone: tzinfo | None) -> bool:
    prompt = prompt_budget.Prompt(card.details["speaker"], card.details["channel"], tx.now)
    muted = mutes.is_muted(tx, prompt.person_id) or mutes.is_muted(tx, prompt.channel)
    said_at = subject.quiet_since or subject.said.at or tx.now
    refused = prompt_budget.why_not(
        prompt, store.prompts(tx), said_at=said_at, muted=muted, zone=zone
    )
    return not refused and not store.find(tx, card.key)


def _as_assertion(draft: Draft, run: Run) -> Draft:
    """A yes vouches for the words, so the note links to its messages without deriving from them."""
    links = tuple(
        replace(
            each,
            labels=replace(each.labels, audience=run.labels.audience),
            basis=False,
            channel=run.channel,
        )
        for each in draft.candidate.citations
    )
    return replace(draft, candidate=replace(draft.candidate, citations=links))
