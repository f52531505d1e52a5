"""A note's bytes: Markdown under YAML frontmatter, in Commonwealth's format."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from enum import Enum
from typing import Any

import yaml

from policies.errors import SaysoError
from policies.labels import Intake
from policies.notes import CONTENT_FIELDS, IDENTIFIERS, Candidate, Kind

FRONTMATTER_FIELDS = tuple(name for name in CONTENT_FIELDS if name not in {"body", *IDENTIFIERS})
"""The content fields that a note's frontmatter holds, each under its own name."""

_KEY_ORDER = (
    "id kind title name org role owner status meeting_date attendees source_type tags created"
    " updated author author_ref attribution_key email source project intake verified deciders"
    " supersedes superseded_by contradicts sources relates"
).split()
_DOCUMENT = re.compile(r"\A\ufeff?---[ \t]*\r?\n(.*?)^---[ \t]*(?:\r?\n|\Z)(.*)", re.S | re.M)
# Commonwealth's YAML library reads these as numbers or booleans, or quotes them itself.
_NEEDS_QUOTES = re.compile(r"[:,\[\]{}]|^[-?=]|^(?:[yYnN]|[\d.+_]+(?:[eE][-+]?\d+)?|0o[0-7]+)$")


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = '"' if not text.isprintable() else "'" if _NEEDS_QUOTES.search(text) else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def note_slug(title: str, created: date, suffix: str) -> str:
    slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")[:60].rstrip("-")
    return f"{created}-{slug}-{suffix}"


def write_note(
    slug: str, candidate: Candidate, intake: Intake, created: date, supersedes: Sequence[str] = ()
) -> str:
    """The bytes of a new note. Keys that Sayso owns win over the candidate's fields."""
    owned = {
        **{name: _as_yaml(getattr(candidate, name)) for name in FRONTMATTER_FIELDS},
        "id": slug,
        "tags": list(candidate.tags),
        "created": str(created),
        "intake": intake.value if intake is Intake.EXTERNAL else None,
    }
    front = {"relates": [], **_defaults(candidate, created), **candidate.fields, **owned}
    # Evidence that is only linked is left out: it may turn private, and the bytes never change.
    if refs := [c.ref for c in candidate.citations if c.basis or c.ref == candidate.origin]:
        front["sources"] = list(dict.fromkeys(refs))
    if supersedes:
        front["supersedes"] = list(supersedes)
    return join_note({k: v for k, v in front.items() if v is not None}, candidate.body)


def _as_yaml(value: object) -> object:
    """Commonwealth writes a date as a quoted string, and YAML has no form for an enum."""
    if isinstance(value, Enum):
        return value.value
    return str(value) if isinstance(value, date) else value


def _defaults(candidate: Candidate, created: date) -> dict[str, Any]:
    by_kind: dict[Kind, dict[str, Any]] = {
        Kind.MEMORY: {"status": "active", "sources": []},
        Kind.DECISION: {"status": "proposed", "deciders": [], "supersedes": []},
        Kind.WORK_STATE: {"status": "planned"},
        Kind.PERSON: {"name": candidate.title},
        Kind.MEETING: {"meeting_date": str(created), "attendees": []},
    }
    return by_kind[candidate.kind]


def join_note(front: Mapping[str, Any], body: str) -> str:
    keys = [key for key in _KEY_ORDER if key in front] + sorted(front.keys() - set(_KEY_ORDER))
    ordered = {key: front[key] for key in keys}
    text = yaml.dump(ordered, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 20)
    return f"---\n{text}---\n{body.strip()}\n"


def split_note(markdown: str) -> tuple[dict[str, Any], str]:
    """A note's frontmatter and body."""
    parts = _DOCUMENT.match(markdown)
    try:
        front = parts and yaml.safe_load(parts[1])
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise SaysoError("Its frontmatter is not valid YAML.") from error
    if not parts or not isinstance(front, dict):
        raise SaysoError("It does not open with a frontmatter block.")
    return front, parts[2].strip()
