"""Whether to ask "Want me to remember that?" about a new message."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from brain.cards import store
from brain.cards.card import Card
from brain.core import Brain
from brain.db.database import Transaction
from brain.detector import Detector, Noticed
from brain.detector.features import CONTEXT
from brain.evidence import chat
from brain.evidence.connections import StoredConnection
from brain.notes.capture import Capture
from brain.people import mutes
from policies import prompt_budget
from policies.evidence import Form, Passage, Speaker
from policies.intake import Run
from policies.labels import Labels, Provenance
from policies.notes import Candidate, Citation


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A statement worth asking about. It is in the last of `messages`, each with its number."""

    stored: StoredConnection
    messages: Sequence[tuple[int, Passage]]
    noticed: Noticed

    @property
    def said(self) -> Passage:
        return self.messages[-1][1]


def suggest(brain: Brain, stored: StoredConnection, ref: str) -> Suggestion | None:
    """The strongest statement in a member's message, read with those that led to it."""
    with brain.db.read() as tx:
        messages = chat.leading_to(tx, ref, CONTEXT)
    if not messages or messages[-1][1].speaker is not Speaker.MEMBER:
        return None
    found = Detector(brain.search.embedder).notice([(Form.CHAT, [said for _, said in messages])])
    strong = [each for each in found if each.passage == len(messages) - 1 and each.strong]
    best = max(strong, key=lambda each: each.score, default=None)
    return Suggestion(stored, messages, best) if best else None


def ask(brain: Brain, run: Run, suggestion: Suggestion, card: Card) -> Card | None:
    """File the note and record its card, if the budgets allow. Returns the thread's prompt.

    The budgets are checked before a model is paid to word the note. They are checked again in
    the transaction that files it, so that two messages cannot overspend.
    """
    with brain.db.read() as tx:
        if not _may_ask(tx, card, suggestion.said):
            return store.find(tx, card.key)
    capturing = Capture(brain, run)
    item = capturing.prepare(_candidate(suggestion, run), reword=True)
    with brain.db.write() as tx:
        if _may_ask(tx, card, suggestion.said) and (note := capturing.file(tx, item).note):
            store.intend(tx, replace(card, note_id=note.id))
        return store.find(tx, card.key)


def _may_ask(tx: Transaction, card: Card, said: Passage) -> bool:
    prompt = prompt_budget.Prompt(card.details["speaker"], card.details["channel"], tx.now)
    muted = mutes.is_muted(tx, prompt.person_id) or mutes.is_muted(tx, prompt.channel)
    refused = prompt_budget.why_not(
        prompt, store.prompts(tx), said_at=said.at or tx.now, muted=muted
    )
    return not refused and not store.find(tx, card.key)


def _candidate(suggestion: Suggestion, run: Run) -> Candidate:
    stored, messages, noticed = suggestion.stored, suggestion.messages, suggestion.noticed
    labels = Labels(stored.intake, Provenance.EVIDENCE, run.labels.audience)

    def cite(index: int, quote: str) -> Citation:
        citation = Citation.of(*messages[index], quote, labels)
        return replace(citation, basis=False, channel=run.channel)

    cited = [cite(-1, noticed.quote), *(cite(i, messages[i][1].text) for i in noticed.context)]
    return noticed.candidate(suggestion.said, cited, stored.connection.project)
