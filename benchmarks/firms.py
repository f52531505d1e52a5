"""An invented firm, imported as its own team would: a Slack export, folders and projects.

A firm's file is JSON, like `data/fernhill.json`:

    clients     name, nicknames, channels, lead
    messages    id, channel, user, days_ago, text, and `thread`, the id of its parent
    pages       id, title, client, days_ago, markdown
    questions   question, kind, asked_in (a channel, or null), `answers` (the ids that hold today,
                none if it cannot be answered) and `wrong` (ids that would mislead)
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from brain.core import Brain
from brain.db.database import Database
from brain.evidence.ingest import import_feeds
from brain.organize import manage
from brain.search import DEFAULT_MODEL, Search
from connectors.files import folder_feed
from connectors.slack.export import SlackExport
from policies.access import THE_OPERATOR
from policies.evidence import Passage
from policies.labels import TEAM
from policies.recall.hits import Hit

FERNHILL = Path(__file__).with_name("data") / "fernhill.json"
FITTED_FIRMS = (FERNHILL, FERNHILL.with_name("plint.json"), FERNHILL.with_name("kade.json"))
"""Weights are fitted on these. `marlow.json`, beside them, is kept back."""
NOW = datetime(2027, 1, 2, 18, tzinfo=UTC)
"""The clock stands still, so that the same code always sends a model the same requests."""

Record = dict[str, Any]


@dataclass(frozen=True)
class Firm:
    clients: list[Record]
    messages: list[Record]
    pages: list[Record]
    questions: list[Record]

    @classmethod
    def read(cls, path: Path) -> "Firm":
        whole = json.loads(path.read_text(encoding="utf-8"))
        return cls(whole["clients"], whole["messages"], whole["pages"], whole["questions"])

    def amid(self, chat: Iterable[Passage]) -> "Firm":
        """The same firm with one more channel, in which ten of those messages are said a day."""
        added = [
            {"id": f"chat{at}", "channel": "community", "user": said.author or "Someone"}
            | {"days_ago": 330 - at // 10, "text": said.text, "thread": None}
            for at, said in enumerate(chat)
        ]
        return replace(self, messages=[*self.messages, *added])

    @cached_property
    def channels(self) -> dict[str, str]:
        """Each channel's id, by its name."""
        names = {message["channel"] for message in self.messages}
        names |= {name for client in self.clients for name in client["channels"]}
        return {name: f"C{number:04}" for number, name in enumerate(sorted(names))}

    def id_of(self, hit: Hit) -> str | None:
        """The message or page that a hit is from."""
        ref = hit.ref or ""
        return Path(ref).parent.name if ref.startswith("file:") else self.by_ref.get(ref)

    def ref_of(self, key: str) -> str:
        """How the ref of a message or page ends."""
        pages = {page["id"]: f"/{_path_of(page)}" for page in self.pages}
        return pages.get(key) or next(ref for ref, each in self.by_ref.items() if each == key)

    def client_of(self, channel: str | None) -> str | None:
        return next((each["name"] for each in self.clients if channel in each["channels"]), None)

    @cached_property
    def owners(self) -> dict[str, str | None]:
        """The client in whose channel or folder each message and page is."""
        said = {each["id"]: self.client_of(each["channel"]) for each in self.messages}
        return said | {page["id"]: page["client"] for page in self.pages}

    def ingest(self, home: Path, model: str = DEFAULT_MODEL) -> Brain:
        db = Database.at(home / "sayso.db", lambda: NOW)
        db.migrate()
        brain = Brain(db, Search(db, home / "index", model))
        with SlackExport(self.write_export(home / "export")) as export:
            import_feeds(brain, "a Slack export", export.feeds())
        for page in self.pages:
            feed = folder_feed(_write_page(home / "pages", page), TEAM, page["client"])
            import_feeds(brain, "a folder", [feed])
        for client in self.clients:
            channels = {self.channels[name]: TEAM for name in client["channels"]}
            aliases = client["nicknames"]
            manage.add(brain, client["name"], THE_OPERATOR, aliases=aliases, channels=channels)
        brain.search.embed_pending()
        return brain

    @cached_property
    def _times(self) -> dict[str, str]:
        """Each message's Slack timestamp. Those of one day keep the order of the file."""
        morning = NOW.replace(hour=8)
        return {
            each["id"]: f"{(morning - timedelta(days=each['days_ago'])).timestamp() + 9 * at:.6f}"
            for at, each in enumerate(self.messages)
        }

    @cached_property
    def by_ref(self) -> dict[str, str]:
        return {
            f"slack:{self.channels[each['channel']]}:{self._times[each['id']]}": each["id"]
            for each in self.messages
        }

    def write_export(self, folder: Path) -> Path:
        names = sorted({message["user"] for message in self.messages})
        people = {name: f"U{number:04}" for number, name in enumerate(names)}
        parents = {message["thread"] for message in self.messages}
        files: dict[str, list[Record]] = defaultdict(list)
        files["users.json"] = [
            {"id": key, "name": name, "profile": {"real_name": name}}
            for name, key in people.items()
        ]
        files["channels.json"] = [{"id": key, "name": name} for name, key in self.channels.items()]
        for each in self.messages:
            ts = self._times[each["id"]]
            record = {"type": "message", "user": people[each["user"]], "text": each["text"]}
            if each["thread"] or each["id"] in parents:
                record["thread_ts"] = self._times[each["thread"] or each["id"]]
            day = datetime.fromtimestamp(float(ts), UTC).date()
            files[f"{each['channel']}/{day}.json"].append(record | {"ts": ts})
        for name, records in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(json.dumps(records), encoding="utf-8")
        return folder


def _path_of(page: Record) -> str:
    return f"{page['id']}/{page['title'].replace('/', ' ')}.md"


def _write_page(pages: Path, page: Record) -> Path:
    """Write a page to a folder of its own, as old as the page is, and return the folder."""
    path: Path = pages / _path_of(page)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page["markdown"], encoding="utf-8")
    edited = (NOW - timedelta(days=page["days_ago"])).timestamp()
    os.utime(path, (edited, edited))
    return path.parent
