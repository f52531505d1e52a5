"""How long `sayso forget` takes on a large store, and whether any file keeps the words.

    python -m benchmarks.forget_scale SLACK_DATA HOME [--passages 100000]

The store is that of `benchmarks.recall_scale`, and is built in HOME unless it is there already.
Each round plants a made-up word in one of its messages, saves a note that quotes the message, and
times the command from start to exit. Then every file is searched for the word.
"""

import argparse
import mmap
import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import sqlalchemy as sa

from benchmarks.recall_corpora import open_brain
from benchmarks.recall_scale import build
from brain.core import Brain
from brain.db.tables import passages
from brain.erasure.passages import rewrite_passages
from brain.erasure.redact_again import redact_stored
from brain.erasure.scrub import scrub
from brain.evidence import snapshots
from brain.notes import capture
from policies.access import OPERATOR, THE_OPERATOR
from policies.intake import Run
from policies.notes import Candidate, Citation

ROUNDS = 5


def plant(brain: Brain, word: str) -> str:
    """Put a word in a random message, and return the id of a note that quotes it."""
    text = f"We decided that the {word} account is billed through the holding company from May."
    with brain.db.write() as tx:
        number = random.randint(1, tx.execute(sa.select(sa.func.max(passages.c.id))).scalar_one())
        rewrite_passages(tx, {number: {"text": text, "live": True}})
        hit = snapshots.load(tx, [number], OPERATOR)[number]
    cited = Citation(number, hit.ref or "", text, hit.labels)
    note = capture.save(brain, Run.save(THE_OPERATOR), Candidate("", text, citations=(cited,))).note
    assert note
    brain.search.embed_pending(limit=2)
    scrub(brain)
    return note.slug


def holders(home: Path, word: str) -> list[str]:
    found = []
    for path in home.rglob("*"):
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
                found += [path.name] if data.find(word.encode()) >= 0 else []
    return found


def forget(home: Path, note: str) -> tuple[float, float]:
    """Seconds by the clock and of CPU."""
    command = [str(Path(sys.executable).with_name("sayso")), "forget", note, "--yes", "--json"]
    started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"SAYSO_HOME": str(home)}
    subprocess.run(command, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, sum(after[:2]) - sum(before[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slack", type=Path, help="folder of the Hyperledger exports")
    parser.add_argument("home", type=Path)
    parser.add_argument("--passages", type=int, default=100_000)
    options = parser.parse_args()
    home, times, traces = options.home, [], []
    if not (home / "sayso.db").exists():
        redact_stored(open_brain(home))  # An empty store is marked as redacted at no cost.
        build(options.slack, home, options.passages)
    for _ in range(ROUNDS):
        brain, word = open_brain(home), "".join(random.choices("bcdfghjklmnpqrtvwxz", k=12))
        note = plant(brain, word)
        brain.db.close()
        assert holders(home, word)
        times.append(forget(home, note))
        traces += holders(home, word)
    clock, cpu = zip(*times, strict=True)
    print(f"`sayso forget`: median {median(clock):.2f} s, slowest {max(clock):.2f} s", end=" ")
    print(f"({median(cpu):.2f} s of CPU)\nfiles that still held a word: {traces or 'none'}")


if __name__ == "__main__":
    main()
