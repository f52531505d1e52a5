"""The one retry policy for every service."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import tenacity

from policies.errors import UnavailableError
from policies.reader import Pacer

T = TypeVar("T")

TIMEOUT_SECONDS = 20
"""For every request: Celery's time limits do nothing in a thread pool."""


class LocalPacer:
    """A pacer for one process on its own."""

    def __init__(self) -> None:
        self._until: dict[str, float] = {}

    def pause(self, key: str, seconds: float) -> None:
        self._until[key] = time.monotonic() + seconds

    def remaining(self, key: str) -> float:
        return max(0.0, self._until.get(key, 0.0) - time.monotonic())


@dataclass(frozen=True)
class Retry:
    """Repeats a read that raised `UnavailableError`, waiting as long as the service asked.

    A wait longer than `patience` is raised instead, so that a worker is free meanwhile and its
    job comes back when the wait is over.
    """

    pacer: Pacer = field(default_factory=LocalPacer)
    attempts: int = 8
    backoff: float = 0.25
    patience: float = 10.0
    sleep: Callable[[float], None] = time.sleep

    def call(self, limit: str, request: Callable[[], T]) -> T:
        """Make `request` under the rate limit named `limit`, such as a service or one method."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(self._worth_waiting_for),
            stop=tenacity.stop_after_attempt(self.attempts),
            wait=tenacity.wait_random_exponential(self.backoff, max=5),
            sleep=self.sleep,
            reraise=True,
        )
        return retrying(lambda: self._attempt(limit, request))

    def _worth_waiting_for(self, error: BaseException) -> bool:
        return isinstance(error, UnavailableError) and (error.retry_after or 0) <= self.patience

    def _attempt(self, limit: str, request: Callable[[], T]) -> T:
        wait = self.pacer.remaining(limit)
        if wait > self.patience:
            raise UnavailableError(f"Waiting {wait:.0f} s for the {limit} rate limit.", wait)
        if wait:
            self.sleep(wait)
        try:
            return request()
        except UnavailableError as error:
            if error.retry_after:
                self.pacer.pause(limit, error.retry_after)
            raise
