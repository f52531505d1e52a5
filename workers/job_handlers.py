"""The brain's own jobs. Each may run twice, and be stopped anywhere."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from brain.core import Brain
from brain.erasure.scrub import scrub
from brain.evidence import connections, ingest
from brain.evidence.connections import StoredConnection
from brain.evidence.propose import propose_unread
from brain.jobs import kinds, maintenance, queue
from brain.jobs.queue import Job
from brain.notes import llm_conflicts
from brain.notes.expiry import expire_notes
from brain.questions import asking
from policies.errors import NotFoundError, UnavailableError
from policies.reader import Reader
from workers.leases import check_in
from workers.runner import Handlers

EMBEDDED_AT_ONCE = 256
CALLS_AT_ONCE = 3
"""After this many calls to the language model, a backfill lets other jobs have a turn."""
PERIODIC = {
    kinds.UPKEEP: timedelta(minutes=10),
    kinds.PRUNE: timedelta(hours=1),
    kinds.EMBED: timedelta(minutes=15),  # Catches up after the model could not be loaded.
    kinds.READ: timedelta(minutes=10),
}


def handlers(brain: Brain, reader: Callable[[StoredConnection], Reader]) -> Handlers:
    """The handler of each kind. `reader` makes the reader of a connection."""
    return {
        kinds.SYNC: partial(_sync, brain, reader),
        kinds.EMBED: lambda job: _embed(brain),
        kinds.SCRUB: lambda job: scrub(brain),
        kinds.UPKEEP: lambda job: expire_notes(brain),
        kinds.PRUNE: lambda job: _prune(brain),
        kinds.JUDGE: lambda job: llm_conflicts.judge_saved(brain, int(job.key)),
        kinds.READ: lambda job: propose_unread(brain, check_in, CALLS_AT_ONCE),
    }


def _sync(brain: Brain, reader: Callable[[StoredConnection], Reader], job: Job) -> None:
    try:
        with brain.db.read() as tx:
            stored = connections.get(tx, int(job.key))
    except NotFoundError:
        return
    if not stored.scheduled:
        return
    report = ingest.sync(
        brain, stored, reader(stored), lambda *_: check_in(), max_calls=CALLS_AT_ONCE
    )
    if report.retry_after:
        raise UnavailableError("The service asked Sayso to wait.", report.retry_after)


def _embed(brain: Brain) -> None:
    """Embed one batch and queue the job again, so that a scrub need not wait for the rest."""
    if brain.search.embed_pending(EMBEDDED_AT_ONCE, lambda *_: check_in()):
        with brain.db.write() as tx:
            queue.enqueue(tx, kinds.EMBED)


def _prune(brain: Brain) -> None:
    asking.prune(brain)
    while maintenance.prune(brain.db):
        check_in()
