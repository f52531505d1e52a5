"""Decides which pages of a connected tree a run looks at."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from connectors.notion.api import NotionApi
from connectors.notion.objects import Kind, Link, Node, ref_of
from connectors.notion.stamps import MINUTE, Stored, checksum
from connectors.notion.state import State
from connectors.notion.tree import Tree, fetch, fetch_either
from connectors.notion.walk import Walk
from policies.errors import AccessError, UnavailableError, UnreadableError
from policies.reader import Checkpoint, Connection, Failed, Gone, ReaderItem, Seen

SWEEP_PAUSE = timedelta(hours=1)
SWEEP_SIZE = 40
"""Sources that one run sweeps. At about four requests each, they fit a minute of the limit."""
MAX_UNLISTED = 200


class NotionReader:
    """Reads a page or database and everything under it."""

    def __init__(
        self,
        api: NotionApi,
        connection: Connection,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self._api, self._root_id, self._clock = api, connection.target, clock
        self._skips = connection.skips
        self._skips_any = bool(connection.closed or connection.excluded)

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[ReaderItem]:
        """Yield what changed. With nothing changed it asks for the root and searches once."""
        now, stored = self._clock(), Stored(known)
        if self._root_id in stored.stamps:
            root = fetch(self._api, stored.link(self._root_id))
        else:
            root = fetch_either(self._api, self._root_id)
        if root is None or root.trashed:
            yield from (Gone(ref, now) for ref in known)
            yield Checkpoint()
            raise AccessError(
                "The connected Notion page was deleted or is no longer shared with the "
                "integration. Restore or share it again, or disconnect it."
            )
        first = State(since=now, swept=now, sweep_all=bool(known))
        state = State.model_validate(checkpoint) if checkpoint else first
        yield state.checkpoint()
        try:
            walk = Walk(self._api, root, stored, state, now, self._skips)
            horizon = state.since - MINUTE
            yield from _Run(walk, stored, state, now).of(root)
            if self._skips_any:
                yield _skipped_pages(walk.tree, state, horizon)
        except UnavailableError:
            yield state.checkpoint()
            raise
        yield state.checkpoint()


def _skipped_pages(tree: Tree, state: State, horizon: datetime) -> Seen:
    """The pages that search shows in skipped parts, so that each is known if it is moved out."""
    if not state.surveyed:
        tree.search_all()
    paths = []
    for page in list(tree.listing.pages.values()):
        if page.edited >= horizon or not state.surveyed:
            with suppress(UnreadableError):
                place = tree.place(tree.fetched(page.id) or page)
                paths += [place.refs] if place and place.skipped else []
    state.surveyed = state.surveyed or not tree.listing.error
    return Seen(paths)


class _Run:
    def __init__(self, walk: Walk, stored: Stored, state: State, now: datetime) -> None:
        self._walk, self._stored, self._state, self._now = walk, stored, state, now
        self._listing = walk.tree.listing

    def of(self, root: Node) -> Iterator[ReaderItem]:
        for link in self._owed(root):
            yield from self._walk.visit(link)
        yield from self._edited()
        if self._listing.error:
            yield Failed("Notion's search", f"{self._listing.error} Edits will be found later.")
        else:
            yield from self._unlisted()
            self._state.since = self._now
        yield from self._sweep()

    def _owed(self, root: Node) -> Iterator[Link]:
        """What needs reading whatever search says."""
        stamps = self._stored.stamps
        stamp = stamps.get(root.id)
        if not stamp or stamp.is_behind(root) or stamp.path != checksum(self._walk.tree.top):
            yield root.link
        yield from [Link(kind, id) for id, kind in self._state.failed.items()]
        yield from (self._stored.link(id) for id, stamp in stamps.items() if not stamp.reliable)

    def _edited(self) -> Iterator[ReaderItem]:
        """Go down the search until a batch is both old and without news.

        An edit that the index shows late is older than `since`. It is still caught, because
        every page in a batch is compared with its stamp.
        """
        horizon = self._state.since - MINUTE
        for batch in self._listing:
            news = [page for page in batch if self._is_news(page, horizon)]
            for page in news:
                yield from self._walk.visit(page.link)
                yield from self._with_database(page)
            if not news and batch and batch[-1].edited < horizon:
                return

    def _with_database(self, page: Node) -> Iterator[ReaderItem]:
        """A row can be the first that we hear of its database."""
        parent = page.parent
        if parent and parent.kind is Kind.DATABASE and parent.id not in self._stored.stamps:
            yield from self._walk.visit(parent)

    def _is_news(self, page: Node, horizon: datetime) -> bool:
        stamps = self._stored.stamps
        if page.id in self._walk.visited:
            return False
        if page.id in stamps:
            return stamps[page.id].is_behind(page)
        if page.parent is None or page.trashed or page.parent.id in self._walk.skipped:
            return False
        if self._walk.tree.skips(ref_of(page.id)):
            return False
        if page.parent.id in stamps or page.parent.id in self._walk.visited:
            return True
        # It may hang from a block or a new database. Finding out costs requests, so only once.
        if page.id in self._state.departed:
            self._state.departed.remove(page.id)
            return self._may_be_inside(page)
        return page.edited >= horizon and self._may_be_inside(page)

    def _may_be_inside(self, page: Node) -> bool:
        try:
            return self._walk.tree.readable(page)
        except UnreadableError:
            return False  # A parent that Notion cannot show. The sweep finds it if it is ours.

    def _unlisted(self) -> Iterator[ReaderItem]:
        """Check each page that the search should have reached, as it may be trashed or unshared."""
        listed = self._listing.pages
        times = (page.edited.timestamp() for page in listed.values())
        reached = 0 if self._listing.complete else min(times, default=math.inf)
        stamps = self._stored.stamps | self._walk.stamped
        missing = sorted(
            id
            for id, stamp in stamps.items()
            if stamp.kind is Kind.PAGE and stamp.edited > reached and id not in listed
        )[:MAX_UNLISTED]
        for id in missing:
            if id not in self._state.unlisted:
                yield from self._walk.visit(Link(Kind.PAGE, id))
        self._state.unlisted = missing

    def _sweep(self) -> Iterator[ReaderItem]:
        """Reread a slice of the tree. Comments and some edits move no time that search shows."""
        state = self._state
        resting = state.sweep_after is None and self._now < state.swept + SWEEP_PAUSE
        if resting and not state.sweep_all:
            return
        # Databases sort first: listing one shows which of its rows are gone.
        order = sorted((f"{stamp.kind} {id}", id) for id, stamp in self._stored.stamps.items())
        due = [(position, id) for position, id in order if position > (state.sweep_after or "")]
        size = len(due) if state.sweep_all else SWEEP_SIZE
        for position, id in due[:size]:
            yield from self._walk.visit(self._stored.link(id))
            state.sweep_after = position
        if len(due) <= size:
            state.sweep_after, state.swept, state.sweep_all = None, self._now, False
