"""Compares what Slack lists with the stamps of what is stored, and yields the difference.

A day's stamp is `FIRST_TS/fingerprint`. A thread's is `REPLY_COUNT/LATEST_REPLY/fingerprint`, so
its parent in a listing shows whether its replies need fetching.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime

from connectors.slack.api import SlackAccessError, SlackApi, SlackError, SlackNotFoundError
from connectors.slack.content import files_of
from connectors.slack.files import SharedFiles
from connectors.slack.history import DAY_SECONDS, Day, start_of
from connectors.slack.messages import TOUCHED, Channel
from connectors.slack.refs import day_of, is_day, ref_of
from connectors.slack.workspace import Record
from policies.errors import UnavailableError
from policies.reader import Failed, ReaderItem
from policies.refs import Ref
from policies.text import digest

OUTAGE_FAILURES = 3
"""When this many threads fail in a row, the trouble is Slack's and not theirs."""

_NO_REPLIES = "0//"
_CREATION_SECONDS = 5
"""A channel's first message, the notice that its creator joined, comes within this time."""


class Comparison:
    """One run's view of a channel. `stamps` is by source key, and follows what is yielded."""

    def __init__(
        self,
        api: SlackApi,
        channel: Channel,
        created: float,
        known: Mapping[str, str],
        now: Callable[[], datetime],
    ) -> None:
        self._api, self._channel, self._created, self._now = api, channel, created, now
        self._files = SharedFiles(api, channel, known)
        # A day or a thread is named by its channel and key. A shared file's ref has a third part.
        paths = ((Ref.parse(ref).parts, stamp) for ref, stamp in known.items())
        self.stamps = {
            parts[1]: stamp for parts, stamp in paths if len(parts) == 2 and parts[0] == channel.id
        }
        self.fetched: set[str] = set()
        self._failures = 0
        self._threads: dict[str, list[str]] = defaultdict(list)
        for ts in self.stored_threads():
            self._threads[day_of(ts)].append(ts)

    def stored_days(self) -> list[str]:
        """The days that have a source."""
        return [key for key in self.stamps if is_day(key)]

    def stored_threads(self) -> list[str]:
        """The threads that had replies when last seen."""
        stamps = self.stamps.items()
        return [key for key, was in stamps if not is_day(key) and not was.startswith(_NO_REPLIES)]

    def day(self, day: Day, as_of: datetime) -> Iterator[ReaderItem]:
        """A listed day if it changed, and its files."""
        if not day.messages and not self.is_whole(day, as_of):
            return
        first = self._first_stored(day) if day.oldest else None
        first = min(filter(None, (first, _first_listed(day))), key=float, default="")
        stamp = TOUCHED if day.cut else f"{first}/{_fingerprint(day.messages)}"
        yield from self._changes(day.key, day.messages, as_of, self.is_whole(day, as_of), stamp)

    def threads_to_fetch(self, day: Day, whole: bool) -> list[tuple[str, bool]]:
        """The day's threads that differ from their stamps, and whether each is now empty."""
        listed = {message["ts"]: message for message in day.messages}
        grown = [
            (ts, False)
            for ts, parent in listed.items()
            if parent.get("reply_count") and not self.stamps.get(ts, "").startswith(_state(parent))
        ]
        emptied = [
            (ts, True)
            for ts in self._threads[day.key]
            if (not listed[ts].get("reply_count") if ts in listed else whole)
        ]
        return [thread for thread in grown + emptied if thread[0] not in self.fetched]

    def thread(self, ts: str, emptied: bool = False) -> Iterator[ReaderItem]:
        """A thread if it changed. `thread_not_found` deletes it only if a listing agrees."""
        self.fetched.add(ts)
        as_of = self._now()
        try:
            messages = self._replies(ts)
        except SlackNotFoundError as error:
            if ts not in self.stamps:
                yield Failed(ref_of(self._channel.id, ts), str(error))
            if not emptied:
                return
            messages = []
        except SlackAccessError:
            raise
        except SlackError as error:
            self._failures += 1
            must_wait = isinstance(error, UnavailableError) and error.retry_after
            if must_wait or self._failures >= OUTAGE_FAILURES:
                raise
            yield Failed(ref_of(self._channel.id, ts), str(error))
            return
        self._failures = 0
        parent = next((message for message in messages if message["ts"] == ts), {})
        replies = [message for message in messages if message["ts"] != ts]
        # A thread that comes without its parent has begun to age out.
        whole = bool(parent) or (emptied and not replies)
        yield from self._changes(ts, replies, as_of, whole, _state(parent) + _fingerprint(replies))

    def is_whole(self, day: Day, as_of: datetime) -> bool:
        """Whether a message missing from this listing of a day must have been deleted."""
        if day.cut or not day.oldest:
            return not day.cut
        if as_of.timestamp() - start_of(day.key) < DAY_SECONDS:
            return True  # No plan or retention rule keeps messages for less than a day.
        first = _first_listed(day)
        earliest = max(float(self._first_stored(day) or 0), self._created + _CREATION_SECONDS)
        return first is not None and float(first) <= earliest

    def _first_stored(self, day: Day) -> str | None:
        first, slash, _ = self.stamps.get(day.key, "").partition("/")
        return first if first and slash else None

    def _replies(self, ts: str) -> list[Record]:
        listing = self._api.items(
            "conversations.replies",
            "messages",
            channel=self._channel.id,
            ts=ts,
            limit=999,
            include_all_metadata=True,
        )
        return list(listing)

    def _changes(
        self, key: str, messages: list[Record], as_of: datetime, whole: bool, stamp: str
    ) -> Iterator[ReaderItem]:
        if stamp == TOUCHED or stamp != self.stamps.get(key):
            source = self._channel.source(key, messages, as_of=as_of, whole=whole, stamp=stamp)
            self.stamps[key] = stamp
            yield source
        yield from self._files.of_listing(key, messages, as_of, whole)


def _first_listed(day: Day) -> str | None:
    return day.messages[-1]["ts"] if day.messages else None


def _state(parent: Record) -> str:
    if not parent.get("reply_count"):
        return _NO_REPLIES
    return f"{parent['reply_count']}/{parent.get('latest_reply') or ''}/"


def _fingerprint(messages: list[Record]) -> str:
    """Changes with any post, edit or deletion. It leaves out text, which is not yet redacted."""
    versions = {
        (
            message["ts"],
            (message.get("edited") or {}).get("ts") or "",
            message.get("subtype") or "",
            *(file["id"] for file in files_of(message)),
        )
        for message in messages
    }
    return digest(*(" ".join(version) for version in sorted(versions)))
