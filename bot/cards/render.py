"""What a card should show now, drawn for everyone who can read its conversation (rule 7)."""

from bot import channel_privacy
from bot.blocks import note_card, notices
from bot.blocks.elements import Rendered
from bot.context import Bot
from brain.cards import Card, CardKind, contents
from brain.evidence import channels
from brain.evidence.llm_reading import cost
from policies.access import Clearance, audience_in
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


def _note_card(bot: Bot, card: Card, clearance: Clearance) -> Rendered:
    note = contents.note_on(bot.brain, card, clearance)
    if card.kind is CardKind.PROMPT:
        if note.state is State.EXPIRED:
            raise NotFoundError("A prompt that nobody answered is taken down.")
        return note_card.prompt(note, in_thread=card.person_id is None)
    if card.kind is CardKind.CHECK:
        step, asked_at = note.last_step, card.created_at
        answered = bool(step and asked_at and step.at > asked_at)
        doubter = bot.person(by).name if (by := card.details.get("by")) else None
        return note_card.check(note, card.details["about"], doubter, answered=answered)
    return note_card.card(note)


def _opening(bot: Bot, card: Card, clearance: Clearance) -> Rendered | None:
    run = contents.run_on(bot.brain, card, clearance)
    return notices.run(run.name, run.notes, card.replies) if run.notes else None


def _welcome(bot: Bot, card: Card, clearance: Clearance) -> Rendered | None:
    conversation = bot.conversation(card.details["channel"])
    audience = audience_in(conversation, "")
    if not clearance.allows(audience):
        return None
    connected = channels.live_connection(bot.brain, conversation.id) is not None
    return notices.welcome(conversation, audience, connected=connected, rate=cost.rate(bot.brain))
