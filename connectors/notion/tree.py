"""Where things stand in a connected tree, as far as one run has asked."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from connectors.notion.api import NotionApi
from connectors.notion.objects import Json, Kind, Link, Node, ref_of
from policies.errors import NotFoundError, UnavailableError, UnreadableError

MAX_SEARCHES = 50
"""Each gives 100 pages. Asking for every page's children would take a request for each."""
_SEARCHES_AHEAD = 40
_PAGES_PER_SEARCH = 10


@dataclass(frozen=True, slots=True)
class Place:
    """The page or database that holds a node, and the titles from the root down to the node."""

    holder: str
    path: tuple[str, ...]
    refs: tuple[str, ...] = ()
    """The refs from the top of the workspace, as far as it is shared, down to the node's."""
    skipped: bool = False
    """It is left out, or is another connection's to read."""


def fetch(api: NotionApi, link: Link) -> Node | None:
    """Ask Notion directly. None means deleted or unshared."""
    try:
        return Node.parse(api.get(f"{link.kind}s/{link.id}"))
    except NotFoundError:
        return None
    except UnreadableError:
        # A linked view looks like a database, and gives 400 when its data is not shared.
        if link.kind is Kind.DATABASE:
            return None
        raise


def fetch_either(api: NotionApi, id: str) -> Node | None:
    """A page or database by id alone: its URL does not say which it is."""
    with suppress(UnreadableError):
        if page := fetch(api, Link(Kind.PAGE, id)):
            return page
    return fetch(api, Link(Kind.DATABASE, id))


class Listing:
    """Notion's search, fetched a batch at a time. It lags, so it gives hints and never proof."""

    def __init__(self, api: NotionApi) -> None:
        self.pages: dict[str, Node] = {}
        self.batches: list[list[Node]] = []
        self.complete = False
        self.error: Exception | None = None
        self._answers = api.search()

    def __iter__(self) -> Iterator[list[Node]]:
        index = 0
        while index < len(self.batches) or self.extend():
            yield self.batches[index]
            index += 1

    def extend(self) -> bool:
        """Fetch one more batch, unless there is none or search is failing."""
        if self.complete or self.error:
            return False
        try:
            answer = next(self._answers)
        except (UnavailableError, UnreadableError) as error:
            if is_rate_limit(error):
                raise
            self.error = error
            return False
        batch = [Node.parse(item) for item in answer["results"] if is_whole_page(item)]
        self.batches.append(batch)
        self.pages.update((page.id, page) for page in batch)
        self.complete = not answer["has_more"]
        return True


class Tree:
    """Finds nodes and proves by their parents that they lie under the root."""

    def __init__(self, api: NotionApi, root: Node, skips: Callable[[str], bool]) -> None:
        self.skips = skips
        self.listing = Listing(api)
        self._api = api
        self._nodes: dict[str, Node | None] = {root.id: root}
        self.top = Place("", (root.title,), (*self._above(root), ref_of(root.id)))
        self._places: dict[str, Place | None] = {root.id: self.top}
        self._sought = 0

    def node(self, link: Link) -> Node | None:
        """As Notion itself gave it during this run."""
        if link.id not in self._nodes:
            self._nodes[link.id] = fetch(self._api, link)
        return self._nodes[link.id]

    def fetched(self, id: str) -> Node | None:
        """The node, if this run has it without asking."""
        return self._nodes.get(id)

    def remember(self, node: Node) -> None:
        """Keep a row from a query, which is as good as a direct answer."""
        self._nodes.setdefault(node.id, node)

    def search_all(self) -> None:
        """Take every page from search, as far as it is followed."""
        while len(self.listing.batches) < MAX_SEARCHES and self.listing.extend():
            pass
        for page in self.listing.pages.values():
            self.remember(page)

    def expect(self, link: Link, holder: str, siblings: int) -> None:
        """Take a page that its holder has just named from search, which saves a request for it.

        One search gives 100 pages, but the token may see far more than this tree. So the
        searches made stay in proportion to the pages sought.
        """
        if link.kind is not Kind.PAGE or link.id in self._nodes:
            return
        self._sought += 1
        allowed = min(self._sought + siblings, _SEARCHES_AHEAD) + self._sought // _PAGES_PER_SEARCH
        while link.id not in self.listing.pages and len(self.listing.batches) < allowed:
            if not self.listing.extend():
                break
        page = self.listing.pages.get(link.id)
        if page and (place := self.place(page)) and place.holder == holder:
            self.remember(page)

    def place(self, node: Node) -> Place | None:
        """None if it is outside the tree, in the trash, or under something unshared."""
        if node.id in self._places:
            return self._places[node.id]
        chain = {node.id: node}
        link = node.parent
        while link and link.id not in self._places and link.id not in chain:
            if (parent := self.node(link)) is None:
                break
            chain[parent.id], link = parent, parent.parent
        above = self._nodes.get(link.id) if link else None
        place = self._places.get(above.id) if above else None
        for step in reversed(chain.values()):
            if above and place and not step.trashed:
                place = self._below(above, place, step)
            else:
                place = None
            if self._nodes.get(step.id) is step:
                self._places[step.id] = place
            above = step
        return place

    def readable(self, node: Node) -> bool:
        """Whether it lies in the tree, and in no part of it that is skipped."""
        place = self.place(node)
        return place is not None and not place.skipped

    def _above(self, root: Node) -> list[str]:
        """The refs above the root, since a private connection to one of them covers this tree."""
        chain: dict[str, Kind] = {}
        link = root.parent
        while link and link.id not in chain:
            chain[link.id] = link.kind
            parent = self.node(link)
            link = parent.parent if parent else None
        return [ref_of(id) for id, kind in reversed(chain.items()) if kind is not Kind.BLOCK]

    def _below(self, parent: Node, place: Place, node: Node) -> Place:
        holder = place.holder if parent.link.kind is Kind.BLOCK else parent.id
        if node.link.kind is Kind.BLOCK:
            return Place(holder, place.path, place.refs, place.skipped)
        ref = ref_of(node.id)
        skipped = place.skipped or self.skips(ref)
        return Place(holder, (*place.path, node.title), (*place.refs, ref), skipped)


def is_whole_page(item: Json) -> bool:
    """Lists may hold a page that is only an id, and a wiki's hold data sources too."""
    return item["object"] == "page" and "last_edited_time" in item


def is_rate_limit(error: Exception) -> bool:
    return isinstance(error, UnavailableError) and error.retry_after is not None
