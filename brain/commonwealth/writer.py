"""Writing a brain: canon and its history, each note with its present status."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

import sqlalchemy as sa

from brain.commonwealth import folder
from brain.core import Brain
from brain.db import tables, tombstones
from brain.db.database import Transaction
from brain.notes.queries import select_notes
from policies.access import OPERATOR, Clearance
from policies.commonwealth.validation import (
    STAGING,
    amended,
    homes,
    origin_of,
    read_note,
    status_of,
)
from policies.errors import SaysoError
from policies.notes import ONCE_CANON, Note, State
from policies.reader import Failed

ACCOUNTS = ".commonwealth/sayso-accounts.json"

_NOTE = tables.notes.c


@dataclass(frozen=True, slots=True)
class Exported:
    """What an export did. `removed` counts files of an earlier export that no longer belong."""

    notes: int
    staged: int
    removed: int
    omitted: dict[str, int]
    failed: list[Failed]


def export_brain(brain: Brain, root: Path, clearance: Clearance) -> Exported:
    """Write the notes that the clearance allows, in place of any earlier export to this folder."""
    root = root.expanduser().resolve()
    if root.is_file():
        raise SaysoError(f"{root} is a file. Give a folder to export to.")
    with brain.db.read() as tx:
        selection = _Selection(tx, clearance)
        files = dict(selection.files())
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    removed, failed = folder.write_notes(root, files | {ACCOUNTS: selection.accounts()})
    written = files.keys() - {each.item for each in failed}
    staged = sum(path.startswith(f"{STAGING}/") for path in written)
    return Exported(len(written) - staged, staged, removed, dict(selection.omitted), failed)


class _Selection:
    """The notes to export. A pending note is included only if it came from `staging/`."""

    def __init__(self, tx: Transaction, clearance: Clearance) -> None:
        self._tx, self._clearance = tx, clearance
        self.omitted: Counter[str] = Counter()
        self._paths = dict(tx.execute(sa.select(_NOTE.slug, _NOTE.path)).all())
        log = tables.log.c
        moves = sa.select(log.note_id).where(log.before != log.after)
        self._moved = set(tx.execute(moves).scalars())
        staged = sa.and_(_NOTE.state == State.PENDING, _NOTE.path.is_not(None))
        held = select_notes(tx, OPERATOR, sa.or_(_NOTE.state.in_(ONCE_CANON), staged))
        allowed = [
            self._with_current_state(note)
            for note in held
            if clearance.allows(note.labels.audience)
        ]
        self._successors = {
            older.slug: note.slug
            for note in allowed
            if note.state in ONCE_CANON
            for older in note.supersedes
        }
        self._notes = {note.slug: note for note in allowed if self._can_state_status(note)}
        self.omitted.update(narrower_audience=len(held) - len(allowed))
        self.omitted.update(no_longer_current=len(allowed) - len(self._notes))
        self.omitted = +self.omitted

    def files(self) -> Iterator[tuple[str, str]]:
        """Each note's path and bytes. Some file systems take two cases of a name for one."""
        taken: set[str] = set()
        for note in self._notes.values():
            top = PurePosixPath(STAGING if note.state is State.PENDING else "")
            paths = (str(top / home) for home in homes(note, self._paths[note.slug]))
            path = next(path for path in paths if path.casefold() not in taken)
            taken.add(path.casefold())
            yield path, amended(note.markdown, self._changes(note), partial(self._hides, note))

    def accounts(self) -> str:
        """Who said, reworded, saved and approved each note, which its own bytes cannot say."""
        accounts = {slug: note.account.as_json() for slug, note in self._notes.items()}
        return json.dumps(accounts, indent=2, sort_keys=True, ensure_ascii=False) + "\n"

    def _with_current_state(self, note: Note) -> Note:
        """End a note whose last day has passed, in case no service has run since then."""
        over = note.state is State.CANON and note.is_over(self._tx.now.date())
        return replace(note, state=State.ENDED) if over else note

    def _can_state_status(self, note: Note) -> bool:
        """A retired note whose file could not say so would come back as current."""
        retired = note.state in (State.SUPERSEDED, State.ENDED)
        return (
            not retired
            or bool(status_of(note.kind, note.state))
            or self._unchanged_since_import(note)
        )

    def _unchanged_since_import(self, note: Note) -> bool:
        """Whether nothing has happened to it, so that its bytes still read as its state."""
        path = self._paths[note.slug]
        if path is None or note.id in self._moved:
            return False
        if note.state in (State.PENDING, State.CANON):
            return True
        file, replaced = (
            read_note(PurePosixPath(path), note.markdown),
            note.slug in self._successors,
        )
        return file.state(note.created_at.date(), replaced=replaced) is note.state

    def _changes(self, note: Note) -> dict[str, str]:
        """An outsider's claim says whose it is, and is never an accepted decision."""
        changes = self._status(note)
        if note.claimed_by and not self._unchanged_since_import(note):
            changes["claimed_by"] = note.claimed_by
            changes |= {"status": "proposed"} if changes.get("status") == "accepted" else {}
        return changes

    def _status(self, note: Note) -> dict[str, str]:
        status = status_of(note.kind, note.state)
        if status is None or self._unchanged_since_import(note):
            return {}
        successor = self._successors.get(note.slug, "")
        if note.state is State.SUPERSEDED and successor in self._notes:
            return {"status": status, "superseded_by": successor}
        return {"status": status}

    def _hides(self, note: Note, link: str) -> bool:
        """Whether to remove a link, since an id reveals a title and a ref a channel (rule 7)."""
        if link in self._paths:
            return link not in self._notes
        cited = [citation for citation in note.citations if citation.ref == link]
        if cited:
            return not any(self._clearance.allows(each.labels.audience) for each in cited)
        return tombstones.exists(self._tx, ("origin", origin_of(link)))
