"""Commands for before Sayso is installed in Slack: demo, preview and manifest."""

from pathlib import Path
from typing import Annotated

import typer

from sayso.cli import output
from sayso.cli.common import Json

commands = typer.Typer()


@commands.command()
def demo(
    export: Annotated[Path | None, typer.Argument(metavar="[SLACK_EXPORT]")] = None,
    web: Annotated[bool, typer.Option("--web", help="Use it yourself, in a browser.")] = False,
    port: Annotated[int, typer.Option(help="The port for --web. Any free one by default.")] = 0,
) -> None:
    """Run the real bot against a stand-in for Slack, on a made-up agency or your own export."""
    from sayso.demo import stage, story
    from sayso.settings import Settings

    output.say("Starting Sayso against local stand-ins. Nothing is kept, and no token is needed.")
    if llm := Settings.load().llm:
        output.say(f"SAYSO_LLM is set, so what the demo reads is sent to {llm}, redacted.")
    with stage.stage(export and export.expanduser(), llm) as ready:
        output.warn_of(ready.unreadable)
        if web:
            story.explore(ready, port)
        else:
            story.play(ready)
    raise typer.Exit(1 if ready.unreadable else 0)


@commands.command()
def manifest(json: Json = False) -> None:
    """Print the link that creates your team's Slack app."""
    from bot.manifest import creation_link, manifest

    link = creation_link()
    output.report(json, {"url": link, "manifest": manifest()}, [link])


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
    output.exit_on(failed)
