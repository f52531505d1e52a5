"""Connections: what a person authorised Sayso to read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from brain.core import Brain
from brain.db import questions
from brain.db.database import Transaction
from brain.db.tables import citations, connections, log, notes, passages, sources
from brain.evidence import boundaries, labelling, placing
from brain.jobs import kinds, queue
from brain.notes import ledger, quote_status
from brain.notes.queries import made_in
from brain.notes.set_aside import WORKED_ON, bring_back, set_aside
from brain.projects import registry
from brain.redaction import redact, redact_ref
from policies.access import OPERATOR, Actor, Clearance, may_destroy
from policies.actions import Action
from policies.derivation import narrowest
from policies.errors import NotFoundError, RefusedError
from policies.labels import TEAM, Audience, Intake
from policies.overlap import Standing, narrower
from policies.reader import Connection, ConnectionPart


@dataclass(frozen=True, slots=True)
class StoredConnection:
    """A connection with its health. An import's is not `scheduled`."""

    id: int
    connection: Connection
    intake: Intake
    scheduled: bool
    connected: bool
    succeeded_at: datetime | None
    error: str | None


def connect(
    brain: Brain, connection: Connection, actor: Actor, intake: Intake = Intake.EXTERNAL
) -> StoredConnection:
    """Authorise a connection to be read on a schedule, starting now."""
    with brain.db.write() as tx:
        if connection.project:
            project = registry.spelling(tx, connection.project, actor.clearance)
            connection = replace(connection, project=project)
        stored = register(brain, tx, connection, intake, scheduled=True)
        ledger.Change(tx, Action.CONNECT, actor).record(None, None, None, str(stored.id))
        queue.enqueue(tx, kinds.SYNC, stored.id)
        return stored


def register(
    brain: Brain, tx: Transaction, connection: Connection, intake: Intake, *, scheduled: bool
) -> StoredConnection:
    """Add a connection or renew it. An export may be old, so it never widens an audience."""
    placing.settle_upgraded(brain, tx)
    known = find(tx, connection.connector, connection.target)
    values: dict[str, Any] = {"name": redact(connection.name), "connected": True}
    values["extras"] = list(connection.extras) or None
    redated = connection.since and (not known or connection.since != known.connection.since)
    if redated:
        values["since"] = connection.since
    if not known:
        fixed = {name: getattr(connection, name) for name in ("connector", "target", "channel")}
        fresh = {"audience": connection.audience, "intake": intake, "scheduled": scheduled}
        insert = connections.insert().returning(connections.c.id)
        connection_id = tx.execute(insert, {**values, **fixed, **fresh}).scalar_one()
    else:
        connection_id = known.id
        if scheduled:
            values |= {"scheduled": True, "failures": 0, "alerted": False}
        elif known.scheduled:
            del values["name"]
        set_columns(tx, known.id, **values)
    stored = get(tx, connection_id)
    audience = connection.audience
    if connection.channel and not scheduled:
        audience = narrowest(audience, stored.connection.audience)
    elif known and known.scheduled and not scheduled:
        audience = narrower(stored.connection.audience, audience)
    if connection.channel:
        follow_channel(brain, tx, connection.channel, audience)
    elif audience != stored.connection.audience:
        set_columns(tx, stored.id, audience=audience)
        quote_status.narrow(brain, tx, _cited_from(stored.id), audience)
        queue.enqueue(tx, kinds.RECHECK_CARDS)
    _label(tx, stored.id, connection.channel, connection.project, audience)
    if not connection.channel:
        boundaries.draw_root(tx, stored.id, replace(connection, audience=audience))
        set_excluded(tx, stored, [*stored.connection.excluded, *connection.excluded])
        placing.settle(brain, tx, boundaries.covered_by(stored.id))
    bring_back(tx, _cited_from(stored.id))
    if redated or not known:
        _read_older(tx, stored.id)
    if (
        known
        and not connection.channel
        and (not known.connected or audience != known.connection.audience)
    ):
        # Sources that were kept out may be let in now, and no edit time will tell a reader so.
        placing.rewind_around(tx, stored.id)
    return get(tx, stored.id)


