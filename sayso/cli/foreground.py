"""Runs an import or a sync to its end in the foreground, and reports on it."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import inf

from brain.core import Brain
from brain.evidence import connections, ingest
from brain.evidence.connections import StoredConnection
from brain.evidence.ingest import Report, Watcher
from brain.jobs import kinds, maintenance
from policies.access import OPERATOR
from policies.reader import Failed, Feed, Progress
from policies.text import counted
from sayso.cli import output
from sayso.cli.forget import scrub_files
from sayso.wiring import Services


def import_feeds(brain: Brain, name: str, feeds: Sequence[Feed]) -> Report:
    with output.progress() as advance:
        report = ingest.import_feeds(brain, name, feeds, _watcher(advance))
    embed(brain)
    return report


def sync(services: Services, *, full: bool) -> Report:
    """Read every connection now. One that fails is reported, and the others carry on."""
    from workers.runner import JobRunner

    brain, report = services.brain, Report()

    def read(stored: StoredConnection, watch: Watcher) -> None:
        if full:
            connections.rewind(brain, stored.id)
        ingest.sync(brain, stored, services.reader(stored, patience=inf), watch, report)
        if report.retry_after:
            limited = "The service keeps asking Sayso to wait. Run sync again later to go on."
            report.failed.append(Failed(stored.connection.name, limited))
            report.retry_after = None

    with brain.db.read() as tx:
        scheduled = [stored for stored in connections.visible(tx, OPERATOR) if stored.scheduled]
    with output.progress() as advance:
        for stored in scheduled:
            work = partial(read, stored, _watcher(advance))
            waiting = partial(advance, f"Waiting for a worker on {stored.connection.name}", 0, None)
            JobRunner(brain.db, {}).run_instead(kinds.SYNC, stored.id, work, waiting)
    # A folder inside another is listed by both connections.
    report.skipped, report.failed = (
        [*dict.fromkeys(report.skipped)],
        [*dict.fromkeys(report.failed)],
    )
    embed(brain)
    return report


def embed(brain: Brain) -> None:
    """Finish what a running service would do in the background."""
    brain.search.catch_up()
    with output.progress() as advance:
        while brain.search.embed_pending(on_progress=partial(advance, "Embedding")):
            pass
    brain.search.catch_up()
    with brain.db.read() as tx:
        waits = maintenance.scrub_waits(tx)
    if waits:
        scrub_files(brain)


def finish(report: Report, as_json: bool, *remarks: str) -> None:
    """Print the report. A run that failed even in part exits non-zero."""
    output.report(as_json, report.as_json(), [*_summary(report), *remarks])
    output.exit_on(report.failed)


def _summary(report: Report) -> Iterator[str]:
    read = f"{counted(report.passages, 'passage')} in {counted(report.sources, 'source')}"
    yield f"Read {read}; {report.changed:,} changed."
    if report.proposed:
        yield f"Proposed {counted(report.proposed, 'note')}. Review with `sayso pending`."
    if omitted := (+report.omitted).most_common():
        yield f"Left out: {', '.join(f'{what} ({n:,})' for what, n in omitted).replace('_', ' ')}."
    yield from (f"Skipped: {each.item}: {each.reason}" for each in report.skipped)


def _watcher(advance: output.Advance) -> Watcher:
    latest: dict[str, Progress] = {}

    def watch(doing: str, progress: Progress | None) -> None:
        latest[doing] = progress = progress or latest.get(doing, Progress(0))
        advance(doing, progress.done, progress.total)

    return watch
