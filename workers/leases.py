"""The jobs that one runner is running: keeping their leases, and telling them when to stop."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from brain.db.database import Database
from brain.jobs import queue
from brain.jobs.queue import Job
from policies.errors import StoppedError

RENEW_SECONDS = queue.LEASE.total_seconds() / 5
GIVE_WAY_SECONDS = 0.25
"""The longest pause at one check-in, so that bulk work slows but never starves."""

_log = logging.getLogger(__name__)
_check_in: ContextVar[Callable[[], None]] = ContextVar("check_in", default=lambda: None)


class JobInterruptedError(StoppedError):
    """The worker is shutting down or has lost its lease, so the job goes back unfinished."""


def check_in() -> None:
    """Bulk work calls this where it can stop. It may pause or raise `JobInterruptedError`."""
    _check_in.get()()


class Leases:
    """The leases of running jobs. One thread renews them, for as long as there are any."""

    def __init__(self, db: Database) -> None:
        self.stopping = False
        self._db = db
        self._urgent = 0
        self._changed = threading.Condition()
        self._held: dict[str, Job] = {}
        self._renewing = False

    def held(self) -> list[Job]:
        with self._changed:
            return list(self._held.values())

    @contextmanager
    def keeping(self, job: Job) -> Iterator[None]:
        """Keep a job's lease during the block. Inside it, `check_in` refers to this job."""
        with self._changed:
            self._held[job.lease] = job
            if not self._renewing:
                self._renewing = True
                threading.Thread(target=self._renew, name="leases", daemon=True).start()
        token = _check_in.set(lambda: self._check_in(job))
        try:
            yield
        finally:
            _check_in.reset(token)
            self._drop([job])

    @contextmanager
    def urgently(self) -> Iterator[None]:
        """Pause bulk work during the block, since it competes for the GIL and the write lock."""
        with self._changed:
            self._urgent += 1
        try:
            yield
        finally:
            with self._changed:
                self._urgent -= 1
                self._changed.notify_all()

    def _check_in(self, job: Job) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._urgent, GIVE_WAY_SECONDS)
            if self.stopping or job.lease not in self._held:
                raise JobInterruptedError

    def _drop(self, dropped: Collection[Job]) -> None:
        with self._changed:
            for job in dropped:
                self._held.pop(job.lease, None)

    def _renew(self) -> None:
        while True:
            time.sleep(RENEW_SECONDS)
            with self._changed:
                if not (held := self.held()):
                    self._renewing = False
                    return
            try:
                self._drop(queue.renew(self._db, held))
            except Exception:  # The database may be back before the leases run out.
                _log.warning("Could not renew leases.", exc_info=True)