def set_excluded(
    tx: Transaction, stored: StoredConnection, parts: Sequence[ConnectionPart]
) -> None:
    """Make these the parts that a connection leaves out. The caller sees to what is stored."""
    # A file may be left out because its name holds a secret, so only a boundary has its real ref.
    before = {redact_ref(part.ref): part for part in stored.connection.excluded}
    after = {redact_ref(part.ref): part for part in parts}
    for ref, part in (after | before).items():
        places = boundaries.keys_of([ref, part.ref, *part.aliases])
        if ref not in after:
            boundaries.remove_exclusion(tx, stored.id, places)
        elif ref not in before:
            boundaries.draw(tx, stored.id, places, Standing.EXCLUDED)
    kept = [
        {"ref": ref, "name": redact(part.name), "aliases": part.aliases}
        for ref, part in (after | before).items()
        if ref in after
    ]
    set_columns(tx, stored.id, excluded=kept or None)


def has_private_neighbour(tx: Transaction, stored: StoredConnection) -> bool:
    """Whether something that this connection reads may be another's, and private."""
    ours = stored.connection
    others = connections.c.connector == ours.connector, connections.c.channel.is_(None)
    return any(it.connection.audience not in (TEAM, ours.audience) for it in _select(tx, *others))


def follow_channel(
    brain: Brain, tx: Transaction, channel: str, audience: Audience, name: str | None = None
) -> None:
    """A channel has this audience now. Its evidence follows, and so do notes made in it."""
    renamed = {"name": name} if name else {}
    update = connections.update().where(connections.c.channel == channel)
    tx.execute(update.values(audience=audience, **renamed))
    registry.follow_channel(tx, channel, audience)
    if audience == TEAM:
        return
    questions.narrow(tx, channel, audience)
    mentions = made_in(channel)
    wider = sa.select(notes.c.id, notes.c.audience).where(mentions, notes.c.audience != audience)
    # A note for one person is already narrower than the channel that it was saved in.
    saved = [row for row in tx.execute(wider) if row.audience.scope != "person"]
    cited = sa.and_(citations.c.channel == channel, citations.c.audience == TEAM)
    cited_ids = tx.execute(sa.select(citations.c.id).where(cited)).scalars().all()
    if saved or cited_ids:
        quote_status.narrow(brain, tx, citations.c.id.in_(cited_ids), audience, saved)


def disconnect(brain: Brain, connection_id: int, actor: Actor) -> None:
    """Stop reading and hide the evidence. Connecting again brings it, and its proposals, back."""
    with brain.db.write() as tx:
        stored = get(tx, connection_id, actor.clearance)
        keepers = (
            _connected_by(tx, connection_id),
            registry.appointed_lead(tx, stored.connection.project),
        )
        if not may_destroy(actor, stored.connection.audience, keepers, brain.reviewers):
            raise RefusedError(
                "Only whoever connected it, its project's appointed lead, a reviewer or a "
                "workspace admin can disconnect this."
            )
        set_columns(tx, connection_id, connected=False, scheduled=False, noticed_seq=0)
        placing.close(brain, tx, connection_id)
        cited = _cited_from(connection_id)
        set_aside(tx, cited)
        quote_status.withdraw(brain, tx, cited & ~WORKED_ON)
        citing = tx.execute(sa.select(citations.c.note_id).where(cited)).scalars()
        ledger.refresh_cards(tx, set(citing))
        queue.enqueue(tx, kinds.RECHECK_CARDS)
        ledger.Change(tx, Action.DISCONNECT, actor).record(None, None, None, str(connection_id))
        if stored.connected and stored.connection.audience.scope != "person":
            told = kinds.Disconnected(actor.id, connection_id)
            queue.enqueue(tx, kinds.TELL_DISCONNECTED, tx.advance("seq")[0], told)


