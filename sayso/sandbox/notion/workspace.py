"""What a Notion workspace holds, and the things people do to it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from typing import Any
from uuid import NAMESPACE_URL, uuid5


@dataclass(frozen=True)
class Comment:
    id: str
    text: str
    author: str
    at: datetime


@dataclass
class Item:
    """A page, database, data source or block. `kind` is Notion's name for the object."""

    id: str
    kind: str
    title: str
    parent: "Item | None"
    created: datetime
    edited: datetime
    author: str
    markdown: str = ""
    properties: dict[str, Any] = field(default_factory=dict)
    children: list["Item"] = field(default_factory=list, repr=False)
    comments: list[Comment] = field(default_factory=list)
    cut_off: list[str] = field(default_factory=list)
    """Ids of the blocks that its Markdown leaves out."""
    trashed: bool = False
    archived: bool = False
    shared: bool | None = None
    """None follows its parent."""

    def lineage(self) -> Iterator["Item"]:
        item: Item | None = self
        while item:
            yield item
            item = item.parent

    @property
    def visible(self) -> bool:
        return next((item.shared for item in self.lineage() if item.shared is not None), True)

    @property
    def in_trash(self) -> bool:
        return any(item.trashed for item in self.lineage())


class NotionWorkspace:
    """Each method takes and returns ids. The same calls give the same ids."""

    def __init__(self, clock: Callable[[], datetime]) -> None:
        self.clock = clock
        self.items: dict[str, Item] = {}
        self.users: dict[str, str] = {}
        self._serial = count()
        self.owner = self.add_user("Workspace Owner")

    def add_user(self, name: str) -> str:
        self.users[id := self._new_id()] = name
        return id

    def add_page(
        self, title: str, markdown: str = "", parent: str | None = None, author: str | None = None
    ) -> str:
        """A page under a page or block, or else at the top of the workspace."""
        return self._add("page", title, markdown, parent, author).id

    def add_block(self, parent: str, markdown: str = "", cut_off: bool = False) -> str:
        """A toggle that can hold pages. If `cut_off`, it must be asked for by its id."""
        block = self._add("block", "", markdown, parent)
        if cut_off:
            self.items[parent].cut_off.append(block.id)
        return block.id

    def add_folder(self, title: str, parent: str, markdown: str = "") -> str:
        """A block whose holder's Markdown gives only its title."""
        return self._add("block", title, markdown, parent).id

    def add_database(self, title: str, parent: str | None = None, description: str = "") -> str:
        """A database with one data source."""
        database = self._add("database", title, description, parent).id
        self.add_data_source(database, title)
        return database

    def add_data_source(self, database: str, title: str) -> str:
        return self._add("data_source", title, "", database).id

    def add_row(
        self,
        table: str,
        title: str,
        properties: Mapping[str, str | float | bool | Sequence[str] | Mapping[str, Any]] = {},
        markdown: str = "",
    ) -> str:
        """A row of a database or data source.

        A value is text, a number, a checkbox, a list of options, or Notion's own form, such as
        `{"status": {"name": "Done"}}`.
        """
        holder = self.items[table]
        source = holder.children[0] if holder.kind == "database" else holder
        row = self._add("page", title, markdown, source.id)
        row.properties.update(properties)
        return row.id

    def add_comment(self, page: str, text: str, author: str | None = None) -> str:
        """As in Notion, a comment leaves the page's edit time alone."""
        comment = Comment(self._new_id(), text, author or self.owner, self._minute())
        self.items[page].comments.append(comment)
        return comment.id

    def resolve_comment(self, page: str, comment: str) -> None:
        item = self.items[page]
        item.comments = [each for each in item.comments if each.id != comment]

    def edit(
        self,
        id: str,
        markdown: str | None = None,
        title: str | None = None,
        properties: Mapping[str, Any] = {},
        quietly: bool = False,
    ) -> None:
        """`quietly` leaves the edit time alone, as an edit through the API can."""
        item = self.items[id]
        item.markdown = item.markdown if markdown is None else markdown
        item.title = title or item.title
        item.properties.update(properties)
        if not quietly:
            item.edited = self._minute()

    def move(self, id: str, parent: str) -> None:
        item = self.items[id]
        self._touch_holder(item)
        if item.parent:
            item.parent.children = [each for each in item.parent.children if each is not item]
        item.parent = self.items[parent]
        item.parent.children.append(item)
        self._touch_holder(item)

    def trash(self, id: str) -> None:
        self.items[id].trashed = True
        self._touch_holder(self.items[id])

    def archive(self, id: str) -> None:
        self.items[id].archived = True
        self.items[id].edited = self._minute()

    def restore(self, id: str) -> None:
        self.items[id].trashed = False
        self._touch_holder(self.items[id])

    def unshare(self, id: str) -> None:
        """Hide it and what is under it from the integration. No edit time moves."""
        self.items[id].shared = False

    def share(self, id: str) -> None:
        self.items[id].shared = True

    def _add(
        self, kind: str, title: str, markdown: str, parent: str | None, author: str | None = None
    ) -> Item:
        holder, now = self.items[parent] if parent else None, self._minute()
        item = Item(self._new_id(), kind, title, holder, now, now, author or self.owner, markdown)
        self.items[item.id] = item
        if holder:
            holder.children.append(item)
        self._touch_holder(item)
        return item

    def _touch_holder(self, item: Item) -> None:
        """A child is a block of the page that holds it. A row is not."""
        above = item.parent.lineage() if item.parent else ()
        holder = next((each for each in above if each.kind != "block"), None)
        if holder and holder.kind == "page":
            holder.edited = self._minute()

    def _minute(self) -> datetime:
        return self.clock().replace(second=0, microsecond=0)

    def _new_id(self) -> str:
        return str(uuid5(NAMESPACE_URL, f"notion-sandbox/{next(self._serial)}"))
