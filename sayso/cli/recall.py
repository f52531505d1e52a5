"""Commands that only read: recall, show, says-who, changes, status and mcp."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import partial
from typing import Annotated

import typer

from policies.errors import SaysoError
from sayso.cli import output
from sayso.cli.common import As, In, Json, NoteId, services

_LONGEST_LINE = 1 << 20

commands = typer.Typer()


@commands.command()
def recall(
    question: Annotated[
        list[str], typer.Argument(metavar="QUESTION", help="Or -, for a question per input line.")
    ],
    limit: Annotated[int, typer.Option(help="How many hits at most.")] = 10,
    person: As = None,
    channel: In = None,
    json: Json = False,
) -> None:
    """Find what the team knows, and on whose say-so."""
    from brain.evidence.llm_reading.annotations import tags_of
    from brain.recall import llm_answer
    from brain.recall.answers import recall
    from sayso.cli import views

    wired = services()
    piped, failed = question == ["-"], False
    for text in _questions_in() if piped else [" ".join(question)]:
        try:
            ask = partial(
                recall,
                wired.brain,
                text,
                wired.actor(person).clearance,
                limit=limit,
                channel=channel,
            )
            answer = wired.rechecked(ask, lambda answer: answer.drawn_on) if person else ask()
        except SaysoError as error:
            if not piped:
                raise
            failed = True
            output.emit({"query": None, "confident": False, "hits": [], "error": str(error)})
            continue
        answer = llm_answer.read(wired.brain, answer)
        shown = answer, tags_of(wired.brain, answer.hits)
        output.report(json or piped, views.answer_json(*shown), views.answer(*shown))
    if failed:
        raise typer.Exit(1)


@commands.command()
def show(
    item: NoteId,
    page: Annotated[int | None, typer.Option(help="Another page of a passage's source.")] = None,
    version: Annotated[int | None, typer.Option(help="Refuse if the source has changed.")] = None,
    person: As = None,
    json: Json = False,
) -> None:
    """Print a note's exact bytes, or the source around a passage."""
    from brain.evidence import snapshots
    from brain.notes.queries import get_note
    from policies.recall.hits import passage_number
    from sayso.cli import review, views

    wired = services()
    clearance = wired.actor(person).clearance
    if passage_number(item) is not None:
        read = snapshots.read(wired.brain, item, clearance, page=page, version=version)
        output.report(json, read.as_json(), views.page(read))
        return
    with wired.db.read() as tx:
        note = get_note(tx, item, clearance)
    if json or sys.stdout.isatty():
        as_json = review.note_json(note) | {"markdown": note.markdown}
        output.report(json, as_json, [output.Lines(note.markdown.removesuffix("\n"))])
    else:
        sys.stdout.buffer.write(note.markdown.encode())


@commands.command()
def says_who(note: NoteId, person: As = None, json: Json = False) -> None:
    """Show a note's chain: quote, speaker, approver and history."""
    from brain.notes.history import note_history
    from sayso.cli import views

    wired = services()
    found = note_history(wired.brain, note, wired.actor(person).clearance)
    output.report(json, views.chain_json(found), views.chain(found))


@commands.command()
def changes(
    request: Annotated[list[str] | None, typer.Argument(metavar="[PROJECT] [PERIOD]")] = None,
    person: As = None,
    channel: In = None,
    json: Json = False,
) -> None:
    """List recent decisions, reversals, retired notes and conflicts. By default, a week's."""
    from brain.notes.recent import changes
    from sayso.cli import views

    wired = services()
    found = changes(wired.brain, wired.actor(person).clearance, " ".join(request or ()), channel)
    output.report(json, views.changes_json(found), views.changes(found))


@commands.command()
def status(json: Json = False) -> None:
    """Show each connection's health, the review queue and any parked jobs."""
    from brain.status import status
    from policies.access import OPERATOR
    from sayso.cli import views

    found = status(services().brain, OPERATOR)
    output.report(json, views.status_json(found), views.status(found))


@commands.command()
def mcp(person: As = None) -> None:
    """Serve coding agents over stdio. Without --as, only what the whole team may read."""
    from sayso.mcp_server import stdio_server

    stdio_server(services(), person).run()


def _questions_in() -> Iterator[str]:
    """The lines of stdin that hold anything. One far too long is refused before it is all read."""
    while line := sys.stdin.readline(_LONGEST_LINE):
        if len(line) == _LONGEST_LINE:
            raise SaysoError("A line of the input is far too long to be a question.")
        if question := line.strip().removeprefix("\ufeff"):
            yield question
