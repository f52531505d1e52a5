"""The things in a workspace. Each keeps its `data` in the shape that Slack's API gives it."""

from __future__ import annotations

from bisect import insort
from dataclasses import dataclass, field
from decimal import Decimal
from operator import attrgetter

from sayso.sandbox.slack.markup import Json, nodes, texts

SITE = "https://sayso-sandbox.slack.com/"
_THUMBS = ("positive_button", "negative_button")
by_time = attrgetter("micros")


class SlackError(Exception):
    """Slack's refusal: an error code and any other fields of its answer."""

    def __init__(self, code: str, **fields: object) -> None:
        super().__init__(f"{code} {fields}" if fields else code)
        self.body = {"ok": False, "error": code, **fields}


def micros(ts: str) -> int:
    """A `ts` as a number to order by; a float would lose its last digits."""
    return int(Decimal(ts) * 1_000_000)


@dataclass(eq=False, slots=True)
class Surface:
    """Something that shows blocks: a message, a modal or the Home tab."""

    data: Json

    @property
    def blocks(self) -> list[Json]:
        return self.data.get("blocks") or []

    @property
    def words(self) -> str:
        """All the text shown, button labels included. Blocks hide an app's fallback text."""
        by_app = "bot_id" in self.data and self.blocks
        return "\n".join(texts(self.blocks)) if by_app else self.data.get("text", "")

    @property
    def controls(self) -> list[Json]:
        """Every button and menu choice, each as the action that using it would send."""
        found = []
        for block in self.blocks:
            for element in nodes([block.get("accessory"), block.get("elements")]):
                if "action_id" not in element:
                    continue
                action = {"block_id": block["block_id"], **element}
                if thumbs := [action.pop(side) for side in _THUMBS if side in action]:
                    found += [action | thumb for thumb in thumbs]
                    continue
                options = action.pop("options", None)
                found += [action | {"selected_option": o} for o in options] if options else [action]
        return found

    def button(self, name: str) -> Json:
        """The first button or menu choice with this label, action id or value."""
        for action in self.controls:
            choice = action.get("selected_option", action)
            if name in (*texts(choice.get("text")), action["action_id"], choice.get("value")):
                return action
        raise LookupError(f"No button {name!r} among {texts(self.controls)}")


@dataclass(eq=False, slots=True)
class View(Surface):
    """A modal or a Home tab, with the errors that the app gave for its last submission."""

    errors: dict[str, str] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Message(Surface):
    """A message as it stands now. `only_for` names the one reader of an ephemeral message."""

    channel: Channel = field(repr=False)
    only_for: str | None = None
    replies: list[Message] = field(default_factory=list, repr=False)
    unfurl_flags: Json = field(default_factory=dict, repr=False)
    micros: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.micros = micros(self.ts)

    @property
    def ts(self) -> str:
        return str(self.data["ts"])

    @property
    def text(self) -> str:
        return str(self.data.get("text", ""))

    @property
    def user(self) -> str | None:
        return self.data.get("user")

    @property
    def parent_ts(self) -> str | None:
        """The `ts` of the thread that this is a reply in."""
        thread_ts = self.data.get("thread_ts")
        return None if thread_ts == self.ts else thread_ts

    @property
    def reactions(self) -> dict[str, list[str]]:
        """Who reacted, by emoji name."""
        return {r["name"]: list(r.get("users", [])) for r in self.data.get("reactions", [])}

    @property
    def permalink(self) -> str:
        query = f"?thread_ts={self.parent_ts}&cid={self.channel.id}" if self.parent_ts else ""
        return f"{SITE}archives/{self.channel.id}/p{self.ts.replace('.', '')}{query}"

    def wire(self, metadata: bool = True) -> Json:
        """The message as the API returns it, with or without the payload of its metadata."""
        data = dict(self.data)
        if self.replies:
            users = list(dict.fromkeys(reply.user for reply in self.replies if reply.user))
            data |= {
                "thread_ts": self.ts,
                "reply_count": len(self.replies),
                "reply_users": users[:5],
                "reply_users_count": len(users),
                "latest_reply": self.replies[-1].ts,
            }
        if "metadata" in data and not metadata:
            data["metadata"] = {"event_type": data["metadata"]["event_type"]}
        return data


@dataclass(eq=False)
class Channel:
    """A conversation. `timeline` holds what shows outside threads, oldest first."""

    id: str
    name: str
    members: list[str] = field(repr=False)
    private: bool = False
    shared: bool = False
    archived: bool = False
    direct: bool = False
    restriction: str | None = None  # the `restricted_action…` error that the app's posts meet
    messages: dict[str, Message] = field(default_factory=dict, repr=False)
    timeline: list[Message] = field(default_factory=list, repr=False)
    ephemerals: list[Message] = field(default_factory=list, repr=False)

    @property
    def kind(self) -> str:
        """The `channel_type` of its message events: channel, group, im or mpim."""
        if self.direct:
            return "im" if len(self.members) <= 2 else "mpim"
        return "group" if self.private else "channel"

    def add(self, data: Json) -> Message:
        """Store a message in its thread, on the timeline, or both if it is a broadcast."""
        message = self.messages[data["ts"]] = Message(data, self)
        for place in self._places(message):
            insort(place, message, key=by_time)
        return message

    def remove(self, message: Message) -> None:
        del self.messages[message.ts]
        for place in self._places(message):
            place.remove(message)

    def parent(self, message: Message) -> Message | None:
        return self.messages.get(message.parent_ts or "")

    def _places(self, message: Message) -> list[list[Message]]:
        parent = self.parent(message)
        if parent is None:
            return [self.timeline]
        broadcast = message.data.get("subtype") in ("thread_broadcast", "reply_broadcast")
        return [parent.replies, self.timeline] if broadcast else [parent.replies]

    def wire(self, bot: str) -> Json:
        """The conversation as the API describes it to the bot."""
        if self.kind == "im":
            other = next(user for user in self.members if user != bot)
            return {"id": self.id, "is_im": True, "is_archived": False, "user": other}
        return {
            "id": self.id,
            "name": self.name,
            "name_normalized": self.name,
            "is_channel": not self.direct,
            "is_im": False,
            "is_mpim": self.direct,
            "is_private": self.private,
            "is_archived": self.archived,
            "is_shared": self.shared,
            "is_ext_shared": self.shared,
            "is_pending_ext_shared": False,
            "is_read_only": self.restriction == "restricted_action_read_only_channel",
            "is_thread_only": self.restriction == "restricted_action_thread_only_channel",
            "is_non_threadable": self.restriction == "restricted_action_non_threadable_channel",
            "is_member": bot in self.members,
            "topic": {"value": ""},
            "purpose": {"value": ""},
        }
