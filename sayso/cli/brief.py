"""`sayso brief`: what someone needs to take over a project."""

from typing import Annotated

import typer

from sayso.cli import output
from sayso.cli.common import As, In, Json, services

commands = typer.Typer()


@commands.command()
def brief(
    request: Annotated[list[str] | None, typer.Argument(metavar="PROJECT [PERIOD]")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Do not stop at one screen.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print it all as Markdown.")] = False,
    person: As = None,
    channel: In = None,
    json: Json = False,
) -> None:
    """Show a project's people, notes, changes, disagreements, tasks and latest words."""
    from policies.briefs import formats
    from policies.briefs.brief import ONE_SCREEN

    wired = services()
    found = wired.brief(wired.member(person), " ".join(request or ()), channel)
    if json:
        output.emit(formats.brief_json(found))
    elif markdown:
        output.say(output.Lines(formats.markdown(found)))
    else:
        for line in formats.plain_lines(found if everything else found.shortened(ONE_SCREEN)):
            output.say(line)
