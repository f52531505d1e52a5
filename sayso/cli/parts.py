"""Showing what a connection will read, and the commands that leave parts of it out."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from policies.errors import SaysoError
from policies.text import counted
from sayso.cli import output
from sayso.cli.common import DryRun, Json, Yes, confirm, services

if TYPE_CHECKING:
    from brain.evidence.connections import StoredConnection
    from policies.connectors import Connector
    from policies.reader import ConnectionPart, Outline
    from sayso.wiring import Services

commands = typer.Typer()

SHOWN = 100
_READ_NEXT = "will be read at the next sync."
_HELD_BACK = (
    "is included, but some or all of it is still left out or withheld. `sayso status` lists what "
    "is left out, and `sayso sync` what is withheld."
)
Which = Annotated[str, typer.Argument(metavar="CONNECTION", help="Its number in `sayso status`.")]
Parts = Annotated[list[str], typer.Argument(metavar="PART...", help="A path, or a link or title.")]


@commands.command()
def exclude(
    connection: Which, parts: Parts, yes: Yes = False, dry_run: DryRun = False, json: Json = False
) -> None:
    """Leave parts of a connection out, and erase what was read of them."""
    wired = services()
    stored = _named(wired, connection)
    with wired.adapter(_connector(stored)) as adapter:
        found = [adapter.part(stored.connection, each) for each in parts]
    erased = leave_out(wired, stored, found, yes=yes, dry_run=dry_run)
    if not dry_run:
        survey(wired, stored)
    result = {"id": stored.id, "excluded": as_json(found), "erased": not dry_run, **erased}
    lines = [] if dry_run else [f"{part.name} is left out." for part in found]
    output.report(json, result, lines)


@commands.command()
def include(connection: Which, parts: Parts, json: Json = False) -> None:
    """Have the next sync read parts that were left out or withheld."""
    from brain.erasure import exclusions
    from policies.access import THE_OPERATOR

    wired = services()
    stored = _named(wired, connection)
    found = [
        exclusions.excluded_part(stored.connection.excluded, each) or _part(wired, stored, each)
        for each in parts
    ]
    held = exclusions.include(wired.brain, stored.id, found, THE_OPERATOR)
    lines = [f"{part.name} {_HELD_BACK if part in held else _READ_NEXT}" for part in found]
    output.report(json, {"id": stored.id, "included": as_json(found)}, lines)


def leave_out(
    wired: Services,
    stored: StoredConnection,
    parts: Sequence[ConnectionPart],
    *,
    yes: bool,
    dry_run: bool,
) -> dict[str, int]:
    """Say what excluding some parts erases, and do it with the operator's yes. Returns counts."""
    from dataclasses import asdict

    from brain.erasure import exclusions
    from brain.erasure.scrub import scrub
    from policies.access import THE_OPERATOR

    lost = exclusions.preview(wired.brain, stored.id, parts, THE_OPERATOR)
    if lost.sources or dry_run:
        held = f"{counted(lost.sources, 'source')} and {counted(lost.notes, 'note')}"
        output.say(f"This erases {held} drawn from them.", err=True)
    if not dry_run:
        # As with `forget`, a script that names what to erase has no one to ask.
        confirm("Leave it out?", yes or not lost.sources or not sys.stdin.isatty())
        lost = exclusions.exclude(wired.brain, stored.id, parts, THE_OPERATOR)
        scrub(wired.brain)
    return asdict(lost)


def survey(wired: Services, stored: StoredConnection) -> None:
    """Record where a folder's files lie, since they may be moved before a sync sees them."""
    from policies.connectors import FOLDER

    if stored.connection.connector == FOLDER.name:
        from brain.evidence import coverage, sightings
        from connectors.files import folder

        with wired.db.read() as tx:
            connection = coverage.for_reader(tx, stored)
        sightings.record_survey(wired.db, folder.survey(connection))


def listing(outline: Outline, parts: Sequence[ConnectionPart]) -> Iterator[str]:
    yield from (f"{number:4}  {part.name}" for number, part in enumerate(parts, 1))
    if more := len(outline.parts) - len(parts):
        yield f"      … and {more:,} more. Add --dry-run to list them all."
    if not outline.complete:
        yield "      Not all of it could be listed, so more than this may be read."


def ask_which(parts: Sequence[ConnectionPart]) -> list[ConnectionPart]:
    """The listed parts that the operator picks by number."""
    numbered = {str(number): part for number, part in enumerate(parts, 1)}
    while True:
        question = "Numbers to leave out (Enter for none, Ctrl-C to stop)"
        picked = typer.prompt(question, "", show_default=False, err=True).replace(",", " ").split()
        if all(each in numbered for each in picked):
            return [numbered[each] for each in picked]
        output.fail(f"Give numbers from 1 to {len(parts)}.")


def as_json(parts: Sequence[ConnectionPart]) -> list[dict[str, str]]:
    return [{"ref": part.ref, "name": part.name} for part in parts]


def _part(wired: Services, stored: StoredConnection, given: str) -> ConnectionPart:
    """A ref, such as `sync` prints for a withheld task, is taken as it stands."""
    from policies.reader import ConnectionPart

    connector = _connector(stored)
    if given.startswith(connector.ref("")):
        return ConnectionPart(given, given)
    with wired.adapter(connector) as adapter:
        return adapter.part(stored.connection, given)


def _connector(stored: StoredConnection) -> Connector:
    from policies.connectors import connector_named

    connector = connector_named(stored.connection.connector)
    if connector is None or not connector.has_parts:
        raise SaysoError("Only a folder, a connected Notion tree or Productive has parts.")
    return connector


def _named(wired: Services, name: str) -> StoredConnection:
    from brain.evidence import connections

    with wired.db.read() as tx:
        return connections.named(tx, name)
