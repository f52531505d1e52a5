"""What a card should show now. Only what every reader of its place may see is loaded (rule 7)."""

from bot import channel_privacy
from bot.blocks import note_card as note_blocks
from bot.blocks import notices
from bot.blocks.elements import Rendered
from bot.blocks.note_card import Act
from bot.context import Bot
from brain.cards import Card, CardKind
from brain.db.database import Transaction
from brain.evidence import connections
from brain.notes import shortlists
from brain.notes.queries import get_note, load_notes, log_of, successor_of
from policies.access import SAYSO, THE_OPERATOR, Clearance, audience_in
from policies.errors import NotFoundError
from policies.notes import Note, State


def draw(bot: Bot, card: Card) -> Rendered | None:
    """None if the card should not be there at all."""
    clearance = bot.readers(card.channel, card.person_id)
    try:
        if card.kind is CardKind.WELCOME:
            return _welcome(bot, card, clearance)
        if card.kind is CardKind.RUN:
            return _opening(bot, card, clearance)
        return channel_privacy.render_checked(bot, lambda: _note_card(bot, card, clearance))
    except NotFoundError:
        return None


def shown_on(tx: Transaction, card: Card, clearance: Clearance) -> Note:
    """A card's note or, if that was edited or saved while it waited, the one in its place."""
    return _current(tx, get_note(tx, card.note_id or 0, clearance), clearance)


def _current(tx: Transaction, note: Note, clearance: Clearance) -> Note:
    successor = successor_of(tx, note.id, clearance) if note.state is State.WITHDRAWN else None
    return get_note(tx, successor.id, clearance) if successor else note


def last_act(bot: Bot, note: Note) -> Act:
    with bot.brain.db.read() as tx:
        steps = log_of(tx, note.id)
    return Act(steps[-1].action, name_of(bot, steps[-1].actor_id)) if steps else Act("save", None)


def name_of(bot: Bot, actor_id: str) -> str | None:
    """Who an id in the log is, or None for Sayso."""
    if actor_id == SAYSO.id:
        return None
    return THE_OPERATOR.name if actor_id == THE_OPERATOR.id else bot.person(actor_id).name


def note_card(bot: Bot, note: Note, opening: str | None = None) -> Rendered:
    return note_blocks.card(note, last_act(bot, note), opening)


def _note_card(bot: Bot, card: Card, clearance: Clearance) -> Rendered:
    with bot.brain.db.read() as tx:
        note = shown_on(tx, card, clearance)
        steps = log_of(tx, note.id)
    act = last_act(bot, note)
    if card.kind is CardKind.PROMPT:
        if note.state is State.EXPIRED:
            raise NotFoundError("An ignored prompt tidies itself away.")
        return note_blocks.prompt(note, act, in_thread=card.person_id is None)
    if card.kind is CardKind.CHECK:
        answered = any(card.created_at and step.at > card.created_at for step in steps)
        return note_blocks.check(note, act, card.details["about"], answered=answered)
    return note_blocks.card(note, act)


def _opening(bot: Bot, card: Card, clearance: Clearance) -> Rendered | None:
    with bot.brain.db.read() as tx:
        found = load_notes(tx, card.details["notes"], clearance)
        found = [_current(tx, note, clearance) for note in found]
        name = shortlists.run_name(tx, card.details["run"])
    return notices.run(name, found) if found else None


def _welcome(bot: Bot, card: Card, clearance: Clearance) -> Rendered | None:
    conversation = bot.conversation(card.details["channel"])
    audience = audience_in(conversation, "")
    if not clearance.allows(audience):
        return None
    with bot.brain.db.read() as tx:
        stored = connections.find(tx, "slack", conversation.id)
    return notices.welcome(conversation, audience, connected=bool(stored and stored.scheduled))
