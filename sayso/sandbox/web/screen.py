"""What one person sees of the sandbox, as JSON for the page."""

import json
import re
from collections.abc import Mapping

from rich.emoji import Emoji

from sayso.sandbox.slack import Channel, Message, Person, SlackSandbox, View
from sayso.sandbox.slack.markup import Json
from sayso.sandbox.slack.model import by_time

_ID = re.compile(r"\b[UWCG][A-Z0-9]+\b")
_EMOJI = re.compile(r'[:"]([a-z0-9_+-]{1,40})(?=[:"])')
_RICH_NAMES = {"double_vertical_bar": "pause_button", "robot_face": "robot"}


def people(slack: SlackSandbox) -> list[Json]:
    """Those whom a visitor can act as, admins and then members first."""
    humans = [p for p in slack.people if p.role in ("member", "guest", "outsider")]
    humans.sort(key=lambda person: (person.role != "member", not person.data.get("is_admin")))
    return [{"id": person.id, "name": person.name, "role": person.role} for person in humans]


def screen(slack: SlackSandbox, place: Mapping[str, str]) -> Json:
    """What the person named by `as` sees of a `channel`, its `last` messages and a `thread`."""
    with slack.workspace.lock:
        person = slack.person(place["as"])
        dm = person.dm  # opened on first use, so that everyone has somewhere to be
        readable = filter(person.can_read, slack.workspace.channels.values())
        channels = [*(channel for channel in readable if channel is not dm), dm]
        channel = next((c for c in channels if c.id == place.get("channel")), channels[0])
        timeline, last = person.sees(channel), int(place.get("last", 50))
        parent = channel.messages.get(place.get("thread", ""))
        shown = {
            "channels": [_channel(slack, person, each) for each in channels],
            "channel": _channel(slack, person, channel),
            "messages": [_message(person, message) for message in timeline[-last:]],
            "more": len(timeline) > last,
            "thread": parent and [_message(person, m) for m in (parent, *person.sees(parent))],
            "latest": _latest_from_app(slack, person, channel),
            "home": _view(person.home),
            "modal": _view(person.modal),
            "features": slack.workspace.features or {},
        }
        return shown | _glossary(slack, channels, json.dumps(shown))


def _channel(slack: SlackSandbox, person: Person, channel: Channel) -> Json:
    name = channel.name
    if channel.direct:
        others = [user for user in channel.members if user != person.id]
        name = ", ".join(Person(user, slack.workspace).name for user in others)
    return {
        "id": channel.id,
        "name": name,
        "kind": channel.kind,
        "shared": channel.shared,
        "size": len(channel.messages),
    }


def _message(person: Person, message: Message) -> Json:
    asides = [m for m in person.ephemerals(message.channel) if m.parent_ts == message.ts]
    replies = len(message.replies) + len(asides)
    return message.wire() | {"ephemeral": bool(message.only_for), "reply_count": replies}


def _latest_from_app(slack: SlackSandbox, person: Person, channel: Channel) -> Json | None:
    """Where the app last wrote in a conversation, threads included, for the page to scroll to."""
    seen = (*channel.messages.values(), *person.ephemerals(channel))
    latest = max((m for m in seen if m.data.get("user") == slack.bot.id), key=by_time, default=None)
    return {"ts": latest.ts, "thread_ts": latest.parent_ts} if latest else None


def _view(view: View | None) -> Json | None:
    return view.data | {"errors": view.errors} if view else None


def _glossary(slack: SlackSandbox, channels: list[Channel], shown: str) -> Json:
    """The people, readable channels and emoji that the rest of the screen refers to."""
    space = slack.workspace
    mentioned = [Person(id, space) for id in sorted(set(_ID.findall(shown))) if id in space.users]
    names = {*_EMOJI.findall(shown), "white_check_mark", "+1", "x", "double_vertical_bar", "brain"}
    pictures = {name: Emoji.replace(f":{_RICH_NAMES.get(name, name)}:") for name in sorted(names)}
    return {
        "users": {person.id: {"name": person.name, "role": person.role} for person in mentioned},
        "names": {channel.id: channel.name for channel in channels},
        "emoji": {name: picture for name, picture in pictures.items() if picture[0] != ":"},
    }
