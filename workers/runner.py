"""Running a job under its lease, and recording how it ended."""

import logging
import time
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from structlog.contextvars import bound_contextvars

from brain.db.database import Database
from brain.jobs import queue
from brain.jobs.kinds import ANNOUNCE_RUN, SYNC
from brain.jobs.queue import Job, JobKind
from policies.errors import AccessError, UnavailableError
from workers.leases import JobInterruptedError, Leases

T = TypeVar("T")
Handlers = Mapping[JobKind[Any], Callable[[Job], None]]

_log = logging.getLogger(__name__)


def safe_message(error: BaseException) -> str:
    """An error's message if it is about a service. Any other might quote a person or a token."""
    return str(error) if isinstance(error, AccessError | UnavailableError) else ""


class JobRunner:
    """Runs the kinds of job that it has handlers for. Threads may share it."""

    def __init__(self, db: Database, handlers: Handlers) -> None:
        self.db = db
        self.kinds = frozenset(handlers)
        self._handlers = {kind.name: handler for kind, handler in handlers.items()}
        self.leases = Leases(db)

    def run(self, job_id: int) -> bool:
        """Run a job if it is there to be claimed, and say whether. A failure is not raised."""
        job = None if self.leases.stopping else queue.claim(self.db, job_id, self._handlers)
        if job:
            self._work(job)
        return job is not None

    def drain(self, kinds: Collection[JobKind[Any]] | None = None) -> int:
        """Run all that is due, and what that makes due, in this thread. Returns how many ran."""
        names = [kind.name for kind in self.kinds if kinds is None or kind in kinds]
        ran = 0
        while not self.leases.stopping and (job := queue.claim_next(self.db, names)):
            self._work(job)
            ran += 1
        return ran

    def run_instead(
        self,
        kind: JobKind[Any],
        key: object,
        work: Callable[[], T],
        waiting: Callable[[], object] = lambda: None,
    ) -> T:
        """Hold a job's lease while `work` runs in place of its handler, once no worker holds it.

        `waiting` is called while one does. What `work` raises is recorded and raised.
        """
        while (job := queue.seize(self.db, kind, key)) is None:
            waiting()
            time.sleep(0.5)
        with self._holding(job):
            return work()

    def stop(self) -> None:
        """Claim nothing more, and ask the running jobs to stop at their next check-in."""
        self.leases.stopping = True

    def release(self) -> None:
        """Give back the jobs that did not stop. Only for a process that is about to exit."""
        for job in self.leases.held():
            queue.postpone(self.db, job, 0)

    def _work(self, job: Job) -> None:
        with bound_contextvars(**_labels(job)):
            if job.attempts > queue.MAX_ATTEMPTS:
                _log.error("Parked a job whose worker kept dying.")
                queue.fail(self.db, job, "Its worker died each time. It may be short of memory.")
            else:
                self._attempt(job)

    def _attempt(self, job: Job) -> None:
        started = time.monotonic()
        try:
            with self._holding(job):
                self._handlers[job.kind](job)
        except Exception as error:
            if (wait := _wait(error)) is not None:
                _log.info("Postponed a job for %.0f s.", wait)
            else:
                # Slack being down is worth an alarm only once the job is given up on.
                transient = (
                    isinstance(error, UnavailableError) and job.attempts < queue.MAX_ATTEMPTS
                )
                level = logging.WARNING if transient else logging.ERROR
                _log.log(level, "A job failed.", exc_info=True)
        else:
            _log.info("Finished a job in %.0f ms.", 1000 * (time.monotonic() - started))

    @contextmanager
    def _holding(self, job: Job) -> Iterator[None]:
        try:
            with self.leases.keeping(job):
                yield
        except BaseException as error:
            if (wait := _wait(error)) is None:
                queue.fail(self.db, job, _describe(error))
            else:
                queue.postpone(self.db, job, wait)
            raise
        queue.finish(self.db, job)


def _labels(job: Job) -> dict[str, object]:
    """The fields of a job's log lines. Other kinds' keys are left out, as they may hold text."""
    labels = {"job": job.id, "kind": job.kind, "attempt": job.attempts}
    subject = {SYNC.name: "connection", ANNOUNCE_RUN.name: "run"}.get(job.kind)
    return labels | {subject: job.key} if subject else labels


def _wait(error: BaseException) -> float | None:
    """How long to postpone a job that ended with this, or None if it is a failure."""
    if isinstance(error, JobInterruptedError | KeyboardInterrupt):
        return 0
    return (error.retry_after or None) if isinstance(error, UnavailableError) else None


def _describe(error: BaseException) -> str:
    if message := safe_message(error):
        return message
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
