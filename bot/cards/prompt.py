"""Asking "Want me to remember that?", rarely."""

from dataclasses import replace

from bot.cards import destinations, outbox
from bot.context import Bot
from brain import cards
from brain.cards import Card, CardKind
from brain.db import kv
from brain.db.database import Transaction
from brain.detector import Detector, Noticed
from brain.detector.features import CONTEXT
from brain.evidence import chat
from brain.evidence.connections import StoredConnection
from brain.notes.capture import Capture
from brain.notes.queries import load_notes
from connectors.slack.refs import ref_of
from connectors.slack.workspace import Record
from policies import prompt_budget
from policies.access import OPERATOR, Privacy, audience_in
from policies.evidence import Form, Passage, Speaker
from policies.intake import Run
from policies.labels import Labels, Provenance
from policies.notes import Candidate, Citation, State

Talk = list[tuple[int, Passage]]


def consider(bot: Bot, stored: StoredConnection, message: Record) -> None:
    """Ask about a member's new message, if it earns that and the budgets allow.

    Otherwise nothing is stored, and the channel's next sync may propose it for the queue.
    """
    channel, thread_ts = stored.connection.target, message.get("thread_ts") or message["ts"]
    with bot.brain.db.read() as tx:
        talk = chat.leading_to(tx, ref_of(channel, message["ts"]), CONTEXT)
    if not talk or not (noticed := _notice(bot, talk)):
        return
    said, conversation = talk[-1][1], bot.conversation(channel)
    speaker = said.author_id or ""
    if conversation.privacy is Privacy.DIRECT or not bot.person(speaker).member:
        return
    run = Run.prompt(audience_in(conversation, speaker), channel)
    details = {"speaker": speaker, "channel": channel}
    card = Card(
        prompt_budget.key(channel, thread_ts),
        CardKind.PROMPT,
        channel,
        None,
        thread_ts,
        details=details,
    )
    if not bot.readers(channel).allows(run.labels.audience):
        card = replace(card, channel=bot.dm(speaker), person_id=speaker, thread_ts=None)
    if asked := _ask(bot, run, _candidate(stored, run, talk, noticed), card, said):
        outbox.show(bot, asked)


def move_to_dm(bot: Bot, card: Card) -> None:
    """Ask an unanswered prompt again in private, because its thread now has other readers."""
    with bot.brain.db.read() as tx:
        found = load_notes(tx, [card.note_id or 0], OPERATOR)
    unanswered = any(note.state is State.UNCONFIRMED for note in found)
    if unanswered and (place := destinations.dm_of(bot, card.details["speaker"])):
        details = {**card.details, "moved": True}
        moved = Card(f"{card.key}:dm", CardKind.PROMPT, *place, None, card.note_id, details)
        outbox.post(bot, moved)


def mute(tx: Transaction, person_or_channel: str, muted: bool) -> None:
    kv.put(tx, f"mute:{person_or_channel}", muted)


def is_muted(tx: Transaction, person_or_channel: str) -> bool:
    return bool(kv.get(tx, f"mute:{person_or_channel}"))


def _ask(bot: Bot, run: Run, candidate: Candidate, card: Card, said: Passage) -> Card | None:
    """The thread's prompt. The budget is checked before a model is paid to word it, and again
    in the transaction that files it, so that two messages cannot overspend.
    """
    with bot.brain.db.read() as tx:
        if not _may_ask(tx, card, said):
            return cards.find(tx, card.key)
    filing = Capture(bot.brain, run)
    item = filing.prepare(candidate, reword=True)
    with bot.brain.db.write() as tx:
        if _may_ask(tx, card, said) and (note := filing.file(tx, item).note):
            cards.intend(tx, replace(card, note_id=note.id))
        return cards.find(tx, card.key)


def _may_ask(tx: Transaction, card: Card, said: Passage) -> bool:
    prompt = prompt_budget.Prompt(card.details["speaker"], card.details["channel"], tx.now)
    muted = is_muted(tx, prompt.person_id) or is_muted(tx, prompt.channel)
    refused = prompt_budget.why_not(
        prompt, cards.prompts(tx), said_at=said.at or tx.now, muted=muted
    )
    return not refused and not cards.find(tx, card.key)


def _notice(bot: Bot, talk: Talk) -> Noticed | None:
    if talk[-1][1].speaker is not Speaker.MEMBER:
        return None
    found = Detector(bot.brain.search.embedder).notice([(Form.CHAT, [said for _, said in talk])])
    latest = (each for each in found if each.passage == len(talk) - 1 and each.strong)
    return max(latest, key=lambda each: each.score, default=None)


def _candidate(stored: StoredConnection, run: Run, talk: Talk, noticed: Noticed) -> Candidate:
    labels = Labels(stored.intake, Provenance.EVIDENCE, run.labels.audience)

    def cite(index: int, quote: str) -> Citation:
        return replace(Citation.of(*talk[index], quote, labels), basis=False, channel=run.channel)

    cited = [cite(-1, noticed.quote), *(cite(i, talk[i][1].text) for i in noticed.context)]
    return noticed.candidate(talk[-1][1], cited, stored.connection.project)
