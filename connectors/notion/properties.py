"""A database row's properties as `Name: value` lines, the way an export writes them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from connectors.notion.api import NotionApi
from connectors.notion.objects import Json, Node, plain

MAX_RELATED = 40
"""Each title can cost a request, and a row must be read within a minute of Notion's limit."""

_MOST_REFERENCES = 25
"""A page object holds no more than this of a property. The property endpoint has the rest."""


@dataclass(frozen=True)
class Properties:
    """Writes values as words. The two functions give the name for a user's or a page's id."""

    api: NotionApi
    name_of: Callable[[str], str | None]
    title_of: Callable[[str], str | None]

    def lines(self, row: Node) -> list[str]:
        """One line for each property that has a value, in name order. The title is not one."""
        values = (
            (name, self._words(self._whole(row, field)))
            for name, field in sorted(row.data.get("properties", {}).items())
            if field["type"] != "title"
        )
        return [f"{name}: {value}" for name, value in values if value]

    def _whole(self, row: Node, field: Json) -> Json:
        kind = field["type"]
        full = kind in ("people", "rich_text") and len(field[kind] or ()) == _MOST_REFERENCES
        if not (full or field.get("has_more")):
            return field
        items = self.api.items(f"pages/{row.id}/properties/{field['id']}")
        return {"type": kind, kind: [item[kind] for item in items]}

    def _words(self, field: Json) -> str:
        kind, value = field["type"], field.get(field["type"])
        match kind, value:
            case _, bool():
                return "Yes" if value else "No"
            case _, str() | int() | float():
                return str(value)
            case "title" | "rich_text", list():
                return plain(value)
            case "relation", list():
                return self._related(value)
            case "array", list():
                return _joined(map(self._words, value))
            case _, list():
                return _joined(map(self._name, value))
            case "formula" | "rollup", dict():
                return self._words(value)
            case _, dict():
                return self._compound(kind, value)
        return ""

    def _related(self, pages: list[Json]) -> str:
        titles = _joined(self.title_of(page["id"]) for page in pages[:MAX_RELATED])
        more = len(pages) - MAX_RELATED
        return f"{titles} and {more:,} more" if titles and more > 0 else titles

    def _compound(self, kind: str, value: Json) -> str:
        match kind:
            case "date":
                return _joined((value.get("start"), value.get("end")), " to ")
            case "unique_id":
                return _joined((value.get("prefix"), value.get("number")), "-")
            case "place":
                return _joined((value.get("name"), value.get("address")))
            case "verification":
                return value.get("state") or ""
        return self._name(value)

    def _name(self, value: Json) -> str:
        if value.get("object") == "user":
            return value.get("name") or self.name_of(value["id"]) or "someone"
        return value.get("name") or ""


def _joined(parts: Iterable[Any], separator: str = ", ") -> str:
    return separator.join(str(part) for part in parts if part)
