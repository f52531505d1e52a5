"""Forms. Slack allows three seconds to open one, so that cannot wait for a job."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from bot import channel_privacy, intents, requests
from bot.blocks import notices
from bot.blocks.elements import TEXT_LIMIT, Block, quote, refusal, section
from bot.blocks.forms import entered, note_form
from bot.context import Bot
from bot.handlers import replies
from bot.handlers.capture import read_message
from bot.intents import Intent, NoteFields
from bot.job_kinds import StoredRequest
from bot.listeners.payloads import interaction_id
from bot.requests import Request, Surface
from brain.evidence import channels
from brain.notes import review
from brain.notes.view import view_note
from connectors.slack.refs import thread_of
from connectors.slack.workspace import Record
from policies import gate
from policies.access import Actor
from policies.errors import RefusedError, SaysoError
from policies.evidence import Speaker
from policies.language.note_text import kind_of
from policies.notes import IN_PLAY, Note
from policies.text import digest


def on_shortcut(bot: Bot, body: Record) -> None:
    """ "Remember this", on any message, even where the bot is no member."""
    channel, message = body["channel"]["id"], body["message"]
    request = Request(
        interaction_id(body),
        intents.SaveMessage(message["ts"]),
        body["user"]["id"],
        Surface.COMMAND,
        channel,
        thread_of(message),
        body.get("response_url"),
    )

    def form(actor: Actor) -> Block:
        said = read_message(bot, channel, message)
        kind, project = kind_of(said.quote), channels.project_of(bot.brain, channel)
        saving = intents.SaveForm(said, digest(said.quote.strip()), NoteFields(kind, project or ""))
        fields, claim = replace(saving.form, text=said.quote), said.speaker is Speaker.OUTSIDER
        return note_form("Remember this", _fitted(request, saving), fields, claim=claim)

    _open(bot, request, body["trigger_id"], form)


def open_edit(bot: Bot, request: Request[Intent], note_id: int, trigger_id: str) -> None:
    def form(actor: Actor) -> Block:
        note = _current(bot, note_id, actor)
        review.note_to_decide(bot.brain, note.id, actor)
        if note.state not in IN_PLAY:
            raise RefusedError("That note is no longer in use, so there is nothing to edit.")
        ends_on = note.ends_on.isoformat() if note.ends_on else ""
        fields = NoteFields(note.kind, note.project or "", note.text, ends_on)
        return _edit_form(request, note, fields)

    _open(bot, request, trigger_id, form)


def on_submit(bot: Bot, body: Record) -> dict[str, Any] | None:
    """Store the request that the form carried, with what was entered as its `form`."""
    form = entered(body["view"])
    if "text" in form and (drop := gate.too_thin(form["text"])):
        return {"response_action": "errors", "errors": {"text": drop.reason}}
    opened = StoredRequest(**json.loads(body["view"]["private_metadata"]))
    submitted = replace(opened, person_id=body["user"]["id"], args=opened.args | {"form": form})
    request = requests.load(submitted)
    if isinstance(request.intent, intents.Edit) and (
        again := _rebased(bot, request, request.intent)
    ):
        return {"response_action": "update", "view": again}
    requests.store(bot.brain, request)
    return None


def _rebased(bot: Bot, request: Request[Intent], edit: intents.Edit) -> Block | None:
    """If the note was edited meanwhile, the form as it was filled in, under the new words."""
    with suppress(SaysoError):  # The job will say what is wrong, and hand the words back.
        note = _current(bot, edit.note, Actor.of(bot.person(request.person_id)))
        if note.id != edit.note and note.state in IN_PLAY and edit.form.text:
            warning = section(
                ":warning: *This note was changed while you were writing.* It now reads:\n"
                f"{quote(note.text, 2_000)}\nYour words are below. Save again to use them instead."
            )
            return _edit_form(request, note, edit.form, [warning])
    return None


def _current(bot: Bot, note_id: int, actor: Actor) -> Note:
    return channel_privacy.build_until_stable(
        bot, lambda: view_note(bot.brain, note_id, actor.clearance), lambda note: [note]
    )


def _edit_form(
    request: Request[Intent], note: Note, fields: NoteFields, above: Sequence[Block] = ()
) -> Block:
    metadata = _metadata(request, intents.Edit(note.id, replace(fields, text=None)))
    return note_form("Edit note", metadata, fields, claim=bool(note.claimed_by), above=above)


def _open(
    bot: Bot, request: Request[Intent], trigger_id: str, form: Callable[[Actor], Block]
) -> None:
    try:
        if (person := bot.person(request.person_id)).member:
            bot.api.send("views.open", trigger_id=trigger_id, view=form(Actor.of(person)))
        else:
            replies.reply(bot, request, notices.MEMBERS_ONLY, refused=True)
    except SaysoError as error:
        replies.reply(bot, request, refusal(error), refused=True)


def _fitted(request: Request[Intent], saving: intents.SaveForm) -> str:
    """Metadata with as much of the message as fits. Sayso keeps none of it until it is saved."""
    while len(metadata := _metadata(request, saving)) > TEXT_LIMIT and (quote := saving.said.quote):
        shorter = quote[: min(len(quote), TEXT_LIMIT) * 3 // 4]
        saving = replace(saving, said=replace(saving.said, quote=shorter))
    return metadata


def _metadata(request: Request[Intent], on_submission: Intent) -> str:
    stored = requests.dump(replace(request, intent=on_submission))
    return json.dumps(asdict(stored), ensure_ascii=False, separators=(",", ":"))
