"""JSON:API records, read strictly: a field we asked for and did not get is an error."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from policies.errors import UnreadableError

T = TypeVar("T")

_TEXT = TypeAdapter[str | None](str | None)
_TIME = TypeAdapter[datetime](AwareDatetime)


class _Link(BaseModel, frozen=True):
    type: str
    id: str = Field(pattern=r"^[0-9]+$")


class _Resource(BaseModel):
    type: str
    id: str = Field(pattern=r"^[0-9]+$")
    attributes: dict[str, Any] = {}
    relationships: dict[str, dict[str, Any]] = {}


_ONE = TypeAdapter[_Link | None](_Link | None)
_MANY = TypeAdapter(list[_Link])


@dataclass(frozen=True, slots=True)
class Record:
    """A task, comment, person or the like, with the records that came in the same reply."""

    _own: _Resource
    _included: Mapping[tuple[str, str], _Resource]

    @property
    def id(self) -> str:
        return self._own.id

    def get(self, name: str) -> Any:
        """An attribute that not every record of this type has."""
        return self._own.attributes.get(name)

    def flag(self, name: str) -> bool:
        """Whether an attribute is set. Privacy hangs on these, so absence is not a no."""
        if name not in self._own.attributes:
            raise self._unreadable(name)
        return bool(self.get(name))

    def text(self, name: str) -> str:
        return (self._checked(_TEXT, name, self.get(name)) or "").strip()

    def time(self, name: str) -> datetime:
        return self._checked(_TIME, name, self.get(name))

    @property
    def is_page(self) -> bool:
        return self._own.type == "pages"

    def one(self, name: str) -> "Record | None":
        """The related record, or None if Productive says there is none."""
        link = self._checked(_ONE, name, self._linkage(name))
        return self._follow(link) if link else None

    def many(self, name: str) -> list["Record"]:
        return [self._follow(link) for link in self._checked(_MANY, name, self._linkage(name))]

    def _linkage(self, name: str) -> object:
        try:
            return self._own.relationships[name]["data"]
        except KeyError:
            raise self._unreadable(name) from None

    def _follow(self, link: _Link) -> "Record":
        found = self._included.get((link.type, link.id))
        return Record(found or _Resource(type=link.type, id=link.id), self._included)

    def _checked(self, shape: TypeAdapter[T], name: str, value: object) -> T:
        try:
            return shape.validate_python(value)
        except ValidationError:
            raise self._unreadable(name) from None

    def _unreadable(self, name: str) -> UnreadableError:
        return UnreadableError(f"Productive sent {self._own.type}/{self.id} with no valid {name}.")


class _Links(BaseModel):
    next: str | None = None


class _Meta(BaseModel):
    total_count: int | None = None


class Document(BaseModel):
    """The body of a successful reply."""

    data: list[_Resource] | _Resource
    included: list[_Resource] = []
    links: _Links = _Links()
    meta: _Meta = _Meta()

    def records(self) -> list[Record]:
        data = self.data if isinstance(self.data, list) else [self.data]
        # JSON:API sends each record once, so a related one may be in `data`, as a root page is.
        included = {(each.type, each.id): each for each in (*data, *self.included)}
        return [Record(each, included) for each in data]
