"""Reading a candidate from Commonwealth's JSON, which is untrusted in every part."""

from datetime import date
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator

from policies.errors import SaysoError
from policies.notes import Candidate, Kind

MAX_FIELD_DEPTH = 20


class _Fields(BaseModel, extra="allow"):
    """The fields whose form Commonwealth fixes. It would refuse a note with any other."""

    relates: list[str] | None = None
    sources: list[str] | None = None
    deciders: list[str] | None = None
    attendees: list[str] | None = None
    updated: date | None = None
    meeting_date: date | None = None
    ends_on: date | None = None
    source_type: Literal["plaud", "recording", "paste", "manual"] | None = None
    email: str | None = Field(None, pattern=r"^[^@\s]+@[^@\s]+\.[^@\s]+$")
    name: str | None = None
    org: str | None = None
    role: str | None = None
    owner: str | None = None
    author: str | None = None
    source: str | None = None
    project: str | None = None


class _Item(BaseModel):
    """Keys that are not named here, such as `id` and `intake`, are discarded."""

    kind: Kind = Kind.MEMORY
    title: str | None = None
    body: str
    tags: list[str] | None = Field(None, max_length=100)
    author: str | None = Field(None, max_length=300)
    author_ref: str | None = Field(None, validation_alias=AliasChoices("authorRef", "author_ref"))
    source: str | None = Field(None, max_length=2000)
    project: str | None = None
    created: date | None = None
    fields: _Fields | None = None

    @field_validator("kind", mode="before")
    @classmethod
    def _any_case(cls, kind: Any) -> Any:
        return kind.strip().lower().replace("_", "-") if isinstance(kind, str) else kind


def read_candidate(item: object) -> Candidate:
    """One item of the array, or a `SaysoError` that names the field and never its value."""
    if not isinstance(item, dict):
        raise SaysoError("Invalid: a candidate is a JSON object with kind, title and body.")
    if _too_deep(item.get("fields")):
        raise SaysoError(f"Invalid: fields are nested more than {MAX_FIELD_DEPTH} deep.")
    try:
        read = _Item.model_validate(item)
    except ValidationError as error:
        wrong = "; ".join(
            f"{'.'.join(map(str, each['loc'][:2]))}: {each['msg']}" for each in error.errors()
        )
        raise SaysoError(f"Invalid: {wrong}.") from None
    given = read.fields or _Fields()
    named = {"source": read.source, "author_ref": read.author_ref}
    fields = given.model_dump(mode="json", exclude_none=True)
    return Candidate(
        read.title or "",
        read.body,
        read.kind,
        tags=tuple(read.tags or ()),
        # In Commonwealth, a note that names no project belongs to its source.
        project=read.project or given.project or read.source or given.source or None,
        author=read.author or given.author,
        created=read.created,
        ends_on=given.ends_on,
        fields=fields | {key: value for key, value in named.items() if value},
    )


def _too_deep(value: object, room: int = MAX_FIELD_DEPTH) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return room == 0 or any(_too_deep(each, room - 1) for each in inner)
