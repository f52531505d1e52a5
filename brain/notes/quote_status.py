"""What happens to notes when the evidence that they cite is edited, deleted or made private."""

from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tombstones
from brain.db.database import Transaction
from brain.db.tables import among, citations, notes, passages
from brain.jobs import kinds, maintenance, queue
from brain.notes import ledger
from brain.notes.queries import Link, linked_ids
from brain.notes.reassess import erase_notes, reassess
from brain.redaction import redact
from policies.actions import Action
from policies.derivation import narrowest
from policies.evidence import TEXT_KEY
from policies.labels import Audience
from policies.notes import ONCE_CANON, QuoteStatus, State

RESTS_ON = sa.or_(citations.c.basis, citations.c.ref == notes.c.origin)
"""The citations that a note depends on: its basis, and the message whose words it holds."""


def citing(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    """The citations of the passages that meet a condition."""
    by_id = citations.c.passage_id.in_(sa.select(passages.c.id).where(condition))
    by_ref = citations.c.ref.in_(sa.select(passages.c.ref).where(condition))
    return sa.or_(by_id, sa.and_(citations.c.passage_id.is_(None), by_ref))


def recheck(brain: Brain, tx: Transaction, source_id: int, rewritten: bool) -> None:
    """Check every quote from a source against what it says now.

    A section is known by its text, so an edit makes a new passage. Its quotes follow it there;
    if they are nowhere, that is an edit when something was `rewritten`, and otherwise a deletion.
    """
    in_source = passages.c.source_id == source_id
    quoted = tx.execute(
        sa.select(citations).where(citing(in_source), citations.c.quote != "")
    ).all()
    if not quoted:
        return
    rows = tx.execute(sa.select(passages).where(in_source)).all()
    by_id, by_ref = {row.id: row for row in rows}, {row.ref: row for row in rows}
    statuses = {}
    for citation in quoted:
        passage = by_id.get(citation.passage_id) or by_ref[citation.ref]
        section = passage.key.startswith(TEXT_KEY)
        places = [passage, *rows] if section else [passage]
        holder = next((row for row in places if row.live and citation.quote in row.text), None)
        if holder and holder.id != citation.passage_id:
            moved = citations.update().where(citations.c.id == citation.id)
            tx.execute(moved.values(passage_id=holder.id))
        edited = passage.live or (section and rewritten)
        status = (
            QuoteStatus.INTACT if holder else QuoteStatus.EDITED if edited else QuoteStatus.DELETED
        )
        if status != citation.standing:
            statuses[citation.id] = status
    set_quote_status(brain, tx, statuses)


def message_changed(brain: Brain, ref: str, text: str | None) -> None:
    """A message outside every connection was edited, or deleted if `text` is None."""
    text = text and redact(text)
    with brain.db.write() as tx:
        query = sa.select(citations).where(citations.c.ref == ref, citations.c.quote != "")
        changed = [row.id for row in tx.execute(query) if row.quote not in (text or "")]
        set_quote_status(
            brain, tx, dict.fromkeys(changed, QuoteStatus.EDITED if text else QuoteStatus.DELETED)
        )


def set_quote_status(brain: Brain, tx: Transaction, statuses: Mapping[int, QuoteStatus]) -> None:
    """Set statuses by citation id. Withdraw what rested on a deleted quote, and flag the rest."""
    if deleted := [each for each, status in statuses.items() if status is QuoteStatus.DELETED]:
        withdraw(brain, tx, among(citations.c.id, deleted))
        maintenance.scrub_soon(tx)
        queue.enqueue(tx, kinds.RECHECK_CARDS)
    mark(brain, tx, statuses)


def mark(brain: Brain, tx: Transaction, statuses: Mapping[int, QuoteStatus]) -> None:
    """Set statuses by citation id, and flag the notes."""
    if not statuses:
        return
    for citation_id, status in statuses.items():
        emptied = {"quote": "", "doubtful": None} if status is QuoteStatus.DELETED else {}
        update = citations.update().where(citations.c.id == citation_id)
        tx.execute(update.values(standing=status, **emptied))
    left = _notes(tx, among(citations.c.id, statuses))
    for note in left:
        lost_support = statuses[note.citation_id] is not QuoteStatus.INTACT and not note.corrected
        if note.state == State.CANON and lost_support:
            payload = kinds.OwnerQuestion(note.id, "evidence")
            queue.enqueue(tx, kinds.TELL_OWNER, f"evidence:{note.citation_id}", payload, once=True)
    reassess(brain, tx, {note.id for note in left})
    ledger.refresh_cards(tx, {note.id for note in left})


def withdraw(brain: Brain, tx: Transaction, cited: sa.ColumnElement[bool]) -> None:
    """Erase the unapproved notes that rest on these citations, since they repeat the evidence."""
    unapproved = _notes(tx, cited, RESTS_ON, notes.c.state.not_in(ONCE_CANON))
    rejected = [note for note in unapproved if note.state == State.REJECTED]
    tombstones.add(tx, [("origin", note.origin) for note in rejected if note.origin])
    erase_notes(brain, ledger.Change(tx, Action.WITHDRAW), {note.id for note in unapproved})


def narrow(
    brain: Brain,
    tx: Transaction,
    cited: sa.ColumnElement[bool],
    audience: Audience,
    saved_there: Collection[sa.Row[Any]] = (),
) -> None:
    """Evidence has a new audience. Notes that came from it follow, but only ever narrower."""
    tx.execute(citations.update().where(cited).values(audience=audience))
    affected = {note.id for note in _notes(tx, cited)}
    for note in {row.id: row for row in [*_notes(tx, cited, RESTS_ON), *saved_there]}.values():
        if (narrower := narrowest(note.audience, audience)) != note.audience:
            ledger.update(tx, [note.id], audience=narrower)
            affected.add(note.id)
    reassess(brain, tx, affected | linked_ids(tx, affected, Link.CONFLICTS))
    ledger.refresh_cards(tx, affected)


def _notes(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> list[sa.Row[Any]]:
    quote = citations.c.id.label("citation_id"), citations.c.corrected
    columns = (*notes.c["id", "state", "audience", "origin"], *quote)
    return list(tx.execute(sa.select(*columns).join_from(citations, notes).where(*conditions)))
