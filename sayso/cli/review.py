"""Commands for review: the queue, each decision about a note, and forget."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from policies.errors import SaysoError
from policies.text import one_line
from sayso.cli import output
from sayso.cli.common import Anyway, As, In, Json, NoteIds, services

if TYPE_CHECKING:
    from brain.core import Brain
    from brain.notes.review import Decision
    from policies.access import Actor
    from policies.notes import Note

commands = typer.Typer()

_SHOWN_CHARACTERS = 400


@commands.command()
def pending(
    project: Annotated[list[str] | None, typer.Argument(metavar="[PROJECT]")] = None,
    person: As = None,
    channel: In = None,
    json: Json = False,
) -> None:
    """List the notes that wait for a person, best first."""
    from brain.notes import shortlists
    from brain.notes.filing import requested_scope

    wired = services()
    clearance = wired.actor(person).clearance
    scope = requested_scope(wired.brain, clearance, " ".join(project or ()), channel)
    waiting = shortlists.pending(wired.brain, clearance, scope=scope)
    lines = [line for note in waiting for line in _pending_lines(note)] or ["Nothing is waiting."]
    output.report(json, [note_json(note) for note in waiting], lines)


@commands.command()
def promote(
    ids: NoteIds,
    replace: Annotated[
        bool, typer.Option("--replace", help="Supersede the one older note that it conflicts with.")
    ] = False,
    anyway: Anyway = False,
    person: As = None,
    json: Json = False,
) -> None:
    """Say yes: make notes canon."""
    from brain.notes import review

    def approve(brain: Brain, name: str, actor: Actor) -> Decision:
        note = review.note_to_decide(brain, name, actor)
        if note.is_share_request and len(ids) > 1:
            raise SaysoError("This shows a private note to the whole team, so promote it alone.")
        if not (replace and note.conflicts_with):
            return review.promote(brain, name, actor, anyway=anyway)
        if not (rival := review.only_rival(note)):
            raise SaysoError("Say which note gives way, with `sayso replace OLD_ID NEW_ID`.")
        return review.replace(brain, rival.id, name, actor, anyway=anyway)

    _decide(approve, ids, person, json, "canon")


@commands.command()
def reject(ids: NoteIds, person: As = None, json: Json = False) -> None:
    """Say no, for good."""
    from brain.notes import review

    _decide(review.reject, ids, person, json, "rejected")


@commands.command()
def hold(ids: NoteIds, person: As = None, json: Json = False) -> None:
    """Say "not now": bring notes back in a week."""
    from brain.notes import review

    _decide(review.hold, ids, person, json, "pending")


@commands.command()
def keep_both(ids: NoteIds, anyway: Anyway = False, person: As = None, json: Json = False) -> None:
    """Say that a note and those it seems to conflict with are all true."""
    from brain.notes import review

    _decide(partial(review.keep_both, anyway=anyway), ids, person, json, "canon")


@commands.command("confirm")
def still_true(ids: NoteIds, person: As = None, json: Json = False) -> None:
    """Say that old notes are still true."""
    from brain.notes import review

    _decide(review.confirm, ids, person, json, "canon")


@commands.command()
def retire(ids: NoteIds, person: As = None, json: Json = False) -> None:
    """Say that notes are no longer true. They stay in the history."""
    from brain.notes import review

    _decide(review.retire, ids, person, json, "ended")


@commands.command()
def undo(ids: NoteIds, person: As = None, json: Json = False) -> None:
    """Take back each note's last step. Run it again to take back the one before."""
    from brain.notes import review

    _decide(review.undo, ids, person, json, None)


def note_json(note: Note) -> dict[str, Any]:
    return {
        "id": note.slug,
        "title": note.title,
        "text": note.text,
        "kind": note.kind,
        "state": note.state,
        "intake": note.labels.intake,
        "provenance": note.labels.provenance,
        "audience": str(note.labels.audience),
        "project": note.project,
        "verdict": note.verdict,
        "reason": note.reason,
        "conflicts_with": [rival.slug for rival in note.conflicts_with],
        "may_replace": [other.slug for other in note.may_replace],
        "label": note.account.in_words,
        "account": note.account.as_json(),
        "held_until": note.held_until,
        "shares_with": str(note.graduates_to) if note.is_share_request else None,
        "sources": list(dict.fromkeys(citation.ref for citation in note.citations)),
    }


def _pending_lines(note: Note) -> Iterator[str]:
    from policies.labels import Intake

    external = "  ⇢ external intake" if note.labels.intake is Intake.EXTERNAL else ""
    yield f"{note.slug}  [{note.kind}] {note.title}{external}"
    if note.text != note.title:  # Nobody should approve words that they were not shown.
        yield f"    │ {one_line(note.body, _SHOWN_CHARACTERS)}"
    yield "    " + " · ".join(filter(None, [note.account.in_words, note.project]))
    if note.is_share_request:
        yield f"    {note.account.shared_by} asks to share this with the whole team."
    yield f"    {note.verdict}: {note.reason}"
    if note.held_until:
        yield f"    on hold until {note.held_until:%Y-%m-%d}"
    yield from (f"    conflicts with {rival.slug}: {rival.title}" for rival in note.conflicts_with)


def _state(note: Note) -> str:
    return f"on hold until {note.held_until:%Y-%m-%d}" if note.held_until else note.state


def _decide(
    decide: Callable[[Brain, str, Actor], Decision],
    ids: list[str],
    person: str | None,
    as_json: bool,
    wanted: str | None,
) -> None:
    """Decide each note. One that was already decided the `wanted` way is no failure."""
    wired = services()
    actor = wired.member(person)
    results: list[dict[str, Any]] = []
    lines = []
    for name in ids:
        try:
            decision = decide(wired.brain, name, actor)
            state = decision.note.state
            if not decision.changed and state != wanted:
                raise SaysoError(f"It is {state}, and nothing was changed.")
            results.append({"id": name, "state": state, "changed": decision.changed})
            when = "now" if decision.changed else "already"
            lines.append(f"{name} is {when} {_state(decision.note)}.")
        except SaysoError as error:
            results.append({"id": name, "error": str(error)})
            output.fail(f"{name}: {error}")
    output.report(as_json, results, lines)
    if len(lines) < len(results):
        raise typer.Exit(1)
