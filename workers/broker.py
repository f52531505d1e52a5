"""The Celery app and what sends to it.

A message holds only a job's id. If one is lost, the next tick sends it again.
"""

import logging
import queue
import secrets
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from celery import Celery
from celery.beat import Scheduler

from policies.errors import AccessError, SaysoError, UnavailableError

RUN_JOB = "sayso.run_job"
TICK = "sayso.tick"
TICK_SECONDS = 2.0

_MAX_UNSENT = 1_000
_MAX_BACKLOG = 20
_log = logging.getLogger(__name__)


def celery_app(redis_url: str | None, *, verify_tls: bool = True) -> Celery:
    """An app on Redis or, without it, on a queue of its own in this process's memory."""
    app = Celery("sayso", set_as_current=False, fixups=[])
    options: dict[str, Any] = {"polling_interval": 0.05}  # The default adds 0.6 s to each job.
    if redis_url:
        _check(redis_url)
        options = {"socket_timeout": 5, "socket_connect_timeout": 5, "socket_keepalive": True}
    app.conf.update(
        broker_read_url=redis_url or "memory://localhost",
        broker_write_url=redis_url or "memory://localhost",
        broker_transport_options=options,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        task_default_queue="sayso" if redis_url else f"sayso-{secrets.token_hex(4)}",
        task_ignore_result=True,
        task_publish_retry=False,
        worker_cancel_long_running_tasks_on_connection_loss=True,  # Celery warns if unset.
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=0,  # With a limit, a thread pool stalls for 2 s after a burst.
        beat_schedule={"tick": {"task": TICK, "schedule": TICK_SECONDS}},
        result_expires=None,  # There are no results, so the beat need not clean them up.
    )
    if redis_url and redis_url.startswith("rediss:") and "ssl_" not in urlsplit(redis_url).query:
        # Left alone, Celery would accept any certificate.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": "required" if verify_tls else "none"}
    return app


def check_connection(app: Celery) -> None:
    """Raise `AccessError` if a setting keeps Redis shut, or `UnavailableError` if it is down."""
    with app.connection_for_write() as connection:
        try:
            connection.connect()
        except Exception as error:  # Kombu and the Redis client share no narrower class.
            raise _explain(error) from None


def _explain(error: BaseException) -> SaysoError:
    """Name the cause without the library's own message, which may hold the password."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return AccessError(
            f"The certificate of Redis is not trusted ({cause.verify_message}). If your host "
            "offers only a self-signed one, as Heroku does, set SAYSO_REDIS_VERIFY_TLS=false."
        )
    kind = type(error.__cause__ or error).__name__
    return UnavailableError(f"Cannot reach Redis ({kind}). Check REDIS_URL.")


def _check(redis_url: str) -> None:
    with suppress(ValueError):
        parts = urlsplit(redis_url)
        if parts.scheme in {"redis", "rediss"} and parts.hostname and parts.port != 0:
            return
    raise SaysoError("REDIS_URL must be like redis://HOST:6379, or rediss:// for TLS.")


class Waker:
    """Sends job ids from a thread of its own, so that no outage of the broker delays a caller."""

    def __init__(self, app: Celery) -> None:
        self._app = app
        self._unsent: queue.Queue[int | None] = queue.Queue(_MAX_UNSENT)
        self._closed = False
        threading.Thread(target=self._send, name="waker", daemon=True).start()

    def wake(self, job_id: int) -> None:
        """Tell a worker of a job, if that is possible soon."""
        with suppress(queue.Full):
            self._unsent.put_nowait(job_id)

    def close(self) -> None:
        self._closed = True
        with suppress(queue.Full):
            self._unsent.put_nowait(None)

    def _send(self) -> None:
        reachable = True
        while (job_id := self._unsent.get()) is not None and not self._closed:
            try:
                self._app.send_task(RUN_JOB, [job_id])
                reachable = True
            except Exception as error:
                if reachable:
                    _log.warning("%s Jobs wait in the database.", _explain(error))
                reachable = False


@contextmanager
def beating(app: Celery) -> Iterator[None]:
    """Run the beat. It keeps no state, so any number may run."""
    stopped = threading.Event()
    threading.Thread(target=_beat, args=(app, stopped), name="beat", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _beat(app: Celery, stopped: threading.Event) -> None:
    # Celery's own timing follows the wall clock, and would stop for as long as that is set back.
    scheduler = _Scheduler(app)
    while not stopped.wait(TICK_SECONDS):
        scheduler.apply_entry(scheduler.schedule["tick"])


class _Scheduler(Scheduler):  # type: ignore[misc]
    """Skips a tick that cannot be sent, or that would only pile up while no worker listens."""

    producer = None  # Each send then borrows a connection, and none waits for a reconnection.

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        try:
            with self.app.producer_or_acquire() as borrowed:
                waiting = borrowed.channel.queue_declare(self.app.conf.task_default_queue)
                if waiting.message_count < _MAX_BACKLOG:
                    self.app.send_task(entry.task, producer=borrowed)
        except Exception as error:
            _log.warning("%s A tick was skipped.", _explain(error))
