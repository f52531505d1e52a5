"""A task or page with its comments as a source, and the fields that this takes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple, Self

from connectors.markup import sections
from connectors.productive.bodies import attachment, from_html, from_prosemirror
from connectors.productive.projects import ALL, Project
from connectors.productive.records import Record
from policies.connectors import PRODUCTIVE
from policies.evidence import Form, Passage, PassageKind, Source, Speaker
from policies.refs import Ref
from policies.tasks import status_line
from policies.text import digest

VERSION = "2"
"""Raise it when the same records would give a different source: everything is read again."""


class ItemKind(StrEnum):
    """What becomes a source."""

    TASK = "task"
    PAGE = "page"


class Item(NamedTuple):
    """Names one task or page."""

    kind: ItemKind
    id: str

    @classmethod
    def parse(cls, ref: str) -> Self:
        kind, item_id = Ref.parse(ref).parts
        return cls(ItemKind(kind), item_id)

    @property
    def ref(self) -> str:
        return PRODUCTIVE.ref(self.kind, self.id)


class Thread(NamedTuple):
    """The comments to store, oldest first, and how many hidden ones were left out."""

    comments: Sequence[Record]
    hidden: int


# Sparse fields keep e-mail keys, public links, contact details and file addresses from ever
# reaching us. A relationship has no id unless it is both included and listed.
_RELATED = {
    "fields[people]": "first_name,last_name,hrm_type_id,agent",
    "fields[attachments]": "name",
    "fields[projects]": "name",
}
FIELDS = {
    ItemKind.TASK: {
        **_RELATED,
        "include": "project,creator,assignee,workflow_status,attachments",
        "fields[tasks]": "title,description,private,closed,due_date,created_at,updated_at,"
        "deleted_at,project,creator,assignee,workflow_status,attachments",
        "fields[workflow_statuses]": "name",
    },
    ItemKind.PAGE: {
        **_RELATED,
        "include": "project,root_page.project,creator,attachments",
        "fields[pages]": "title,body,edited_at,updated_at,project,root_page,creator,attachments",
    },
}
COMMENT_FIELDS = {
    **_RELATED,
    "include": "creator,task,discussion,attachments",
    "fields[comments]": "body,created_at,updated_at,edited_at,deleted_at,draft,hidden,"
    "creator,task,discussion,attachments",
    "fields[tasks]": "private",
    "fields[discussions]": "resolved_at",
    "sort": "created_at",
}
PAGE_OF_DISCUSSION = {"include": "page", "fields[discussions]": "page", "fields[pages]": "title"}
_SPEAKERS = {1: Speaker.MEMBER, 2: Speaker.OUTSIDER}
"""By `hrm_type_id`: employees and contractors; clients and contacts."""


@dataclass(frozen=True, slots=True)
class ItemStamp:
    """A source's fingerprint, made of ids, times and names: bodies are not yet redacted."""

    project: str
    comments: int
    comment_ids: str
    content: str

    @classmethod
    def of(cls, kind: ItemKind, record: Record, thread: Thread, project: Project) -> Self:
        comments = thread.comments
        facts = [VERSION, project.name, project.client, _state(record, kind), str(thread.hidden)]
        for each in (record, *comments):
            facts += [each.text("updated_at"), each.text("edited_at"), str(_author(each))]
        facts += map(_place, comments)
        return cls(project.id, len(comments), _ids(comments), digest(*map(str, facts)))

    @classmethod
    def parse(cls, text: str) -> Self:
        _, project, comments, comment_ids, content = text.split(":")
        return cls(project, int(comments), comment_ids, content)

    def __str__(self) -> str:
        return f"{VERSION}:{self.project}:{self.comments}:{self.comment_ids}:{self.content}"

    def begins(self, thread: Thread) -> bool:
        """Whether `thread` still has every comment that was stored."""
        return _ids(thread.comments[: self.comments]) == self.comment_ids


