"""Decides what a run reads: first what changed, then the projects that are due a sweep."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import Any

from pydantic import BaseModel

from connectors.productive.api import ProductiveApi, Query
from connectors.productive.changes import Position, discussed, edited, latest, recommented
from connectors.productive.items import Items
from connectors.productive.projects import ALL, Project, find_projects, unseen
from connectors.productive.records import Document, Record
from connectors.productive.sources import VERSION, Item, ItemKind, ItemStamp
from policies.connectors import HIDDEN_COMMENTS
from policies.errors import AccessError, SaysoError
from policies.reader import Checkpoint, Connection, Progress, ReaderItem
from policies.text import digest

SWEEP_EVERY = timedelta(hours=6)
SWEEP_ARCHIVED_EVERY = timedelta(days=7)
MANY = 100
"""Past this many changes or failures in a project, a sweep costs less than reading each."""

_TRACES = {"activity": discussed, "comment": recommented}


class _State(BaseModel):
    """The checkpoint. It grows with projects, not with tasks."""

    org_id: str
    positions: dict[str, Position] = {}
    swept: dict[str, tuple[int, str]] = {}
    """By kind and project: when, and under which labels."""
    retry: list[str] = []


@dataclass(frozen=True)
class ProductiveReader:
    """Reads one project or all of them.

    Productive documents no address for a doc. `doc_url` gives one, with `{id}` standing for the
    page's id; without it a doc links to its project.
    """

    api: ProductiveApi
    connection: Connection
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    doc_url: str | None = None

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[ReaderItem]:
        """Yield what changed since `checkpoint`; see `policies.reader.Reader`."""
        state = _State.model_validate({"org_id": self.api.org_id, **checkpoint})
        if state.org_id != self.api.org_id:
            raise AccessError(
                f"This connection reads Productive organisation {state.org_id}. "
                "Set PRODUCTIVE_ORG_ID back, or erase the connection and connect again."
            )
        target, as_of = self.connection.target, self.clock()
        stored = {Item.parse(ref): ItemStamp.parse(stamp) for ref, stamp in known.items() if stamp}
        expected = {stamp.project for stamp in stored.values()}
        scope = {} if target == ALL else {"filter[project_id]": target}
        newest, tasks = self._tasks(scope)
        projects = find_projects(self.api, target, expected, newest)
        with_hidden = HIDDEN_COMMENTS in self.connection.extras
        run = _Run(Items(self.api, projects, stored, self.clock, self.doc_url, with_hidden), state)
        if projects:
            yield from run.catch_up(scope, tasks)
            yield from run.sweep()
        # Last, so that a task moved out of a deleted project has been found in its new one.
        for lost in sorted(expected - projects.keys()):
            for item in run.items.stored_in(lost):
                yield from run.items.retract(item, as_of)
        yield run.checkpoint()
        if not projects:
            raise AccessError(str(unseen(target)))

    def _tasks(self, scope: Query) -> tuple[list[Record], Iterable[Document]]:
        """The first tasks of the `latest` listing, which name their project, and that listing."""
        pages = latest(self.api, ItemKind.TASK, scope)
        try:
            first = next(pages)
        except SaysoError:  # `catch_up` asks again, and reports it.
            return [], latest(self.api, ItemKind.TASK, scope)
        return first.records(), chain([first], pages)


class _Run:
    def __init__(self, items: Items, state: _State) -> None:
        self.items, self.state = items, state
        self._sweeps = {
            f"{kind}:{project.id}": (kind, project)
            for project in items.projects.values()
            for kind in ItemKind
        }
        state.swept = {key: last for key, last in state.swept.items() if self._holds(key, *last)}

    def checkpoint(self) -> Checkpoint:
        self.state.retry = sorted(self.items.failed)
        return Checkpoint(self.state.model_dump(mode="json"))

    def catch_up(self, scope: Query, tasks: Iterable[Document]) -> Iterator[ReaderItem]:
        """Read what changed or failed last time. Where that is a lot, call for a sweep instead."""
        changed: dict[Item, str | None] = dict.fromkeys(map(Item.parse, self.state.retry))
        for listing in (*_TRACES, *ItemKind):  # in this order: the last two add an item's project
            try:
                changed |= self._changes(listing, scope, tasks)
            except SaysoError as error:
                yield self.items.failure(f"Productive's {listing} list", error)
        sweep_of = {item: self._sweep_key(item, project) for item, project in changed.items()}
        counts = Counter(sweep_of.values())
        for item, key in sweep_of.items():
            if counts[key] > MANY and key in self._sweeps:
                self.state.swept.pop(key, None)
            else:
                yield from self.items.read(item)
        yield self.checkpoint()

    def sweep(self) -> Iterator[ReaderItem]:
        """Read in full whatever has no standing sweep, to catch changes that left no trace."""
        due = [key for key in self._sweeps if key not in self.state.swept]
        for done, key in enumerate(due, 1):
            kind, project = self._sweeps[key]
            started, failed_before = self.items.clock(), set(self.items.failed)
            try:
                yield from self.items.sweep(kind, project)
            except SaysoError as error:
                yield self.items.failure(f"The {kind}s of Productive project {project.id}", error)
            else:
                self.state.swept[key] = (int(started.timestamp()), self._labels(project))
            if len(self.items.failed - failed_before) > MANY:  # too many to list in a checkpoint
                self.items.failed = failed_before
                self.state.swept.pop(key, None)
            yield Progress(done, len(due))
            yield self.checkpoint()

    def _changes(
        self, listing: str, scope: Query, tasks: Iterable[Document]
    ) -> dict[Item, str | None]:
        """What one listing says has changed. Its position moves only if all of that is known."""
        api, last = self.items.api, self.state.positions.get(listing)
        if isinstance(listing, ItemKind):
            pages = tasks if listing is ItemKind.TASK else latest(api, listing, scope)
            changes = edited(listing, pages, last)
            # A root page that moves takes its sub-pages along, and they leave no trace of it.
            moved = listing is ItemKind.PAGE and any(map(self._has_moved, changes.items.items()))
            mismatched = (
                self.items.mismatched(listing, scope) if changes.miscounted or moved else {}
            )
            changes = replace(changes, items=dict(filter(self._is_ours, changes.items.items())))
        else:
            changes, mismatched = _TRACES[listing](api, scope, last), {}
        self.state.positions[listing] = changes.position
        return mismatched | changes.items

    def _is_ours(self, listed: tuple[Item, str | None]) -> bool:
        item, project = listed
        return project in self.items.projects or item in self.items.stored

    def _has_moved(self, listed: tuple[Item, str | None]) -> bool:
        """Whether an item is new to its project, or has left the one that it is stored under."""
        item, project = listed
        stamp = self.items.stored.get(item)
        return stamp.project != project if stamp else project in self.items.projects

    def _sweep_key(self, item: Item, project: str | None) -> str:
        stamp = self.items.stored.get(item)
        return f"{item.kind}:{project or (stamp and stamp.project)}"

    def _holds(self, key: str, at: int, labels: str) -> bool:
        """Whether a past sweep is recent enough, and was made under today's names."""
        if key not in self._sweeps:
            return False
        _, project = self._sweeps[key]
        age = self.items.clock() - datetime.fromtimestamp(at, UTC)
        limit = SWEEP_ARCHIVED_EVERY if project.archived else SWEEP_EVERY
        return abs(age) < limit and labels == self._labels(project)

    def _labels(self, project: Project) -> str:
        facts = (VERSION, project.name, project.client, project.archived, self.items.with_hidden)
        return digest(*map(str, facts))[:8]
