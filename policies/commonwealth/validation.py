"""A Commonwealth brain's rules: what makes a note valid, what its status means, where it lives."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from policies.commonwealth.candidate_json import MAX_FIELD_DEPTH
from policies.commonwealth.frontmatter import FRONTMATTER_FIELDS, join_note, split_note
from policies.errors import SaysoError
from policies.labels import Intake, intake_of
from policies.notes import WORK_STATUSES, Kind, Note, State
from policies.refs import COMMONWEALTH, Ref
from policies.text import digest

STAGING = "staging"
UNENTERED = frozenset({".git", ".commonwealth", "index", STAGING, "node_modules"})
FOLDERS = {
    Kind.MEMORY: "memory",
    Kind.DECISION: "decisions",
    Kind.WORK_STATE: "work-state",
    Kind.PERSON: "people",
    Kind.MEETING: "meetings",
}
LINKS = ("supersedes", "superseded_by", "contradicts", "relates", "sources", "author_ref")
"""The keys that may hold another note's id."""
MAX_VALUES = 20_000

_STATUSES = {
    Kind.MEMORY: ("active", "superseded", "stale"),
    Kind.DECISION: ("proposed", "accepted", "superseded"),
    Kind.WORK_STATE: WORK_STATUSES,
}
_STATUS_OF = {
    (Kind.MEMORY, State.CANON): "active",
    (Kind.MEMORY, State.SUPERSEDED): "superseded",
    (Kind.MEMORY, State.ENDED): "stale",
    (Kind.DECISION, State.CANON): "accepted",
    (Kind.DECISION, State.SUPERSEDED): "superseded",
    (Kind.DECISION, State.ENDED): "superseded",
}
_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
_NAME_BYTES = 250


class Front(BaseModel):
    """The keys that Sayso reads. The others stay in the note's bytes."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(max_length=255, pattern=r"^[^/\\]+$")
    kind: Kind
    title: str = Field(min_length=1)
    created: date
    status: str | None = None
    author: str | None = None
    claimed_by: str | None = None
    source: str | None = None
    project: str | None = None
    client: str | None = None
    ends_on: date | None = None
    supersedes: list[str] | None = None
    superseded_by: str | None = None
    contradicts: list[str] | None = None
    relates: list[str] | None = None


@dataclass(frozen=True, slots=True)
class NoteFile:
    """A valid note as a brain holds it. `path` is where it lives, or will once it is approved."""

    path: str
    staged: bool
    markdown: str
    front: Front
    body: str
    intake: Intake
    values: str
    """Its frontmatter's text with YAML's escapes undone, which could otherwise hide a secret."""

    def content(self) -> dict[str, Any]:
        """The content fields that a file can hold, by name."""
        return {"body": self.body} | {
            name: getattr(self.front, name) for name in FRONTMATTER_FIELDS
        }

    def state(self, today: date, *, replaced: bool = False) -> State:
        """Its state. It may be `replaced` without saying so, if the newer was approved by hand."""
        if self.staged:
            return State.PENDING
        if replaced or self.front.status == "superseded":
            return State.SUPERSEDED
        over = self.front.status == "stale" or (self.front.ends_on or today) < today
        return State.ENDED if over else State.CANON


def read_note(path: PurePosixPath, markdown: str) -> NoteFile:
    """The note at a path in a brain, or a `SaysoError` that names the key and never its value."""
    keys, body = split_note(markdown)
    values = list(islice(_values(keys), MAX_VALUES + 1))
    if len(values) > MAX_VALUES:
        raise SaysoError(f"Its frontmatter holds over {MAX_VALUES:,} values.")
    decoded = "\n".join(dict.fromkeys(values))
    if _UNSTORABLE.search(f"{path}{markdown}{decoded}"):
        raise SaysoError("It or its name holds a NUL or a broken character.")
    try:
        front = Front.model_validate(keys)
    except ValidationError as error:
        wrong = "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors()[:5])
        raise SaysoError(f"Its frontmatter is invalid: {wrong}.") from None
    allowed = _STATUSES.get(front.kind)
    if allowed and front.status not in (None, *allowed):
        raise SaysoError(f"The status of a {front.kind} must be one of {', '.join(allowed)}.")
    staged = path.parts[0] == STAGING
    home = path.relative_to(STAGING) if staged else path
    intake = intake_of(keys.get("intake"))
    return NoteFile(str(home), staged, markdown, front, body, intake, decoded)


def _values(value: object, room: int = MAX_FIELD_DEPTH) -> Iterator[str]:
    """Every key and value, lazily, because a few aliases can stand for millions of them."""
    if room < 0:
        raise SaysoError(f"Its frontmatter is nested more than {MAX_FIELD_DEPTH} deep.")
    if not isinstance(value, dict | list | tuple):
        yield str(value)
        return
    yield ""
    for each in [*value, *value.values()] if isinstance(value, dict) else value:
        yield from _values(each, room - 1)


def project_of(front: Front, projects: Mapping[str, str]) -> str | None:
    """A note's own project, else the one that lists its source or `owner/*`, else its source."""
    source = (front.source or "").casefold()
    listed = projects.get(source) or projects.get(f"{source.partition('/')[0]}/*")
    return front.project or listed or front.source or None


def origin_of(note_id: str) -> str:
    """An imported note's origin. It is a digest, since it outlives the note and ids hold titles."""
    return str(Ref(COMMONWEALTH, digest(note_id)))


def status_of(kind: Kind, state: State) -> str | None:
    """None for the kinds that have no way to say whether they are current."""
    return _STATUS_OF.get((kind, state))


def amended(markdown: str, changes: Mapping[str, str], hidden: Callable[[str], bool]) -> str:
    """A note with these keys set and its hidden links gone. With nothing to do, its own bytes."""
    before, body = split_note(markdown)
    after = dict(before)
    for key in before.keys() & LINKS:
        if isinstance(before[key], list):
            after[key] = [each for each in before[key] if not hidden(str(each))]
        elif before[key] is not None and hidden(str(before[key])):
            del after[key]
    after |= changes
    return markdown if after == before else join_note({str(k): v for k, v in after.items()}, body)


def substance(markdown: str) -> tuple[dict[str, Any], str]:
    """All of a note that `amended` leaves alone."""
    front, body = split_note(markdown)
    return {key: front[key] for key in front.keys() - {"status", "claimed_by", *LINKS}}, body


def homes(note: Note, imported_from: str | None) -> Iterator[PurePosixPath]:
    """Where a note may be written, best first. The last path is unique to it."""
    if imported_from:
        yield PurePosixPath(imported_from)
    folder = PurePosixPath(_segment(note.project or ""), FOLDERS[note.kind])
    plain = re.fullmatch(r"\w[\w.-]*", note.slug) and len(note.slug.encode()) <= _NAME_BYTES
    if plain and note.slug.upper() != "INDEX":
        yield folder / f"{note.slug}.md"
    yield folder / f"note-{digest(note.slug)}.md"


def _segment(project: str) -> str:
    segment = re.sub(r"[^A-Za-z0-9._-]+", "-", project.strip()).strip("-.")[:80]
    # Commonwealth would never enter a project's folder by one of these names.
    return f"{segment}-project" if segment.lower() in UNENTERED else segment
