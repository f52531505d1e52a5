"""Commands for a note's later life: edit, reclassify, replace, merge and graduate."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from policies.notes import Kind
from sayso.cli import output
from sayso.cli.common import Anyway, As, Json, NoteId, NoteIds, Project, services
from sayso.cli.review import note_json

if TYPE_CHECKING:
    from brain.notes.review import Decision

commands = typer.Typer()


@commands.command()
def edit(
    note: NoteId,
    text: Annotated[str | None, typer.Argument(help="The new words.")] = None,
    project: Project = None,
    ends_on: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The last day it holds.")
    ] = None,
    person: As = None,
    json: Json = False,
) -> None:
    """Correct a note. The correction is a new note that takes the old one's place."""
    from brain.notes import revise

    wired = services()
    last_day = ends_on.date() if ends_on else None
    actor = wired.member(person)
    _show(revise.edit(wired.brain, note, actor, text=text, project=project, ends_on=last_day), json)


@commands.command()
def reclassify(note: NoteId, kind: Kind, person: As = None, json: Json = False) -> None:
    """Change a note's kind, such as from memory to decision."""
    from brain.notes import revise

    wired = services()
    _show(revise.edit(wired.brain, note, wired.member(person), kind=kind), json)


@commands.command()
def replace(
    old: Annotated[str, typer.Argument(metavar="OLD_ID")],
    new: Annotated[str, typer.Argument(metavar="NEW_ID")],
    anyway: Anyway = False,
    person: As = None,
    json: Json = False,
) -> None:
    """Put one note in another's place. `sayso undo NEW_ID` takes it back."""
    from brain.notes import review

    wired = services()
    done = review.replace(wired.brain, old, new, wired.member(person), anyway=anyway)
    _show(done, json, f" in place of {old}")


@commands.command()
def merge(
    ids: NoteIds,
    text: Annotated[str | None, typer.Option(help="Words to use, if not the first note's.")] = None,
    person: As = None,
    json: Json = False,
) -> None:
    """Make one note of several duplicates, with all their evidence."""
    from brain.notes import revise

    wired = services()
    _show(revise.merge(wired.brain, ids, wired.member(person), text), json)


@commands.command()
def graduate(note: NoteId, person: As = None, json: Json = False) -> None:
    """Offer a private channel's note to the team. A member of that channel must promote it."""
    from brain.notes import sharing

    wired = services()
    _show(sharing.graduate(wired.brain, note, wired.member(person)), json)


def _show(decision: Decision, as_json: bool, remark: str = "") -> None:
    note = decision.note
    line = f"{note.slug} is {note.state}{remark}." if decision.changed else "That changes nothing."
    output.report(as_json, note_json(note) | {"changed": decision.changed}, [line])
