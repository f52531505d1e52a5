"""A workspace's state, and the changes to it that Slack tells an app about."""

import threading
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from itertools import count
from uuid import uuid4

from sayso.sandbox.slack.delivery import Courier, Delivery
from sayso.sandbox.slack.markup import Json
from sayso.sandbox.slack.model import Channel, Message, SlackError, View
from sayso.sandbox.slack.socket_mode import APP_ID

BOT_USER = "U0SAYSO"
BOT_ID = "B0SAYSO"
SLACKBOT = "USLACKBOT"
# How scopes and message subscriptions name each kind of conversation.
FAMILY = {"channel": "channels", "group": "groups", "im": "im", "mpim": "mpim"}
SCOPES = frozenset(
    {f"{family}:{right}" for family in FAMILY.values() for right in ("history", "read")}
    | {"app_mentions:read", "channels:join", "chat:write", "commands", "files:read", "im:write"}
    | {"mpim:write", "reactions:read", "reactions:write", "users:read", "users:read.email"}
)


@dataclass
class Grant:
    """A `trigger_id` or `response_url`: a short-lived right to answer one person's action."""

    user: str
    expires: float
    channel: Channel | None = None
    message: Message | None = None
    uses: int = 0


class Workspace:
    """Everything Slack knows. Hold `lock` to read or change it."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.lock = threading.RLock()
        self.courier = Courier()
        self.clock: Callable[[], float] = time.monotonic  # by which grants expire
        self.team_id = "T0SANDBOX"
        self.enterprise_id: str | None = None  # set on Enterprise Grid
        self.users: dict[str, Json] = {}
        self.invisible: set[str] = set()  # people whom Slack will not describe to the app
        self.channels: dict[str, Channel] = {}
        self.files: dict[str, tuple[Json, bytes]] = {}
        self.file_host: str | None = None  # where downloads are redirected to
        self.homes: dict[str, View] = {}
        self.modals: dict[str, list[View]] = {}  # each person's stack
        self.triggers: dict[str, Grant] = {}
        self.response_urls: dict[str, Grant] = {}
        self.pings: list[str] = []
        self.unfurls: list[str] = []
        self.scopes = set(SCOPES)
        self.subscriptions: set[str] | None = None  # None: every event
        self.features: Json | None = None  # of the app's manifest, once one is installed
        self.agent_surface = True  # not every plan has it
        self.statuses: list[tuple[str, str, str]] = []  # each one set, with its channel and thread
        self.prompts: dict[str, list[Json]] = {}  # suggested, by DM
        self.page_size = 1000  # lower it to get short pages
        self.visible_since: str | None = None  # a `ts`: the free plan hides what is older
        self.left_out: set[str] = set()  # fields that no event carries
        self.silent = False
        self.revoked = False
        self._serial = count(1)
        self._last_micros = 0

    def new_id(self, prefix: str) -> str:
        return f"{prefix}{next(self._serial):08d}"

    def new_ts(self) -> str:
        """The present moment, and later than any `ts` given out before."""
        with self.lock:
            self._last_micros = max(self._last_micros + 1, time.time_ns() // 1000)
            return "{}.{:06d}".format(*divmod(self._last_micros, 1_000_000))

    def require(self, scope: str) -> None:
        if scope not in self.scopes:
            raise SlackError("missing_scope", needed=scope, provided=",".join(sorted(self.scopes)))

    def visible(self, channel_id: str | None) -> Channel:
        """A conversation that the bot may know of."""
        channel = self.channels.get(channel_id or "")
        if channel is None or (channel.private and BOT_USER not in channel.members):
            raise SlackError("channel_not_found")
        return channel

    def joined(self, channel_id: str | None) -> Channel:
        """A conversation that the bot is in."""
        channel = self.visible(channel_id)
        if BOT_USER not in channel.members:
            raise SlackError("not_in_channel")
        return channel

    def direct(self, users: list[str]) -> Channel:
        """The DM among exactly these people, opened if need be."""
        for channel in self.channels.values():
            if channel.direct and set(channel.members) == set(users):
                return channel
        name = "directmessage" if len(users) <= 2 else "mpdm"
        channel_id = self.new_id("D" if len(users) <= 2 else "C")
        self.channels[channel_id] = Channel(channel_id, name, users, private=True, direct=True)
        return self.channels[channel_id]

    def emit(self, event: Json, about: Channel | None = None) -> None:
        """Send an event, if the app is listening for it and is in the conversation it is about."""
        name = event["type"]
        if about and name == "message":
            name = f"message.{FAMILY[about.kind]}"
        unwanted = self.subscriptions is not None and name not in self.subscriptions
        unseen = about is not None and BOT_USER not in about.members
        if self.silent or unwanted or unseen or not self.courier.connected:
            return
        event = {"event_ts": self.new_ts(), **deepcopy(event)}
        payload = {
            "type": "event_callback",
            "team_id": self.team_id,
            "context_team_id": self.team_id,
            "api_app_id": APP_ID,
            "event": {key: value for key, value in event.items() if key not in self.left_out},
            "event_id": f"Ev{uuid4().hex[:16].upper()}",
            "event_time": int(time.time()),
            "authorizations": [{"team_id": self.team_id, "user_id": BOT_USER, "is_bot": True}],
            "is_ext_shared_channel": bool(about and about.shared),
        }
        self.courier.send(Delivery("events_api", payload))

    def post(self, channel: Channel, data: Json) -> Message:
        """Add a message. A reply also counts as a change to its parent."""
        if channel.archived:
            raise SlackError("is_archived")
        data = {"type": "message", "ts": self.new_ts(), **data}
        parent = channel.messages.get(data.get("thread_ts", ""))
        if "thread_ts" in data and (parent is None or parent.parent_ts):
            raise SlackError("cannot_reply_to_message")
        if parent:
            data["parent_user_id"] = parent.user
            if data.get("subtype") == "thread_broadcast":
                data["root"] = parent.wire()
        before = parent.wire() if parent else {}
        message = channel.add(data)
        self._emit_message(channel, data | {"event_ts": message.ts})
        if f"<@{BOT_USER}>" in message.text and message.user != BOT_USER and not channel.direct:
            self._emit_mention(message)
        if parent:
            self._emit_change(parent, before)
        return message

    def whisper(self, channel: Channel, user: str, data: Json) -> Message:
        """Show an ephemeral message. In a thread that has no replies yet, nobody sees it."""
        message = Message({"type": "message", "ts": self.new_ts(), **data}, channel, only_for=user)
        parent = channel.parent(message)
        if not message.parent_ts or (parent and parent.replies):
            channel.ephemerals.append(message)
        return message

    def change(self, message: Message, data: Json) -> None:
        """Replace a message's data."""
        before, message.data = message.wire(), data
        if not message.only_for:
            self._emit_change(message, before)

    def delete(self, message: Message) -> None:
        """Remove a message. A parent leaves a tombstone, which goes with its last reply."""
        channel = message.channel
        if message.only_for:
            channel.ephemerals = [other for other in channel.ephemerals if other is not message]
        elif message.replies:
            stone = {"subtype": "tombstone", "user": SLACKBOT, "text": "This message was deleted."}
            self.change(message, {"type": "message", "ts": message.ts, "hidden": True, **stone})
        else:
            channel.remove(message)
            gone = {"deleted_ts": message.ts, "previous_message": message.wire()}
            self._emit_hidden(channel, "message_deleted", gone)
            parent = channel.parent(message)
            if parent and not parent.replies and parent.data.get("subtype") == "tombstone":
                self.delete(parent)

    def react(self, message: Message, user: str, name: str, add: bool) -> None:
        """Add or take back a reaction. Its event has no text and no `thread_ts`."""
        if message.only_for or message.ts not in message.channel.messages:
            raise SlackError("message_not_found")
        reactions = message.reactions
        users = reactions.setdefault(name, [])
        if (user in users) == add:
            raise SlackError("already_reacted" if add else "no_reaction")
        toggle: Callable[[str], None] = users.append if add else users.remove
        toggle(user)
        rows = [{"name": n, "users": u, "count": len(u)} for n, u in reactions.items() if u]
        message.data = {k: v for k, v in message.data.items() if k != "reactions"}
        message.data |= {"reactions": rows} if rows else {}
        event = {
            "type": "reaction_added" if add else "reaction_removed",
            "user": user,
            "reaction": name,
            "item": {"type": "message", "channel": message.channel.id, "ts": message.ts},
        }
        self.emit(event | ({"item_user": message.user} if message.user else {}), message.channel)

    def join(self, channel: Channel, user: str, inviter: str | None = None) -> None:
        if channel.archived:
            raise SlackError("is_archived")
        if user in channel.members:
            return
        channel.members.append(user)
        invited = {"inviter": inviter} if inviter else {}
        self.emit(self._membership("member_joined_channel", channel, user) | invited, channel)
        self.announce(channel, user, "channel_join", f"<@{user}> has joined the channel")

    def leave(self, channel: Channel, user: str) -> None:
        channel.members.remove(user)
        if user == BOT_USER:
            self.emit({"type": f"{channel.kind}_left", "channel": channel.id})
        else:
            self.emit(self._membership("member_left_channel", channel, user), channel)

    def announce(self, channel: Channel, user: str, subtype: str, text: str) -> None:
        """Add one of Slack's own notices, which mention nobody."""
        data = {"type": "message", "subtype": subtype, "user": user, "text": text}
        self._emit_message(channel, channel.add(data | {"ts": self.new_ts()}).data)

    def _membership(self, kind: str, channel: Channel, user: str) -> Json:
        where = {"channel": channel.id, "channel_type": "G" if channel.private else "C"}
        return {"type": kind, "user": user, "team": self.users[user]["team_id"], **where}

    def _emit_mention(self, message: Message) -> None:
        event = message.data | {"type": "app_mention", "channel": message.channel.id}
        self.emit(event | {"event_ts": message.ts}, message.channel)

    def _emit_message(self, channel: Channel, data: Json) -> None:
        self.emit(data | {"channel": channel.id, "channel_type": channel.kind}, channel)

    def _emit_change(self, message: Message, before: Json) -> None:
        versions = {"message": message.wire(), "previous_message": before}
        self._emit_hidden(message.channel, "message_changed", versions)

    def _emit_hidden(self, channel: Channel, subtype: str, fields: Json) -> None:
        ts = self.new_ts()  # the event's own, not the message's
        event = {"type": "message", "subtype": subtype, "hidden": True, "ts": ts, "event_ts": ts}
        self._emit_message(channel, event | fields)
