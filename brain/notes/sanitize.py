"""Making a candidate safe to store: within the limits, without claims (rule 1), redacted (6)."""

from collections.abc import Mapping
from dataclasses import fields, replace
from datetime import date
from enum import Enum
from typing import Any

from brain.redaction import redact, redact_json
from policies.errors import RefusedError
from policies.intake import without_claims
from policies.language.note_text import title_of
from policies.notes import (
    IDENTIFIERS,
    MAX_NOTE_CHARACTERS,
    MAX_PROJECT_CHARACTERS,
    Candidate,
    Citation,
)
from policies.text import one_line

_TITLE_CHARACTERS = 200
_REDACTED_FIELDS = [each.name for each in fields(Candidate) if each.name not in IDENTIFIERS]


def check_size(candidate: Candidate) -> Candidate:
    """The candidate as it is, or a `RefusedError` that names the limit it is over."""
    if len(candidate.body) > MAX_NOTE_CHARACTERS:
        raise RefusedError(
            f"A note holds at most {MAX_NOTE_CHARACTERS:,} characters. Import it as a file instead."
        )
    if len(candidate.project or "") > MAX_PROJECT_CHARACTERS:
        raise RefusedError(f"A project's name holds at most {MAX_PROJECT_CHARACTERS} characters.")
    return candidate


def sanitize(candidate: Candidate) -> Candidate:
    """The candidate stripped of its claims, redacted, and with a title."""
    clean = _redact_fields(without_claims(check_size(candidate)))
    # Redaction drops NULs, which can uncover a claim that one of them had broken up.
    while (again := without_claims(clean)).body != clean.body or again.fields != clean.fields:
        clean = _redact_fields(again)
    return replace(clean, title=one_line(clean.title, _TITLE_CHARACTERS) or title_of(clean.body))


def _redact_fields(candidate: Candidate) -> Candidate:
    redacted: dict[str, Any] = {
        name: _redact_value(getattr(candidate, name)) for name in _REDACTED_FIELDS
    }
    return replace(candidate, **redacted)


def _redact_value(value: object) -> object:
    """A field of a type that is not known here is an error, so that none is stored unredacted."""
    match value:
        case None | "" | Enum() | date() | int() | float():
            return value
        case str():
            return redact(value)
        case tuple():
            return tuple(map(_redact_value, value))
        case Mapping():
            return redact_json(dict(value))
        case Citation():
            return replace(value, quote=redact(value.quote))
    raise TypeError(f"There is no rule for redacting a {type(value).__name__}.")
