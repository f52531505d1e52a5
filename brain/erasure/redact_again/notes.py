"""Redacting stored notes and their quotes."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import sqlalchemy as sa

from brain.cards import store as cards
from brain.db.database import Transaction
from brain.db.tables import citations, notes
from brain.erasure.redact_again.columns import redacted_columns, removed_from, update_row, without
from brain.jobs import kinds, queue
from brain.notes import ledger
from brain.redaction import redact, redact_json, redact_ref
from policies.commonwealth.frontmatter import join_note, note_slug, split_note
from policies.language.note_text import title_of
from policies.notes import Candidate

_OTHER_TEXT = ("reason", "author", "owner", "client")
_NOTE_IDS = frozenset({"id", "supersedes", "superseded_by", "contradicts", "relates"})
_SHORTEST_ELSEWHERE = 4
"""A shorter secret is masked only where it was found, since it may be part of any word."""


def mask_in_quotes(tx: Transaction, passage: sa.Row[Any], secrets: Sequence[str]) -> None:
    """Mask a passage's secrets in its quotes, and in the notes that cite it."""
    secrets = [secret for secret in secrets if len(secret) >= _SHORTEST_ELSEWHERE]
    for citation in tx.execute(
        citations.select().where(citations.c.passage_id == passage.id)
    ).all():
        _set_quote(tx, citation, without(citation.quote, secrets))
        note = tx.execute(notes.select().where(notes.c.id == citation.note_id)).one()
        _redact_note(tx, note, secrets)


def redact_citations(tx: Transaction, rows: Sequence[sa.Row[Any]]) -> bool:
    changed = False
    for row in rows:
        changed |= _set_quote(tx, row, redact(row.quote))
        labels = redacted_columns(row, "url", "author")
        if (ref := redact_ref(row.ref)) != row.ref:
            labels["ref"] = ref
        changed |= update_row(tx, citations, row.id, labels)
    return changed


def redact_notes(tx: Transaction, rows: Sequence[sa.Row[Any]]) -> bool:
    # Each is read afresh, because renaming one note rewrites those that name it.
    fresh = (tx.execute(notes.select().where(notes.c.id == row.id)).one() for row in rows)
    return sum(_redact_note(tx, note) for note in fresh) > 0


def _set_quote(tx: Transaction, citation: sa.Row[Any], quote: str) -> bool:
    if quote == citation.quote:
        return False
    doubtful = [word for word in citation.doubtful or () if word in quote] or None
    update_row(tx, citations, citation.id, {"quote": quote, "doubtful": doubtful})
    _update(tx, citation.note_id, {})
    return True


def _redact_note(tx: Transaction, note: sa.Row[Any], secrets: Sequence[str] = ()) -> bool:
    body = redact(without(note.body, secrets))
    secrets = [*secrets, *removed_from(note.body, body)]
    title = redact(without(note.title, [s for s in secrets if len(s) >= _SHORTEST_ELSEWHERE]))
    if body != note.body and note.title == title_of(note.body):
        title = title_of(body)  # It may have been cut short inside the secret.
    slug = note.slug if title == note.title else _slug(tx, note, title)
    stored_front, _ = split_note(note.markdown)
    front = {name: _redact_field(name, value) for name, value in stored_front.items()}
    if title != note.title:
        front |= {name: title for name, value in stored_front.items() if value == note.title}
        front["id"] = slug
    columns = redacted_columns(note, *_OTHER_TEXT)
    if (front, body) != (stored_front, note.body):
        columns |= {"title": title, "body": body, "markdown": join_note(front, body), "slug": slug}
        columns["digest"] = ledger.fingerprint(Candidate(title, body))
    if slug != note.slug:
        columns["path"] = None  # The name of an imported note's file repeats its title.
        naming = notes.c.markdown.contains(note.slug, autoescape=True)
        renamed = sa.func.replace(notes.c.markdown, note.slug, slug)
        tx.execute(notes.update().where(naming).values(markdown=renamed))
    if columns:
        _update(tx, note.id, columns)
    return bool(columns)


def _redact_field(name: str, value: Any) -> Any:
    if name == "sources" and isinstance(value, list):
        return [redact_ref(each) if isinstance(each, str) else each for each in value]
    return value if name in _NOTE_IDS else redact_json(value, str(name))


def _slug(tx: Transaction, note: sa.Row[Any], title: str) -> str:
    """The id for a new title, with the old date and ending where it has them."""
    try:
        created = date.fromisoformat(note.slug[:10])
    except ValueError:
        created = note.created_at.date()
    slug = note_slug(title, created, note.slug[-4:])
    taken = sa.select(notes.c.id).where(notes.c.slug == slug, notes.c.id != note.id)
    return f"{slug}{note.id}" if tx.execute(taken).first() else slug


def _update(tx: Transaction, note_id: int, columns: dict[str, Any]) -> None:
    ledger.update(tx, [note_id], **columns)
    cards.mark_outdated(tx, [note_id], "notes")
    queue.enqueue(tx, kinds.RECHECK_CARDS)
    queue.enqueue(tx, kinds.EMBED)
