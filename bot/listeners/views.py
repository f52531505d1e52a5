"""Opening and submitting forms. Slack allows each three seconds, so neither asks it anything."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from bot import intents, requests
from bot.blocks.forms import entered, loading_view
from bot.context import Bot
from bot.intents import Intent
from bot.job_kinds import StoredRequest
from bot.listeners.payloads import interaction_id, slim
from bot.requests import Request, Surface
from brain.notes.view import view_note
from connectors.slack.refs import thread_of
from connectors.slack.workspace import Record
from policies import gate
from policies.access import OPERATOR
from policies.errors import SaysoError
from policies.notes import IN_PLAY


def accept(bot: Bot, request: Request[Intent], body: Record) -> None:
    """Store a command, click or shortcut. If it asks for a form, first open a loading view."""
    if isinstance(request.intent, intents.OpensForm):
        view = loading_view(request.intent.title, request.id)
        with suppress(SaysoError):  # The job then says that the form did not open.
            if (clicked := body.get("view") or {}).get("type") == "modal":
                bot.api.send("views.update", view_id=clicked["id"], view=view)
            else:
                bot.api.send("views.open", trigger_id=body["trigger_id"], view=view)
            request = replace(request, form_id=request.id)
    requests.store(bot.brain, request)


def on_shortcut(bot: Bot, body: Record) -> None:
    """ "Remember this", on any message, even where the bot is no member."""
    request = Request(
        interaction_id(body),
        intents.OpenSaveForm(),
        body["user"]["id"],
        Surface.COMMAND,
        body["channel"]["id"],
        thread_of(body["message"]),
        body.get("response_url"),
        message=slim(body["message"]),
    )
    accept(bot, request, body)


def on_submit(bot: Bot, body: Record) -> dict[str, Any] | None:
    """Store the request that the form carried, with what was entered as its `form`."""
    form = entered(body["view"])
    if "text" in form and (drop := gate.too_thin(form["text"])):
        return {"response_action": "errors", "errors": {"text": drop.reason}}
    opened = StoredRequest(**json.loads(body["view"]["private_metadata"]))
    submitted = replace(opened, person_id=body["user"]["id"], args=opened.args | {"form": form})
    request = requests.load(submitted)
    if isinstance(edit := request.intent, intents.Edit) and _is_overtaken(bot, edit):
        request = replace(request, intent=intents.OpenEditForm(edit.note, edit.form))
    if isinstance(next_step := request.intent, intents.OpensForm):
        form_id = interaction_id(body)
        requests.store(bot.brain, replace(request, id=form_id, form_id=form_id))
        return {"response_action": "update", "view": loading_view(next_step.title, form_id)}
    requests.store(bot.brain, request)
    return None


def _is_overtaken(bot: Bot, edit: intents.Edit) -> bool:
    """Whether the note was edited while this form was open. The job checks who may see that."""
    with suppress(SaysoError):  # The job will say what is wrong, and hand the words back.
        note = view_note(bot.brain, edit.note, OPERATOR)
        return note.id != edit.note and note.state in IN_PLAY and bool(edit.form.text)
    return False
