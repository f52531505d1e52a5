"""Slash commands and button clicks."""

import json

from bot import requests
from bot.context import Bot
from bot.listeners import views
from bot.listeners.payloads import interaction_id
from bot.requests import SUBCOMMANDS, Intent, Request, Surface
from connectors.slack.workspace import Record


def on_command(bot: Bot, body: Record) -> None:
    line: str = body.get("text") or ""
    if body["command"] in ("/remember", "/recall"):
        line = f"{body['command'][1:]} {line}"
    word, text, *_ = [*line.split(maxsplit=1), "", ""]
    verb = SUBCOMMANDS.get(word.lower())
    ask = Request(
        interaction_id(body),
        verb or Intent.HELP,
        body["user_id"],
        Surface.COMMAND,
        body["channel_id"],
        response_url=body.get("response_url"),
        text=text if verb else "",
        args={} if verb else {"unknown": word},
    )
    requests.store(bot.brain.db, ask)


def on_click(bot: Bot, body: Record) -> None:
    action, container = body["actions"][0], body.get("container") or {}
    args = json.loads(action["value"])
    surface = Surface.CARD
    if "view" in body:
        surface = Surface.HOME
    elif container.get("is_ephemeral"):
        surface = Surface.QUEUE if args.get("queue") else Surface.REPLY
    ask = Request(
        interaction_id(body),
        Intent(action["action_id"].partition(":")[0]),
        body["user"]["id"],
        surface,
        container.get("channel_id") or (body.get("channel") or {}).get("id") or "",
        container.get("thread_ts") or (body.get("message") or {}).get("thread_ts"),
        body.get("response_url"),
        args=args,
    )
    if ask.verb is Intent.EDIT_FORM:
        views.open_edit(bot, ask, body["trigger_id"])
    else:
        requests.store(bot.brain.db, ask)
