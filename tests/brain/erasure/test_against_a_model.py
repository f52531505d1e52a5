"""Any run of connecting, syncing, editing, forgetting, erasing and restoring, against a model.

The team's `Drive` is a folder, a Notion tree or all of Productive. It holds a part, `HR`, that may
be connected for #leads alone. Every section, message and note has a made-up word of its own, so the
model need only track which words are where.
"""

import random
import re
import textwrap
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import pytest
import sqlalchemy as sa

from brain import erasure
from brain.db import backup, tables
from brain.erasure import exclusions
from brain.erasure.forget import forget_notes
from brain.evidence import connections, coverage, ingest
from brain.notes import revise
from policies.access import THE_OPERATOR, Actor, Person
from policies.connectors import connector_named
from policies.labels import TEAM
from policies.reader import ConnectionPart
from sayso.sandbox.notion import NotionSandbox
from sayso.sandbox.productive import ProductiveSandbox
from tests.brain.erasure.drive import traces
from tests.brain.evidence.places import Folders, Notion, Productive
from tests.scenes import LEADS, recalled
from tests.support import (
    ADA,
    BEN,
    all_notes,
    channel,
    day,
    message,
    remember,
    stored_passages,
    sync,
)

ADMIN = Actor.of(Person("UADMIN", "Admin", member=True, admin=True))
AUDIENCES = {"Drive": TEAM, "HR": LEADS, "CGEN": TEAM, "GLEADS": LEADS}
ACTORS = THE_OPERATOR, ADMIN
FOLDERS = "Drive", "HR"
SEEDS = (3,)
"""Raise it to search further after a change to erasure or overlap."""
WORD = re.compile(r"zq\d{3}x")
LINE = "The ledger has a line for {} this month."


@dataclass
class ModelNote:
    id: int
    audience: object
    words: list
    """One for each of its versions, the oldest first."""


@dataclass
class Model:
    """A document is a folder or channel, and a name within it."""

    reads_alone: bool
    """Whether `Drive` leaves `HR` to its own connection, as a folder does once it was erased."""
    upstream: dict = field(default_factory=dict)
    stored: dict = field(default_factory=dict)
    standing: dict = field(default_factory=dict)
    forgotten: dict = field(default_factory=dict)
    """Each forgotten word, and the audience that held a copy hidden from the forgetter, if any."""
    gone: set = field(default_factory=set)
    withheld: set = field(default_factory=set)
    notes: list = field(default_factory=list)
    forgotten_in_notes: set = field(default_factory=set)

    def holder(self, place):
        return "Drive" if place == "HR" and "HR" not in self.standing else place

    def audience(self, place):
        return AUDIENCES[self.holder(place)]

    def is_open(self, place):
        return self.standing.get(self.holder(place)) == "open"

    def sync(self, reader):
        reads_both = reader == "Drive" and not (self.reads_alone and "HR" in self.standing)
        for place in [reader, "HR"] if reads_both else [reader]:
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

    def forget_note(self, note, actor):
        self.notes.remove(note)
        self.forgotten_in_notes.update(note.words)
        for word in note.words:
            places = (place for (place, _), words in self.stored.items() if word in words)
            if any(actor.clearance.allows(self.audience(place)) for place in places):
                self.forget(word, actor)

    def erased_everywhere(self):
        kept = [*self.stored.values(), *(note.words for note in self.notes)]
        return {*self.forgotten, *self.gone, *self.forgotten_in_notes}.difference(*kept)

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
        hidden = word in self.gone or document in self.withheld
        return hidden or self.forgotten.get(word, audience) != audience


