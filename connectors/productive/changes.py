"""What moved since the last run, from four listings that are sorted newest first.

Positions are Productive's own timestamps, so our clock plays no part, and no time filter is
relied on: Productive may cut one to a date in a zone it does not name.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel

from connectors.productive.api import ProductiveApi, Query
from connectors.productive.projects import PROJECT_FIELDS
from connectors.productive.records import Document, Record
from connectors.productive.sources import PAGE_OF_DISCUSSION, Item, ItemKind, project_id
from policies.text import digest

OVERLAP = timedelta(minutes=5)
"""How long after its timestamp a change may first be listed."""
REMEMBERED = 50
WATCHED_COMMENTS = 100
_ANY_ZONE = timedelta(days=2)
_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
_EVIDENCE_TYPES = {"task", "page", "comment", "discussion"}
"""The activity feed also carries staff leave, bookings and money."""


class Position(BaseModel):
    """How far a listing was read: its newest time, its newest entries and its length."""

    at: datetime = _LONG_AGO
    seen: list[str] = []
    total: int = 0


@dataclass(frozen=True, slots=True)
class Changes:
    """Items to read again, each with its project's id if that is known."""

    items: dict[Item, str | None]
    position: Position
    miscounted: bool = False
    """The listing's length is unexplained, which is all we hear of sharing and unsharing."""


def by_project(kind: ItemKind, scope: Query) -> Query:
    """The query that lists tasks or pages with their times and projects, and none of their text.

    A sub-page has no project to filter by, so pages are listed for the whole organisation.
    """
    fields = "created_at,updated_at,project"
    if kind is ItemKind.TASK:
        return {**scope, **PROJECT_FIELDS, "fields[tasks]": fields, "include": "project.company"}
    related = {"fields[pages]": f"{fields},root_page", "include": "project,root_page.project"}
    return {**PROJECT_FIELDS, **related}


def latest(api: ProductiveApi, kind: ItemKind, scope: Query) -> Iterator[Document]:
    """Tasks or pages with their projects, last changed first."""
    return api.pages(f"{kind}s", {**by_project(kind, scope), "sort": "-updated_at"})


def edited(kind: ItemKind, listing: Iterable[Document], last: Position | None) -> Changes:
    """The tasks or pages that changed, going by their `latest` listing."""
    records, position = _newer(listing, "updated_at", last)
    items = {Item(kind, record.id): project_id(record) for record in records}
    if last is None:
        return Changes(items, position)
    created = sum(record.time("created_at") > last.at for record in records)
    return Changes(items, position, miscounted=position.total != last.total + created)


def discussed(api: ProductiveApi, scope: Query, last: Position | None) -> Changes:
    """The tasks and pages with new activity, since comments cannot be listed by time of change."""
    fields = "created_at,item_type,item_id,parent_type,parent_id,task_id,page_id,discussion_id"
    query = {**scope, "fields[activities]": fields}
    if last:
        query["filter[after]"] = (last.at - _ANY_ZONE).isoformat(timespec="seconds")
    records, position = _newer(api.pages("activities", query), "created_at", last)
    subjects = (_subject(api, record) for record in records)
    return Changes(dict.fromkeys(filter(None, subjects)), position)


def recommented(api: ProductiveApi, scope: Query, last: Position | None) -> Changes:
    """The tasks whose share of the newest comments differs. Hiding one may leave no other trace."""
    signs = ("updated_at", "edited_at", "deleted_at", "hidden", "draft")
    fields = {"fields[comments]": ",".join((*signs, "task")), "fields[tasks]": "private"}
    query = {**scope, **fields, "include": "task", "sort": "-created_at"}
    seen = [
        f"{task.id}:{digest(comment.id, *(str(comment.get(sign)) for sign in signs))[:8]}"
        for comment in next(api.pages("comments", query)).records()
        if (task := comment.one("task"))
    ]
    position = Position(seen=seen[:WATCHED_COMMENTS])
    if last is None:
        return Changes({}, position)
    # The listing is longer than what is watched, so one that newer comments push out is no news.
    differing = {*last.seen}.difference(seen) | {*position.seen}.difference(last.seen)
    tasks = (Item(ItemKind.TASK, mark.partition(":")[0]) for mark in sorted(differing))
    return Changes(dict.fromkeys(tasks), position)


def _newer(
    pages: Iterable[Document], field: str, last: Position | None
) -> tuple[list[Record], Position]:
    """The records past `last`, and the new position. With no `last`, only the position."""
    listed: dict[str, Record] = {}
    total = None
    for page in pages:
        records = page.records()
        listed |= {record.id: record for record in records}
        total = page.meta.total_count if total is None else total
        if not last or not records or records[-1].time(field) <= last.at:
            break
    newest = {digest(r.id, r.text(field))[:8]: r for r in list(listed.values())[:REMEMBERED]}
    at = max((r.time(field) for r in newest.values()), default=(last or Position()).at)
    position = Position(at=at, seen=list(newest), total=total or 0)
    if last is None:
        return [], position
    late = {record.id for mark, record in newest.items() if mark not in last.seen}
    return [
        record
        for record in listed.values()
        if record.time(field) > (last.at - OVERLAP if record.id in late else last.at)
    ], position


def _subject(api: ProductiveApi, activity: Record) -> Item | None:
    if activity.text("item_type").lower() not in _EVIDENCE_TYPES:
        return None
    ids = {name: activity.get(f"{name}_id") for name in (*ItemKind, "discussion")}
    for role in ("parent", "item"):
        ids[activity.text(f"{role}_type").lower()] = activity.get(f"{role}_id")
    numbers = {name: str(value) for name, value in ids.items() if str(value).isdecimal()}
    for kind in ItemKind:
        if kind in numbers:
            return Item(kind, numbers[kind])
    if "discussion" not in numbers:
        return None
    discussion = api.find("discussions", numbers["discussion"], PAGE_OF_DISCUSSION)
    page = discussion.one("page") if discussion else None
    return Item(ItemKind.PAGE, page.id) if page else None
