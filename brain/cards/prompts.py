"""Whether to ask "Want me to remember that?" about a new message."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo

from brain.cards import feedback, store
from brain.cards.card import Card
from brain.core import Brain
from brain.db.database import Transaction
from brain.detector import LEAST_FOR_A_PROMPT, Detector, Noticed
from brain.detector.features import CONTEXT
from brain.evidence import chat
from brain.evidence.connections import StoredConnection
from brain.notes.capture import Capture
from brain.people import mutes
from policies import prompt_budget
from policies.evidence import Passage, Speaker
from policies.intake import Run
from policies.labels import Labels, Provenance
from policies.notes import Candidate, Citation


@dataclass(frozen=True, slots=True)
class PromptSubject:
    """A statement worth asking about. It is in the last of `messages`, each with its number."""

    stored: StoredConnection
    messages: Sequence[tuple[int, Passage]]
    noticed: Noticed

    @property
    def said(self) -> Passage:
        return self.messages[-1][1]


def subject_in(brain: Brain, stored: StoredConnection, ref: str) -> PromptSubject | None:
    """The statement in a member's message that earns a prompt in its channel, if one does."""
    with brain.db.read() as tx:
        messages, muted = chat.leading_to(tx, ref, CONTEXT), mutes.muted(tx)
    if not messages or (last := messages[-1][1]).speaker is not Speaker.MEMBER:
        return None
    if last.author_id in muted:
        return None
    messages = [(number, said) for number, said in messages if said.author_id not in muted]
    detector = Detector(brain.search.embedder, LEAST_FOR_A_PROMPT)
    if not (found := detector.notice_last([said for _, said in messages])):
        return None
    with brain.db.read() as tx:
        tuning = feedback.tuning_of(tx, stored)
    best = max(filter(tuning.earns_prompt, found), key=lambda each: each.score, default=None)
    return PromptSubject(stored, messages, best) if best else None


def ask(
    brain: Brain, run: Run, subject: PromptSubject, card: Card, zone: tzinfo | None
) -> Card | None:
    """File the note and record its card, if the budgets allow. Returns the thread's prompt.

    The budgets are checked before a model is paid to word the note. They are checked again in
    the transaction that files it, so that two messages cannot overspend. `zone` is the speaker's.
    """
    with brain.db.read() as tx:
        if not _may_ask(tx, card, subject.said, zone):
            return store.find(tx, card.key)
    capturing = Capture(brain, run)
    item = capturing.prepare(_candidate(subject, run), reword=True)
    with brain.db.write() as tx:
        if _may_ask(tx, card, subject.said, zone) and (note := capturing.file(tx, item).note):
            store.intend(tx, replace(card, note_id=note.id))
        return store.find(tx, card.key)


def _may_ask(tx: Transaction, card: Card, said: Passage, zone: tzinfo | None) -> bool:
    prompt = prompt_budget.Prompt(card.details["speaker"], card.details["channel"], tx.now)
    muted = mutes.is_muted(tx, prompt.person_id) or mutes.is_muted(tx, prompt.channel)
    refused = prompt_budget.why_not(
        prompt, store.prompts(tx), said_at=said.at or tx.now, muted=muted, zone=zone
    )
    return not refused and not store.find(tx, card.key)


def _candidate(subject: PromptSubject, run: Run) -> Candidate:
    stored, messages, noticed = subject.stored, subject.messages, subject.noticed
    labels = Labels(stored.intake, Provenance.EVIDENCE, run.labels.audience)

    def cite(index: int, quote: str) -> Citation:
        citation = Citation.of(*messages[index], quote, labels)
        return replace(citation, basis=False, channel=run.channel)

    cited = [cite(-1, noticed.quote), *(cite(i, messages[i][1].text) for i in noticed.context)]
    return noticed.candidate(subject.said, cited, stored.connection.project)
