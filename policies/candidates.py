"""Reading a candidate from Commonwealth's JSON, which is untrusted in every part."""

from datetime import date
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator

from policies.errors import SaysoError
from policies.notes import Candidate, Kind

MAX_FIELD_DEPTH = 20


class _Item(BaseModel):
    """Keys that are not named here, such as `id` and `intake`, are discarded."""

    kind: Kind = Kind.MEMORY
    title: str | None = None
    body: str
    tags: list[str] | None = Field(None, max_length=100)
    author: str | None = Field(None, max_length=300)
    author_ref: str | None = Field(None, validation_alias=AliasChoices("authorRef", "author_ref"))
    source: str | None = Field(None, max_length=2000)
    project: str | None = Field(None, max_length=256)
    created: date | None = None
    fields: dict[str, Any] | None = None

    @field_validator("kind", mode="before")
    @classmethod
    def _any_case(cls, kind: Any) -> Any:
        return kind.strip().lower().replace("_", "-") if isinstance(kind, str) else kind


def read_candidate(item: object) -> Candidate:
    """One item of the array, or a `SaysoError` that names the field and never its value."""
    if not isinstance(item, dict):
        raise SaysoError("Invalid: a candidate is a JSON object with kind, title and body.")
    try:
        read = _Item.model_validate(item)
    except ValidationError as error:
        wrong = "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
        raise SaysoError(f"Invalid: {wrong}.") from None
    if _too_deep(read.fields):
        raise SaysoError(f"Invalid: fields are nested more than {MAX_FIELD_DEPTH} deep.")
    named = {"source": read.source, "author_ref": read.author_ref}
    return Candidate(
        read.title or "",
        read.body,
        read.kind,
        tags=tuple(read.tags or ()),
        project=read.project or None,
        author=read.author,
        created=read.created,
        fields=(read.fields or {}) | {key: value for key, value in named.items() if value},
    )


def _too_deep(value: object, room: int = MAX_FIELD_DEPTH) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return room == 0 or any(_too_deep(each, room - 1) for each in inner)
