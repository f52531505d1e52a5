"""Which projects a passage counts for, when that is not simply its source's.

A passage that names a project counts for it. One that names none follows the nearest heading or
title that does, or else the message that opened its thread.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import passages, sources
from brain.projects.directory import Directory, matcher_of
from policies.evidence import Form
from policies.projects import About, attribute
from policies.text import sentences

_HEADING_SEPARATOR = re.compile(r" [>›] |/")
_CHUNK = 500

_PASSAGES = (
    sa.select(
        *passages.c["id", "ref", "text", "place", "about"],
        *sources.c["title", "form", "project", "opened_by", "connection_id"],
    )
    .join_from(passages, sources)
    .where(passages.c.live, sources.c.form != Form.TRANSCRIPT)
)
"""A transcript is left out: a coding agent's tools print any number of names."""
_REWRITE = passages.update().where(passages.c.id == sa.bindparam("row_id"))


def attribute_changed(tx: Transaction, known: Directory, after: int) -> None:
    """Attribute the passages that were written since a `seq`, and the replies to them."""
    if known.in_use:
        _attribute(tx, known, tx.execute(_PASSAGES.where(passages.c.seq > after)).all())


def attribute_passages(tx: Transaction, known: Directory, ids: Sequence[int]) -> None:
    """Attribute some passages again, and the replies to them."""
    _attribute(tx, known, _rows(tx, passages.c.id, ids))


def affected_by(tx: Transaction, known: Directory, changed: Collection[int]) -> list[int]:
    """The passages that count for some projects, or that may hold one of their names."""
    matcher = matcher_of(project for project in known.in_use if project.id in changed)
    texts = _PASSAGES.with_only_columns(
        *passages.c["id", "text", "place", "about"], sources.c.title
    )
    return [
        passage_id
        for passage_id, text, place, about, title in tx.execute(
            texts.order_by(passages.c.id).execution_options(yield_per=10 * _CHUNK)
        )
        if any(each in changed for each in about) or matcher.may_match(f"{text} {place} {title}")
    ]


def _attribute(tx: Transaction, known: Directory, rows: Sequence[sa.Row[Any]]) -> None:
    subjects = cache(known.matcher.subjects)
    opening = {row.ref for row in rows if row.form == Form.CHAT}
    every = {row.id: row for row in (*rows, *_rows(tx, sources.c.opened_by, opening))}.values()
    openers = {
        (row.connection_id, row.ref): row.text
        for row in _rows(tx, passages.c.ref, {row.opened_by for row in every if row.opened_by})
    }
    changes = []
    for row in every:
        context = [*_headings(row), openers.get((row.connection_id, row.opened_by), "")]
        inherited = attribute(next(filter(None, map(subjects, context)), ()), (), None)
        home = known.id_of(row.project)
        named = known.matcher.subjects(row.text, home)
        if named and row.form != Form.CHAT and not subjects(next(iter(sentences(row.text)), "")):
            # A section that names another project only after its first sentence is about both.
            named = [*named, *(inherited or _only(home))]
        if (about := attribute(named, inherited, home)) != row.about:
            changes.append({"row_id": row.id, "about": about})
    if changes:
        numbered = zip(changes, tx.advance("seq", len(changes)), strict=True)
        tx.execute(_REWRITE, [change | {"seq": seq} for change, seq in numbered])


def _only(project_id: int | None) -> About:
    return (project_id,) if project_id else ()


def _headings(row: sa.Row[Any]) -> Iterator[str]:
    """Nearest first. A chat's title is its channel's name, which is only grounds to suggest."""
    if row.form != Form.CHAT:
        for path in (row.place or "", row.title):
            yield from reversed(_HEADING_SEPARATOR.split(path))


def _rows(tx: Transaction, column: sa.Column[Any], values: Collection[Any]) -> list[sa.Row[Any]]:
    wanted = list(values)
    chunks = (wanted[start : start + _CHUNK] for start in range(0, len(wanted), _CHUNK))
    return [row for chunk in chunks for row in tx.execute(_PASSAGES.where(column.in_(chunk)))]
