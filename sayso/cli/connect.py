"""`sayso connect`, with one command for each connector in `policies.connectors`."""

from pathlib import Path
from typing import Annotated

import typer

from policies.connectors import CONNECTORS, Connector
from sayso.cli import output
from sayso.cli.common import AUDIENCE_FORMS, Json, Project, services, stated_audience

commands = typer.Typer(help="Have Sayso read something on a schedule.", no_args_is_help=True)


def _add_command(connector: Connector) -> None:
    target_type = Path if connector.target_is_path else str
    argument = typer.Argument(metavar=connector.target, help=connector.target_help, readable=False)
    audience_option = typer.Option(
        metavar=AUDIENCE_FORMS, help="Who may read it.", hidden=connector.knows_audience
    )

    @commands.command(connector.name, help=connector.summary)
    def connect(
        target: Annotated[target_type, argument],  # type: ignore[valid-type]
        audience: Annotated[str | None, audience_option] = None,
        project: Project = None,
        json: Json = False,
    ) -> None:
        if connector.knows_audience and audience is not None:
            raise typer.BadParameter(
                f"{connector.title} says who may read it. Leave --audience out."
            )
        _connect(connector, str(target), audience, project, json)


def _connect(
    connector: Connector, target: str, audience: str | None, project: str | None, as_json: bool
) -> None:
    from brain.evidence import connections
    from policies.access import THE_OPERATOR
    from sayso.adapters.base import ConnectRequest

    wired = services()
    with wired.adapter(connector) as adapter:
        readers = None if connector.knows_audience else stated_audience(audience)
        connection = adapter.describe(ConnectRequest(target, readers, project))
    stored = connections.connect(wired.brain, connection, THE_OPERATOR)
    connected = stored.connection
    result = {"id": stored.id, "name": connected.name, "audience": str(connected.audience)}
    lines = [
        f"Sayso will read {connected.name} as external evidence, and nothing outside it.",
        f"It will be visible to {connected.audience.in_words}.",
        "`sayso serve` reads it on a schedule, and `sayso sync` reads it now.",
    ]
    output.report(as_json, result, lines)


for _connector in CONNECTORS:
    _add_command(_connector)
