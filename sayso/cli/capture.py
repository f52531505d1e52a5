"""Commands that make notes: remember and capture."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from policies.errors import RefusedError, SaysoError
from sayso.cli import output
from sayso.cli.common import As, Json, Project, services

if TYPE_CHECKING:
    from brain.notes.capture import Outcome

commands = typer.Typer()


@commands.command()
def remember(
    text: Annotated[list[str], typer.Argument(metavar="TEXT")],
    project: Project = None,
    person: As = None,
    json: Json = False,
) -> None:
    """Save your own words as a note that the whole team can recall."""
    from dataclasses import replace

    from brain.notes import capture
    from policies.intake import Run
    from policies.secrets import removal_notice

    wired = services()
    saver = wired.member(person)
    candidate = capture.in_own_words(wired.brain, " ".join(text))
    candidate = replace(candidate, project=project, author=saver.name, author_id=saver.id)
    outcome = capture.save(wired.brain, Run.save(saver), candidate)
    note = outcome.note or (outcome.drop and outcome.drop.duplicate_of)
    if not note:
        raise RefusedError(f"Not saved. {outcome.reason}")
    lines = [f"{'Saved' if outcome.note else 'Already known'}: {note.slug}"]
    lines += filter(None, [removal_notice(note.text)])
    disputed = {rival.id for rival in note.conflicts_with}
    for old in note.may_replace:
        lines += [f"{'It disagrees with' if old.id in disputed else 'It may replace'}: {old.title}"]
        lines += [f"  {caution}"] if (caution := note.caution_about(old)) else []
        lines += [f"  To replace that: sayso replace {old.slug} {note.slug}"]
    lines += [f"To keep both: sayso keep-both {note.slug}"] if disputed else []
    output.report(json, _as_json(outcome) | {"id": note.slug}, lines)


@commands.command()
def capture(
    external: Annotated[
        bool, typer.Option("--external", help="A machine drew them from outside: hold them all.")
    ] = False,
    json: Json = False,
) -> None:
    """Take a JSON array of candidates on stdin through the gate and the curator."""
    from brain.notes import capture
    from brain.notes.sanitize import check_size
    from policies.access import THE_OPERATOR
    from policies.commonwealth.candidate_json import read_candidate
    from policies.gate import Drop
    from policies.intake import Run
    from sayso.cli import foreground

    candidates, invalid = [], {}
    items = _read_array()
    for position, item in enumerate(items):
        try:
            candidates.append(check_size(read_candidate(item)))
        except SaysoError as error:
            invalid[position] = capture.Outcome(drop=Drop(str(error)))
    brain = services().brain
    captured = iter(
        capture.capture(brain, Run.capture(THE_OPERATOR, external=external), candidates)
    )
    foreground.embed(brain)
    results = [_as_json(invalid.get(at) or next(captured)) for at in range(len(items))]
    lines = (
        f"{each['outcome']:8} {each['id'] or '-'}  "
        + " ".join(filter(None, (each["reason"], each["redacted"])))
        for each in results
    )
    output.report(json, results, lines)
    for position, outcome in invalid.items():
        output.fail(f"Candidate {position + 1}: {outcome.reason}")
    if invalid:
        raise typer.Exit(1)


def _read_array() -> list[object]:
    from connectors.archive import MAX_JSON_BYTES, MB, parse_json

    data = sys.stdin.buffer.read(MAX_JSON_BYTES + 1)
    if len(data) > MAX_JSON_BYTES:
        raise SaysoError(f"The input is over {MAX_JSON_BYTES // MB} MB. Capture it in parts.")
    shape = 'Give capture a JSON array on stdin: [{"kind": "memory", "title": "…", "body": "…"}]'
    try:
        items = parse_json(data)
    except SaysoError as error:
        raise SaysoError(f"{error} {shape}") from None
    if not isinstance(items, list):
        raise SaysoError(f"The input is not an array. {shape}")
    return items


def _as_json(outcome: Outcome) -> dict[str, Any]:
    from policies.secrets import removal_notice

    note, twin = outcome.note, outcome.drop and outcome.drop.duplicate_of
    return {
        "id": note.slug if note else None,
        "outcome": note.state.value if note else "dropped",
        "reason": outcome.reason,
        "redacted": note and removal_notice(note.text),
        "duplicate_of": twin.slug if twin else None,
        "conflicts_with": [rival.slug for rival in outcome.conflicts_with],
        "may_replace": [other.slug for other in note.may_replace] if note else [],
    }
