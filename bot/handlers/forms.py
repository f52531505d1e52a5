"""Filling the forms in which a note is worded, once a loading view has opened for one."""

from dataclasses import replace

from bot import channel_privacy, intents
from bot.blocks.elements import TEXT_LIMIT
from bot.blocks.forms import changed_meanwhile, note_form
from bot.context import Bot
from bot.handlers import replies
from bot.handlers.capture import read_message, refuse_if_erased
from bot.intents import Intent, NoteFields
from bot.requests import Request, form_metadata
from brain.evidence import channels
from brain.notes import review
from brain.notes.view import view_note
from policies.access import Actor
from policies.errors import RefusedError
from policies.evidence import Speaker
from policies.language.note_text import kind_of
from policies.notes import IN_PLAY
from policies.text import digest


def open_save(bot: Bot, request: Request[intents.OpenSaveForm], actor: Actor) -> None:
    said = read_message(bot, request.channel, request.message)
    refuse_if_erased(bot, said, actor)
    fields = NoteFields(kind_of(said.quote), channels.project_of(bot.brain, request.channel) or "")
    metadata = _fitted(request, intents.SaveForm(said, digest(said.quote.strip()), fields))
    claim = said.speaker is Speaker.OUTSIDER
    form = note_form(request.intent.title, metadata, replace(fields, text=said.quote), claim=claim)
    replies.show_form(bot, request, form)


def open_edit(bot: Bot, request: Request[intents.OpenEditForm], actor: Actor) -> None:
    """The note's own fields or, under its new words, what this person had entered."""
    intent = request.intent
    note = channel_privacy.build_until_stable(
        bot, lambda: view_note(bot.brain, intent.note, actor.clearance), lambda note: [note]
    )
    review.note_to_decide(bot.brain, note.id, actor)
    if note.state not in IN_PLAY:
        raise RefusedError("That note is no longer in use, so there is nothing to edit.")
    ends_on = note.ends_on.isoformat() if note.ends_on else ""
    fields = intent.form or NoteFields(note.kind, note.project or "", note.text, ends_on)
    metadata = form_metadata(request, intents.Edit(note.id, replace(fields, text=None)))
    above = [changed_meanwhile(note.text)] if intent.form else []
    form = note_form(intent.title, metadata, fields, claim=bool(note.claimed_by), above=above)
    replies.show_form(bot, request, form)


def _fitted(request: Request[Intent], saving: intents.SaveForm) -> str:
    """Metadata with as much of the message as fits. Sayso keeps none of it until it is saved."""
    while len(metadata := form_metadata(request, saving)) > TEXT_LIMIT and saving.said.quote:
        quote = saving.said.quote
        shorter = quote[: min(len(quote), TEXT_LIMIT) * 3 // 4]
        saving = replace(saving, said=replace(saving.said, quote=shorter))
    return metadata
