"""Reading notes. Every read takes a clearance, and what it hides leaves no trace (rule 7)."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import (
    citations,
    connections,
    links,
    notes,
    passages,
    readable_notes,
    sources,
)
from brain.notes.accounts import accounts_of, logs_of
from policies.access import Clearance
from policies.account import Account
from policies.actions import Action
from policies.errors import NotFoundError
from policies.evidence import Speaker
from policies.labels import Intake, Labels, Provenance
from policies.log import LogLine
from policies.notes import WAITING, Citation, Kind, Note, QuoteStatus, State, Verdict
from policies.notes import Link as Link

_NOTE_COLUMNS = [each.name for each in fields(Note) if each.name in notes.c]
_CHUNK = 500


def made_in(channel: str) -> sa.ColumnElement[bool]:
    """The notes that came from a conversation."""
    return sa.cast(notes.c.channels, sa.Text).contains(f'"{channel}"', autoescape=True)


def disputing() -> sa.ColumnElement[bool]:
    """The notes that were flagged as disagreeing with an older one."""
    return notes.c.id.in_(sa.select(links.c.note_id).where(links.c.relation == Link.CONFLICTS))


def load_notes(tx: Transaction, note_ids: Sequence[int], clearance: Clearance) -> list[Note]:
    """The notes with these ids that the clearance allows, in the order given."""
    found: dict[int, Note] = {}
    for start in range(0, len(note_ids), _CHUNK):
        found |= _load(tx, note_ids[start : start + _CHUNK], clearance)
    return [found[note_id] for note_id in note_ids if note_id in found]


def get_note(tx: Transaction, id_or_slug: int | str, clearance: Clearance) -> Note:
    """One note, by its id or its slug."""
    column = notes.c.id if isinstance(id_or_slug, int) else notes.c.slug
    found = select_notes(tx, clearance, column == id_or_slug)
    if not found:
        raise NotFoundError("There is no such note.")
    return found[0]


def select_notes(
    tx: Transaction,
    clearance: Clearance,
    *conditions: sa.ColumnElement[bool],
    order: Sequence[Any] = (notes.c.id,),
    limit: int | None = None,
) -> list[Note]:
    query = sa.select(notes.c.id).where(readable_notes(clearance), *conditions)
    return load_notes(
        tx, tx.execute(query.order_by(*order).limit(limit)).scalars().all(), clearance
    )


def successor_of(tx: Transaction, note_id: int, clearance: Clearance) -> Note | None:
    """The note that took this one's place."""
    newer = sa.select(links.c.note_id).where(
        links.c.other_id == note_id, links.c.relation == Link.SUPERSEDES
    )
    kept = notes.c.state != State.WITHDRAWN
    found = select_notes(tx, clearance, notes.c.id.in_(newer), kept, order=[notes.c.id.desc()])
    return found[0] if found else None


def linked_ids(tx: Transaction, note_ids: Collection[int], relation: Link) -> set[int]:
    """The ids of the notes at the other end of these notes' links, in either direction."""
    related = links.c.relation == relation
    query = sa.union(
        sa.select(links.c.note_id).where(related, links.c.other_id.in_(note_ids)),
        sa.select(links.c.other_id).where(related, links.c.note_id.in_(note_ids)),
    )
    return set(tx.execute(query).scalars())


def version_ids(tx: Transaction, note_ids: Collection[int]) -> set[int]:
    """These ids, and those of every earlier and later version of their notes."""
    found = reached = set(note_ids)
    while reached := linked_ids(tx, reached, Link.DERIVES) - found:
        found = found | reached
    return found


def _load(tx: Transaction, note_ids: Sequence[int], clearance: Clearance) -> dict[int, Note]:
    both_ways = links.c.relation.in_([Link.CONFLICTS, Link.RELATES])
    ours = sa.or_(links.c.note_id.in_(note_ids), both_ways & links.c.other_id.in_(note_ids))
    linked = tx.execute(sa.select(links).where(ours).order_by(links.c.rank, links.c.other_id)).all()
    versions = _versions(tx, note_ids, linked)
    earlier = {key for each in versions.values() for key in each}.difference(note_ids)
    linked = [*linked, *_links_from(tx, earlier, Link.SUPERSEDES)]
    wanted = {*note_ids, *(note_id for link in linked for note_id in (link.note_id, link.other_id))}
    query = sa.select(notes).where(notes.c.id.in_(wanted), readable_notes(clearance))
    rows = tx.execute(query).all()
    logs = logs_of(tx, [row.id for row in rows])
    accounts = accounts_of(tx, rows, logs)
    bare = {row.id: _note(row, logs[row.id], accounts[row.id]) for row in rows}
    shown: dict[tuple[int, str], list[Note]] = defaultdict(list)
    for link in linked:
        if link.note_id not in bare or link.other_id not in bare:
            continue
        newer, older = bare[link.note_id], bare[link.other_id]
        if link.relation == Link.SUPERSEDES:
            shown[newer.id, link.relation].append(older)
            continue
        if newer.project and older.project and newer.project != older.project:
            continue  # They were compared before they were filed under different projects.
        pairs = [(newer, older)] if link.relation == Link.NEAR else [(newer, older), (older, newer)]
        for one, other in pairs:
            # A canon note never shows a waiting one (rule 4).
            if other.state is State.CANON or {one.state, other.state} <= WAITING:
                shown[one.id, link.relation].append(other)
    cited, corrected = _citations(tx, bare.keys() & {*note_ids, *earlier}, clearance)
    return {
        note_id: replace(
            bare[note_id],
            citations=tuple(cited[note_id]),
            conflicts_with=tuple(shown[note_id, Link.CONFLICTS]),
            near=tuple(shown[note_id, Link.NEAR]),
            relates_to=tuple(shown[note_id, Link.RELATES]),
            supersedes=tuple(shown[note_id, Link.SUPERSEDES]),
            replaced=_replaced(
                versions[note_id], (shown[key, Link.SUPERSEDES] for key in versions[note_id])
            ),
            corrects=tuple(each for key in versions[note_id] for each in corrected[key]),
        )
        for note_id in bare.keys() & note_ids
    }


