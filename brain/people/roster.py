"""Who is who according to the last Slack export, for when there is no Slack to ask."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa

from brain.db.database import Database
from brain.db.tables import people
from brain.db.tombstones import TombstoneSet
from policies.access import Person


@dataclass(frozen=True)
class Roster:
    db: Database

    def person(self, person_id: str) -> Person:
        with self.db.read() as tx:
            row = tx.execute(sa.select(people).where(people.c.id == person_id)).first()
        if row is None:
            return Person(person_id, person_id, member=False)
        return Person(row.id, row.name, row.member, frozenset(row.channels), row.admin)

    def update(self, listed: Iterable[Person], as_of: date) -> None:
        """An older export never gives back access that a newer one took away."""
        rows: list[dict[str, Any]] = [
            {
                "id": each.id,
                "name": each.name,
                "member": each.member,
                "admin": each.admin,
                "channels": [*each.channels],
            }
            for each in listed
        ]
        with self.db.write() as tx:
            erased = TombstoneSet.load(tx)
            if not (rows := [row for row in rows if not erased.holds("person", row["id"])]):
                return
            insert = tx.upsert(people).values(as_of=as_of)
            newer = {
                name: insert.excluded[name]
                for name in ("name", "member", "admin", "channels", "as_of")
            }
            older = people.c.as_of <= as_of
            tx.execute(
                insert.on_conflict_do_update(index_elements=["id"], set_=newer, where=older), rows
            )
