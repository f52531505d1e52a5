"""Counts the requests that the Notion reader makes, against the stand-in.

Usage: python -m benchmarks.notion_requests [PAGES [PAGES_OUTSIDE_THE_TREE]]
"""

import json
import sys
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from connectors.notion import NotionApi, NotionReader, describe
from connectors.notion.reader import SWEEP_PAUSE
from policies.evidence import Source
from policies.labels import TEAM
from policies.reader import Checkpoint
from sayso.sandbox.notion import NotionSandbox

NESTED = """## Plan

- Step {number}
  - A detail
    - A finer one

<columns><column><toggle>Risks

<synced-block>Ask <mention url="user://{user}" /> first.</synced-block>

</toggle></column><column><table><tr><td>Rate</td><td>{number}</td></tr></table></column></columns>
"""


class Run(NamedTuple):
    requests: int
    sources: int
    checkpoint_bytes: int


def measure(comments: bool, pages: int = 1_000, outside: int = 0) -> Iterator[tuple[str, Run]]:
    """Each kind of run over a tree in which every page has up to ten children."""
    now = datetime.now(UTC)
    checkpoint: Mapping[str, Any] = {}
    known: dict[str, str] = {}
    with NotionSandbox(lambda: now) as notion:
        if not comments:
            notion.capabilities.remove("comments")
        users = [notion.add_user(f"Person {number}") for number in range(200)]
        ids: list[str] = []
        for number in range(pages):
            user = users[number % len(users)]
            parent = ids[(number - 1) // 10] if ids else None
            text = NESTED.format(number=number, user=user)
            ids.append(notion.add_page(f"Page {number}", text, parent, user))
            notion.add_comment(ids[-1], f"About page {number}.", user)
        now += timedelta(minutes=5)
        for number in range(outside):
            notion.add_page(f"Elsewhere {number}")
        api = NotionApi(notion.token, notion.url)
        reader = NotionReader(api, describe(api, ids[0], TEAM), lambda: now)

        def run(after: timedelta = timedelta(minutes=5)) -> Run:
            nonlocal checkpoint, now
            now += after
            before, sources, largest = notion.count(), 0, 0
            for reading in reader.read(checkpoint, dict(known)):
                if isinstance(reading, Checkpoint):
                    checkpoint = reading.state
                    largest = max(largest, len(json.dumps(checkpoint)))
                elif isinstance(reading, Source) and reading.stamp:
                    known[reading.ref] = reading.stamp
                    sources += 1
            return Run(notion.count() - before, sources, largest)

        yield "first sync", run()
        yield "nothing changed", run()
        notion.edit(ids[-1], "One more thing.")
        yield "one page edited", run()
        yield "one sweep slice", run(SWEEP_PAUSE)


if __name__ == "__main__":
    for comments in (True, False):
        print("with comments" if comments else "without comments")
        for name, run in measure(comments, *map(int, sys.argv[1:])):
            print(
                f"  {name:16} {run.requests:6,} requests {run.sources:6,} sources"
                f" {run.checkpoint_bytes:6,} bytes of checkpoint"
            )
