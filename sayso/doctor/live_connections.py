"""Reads one item from each connection, and stores nothing."""

from collections.abc import Iterator
from functools import partial

from brain.evidence import connections
from brain.evidence.connections import StoredConnection
from policies.access import OPERATOR
from policies.errors import SaysoError
from policies.evidence import Source
from policies.reader import Connection, Failed, ReaderItem
from policies.text import counted
from sayso.doctor.findings import CheckWarningError, NamedCheck
from sayso.wiring import Services

_PATIENCE_SECONDS = 120
_NOT_UNDERSTOOD = ("malformed_messages", "unreadable_blocks")


def checks(services: Services) -> list[NamedCheck]:
    """One for each connection, which goes by its number because its name is the team's text."""
    with services.db.read() as tx:
        known = connections.visible(tx, OPERATOR)
    return [
        (f"{each.connection.connector} {each.id}", partial(_first_item, each), None)
        for each in known
        if each.scheduled and each.connected
    ]


def _first_item(stored: StoredConnection, services: Services) -> str:
    try:
        return _judge(stored, services.reader(stored, _PATIENCE_SECONDS).read({}, {}))
    except CheckWarningError:
        raise
    except SaysoError as error:
        detail = str(error)
        for name in sorted(
            {stored.connection.name, stored.connection.target}, key=len, reverse=True
        ):
            detail = detail.replace(name, "…")
        raise SaysoError(detail) from None


def _judge(stored: StoredConnection, items: Iterator[ReaderItem]) -> str:
    for item in items:
        match item:
            case Connection(channel=str()) if item.audience != stored.connection.audience:
                raise CheckWarningError("Its privacy has changed. The next sync follows that.")
            case Failed():
                raise CheckWarningError("Its first item cannot be read. `sayso sync` says why.")
            case Source():
                if odd := [what for what in _NOT_UNDERSTOOD if item.omitted.get(what)]:
                    raise CheckWarningError(f"Its first item holds {' and '.join(odd)}.")
                return f"Read one item, with {counted(len(item.passages), 'passage')}."
    return "Readable, and there is nothing in it to read."
