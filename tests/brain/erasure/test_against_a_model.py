"""Any run of connecting, syncing, editing, forgetting, erasing and restoring, against a model.

The team's `Drive` holds a folder, `HR`, that may be connected for #leads alone. Every section and
message has a made-up word of its own, so the model need only track which words are where.
"""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import pytest
import sqlalchemy as sa
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from brain import erasure
from brain.db import backup, tables
from brain.erasure.forget import forget_notes
from brain.evidence import connections, coverage, ingest
from connectors.files import FolderReader, folder_feed
from policies.access import THE_OPERATOR, Actor, Person
from policies.labels import TEAM
from tests.brain.erasure.drive import traces
from tests.scenes import LEADS, recalled
from tests.support import ADA, BEN, channel, day, message, stored_passages, sync

ADMIN = Actor.of(Person("UADMIN", "Admin", member=True, admin=True))
AUDIENCES = {"Drive": TEAM, "HR": LEADS, "CGEN": TEAM, "GLEADS": LEADS}
FOLDERS, CHANNELS = st.sampled_from(["Drive", "HR"]), st.sampled_from(["CGEN", "GLEADS"])
PICK = st.integers(0, 99)
WORD = re.compile(r"zq\d{3}x")


@dataclass
class Model:
    """A document is a folder or channel, and a name within it."""

    upstream: dict = field(default_factory=dict)
    stored: dict = field(default_factory=dict)
    standing: dict = field(default_factory=dict)
    forgotten: dict = field(default_factory=dict)
    """Each forgotten word, and the audience that held a copy hidden from the forgetter, if any."""
    gone: set = field(default_factory=set)

    def holder(self, place):
        return "Drive" if place == "HR" and "HR" not in self.standing else place

    def audience(self, place):
        return AUDIENCES[self.holder(place)]

    def is_open(self, place):
        return self.standing.get(self.holder(place)) == "open"

    def sync(self, reader):
        for place in [reader, "HR"] if reader == "Drive" else [reader]:
            if self.is_open(place):
                self.drop(lambda document, _, place=place: document[0] == place)
                self.stored |= {
                    key: list(it) for key, it in self.upstream.items() if key[0] == place
                }
        self.drop(self._is_erased)

    def forget(self, word, actor):
        held = {self.audience(place) for (place, _), words in self.stored.items() if word in words}
        spared = next((each for each in held if not actor.clearance.allows(each)), None)
        self.forgotten[word] = None if word in self.forgotten and actor is THE_OPERATOR else spared
        self.drop(self._is_erased)

    def drop(self, which):
        self.stored = {key: [w for w in it if not which(key, w)] for key, it in self.stored.items()}

    def shown(self):
        return Counter(
            (word, self.audience(place))
            for (place, _), words in self.stored.items()
            for word in words
            if self.is_open(place)
        )

    def _is_erased(self, document, word):
        audience = self.audience(document[0])
        return word in self.gone or self.forgotten.get(word, audience) != audience


