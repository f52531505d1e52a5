"""The `sayso` command. Each command imports what it needs, so that `--help` is quick."""

import atexit
import gc
import sys

import typer

from policies.errors import SaysoError
from sayso.cli import (
    brief,
    capture,
    data,
    demo,
    evidence,
    forget,
    output,
    projects,
    recall,
    review,
    revise,
    service,
)

app = typer.Typer(
    help="A team's memory in Slack that always says on whose say-so it knows a thing.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_MODULES = demo, evidence, projects, capture, review, revise, forget, recall, brief, data, service
for module in _MODULES:
    app.add_typer(module.commands)


def main() -> None:
    """Run a command. An error that a person can fix is shown as a message, not a traceback."""
    _collect_less()
    try:
        app()
    except Exception as error:
        message = _explain(error)
        if message is None:
            raise
        output.fail(message, as_json="--json" in sys.argv)
        sys.exit(1)


def _collect_less() -> None:
    """Imports make many objects and no garbage. Searching them takes a fifth of a short command."""
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)


def _explain(error: Exception) -> str | None:
    from sqlalchemy.exc import DBAPIError

    if isinstance(error, SaysoError):
        return str(error)
    if isinstance(error, DBAPIError):
        cause = str(error.orig).partition("\n")[0]
        return f"The database failed: {cause}. Check SAYSO_HOME or DATABASE_URL."
    if isinstance(error, UnicodeError):
        return "An argument or the input is not valid UTF-8."
    if isinstance(error, OSError):
        return f"{error.strerror or error}: {error.filename}." if error.filename else f"{error}."
    return None
