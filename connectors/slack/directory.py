"""Who is in the workspace and its conversations now, by Slack's word of under a minute ago."""

import threading
import time
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice
from statistics import mode
from typing import Any, TypeVar

from connectors.slack.api import SlackApi, SlackError, SlackNotFoundError
from connectors.slack.workspace import (
    SLACK_ITSELF,
    Identity,
    Record,
    is_admin,
    is_member,
    is_public,
    name_of,
    role_of,
)
from policies.access import Conversation, ListedChannel, Person, Privacy
from policies.evidence import Speaker

T = TypeVar("T")

FRESH_SECONDS = 50
FEW_PEOPLE = 8
"""Up to this many strangers are looked up one by one. For more, listing everyone is quicker."""
LISTED_PAGES = 10
"""Slack allows 20 pages of channels, or of people, a minute."""

_SHARING = ("is_shared", "is_ext_shared", "is_pending_ext_shared", "is_org_shared")


class SlackDirectory:
    """Safe to share between threads.

    What Slack keeps from Sayso counts against access. An outage or a bad token says nothing of
    anyone, so it raises: nobody is turned away, and nothing is taken down, by mistake.
    """

    def __init__(self, api: SlackApi, clock: Callable[[], float] = time.monotonic) -> None:
        self._api = api
        self._clock = clock
        self._lock = threading.Lock()
        self._answers: dict[tuple[str, str], tuple[float, Any]] = {}
        self._drops = 0

    @cached_property
    def identity(self) -> Identity:
        """The workspace, and Sayso in it."""
        me = self._api.call("auth.test")
        keys = ("team_id", "user_id", "bot_id", "app_id", "url")
        return Identity(**{key: me[key] for key in keys if me.get(key)})

    def person(self, person_id: str) -> Person:
        """Someone's role and private channels. Whoever cannot be confirmed is no member."""
        user = self.user(person_id)
        member = is_member(user, self.identity)
        channels = self._private_channels(person_id) if member else frozenset()
        return Person(person_id, name_of(user) or person_id, member, channels, is_admin(user))

    def conversation(self, channel_id: str) -> Conversation:
        """A conversation's privacy, and whether anyone but members and bots can read it."""
        if not (channel := self._channel(channel_id)):
            return Conversation(channel_id, channel_id, Privacy.DIRECT, outsiders=True)
        if channel.get("is_im"):
            outsiders = not self.person(channel.get("user") or "").member
            return Conversation(channel_id, "a direct message", Privacy.DIRECT, outsiders)
        privacy = _privacy_of(channel)
        outsiders = any(map(channel.get, _SHARING)) or self._has_outsiders(channel_id)
        return Conversation(channel_id, f"#{channel.get('name') or channel_id}", privacy, outsiders)

    def channels(self) -> dict[str, ListedChannel]:
        """The open channels that Sayso can see, a thousand to a call. It may leave some out."""
        types = "public_channel,private_channel"
        pages = self._api.pages("conversations.list", types=types, exclude_archived=True, limit=999)
        listed = _unless_hidden(lambda: [*islice(pages, LISTED_PAGES)]) or []
        return {
            each["id"]: ListedChannel(
                is_public(each), any(map(each.get, _SHARING)), each.get("num_members") or 0
            )
            for page in listed
            for each in page["channels"]
        }

    def guests(self) -> set[str]:
        """The ids of the active guests, a thousand people to a call. It may leave some out."""
        return {each["id"] for each in self._active(Speaker.OUTSIDER)}

    def usual_time_zone(self) -> str:
        """The name of the zone that most members are in. It is empty if Slack tells of none."""
        zones = sorted(each["tz"] for each in self._active(Speaker.MEMBER) if each.get("tz"))
        return mode(zones) if zones else ""

    def privacy(self, channel_id: str) -> Privacy:
        """A conversation's privacy alone, which takes one call however many people are in it."""
        return _privacy_of(self._channel(channel_id))

    def members(self, channel_id: str) -> frozenset[str]:
        """The ids of everyone in a conversation, guests and bots too. Empty if we cannot tell."""
        listing = self._api.items("conversations.members", "members", channel=channel_id, limit=999)
        found = _unless_hidden(
            lambda: self._cached("members", channel_id, lambda: frozenset(listing))
        )
        return found or frozenset()

    def is_in(self, channel_id: str) -> bool:
        """Whether Sayso is in a channel, and so can post there."""
        channel = self._channel(channel_id)
        return bool(channel and channel.get("is_member", True) and not channel.get("is_archived"))

    def user(self, user_id: str) -> Record | None:
        """A user's record, or None for one whom Slack does not show us."""

        def fetch() -> Record | None:
            try:
                user: Record = self._api.call("users.info", user=user_id)["user"]
            except SlackNotFoundError:
                return None
            return user

        return self._cached("user", user_id, fetch)

    def channel_name(self, channel_id: str) -> str | None:
        """A public channel's name."""

        def fetch() -> str | None:
            channel = self._channel(channel_id)
            return channel.get("name") if channel and is_public(channel) else None

        return self._cached("name", channel_id, fetch)

    def expect(self, user_ids: Iterable[str]) -> None:
        """Get ready to answer for these users, in as few calls as will do."""
        if sum(self._fresh("user", each) is None for each in set(user_ids)) > FEW_PEOPLE:
            self._cached("everyone", "", lambda: _unless_hidden(self._list_everyone))

    def drop(self, *ids: str) -> None:
        """Forget what is known of these users and channels or, given none, of everything.

        When someone joins or leaves a channel, give both.
        """
        with self._lock:
            self._drops += 1
            self._answers = {
                key: answer
                for key, answer in self._answers.items()
                if ids and key[1] not in ids and not _lists_any(key, answer[1], ids)
            }

    def _active(self, role: Speaker) -> list[Record]:
        pages = self._api.pages("users.list", limit=999)
        listed = _unless_hidden(lambda: [*islice(pages, LISTED_PAGES)]) or []
        return [
            each
            for page in listed
            for each in page["members"]
            if not each.get("deleted") and role_of(each, self.identity) is role
        ]

    def _channel(self, channel_id: str) -> Record | None:
        def fetch() -> Record:
            channel: Record = self._api.call("conversations.info", channel=channel_id)["channel"]
            return channel

        return _unless_hidden(lambda: self._cached("channel", channel_id, fetch))

    def _private_channels(self, user_id: str) -> frozenset[str]:
        try:
            return self._list_private("users.conversations", user_id)
        except SlackError as error:  # The long way round gives the same answer.
            ours = _unless_hidden(lambda: self._list_private("conversations.list"))
            if ours is None and error.is_general:
                raise
        return frozenset(channel for channel in ours or () if user_id in self.members(channel))

    def _list_private(self, method: str, user_id: str | None = None) -> frozenset[str]:
        listing = self._api.items(
            method, "channels", user=user_id, types="private_channel", limit=999
        )
        return self._cached("private", user_id or "", lambda: frozenset(c["id"] for c in listing))

    def _has_outsiders(self, channel_id: str) -> bool:
        members = self.members(channel_id)
        self.expect(members)
        return not members or not all(map(self._is_harmless, members))

    def _is_harmless(self, user_id: str) -> bool:
        if user_id in SLACK_ITSELF:
            return True
        user = self.user(user_id)
        if user and user.get("deleted"):
            return True
        return role_of(user, self.identity) in (Speaker.MEMBER, Speaker.MACHINE)

    def _list_everyone(self) -> None:
        asked, drops = self._clock(), self._drops
        users = self._api.items("users.list", "members", limit=999)
        self._keep({("user", user["id"]): user for user in users}, asked, drops)

    def _cached(self, kind: str, key: str, fetch: Callable[[], T]) -> T:
        if found := self._fresh(kind, key):
            known: T = found[1]
            return known
        asked, drops = self._clock(), self._drops
        answer = fetch()
        self._keep({(kind, key): answer}, asked, drops)
        return answer

    def _fresh(self, kind: str, key: str) -> tuple[float, Any] | None:
        found = self._answers.get((kind, key))
        return found if found and self._clock() - found[0] < FRESH_SECONDS else None

    def _keep(self, answers: dict[tuple[str, str], Any], asked: float, drops: int) -> None:
        with self._lock:
            # An answer that was on its way during a drop may be older than the event behind it.
            if drops == self._drops:
                self._answers.update({key: (asked, answer) for key, answer in answers.items()})


def _privacy_of(channel: Record | None) -> Privacy:
    """A group DM has several readers, so it is private rather than one person's."""
    if not channel or channel.get("is_im"):
        return Privacy.DIRECT
    return Privacy.PUBLIC if is_public(channel) else Privacy.PRIVATE


def _unless_hidden(ask: Callable[[], T]) -> T | None:
    """Slack's answer, or None if it refuses this one question."""
    try:
        return ask()
    except SlackError as error:
        if error.is_general:
            raise
        return None


def _lists_any(key: tuple[str, str], answer: Any, ids: tuple[str, ...]) -> bool:
    return key[0] in ("members", "private") and not answer.isdisjoint(ids)