class Team:
    """Each public method is a step: it acts on the store, and then on the model."""

    def __init__(self, make_brain, clock, service, upstream, scratch, seed):
        self.make_brain, self.brain, self.clock = make_brain, make_brain("none"), clock
        self.upstream, self.scratch, self.pick = upstream, scratch, random.Random(seed).choice
        self.model = Model(reads_alone=connector_named(service).reads_alone)
        self.places, self.items = {"Drive": upstream.outer, "HR": upstream.inner}, {}
        self.numbers, self.ids, self.said = count(100), {}, {"CGEN": [], "GLEADS": []}
        self.zoe_is_erased = False
        for folder in FOLDERS * 2:
            self.add_file(folder)

    def connect(self):
        closed = [each for each in FOLDERS if not self._is_open(each)]
        folder = self.pick(closed or FOLDERS)
        connection = self.upstream.connection(self.places[folder], AUDIENCES[folder])
        self.ids[folder] = connections.connect(self.brain, connection, THE_OPERATOR).id
        was_erased = self.model.standing.get(folder) == "erased"
        self.model.standing[folder] = "open"
        if was_erased:
            self.sync(folder)  # The connection around it has no reason to look again.

    def sync(self, folder=None):
        if self._is_open(folder := folder or self.pick(FOLDERS)):
            self.clock.advance(minutes=2)
            with self.brain.db.read() as tx:
                stored = connections.get(tx, self.ids[folder])
                reader = self.upstream.reader(coverage.for_reader(tx, stored))
            assert ingest.sync(self.brain, stored, reader).failed == []
            self.model.sync(folder)

    def disconnect(self):
        if (folder := self.pick(FOLDERS)) in self.ids:
            connections.disconnect(self.brain, self.ids[folder], THE_OPERATOR)
            self.model.standing[folder] = "disconnected"

    def erase_connection(self):
        if (folder := self.pick(FOLDERS)) in self.ids:
            erasure.erase(self.brain, erasure.Subject.CONNECTION, str(self.ids.pop(folder)))
            self.model.drop(lambda document, _: self.model.holder(document[0]) == folder)
            self.model.standing[folder] = "erased"
            self.model.reads_alone |= folder == "HR" and isinstance(self.upstream, Folders)

    def add_file(self, folder=None):
        file = folder or self.pick(FOLDERS), str(next(self.numbers))
        self.items[file[1]] = self.upstream.add(self.places[file[0]], file[1])
        self.model.upstream[file] = [self._word(), self._word()]
        self._write(file)

    def add_section(self):
        self.model.upstream[file := self.pick(self._files())].append(self._word())
        self._write(file)

    def delete_section(self):
        del self.model.upstream[file := self.pick(self._files())][:1]
        self._write(file)

    def move(self):
        """A file is renamed too. The syncs around it spare the model knowing who has seen what."""
        if not self._is_open("Drive"):
            return
        old, folder, model = self.pick(self._files()), self.pick(FOLDERS), self.model
        new, item = (folder, old[1]), self.items[old[1]]
        self.sync("Drive")
        self.sync("HR")
        if self.pick([True, False]):
            self._write(old)
        if isinstance(self.upstream, Folders):
            self.items[old[1]] = item.rename(self.places[folder] / f"{next(self.numbers)}.md")
            model.stored[old[0], self._word()] = model.stored.pop(old, [])  # Until it is missed.
        else:
            self.upstream.move(item, self.places[folder])
            model.stored[new] = model.stored.pop(old, [])
            if model.standing.get(model.holder(folder)) == "erased":
                del model.stored[new]
        model.upstream[new] = model.upstream.pop(old)
        if (old[0], folder) == ("HR", "Drive") and "HR" in model.standing:
            model.withheld.add(new)
        for each in self.pick([FOLDERS, FOLDERS[::-1]]):
            self.sync(each)

    def include(self):
        withheld = sorted(self.model.withheld.intersection(self.model.upstream))
        if withheld and "Drive" in self.ids:
            self.model.withheld.remove(file := self.pick(withheld))
            ref = self.upstream.ref(self.items[file[1]])
            part = ConnectionPart(ref, ref)
            exclusions.include(self.brain, self.ids["Drive"], [part], THE_OPERATOR)

    def say(self):
        where, author, word = self.pick([*self.said]), self.pick(["Ada", "Zoë"]), self._word()
        said = message(f"Ledger {word} here", next(self.numbers), channel_id=where, author=author)
        self.said[where].append(said)
        self.model.upstream.setdefault((where, author), []).append(word)
        self.model.gone |= {word} if author == "Zoë" and self.zoe_is_erased else set()
        history = day(*self.said[where], channel_id=where)
        sync(self.brain, channel(where, AUDIENCES[where]), [history])
        self.model.standing[where] = "open"
        self.model.sync(where)

    def erase_person(self):
        if any(row.author == "Zoë" for row in stored_passages(self.brain)):
            erasure.erase(self.brain, erasure.Subject.PERSON, "Zoë")
            self.zoe_is_erased = True
            self.model.gone.update(*(self.model.upstream.get((c, "Zoë"), ()) for c in self.said))
            self.model.drop(lambda _, word: word in self.model.gone)

    def forget_passage(self):
        actor, worded = self.pick(ACTORS), [row for row in self._shown() if WORD.search(row.text)]
        if rows := [row for row in worded if actor.clearance.allows(row.audience)]:
            row = self.pick(rows)
            forget_notes(self.brain, [f"p{row.id}"], actor)
            self.model.forget(WORD.search(row.text)[0], actor)

    def save_note(self):
        """In new words, or in those of a section."""
        written = {word for file in self._files() for word in self.model.upstream[file]}
        unsaved = sorted(written.difference(*(note.words for note in self.model.notes)))
        word, audience = self.pick([*unsaved, self._word()]), self.pick([TEAM, LEADS])
        note = remember(self.brain, LINE.format(word), ADA, audience)
        self.model.notes.append(ModelNote(note.id, audience, [word]))

    def edit_note(self):
        if self.model.notes:
            note, word = self.pick(self.model.notes), self._word()
            note.id = revise.edit(self.brain, note.id, ADA, text=LINE.format(word)).note.id
            note.words.append(word)

    def forget_note(self):
        actor = self.pick(ACTORS)
        if notes := [note for note in self.model.notes if actor.clearance.allows(note.audience)]:
            note = self.pick(notes)
            forget_notes(self.brain, [note.id], actor)
            self.model.forget_note(note, actor)

    def restore(self):
        backup.backup(self.brain.db, self.scratch / "backup.gz")
        self.brain = self.make_brain("none")
        backup.restore(self.brain.db, self.scratch / "backup.gz")

    def check_the_store(self):
        shown = [(word, row.audience) for row in self._shown() for word in WORD.findall(row.text)]
        assert Counter(shown) == self.model.shown()
        saved = [note for note in all_notes(self.brain) if note.owner_id]
        assert {(WORD.search(n.body)[0], n.labels.audience, n.state) for n in saved} == {
            (word, note.audience, "canon" if word == note.words[-1] else "superseded")
            for note in self.model.notes
            for word in note.words
        }

    def check_a_reader(self):
        clearance = self.pick([ADA, BEN]).clearance
        held = [*self.model.shown(), *((n.words[-1], n.audience) for n in self.model.notes)]
        allowed = {word for word, audience in held if clearance.allows(audience)}
        hits = recalled(self.brain, "ledger", clearance)
        assert {word for hit in hits for word in WORD.findall(hit.text)} <= allowed
        assert bool(hits) == bool(allowed)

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

    def _is_open(self, folder):
        return self.model.standing.get(folder) == "open"

    def _files(self):
        return sorted(key for key in self.model.upstream if key[0] in FOLDERS)

    def _write(self, file):
        width = self.pick(range(12, 70))
        wrapped = (textwrap.fill(LINE.format(word), width) for word in self.model.upstream[file])
        sections = (f"# Entry\n\nAttendees: Ana, Ben\n{text}\n\n" for text in wrapped)
        self.upstream.write(self.items[file[1]], "".join(sections))


