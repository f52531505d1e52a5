"""Recall's time and memory on a large store, for a reader who may see two channels in three.

    python -m benchmarks.recall_scale SLACK_DATA HOME [--passages 100000]

The store repeats the Hyperledger messages, with random vectors. It is built in the folder HOME,
unless that holds it already. Searches run in a fresh process, whose peak memory is reported.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median, quantiles

import numpy as np

from benchmarks import recall_corpora
from benchmarks.recall_corpora import Corpus, message, open_brain
from benchmarks.recall_quality import Seconds, timed
from brain.core import Brain
from brain.db import tables
from brain.evidence import connections, ingest
from brain.recall.answers import recall
from brain.search import DEFAULT_MODEL
from brain.search.index import documents
from connectors.slack.export import SlackExport
from policies.access import clearance_of
from policies.evidence import Form, Source
from policies.labels import TEAM, Audience, Intake
from policies.reader import Connection
from policies.text import digest

CHANNELS = 60
DAY_MESSAGES = 100
START = datetime(2020, 1, 1, tzinfo=UTC)


def connect(brain: Brain, number: int) -> connections.StoredConnection:
    name = f"C{number}"
    audience = TEAM if number % 3 else Audience.channel(name)
    with brain.db.write() as tx:
        connection = Connection("slack", name, f"#{name}", audience, channel=name)
        return connections.register(brain, tx, connection, Intake.EXTERNAL, scheduled=False)


def build(slack: Path, home: Path, size: int) -> None:
    """Write the rows directly: redacting and embedding a million messages is not the subject."""
    with SlackExport(slack / "hyperledger-full.zip") as export:
        said = list(Corpus("full", export.feeds(), []).messages())
    brain, draw = open_brain(home), np.random.default_rng(0)
    channels = [connect(brain, number).id for number in range(CHANNELS)]
    with brain.db.write() as tx:
        for day in range(size // DAY_MESSAGES):
            source = {"ref": f"slack:{day}", "title": "#chat", "form": Form.CHAT, "version": 1}
            source |= {"connection_id": channels[day % CHANNELS], "complete": True, "live": True}
            insert = tables.sources.insert().returning(tables.sources.c.id)
            shared = {"source_id": tx.execute(insert, source).scalar_one(), "position": 0}
            passages = []
            for seq in tx.advance("seq", DAY_MESSAGES):
                original, at = said[seq % len(said)], START + timedelta(minutes=seq)
                text = f"{original.text} ({seq})"
                row = {"key": str(seq), "ref": f"slack:{day}:{seq}", "seq": seq, "live": True}
                row |= {"text": text, "digest": digest(text), "at": at, "as_of": at}
                row |= {name: getattr(original, name) for name in ("kind", "author", "speaker")}
                passages.append(shared | row)
            tx.execute(tables.passages.insert(), passages)
            vectors = [
                {"model": DEFAULT_MODEL, "digest": entry.digest, "vector": draw.bytes(384)}
                for entry in documents.changed(tx, seq - DAY_MESSAGES, seq)
            ]
            tx.execute(tables.vectors.insert(), vectors)
    brain.db.close()


def peak_megabytes() -> int:
    """Of this process alone, on Linux. `getrusage` would count its parent's peak."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) // 1024


def index(home: Path) -> str:
    times: list[Seconds] = []
    with timed(times):
        open_brain(home).search.catch_up()
    return "catching up: {:.1f} s ({:.1f} s of CPU), {} MB".format(*times[0], peak_megabytes())


def search(home: Path, questions: list[str]) -> str:
    brain, lines = open_brain(home), []
    recall(brain, "warm", clearance_of(TEAM))
    for narrowed in ("", " in:C1"):
        times: list[Seconds] = []
        for question in questions:
            with timed(times):
                recall(brain, question + narrowed, clearance_of(TEAM))
        clock, cpu = ([1_000 * each for each in column] for column in zip(*times, strict=True))
        lines.append(
            f"recall{narrowed}: p50 {median(clock):.0f} ms, p95 {quantiles(clock, n=20)[-1]:.0f} ms"
            f" ({median(cpu):.0f} and {quantiles(cpu, n=20)[-1]:.0f} ms of CPU)"
        )
    return "\n".join([*lines, f"peak memory while searching: {peak_megabytes()} MB"])


def cold(home: Path, questions: list[str]) -> str:
    """How long `sayso recall` takes from start to exit."""
    times: list[Seconds] = []
    before = _children_cpu()
    for question in questions[:5]:
        command = [str(Path(sys.executable).with_name("sayso")), "recall", question, "--json"]
        with timed(times):
            subprocess.check_output(command, env=os.environ | {"SAYSO_HOME": str(home)})
    cpu = _children_cpu() - before
    return f"{median(clock for clock, _ in times):.2f} s ({cpu / len(times):.2f} s of CPU)"


def _children_cpu() -> float:
    spent = os.times()
    return spent.children_user + spent.children_system


@contextmanager
def writing(home: Path) -> Iterator[None]:
    """Store, index and embed ten messages a second, as a busy service would."""
    brain, stop = open_brain(home), threading.Event()
    stored = connect(brain, 1)

    def write() -> None:
        while not stop.wait(0.1):
            said = message("C1", datetime.now(UTC), "Ada", f"Build {time.time()} is green.")
            ingest.store(brain, stored, [Source("slack:C1", "#C1", Form.CHAT, [said], whole=False)])
            brain.search.embed_pending()

    writer = threading.Thread(target=write)
    writer.start()
    try:
        yield
    finally:
        stop.set()
        writer.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slack", type=Path, help="folder of the Hyperledger exports and questions")
    parser.add_argument("home", type=Path)
    parser.add_argument("--passages", type=int, default=100_000)
    options = parser.parse_args()
    home = options.home
    if not (home / "sayso.db").exists():
        build(options.slack, home, options.passages)
    questions = [question.text for question in recall_corpora.core(options.slack).questions]
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        print(pool.submit(index, home).result(), flush=True)
        print(pool.submit(search, home, questions).result(), flush=True)
    print(f"cold `sayso recall`: {cold(home, questions)}", flush=True)
    with writing(home):
        print(f"cold `sayso recall` beside a writer: {cold(home, questions)}")


if __name__ == "__main__":
    main()
