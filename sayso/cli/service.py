"""Running the service, and looking after it."""

from __future__ import annotations

import logging
import os
import signal
import sys
import threading
from dataclasses import asdict
from typing import Annotated

import typer

from policies.errors import NotFoundError, UnavailableError
from sayso.cli import common, output

commands = typer.Typer()

Host = Annotated[str, typer.Option(help="The address to listen on, at PORT.")]
_LOOPBACK = "127.0.0.1"
_EXIT_SECONDS = 24
_log = logging.getLogger(__name__)


@commands.command()
def serve(host: Host = _LOOPBACK) -> None:
    """Run the bot, a worker and the beat in one process."""
    _run("ALL", host)


@commands.command()
def web(host: Host = _LOOPBACK) -> None:
    """Run only the bot. Needs DATABASE_URL and REDIS_URL."""
    _run("WEB", host)


@commands.command()
def worker() -> None:
    """Run only a worker. Needs DATABASE_URL and REDIS_URL."""
    _run("WORKER")


@commands.command()
def beat() -> None:
    """Run only the beat. Needs DATABASE_URL and REDIS_URL."""
    _run("BEAT")


@commands.command()
def migrate() -> None:
    """Bring the database's schema up to date."""
    common.services().db.close()
    output.say("The database is up to date.")


@commands.command()
def prefetch() -> None:
    """Download the search model and compile the secret rules now, as a host's build step should."""
    from brain import redaction
    from brain.search.embedder import NO_MODEL, Embedder

    redaction.warm()
    model = common.services().settings.embedding_model
    if model != NO_MODEL and not Embedder(model).available:
        raise UnavailableError(f"Cannot load {model}. Allow huggingface.co, and try again.")
    output.say("Sayso can now start without downloading anything.")


@commands.command()
def doctor(
    live: Annotated[
        bool,
        typer.Option(
            "--live", help="Also post and delete a test card, and read from each connection."
        ),
    ] = False,
    as_json: common.Json = False,
) -> None:
    """Check the installation, and name each fix."""
    from sayso.doctor import Verdict, examine

    colours = {Verdict.OK: "green", Verdict.WARNING: "yellow", Verdict.FAILED: "red"}
    findings = []
    for finding in examine(live=live):
        findings.append(finding)
        if not as_json:
            line = f"{finding.verdict:8} {finding.check:16} {finding.detail}"
            output.say(line, fg=colours.get(finding.verdict))
    healthy = all(finding.verdict is not Verdict.FAILED for finding in findings)
    if as_json:
        output.emit({"ok": healthy, "checks": findings})
    raise typer.Exit(0 if healthy else 1)


@commands.command()
def retry(
    ids: Annotated[list[int] | None, typer.Argument(metavar="[JOB_ID]...")] = None,
    as_json: common.Json = False,
) -> None:
    """Run parked jobs again: these, or all."""
    from brain.jobs import maintenance

    retried = maintenance.retry(common.services().db, ids or ())
    if ids and not retried:
        raise NotFoundError("No parked job has that id. `sayso status` lists them.")
    missed = sorted(set(ids or ()) - {job.id for job in retried})
    lines = [f"Job {job.id} ({job.kind}) is due again." for job in retried]
    lines += [f"Job {job_id} is not parked." for job_id in missed]
    result = {"retried": [asdict(job) for job in retried], "not_parked": missed}
    output.report(as_json, result, lines or ["No job is parked."])
    raise typer.Exit(1 if missed else 0)


def _run(role: str, host: str = _LOOPBACK) -> None:
    """Serve until SIGTERM or Ctrl-C, and then exit within `_EXIT_SECONDS` even if a job hangs."""
    from sayso.service import Role, Service, logs, signals
    from sayso.settings import reveal

    services, stopping = common.services(), threading.Event()
    logs.configure(reveal(services.settings.sentry_dsn))
    # A thread that acknowledges a Slack request releases the GIL many times. While other threads
    # are busy, it waits this long to get it back each time, and the default is 5 ms.
    sys.setswitchinterval(0.0005)

    def stop(number: int, frame: object) -> None:
        stopping.set()
        threading.Timer(_EXIT_SECONDS, os._exit, [1]).start()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop)
    with Service(services, Role[role], host):
        _log.info("Started.")
        signals.idle(until=stopping.is_set)
        _log.info("Stopping.")
    logging.shutdown()
    # A normal exit would wait for the threads of interrupted jobs, which are queued again already.
    os._exit(0)
