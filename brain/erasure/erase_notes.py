"""Which notes go with a person, a project or a connection."""

from collections.abc import Collection

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import among, citations, notes
from brain.erasure.erase_plan import EraseScope
from brain.erasure.versions import Versions
from brain.notes import quote_status
from brain.notes.queries import load_notes
from policies.access import OPERATOR
from policies.erasure.phrases import repeats
from policies.gate import without_pins
from policies.notes import ONCE_CANON, Note

_FIRST = citations.alias("first")
_IS_FIRST = citations.c.id == (
    sa.select(sa.func.min(_FIRST.c.id)).where(_FIRST.c.note_id == notes.c.id).scalar_subquery()
)


def notes_in(
    tx: Transaction, scope: EraseScope, quotes: Collection[int], versions: Versions
) -> list[Note]:
    """The subject's own notes, those that rest on these quotes, and the versions that go too."""
    columns = *notes.c["id", "body", "state"], citations.c.quote, _IS_FIRST.label("first")
    cited = sa.select(*columns).join_from(notes, citations)
    resting = tx.execute(cited.where(among(citations.c.id, quotes), quote_status.RESTS_ON)).all()
    own = set(tx.execute(sa.select(notes.c.id).where(scope.notes)).scalars())
    if scope.is_person:
        # A colleague's approved note stays if their words were only the conversation around it.
        said = (
            n
            for n in resting
            if n.first or n.state not in ONCE_CANON or repeats(without_pins(n.body), n.quote)
        )
        ids = _with_versions_of_own(own | {note.id for note in said}, versions)
    elif scope.project:
        others = notes.c.project != scope.project.name, notes.c.state.in_(ONCE_CANON)
        elsewhere = set(tx.execute(sa.select(notes.c.id).where(*others)).scalars())
        found = own | {note.id for note in resting} - elsewhere
        ids = versions.family(found, lambda note_id: note_id not in elsewhere)
    else:
        ids = versions.family(own | {note.id for note in resting})
    return load_notes(tx, sorted(ids), OPERATOR)


def _with_versions_of_own(theirs: set[int], versions: Versions) -> set[int]:
    """Add others' edits of what they first wrote. Their edit of a colleague's note goes alone."""
    return theirs | {
        later
        for later in versions.with_later(theirs)
        if all(
            each in theirs for each in versions.with_earlier([later]) if not versions.parents[each]
        )
    }
