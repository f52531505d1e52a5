"""What a card should show now. Only what every reader of its place may see is loaded (rule 7)."""

from bot import privacy
from bot.blocks import notes as note_blocks
from bot.blocks import notices
from bot.blocks.kit import Content
from bot.blocks.notes import Act
from bot.context import Bot
from brain import connections, notes, shortlists
from brain.cards import Card, Purpose
from brain.database import Transaction
from policies.access import SAYSO, THE_OPERATOR, Clearance, audience_in
from policies.errors import NotFoundError
from policies.notes import Note, State


def draw(bot: Bot, card: Card) -> Content | None:
    """None if the card should not be there at all."""
    clearance = bot.readers(card.channel, card.person_id)
    try:
        if card.purpose is Purpose.WELCOME:
            return _welcome(bot, card, clearance)
        if card.purpose is Purpose.RUN:
            return _opening(bot, card, clearance)
        return privacy.checked(bot, lambda: _note_card(bot, card, clearance))
    except NotFoundError:
        return None


def shown_on(tx: Transaction, card: Card, clearance: Clearance) -> Note:
    """A card's note or, if that was edited or saved while it waited, the one in its place."""
    return _current(tx, notes.get(tx, card.note_key or 0, clearance), clearance)


def _current(tx: Transaction, note: Note, clearance: Clearance) -> Note:
    successor = notes.successor(tx, note.key, clearance) if note.state is State.WITHDRAWN else None
    return notes.get(tx, successor.key, clearance) if successor else note


def last_act(bot: Bot, note: Note) -> Act:
    with bot.brain.db.read() as tx:
        steps = notes.history(tx, note.key)
    return Act(steps[-1].action, name_of(bot, steps[-1].actor_id)) if steps else Act("save", None)


def name_of(bot: Bot, actor_id: str) -> str | None:
    """Who an id in the log is, or None for Sayso."""
    if actor_id == SAYSO.id:
        return None
    return THE_OPERATOR.name if actor_id == THE_OPERATOR.id else bot.person(actor_id).name


def note_card(bot: Bot, note: Note, opening: str | None = None) -> Content:
    return note_blocks.card(note, last_act(bot, note), opening)


def _note_card(bot: Bot, card: Card, clearance: Clearance) -> Content:
    with bot.brain.db.read() as tx:
        note = shown_on(tx, card, clearance)
        steps = notes.history(tx, note.key)
    act = last_act(bot, note)
    if card.purpose is Purpose.PROMPT:
        if note.state is State.EXPIRED:
            raise NotFoundError("An ignored prompt tidies itself away.")
        return note_blocks.prompt(note, act, in_thread=card.person_id is None)
    if card.purpose is Purpose.CHECK:
        answered = any(card.created_at and step.at > card.created_at for step in steps)
        return note_blocks.check(note, act, card.details["about"], answered=answered)
    return note_blocks.card(note, act)


def _opening(bot: Bot, card: Card, clearance: Clearance) -> Content | None:
    with bot.brain.db.read() as tx:
        found = notes.load(tx, card.details["notes"], clearance)
        found = [_current(tx, note, clearance) for note in found]
        name = shortlists.run_name(tx, card.details["run"])
    return notices.run(name, found) if found else None


def _welcome(bot: Bot, card: Card, clearance: Clearance) -> Content | None:
    conversation = bot.conversation(card.details["channel"])
    audience = audience_in(conversation, "")
    if not clearance.allows(audience):
        return None
    with bot.brain.db.read() as tx:
        stored = connections.find(tx, "slack", conversation.id)
    return notices.welcome(conversation, audience, connected=bool(stored and stored.scheduled))
