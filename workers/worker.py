"""The Celery worker: two thin tasks, and groups of threads that keep kinds of work apart."""

import math
import threading
import time
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

from celery import Celery
from celery.concurrency.thread import TaskPool
from celery.exceptions import WorkerShutdown
from celery.worker import WorkController

from brain import clock
from brain.db.database import in_background
from brain.jobs import maintenance, queue
from brain.jobs.kinds import EMBED, SYNC
from brain.jobs.queue import JobKind, Lane
from workers.broker import RUN_JOB, TICK
from workers.runner import JobRunner

GRACE_SECONDS = 15
"""How long jobs get to stop. Hosts kill a process 25 to 30 s after asking it to exit."""
LIVE_THREADS, SYNC_THREADS, MAINTENANCE_THREADS = 8, 2, 2

_SPARE_THREADS = 4  # For ticks and for turning away messages, when every group is busy.
_RESENT_AT_ONCE = 16
_SCHEDULE_SECONDS = 10


@dataclass
class _ThreadGroup:
    """Threads kept for some kinds of job."""

    kinds: Collection[JobKind[Any]]
    size: int
    urgent: bool = False

    def __post_init__(self) -> None:
        self.names = [kind.name for kind in self.kinds]
        self.free = threading.Semaphore(self.size)


class Worker:
    """Runs jobs inside a `with` block. `periods` says how often each recurring kind is due."""

    def __init__(
        self, app: Celery, runner: JobRunner, periods: Mapping[JobKind[Any], timedelta]
    ) -> None:
        self._runner = runner
        self._db = runner.db
        self._periods = periods
        self._thread_groups = _thread_groups(runner.kinds)
        self._scheduled_at = -math.inf
        self._stopping = False
        app.task(name=RUN_JOB, shared=False, typing=False)(self._run_job)
        app.task(name=TICK, shared=False, typing=False)(self._tick)
        self._celery = WorkController(
            app=app,
            pool_cls=_Pool,
            concurrency=sum(group.size for group in self._thread_groups) + _SPARE_THREADS,
            use_eventloop=False,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        self._thread = threading.Thread(target=self._celery.start, name="worker", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._tick()
        return self

    def __exit__(self, *exc_info: object) -> None:
        """Let jobs finish or check in, then give back those that did neither in time."""
        self._stopping = True
        self._runner.stop()
        self._celery.consumer.call_soon(_shut_down)
        self._db.wake(0)  # There is no job 0, but the consumer needs a message to notice the call.
        deadline = time.monotonic() + GRACE_SECONDS
        for group in self._thread_groups:
            for _ in range(group.size):
                group.free.acquire(timeout=max(0, deadline - time.monotonic()))
        self._runner.release()
        self._thread.join(2.5)

    def _run_job(self, job_id: int) -> None:
        """If the group is busy, drop the message. Its threads look for due jobs as they finish."""
        in_background.set(True)
        kind = None if self._stopping else queue.due_kind(self._db, job_id)
        group = next((group for group in self._thread_groups if kind in group.names), None)
        if group and group.free.acquire(blocking=False):
            try:
                with self._runner.leases.urgently() if group.urgent else nullcontext():
                    self._runner.run(job_id)
                    self._runner.drain(group.kinds)
            finally:
                group.free.release()

    def _tick(self) -> None:
        """Re-send overdue jobs. A few messages do, as each woken thread runs all that is due."""
        if self._stopping:
            return
        for group in self._thread_groups:
            for job_id in queue.overdue(self._db, group.names, _RESENT_AT_ONCE):
                self._db.wake(job_id)
        if time.monotonic() - self._scheduled_at >= _SCHEDULE_SECONDS:
            self._scheduled_at = time.monotonic()
            clock.recover(self._db)
            maintenance.enqueue_periodic(self._db, self._periods)
            maintenance.record_heartbeat(self._db)


def _thread_groups(kinds: frozenset[JobKind[Any]]) -> list[_ThreadGroup]:
    live = {kind for kind in kinds if kind.lane is Lane.LIVE}
    groups = [
        _ThreadGroup(live, LIVE_THREADS, urgent=True),
        _ThreadGroup(kinds & {SYNC}, SYNC_THREADS),
        _ThreadGroup(kinds & {EMBED}, 1),
        _ThreadGroup(kinds - live - {SYNC, EMBED}, MAINTENANCE_THREADS),
    ]
    return [group for group in groups if group.kinds]


def _shut_down() -> None:
    raise WorkerShutdown(0)


class _Pool(TaskPool):  # type: ignore[misc]
    """Celery looks a task up in its thread's current app, which it does not set in this pool."""

    def __init__(self, limit: int, app: Celery, **options: Any) -> None:
        super().__init__(limit, app=app, **options)
        self.executor = ThreadPoolExecutor(limit, "job", initializer=app.set_current)
