"""Reads tasks and pages, one at a time or a project's worth, against what is stored."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from connectors.productive.api import ProductiveApi, Query
from connectors.productive.changes import by_project
from connectors.productive.projects import Project
from connectors.productive.records import Record
from connectors.productive.sources import (
    COMMENT_FIELDS,
    FIELDS,
    PAGE_OF_DISCUSSION,
    Item,
    ItemKind,
    ItemStamp,
    build,
    is_withheld,
    project_id,
    published,
)
from policies.errors import SaysoError, UnreadableError
from policies.reader import Failed, Gone, Omitted, ReaderItem


@dataclass
class Items:
    """One run's reading. `stored` is kept in step with what has been yielded."""

    api: ProductiveApi
    projects: Mapping[str, Project]
    stored: dict[Item, ItemStamp]
    clock: Callable[[], datetime]
    doc_url: str | None
    with_hidden: bool
    failed: set[str] = field(default_factory=set)
    """The refs of the items that could not be read."""

    def failure(self, name: str, error: SaysoError) -> Failed:
        """Blame one thing for an error. Raises if the service or the credential is at fault."""
        if not isinstance(error, UnreadableError):
            self.api.check()
        return Failed(name, str(error))

    def read(self, item: Item) -> Iterator[ReaderItem]:
        """Ask for one item directly, which also settles whether it is gone."""
        return self._attempt(item, self._fetch(item))

    def sweep(self, kind: ItemKind, project: Project) -> Iterator[ReaderItem]:
        """List a project's tasks or pages, then ask directly for stored ones not listed."""
        as_of, scope = self.clock(), {"filter[project_id]": project.id}
        threads = self._task_threads(scope) if kind is ItemKind.TASK else {}
        listed = set()
        for record in self._listing(kind, scope):
            listed.add(item := Item(kind, record.id))
            has_discussion = kind is ItemKind.PAGE and record.id in self._discussed_pages
            comments = None if has_discussion else threads.pop(record.id, [])
            yield from self._attempt(item, self._compare(item, record, as_of, comments))
        if project.archived and not listed:
            return  # Productive may leave an archived project's contents out of its listings
        for item in self.stored_in(project.id):
            if item.kind is kind and item not in listed:
                yield from self.read(item)

    def _listing(self, kind: ItemKind, scope: Query) -> Iterator[Record]:
        """Only a root page has a project, so each root's sub-pages are asked for as well."""
        query = {**FIELDS[kind], "sort": "id"}
        for record in self.api.every(f"{kind}s", {**query, **scope}):
            if record.is_page and record.one("root_page"):
                continue  # Should Productive list sub-pages by project, they are not read twice.
            yield record
            if kind is ItemKind.PAGE:
                yield from self.api.every("pages", {**query, "filter[root_page_id]": record.id})

    def stored_in(self, project: str) -> list[Item]:
        """The stored items that have not been found to have left a project."""
        stamps = ((item, self.stored.get(item)) for item in self._by_project[project])
        return [item for item, stamp in stamps if stamp and stamp.project == project]

    def mismatched(self, kind: ItemKind, scope: Query) -> dict[Item, str | None]:
        """Items of active projects not stored where they are listed, with those projects."""
        records = self.api.every(f"{kind}s", {**by_project(kind, scope), "sort": "id"})
        listed = {Item(kind, record.id): project_id(record) for record in records}
        stored = {item: stamp.project for item, stamp in self.stored.items() if item.kind is kind}
        active = {project.id for project in self.projects.values() if not project.archived}
        return {
            item: project
            for item, project in [*listed.items(), *stored.items()]
            if project in active and listed.get(item) != stored.get(item)
        }

    def retract(self, item: Item, as_of: datetime) -> Iterator[Gone]:
        """Take back an item, if it is stored."""
        if self.stored.pop(item, None):
            yield Gone(item.ref, as_of)

    def _attempt(self, item: Item, readings: Iterator[ReaderItem]) -> Iterator[ReaderItem]:
        try:
            yield from readings
        except SaysoError as error:
            self.failed.add(item.ref)
            yield self.failure(item.ref, error)

    def _fetch(self, item: Item) -> Iterator[ReaderItem]:
        as_of = self.clock()
        if record := self.api.find(f"{item.kind}s", item.id, FIELDS[item.kind]):
            yield from self._compare(item, record, as_of, None)
        else:
            yield from self.retract(item, as_of)

    def _compare(
        self, item: Item, record: Record, as_of: datetime, comments: Sequence[Record] | None
    ) -> Iterator[ReaderItem]:
        """Yield the item if it differs. `comments` are its share of a wider listing, if any."""
        project = self.projects.get(project_id(record) or "")
        if not project or is_withheld(item.kind, record):
            yield from self.retract(item, as_of)
            if project and record.get("private"):
                yield Omitted("private_tasks")
            return
        old = self.stored.get(item)
        thread = None if comments is None else published(comments, self.with_hidden)
        if thread is None or (old and not old.begins(thread)):
            query = {**COMMENT_FIELDS, f"filter[{item.kind}_id]": item.id}
            thread = published(self.api.every("comments", query, by_cursor=False), self.with_hidden)
        stamp = ItemStamp.of(item.kind, record, thread, project)
        if stamp != old:
            source = build(item.kind, record, thread, project)
            self.stored[item] = stamp
            yield replace(source, url=self._url(item, project), as_of=as_of, stamp=str(stamp))

    def _url(self, item: Item, project: Project) -> str:
        if item.kind is ItemKind.TASK:
            return f"https://app.productive.io/{self.api.org_id}/tasks/{item.id}"
        return self.doc_url.replace("{id}", item.id) if self.doc_url else project.url

    def _task_threads(self, scope: Query) -> dict[str, list[Record]]:
        threads = defaultdict(list)
        for comment in self.api.every("comments", {**COMMENT_FIELDS, **scope}):
            if task := comment.one("task"):
                threads[task.id].append(comment)
        return threads

    @cached_property
    def _by_project(self) -> dict[str, list[Item]]:
        items = defaultdict(list)
        for item, stamp in self.stored.items():
            items[stamp.project].append(item)
        return items

    @cached_property
    def _discussed_pages(self) -> set[str]:
        """Discussions cannot be listed by project, but one listing saves a request per page."""
        discussions = self.api.every("discussions", PAGE_OF_DISCUSSION)
        return {page.id for discussion in discussions if (page := discussion.one("page"))}
