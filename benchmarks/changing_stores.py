"""Small stores in which some facts change, and others are only mentioned again."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.recall_corpora import DATA, Listed, agency, message, open_brain
from brain.core import Brain
from brain.evidence.ingest import import_feeds
from brain.notes import capture
from brain.search import DEFAULT_MODEL
from policies.access import THE_OPERATOR
from policies.evidence import Form, Source
from policies.intake import Run
from policies.labels import TEAM
from policies.notes import Candidate
from policies.reader import Connection, Feed

_SIZES = [(2, 0), (3, 0), (3, 5), (5, 0), (5, 10), (8, 5), (8, 30), (16, 15), (24, 0), (24, 60)] * 2
"""How many facts, and how many lines of other talk."""
_CHANGED, _MENTIONED, _AS_NOTES = 0.35, 0.5, 0.25
_START = datetime(2025, 6, 2, 9, tzinfo=UTC)
_PEOPLE = ("Ada King", "Ben Ortiz", "Cy Tan")
_CHANNELS = ("general", "general", "ops")


@dataclass(frozen=True)
class Asked:
    """A question, the text that answers it today, if any, and the one that used to."""

    question: str
    current: str | None = None
    former: str | None = None


@dataclass(frozen=True)
class Store:
    said: Sequence[tuple[datetime, str]]
    notes: Sequence[tuple[datetime, str]]
    questions: Sequence[Asked]

    def ingest(self, home: Path, model: str = DEFAULT_MODEL) -> Brain:
        brain, draw = open_brain(home, model), random.Random(len(self.said))
        for at, text in self.said:
            name = draw.choice(_CHANNELS)
            said = message(name, at, draw.choice(_PEOPLE), text)
            day = Source(f"{said.ref}:day", f"#{name}", Form.CHAT, [said])
            feed = Feed(Connection("slack", name, f"#{name}", TEAM), Listed([day]))
            import_feeds(brain, "chat", [feed])
        for at, text in self.notes:
            capture.save(brain, Run.save(THE_OPERATOR), Candidate("", text, created=at.date()))
        brain.search.embed_pending()
        return brain


def changing_stores(kept_back: bool) -> Iterator[Store]:
    """Each is asked about its facts, something close to each, and some that it lacks."""
    draw = random.Random(1)
    notes, changes = (_groups(name, size) for name, size in (("notes", 4), ("changes", 2)))
    facts = [(*note, *later) for note, later in zip(notes, changes, strict=True)][kept_back::2]
    talk = [said.text for said in agency().messages() if len(said.text) < 45]
    for size, chatter in _SIZES:
        as_notes = draw.random() < _AS_NOTES
        stated, said, asked = [], [], []
        chosen = draw.sample(facts, size)
        for fact, *questions, near_miss, change, mention in chosen:
            first = _START + timedelta(draw.uniform(0, 200))
            stated.append((first, fact))
            changed = draw.random() < _CHANGED
            if changed:
                stated.append((first + timedelta(draw.uniform(2, 250)), change))
            if draw.random() < _MENTIONED:
                said.append((first + timedelta(draw.uniform(0, 250)), mention))
            answers = (change, fact) if changed else (fact,)
            asked += [Asked(question, *answers) for question in questions] + [Asked(near_miss)]
        lacked = [fact for fact in facts if fact not in chosen]
        asked += [Asked(fact[1]) for fact in draw.sample(lacked, min(len(lacked), size))]
        said += [
            (_START + timedelta(draw.uniform(0, 450)), line) for line in draw.sample(talk, chatter)
        ]
        yield Store(said, stated, asked) if as_notes else Store(said + stated, [], asked)


def _groups(name: str, size: int) -> list[list[str]]:
    text = (DATA / f"agency-{name}.txt").read_text(encoding="utf-8")
    lines = [line[2:] if line[0] in "?!>=" else line for line in text.splitlines()[2:]]
    return [lines[at : at + size] for at in range(0, len(lines), size)]
