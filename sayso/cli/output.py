"""Printing. People's words are printed as text, never as markup or terminal codes."""

from __future__ import annotations

import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from policies.reader import Failed

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BREAKS = re.compile(r"[\n\u2028\u2029]+")

Advance = Callable[[str, int, int | None], None]
"""Moves a progress bar: what is being done, how much of it is done, and the total if known."""


class Lines(str):
    """Text that is meant to span lines. All else prints as one, so no name forges a line."""

    __slots__ = ()


def say(text: str = "", *, indent: int = 0, err: bool = False, **style: Any) -> None:
    plain = _CONTROLS.sub("", text)
    if not isinstance(text, Lines):
        words = plain.strip("\n")  # A blank line before or after is only spacing.
        plain = plain.replace(words, _BREAKS.sub(" ", words), 1)
    typer.secho(textwrap.indent(plain, " " * indent), err=err, **style)


def emit(value: object) -> None:
    """One line of JSON, flushed so that a program can read it at once."""
    import orjson

    typer.echo(orjson.dumps(value, default=str))


def report(as_json: bool, value: object, lines: Iterable[str]) -> None:
    """A command's result, for a program or for a person."""
    if as_json:
        emit(value)
        return
    for line in lines:
        say(line)


def fail(message: str, *, as_json: bool = False) -> None:
    say(message, err=True, fg="red")
    if as_json:
        emit({"error": message})


def exit_on(failures: Sequence[Failed]) -> None:
    """Name each failure. A command that failed even in part exits non-zero."""
    warn_of(failures)
    if failures:
        raise typer.Exit(1)


def warn_of(failures: Iterable[Failed]) -> None:
    for each in failures:
        fail(f"Failed: {each.item}: {each.reason}")


@contextmanager
def progress() -> Iterator[Advance]:
    """A progress bar on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda what, done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda what, done, total: bar.update(
            task, description=_BREAKS.sub(" ", _CONTROLS.sub("", what)), completed=done, total=total
        )
