"""Single questions about a channel: whether it can be connected, and what one message says."""

import re

from connectors.slack.api import SlackApi, SlackNotFoundError, failure
from connectors.slack.workspace import Record, connection_of
from policies.errors import RefusedError, SaysoError
from policies.reader import Connection


def describe(api: SlackApi, channel_id: str, project: str | None = None) -> Connection:
    """The connection to a channel, once it is certain that the bot can read it."""
    if not re.fullmatch(r"[A-Z0-9]{2,30}", channel_id):
        raise SaysoError(
            "That is not a channel id. An id looks like C0123ABCD, and is at the foot of the "
            "channel's details in Slack."
        )
    channel = channel_record(api, channel_id)
    check_readable(channel)
    api.call("conversations.history", channel=channel_id, limit=1)
    return connection_of(channel, project)


def memberships(api: SlackApi, person_id: str | None = None) -> list[Record]:
    """The open channels that the bot is in or, of someone's, those that the bot can see."""
    kinds = {"types": "public_channel,private_channel", "exclude_archived": True}
    return list(api.items("users.conversations", "channels", user=person_id, limit=999, **kinds))


def channel_record(api: SlackApi, channel_id: str) -> Record:
    """Slack's present record of a channel. Direct messages are refused."""
    channel: Record = api.call("conversations.info", channel=channel_id)["channel"]
    if channel.get("is_im") or channel.get("is_mpim"):
        raise RefusedError("Sayso does not read direct messages. Connect a channel instead.")
    return channel


def check_readable(channel: Record) -> None:
    """Raise, with the fix, if the bot is not in a channel. Archiving one ejects the bot."""
    if not channel.get("is_member", True):
        raise failure("is_archived" if channel.get("is_archived") else "not_in_channel")


def fetch_message(api: SlackApi, channel_id: str, ts: str) -> Record | None:
    """One message or reply as it stands, or None if it was deleted."""
    # Asked for a reply's timestamp, conversations.history answers with some other message.
    listing = api.items(
        "conversations.replies",
        "messages",
        channel=channel_id,
        ts=ts,
        limit=2,
        include_all_metadata=True,
    )
    try:
        message: Record | None = next((each for each in listing if each["ts"] == ts), None)
    except SlackNotFoundError:
        return None
    return None if message and message.get("subtype") == "tombstone" else message
