"""What a Productive organisation holds, and the things that people do to it."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any


@dataclass(frozen=True)
class Behaviour:
    """What Productive's documentation leaves open. The stand-in can go either way on each."""

    comments_touch_task: bool = False
    edits_leave_activity: bool = True
    """For deletions, and for edits of comments."""
    lists_archived: bool = True
    hidden_status: int = 404
    pages_by_cursor: bool = True
    keeps_filter_times: bool = True
    delete_event: str = "delete"
    activity_names_page: bool = True


@dataclass(eq=False)
class Thing:
    """One record. Its `links` are its relationships: things, lists of them, or None."""

    type: str
    id: str
    attributes: dict[str, Any]
    links: dict[str, Any] = field(default_factory=dict, repr=False)
    hidden: bool = False

    @property
    def ref(self) -> str:
        """The ref of a task or page in Sayso."""
        return f"productive:{self.type[:-1]}:{self.id}"

    @property
    def parent(self) -> "Thing | None":
        """What it is lost with: a comment's task, a task's project."""
        owners = ("task", "discussion", "page", "parent_page", "project")
        return next((self.links[name] for name in owners if self.links.get(name)), None)

    @property
    def visible(self) -> bool:
        return not self.hidden and (self.parent is None or self.parent.visible)

    def within(self, name: str) -> "Thing | None":
        """The task, page, discussion or project that it is or belongs to."""
        if self.type == f"{name}s":
            return self
        return self.links.get(name) or (self.parent.within(name) if self.parent else None)


