"""How erasure reaches each table. A test fails for a table that is not listed here."""

from collections.abc import Collection
from dataclasses import dataclass

from brain.db import tables
from brain.db.database import Transaction


@dataclass(frozen=True, slots=True)
class Dependent:
    """A table whose rows are deleted with the note, passage or person that a column names.

    A passage's rows also go when words are masked in it.
    """

    note: str | None = None
    passage: str | None = None
    person: str | None = None


@dataclass(frozen=True, slots=True)
class Handled:
    """A table that this package changes by rules of its own."""

    how: str


@dataclass(frozen=True, slots=True)
class Wordless:
    """A table that holds nobody's words or name, and nothing learned from them."""

    holds: str


TABLES: dict[str, Dependent | Handled | Wordless] = {
    "actors": Dependent(person="id"),
    "boundaries": Wordless("Fingerprints of places."),
    "cards": Handled("It holds ids. A row stays until its message in Slack is taken down."),
    "citations": Handled("Deleted with its note. The quote follows its passage."),
    "connections": Handled("Deleted when it is erased, or when it was one person's alone."),
    "counters": Wordless("Numbers."),
    "jobs": Handled("A job that carries the words or the person is dropped."),
    "kv": Wordless("Ids and times."),
    "links": Dependent(note="note_id"),
    "log": Wordless("Ids, actions and times."),
    "notes": Handled("Deleted."),
    "passages": Handled("Emptied or masked. Its conversation loses all its search text."),
    "people": Dependent(person="id"),
    "project_channels": Handled("Deleted with its project."),
    "projects": Handled("Deleted when it is erased. An erased person is no longer its lead."),
    "questions": Handled("Deleted with its asker, project or channel. Forgotten words are masked."),
    "runs": Handled("It loses an erased connection's name."),
    "sightings": Wordless("Fingerprints of places."),
    "sources": Handled("Its title is masked. With its last passage go its title and path."),
    "tokens": Dependent(person="person_id"),
    "tombstones": Wordless("Fingerprints."),
    "vectors": Handled("The scrub drops those of texts that are gone."),
}


def delete_dependent_rows(
    tx: Transaction,
    notes: Collection[int] = (),
    passages: Collection[int] = (),
    people: Collection[str] = (),
) -> None:
    for name, reach in TABLES.items():
        if isinstance(reach, Dependent):
            table = tables.metadata.tables[name]
            named = (reach.note, notes), (reach.passage, passages), (reach.person, people)
            for column, ids in named:
                if column and ids:
                    tx.execute(table.delete().where(tables.among(table.c[column], ids)))
