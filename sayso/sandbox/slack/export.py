"""Filling a workspace from a Slack export."""

import re
from pathlib import Path

from connectors.slack.export import SlackExport
from connectors.slack.workspace import Record
from policies.reader import Failed
from sayso.sandbox.slack.markup import Json, nodes
from sayso.sandbox.slack.model import Channel, micros
from sayso.sandbox.slack.workspace import BOT_USER, SLACKBOT, Workspace

_TS = re.compile(r"[0-9]{1,11}\.[0-9]{1,6}")
_EDIT_LOG = ("message_changed", "message_deleted")
_THREAD_FIELDS = ("replies", "reply_count", "reply_users", "reply_users_count", "latest_reply")


def load(space: Workspace, path: Path | str) -> list[Failed]:
    """Add an export's people and channels, with the app in each, and name the unreadable files."""
    with SlackExport(path) as export, space.lock:
        _adopt_team(space, export.identity.team_id or space.team_id)
        for user_id, user in export.users.items():
            space.users[user_id] = {
                "team_id": space.team_id,
                "name": user_id,
                "profile": {},
                **user,
            }
        for channel_id, record in export.channels.items():
            channel = space.channels[channel_id] = _channel(record)
            kept = {m["ts"]: m for m in export.messages(channel_id) if _is_stored(m)}
            for ts in sorted(kept, key=micros):  # parents before their replies
                channel.add(_as_served(space, kept[ts]))
        return export.failed


def _adopt_team(space: Workspace, team_id: str) -> None:
    for user in space.users.values():
        if user["team_id"] == space.team_id:
            user["team_id"] = team_id
    space.team_id = team_id


def _channel(record: Record) -> Channel:
    """Archived channels open again, since an app could otherwise never read them."""
    members = [user for user in record.get("members") or [] if user != SLACKBOT]
    return Channel(
        record["id"],
        record.get("name") or record["id"],
        [*members, BOT_USER],
        private=bool(record.get("is_private")),
        shared=bool(record.get("is_ext_shared")),
    )


def _is_stored(record: Record) -> bool:
    stamps = (record["ts"], record.get("thread_ts") or record["ts"])
    return all(_TS.fullmatch(str(ts)) for ts in stamps) and record.get("subtype") not in _EDIT_LOG


def _as_served(space: Workspace, record: Record) -> Json:
    # An export's file links lead to the real Slack and carry a token. Nothing may follow them.
    for file in nodes([record.get("files"), record.get("file"), record.get("attachments")]):
        for name, value in file.items():
            if name.startswith("url_private") or (isinstance(value, str) and "?t=xox" in value):
                file[name] = f"{space.url}/files-pri/absent"
    # A thread is counted afresh from the replies that are here.
    return {name: value for name, value in record.items() if name not in _THREAD_FIELDS}
