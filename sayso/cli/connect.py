"""`sayso connect`, with one command for each connector in `policies.connectors`."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from policies.connectors import CONNECTORS, Connector
from policies.refs import Ref
from policies.since import parse_since
from sayso.cli import output, parts
from sayso.cli.common import AUDIENCE_FORMS, Json, Project, Yes, services, stated_audience

if TYPE_CHECKING:
    from brain.evidence.connections import StoredConnection
    from policies.reader import Connection
    from sayso.wiring import Services

Since = Annotated[
    str | None,
    typer.Option(metavar="WHEN", help="How far back to read: 2026-01-31, 90d, 6m, 2y or all."),
]

commands = typer.Typer(help="Have Sayso read something on a schedule.", no_args_is_help=True)


def _add_command(connector: Connector) -> None:
    target_type = Path if connector.target_is_path else str
    argument = typer.Argument(metavar=connector.target, help=connector.target_help, readable=False)
    audience_option = typer.Option(
        metavar=AUDIENCE_FORMS, help="Who may read it.", hidden=connector.knows_audience
    )

    exclude_option = typer.Option(
        metavar="PART",
        help="Leave out this path, or this page or project by its link or title. May be repeated.",
        hidden=not connector.has_parts,
    )
    extras_option = typer.Option(
        "--with",
        metavar="|".join(connector.extras),
        help="Also read this, which is left out by default.",
        hidden=not connector.extras,
    )

    @commands.command(connector.name, help=connector.summary)
    def connect(
        target: Annotated[target_type, argument],  # type: ignore[valid-type]
        audience: Annotated[str | None, audience_option] = None,
        project: Project = None,
        since: Since = None,
        exclude: Annotated[list[str] | None, exclude_option] = None,
        extras: Annotated[list[str] | None, extras_option] = None,
        dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list it.")] = False,
        yes: Yes = False,
        json: Json = False,
    ) -> None:
        from sayso.adapters.base import ConnectRequest

        if connector.knows_audience and audience is not None:
            raise typer.BadParameter(
                f"{connector.title} says who may read it. Leave --audience out."
            )
        if unknown := sorted(set(extras or ()).difference(connector.extras)):
            raise typer.BadParameter(f"This connector cannot be asked for {unknown[0]}.")
        wired = services()
        first_day = None if since is None else parse_since(since, datetime.now(UTC).date())
        with wired.adapter(connector) as adapter:
            readers = None if connector.knows_audience else stated_audience(audience)
            request = ConnectRequest(str(target), readers, project, first_day, (*(exclude or ()),))
            request = replace(request, extras=(*(extras or ()),))
            connection = _with_earlier_choices(wired, adapter.resolve(request))
            outline = adapter.outline(connection)
            listed = outline.shallowest(None if dry_run else parts.SHOWN)
            asking = bool(listed) and sys.stdin.isatty() and not (yes or json or dry_run)
            if connector.has_parts and not json:
                output.say(
                    f"{connection.name} holds:" if listed else "It has no parts to leave out."
                )
                output.report(False, None, parts.listing(outline, listed))
            if asking:
                picked = (Ref.parse(part.ref).path for part in parts.ask_which(listed))
                more = tuple(adapter.part(connection, each) for each in picked)
                connection = replace(connection, excluded=connection.excluded + more)
        result = {"parts": parts.as_json(outline.parts), "parts_complete": outline.complete}
        if dry_run:
            output.report(json, {"name": connection.name, **result}, ["Nothing was connected."])
        else:
            _connect(wired, connection, result, yes, json)


def _with_earlier_choices(wired: "Services", connection: "Connection") -> "Connection":
    """Connecting again keeps the exclusions, and the date unless another is given."""
    if not (known := _known(wired, connection)):
        return connection
    excluded = tuple(dict.fromkeys(known.connection.excluded + connection.excluded))
    return replace(connection, excluded=excluded, since=connection.since or known.connection.since)


def _known(wired: "Services", connection: "Connection") -> "StoredConnection | None":
    from brain.evidence import connections

    with wired.db.read() as tx:
        return connections.find(tx, connection.connector, connection.target)


def _connect(
    wired: "Services",
    connection: "Connection",
    listed: Mapping[str, object],
    yes: bool,
    as_json: bool,
) -> None:
    from brain.evidence import connections
    from policies.access import THE_OPERATOR

    known = _known(wired, connection)
    if known and known.connection.excluded != connection.excluded:
        parts.leave_out(wired, known, connection.excluded, yes=yes, dry_run=False)
    stored = connections.connect(wired.brain, connection, THE_OPERATOR)
    connected = stored.connection
    parts.survey(wired, stored)
    result = {
        "id": stored.id,
        "name": connected.name,
        "audience": str(connected.audience),
        "since": connected.since,
        "excluded": parts.as_json(connected.excluded),
    }
    output.report(as_json, {**result, **listed}, _receipt(wired, stored))


def _receipt(wired: "Services", stored: "StoredConnection") -> Iterator[str]:
    from brain.evidence import connections
    from brain.evidence.llm_reading import cost

    connected = stored.connection
    yield f"Sayso will read {connected.name} as external evidence, and nothing outside it."
    yield f"It will be visible to {connected.audience.in_words}."
    with wired.db.read() as tx:
        if connections.has_private_neighbour(tx, stored):
            yield "Where it overlaps another connection, the narrower audience holds."
    if connected.since:
        yield f"What last changed before {connected.since} is not read."
    yield from (f"Also read: {extra.replace('-', ' ')}" for extra in connected.extras)
    yield from (f"Left out: {part.name}" for part in connected.excluded)
    if rate := cost.rate(wired.brain):
        yield f"{rate.rate_in_words} `sayso status` counts what is left."
    yield "`sayso serve` reads it on a schedule, and `sayso sync` reads it now."


for _connector in CONNECTORS:
    _add_command(_connector)
