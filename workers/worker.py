"""The Celery worker: two thin tasks, and crews of threads that keep kinds of work apart."""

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

from brain.db.database import in_background
from brain.jobs import maintenance, queue
from brain.jobs.kinds import EMBED, SYNC
from brain.jobs.queue import JobKind, Lane
from workers.broker import RUN_JOB, TICK
from workers.runner import JobRunner

GRACE_SECONDS = 15
"""How long jobs get to stop. Hosts kill a process 25 to 30 s after asking it to exit."""
LIVE_THREADS, SYNC_THREADS, CHORE_THREADS = 8, 2, 2

_SPARE_THREADS = 4  # For ticks and for turning away messages, when every crew is busy.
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
        self._crews = _crews(runner.kinds)
        self._scheduled_at = -math.inf
        self._stopping = False
        app.task(name=RUN_JOB, shared=False, typing=False)(self._run_job)
        app.task(name=TICK, shared=False, typing=False)(self._tick)
        self._celery = WorkController(
            app=app,
            pool_cls=_Pool,
            concurrency=sum(crew.size for crew in self._crews) + _SPARE_THREADS,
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
        self._db.wake(0)  # No such job, but the consumer looks up only when a message comes.
        deadline = time.monotonic() + GRACE_SECONDS
        for crew in self._crews:
            for _ in range(crew.size):
                crew.free.acquire(timeout=max(0, deadline - time.monotonic()))
        self._runner.release()
        self._thread.join(2.5)

    def _run_job(self, job_id: int) -> None:
        """A busy crew drops the message: each of its threads asks SQL for more when it is done."""
        in_background.set(True)
        kind = None if self._stopping else queue.due_kind(self._db, job_id)
        crew = next((crew for crew in self._crews if kind in crew.names), None)
        if crew and crew.free.acquire(blocking=False):
            try:
                with self._runner.leases.urgently() if crew.urgent else nullcontext():
                    self._runner.run(job_id)
                    self._runner.drain(crew.kinds)
            finally:
                crew.free.release()

    def _tick(self) -> None:
        """Re-send what is overdue. A few messages are enough, as each thread woken then drains."""
        if self._stopping:
            return
        for crew in self._crews:
            for job_id in queue.overdue(self._db, crew.names, _RESENT_AT_ONCE):
                self._db.wake(job_id)
        if time.monotonic() - self._scheduled_at >= _SCHEDULE_SECONDS:
            self._scheduled_at = time.monotonic()
            maintenance.enqueue_periodic(self._db, self._periods)
            maintenance.record_heartbeat(self._db)


def _crews(kinds: frozenset[JobKind[Any]]) -> list[_ThreadGroup]:
    live = {kind for kind in kinds if kind.lane is Lane.LIVE}
    crews = [
        _ThreadGroup(live, LIVE_THREADS, urgent=True),
        _ThreadGroup(kinds & {SYNC}, SYNC_THREADS),
        _ThreadGroup(kinds & {EMBED}, 1),
        _ThreadGroup(kinds - live - {SYNC, EMBED}, CHORE_THREADS),
    ]
    return [crew for crew in crews if crew.kinds]


def _shut_down() -> None:
    raise WorkerShutdown(0)


class _Pool(TaskPool):  # type: ignore[misc]
    """Celery looks a task up in its thread's current app, which it does not set in this pool."""

    def __init__(self, limit: int, app: Celery, **options: Any) -> None:
        super().__init__(limit, app=app, **options)
        self.executor = ThreadPoolExecutor(limit, "job", initializer=app.set_current)
