"""What a team's answers say about how readily to ask.

Nothing is stored for this. It is read from the notes themselves, so whatever undoes an answer or
erases a note takes the lesson with it.
"""

import sqlalchemy as sa

from brain.cards.card import CardKind
from brain.db.database import Transaction
from brain.db.tables import cards, notes
from brain.detector.tuning import HALF_LIFE, Feedback, Response, Tuning
from brain.evidence.connections import StoredConnection
from policies.access import clearance_of
from policies.connectors import SLACK
from policies.labels import Provenance
from policies.notes import ONCE_CANON, State
from policies.refs import Ref

LATEST = 200
"""How many of the team's answers are taken into account."""
FADED_AFTER = 4 * HALF_LIFE

_RESPONSES = {
    State.REJECTED: Response.NO,
    State.EXPIRED: Response.IGNORED,
    **dict.fromkeys(ONCE_CANON, Response.YES),
}


def tuning_of(tx: Transaction, stored: StoredConnection) -> Tuning:
    """A channel's tuning, from prompts answered or ignored and from messages saved unasked."""
    prompted = sa.exists().where(cards.c.note_id == notes.c.id, cards.c.kind == CardKind.PROMPT)
    saved = sa.and_(notes.c.provenance == Provenance.ASSERTION, notes.c.state.in_(ONCE_CANON))
    query = (
        sa.select(*notes.c["state", "body", "origin", "audience", "created_at"])
        .add_columns(prompted.label("prompted"))
        .where(notes.c.origin.startswith(f"{SLACK.service}:"), notes.c.state.in_(_RESPONSES))
        .where(notes.c.created_at > tx.now - FADED_AFTER, prompted | saved)
    )
    rows = tx.execute(query.order_by(notes.c.id.desc()).limit(LATEST)).all()
    # Someone may decline a prompt and save the message later, so only its latest note counts.
    latest = {row.origin: row for row in reversed(rows)}
    # Private words stay out, or a prompt in the open could hint at what they were about.
    readable = clearance_of(stored.connection.audience)
    feedback = [
        Feedback(
            _RESPONSES[State(row.state)] if row.prompted else Response.SAVED,
            row.body if readable.allows(row.audience) else "",
            same_channel=Ref.parse(row.origin).parts[0] == stored.connection.target,
            age=tx.now - row.created_at,
        )
        for row in latest.values()
    ]
    return Tuning(feedback)
