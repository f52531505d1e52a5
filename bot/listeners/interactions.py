"""Slash commands and button clicks."""

import json

from bot import intents
from bot.blocks.elements import IN_QUEUE, LISTED
from bot.context import Bot
from bot.listeners import views
from bot.listeners.payloads import interaction_id
from bot.requests import Request, Surface
from connectors.slack.workspace import Record


def on_command(bot: Bot, body: Record) -> None:
    line: str = body.get("text") or ""
    if body["command"] in ("/remember", "/recall"):
        line = f"{body['command'][1:]} {line}"
    word, text, *_ = [*line.split(maxsplit=1), "", ""]
    known = intents.SUBCOMMANDS.get(word.lower())
    request = Request(
        interaction_id(body),
        known or intents.Help(unknown=word),
        body["user_id"],
        Surface.COMMAND,
        body["channel_id"],
        response_url=body.get("response_url"),
        text=text if known else "",
    )
    views.accept(bot, request, body)


def on_click(bot: Bot, body: Record) -> None:
    action, container = body["actions"][0], body.get("container") or {}
    arguments = json.loads(action["value"])
    intent = intents.parse(action["action_id"].partition(":")[0], arguments)
    surface = Surface.CARD
    if "view" in body:
        surface = Surface.HOME
    elif container.get("is_ephemeral"):
        surface = Surface.QUEUE if arguments.get(IN_QUEUE) else Surface.REPLY
    thread_ts = container.get("thread_ts") or (body.get("message") or {}).get("thread_ts")
    if thread_ts == container.get("message_ts"):
        thread_ts = None  # A thread's parent stands in the channel, and is answered there.
    request = Request(
        interaction_id(body),
        intent,
        body["user"]["id"],
        surface,
        container.get("channel_id") or (body.get("channel") or {}).get("id") or "",
        thread_ts,
        body.get("response_url"),
        text=listing if isinstance(listing := arguments.get(IN_QUEUE), str) else "",
        listed=tuple(arguments.get(LISTED, ())),
    )
    views.accept(bot, request, body)
