"""Counts the requests that the Productive reader makes, against the stand-in.

Usage: python -m benchmarks.productive_requests [TASKS [COMMENTS_PER_TASK]]
"""

import sys
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from connectors.productive import ProductiveApi, ProductiveReader, describe
from connectors.productive.reader import SWEEP_EVERY
from policies.evidence import Source
from policies.labels import TEAM
from policies.reader import Checkpoint
from sayso.sandbox.productive import ProductiveSandbox


def measure(tasks: int = 10_000, comments: int = 3) -> Iterator[tuple[str, int, int]]:
    """Each kind of run, with its requests and the sources that it read."""
    now = datetime.now(UTC)
    checkpoint: Mapping[str, Any] = {}
    known: dict[str, str] = {}
    with (
        ProductiveSandbox(lambda: now) as sandbox,
        ProductiveApi(sandbox.token, sandbox.org_id, sandbox.api_url) as api,
    ):
        project, ada = sandbox.add_project("Website", "Acme"), sandbox.add_person("Ada Lind")
        for number in range(tasks):
            task = sandbox.add_task(project, f"Task {number}", "<p>To do.</p>", assignee=ada)
            for _ in range(comments):
                sandbox.add_comment(task, ada, f"<p>About task {number}.</p>")
        reader = ProductiveReader(api, describe(api, project.id, TEAM), lambda: now)

        def run(name: str) -> tuple[str, int, int]:
            nonlocal checkpoint
            before, sources = sandbox.count(), 0
            for reading in reader.read(checkpoint, dict(known)):
                if isinstance(reading, Checkpoint):
                    checkpoint = reading.state
                elif isinstance(reading, Source) and reading.stamp:
                    known[reading.ref] = reading.stamp
                    sources += 1
            return name, sandbox.count() - before, sources

        yield run("first sync")
        yield run("nothing changed")
        sandbox.add_comment(task, ada, "<p>One more thing.</p>")
        yield run("one new comment")
        now += SWEEP_EVERY
        yield run("sweep")


if __name__ == "__main__":
    for name, requests, sources in measure(*map(int, sys.argv[1:])):
        print(f"{name:16} {requests:5} requests {sources:7,} sources")
