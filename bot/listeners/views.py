"""Forms. Slack allows three seconds to open one, so that cannot wait for a job."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from bot import channel_privacy, intents, requests
from bot.blocks import notices
from bot.blocks.elements import TEXT_LIMIT, Block, refusal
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
from connectors.slack.refs import thread_of
from connectors.slack.workspace import Record
from policies import gate
from policies.access import Actor
from policies.errors import SaysoError
from policies.language.note_text import kind_of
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
        return note_form("Remember this", _fitted(request, saving), said.quote, kind, project)

    _open(bot, request, body["trigger_id"], form)


def open_edit(bot: Bot, request: Request[Intent], note_id: int, trigger_id: str) -> None:
    def form(actor: Actor) -> Block:
        note = channel_privacy.build_until_stable(
            bot, lambda: review.note_to_decide(bot.brain, note_id, actor), lambda note: [note]
        )
        editing = intents.Edit(note_id, NoteFields(note.kind, note.project or ""))
        metadata = _metadata(request, editing)
        return note_form("Edit note", metadata, note.text, note.kind, note.project)

    _open(bot, request, trigger_id, form)


def on_submit(bot: Bot, body: Record) -> dict[str, Any] | None:
    """Store the request that the form carried, with what was entered as its `form`."""
    form = entered(body["view"])
    if "text" in form and (drop := gate.too_thin(form["text"])):
        return {"response_action": "errors", "errors": {"text": drop.reason}}
    opened = StoredRequest(**json.loads(body["view"]["private_metadata"]))
    submitted = replace(opened, person_id=body["user"]["id"], args=opened.args | {"form": form})
    requests.store(bot.brain, requests.load(submitted))
    return None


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
