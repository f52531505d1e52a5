"""The chats and questions that the recall benchmarks share."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from brain.core import Brain
from brain.database import Database
from brain.ingest import import_feeds
from brain.search import DEFAULT_MODEL, Search
from connectors.slack.export import SlackExport
from policies.evidence import Form, Passage, PassageKind, Source, Speaker
from policies.labels import TEAM
from policies.reading import Connection, Feed

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Question:
    """`answers` are the refs of the messages that answer it, if any do."""

    text: str
    answers: frozenset[str]


@dataclass(frozen=True)
class Corpus:
    name: str
    feeds: Sequence[Feed]
    questions: Sequence[Question]

    def messages(self) -> Iterator[Passage]:
        for feed in self.feeds:
            for reading in feed.reader.read({}, {}):
                yield from reading.passages if isinstance(reading, Source) else ()

    def ingest(self, home: Path, model: str = DEFAULT_MODEL) -> Brain:
        """Import and embed, as `sayso import` does."""
        brain = open_brain(home, model)
        import_feeds(brain, self.name, self.feeds)
        brain.search.embed_pending()
        return brain


@dataclass(frozen=True)
class Listed:
    """A reader of sources that are already at hand."""

    sources: Sequence[Source]

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[Source]:
        yield from self.sources


def open_brain(home: Path, model: str = DEFAULT_MODEL) -> Brain:
    db = Database.at(home / "sayso.db")
    db.migrate()
    return Brain(db, Search(db, home / "index", model))


def core(slack: Path) -> Corpus:
    """Five Hyperledger channels, with the questions that come with them."""
    with SlackExport(slack / "hyperledger-core.zip") as export:
        return Corpus("core", _feeds(export), _questions(export, slack / "questions.jsonl"))


def other(slack: Path) -> Corpus:
    """The other Hyperledger channels that our own questions ask about."""
    with SlackExport(slack / "hyperledger-full.zip") as export:
        questions = _questions(export, DATA / "hyperledger-questions.jsonl")
        asked = {ref.split(":")[1] for question in questions for ref in question.answers}
        return Corpus("other", _feeds(export, asked), questions)


def agency() -> Corpus:
    """A small, made-up agency."""
    feeds, questions = [], []
    at = datetime(2026, 1, 5, 9, tzinfo=UTC)
    for channel in (DATA / "agency-questions.txt").read_text(encoding="utf-8").split("\n#")[1:]:
        name, _, chat = channel.partition("\n")
        days: list[Source] = []
        for day in chat.split("\n\n"):
            said: list[Passage] = []
            for line in day.splitlines():
                if line[0] in "?!":
                    answers = [str(said[-1].ref)] if line[0] == "?" else []
                    questions.append(Question(line[2:], frozenset(answers)))
                else:
                    at += timedelta(minutes=1)
                    said.append(message(name, at, *line.split(": ", 1)))
            days.append(Source(f"slack:{name}:{len(days)}", f"#{name}", Form.CHAT, said))
        feeds.append(Feed(Connection("slack", name, f"#{name}", TEAM), Listed(days)))
    return Corpus("agency", feeds, questions)


def message(channel: str, at: datetime, author: str, text: str) -> Passage:
    key = f"{at.timestamp():.6f}"
    ref = f"slack:{channel}:{key}"
    return Passage(
        text, PassageKind.MESSAGE, key, ref, author=author, speaker=Speaker.MEMBER, at=at
    )


def _feeds(export: SlackExport, only: set[str] | None = None) -> list[Feed]:
    chosen = [feed for feed in export.feeds() if not only or feed.connection.target in only]
    return [
        Feed(
            feed.connection, Listed([r for r in feed.reader.read({}, {}) if isinstance(r, Source)])
        )
        for feed in chosen
    ]


def _questions(export: SlackExport, path: Path) -> list[Question]:
    ids = {channel["name"]: key for key, channel in export.channels.items()}
    return [
        Question(
            line["question"],
            frozenset(f"slack:{ids[each['channel']]}:{each['ts']}" for each in line["answers"]),
        )
        for line in map(json.loads, path.read_text(encoding="utf-8").splitlines())
    ]
