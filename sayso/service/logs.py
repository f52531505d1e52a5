"""Structured logs and Sentry. Rule 6: both get only what is known to hold nobody's words.

Libraries quote payloads in their messages, and any exception may. So an entry is built from safe
parts, not cleaned of unsafe ones: our own messages, ids, exception types and places in the code.
"""

import logging
import sys
import threading
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime
from types import TracebackType
from typing import TYPE_CHECKING, Any, cast

import orjson
from structlog.contextvars import get_contextvars
from structlog.processors import LogfmtRenderer

from policies.errors import SaysoError
from workers.runner import safe_message

if TYPE_CHECKING:
    import sentry_sdk

Entry = dict[str, Any]

_OURS = ("sayso", "workers", "bot", "connectors", "brain")
_MAX_CAUSES = 10
_log = logging.getLogger(__name__)


def configure(sentry_dsn: str | None = None) -> None:
    """Send all logging to stderr, as JSON unless that is a terminal, and errors to Sentry."""
    stream = logging.StreamHandler()
    stream.setFormatter(_Formatter())
    handlers = [stream, _Sentry(sentry_dsn)] if sentry_dsn else [stream]
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    for package in _OURS:
        logging.getLogger(package).setLevel(logging.INFO)
    # Bolt warns at each start that it has both a client and SLACK_BOT_TOKEN.
    logging.getLogger("slack_bolt.App").addFilter(lambda record: record.funcName != "__init__")
    logging.captureWarnings(True)
    sys.excepthook = _uncaught
    threading.excepthook = lambda args: _uncaught(args.exc_type, args.exc_value, None)
    sys.unraisablehook = lambda args: _uncaught(args.exc_type, args.exc_value, None)


def sentry_client(dsn: str) -> "sentry_sdk.Client":
    """The SDK's integrations stay off: they attach request bodies, breadcrumbs and locals."""
    import sentry_sdk

    try:
        return sentry_sdk.Client(dsn, default_integrations=False, attach_stacktrace=False)
    except ValueError:
        raise SaysoError("SENTRY_DSN is not a DSN. Copy it from the Sentry project.") from None


def _uncaught(kind: type, error: BaseException | None, trace: TracebackType | None) -> None:
    _log.critical("Nothing caught an error.", exc_info=error)


def _entry(record: logging.LogRecord) -> Entry:
    entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "event": _message(record),
        **get_contextvars(),
    }
    if record.exc_info and (errors := list(_errors(record.exc_info[1]))):
        entry["errors"] = errors
    return entry


def _message(record: logging.LogRecord) -> str:
    if record.name.partition(".")[0] in _OURS:
        return record.getMessage()
    # With arguments, the message is a fixed template. Without, it may have been filled in already.
    template = record.msg if record.args and isinstance(record.msg, str) else "Message withheld"
    return f"{template.strip()} ({record.filename}:{record.lineno})"


def _errors(error: BaseException | None) -> Iterator[Entry]:
    """An exception and then its causes."""
    for _ in range(_MAX_CAUSES):
        if error is None:
            return
        frames = [
            {"filename": frame.f_code.co_filename, "lineno": line, "function": frame.f_code.co_name}
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        yield {"type": type(error).__name__, "value": safe_message(error), "frames": frames}
        error = error.__cause__ if error.__suppress_context__ else error.__context__


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = _entry(record)
        if not sys.stderr.isatty():
            return orjson.dumps(entry, default=str).decode()
        errors = entry.pop("errors", [])
        lines = [LogfmtRenderer()(None, "", entry)]
        for error in errors:
            lines.append("  {type} {value}".format(**error))
            lines += ["    {filename}:{lineno} in {function}".format(**f) for f in error["frames"]]
        return "\n".join(lines)


class _Sentry(logging.Handler):
    """Bolt and Celery log what they catch, so this one handler covers both."""

    def __init__(self, dsn: str) -> None:
        self._client = sentry_client(dsn)
        super().__init__(logging.ERROR)

    def emit(self, record: logging.LogRecord) -> None:
        entry = _entry(record)
        errors = [
            {"stacktrace": {"frames": error.pop("frames")}, **error}
            for error in reversed(entry.get("errors", []))
        ]
        event = {
            "level": "fatal" if record.levelno > logging.ERROR else "error",
            "logger": record.name,
            "message": entry["event"],
            "tags": {name: str(value) for name, value in get_contextvars().items()},
            "exception": {"values": errors},
        }
        self._client.capture_event(cast(Any, event))

    def flush(self) -> None:
        self._client.flush()
