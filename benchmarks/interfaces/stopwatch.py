"""Timing acts by name."""

import resource
import time
from collections import defaultdict
from contextlib import contextmanager
from statistics import median

import psutil


class Stopwatch:
    def __init__(self, *, cpu):
        self._now = _cpu_seconds if cpu else time.perf_counter
        self._times = defaultdict(list)

    @contextmanager
    def __call__(self, name):
        began = self._now()
        yield
        self._times[name].append(1_000 * (self._now() - began))

    def medians(self):
        return {name: median(times) for name, times in self._times.items()}


def _cpu_seconds():
    """Of this process and its children, whether they have ended or not."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)[:2]
    running = (sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return time.process_time() + sum(ended) + sum(running)
