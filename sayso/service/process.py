"""One process of the service, in any or all of its roles."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import timedelta
from enum import Flag, auto
from typing import Self

from celery import Celery

from brain import redaction
from brain.jobs import kinds
from brain.search import Search
from policies.errors import SaysoError, UnavailableError
from sayso.wiring import Services
from workers import broker, job_handlers
from workers.runner import JobRunner
from workers.worker import Worker

INDEX_SECONDS = 2.0
_log = logging.getLogger(__name__)


class Role(Flag):
    """What a process does."""

    WEB = auto()
    """The bot, `/healthz` and `/mcp`."""
    WORKER = auto()
    BEAT = auto()
    ALL = WEB | WORKER | BEAT


class Service:
    """Runs in background threads for the length of a `with` block.

    With the web role it listens at `url`, on the settings' port; port 0 is any free one.
    """

    url: str

    def __init__(self, services: Services, roles: Role = Role.ALL, host: str = "127.0.0.1") -> None:
        self._services = services
        self._roles = roles
        self._host = host

    def __enter__(self) -> Self:
        settings = self._services.settings
        if self._roles != Role.ALL and not (settings.redis_url and settings.database_url):
            raise SaysoError(
                "Separate processes share no disk, so they need DATABASE_URL and REDIS_URL. "
                "Set both, or run `sayso serve`."
            )
        app = self._services.celery
        with suppress(UnavailableError):  # Work waits in the database until Redis is back.
            broker.check_connection(app)
        with ExitStack() as stack:
            if self._roles != Role.BEAT:
                self._start(stack, app)
            if Role.BEAT in self._roles:
                stack.enter_context(broker.beating(app))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._stack.close()

    def _start(self, stack: ExitStack, app: Celery) -> None:
        """Start each part. They stop in reverse order, so requests end before running jobs do."""
        services, transport = self._services, None
        if Role.WEB in self._roles:
            from sayso.service.transports import Transport

            transport = stack.enter_context(closing(Transport(services, self._host)))
        services.db.wake = stack.enter_context(closing(broker.Waker(app))).wake
        redaction.warm()
        stack.enter_context(_indexing(services.brain.search))
        if Role.WORKER in self._roles:
            stack.enter_context(_worker(services, app))
        if transport:
            stack.enter_context(transport.open())
            self.url = transport.url


def _worker(services: Services, app: Celery) -> Worker:
    handlers = dict(job_handlers.handlers(services.brain, services.reader))
    periods = {
        **job_handlers.PERIODIC,
        kinds.SYNC: timedelta(minutes=services.settings.sync_minutes),
    }
    if services.bot:
        import bot.jobs

        handlers.update(bot.jobs.handlers(services.bot))
        periods.update(bot.jobs.PERIODIC)
    return Worker(app, JobRunner(services.db, handlers), periods)


@contextmanager
def _indexing(search: Search) -> Iterator[None]:
    """Keep this process's index up to date, so that it drops erased text even when idle."""
    stopped = threading.Event()

    def follow() -> None:
        step = search.warm
        while not stopped.is_set():
            try:
                step()
                step = search.purge
            except Exception:
                _log.warning("Could not bring the index up to date.", exc_info=True)
            stopped.wait(INDEX_SECONDS)

    thread = threading.Thread(target=follow, name="indexer", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join(1)  # A rebuild that is cut short is simply done again.
