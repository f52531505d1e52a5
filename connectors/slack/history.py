"""A channel's history as UTC days, newest first, each knowing whether it was seen whole."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from connectors.slack.api import SlackApi
from connectors.slack.refs import day_of, thread_of
from connectors.slack.workspace import Record
from policies.errors import UnavailableError

DAY_SECONDS = 86_400


@dataclass(slots=True)
class Day:
    """The top-level messages that a listing showed of one day, newest first."""

    key: str
    messages: list[Record] = field(default_factory=list)
    resume: str = ""
    """The timestamp from which a later listing goes on past this day."""
    cut: bool = False
    """The listing was interrupted or resumed within this day."""
    oldest: bool = False
    """Slack showed nothing older, so some or all of this day may have aged out."""


def start_of(day: str) -> int:
    """The first second of a UTC day."""
    return int(datetime.fromisoformat(f"{day}T00:00Z").timestamp())


def days_before(
    api: SlackApi, channel_id: str, before: str, page_size: int, stored: list[str]
) -> Iterator[Day]:
    """Walk back from `before`. Each of the `stored` days is yielded too, even if now empty.

    A timestamp is resumed from, never a cursor: cursors expire.
    """
    newest = day_of(f"{float(before) - 1e-6:.6f}")
    midday = float(before) % DAY_SECONDS != 0
    waiting = sorted(key for key in stored if key <= newest)
    for day in _listed_days(api, channel_id, before, page_size):
        while waiting and waiting[-1] >= day.key:
            key = waiting.pop()
            if key != day.key:
                yield Day(key, resume=str(start_of(key)), cut=midday and key == newest)
        day.cut |= midday and day.key == newest
        yield day
    for key in reversed(waiting):
        yield Day(key, resume=str(start_of(key)), cut=midday and key == newest, oldest=True)


def _listed_days(api: SlackApi, channel_id: str, before: str, page_size: int) -> Iterator[Day]:
    day: Day | None = None
    reached = before
    pages = api.pages(
        "conversations.history",
        channel=channel_id,
        oldest="0",  # Given both bounds, Slack pages back from `latest`.
        latest=before,
        limit=page_size,
        include_all_metadata=True,
    )
    try:
        for page in pages:
            for message in sorted(page["messages"], key=lambda m: float(m["ts"]), reverse=True):
                if thread_of(message):
                    continue  # A broadcast reply is read with its thread.
                key, reached = day_of(message["ts"]), message["ts"]
                if day and day.key != key:
                    yield day
                if not day or day.key != key:
                    day = Day(key, resume=str(start_of(key)))
                day.messages.append(message)
    except UnavailableError:
        # Keep what came, or a day longer than the rate limit allows would never be passed.
        if day:
            yield Day(day.key, day.messages, resume=reached, cut=True)
        raise
    if day:
        day.oldest = True
        yield day