def described(brain: Brain, connection_id: int) -> Connection | None:
    with brain.db.read() as tx:
        found = _select(tx, connections.c.id == connection_id)
    return found[0].connection if found else None


def rewind(brain: Brain, connection_id: int) -> None:
    """Drop a connection's checkpoint, so that its next run checks everything."""
    with brain.db.write() as tx:
        set_columns(tx, connection_id, checkpoint=None)


def get(tx: Transaction, connection_id: int, clearance: Clearance = OPERATOR) -> StoredConnection:
    found = _select(tx, connections.c.id == connection_id)
    if not found or not clearance.allows(found[0].connection.audience):
        raise NotFoundError("There is no such connection.")
    return found[0]


def find(tx: Transaction, connector: str, target: str) -> StoredConnection | None:
    found = _select(tx, connections.c.connector == connector, connections.c.target == target)
    return found[0] if found else None


def named(tx: Transaction, name: str) -> StoredConnection:
    """The connection that an operator means by its number, its target or its name."""
    everything, wanted = _select(tx), name.casefold().replace("-", "")
    found = [it for it in everything if str(it.id) == name] or [
        it
        for it in everything
        for known_as in (it.connection.target, it.connection.name)
        if known_as.casefold().replace("-", "") == wanted
    ]
    if len({it.id for it in found}) != 1:
        raise NotFoundError(f"No single connection is {name}. Use its number in `sayso status`.")
    return found[0]


def visible(tx: Transaction, clearance: Clearance) -> list[StoredConnection]:
    return [stored for stored in _select(tx) if clearance.allows(stored.connection.audience)]


def set_columns(tx: Transaction, connection_id: int, **values: Any) -> None:
    tx.execute(connections.update().where(connections.c.id == connection_id).values(values))


def _label(
    tx: Transaction, connection_id: int, channel: str | None, name: str | None, audience: Audience
) -> None:
    """Without a project, a connection keeps the one that it or its channel has."""
    project = registry.label(tx, name and redact(name)) or registry.channel_label(tx, channel)
    if project and channel:
        labelling.label_channel(tx, channel, project, audience)
    elif project:
        labelling.label_connection(tx, connection_id, project)


def _read_older(tx: Transaction, connection_id: int) -> None:
    """Have the next run look again at what was too old to read, of which only a stamp is kept."""
    unread = boundaries.covered_by(connection_id), sources.c.title == "", sources.c.live
    tx.execute(sources.update().where(*unread).values(stamp=None))
    placing.rewind(tx, connections.c.id == connection_id)


def _connected_by(tx: Transaction, connection_id: int) -> str | None:
    """Whoever turned the connection on. Connecting it again meanwhile gives nobody a say in it."""
    acts = log.c.action.in_([Action.CONNECT, Action.DISCONNECT]), log.c.detail == str(connection_id)
    connected_by = None
    for line in tx.execute(sa.select(*log.c["action", "actor_id"]).where(*acts).order_by(log.c.id)):
        connected_by = (connected_by or line.actor_id) if line.action == Action.CONNECT else None
    return connected_by


def _cited_from(connection_id: int) -> sa.ColumnElement[bool]:
    held = sa.select(sources.c.id).where(sources.c.connection_id == connection_id)
    return quote_status.citing(passages.c.source_id.in_(held))


def _select(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> list[StoredConnection]:
    columns = [column for column in connections.c if column.name != "checkpoint"]
    return [
        StoredConnection(
            row.id,
            Connection(
                row.connector,
                row.target,
                row.name,
                row.audience,
                row.project,
                row.channel,
                row.since,
                tuple(
                    ConnectionPart(it["ref"], it["name"], tuple(it["aliases"]))
                    for it in row.excluded or ()
                ),
                tuple(row.extras or ()),
            ),
            Intake(row.intake),
            row.scheduled,
            row.connected,
            row.succeeded_at,
            row.error,
        )
        for row in tx.execute(sa.select(*columns).where(*conditions).order_by(connections.c.id))
    ]
