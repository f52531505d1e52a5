"""Acting as someone in the workspace, and seeing what they see."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from sayso.sandbox.slack import interactions
from sayso.sandbox.slack.delivery import Delivery
from sayso.sandbox.slack.markup import Json, typed
from sayso.sandbox.slack.model import Channel, Message, SlackError, Surface, View, by_time
from sayso.sandbox.slack.workspace import BOT_USER, Workspace

OUTSIDE_TEAM = "T0OUTSIDE"


@dataclass(frozen=True)
class Person:
    """A member, guest, outsider or bot. Text is as Slack sends it: escaped, with `<@U…>` tokens.

    Commands, clicks, shortcuts and submissions return once the app has acknowledged them.
    """

    id: str
    _space: Workspace = field(repr=False)

    @property
    def data(self) -> Json:
        """Their record, as `users.info` gives it."""
        return self._space.users[self.id]

    @property
    def name(self) -> str:
        profile = self.data.get("profile", {})
        return str(profile.get("real_name") or self.data.get("name") or self.id)

    @property
    def role(self) -> str:
        """One of member, guest, outsider, bot and deactivated."""
        roles = {
            "deactivated": self.data.get("deleted"),
            "bot": self.data.get("is_bot"),
            "outsider": self.data["team_id"] != self._space.team_id,
            "guest": self.data.get("is_restricted"),
        }
        return next((role for role, holds in roles.items() if holds), "member")

    @property
    def dm(self) -> Channel:
        """Their DM with the app."""
        with self._space.lock:
            return self._space.direct([BOT_USER, self.id])

    @property
    def home(self) -> View | None:
        """The Home tab that the app last published for them."""
        return self._space.homes.get(self.id)

    @property
    def modal(self) -> View | None:
        """The modal in front of them."""
        return next(reversed(self._space.modals.get(self.id, [])), None)

    def can_read(self, channel: Channel) -> bool:
        """Members may read any public channel; everyone else only those they are in."""
        return self.id in channel.members or (self.role == "member" and not channel.private)

    def sees(self, where: Channel | Message) -> list[Message]:
        """A channel's timeline or a message's replies, with their own ephemerals, oldest first."""
        with self._space.lock:
            if isinstance(where, Message):
                channel, thread, stored = where.channel, where.ts, where.replies
            else:
                channel, thread, stored = where, None, where.timeline
            private = [m for m in self.ephemerals(channel) if m.parent_ts == thread]
            return sorted(stored + private, key=by_time) if self.can_read(channel) else []

    def ephemerals(self, channel: Channel) -> list[Message]:
        """What was shown to them alone in a channel, threads included."""
        return [message for message in channel.ephemerals if message.only_for == self.id]

    def say(
        self,
        where: Channel | Message,
        text: str = "",
        *,
        files: Sequence[Json] = (),
        forward: Message | None = None,
        broadcast: bool = False,
        **fields: Any,
    ) -> Message:
        """Post in a channel or in a message's thread. `fields`, such as `ts`, are set as given."""
        channel = where.channel if isinstance(where, Message) else where
        data = self._signature(channel) | typed(text)
        if isinstance(where, Message):
            data["thread_ts"] = where.parent_ts or where.ts
        if files:
            data |= {"subtype": "file_share", "files": list(files)}
        if forward:
            data["attachments"] = [self._shared(forward)]
        if broadcast:
            data["subtype"] = "thread_broadcast"
        with self._space.lock:
            self._check_access(channel)
            return self._space.post(channel, data | fields)

    def mention(self, where: Channel | Message, text: str) -> Message:
        """Say something that begins with the app's name."""
        return self.say(where, f"<@{BOT_USER}> {text}")

    def edit(self, message: Message, text: str) -> None:
        with self._space.lock:
            edited = {"edited": {"user": self.id, "ts": self._space.new_ts()}}
            self._space.change(message, message.data | typed(text) | edited)

    def delete(self, message: Message) -> None:
        with self._space.lock:
            self._space.delete(message)

    def react(self, message: Message, name: str) -> None:
        with self._space.lock:
            self._check_access(message.channel)
            self._space.react(message, self.id, name, add=True)

    def unreact(self, message: Message, name: str) -> None:
        with self._space.lock:
            self._space.react(message, self.id, name, add=False)

    def command(self, channel: Channel, line: str) -> Delivery:
        """Run a slash command, such as `/recall the launch date`."""
        self._check_access(channel)
        return interactions.command(self._space, self.id, channel, line)

    def click(self, surface: Surface, button: str | Json) -> Delivery:
        """Use a control by name. Pass one kept from `surface.button` to click a stale card."""
        action = surface.button(button) if isinstance(button, str) else button
        return interactions.click(self._space, self.id, surface, action)

    def shortcut(self, message: Message, callback_id: str) -> Delivery:
        self._check_access(message.channel)
        return interactions.shortcut(self._space, self.id, message, callback_id)

    def submit(self, answers: interactions.Answers | None = None) -> Delivery:
        """Submit their modal, changing the inputs named by label, block id or action id."""
        return interactions.submit(self._space, self.id, answers or {})

    def close_modal(self) -> None:
        interactions.close_modal(self._space, self.id)

    def open_home(self, tab: str = "home") -> None:
        """Open the app's `home` or `messages` tab; both send the same event."""
        event = {"type": "app_home_opened", "user": self.id, "channel": self.dm.id, "tab": tab}
        self._space.emit(event)

    def join(self, channel: Channel) -> None:
        with self._space.lock:
            self._space.join(channel, self.id)

    def leave(self, channel: Channel) -> None:
        with self._space.lock:
            self._space.leave(channel, self.id)

    def invite(self, channel: Channel, person: "Person") -> None:
        with self._space.lock:
            self._space.join(channel, person.id, inviter=self.id)

    def become_guest(self) -> None:
        self._become(self.data | {"is_restricted": True})

    def deactivate(self) -> None:
        """Slack drops the role flags and the real name of a deactivated account."""
        kept = {key: self.data[key] for key in ("id", "team_id", "name", "profile")}
        self._become(kept | {"deleted": True})

    def _become(self, data: Json) -> None:
        self._space.users[self.id] = data
        self._space.emit({"type": "user_change", "user": data})

    def _check_access(self, channel: Channel) -> None:
        if self.role == "deactivated" or not self.can_read(channel):
            raise SlackError("not_in_channel", user=self.id, channel=channel.id)

    def _signature(self, channel: Channel) -> Json:
        data = {"user": self.id, "team": self.data["team_id"]}
        if channel.shared:
            data["user_team"] = self.data["team_id"]
        if self.role == "bot":  # current apps post with a bot_id and no subtype
            return data | {"bot_id": self.data["profile"].get("bot_id", self.id)}
        return data | {"client_msg_id": str(uuid4())}

    def _shared(self, original: Message) -> Json:
        author = self._space.users.get(original.user or "", {})
        return {
            "is_share": True,
            "is_msg_unfurl": True,
            "text": original.text,
            "author_id": original.user,
            "author_name": author.get("real_name", ""),
            "channel_id": original.channel.id,
            "ts": original.ts,
            "from_url": original.permalink,
        } | ({"files": original.data["files"]} if "files" in original.data else {})