def _versions(
    tx: Transaction, note_ids: Collection[int], linked: Sequence[sa.Row[Any]]
) -> dict[int, list[int]]:
    """For each note, its own id and then those of the versions that it was made from."""
    parents: dict[int, list[int]] = defaultdict(list)
    reached: Sequence[sa.Row[Any]] = [each for each in linked if each.relation == Link.DERIVES]
    while reached:
        for link in reached:
            parents[link.note_id].append(link.other_id)
        reached = _links_from(tx, {each.other_id for each in reached} - {*parents}, Link.DERIVES)
    found = {note_id: [note_id] for note_id in note_ids}
    for ids in found.values():
        for version in ids:
            ids += [parent for parent in parents[version] if parent not in ids]
    return found


def _links_from(
    tx: Transaction, note_ids: Collection[int], relation: Link
) -> Sequence[sa.Row[Any]]:
    query = sa.select(links).where(links.c.note_id.in_(note_ids), links.c.relation == relation)
    return tx.execute(query.order_by(links.c.rank, links.c.other_id)).all() if note_ids else ()


def _replaced(versions: Collection[int], superseded: Iterable[Sequence[Note]]) -> tuple[Note, ...]:
    """A waiting note that was only overtaken by a save of the same message is not among them."""
    others = {old.id: old for each in superseded for old in each if old.id not in versions}
    return tuple(
        old
        for old in others.values()
        if old.state is State.SUPERSEDED
        or (
            old.state is State.WITHDRAWN
            and old.last_step
            and old.last_step.action is Action.REPLACE
        )
    )


def _note(row: sa.Row[Any], log: Sequence[LogLine], account: Account) -> Note:
    stored = {name: getattr(row, name) for name in _NOTE_COLUMNS}
    stored.update(
        kind=Kind(row.kind),
        labels=Labels(Intake(row.intake), Provenance(row.provenance), row.audience),
        state=State(row.state),
        verdict=Verdict(row.verdict),
        channels=tuple(row.channels),
    )
    return Note(**stored, log=tuple(log), account=account)


def _citations(
    tx: Transaction, note_ids: Collection[int], clearance: Clearance
) -> tuple[dict[int, list[Citation]], dict[int, list[Citation]]]:
    """The quotes that support each note, and those that it corrects."""
    query = (
        sa.select(
            citations,
            passages.c.source_id,
            sources.c.title,
            connections.c.connected,
            connections.c.audience.label("current_audience"),
        )
        .outerjoin(passages, passages.c.id == citations.c.passage_id)
        .outerjoin(sources, sources.c.id == passages.c.source_id)
        .outerjoin(connections, connections.c.id == sources.c.connection_id)
        .where(citations.c.note_id.in_(note_ids))
        .order_by(citations.c.id)
    )
    cited: dict[int, list[Citation]] = defaultdict(list)
    corrected: dict[int, list[Citation]] = defaultdict(list)
    for row in tx.execute(query):
        audience = row.current_audience or row.audience
        if row.connected is False or not clearance.allows(audience):
            continue
        (corrected if row.corrected else cited)[row.note_id].append(
            Citation(
                row.passage_id,
                row.ref,
                row.quote,
                Labels(Intake(row.intake), Provenance.EVIDENCE, audience),
                basis=row.basis,
                source_id=row.source_id,
                source_title=row.title or None,
                channel=row.channel,
                url=row.url,
                author=row.author,
                speaker=Speaker(row.speaker),
                at=row.at,
                doubtful=tuple(row.doubtful or ()),
                quote_status=QuoteStatus(row.standing),
            )
        )
    return cited, corrected
