"""Reads one connected channel through the Web API: backfill, catch-up and reconciliation."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from math import ceil
from typing import Any

from connectors.slack.api import SlackApi
from connectors.slack.channels import channel_record, check_readable
from connectors.slack.comparison import Comparison
from connectors.slack.directory import SlackDirectory
from connectors.slack.history import DAY_SECONDS, Day, days_before
from connectors.slack.messages import Channel
from connectors.slack.workspace import connection_of
from policies.pacing import CALLS_PER_RUN, RUNS_TO_CHECK_ALL
from policies.reader import Checkpoint, Progress, ReaderItem, Skipped

CATCH_UP_PAGE = 200


@dataclass(frozen=True, slots=True)
class Budget:
    """How much old history one run checks. The next run goes on from where it stopped."""

    messages: int = 10_000
    """Listed again, to find their edits, deletions and late replies."""
    threads: int = 20
    """Read again although they look unchanged: an edited reply leaves no mark on its parent."""


RECONCILE = Budget()


@dataclass(frozen=True)
class ChannelReader:
    """The first run backfills. Each later one catches up, then reconciles within its budget."""

    api: SlackApi
    directory: SlackDirectory
    channel_id: str
    project: str | None = None
    budget: Budget = RECONCILE
    page_size: int = 999
    now: Callable[[], datetime] = lambda: datetime.now(UTC)
    since: date | None = None

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[ReaderItem]:
        """Yield the channel's present connection, then what changed."""
        record = channel_record(self.api, self.channel_id)
        connection = connection_of(record, self.project)
        yield connection
        if record.get("is_archived") and not record.get("is_member"):
            yield Skipped(connection.name, "It is archived. What was read of it stays.")
            return
        check_readable(record)
        channel = Channel(self.channel_id, connection.name, self.directory)
        created = float(record.get("created") or 0)
        run = _Run(self, Comparison(self.api, channel, created, known, self.now), dict(checkpoint))
        backfilled = "read_until" in checkpoint
        yield from run.catch_up()
        if backfilled:
            yield from run.sweep()
            yield from run.reread()
        yield run.finish()


@dataclass
class _Run:
    """One run. Its state, which is the checkpoint, may hold:

    `read_until`: when the last finished window began. `window`: an unfinished window's start
    time and position. `sweep` and `reread`: where reconciliation stopped. `size`: the most messages
    that one pass over the channel has listed. `swept`: how many the present pass has.
    """

    reader: ChannelReader
    comparison: Comparison
    state: dict[str, Any]
    listed: int = 0

    def catch_up(self) -> Iterator[ReaderItem]:
        """List back to where the last window began or, the first time, to the beginning."""
        # The window's end is fixed once, or a busy channel's backfill would never finish.
        began, before = self.state.get("window") or (self._seconds(), self._top())
        until = self.state.get("read_until", 0)
        page_size = min(self.reader.page_size, CATCH_UP_PAGE) if until else self.reader.page_size
        self.state["window"] = [began, before]
        for day, as_of in self._days(before, page_size):
            yield from self._day(day, as_of)
            yield self._checkpoint(window=[began, day.resume])
            if float(day.resume) <= until:
                break
        yield self._checkpoint(window=None, read_until=began)

    def sweep(self) -> Iterator[ReaderItem]:
        """List old days again. Slack has no way to ask what changed."""
        if not self.reader.budget.messages:
            return
        limit = self.listed + self.reader.budget.messages
        if not self.state.get("sweep"):
            self.state["swept"] = 0
        for day, as_of in self._days(self.state.get("sweep") or self._top(), self.reader.page_size):
            yield from self._day(day, as_of)
            self.state["sweep"] = day.resume
            self.state["swept"] = self.state.get("swept", 0) + len(day.messages)
            if day.cut:  # An error may follow.
                yield self._checkpoint()
            elif self.listed >= limit and not day.oldest:
                yield self._checkpoint()
                return
        yield self._checkpoint(sweep=None)

    def reread(self) -> Iterator[ReaderItem]:
        """Read the next few threads again, going from the newest to the oldest and round."""
        threads = sorted(self.comparison.stored_threads(), key=float, reverse=True)
        last = float(self.state.get("reread") or "inf")
        threads.sort(key=lambda ts: float(ts) >= last)
        due = [ts for ts in threads if ts not in self.comparison.fetched]
        for ts in due[: self.reader.budget.threads]:
            yield from self.comparison.thread(ts)
            yield self._checkpoint(reread=ts)

    def finish(self) -> Checkpoint:
        """Say how many runs reconcile the whole channel and what each costs, which paces them."""
        budget, threads = self.reader.budget, len(self.comparison.stored_threads())
        size = max(self.state.get("size", 0), self.state.get("swept", self.listed))
        runs = max(1, size / (budget.messages or 1), threads / (budget.threads or 1))
        pages = min(size, budget.messages) // self.reader.page_size + 1
        # The other two calls describe the channel and catch up.
        calls = 2 + pages + min(threads, budget.threads)
        return self._checkpoint(size=size, **{RUNS_TO_CHECK_ALL: ceil(runs), CALLS_PER_RUN: calls})

    def _days(self, before: str, page_size: int) -> Iterator[tuple[Day, datetime]]:
        reader, as_of = self.reader, self.reader.now()
        stored = self.comparison.stored_days()
        # What is already stored goes on being checked, even if it is older than `since`.
        first = min([str(reader.since), *stored]) if reader.since else ""
        for day in days_before(reader.api, reader.channel_id, before, page_size, stored):
            if day.key < first:
                return
            yield day, as_of

    def _day(self, day: Day, as_of: datetime) -> Iterator[ReaderItem]:
        self.reader.directory.expect(each["user"] for each in day.messages if each.get("user"))
        threads = self.comparison.threads_to_fetch(day, self.comparison.is_whole(day, as_of))
        yield from self.comparison.day(day, as_of)
        for ts, emptied in threads:
            yield from self.comparison.thread(ts, emptied)
            yield self._checkpoint()  # Its stamp saves fetching it again after an interruption.
        self.listed += len(day.messages)
        yield Progress(self.listed)

    def _checkpoint(self, **changes: Any) -> Checkpoint:
        self.state.update(changes)
        return Checkpoint(dict(self.state))

    def _seconds(self) -> int:
        return int(self.reader.now().timestamp())

    def _top(self) -> str:
        """The coming midnight, so that today is listed whole."""
        return str((self._seconds() // DAY_SECONDS + 1) * DAY_SECONDS)
