"""Forms. Slack allows three seconds to open one, so that cannot wait for a job."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from bot import channel_privacy, requests
from bot.blocks import notices
from bot.blocks.elements import TEXT_LIMIT, Block, refusal
from bot.blocks.forms import entered, note_form
from bot.context import Bot
from bot.handlers import replies
from bot.handlers.capture import Said, project_of
from bot.listeners.payloads import interaction_id
from bot.requests import Intent, Request, Surface
from brain.notes import review
from connectors.slack.refs import thread_of
from connectors.slack.workspace import Record
from policies import gate
from policies.access import Actor
from policies.errors import SaysoError
from policies.language.note_text import kind_of
from policies.notes import Note
from policies.text import digest


def on_shortcut(bot: Bot, body: Record) -> None:
    """ "Remember this", on any message, even where the bot is no member."""
    channel, message = body["channel"]["id"], body["message"]
    who = interaction_id(body), Intent.SAVE_FORM, body["user"]["id"]
    ask = Request(*who, Surface.COMMAND, channel, thread_of(message), body.get("response_url"))

    def form(actor: Actor) -> Block:
        said = Said.read(bot, channel, message)
        kind, project = kind_of(said.quote), project_of(bot, channel)
        return note_form("Remember this", _carrying(ask, said), said.quote, kind, project)

    _open(bot, ask, body["trigger_id"], form)


def open_edit(bot: Bot, ask: Request, trigger_id: str) -> None:
    def load(actor: Actor) -> Note:
        with bot.brain.db.read() as tx:
            return review.decidable(bot.brain, tx, ask.args["note"], actor)

    def form(actor: Actor) -> Block:
        note = channel_privacy.build_until_stable(bot, lambda: load(actor), lambda note: [note])
        metadata = _metadata(replace(ask, verb=Intent.EDIT))
        return note_form("Edit note", metadata, note.text, note.kind, note.project)

    _open(bot, ask, trigger_id, form)


def on_submit(bot: Bot, body: Record) -> dict[str, Any] | None:
    form = entered(body["view"])
    if "text" in form and (drop := gate.too_thin(form["text"])):
        return {"response_action": "errors", "errors": {"text": drop.reason}}
    ask = Request.load(json.loads(body["view"]["private_metadata"]))
    args = {**ask.args, "form": form}
    requests.store(bot.brain.db, replace(ask, person_id=body["user"]["id"], args=args))
    return None


def _open(bot: Bot, ask: Request, trigger_id: str, form: Callable[[Actor], Block]) -> None:
    try:
        if (person := bot.person(ask.person_id)).member:
            bot.api.send("views.open", trigger_id=trigger_id, view=form(Actor.of(person)))
        else:
            replies.reply(bot, ask, notices.MEMBERS_ONLY, refused=True)
    except SaysoError as error:
        replies.reply(bot, ask, refusal(error), refused=True)


def _carrying(ask: Request, said: Said) -> str:
    """The ask with as much of the message as a form's metadata holds. Sayso keeps none of it."""
    args = {"said": said.as_json(), "whole": digest(said.quote.strip())}
    while len(metadata := _metadata(replace(ask, args=args))) > TEXT_LIMIT and said.quote:
        said = replace(said, quote=said.quote[: min(len(said.quote), TEXT_LIMIT) * 3 // 4])
        args["said"] = said.as_json()
    return metadata


def _metadata(ask: Request) -> str:
    return json.dumps(asdict(ask), ensure_ascii=False, separators=(",", ":"))
