"""Evidence as a reader hands it over: sources made of passages, not yet redacted or labelled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum


class Form(StrEnum):
    """What sort of thing a source is."""

    CHAT = "chat"
    DOCUMENT = "document"
    TASK = "task"
    MEETING = "meeting"
    TRANSCRIPT = "transcript"


class PassageKind(StrEnum):
    MESSAGE = "message"
    SECTION = "section"
    STATUS = "status"
    """State that goes stale, such as a task's. Recall shows it "as of" the passage's time."""
    ANALYSIS = "analysis"
    TOOL_CALL = "tool_call"
    TOOL_OUTPUT = "tool_output"
    ATTACHMENT = "attachment"
    CLIENT_CONTEXT = "client_context"


TOOL_KINDS = frozenset({PassageKind.TOOL_CALL, PassageKind.TOOL_OUTPUT})


class Speaker(StrEnum):
    """Whose words a passage holds, as far as the service can tell us."""

    MEMBER = "member"
    OUTSIDER = "outsider"
    """A guest, a client contact, or anyone quoted in a forward."""
    MACHINE = "machine"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Event:
    """Where a passage stands in a coding agent's transcript."""

    role: str
    turn: int
    tool: str | None = None
    call_id: str | None = None


Scan = Sequence[tuple[str, float]]
"""The words that OCR read, in order, each with the engine's confidence from 0 to 1."""

DOUBTFUL_BELOW = 0.85
TEXT_KEY = "#"
"""The prefix of the key of a passage that has no id, and so is known by its text."""


def doubtful_words(scan: Scan | None) -> tuple[str, ...]:
    """The words that OCR was unsure of, each once."""
    return tuple(dict.fromkeys(word for word, sure in scan or () if sure < DOUBTFUL_BELOW))


@dataclass(frozen=True, slots=True)
class Passage:
    """A citable span: one message, section or event.

    Give `key` when the service has a stable id for it, such as a message's timestamp. A passage
    without one is known by its text and may be any length: it is split after redaction.
    """

    text: str
    kind: PassageKind = PassageKind.SECTION
    key: str | None = None
    ref: str | None = None
    """Its own ref, if it has one besides its source's."""
    url: str | None = None
    place: str | None = None
    """Where in the source: a heading path, "page 3", "slide 2", a sheet, a time in a meeting."""
    author: str | None = None
    author_id: str | None = None
    """A Slack user id."""
    speaker: Speaker = Speaker.UNKNOWN
    at: datetime | None = None
    edited_at: datetime | None = None
    event: Event | None = None
    scan: Scan | None = None


@dataclass(frozen=True, slots=True)
class Source:
    """One upstream thing, or an update to a part of it.

    A `whole` reading replaces what is stored, so passages that it lacks are deleted. A partial
    one adds and updates keyed passages, and deletes only the keys in `deleted`. Either way a
    passage changes only if this reading is not older than the stored one: its age is `as_of`
    or, without that, the passage's own last edit.
    """

    ref: str
    title: str
    form: Form
    passages: Sequence[Passage]
    url: str | None = None
    as_of: datetime | None = None
    """When the reading was true. For a service, the moment before it was asked."""
    whole: bool = True
    deleted: Mapping[str, datetime] = field(default_factory=dict)
    stamp: str | None = None
    """The reader's own fingerprint, handed back to it in `known`. None keeps the stored one."""
    opened_by: str | None = None
    """The ref of the passage that this source answers, such as a thread's parent."""
    shared_by: str | None = None
    """For an attachment, the Slack id of whoever shared it. It goes when they are erased."""
    within: Sequence[str] = ()
    """The refs of the places above it, outermost first. Where the ref is a path, it says so."""
    project: str | None = None
    client: str | None = None
    omitted: Mapping[str, int] = field(default_factory=dict)
    """Counts of what was left out, such as `binary_attachments`."""
    complete: bool = True
    """False for a reading known to stop short, such as a transcript still being written."""
