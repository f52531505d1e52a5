"""Who is who in a workspace, judged alike from an export's lists and from the Web API."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from typing import Any, Protocol
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from policies.connectors import SLACK
from policies.evidence import Speaker
from policies.labels import TEAM, Audience
from policies.reader import Connection

Record = Mapping[str, Any]
"""One of Slack's JSON objects, as Slack gave it."""

SLACK_ITSELF = frozenset({"USLACKBOT", "USLACK"})
"""The senders of Slack's own notices. Neither is flagged as a bot."""

_BOT_FLAGS = ("is_bot", "is_workflow_bot", "is_connector_bot")


@dataclass(frozen=True, slots=True)
class Identity:
    """The workspace, and Sayso in it. An export tells only the first."""

    team_id: str | None = None
    user_id: str | None = None
    bot_id: str | None = None
    app_id: str | None = None
    url: str = "https://slack.com/"
    """Where permalinks start. Slack sends a signed-in reader on from its bare domain."""


class Workspace(Protocol):
    """What reading a message needs to know of its surroundings."""

    @property
    def identity(self) -> Identity: ...

    def user(self, user_id: str) -> Record | None:
        """The user's record, or None if the workspace does not know them."""
        ...

    def channel_name(self, channel_id: str) -> str | None:
        """The name of a public channel. A private one's name is itself private."""
        ...


def name_of(user: Record | None) -> str | None:
    """A person's name, from a user record or the profile that a message carries."""
    if not user:
        return None
    profile = user.get("profile") or user
    names = (profile.get("real_name"), user.get("real_name"), profile.get("display_name"))
    return next((str(name) for name in (*names, user.get("name")) if name), None)


def workspaces_of(user: Record) -> list[str | None]:
    """The workspaces that a user is in. On Enterprise Grid, `team_id` names only their first."""
    teams = (user.get("enterprise_user") or {}).get("teams")
    if isinstance(teams, list) and (teams or not user.get("deleted")):
        return teams
    return [user.get("team_id")]


def exported_workspace(users: Mapping[str, Record], channels: Collection[Record]) -> str | None:
    """The workspace that an export is of, which it does not name.

    On Enterprise Grid an export can list the whole organisation, so the people in its channels
    decide. Between two workspaces that fit them equally, the smaller admits fewer by mistake.
    """
    everyone = _headcounts(users.values())
    if not any(user.get("enterprise_user") for user in users.values()):
        return max(everyone, key=everyone.__getitem__, default=None)
    general = [channel for channel in channels if channel.get("is_general")]
    ids = {each for channel in general or channels for each in channel.get("members") or ()}
    present = _headcounts(users[each] for each in ids & users.keys()) or everyone
    return max(present, key=lambda team: (present[team], -everyone[team], team or ""), default=None)


def role_of(user: Record | None, identity: Identity) -> Speaker:
    """What a user is or, if deactivated, was."""
    if user is None:
        return Speaker.UNKNOWN
    if user.get("id") in SLACK_ITSELF or _any(user, *_BOT_FLAGS):
        return Speaker.MACHINE
    if _any(user, "is_restricted", "is_ultra_restricted", "is_stranger"):
        return Speaker.OUTSIDER
    if identity.team_id not in workspaces_of(user):
        return Speaker.OUTSIDER
    if user.get("deleted") and "is_restricted" not in user:
        return Speaker.UNKNOWN  # Deactivation can remove the flag that marked a guest.
    return Speaker.MEMBER


def is_member(user: Record | None, identity: Identity) -> bool:
    """Whether a user is a full, active, human member of the workspace."""
    if user is None or user.get("deleted"):
        return False
    return role_of(user, identity) is Speaker.MEMBER


def is_admin(user: Record | None) -> bool:
    """Whether a user is an admin or an owner of the workspace."""
    return user is not None and _any(user, "is_admin", "is_owner", "is_primary_owner")


def time_zone_of(user: Record | None) -> tzinfo | None:
    """Where someone is, if Slack says. Its `tz_offset` is in seconds, and follows summer time."""
    offset, name = (user.get(key) if user else None for key in ("tz_offset", "tz"))
    try:
        if offset is None:
            return ZoneInfo(name or "")
        return timezone(timedelta(seconds=offset), name or "unknown")
    except (ValueError, ZoneInfoNotFoundError):
        return None


def is_public(channel: Record) -> bool:
    """Whether every member may read a conversation. An id's prefix does not tell."""
    return not _any(channel, "is_private", "is_group", "is_im", "is_mpim")


def connection_of(channel: Record, project: str | None) -> Connection:
    """The connection to a channel, with the audience that its privacy gives."""
    channel_id = channel["id"]
    audience = TEAM if is_public(channel) else Audience.channel(channel_id)
    name = f"#{channel.get('name') or channel_id}"
    return Connection(SLACK.name, channel_id, name, audience, project, channel_id)


def _headcounts(users: Iterable[Record]) -> Counter[str | None]:
    return Counter(team for user in users for team in workspaces_of(user))


def _any(record: Record, *flags: str) -> bool:
    return any(map(record.get, flags))
