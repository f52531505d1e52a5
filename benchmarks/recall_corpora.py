"""The chats and questions that the recall benchmarks share."""

import json
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from brain.core import Brain
from brain.db.database import Database
from brain.evidence.ingest import import_feeds
from brain.notes import capture
from brain.search import DEFAULT_MODEL, Search
from connectors.slack.export import SlackExport
from policies.access import THE_OPERATOR
from policies.evidence import Form, Passage, PassageKind, Source, Speaker
from policies.intake import Run
from policies.labels import TEAM
from policies.notes import Candidate
from policies.reader import Connection, Feed

DATA = Path(__file__).parent / "data"
KEPT_BACK_CHANNELS = frozenset(
    "blockchain-explorer cello ci-pipeline fabric-ca fabric-consensus-dev fabric-sdk-java "
    "fabric-sdk-node-dev general".split()
)
"""Nothing is fitted on these channels of the labelled chat, nor on their questions."""

_SMALL_STORES = [(1, 0)] * 6 + [
    (3, 0),
    (0, 1),
    (2, 1),
    (8, 0),
    (0, 4),
    (5, 3),
    (24, 0),
    (12, 10),
] * 2
"""How many notes, and how many days of one channel's chat."""


@dataclass(frozen=True)
class Question:
    """`answers` are the refs of the messages, or the texts of the notes, that answer it."""

    text: str
    answers: frozenset[str]
    marker: str = ""
    """What an answer must hold, when its ref names a whole source."""
    translated: str = ""
    """The same question in Dutch, German, French or Spanish."""
    near_miss: bool = False
    """Whether it has no answer, though its subject was discussed."""
    channel: str | None = None

    def answered_by(self, ref: str | None, text: str) -> bool:
        return (ref or text).endswith(tuple(self.answers)) and self.marker in text


@dataclass(frozen=True)
class Corpus:
    name: str
    feeds: Sequence[Feed]
    questions: Sequence[Question]
    notes: Sequence[str] = ()

    def messages(self) -> Iterator[Passage]:
        for feed in self.feeds:
            for source in _sources(feed):
                yield from source.passages

    def translated(self) -> list[Question]:
        return [replace(each, text=each.translated) for each in self.questions if each.translated]

    def ingest(self, home: Path, model: str = DEFAULT_MODEL) -> Brain:
        """Import and embed, as `sayso import` does."""
        brain = open_brain(home, model)
        import_feeds(brain, self.name, self.feeds)
        for note in self.notes:
            capture.save(brain, Run.save(THE_OPERATOR), Candidate("", note))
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


def labelled(slack: Path, kept_back: bool) -> Corpus:
    """One side of the labelled stretches of chat, with a question for each decision and fact."""
    stretches = {
        line["channel"]: (float(line["first"]), float(line["last"]))
        for line in _lines(slack / "labelled-stretches.jsonl")
        if (line["channel"] in KEPT_BACK_CHANNELS) == kept_back
    }
    with SlackExport(slack / "hyperledger-full.zip") as export:
        ids = {channel["name"]: key for key, channel in export.channels.items()}
        spans = {ids[name]: span for name, span in stretches.items()}
        feeds = [
            _between(feed, *spans[feed.connection.target]) for feed in _feeds(export, {*spans})
        ]
    questions = [
        Question(
            line["question"],
            frozenset({f"slack:{ids[line['channel']]}:{line['ts']}"}),
            translated=line["translated"],
        )
        for line in _lines(slack / "labels.jsonl")
        if line.get("question") and line["channel"] in stretches
    ]
    questions += [
        Question(line["question"], frozenset(), near_miss=line["near_miss"])
        for line in _lines(DATA / "unanswerable-questions.jsonl")
        if line["kept_back"] == kept_back
    ]
    return Corpus("kept-back" if kept_back else "fitted", feeds, questions)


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


def small_stores(kept_back: bool) -> Iterator[Corpus]:
    """A team's first days: a few notes, a few days of chat, or both, from one half of each.

    Besides the questions that it answers, a store is asked as many that it does not: half close
    to a note or to the agency's work, and half about what was left out of it.
    """
    draw, chat = random.Random(0), agency()
    lines = (DATA / "agency-notes.txt").read_text(encoding="utf-8").splitlines()[2:]
    all_notes = [lines[at : at + 4] for at in range(0, len(lines), 4)][kept_back::2]
    all_days = [(feed, day) for feed in chat.feeds for day in _sources(feed)][kept_back::2]
    refs = {said.ref for _, day in all_days for said in day.passages}
    asked = [question for question in chat.questions if question.answers & refs]
    asked += [Question(line[2:], frozenset(note[:1])) for note in all_notes for line in note[1:3]]
    close = [question.text for question in chat.questions if not question.answers][kept_back::2]
    for number, (note_count, day_count) in enumerate(_SMALL_STORES):
        notes, days = draw.sample(all_notes, note_count), draw.sample(all_days, day_count)
        held = {note[0] for note in notes} | {said.ref for _, day in days for said in day.passages}
        answered = [question for question in asked if question.answers & held]
        near = [note[3][2:] for note in notes] + draw.sample(close, day_count)
        far = [question.text for question in asked if question not in answered]
        unanswered = near + draw.sample(far, min(len(far), len(near)))
        yield Corpus(
            f"small-{number}",
            [
                Feed(feed.connection, Listed([day for home, day in days if home is feed]))
                for feed in chat.feeds
            ],
            answered + [Question(text, frozenset()) for text in unanswered],
            [note[0] for note in notes],
        )


def message(channel: str, at: datetime, author: str, text: str) -> Passage:
    key = f"{at.timestamp():.6f}"
    ref = f"slack:{channel}:{key}"
    return Passage(
        text, PassageKind.MESSAGE, key, ref, author=author, speaker=Speaker.MEMBER, at=at
    )


def _feeds(export: SlackExport, only: set[str] | None = None) -> list[Feed]:
    chosen = [feed for feed in export.feeds() if not only or feed.connection.target in only]
    return [Feed(feed.connection, Listed(_sources(feed))) for feed in chosen]


def _between(feed: Feed, first: float, last: float) -> Feed:
    """A feed with only the messages of one stretch of time."""
    cut = [
        replace(source, passages=said)
        for source in _sources(feed)
        if (said := [each for each in source.passages if first <= _sent(each) <= last])
    ]
    return Feed(feed.connection, Listed(cut))


def _sent(said: Passage) -> float:
    return said.at.timestamp() if said.at else 0


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _sources(feed: Feed) -> list[Source]:
    return [reading for reading in feed.reader.read({}, {}) if isinstance(reading, Source)]


def _questions(export: SlackExport, path: Path) -> list[Question]:
    ids = {channel["name"]: key for key, channel in export.channels.items()}
    return [
        Question(
            line["question"],
            frozenset(f"slack:{ids[each['channel']]}:{each['ts']}" for each in line["answers"]),
        )
        for line in _lines(path)
    ]
