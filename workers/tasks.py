"""The brain's own jobs. Each may run twice, and be stopped anywhere."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from brain import connections, forgetting, housekeeping, ingest, jobs
from brain.connections import Stored
from brain.core import Brain
from brain.jobs import Job
from brain.llm import judging, tagging
from brain.upkeep import upkeep
from policies.errors import NotFoundError, UnavailableError
from policies.reading import Reader
from workers.leases import check_in
from workers.runner import Handlers

EMBEDDED_AT_ONCE = 256
PERIODIC = {
    jobs.UPKEEP: timedelta(minutes=10),
    jobs.PRUNE: timedelta(hours=1),
    jobs.EMBED: timedelta(minutes=15),  # Catches up after the model could not be loaded.
    tagging.TAG: timedelta(minutes=10),
}


def handlers(brain: Brain, reader: Callable[[Stored], Reader]) -> Handlers:
    """The handler of each kind. `reader` makes the reader of a connection."""
    return {
        jobs.SYNC: partial(_sync, brain, reader),
        jobs.EMBED: lambda job: _embed(brain),
        jobs.SCRUB: lambda job: forgetting.scrub(brain),
        jobs.UPKEEP: lambda job: upkeep(brain),
        jobs.PRUNE: lambda job: _prune(brain),
        judging.JUDGE: lambda job: judging.judge_saved(brain, int(job.key)),
        tagging.TAG: lambda job: _tag(brain),
    }


def _sync(brain: Brain, reader: Callable[[Stored], Reader], job: Job) -> None:
    try:
        with brain.db.read() as tx:
            stored = connections.get(tx, int(job.key))
    except NotFoundError:
        return
    if not stored.scheduled:
        return
    report = ingest.sync(brain, stored, reader(stored), lambda *_: check_in())
    if report.retry_after:
        raise UnavailableError("The service asked Sayso to wait.", report.retry_after)


def _embed(brain: Brain) -> None:
    """One slice, and then to the back of the queue, so that a scrub need not wait for the rest."""
    if brain.search.embed_pending(EMBEDDED_AT_ONCE, lambda *_: check_in()):
        with brain.db.write() as tx:
            jobs.enqueue(tx, jobs.EMBED)


def _tag(brain: Brain) -> None:
    """One call, and then to the back of the queue, behind all other work."""
    if tagging.tag_slice(brain):
        with brain.db.write() as tx:
            jobs.enqueue(tx, tagging.TAG)


def _prune(brain: Brain) -> None:
    while housekeeping.prune(brain.db):
        check_in()
