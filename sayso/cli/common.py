"""The options and the start-up that commands share."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from policies.errors import SaysoError

if TYPE_CHECKING:
    from policies.labels import Audience
    from sayso.wiring import Services

AUDIENCE_FORMS = "team|channel:ID|person:ID"

Json = Annotated[bool, typer.Option("--json", help="Print only JSON on stdout.")]
As = Annotated[
    str | None,
    typer.Option("--as", metavar="SLACK_USER_ID", help="Act as this person, not as the operator."),
]
In = Annotated[
    str | None,
    typer.Option("--in", metavar="CHANNEL_ID", help="Take the project that this channel has."),
]
Project = Annotated[str | None, typer.Option(metavar="NAME", help="The project it belongs to.")]
AudienceOption = Annotated[
    str | None,
    typer.Option(metavar=AUDIENCE_FORMS, help="Who may read it."),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what it would erase.")]
Anyway = Annotated[bool, typer.Option("--anyway", help="Even if its evidence was edited since.")]
NoteId = Annotated[str, typer.Argument(metavar="ID")]
NoteIds = Annotated[list[str], typer.Argument(metavar="ID...")]


def services() -> Services:
    from sayso.settings import Settings
    from sayso.wiring import Services

    return Services(Settings.load())


def stated_audience(given: str | None) -> Audience:
    """Only Slack tells us who may read a thing, so for anything else the operator must."""
    from policies.labels import Audience

    if given is None and not sys.stdin.isatty():
        raise SaysoError("Say who may read this: add --audience team, channel:ID or person:ID.")
    question = "Who may read this? (team, channel:ID or person:ID)"
    return Audience.parse(given or typer.prompt(question, err=True))


def confirm(question: str, yes: bool) -> None:
    """Go on only with the operator's yes, typed now or given as `--yes`."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise SaysoError(f"{question} Nothing was done. Add --yes to confirm.")
    typer.confirm(question, abort=True, err=True)