STEPS = [
    *[Team.sync] * 4,
    *[Team.connect, Team.move] * 3,
    *[Team.save_note, Team.forget_passage, Team.say] * 2,
    *(Team.disconnect, Team.erase_connection, Team.erase_person, Team.include),
    *(Team.add_file, Team.add_section, Team.delete_section, Team.edit_note, Team.forget_note),
]


@pytest.fixture
def upstream(service, clock, tmp_path):
    if service == "folder":
        yield Folders(tmp_path)
    elif service == "notion":
        with NotionSandbox(clock) as sandbox:
            yield Notion(sandbox)
    else:
        with ProductiveSandbox(clock) as sandbox:
            yield Productive(sandbox, clock)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("service", ["folder", "notion", "productive"])
@pytest.mark.parametrize("seed", SEEDS)
def test_the_store_always_equals_the_model(make_brain, clock, service, upstream, tmp_path, seed):
    team, steps = Team(make_brain, clock, service, upstream, tmp_path, seed), [*STEPS * 2]
    steps += [Team.restore] if service == "folder" else []
    # Shuffling takes every step in every run, which a few runs of free draws would not.
    random.Random(seed).shuffle(steps)

    for step in [Team.connect, *steps]:
        print(step.__name__, team.model.standing)
        step(team)
        team.check_the_store()
        team.check_a_reader()

    assert traces(team.brain, *team.model.erased_everywhere()) == []
