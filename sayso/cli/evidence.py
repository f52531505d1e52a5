"""Commands that bring evidence in: import, connect, sync and disconnect."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from policies.errors import SaysoError
from policies.text import counted
from sayso.cli import connect, output, parts
from sayso.cli.common import AudienceOption, Json, Project, services, stated_audience

if TYPE_CHECKING:
    from policies.reader import Feed

commands = typer.Typer()
importing = typer.Typer(help="Read an export, a folder or transcripts once.", no_args_is_help=True)
commands.add_typer(importing, name="import")
commands.add_typer(connect.commands, name="connect")
commands.add_typer(parts.commands)

Where = Annotated[Path, typer.Argument(metavar="PATH", readable=False)]
_CARDS_WAIT = (
    "Outside working hours, their cards in Slack may wait for the next digest. "
    "`/sayso pending` shows them now."
)


@importing.command("slack")
def import_slack(
    path: Where, audience: AudienceOption = None, project: Project = None, json: Json = False
) -> None:
    """Read a Slack export, zipped or not. Private channels keep their audience."""
    from dataclasses import replace

    from brain.people.roster import Roster
    from connectors.slack.export import SlackExport
    from policies.labels import TEAM
    from sayso.cli import foreground

    with SlackExport(path.expanduser()) as export:
        if audience and stated_audience(audience) != TEAM:
            raise SaysoError("A Slack export carries its own audiences. Leave --audience out.")
        brain = services().brain
        Roster(brain.db).update(export.people, export.last_day)
        report = foreground.import_feeds(brain, "a Slack export", export.feeds(project))
    report.omitted.update(export.omitted)
    skipped, failed = export.skipped + report.skipped, export.failed + report.failed
    foreground.finish(replace(report, skipped=skipped, failed=failed), json)


@importing.command("notion")
def import_notion(
    path: Where, audience: AudienceOption = None, project: Project = None, json: Json = False
) -> None:
    """Read a Notion export of the Markdown & CSV kind."""
    from connectors.notion import export_feed

    _import(export_feed(path, stated_audience(audience), project), json)


@importing.command("folder")
def import_folder(
    path: Where, audience: AudienceOption = None, project: Project = None, json: Json = False
) -> None:
    """Read the documents, tables, scans and meeting captions in a folder."""
    from connectors.files import folder_feed

    _import(folder_feed(path, stated_audience(audience), project), json)


@importing.command("transcripts")
def import_transcripts(
    path: Where,
    audience: AudienceOption = None,
    project: Project = None,
    cwd: Annotated[
        Path | None, typer.Option(help="Only conversations held in this working directory.")
    ] = None,
    json: Json = False,
) -> None:
    """Read transcripts of Claude Code, Codex, Cursor, Cline or Copilot CLI."""
    from connectors.transcripts import transcripts_feed

    _import(transcripts_feed(path, stated_audience(audience), project, cwd), json)


@commands.command()
def sync(
    full: Annotated[
        bool, typer.Option("--full", help="Check everything, not only what is new.")
    ] = False,
    json: Json = False,
) -> None:
    """Read every connection now."""
    from sayso.cli import foreground

    wired = services()
    report = foreground.sync(wired, full=full)
    cards_due = report.proposed and wired.settings.slack_bot_token
    foreground.finish(report, json, *([_CARDS_WAIT] if cards_due else []))


@commands.command()
def disconnect(
    connection: Annotated[
        list[str],
        typer.Argument(help="Its number in `sayso status`, or as it was connected: slack C0123."),
    ],
    json: Json = False,
) -> None:
    """Stop reading a connection and hide its evidence. `sayso erase` erases it."""
    from brain.evidence import connections, coverage
    from policies.access import THE_OPERATOR

    brain = services().brain
    with brain.db.read() as tx:
        stored = connections.named(tx, connection[-1])
    connections.disconnect(brain, stored.id, THE_OPERATOR)
    name = stored.connection.name
    done = f"{name} is disconnected and hidden. To erase it: sayso erase connection {stored.id}"
    with brain.db.read() as tx:
        shown = coverage.still_shown(tx, stored.id)
    if shown:
        done = (
            f"{name} is disconnected, but other connections cover {counted(shown, 'source')} in it."
        )
    output.report(json, {"id": stored.id, "name": name, "still_shown": shown}, [done])


def _import(feed: Feed, as_json: bool) -> None:
    from sayso.cli import foreground

    name = f"a {feed.connection.connector.replace('-', ' ')} import"
    foreground.finish(foreground.import_feeds(services().brain, name, [feed]), as_json)