class Organisation:
    """Adders take further attributes by Productive's names, such as `private=True`."""

    def __init__(self, clock: Callable[[], datetime], behaviour: Behaviour) -> None:
        self.behaviour = behaviour
        self.things: dict[str, dict[str, Thing]] = defaultdict(dict)
        self.changed_at = datetime.min.replace(tzinfo=UTC)
        self.lock = threading.RLock()
        self._clock = clock
        self._ids = count(101)

    def add_project(self, name: str, client: str | None = None, **more: Any) -> Thing:
        company = self._add("companies", {"name": client or "Our agency", "archived_at": None})
        attributes = {"name": name, "project_type_id": 2 if client else 1, "archived_at": None}
        return self._add("projects", attributes | {"template": False} | more, company=company)

    def add_person(self, name: str, client: bool = False, **more: Any) -> Thing:
        first, _, last = name.partition(" ")
        names = {"first_name": first, "last_name": last or None, "email": None}
        return self._add("people", names | {"hrm_type_id": 1 + client, "agent": False} | more)

    def add_task(
        self, project: Thing, title: str, description: str | None = None, **more: Any
    ) -> Thing:
        """Also takes `creator`, `assignee`, `status` by name, and `files` by name."""
        attributes = {"title": title, "description": description, "private": False, "closed": False}
        attributes |= {"due_date": None, "deleted_at": None, "email_key": "0" * 32}
        links = {"project": project, "creator": None, "assignee": None, "workflow_status": None}
        return self._write("tasks", attributes, links, more)

    def add_comment(self, on: Thing, creator: Thing | None, body: str | None, **more: Any) -> Thing:
        """Comment, in HTML, on a task or in a discussion."""
        kind = on.type[:-1]
        attributes = {"body": body, "commentable_type": kind, "draft": False, "hidden": False}
        attributes |= {"edited_at": None, "deleted_at": None}
        links = {"creator": creator, "task": None, "discussion": None, kind: on}
        return self._write("comments", attributes, links, more)

    def add_doc(self, project: Thing | None, title: str, body: Any = "", **more: Any) -> Thing:
        """`body` is a ProseMirror tree, or lines of text where "# " opens a heading."""
        parent = more.pop("parent", None)
        attributes: dict[str, Any] = {"title": title, "edited_at": self._tick()}
        attributes |= {"body": _prosemirror(body)}
        root = parent and (parent.links["root_page"] or parent)
        attributes |= {"parent_page_id": parent and int(parent.id), "public_uuid": "0" * 36}
        attributes |= {"root_page_id": root and int(root.id)}
        # Only a root page can be given a project.
        links = {"project": None if parent else project, "creator": None}
        links |= {"parent_page": parent, "root_page": root}
        return self._write("pages", attributes, links, more)

    def add_discussion(self, doc: Thing, creator: Thing | None, body: str) -> Thing:
        """Open a discussion on a page with its first comment."""
        attributes = {"excerpt": body, "resolved_at": None, "updated_at": self._tick()}
        discussion = self._add("discussions", attributes, page=doc)
        self.add_comment(discussion, creator, body)
        return discussion

    def add_leave(self, person: Thing, note: str) -> None:
        """Book time off, which shows in the activity feed."""
        self._log("create", self._add("bookings", {"note": note}, person=person), note)

    def edit(self, thing: Thing, **changes: Any) -> None:
        """Change attributes or relationships, named as its adder names them."""
        with self.lock:
            now = self._tick()
            if thing.type == "pages" and "body" in changes:
                changes["body"] = _prosemirror(changes["body"])
            moved = (
                ["updated_at", "edited_at"] if {"body", "title"} & {*changes} else ["updated_at"]
            )
            self._set(thing, {name: now for name in moved if name in thing.attributes} | changes)
            if thing.type != "comments" or self.behaviour.edits_leave_activity:
                self._log("update", thing)
            self._touch_task(thing)

    def archive(self, project: Thing) -> None:
        self.edit(project, archived_at=self._tick())

    def hide(self, thing: Thing, hidden: bool = True) -> None:
        """Take it and all that is under it out of the token's sight, or give it back."""
        with self.lock:
            thing.hidden = hidden
            self._tick()

    def delete(self, thing: Thing) -> None:
        with self.lock:
            self.hide(thing)
            del self.things[thing.type][thing.id]
            self._touch_task(thing)
            if self.behaviour.edits_leave_activity:
                self._log(self.behaviour.delete_event, thing)

    def _tick(self) -> datetime:
        """The clock's time, made to rise with every change."""
        with self.lock:
            self.changed_at = max(self._clock(), self.changed_at + timedelta(milliseconds=1))
            return self.changed_at

    def _add(self, type_: str, attributes: dict[str, Any], **links: Any) -> Thing:
        with self.lock:
            thing = Thing(type_, str(next(self._ids)), {"created_at": self._tick()}, links)
            thing.attributes |= attributes
            self.things[type_][thing.id] = thing
            return thing

    def _write(
        self, type_: str, attributes: dict[str, Any], links: dict[str, Any], more: dict[str, Any]
    ) -> Thing:
        with self.lock:
            thing = self._add(type_, attributes, attachments=[], **links)
            thing.attributes["updated_at"] = thing.attributes["created_at"]
            self._set(thing, more)
            self._log("create", thing)
            self._touch_task(thing)
            return thing

    def _set(self, thing: Thing, values: dict[str, Any]) -> None:
        for name, value in values.items():
            if name == "status":
                thing.links["workflow_status"] = self._add("workflow_statuses", {"name": value})
            elif name == "files":
                thing.links["attachments"] = [self._add("attachments", {"name": n}) for n in value]
            elif name in thing.links:
                thing.links[name] = value
            elif name in thing.attributes:
                thing.attributes[name] = value
            else:
                raise TypeError(f"Productive's {thing.type} have no {name}.")

    def _touch_task(self, thing: Thing) -> None:
        if self.behaviour.comments_touch_task and (task := thing.links.get("task")):
            task.attributes["updated_at"] = self._tick()

    def _log(self, event: str, thing: Thing, name: str | None = None) -> None:
        attributes: dict[str, Any] = {"event": event, "changeset": [], "item_name": name}
        for role, each in (("item", thing), ("parent", thing.parent)):
            attributes[f"{role}_type"] = each and each.type[:-1]
            attributes[f"{role}_id"] = each and int(each.id)
        for kind in ("task", "page", "discussion"):
            owner = thing.within(kind)
            attributes[f"{kind}_id"] = owner and int(owner.id)
        if not self.behaviour.activity_names_page:
            attributes["page_id"] = None
        self._add("activities", attributes, project=thing.within("project"))


def _prosemirror(body: Any) -> str | None:
    if body is None:
        return None
    if isinstance(body, str):
        body = {"type": "doc", "content": [_block(line) for line in body.split("\n")]}
    return json.dumps(body)


def _block(line: str) -> dict[str, Any]:
    marks, _, title = line.partition(" ")
    if set(marks) == {"#"}:
        text = [{"type": "text", "text": title}]
        return {"type": "heading", "attrs": {"level": len(marks)}, "content": text}
    return {"type": "paragraph", **({"content": [{"type": "text", "text": line}]} if line else {})}
