"""Notion's ids, pages and databases, reduced to what Sayso needs of them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple, Self
from uuid import UUID

from policies.connectors import NOTION
from policies.text import one_line

Json = Mapping[str, Any]

_ID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}(?![0-9a-z-])", re.IGNORECASE)
_TITLE_CHARS = 200
_PATH_STEPS = 6


class Kind(StrEnum):
    PAGE = "page"
    DATABASE = "database"
    BLOCK = "block"


class Link(NamedTuple):
    """Enough to fetch an object."""

    kind: Kind
    id: str


@dataclass(frozen=True, slots=True)
class Node:
    """A page, a database, or a block that holds one."""

    link: Link
    parent: Link | None
    title: str
    edited: datetime
    trashed: bool
    """Also true if it is archived, since an archived page is no more current than a trashed one."""
    data: Json

    @classmethod
    def parse(cls, data: Json) -> Self:
        # A row's parent is a data source, but it names that source's database as well.
        parents = (Link(kind, id) for kind in Kind if (id := data["parent"].get(f"{kind}_id")))
        fields = data.get("properties", {}).values()
        named = next((field for field in fields if field["type"] == "title"), data)
        return cls(
            Link(Kind(data["object"]), data["id"]),
            next(parents, None),
            one_line(plain(named.get("title") or ()), _TITLE_CHARS) or "Untitled",
            datetime.fromisoformat(data["last_edited_time"]),
            data.get("in_trash", False) or data.get("is_archived", False),
            data,
        )

    @property
    def id(self) -> str:
        return self.link.id


def plain(rich_text: Iterable[Json]) -> str:
    """Rich text without its styling. Notion has already put names for its mentions."""
    return "".join(part["plain_text"] for part in rich_text)


def last_id(text: str) -> str | None:
    """The last Notion id in a URL or a file name, in its dashed form."""
    found = _ID.findall(text)
    return str(UUID(found[-1])) if found else None


def ref_of(id: str) -> str:
    return NOTION.ref(id)


def url_of(id: str) -> str:
    """A link without the page's title in it, so that it outlives a rename."""
    return f"https://www.notion.so/{id.replace('-', '')}"


def path_title(path: Sequence[str]) -> str:
    """A source's title: the titles from the top of the tree down to its own."""
    if len(path) > _PATH_STEPS:
        path = [path[0], "…", *path[2 - _PATH_STEPS :]]
    return " / ".join(path)