class Team(RuleBasedStateMachine):
    def __init__(self, make_brain, root):
        super().__init__()
        self.make_brain, self.brain, self.model = make_brain, make_brain("none"), Model()
        self.paths = {"Drive": root / "Drive", "HR": root / "Drive" / "HR"}
        self.numbers, self.ids, self.said = count(100), {}, {"CGEN": [], "GLEADS": []}
        self.zoe_is_erased = False
        self.paths["HR"].mkdir(parents=True)
        for path in self.paths.values():
            (path / "blank.md").touch()

    @initialize(first=FOLDERS)
    def begin(self, first):
        for folder in ("Drive", "HR", "Drive", "HR"):
            self.add_section(folder, None, 70)
        self.connect(first)
        self.sync(first)

    @rule(folder=FOLDERS)
    def connect(self, folder):
        connection = folder_feed(self.paths[folder], AUDIENCES[folder]).connection
        self.ids[folder] = connections.connect(self.brain, connection, THE_OPERATOR).id
        self.model.standing[folder] = "open"

    @rule(folder=FOLDERS)
    def sync(self, folder):
        if self.model.standing.get(folder) == "open":
            with self.brain.db.read() as tx:
                stored = connections.get(tx, self.ids[folder])
                reader = FolderReader(coverage.for_reader(tx, stored))
            assert ingest.sync(self.brain, stored, reader).failed == []
            self.model.sync(folder)

    @rule(folder=FOLDERS, erase=st.booleans())
    def disconnect_or_erase(self, folder, erase):
        if folder in self.ids and erase:
            erasure.erase(self.brain, erasure.Subject.CONNECTION, str(self.ids.pop(folder)))
            self.model.drop(lambda document, _: self.model.holder(document[0]) == folder)
            self.model.standing[folder] = "erased"
        elif folder in self.ids:
            connections.disconnect(self.brain, self.ids[folder], THE_OPERATOR)
            self.model.standing[folder] = "disconnected"

    @rule(folder=FOLDERS, pick=st.none() | PICK, width=st.integers(12, 70))
    def add_section(self, folder, pick, width):
        file = (folder, f"{next(self.numbers)}.md") if pick is None else self._file(pick)
        self.model.upstream.setdefault(file, []).append(self._word())
        self._write(file, width)

    @rule(pick=PICK, width=st.integers(12, 70))
    def delete_section(self, pick, width):
        del self.model.upstream[self._file(pick)][:1]
        self._write(self._file(pick), width)

    @rule(pick=PICK, folder=FOLDERS, then=st.none() | FOLDERS)
    def move(self, pick, folder, then):
        old, new = self._file(pick), (folder, f"{next(self.numbers)}.md")
        (self.paths[old[0]] / old[1]).rename(self.paths[folder] / new[1])
        self.model.upstream[new] = self.model.upstream.pop(old)
        self.sync(then)

    @rule(where=CHANNELS, author=st.sampled_from(["Ada", "Zoë"]))
    def say(self, where, author):
        word = self._word()
        self.said[where].append(
            message(f"Ledger {word} here", next(self.numbers), channel_id=where, author=author)
        )
        self.model.upstream.setdefault((where, author), []).append(word)
        self.model.gone |= {word} if author == "Zoë" and self.zoe_is_erased else set()
        sync(
            self.brain, channel(where, AUDIENCES[where]), [day(*self.said[where], channel_id=where)]
        )
        self.model.standing[where] = "open"
        self.model.sync(where)

    @precondition(lambda self: any(row.author == "Zoë" for row in stored_passages(self.brain)))
    @rule()
    def erase_person(self):
        erasure.erase(self.brain, erasure.Subject.PERSON, "Zoë")
        self.zoe_is_erased = True
        self.model.gone |= {
            w for (_, name), words in self.model.upstream.items() if name == "Zoë" for w in words
        }
        self.model.drop(lambda _, word: word in self.model.gone)

    @rule(pick=PICK, actor=st.sampled_from([THE_OPERATOR, ADMIN]))
    def forget(self, pick, actor):
        if rows := [row for row in self._shown() if actor.clearance.allows(row.audience)]:
            row = rows[pick % len(rows)]
            forget_notes(self.brain, [f"p{row.id}"], actor)
            self.model.forget(WORD.search(row.text)[0], actor)

    @rule()
    def restore(self):
        file = self.paths["Drive"].parent / f"{next(self.numbers)}.gz"
        backup.backup(self.brain.db, file)
        self.brain = self.make_brain("none")
        backup.restore(self.brain.db, file)

    @invariant()
    def the_store_equals_the_model(self):
        shown = Counter(
            (word, row.audience) for row in self._shown() for word in WORD.findall(row.text)
        )
        assert shown == self.model.shown()

    @invariant()
    def no_reader_sees_more_than_the_model_allows(self):
        for reader in (ADA, BEN):
            allowed = {
                word for word, audience in self.model.shown() if reader.clearance.allows(audience)
            }
            hits = recalled(self.brain, "ledger", reader.clearance)
            assert {word for hit in hits for word in WORD.findall(hit.text)} <= allowed
            assert bool(hits) == bool(allowed)

    def teardown(self):
        kept = {word for words in self.model.stored.values() for word in words}
        assert traces(self.brain, *({*self.model.forgotten, *self.model.gone} - kept)) == []

    def _shown(self):
        joined = tables.passages.join(tables.sources).join(tables.connections)
        query = sa.select(*tables.passages.c["id", "text"], tables.connections.c.audience)
        query = query.select_from(joined).where(
            tables.passages.c.live, tables.connections.c.connected
        )
        with self.brain.db.read() as tx:
            return tx.execute(query.order_by(tables.passages.c.id)).all()

    def _word(self):
        return f"zq{next(self.numbers)}x"

    def _file(self, pick):
        files = sorted(key for key in self.model.upstream if key[0] in self.paths)
        return files[pick % len(files)]

    def _write(self, file, width):
        lines = (f"The ledger has a line for {w} this month." for w in self.model.upstream[file])
        wrapped = (textwrap.fill(line, width) for line in lines)
        sections = (f"# Entry\n\nAttendees: Ana, Ben\n{text}\n\n" for text in wrapped)
        (self.paths[file[0]] / file[1]).write_text("".join(sections))


@pytest.mark.sqlite_only
def test_the_store_always_equals_the_model(make_brain, tmp_path_factory):
    run_state_machine_as_test(
        lambda: Team(make_brain, tmp_path_factory.mktemp("upstream")),
        settings=settings(max_examples=4, stateful_step_count=25),
    )
