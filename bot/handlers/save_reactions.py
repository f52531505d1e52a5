"""Saving a message with :brain:, and taking that back by removing it."""

from dataclasses import replace

from bot import intents
from bot.blocks.elements import Rendered, inline, notice
from bot.context import Bot
from bot.handlers import replies
from bot.handlers.capture import save_as_said
from bot.handlers.reactions import members_reacting, reaction_of
from bot.handlers.review import UNCHANGED, receipt
from bot.requests import Request
from brain.cards import reactions
from brain.notes import deferred
from brain.notes.deferred import TooLateError
from brain.notes.undo import BuiltUponError
from brain.notes.view import find_note
from connectors.slack.channels import fetch_message
from connectors.slack.refs import ref_of, thread_of
from connectors.slack.workspace import Record
from policies.access import Actor
from policies.actions import Action
from policies.errors import NotFoundError
from policies.notes import Note

_NOTHING_TO_TAKE_BACK = notice(
    "Nothing changed. Taking :brain: away undoes only a save that it made in the last ten minutes."
)


def save(bot: Bot, request: Request[intents.SaveByReaction], actor: Actor) -> None:
    if reactions.is_overtaken(bot.brain, reaction_of(request)):
        return
    if (message := _message(bot, request)) is None:
        raise NotFoundError("That message is no longer there.")
    content = _save(bot, request, actor, message)
    # After a slip of the finger, the job for the removal may have run before there was a note.
    if reactions.is_overtaken(bot.brain, reaction_of(request)):
        late = replace(request, seconds=bot.brain.db.clock().timestamp())
        content = _take_back(bot, late, actor, _message(bot, request) or {})
    _whisper(bot, request, message, content)


def take_back(bot: Bot, request: Request[intents.TakeBackSave], actor: Actor) -> None:
    if not reactions.is_overtaken(bot.brain, reaction_of(request)):
        message = _message(bot, request) or {}
        _whisper(bot, request, message, _take_back(bot, request, actor, message))


def _save(
    bot: Bot, request: Request[intents.OnReaction], actor: Actor, message: Record
) -> Rendered | None:
    reactions.record_wish(bot.brain, reaction_of(request), _revision(message))
    content = save_as_said(bot, request, actor, message)
    origin = ref_of(request.channel, request.intent.ts)
    if note := deferred.saved_since(bot.brain, origin, actor, request.at):
        reactions.record_save(bot.brain, reaction_of(request), note.id)
    return content


def _take_back(
    bot: Bot, request: Request[intents.OnReaction], actor: Actor, message: Record
) -> Rendered:
    """Undo the save. If another member has :brain: there too, it becomes their save."""
    note_id = reactions.saved_by(bot.brain, reaction_of(request))
    if not (note_id and find_note(bot.brain, note_id, actor.clearance)):
        return _NOTHING_TO_TAKE_BACK
    savers = members_reacting(bot, message, [request.intent.emoji])
    if actor.id in {each.id for each in savers}:
        return receipt(bot, actor, note_id)
    try:
        note = deferred.take_back(bot.brain, note_id, Action.SAVE, actor, request.at).note
    except (TooLateError, BuiltUponError) as error:
        return receipt(bot, actor, note_id, str(error))
    if not _is_undone_by(note, request):
        return receipt(bot, actor, note_id, UNCHANGED)
    for saver in savers:
        theirs = replace(request, person_id=saver.id)
        # Nobody is named for words that they did not see, or for a save that they undid.
        if reactions.still_wishes(bot.brain, reaction_of(theirs), _revision(message)):
            _save(bot, theirs, saver, message)
            return notice(f"{inline(saver.name)} has :brain: on it too, so it stays as their save.")
    return receipt(bot, actor, note_id)


def _revision(message: Record) -> str:
    return str(message.get("edited", {}).get("ts", "original"))


def _is_undone_by(note: Note, request: Request[intents.OnReaction]) -> bool:
    """It may have been an earlier attempt at this request that undid it (rule 10)."""
    return note.last_step is None and note.log[-1].at >= request.at


def _message(bot: Bot, request: Request[intents.OnReaction]) -> Record | None:
    return fetch_message(bot.api, request.channel, request.intent.ts)


def _whisper(
    bot: Bot, request: Request[intents.OnReaction], message: Record, content: Rendered | None
) -> None:
    """A reaction does not say which thread it is in, and its receipt belongs there."""
    if content:
        replies.reply(bot, replace(request, thread_ts=thread_of(message)), content)
