"""Commands that keep the data the team's own: export, import, backup, restore and erase."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from policies.text import counted
from sayso.cli import output
from sayso.cli.common import (
    AudienceOption,
    DryRun,
    Json,
    Project,
    Yes,
    confirm,
    services,
    stated_audience,
)
from sayso.cli.evidence import Where, importing
from sayso.cli.forget import scrub_files

if TYPE_CHECKING:
    from brain.erasure import Receipt

_AFTERWARDS = {
    "person": "Their messages, past and future, are not read in again, nor can others save them.",
    "project": "These words, and sources filed under the project, are not read in again. "
    "What is newly written about it in a shared place is stored like any other text.",
    "connection": "It can be connected again, and is then read afresh.",
}

commands = typer.Typer()
erasing = typer.Typer(help="Erase a person, project or connection for good.", no_args_is_help=True)
commands.add_typer(erasing, name="erase")

File = Annotated[Path, typer.Argument(metavar="FILE", readable=False)]

_OMISSIONS = {
    "narrower_audience": "of a narrower audience (add --audience or --all-audiences)",
    "no_longer_current": "that a brain could not mark as no longer current",
}


@commands.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", readable=False)],
    audience: Annotated[
        list[str] | None,
        typer.Option(metavar="channel:ID|person:ID", help="Also this audience's. May be repeated."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all-audiences", help="Also every private note.")
    ] = False,
    json: Json = False,
) -> None:
    """Write the team's canon as a Commonwealth brain."""
    from brain.commonwealth import export_brain
    from policies.access import Clearance
    from policies.labels import TEAM, Audience

    clearance = Clearance(frozenset({TEAM, *map(Audience.parse, audience or ())}), everything)
    done = export_brain(services().brain, folder, clearance)
    staged = f", and {done.staged:,} to staging/" if done.staged else ""
    lines = [f"Exported {counted(done.notes, 'note')} to {folder}{staged}."]
    if done.removed:
        lines += [f"Removed {counted(done.removed, 'file')} of the last export."]
    lines += [
        f"Left out {counted(n, 'note')} {_OMISSIONS[why]}." for why, n in done.omitted.items()
    ]
    output.report(json, asdict(done), lines)
    output.exit_on(done.failed)


@importing.command("commonwealth")
def import_commonwealth(
    path: Where, audience: AudienceOption = None, project: Project = None, json: Json = False
) -> None:
    """Read a Commonwealth brain. Notes keep their bytes and tier, and staged ones are pending."""
    from brain.commonwealth import import_brain
    from sayso.cli import foreground

    readers, brain = stated_audience(audience), services().brain
    report = import_brain(brain, path, readers, project)
    foreground.embed(brain)
    lines = [f"Read {counted(report.sources, 'note')}; {report.changed:,} new."]
    if report.proposed:
        lines += [f"{report.proposed:,} came from staging/. Review with `sayso pending`."]
    lines += [f"Skipped: {each.item}: {each.reason}" for each in report.skipped]
    output.report(json, report.as_json(), lines)
    output.exit_on(report.failed)


@commands.command()
def backup(file: File, json: Json = False) -> None:
    """Write everything in the database to a new file. The service may keep running."""
    from brain.db import backup

    _report_rows("Wrote", file, backup.backup(services().brain.db, file.expanduser()), json)


@commands.command()
def restore(file: File, json: Json = False) -> None:
    """Fill an empty store, SQLite or PostgreSQL, from a backup."""
    from brain.db import backup
    from brain.erasure.redact_again import redact_stored

    brain = services().brain
    rows = backup.restore(brain.db, file.expanduser())
    redact_stored(brain)
    brain.search.catch_up()
    _report_rows("Restored", file, rows, json)


@erasing.command("person")
def erase_person(
    who: Annotated[list[str], typer.Argument(metavar="ID_OR_NAME")],
    yes: Yes = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Erase what someone said, the notes that rest on it, and their name on others."""
    _erase("person", " ".join(who), yes, dry_run, json)


@erasing.command("project")
def erase_project(
    name: Annotated[list[str], typer.Argument(metavar="NAME")],
    yes: Yes = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Erase a project's notes and evidence, and disconnect the connections that name it."""
    _erase("project", " ".join(name), yes, dry_run, json)


@erasing.command("connection")
def erase_connection(
    number: Annotated[str, typer.Argument(metavar="NUMBER", help="As in `sayso status`.")],
    yes: Yes = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Erase a connection, its evidence and the notes that rest on it."""
    _erase("connection", number, yes, dry_run, json)


def _report_rows(did: str, file: Path, rows: Mapping[str, int], as_json: bool) -> None:
    held = f"{counted(rows['notes'], 'note')} and {counted(rows['passages'], 'passage')}"
    line = f"{did} {file} and checked its {counted(sum(rows.values()), 'row')}, with {held}."
    output.report(as_json, {"file": file, "rows": rows}, [line])


def _erase(kind: str, which: str, yes: bool, dry_run: bool, as_json: bool) -> None:
    from brain import erasure

    brain, subject = services().brain, erasure.Subject(kind)
    receipt = erasure.plan(brain, subject, which)
    heading = f"This erases the {kind} {' / '.join(receipt.known_as)}:"
    scrubbed = False
    if not dry_run:
        for line in () if yes else (heading, *_itemised(receipt), _AFTERWARDS[kind]):
            output.say(line, err=True)
        confirm("Erase it for good?", yes)
        receipt = erasure.erase(brain, subject, which, None if yes else receipt.fingerprint)
        scrubbed = scrub_files(brain)
        heading = f"Erased the {kind} {' / '.join(receipt.known_as)} on {receipt.at:%F %T} UTC:"
    lines = [heading, *_itemised(receipt), _AFTERWARDS[kind]]
    lines += ["Earlier backups and exports keep their copies."]
    output.report(as_json, {"erased": not dry_run, "scrubbed": scrubbed, **asdict(receipt)}, lines)


def _itemised(receipt: Receipt) -> Iterator[str]:
    for what, count in receipt.counts.items():
        if count or what in ("notes", "passages"):
            yield f"  {what.replace('_', ' ')}: {count:,}"
    if receipt.disconnected:
        yield f"  disconnects: connection {', '.join(map(str, receipt.disconnected))}"
    named = receipt.still_named_in
    if any(named.values()):
        others = (
            f"{counted(named['notes'], 'other note')} and {counted(named['passages'], 'passage')}"
        )
        yield f"The name stays in {others}. Find them with `sayso recall`."
