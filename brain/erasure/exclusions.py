"""Leaving parts of a connection out after it was read, and taking that back."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.db.tables import among, notes, sources
from brain.erasure.erase import erase_sources
from brain.evidence import boundaries, connections, placing, sightings, withheld
from brain.evidence.connections import StoredConnection
from brain.jobs import kinds, queue
from brain.redaction import redact, redact_ref
from policies.access import Actor, may_destroy
from policies.errors import NotFoundError, RefusedError
from policies.labels import Audience
from policies.overlap import Standing
from policies.reader import ConnectionPart
from policies.refs import PATH_SERVICES, Ref


@dataclass(frozen=True, slots=True)
class Loss:
    """How much leaving some parts out erases."""

    sources: int
    notes: int


def preview(
    brain: Brain, connection_id: int, parts: Sequence[ConnectionPart], actor: Actor
) -> Loss:
    """What `exclude` would erase. It changes nothing."""
    with brain.db.write() as tx:
        trial = tx.connection.begin_nested()
        loss = _erase(brain, tx, _leave_out(brain, tx, connection_id, parts, actor), actor)
        trial.rollback()
    return loss


def exclude(
    brain: Brain, connection_id: int, parts: Sequence[ConnectionPart], actor: Actor
) -> Loss:
    """Stop reading some parts, and erase their sources with the notes that rest on them."""
    with brain.db.write() as tx:
        return _erase(brain, tx, _leave_out(brain, tx, connection_id, parts, actor), actor)


def include(
    brain: Brain, connection_id: int, parts: Sequence[ConnectionPart], actor: Actor
) -> list[ConnectionPart]:
    """Have parts read that were left out, or withheld because of where they came from.

    Returns those of which something stays unread all the same.
    """
    with brain.db.write() as tx:
        stored = _changeable(brain, tx, connection_id, actor)
        excluded = stored.connection.excluded
        allowed = partial(
            withheld.may_see_origin, boundaries.Boundaries(tx), stored, actor.clearance
        )
        for part in parts:
            if any(map(part.is_same, excluded)):
                sightings.release_origins(tx, [part.ref, *part.aliases], allowed)
            elif not sightings.release(tx, part.ref):
                raise NotFoundError(f"{part.name} is neither left out nor withheld.")
        staying = [each for each in excluded if not any(map(each.is_same, parts))]
        connections.set_excluded(tx, stored, staying)
        _read_again(brain, tx, connection_id)
        return [part for part in parts if sightings.is_held_back(tx, part.ref)]


def includable(brain: Brain, connection_id: int, actor: Actor) -> list[withheld.WithheldItem]:
    """The withheld items that someone may see, and so include."""
    with brain.db.read() as tx:
        return withheld.shown_to(tx, _changeable(brain, tx, connection_id, actor), actor.clearance)


def include_withheld(
    brain: Brain, connection_id: int, ids: Collection[int], readers: Audience, actor: Actor
) -> None:
    """Have just these items read, if they would get the `readers` that the actor was told of."""
    with brain.db.write() as tx:
        stored = _changeable(brain, tx, connection_id, actor)
        items = [each for each in withheld.shown_to(tx, stored, actor.clearance) if each.id in ids]
        if not items or stored.connection.audience != readers:
            raise RefusedError(
                "Nothing was included just now: what is withheld, or who could read it, has "
                "changed. Open the connection again to see how it stands."
            )
        store = sightings.Sightings(tx, boundaries.Boundaries(tx))
        for item in items:
            store.release(item.lineage)
        _read_again(brain, tx, connection_id)


def _read_again(brain: Brain, tx: Transaction, connection_id: int) -> None:
    placing.settle(brain, tx, boundaries.covered_by(connection_id))
    placing.rewind_around(tx, connection_id)
    queue.enqueue(tx, kinds.SYNC, connection_id)


def _leave_out(
    brain: Brain, tx: Transaction, connection_id: int, parts: Sequence[ConnectionPart], actor: Actor
) -> list[int]:
    """Record the exclusions, and return the sources that no connection may hold any longer."""
    stored = _changeable(brain, tx, connection_id, actor)
    connections.set_excluded(tx, stored, [*stored.connection.excluded, *parts])
    known = boundaries.Boundaries(tx)
    held = sa.select(*sources.c["id", "lineage"]).where(boundaries.covered_by(connection_id))
    ids = [
        row.id
        for row in tx.execute(held.where(sources.c.lineage.is_not(None))).all()
        if (placed := known.placement(row.lineage.split()))
        and placed.holder.standing is Standing.EXCLUDED
    ]
    audiences = sa.select(tables.connections.c.audience).join(sources).distinct()
    if not all(
        map(actor.clearance.allows, tx.execute(audiences.where(among(sources.c.id, ids))).scalars())
    ):
        raise RefusedError("Only the operator can leave that part out.")
    return ids


def _changeable(
    brain: Brain, tx: Transaction, connection_id: int, actor: Actor
) -> StoredConnection:
    stored = connections.get(tx, connection_id, actor.clearance)
    if not may_destroy(actor, stored.connection.audience, (), brain.reviewers):
        raise RefusedError("Only a reviewer or a workspace admin can change what is left out.")
    return stored


def _erase(brain: Brain, tx: Transaction, ids: Sequence[int], actor: Actor) -> Loss:
    which, count = among(sources.c.id, ids), sa.select(sa.func.count())
    live = tx.execute(count.where(which, sources.c.live)).scalar_one()
    before = tx.execute(count.select_from(notes)).scalar_one()
    if ids:
        erase_sources(brain, tx, which, actor)
    return Loss(live, before - tx.execute(count.select_from(notes)).scalar_one())


def excluded_part(excluded: Sequence[ConnectionPart], given: str) -> ConnectionPart | None:
    """By its name, the end of its name, its full path, or a link that holds its id."""
    wanted = given.strip().rstrip("/")
    name = redact(wanted).casefold()
    found = [part for part in excluded if part.name.casefold() == name] or [
        part
        for part in excluded
        if part.name.casefold().endswith(f" / {name}") or _is_address(wanted, Ref.parse(part.ref))
    ]
    if len(found) > 1:
        raise NotFoundError(f"No single exclusion is {given}. `sayso status` lists them.")
    return found[0] if found else None


def _is_address(given: str, ref: Ref) -> bool:
    if ref.service in PATH_SERVICES:
        return str(ref) in (redact_ref(given), redact_ref(str(Ref(ref.service, given))))
    if ref.path.isdigit():  # One number may lie within another, as may an organisation's in a link.
        return re.findall(r"\d+", given)[-1:] == [ref.path]
    return ref.path.casefold().replace("-", "") in given.casefold().replace("-", "")
