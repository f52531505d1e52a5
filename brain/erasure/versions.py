"""The versions of a note: those that were edited, merged or shared from one another."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import among, links, notes
from brain.notes.queries import Link
from policies.notes import IN_PLAY, Note, State


class Versions:
    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self.parents: dict[int, set[int]] = defaultdict(set)
        self.children: dict[int, set[int]] = defaultdict(set)
        derived = sa.select(links.c.note_id, links.c.other_id).where(
            links.c.relation == Link.DERIVES
        )
        for child, parent in tx.execute(derived):
            self.parents[child].add(parent)
            self.children[parent].add(child)

    def family(
        self, ids: Iterable[int], admits: Callable[[int], bool] = lambda _: True
    ) -> set[int]:
        """These notes, with the earlier and later versions reached through admitted ones."""
        return _reach(ids, lambda n: filter(admits, self.parents[n] | self.children[n]))

    def with_later(self, ids: Iterable[int]) -> set[int]:
        return _reach(ids, self.children.__getitem__)

    def with_earlier(self, ids: Iterable[int]) -> set[int]:
        return _reach(ids, self.parents.__getitem__)

    def displaced_by(self, erased: Sequence[Note]) -> Mapping[int, State]:
        """The surviving versions whose place an erased one holds, with the state to return to."""
        gone = {note.id for note in erased}
        holders = [note.id for note in erased if note.state in IN_PLAY]
        earlier = _reach(holders, lambda n: self.parents[n] if n in gone else ()) - gone
        states = self._states(self.with_later(earlier) - gone)
        returns = {State.SUPERSEDED: State.CANON, State.WITHDRAWN: State.PENDING}
        return {
            note_id: returns[states[note_id]]
            for note_id in earlier
            if states[note_id] in returns
            and not any(states.get(later) in IN_PLAY for later in self.with_later([note_id]))
        }

    def _states(self, ids: Collection[int]) -> dict[int, State]:
        rows = self._tx.execute(sa.select(notes.c.id, notes.c.state).where(among(notes.c.id, ids)))
        return {note_id: State(state) for note_id, state in rows}


def _reach(start: Iterable[int], step: Callable[[int], Iterable[int]]) -> set[int]:
    found = reached = set(start)
    while reached := {each for note_id in reached for each in step(note_id)} - found:
        found = found | reached
    return found
