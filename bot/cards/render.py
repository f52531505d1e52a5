"""What a card should show now, drawn for everyone who can read its conversation (rule 7)."""

from bot import channel_privacy
from bot.blocks import note_card as note_blocks
from bot.blocks import notices
from bot.blocks.elements import Rendered
from bot.blocks.note_card import LastAction
from bot.context import Bot
from brain.cards import Card, CardKind, contents
from brain.evidence import channels
from brain.notes.view import NoteView
from policies.access import SAYSO, THE_OPERATOR, Clearance, audience_in
from policies.actions import Action
from policies.errors import NotFoundError
from policies.notes import State


def draw(bot: Bot, card: Card) -> Rendered | None:
    """None if the card should not be there at all."""
    clearance = bot.clearance_of(card.channel, card.person_id)
    try:
        if card.kind is CardKind.WELCOME:
            return _welcome(bot, card, clearance)
        if card.kind is CardKind.RUN:
            return _opening(bot, card, clearance)
        return channel_privacy.render_checked(bot, lambda: _note_card(bot, card, clearance))
    except NotFoundError:
        return None


def last_action(bot: Bot, view: NoteView) -> LastAction:
    if not view.steps:
        return LastAction(Action.SAVE, None, view.can_undo)
    last = view.steps[-1]
    return LastAction(last.action, name_of(bot, last.actor_id), view.can_undo)


def name_of(bot: Bot, actor_id: str) -> str | None:
    """Who an id in the log is, or None for Sayso."""
    if actor_id == SAYSO.id:
        return None
    return THE_OPERATOR.name if actor_id == THE_OPERATOR.id else bot.person(actor_id).name


def note_card(bot: Bot, view: NoteView, opening: str | None = None) -> Rendered:
    return note_blocks.card(view.note, last_action(bot, view), opening)


def _note_card(bot: Bot, card: Card, clearance: Clearance) -> Rendered:
    view = contents.note_on(bot.brain, card, clearance)
    note, last = view.note, last_action(bot, view)
    if card.kind is CardKind.PROMPT:
        if note.state is State.EXPIRED:
            raise NotFoundError("A prompt that nobody answered is taken down.")
        return note_blocks.prompt(note, last, in_thread=card.person_id is None)
    if card.kind is CardKind.CHECK:
        answered = any(card.created_at and step.at > card.created_at for step in view.steps)
        return note_blocks.check(note, last, card.details["about"], answered=answered)
    return note_blocks.card(note, last)


def _opening(bot: Bot, card: Card, clearance: Clearance) -> Rendered | None:
    run = contents.run_on(bot.brain, card, clearance)
    return notices.run(run.name, run.notes) if run.notes else None


def _welcome(bot: Bot, card: Card, clearance: Clearance) -> Rendered | None:
    conversation = bot.conversation(card.details["channel"])
    audience = audience_in(conversation, "")
    if not clearance.allows(audience):
        return None
    connected = channels.live_connection(bot.brain, conversation.id) is not None
    return notices.welcome(conversation, audience, connected=connected)
