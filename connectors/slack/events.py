"""What a `message` event changes in a channel's sources."""

from dataclasses import dataclass
from datetime import datetime

from connectors.slack.messages import MISSHAPEN, Channel, deletion_in, is_own
from connectors.slack.refs import source_key, time_of
from connectors.slack.workspace import Record
from policies.evidence import Source


@dataclass(frozen=True, slots=True)
class Change:
    """A message as it is after an event and as it was before. `now` is None once deleted."""

    now: Record | None
    was: Record | None
    key: str
    ts: str
    at: datetime


def change_in(event: Record) -> Change | None:
    """Unwrap a post, an edit or a deletion. None for an event that names no message."""
    try:
        # In an edit or a deletion the outer `ts` is the event's own.
        message = event["message"] if event.get("subtype") == "message_changed" else event
        gone = deletion_in(message)
        subject = gone or message
        at = time_of(event.get("event_ts") or event["ts"])
        now = None if gone else message
        return Change(now, event.get("previous_message"), source_key(subject), subject["ts"], at)
    except MISSHAPEN:
        return None


def source_of_event(event: Record, channel: Channel) -> Source | None:
    """The partial source that a `message` event gives, or None if it changes no evidence."""
    change = change_in(event)
    if change is None or (change.was and is_own(change.was, channel.workspace.identity)):
        return None
    now = channel.passage(change.now) if change.now else None
    was = channel.passage(change.was) if change.was else None
    if change.now and now == was:
        return None  # Unfurls and new replies also fire message_changed.
    return channel.source(
        change.key,
        [change.now] if change.now else [],
        as_of=change.at,
        deleted=None if now else {change.ts: change.at},
    )
