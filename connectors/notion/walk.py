"""Brings a page up to date, together with whatever under it is new, moved or gone.

A page is yielded after everything under it. So a stored page vouches for its subtree, and an
interrupted walk resumes by going down again and passing over what is stored.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime

from connectors.notion.api import CapabilityError, NotionApi
from connectors.notion.content import Content
from connectors.notion.objects import Kind, Link, Node, ref_of
from connectors.notion.rows import all_rows
from connectors.notion.stamps import Stamp, Stored, checksum
from connectors.notion.state import State
from connectors.notion.tree import Tree, fetch, is_rate_limit, is_whole_page
from policies.errors import NotFoundError, UnavailableError, UnreadableError
from policies.evidence import Source
from policies.reader import Failed, Gone, Moved, Progress, ReaderItem

BATCH = 25

_Step = Link | Source | Gone | Moved | Failed
"""A link asks for that child to be visited before its holder goes on."""


class Walk:
    """One run's visits. It reads no page twice."""

    def __init__(
        self,
        api: NotionApi,
        root: Node,
        stored: Stored,
        state: State,
        now: datetime,
        skips: Callable[[str], bool],
    ) -> None:
        self.tree = Tree(api, root, skips)
        self.visited: set[str] = set()
        self.skipped: set[str] = set()
        self.stamped: dict[str, Stamp] = {}
        self._api, self._root, self._stored, self._state, self._now = api, root, stored, state, now
        self._content = Content(api, self.tree, now)
        self._done = 0

    def visit(self, link: Link) -> Iterator[ReaderItem]:
        """Read a page or database afresh, or report it gone."""
        stack: list[Iterator[_Step]] = [iter([link])]
        while stack:
            step = next(stack[-1], None)
            if step is None:
                stack.pop()
            elif not isinstance(step, Link):
                yield step
                self._done += 1
                if isinstance(step, Failed) or self._done % BATCH == 0:
                    yield Progress(self._done)
                    yield self._state.checkpoint()
            elif step.id not in self.visited:
                self.visited.add(step.id)
                stack.append(self._attempt(step))

    def _attempt(self, link: Link) -> Iterator[_Step]:
        try:
            yield from self._steps(link)
        except (UnavailableError, CapabilityError) as error:
            if is_rate_limit(error):
                raise
            fetch(self._api, self._root.link)  # Raises if all of Notion is down or closed to us.
            yield from self._failed(link, str(error))
        except (NotFoundError, UnreadableError) as error:
            yield from self._failed(link, str(error))
        except (KeyError, TypeError):  # Notion adds shapes without a new version.
            yield from self._failed(link, "Notion sent it in a form that Sayso does not know.")
        else:
            self._state.failed.pop(link.id, None)

    def _failed(self, link: Link, reason: str) -> Iterator[_Step]:
        """Report it, then go on to those of its new children that search knows of."""
        self._state.failed[link.id] = link.kind
        yield Failed(ref_of(link.id), reason)
        for page in list(self.tree.listing.pages.values()):
            if page.parent == link and page.id not in self._stored.stamps:
                yield page.link

    def _steps(self, link: Link) -> Iterator[_Step]:
        node = self.tree.node(link)
        place = self.tree.place(node) if node else None
        stamp = self._stored.stamps.get(link.id)
        held = self._stored.held_by(link.id)
        if node is None or place is None:
            yield from held
            if stamp:
                self._state.note_departed(link.id)
                yield Gone(ref_of(link.id), self._now)
                yield from self._gone_database(stamp.holder)
            return
        if place.skipped:
            self.skipped.add(link.id)
            yield Moved(ref_of(link.id), place.refs)
            yield from held
            return
        source, children = self._content.read(node, place)
        if link.kind is Kind.DATABASE:
            yield from self._rows(node)
        else:
            renamed = stamp is not None and stamp.path != checksum(place)
            yield from self._children(node, children, renamed)
        self.stamped[node.id] = Stamp.of(node, place, self._now)
        yield replace(source, stamp=str(self.stamped[node.id]))

    def _gone_database(self, id: str) -> Iterator[Link]:
        """Search lists no databases, so a lost row is the only sign that its database went too."""
        stamp, link = self._stored.stamps.get(id), Link(Kind.DATABASE, id)
        if stamp and stamp.kind is Kind.DATABASE:
            database = self.tree.node(link)
            if database is None or self.tree.place(database) is None:
                yield link

    def _children(self, page: Node, children: list[Link], renamed: bool) -> Iterator[Link]:
        held = self._stored.held_by(page.id)
        unchanged = set() if renamed else set(held)
        wanted = [child for child in children if child not in unchanged]
        for child in wanted:
            self.tree.expect(child, page.id, len(wanted))
            if not self._is_current(child):
                yield child
        named = set(children)
        yield from (child for child in held if child not in named)

    def _rows(self, database: Node) -> Iterator[Link]:
        sources = [source["id"] for source in database.data["data_sources"]]
        resumed = any(source in self._state.rows_from for source in sources)
        listed = set()
        for source in sources:
            for row in self._rows_of(source, database):
                listed.add(row.id)
                if not self._is_current(row):
                    yield row
        for source in sources:
            self._state.rows_from.pop(source, None)
        if not resumed:
            yield from (row for row in self._stored.held_by(database.id) if row.id not in listed)

    def _rows_of(self, source: str, database: Node) -> Iterator[Link]:
        try:
            for item in all_rows(self._api, source, self._state.rows_from.get(source)):
                if item["object"] == "data_source":  # A wiki lists the databases in it.
                    yield Link(Kind.DATABASE, item["parent"]["database_id"])
                    continue
                if is_whole_page(item):
                    if item["parent"].get("database_id", database.id) != database.id:
                        return  # A linked view: the rows belong to a database elsewhere.
                    self.tree.remember(Node.parse(item))
                    self._state.rows_from[source] = item["created_time"]
                yield Link(Kind.PAGE, item["id"])
        except NotFoundError:
            return  # An unshared data source. Its stored rows are each checked directly.

    def _is_current(self, link: Link) -> bool:
        """Whether what is stored has the node's present edit time and path."""
        stamp = self._stored.stamps.get(link.id)
        node = self.tree.fetched(link.id)
        if not (stamp and node) or stamp.is_behind(node):
            return False
        place = self.tree.place(node)
        return place is not None and (stamp.holder, stamp.path) == (place.holder, checksum(place))
