"""Deciding by emoji, and taking that back by removing it."""

from collections.abc import Collection
from dataclasses import replace

from bot import intents
from bot.blocks.elements import Rendered, notice
from bot.cards import outbox
from bot.context import Bot
from bot.handlers import replies
from bot.handlers.review import UNCHANGED, decide, decider_for, receipt
from bot.intents import EMOJI, Choice
from bot.requests import Request
from brain.cards import Card, CardKind, contents, reactions
from brain.notes import deferred, review
from brain.notes.deferred import TooLateError
from brain.notes.review import Decider
from brain.notes.undo import BuiltUponError
from connectors.slack.channels import fetch_message
from connectors.slack.workspace import Record
from policies.access import Actor
from policies.actions import Action
from policies.notes import Note, State

_ANSWERS_TO_A_CHECK: dict[Choice, tuple[Action, Decider]] = {
    Choice.PROMOTE: (Action.CONFIRM, review.confirm),
    Choice.REJECT: (Action.RETIRE, review.retire),
}
"""What yes and no mean on a card that asks whether a note is still true."""
_ON_AN_OPENING = "That decided nothing. React to each note in the thread, or use my Home tab."
_ELSEWHERE = "That decided nothing. Reactions count only on a note's card, so use a button here."


def react(bot: Bot, request: Request[intents.React], actor: Actor) -> None:
    if not (card := _card_meant(bot, request)):
        return
    if card.note_id is None:
        _whisper(bot, request, card, _misplaced(card, request.intent.choice))
        return
    choice, note = request.intent.choice, contents.note_on(bot.brain, card, actor.clearance)
    decider = decider_for(bot, choice)
    if card.kind is CardKind.CHECK and note.state is State.CANON and choice in _ANSWERS_TO_A_CHECK:
        decider = _ANSWERS_TO_A_CHECK[choice][1]
    elif _agrees(choice, note):
        return  # The card already says what this reaction does.
    _whisper(bot, request, card, decide(bot, request, actor, decider, note.id))


def take_back(bot: Bot, request: Request[intents.TakeBack], actor: Actor) -> None:
    if not (card := _card_meant(bot, request)) or card.note_id is None:
        return
    choice, note = request.intent.choice, contents.note_on(bot.brain, card, actor.clearance)
    message = fetch_message(bot.api, request.channel, request.intent.ts) or {}
    same_answer = [emoji for emoji, given in EMOJI.items() if given is choice]
    action, seconders = Action.parse(choice), members_reacting(bot, message, same_answer)
    if card.kind is CardKind.CHECK and choice in _ANSWERS_TO_A_CHECK:
        action = _ANSWERS_TO_A_CHECK[choice][0]
    try:
        done = deferred.take_back(bot.brain, note.id, action, actor, request.at, seconders)
    except (TooLateError, BuiltUponError) as error:
        _whisper(bot, request, card, receipt(bot, actor, note.id, str(error)))
        return
    # Otherwise the card already shows what removing the emoji asks for.
    if not done.changed and _agrees(choice, done.note):
        _whisper(bot, request, card, receipt(bot, actor, note.id, UNCHANGED))


def reaction_of(request: Request[intents.OnReaction]) -> reactions.Reaction:
    on = request.intent
    return reactions.Reaction(request.channel, on.ts, request.person_id, on.emoji, on.event_ts)


def members_reacting(bot: Bot, message: Record, emoji: Collection[str]) -> list[Actor]:
    """The members who have any of these emoji on a message, in any skin tone."""
    ids = (
        person_id
        for reaction in message.get("reactions", ())
        if reaction["name"].partition("::")[0] in emoji
        for person_id in reaction["users"]
    )
    return [Actor.of(person) for person in map(bot.person, dict.fromkeys(ids)) if person.member]


def _misplaced(card: Card, choice: Choice) -> Rendered | None:
    """What to say of a reaction to a message that is no note's card. A yes may just be thanks."""
    if card.kind is CardKind.RUN:
        return notice(_ON_AN_OPENING)
    asks = card.kind is CardKind.DIGEST or card.question_ids
    return notice(_ELSEWHERE) if asks or choice is not Choice.PROMOTE else None


def _agrees(choice: Choice, note: Note) -> bool:
    return {
        Choice.PROMOTE: note.state is State.CANON,
        Choice.REJECT: note.state is State.REJECTED,
        Choice.HOLD: note.held_until is not None,
    }[choice]


def _whisper(
    bot: Bot, request: Request[intents.OnReaction], card: Card, content: Rendered | None
) -> None:
    if content:
        replies.reply(bot, replace(request, thread_ts=card.thread_ts), content)


def _card_meant(bot: Bot, request: Request[intents.OnReaction]) -> Card | None:
    on = reaction_of(request)
    return reactions.card_meant(
        bot.brain, on, lambda: outbox.key_of(fetch_message(bot.api, on.channel, on.ts) or {})
    )
