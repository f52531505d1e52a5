"""The command that forgets notes and passages."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import typer

from policies.text import one_line
from sayso.cli import output
from sayso.cli.common import As, DryRun, Json, NoteIds, Yes, confirm, services

if TYPE_CHECKING:
    from brain.core import Brain
    from brain.erasure.plans import Plan

commands = typer.Typer()


@commands.command()
def forget(
    ids: NoteIds,
    yes: Yes = False,
    dry_run: DryRun = False,
    person: As = None,
    json: Json = False,
) -> None:
    """Erase notes or passages, and mask their words wherever they are repeated. It is final."""
    from brain.erasure.forget import forget_notes, preview_forget

    wired = services()
    brain, actor = wired.brain, wired.member(person)
    asks = not yes and sys.stdin.isatty()
    plan = preview_forget(brain, ids, actor) if dry_run or asks else forget_notes(brain, ids, actor)
    for line in _itemised(plan):
        output.say(line, err=json)
    if asks and not dry_run:
        confirm("Erase them for good?", yes)
        forget_notes(brain, ids, actor, plan.fingerprint)
    result = {
        "erased": not dry_run,
        "scrubbed": not dry_run and scrub_files(brain),
        "notes": [note.slug for note in plan.notes],
        "passages": [passage.row.ref for passage in plan.erased],
        "masked": [passage.row.ref for passage in plan.masked],
        "spared": [note.slug for note in plan.spared],
    }
    output.report(json, result, [] if dry_run else [plan.summary()])


def scrub_files(brain: Brain) -> bool:
    """Say whether the files were cleared. If not, the erasure has succeeded all the same."""
    from brain.erasure.scrub import try_scrub
    from brain.jobs import kinds
    from workers.runner import JobRunner

    as_its_job = partial(JobRunner(brain.db, {}).run_instead, kinds.SCRUB, "")
    if reason := try_scrub(brain, as_its_job):
        output.say(
            f"It is erased and hidden, but the files are not cleared yet: {reason}", err=True
        )
        output.say("A running service will try again, and so does `sayso sync`.", err=True)
    return reason is None


def _itemised(plan: Plan) -> Iterator[str]:
    yield "This erases:"
    yield from (f"  note {note.slug}" for note in plan.notes)
    yield from (f"  passage {each.row.ref}: {one_line(each.row.text, 300)}" for each in plan.erased)
    if plan.masked:
        yield "These stay, with the words masked:"
    yield from (f"  passage {each.row.ref}: {one_line(each.excerpt, 300)}" for each in plan.masked)
    yield from (f"This holds the same words, and stays: {note.slug}" for note in plan.spared)
