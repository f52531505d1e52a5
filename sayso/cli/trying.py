"""Commands for before Sayso is installed in Slack: demo, preview and manifest."""

from pathlib import Path
from typing import Annotated

import typer

from sayso.cli import output
from sayso.cli.common import Json

commands = typer.Typer()


@commands.command()
def preview(
    export: Annotated[Path, typer.Argument(metavar="SLACK_EXPORT")], json: Json = False
) -> None:
    """List the messages of an export that would earn a "remember that?". Stores nothing."""
    from sayso.preview import preview
    from sayso.settings import Settings

    with output.progress() as advance:
        found, failed = preview(export.expanduser(), Settings.load().embedding_model, advance)
    lines = (f"{each['ref']}  {' '.join(each['text'].split())}" for each in found)
    output.report(json, found, lines)
    for each in failed:
        output.fail(f"Failed: {each.item}: {each.reason}")
    if failed:
        raise typer.Exit(1)