def project_id(record: Record) -> str | None:
    """The project of a task, or of a page's root. A doc without one is its creator's alone."""
    root = record.one("root_page") if record.is_page else None
    project = (root or record).one("project")
    return project.id if project else None


def is_withheld(kind: ItemKind, record: Record) -> bool:
    """Whether a record that the token can see is still not for the project to read."""
    return kind is ItemKind.TASK and (record.flag("private") or bool(record.get("deleted_at")))


def published(comments: Iterable[Record], with_hidden: bool) -> Thread:
    """Productive's sources disagree on who may read a hidden comment, so those take an opt-in."""
    posted = [c for c in comments if not (c.flag("draft") or c.get("deleted_at"))]
    shown = [comment for comment in posted if with_hidden or not comment.flag("hidden")]
    shown.sort(key=lambda comment: (comment.time("created_at"), int(comment.id)))
    return Thread(shown, len(posted) - len(shown))


def build(kind: ItemKind, record: Record, thread: Thread, project: Project) -> Source:
    """The source for a record and its published comments."""
    title = record.text("title") or "Untitled"
    if kind is ItemKind.TASK:
        state = f"{title}\n{_state(record, kind)}"
        # A client may have several projects, each with a task of this title.
        at, place = record.time("updated_at"), project.name
        passages = [Passage(state, PassageKind.STATUS, "status", place=place, at=at)]
        body, written = from_html(record.text("description")), record.time("created_at")
    else:
        passages = []
        body = from_prosemirror(record.get("body"))
        written = record.time("edited_at" if record.get("edited_at") else "updated_at")
    author, speaker = _author(record)
    passages += [replace(p, author=author, speaker=speaker, at=written) for p in sections(body)]
    passages += [message for comment in thread.comments if (message := _message(comment)).text]
    files = sum(len(each.many("attachments")) for each in (record, *thread.comments))
    omitted = {"binary_attachments": files, "hidden_comments": thread.hidden}
    return Source(
        ref=Item(kind, record.id).ref,
        title=title,
        form=Form.TASK if kind is ItemKind.TASK else Form.DOCUMENT,
        passages=passages,
        within=(PRODUCTIVE.ref(ALL), PRODUCTIVE.ref(project.id)),
        project=project.name,
        client=project.client,
        omitted={what: count for what, count in omitted.items() if count},
    )


def _state(record: Record, kind: ItemKind) -> str | None:
    if kind is not ItemKind.TASK:
        return None
    status = "closed" if record.get("closed") else "open"
    if (step := record.one("workflow_status")) and (name := step.text("name")):
        status = name if name.lower() == status else f"{name} ({status})"
    assignee = record.one("assignee")
    who = (_name(assignee) or "someone unnamed") if assignee else None
    return status_line(status, who, record.text("due_date"))


def _message(comment: Record) -> Passage:
    author, speaker = _author(comment)
    files = " ".join(attachment(file.text("name")) for file in comment.many("attachments"))
    return Passage(
        from_html(comment.text("body")) or files,
        PassageKind.MESSAGE,
        key=f"comment:{comment.id}",
        place=_place(comment),
        author=author,
        speaker=speaker,
        at=comment.time("created_at"),
        edited_at=comment.time("edited_at") if comment.get("edited_at") else None,
    )


def _place(comment: Record) -> str | None:
    if not (discussion := comment.one("discussion")):
        return None
    return "Resolved discussion" if discussion.get("resolved_at") else "Discussion"


def _author(record: Record) -> tuple[str | None, Speaker]:
    if not (person := record.one("creator")):
        return None, Speaker.UNKNOWN
    if person.get("agent"):
        return _name(person), Speaker.MACHINE
    return _name(person), _SPEAKERS.get(person.get("hrm_type_id"), Speaker.UNKNOWN)


def _name(person: Record) -> str | None:
    return f"{person.text('first_name')} {person.text('last_name')}".strip() or None


def _ids(comments: Sequence[Record]) -> str:
    return digest(*(comment.id for comment in comments))
