"""How Slack's timestamps become times, refs and links."""

import re
from datetime import UTC, datetime, timedelta

from connectors.slack.workspace import Identity, Record
from policies.connectors import SLACK

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TS = re.compile(r"(\d{1,10})(?:\.(\d{1,6}))?")


def time_of(ts: str) -> datetime:
    """The moment in a Slack timestamp, exactly. Raises `ValueError` for anything else."""
    found = _TS.fullmatch(ts)
    if not found:
        raise ValueError("not a Slack timestamp")
    return _EPOCH + timedelta(0, int(found[1]), int((found[2] or "").ljust(6, "0")))


def day_of(ts: str) -> str:
    """The UTC day of a timestamp, as YYYY-MM-DD."""
    return time_of(ts).date().isoformat()


def thread_of(message: Record) -> str | None:
    """The timestamp of the parent that a message answers. A parent answers nothing."""
    thread_ts: str | None = message.get("thread_ts")
    return thread_ts if thread_ts and thread_ts != message["ts"] else None


def ref_of(channel: str, key: str) -> str:
    """The ref of a message, a thread or a day in a channel."""
    return SLACK.ref(channel, key)


def source_key(message: Record) -> str:
    """Where a message is kept: a reply with its thread, anything else with its day."""
    return thread_of(message) or day_of(message["ts"])


def is_day(key: str) -> bool:
    """Whether a source's key is a day rather than a thread's timestamp."""
    return "-" in key


def permalink(identity: Identity, channel: str, ts: str = "", thread_ts: str | None = None) -> str:
    """A link to a message or, without `ts`, to its channel."""
    url = f"{identity.url.rstrip('/')}/archives/{channel}"
    if ts:
        url += f"/p{ts.replace('.', '')}"
    return f"{url}?thread_ts={thread_ts}&cid={channel}" if thread_ts else url
