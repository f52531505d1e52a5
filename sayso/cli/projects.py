"""`sayso project`: clients and other bodies of work, with their nicknames, channels and leads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from policies.errors import SaysoError
from sayso.cli import output
from sayso.cli.common import As, Json, services

if TYPE_CHECKING:
    from policies.projects import Project

commands = typer.Typer()
group = typer.Typer(help="Tell Sayso whose facts are whose.", no_args_is_help=True)
commands.add_typer(group, name="project")

Name = Annotated[str, typer.Argument(metavar="NAME")]
SuggestionIds = Annotated[list[str], typer.Argument(metavar="ID...")]
Aliases = Annotated[list[str] | None, typer.Option("--alias", metavar="NAME", help="A nickname.")]
Channels = Annotated[
    list[str] | None, typer.Option("--channel", metavar="CHANNEL_ID", help="One of its channels.")
]


@group.command()
def add(
    name: Name,
    aliases: Aliases = None,
    channels: Channels = None,
    lead: Annotated[
        str | None, typer.Option(metavar="SLACK_USER_ID", help="Who gets its cards.")
    ] = None,
    json: Json = False,
) -> None:
    """Add a project, or add more nicknames and channels to one."""
    from brain.organize import manage
    from policies.access import THE_OPERATOR

    unknown = dict.fromkeys(channel.strip() for channel in channels or ())
    brain = services().brain
    _show(
        [manage.add(brain, name, THE_OPERATOR, aliases=aliases or (), channels=unknown, lead=lead)],
        json,
    )


@group.command("list")
def list_projects(person: As = None, json: Json = False) -> None:
    """List the projects."""
    from brain.organize import manage

    wired = services()
    _show(manage.listed(wired.brain, wired.actor(person).clearance), json)


@group.command()
def remove(
    name: Name,
    aliases: Aliases = None,
    channels: Channels = None,
    pages: Annotated[
        list[str] | None, typer.Option("--page", metavar="REF", help="A page that was accepted.")
    ] = None,
    lead: Annotated[bool, typer.Option("--lead", help="Its lead.")] = False,
    json: Json = False,
) -> None:
    """Take nicknames, channels, pages or the lead from a project."""
    from brain.organize import manage
    from policies.access import THE_OPERATOR

    if not (aliases or channels or pages or lead):
        raise SaysoError(
            "Say what to remove with --alias, --channel, --page or --lead. "
            "To erase all of a project, use `sayso erase project`."
        )
    brain = services().brain
    _show(
        [
            manage.remove(
                brain,
                name,
                THE_OPERATOR,
                aliases=aliases or (),
                channels=channels or (),
                pages=pages or (),
                lead=lead,
            )
        ],
        json,
    )


@group.command()
def rename(name: Name, new_name: str, json: Json = False) -> None:
    """Rename a project. Its old name stays as a nickname."""
    from brain.organize import manage
    from policies.access import THE_OPERATOR

    _show([manage.rename(services().brain, name, new_name, THE_OPERATOR)], json)


@group.command()
def merge(name: Name, into: str, json: Json = False) -> None:
    """Move all of the first project into the second, which gains its names as nicknames."""
    from brain.organize import manage
    from policies.access import THE_OPERATOR

    _show([manage.merge(services().brain, name, into, THE_OPERATOR)], json)


@group.command()
def suggest(person: As = None, json: Json = False) -> None:
    """List the channels, connections and pages that seem to belong to a project."""
    from brain.organize import suggestions

    wired = services()
    found = suggestions.listed(wired.brain, wired.actor(person).clearance)
    lines = [f"{each.id}  {each.title} → {each.project.name}: {each.reason}" for each in found]
    closing = "Answer with `sayso project accept ID...` or `dismiss ID...`."
    lines.append(closing if found else "There is nothing to suggest.")
    output.report(json, [each.as_json() for each in found], lines)


@group.command()
def accept(ids: SuggestionIds, json: Json = False) -> None:
    """Give suggested places to their projects."""
    from brain.organize import suggestions
    from policies.access import THE_OPERATOR

    done = suggestions.accept(services().brain, ids, THE_OPERATOR)
    lines = [f"{each.title} now belongs to {each.project.name}." for each in done]
    output.report(json, [each.as_json() for each in done], lines)


@group.command()
def dismiss(ids: SuggestionIds, json: Json = False) -> None:
    """Turn suggestions down for good."""
    from brain.organize import suggestions
    from policies.access import THE_OPERATOR

    done = suggestions.dismiss(services().brain, ids, THE_OPERATOR)
    lines = [f"{each.title} will not be suggested for {each.project.name}." for each in done]
    output.report(json, [each.as_json() for each in done], lines)


def _show(projects: Sequence[Project], as_json: bool) -> None:
    output.report(as_json, [project.as_json() for project in projects], _lines(projects))


def _lines(projects: Sequence[Project]) -> Iterator[str]:
    if not projects:
        yield "There are no projects yet. Add one with `sayso project add NAME`."
    for project in projects:
        facts = (
            project.name,
            project.aliases and f"also {', '.join(project.aliases)}",
            project.channels and f"in {', '.join(project.channels)}",
            project.lead and f"led by {project.lead}",
        )
        yield " · ".join(fact for fact in facts if fact)
