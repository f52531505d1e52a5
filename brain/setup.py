"""Connecting things for someone who, unlike the operator, may not read every connection."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from brain.core import Brain
from brain.erasure import exclusions
from brain.erasure.exclusions import Loss
from brain.evidence import connections
from brain.evidence.connections import StoredConnection
from policies.access import OPERATOR, Actor
from policies.connectors import Connector, root_of
from policies.errors import NotFoundError, RefusedError
from policies.labels import Audience
from policies.overlap import place_key
from policies.reader import Connection, ConnectionPart, Outline
from policies.refs import Ref
from policies.since import BEGINNING

_NOT_THEIRS = "Only the operator can connect that."
"""It gives no reason, because the reason is a connection that the person may not know of."""


class ServiceCatalog(Protocol):
    """Asks the services what could be connected. Their tokens stay with whoever provides it."""

    @property
    def available(self) -> Sequence[Connector]:
        """The connectors whose token is set. A folder on the server is never among them."""
        ...

    def describe(
        self, connector: Connector, target: str, audience: Audience | None
    ) -> Connection: ...

    def outline(self, connection: Connection) -> Outline: ...

    def part(self, connection: Connection, given: str) -> ConnectionPart: ...


@dataclass(frozen=True, slots=True)
class ConnectionDraft:
    """A connection that someone may authorise, and what is `known` of it from before."""

    connection: Connection
    known: StoredConnection | None
    hidden: Sequence[Connection]
    """The others of its connector that this person may not read."""

    @property
    def excluded(self) -> Sequence[ConnectionPart]:
        """What it leaves out already."""
        return self.known.connection.excluded if self.known else ()


def draft(
    brain: Brain, catalog: ServiceCatalog, connection: Connection, actor: Actor
) -> ConnectionDraft:
    """Refuse what is, or lies within, a connection that the actor may not read."""
    with brain.db.read() as tx:
        known = connections.find(tx, connection.connector, connection.target)
        others = [each.connection for each in connections.visible(tx, OPERATOR)]
    hidden = [
        each
        for each in others
        if each.connector == connection.connector
        and not (each.channel or actor.clearance.allows(each.audience))
    ]
    if not actor.clearance.allows(connection.audience):
        raise RefusedError("You can connect only what you may read yourself.")
    _check_outside(catalog, hidden, connection.target)
    if connection.since == BEGINNING and not (known and known.connection.since):
        connection = replace(connection, since=None)  # There is no earlier limit to lift.
    return ConnectionDraft(connection, known, hidden)


def outline(catalog: ServiceCatalog, drafted: ConnectionDraft) -> Outline:
    """The parts that it would read, without those that a hidden connection holds."""
    closed = frozenset(place_key(root_of(each) or "") for each in drafted.hidden)
    return catalog.outline(
        replace(drafted.connection, excluded=(*drafted.excluded,), closed=closed)
    )


def leaving_out(
    catalog: ServiceCatalog, drafted: ConnectionDraft, named: Sequence[str]
) -> ConnectionDraft:
    """The draft with some more parts left out, each given by its link or id."""
    parts = tuple(dict.fromkeys(catalog.part(drafted.connection, each) for each in named))
    for part in parts:
        _check_outside(catalog, drafted.hidden, Ref.parse(part.ref).path)
    return replace(drafted, connection=replace(drafted.connection, excluded=parts))


def loss(brain: Brain, drafted: ConnectionDraft, actor: Actor) -> Loss:
    """What authorising it would erase of what was read before."""
    if drafted.known and drafted.connection.excluded:
        return exclusions.preview(brain, drafted.known.id, drafted.connection.excluded, actor)
    return Loss(0, 0)


def authorise(
    brain: Brain, drafted: ConnectionDraft, included: Collection[str], actor: Actor
) -> int:
    """Connect it, and return its id. `included` holds the refs of the exclusions to take back."""
    if drafted.known and drafted.connection.excluded:
        exclusions.exclude(brain, drafted.known.id, drafted.connection.excluded, actor)
    stored = connections.connect(brain, drafted.connection, actor)
    if back := [part for part in drafted.excluded if part.ref in included]:
        exclusions.include(brain, stored.id, back, actor)
    return stored.id


def _check_outside(catalog: ServiceCatalog, hidden: Sequence[Connection], target: str) -> None:
    for other in hidden:
        with suppress(NotFoundError):
            if other.target == target or catalog.part(other, target):
                raise RefusedError(_NOT_THEIRS)
