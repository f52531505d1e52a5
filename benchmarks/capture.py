"""A warm capture, from candidate to committed note, as the canon grows.

    python -m benchmarks.capture [--notes 5000 50000]

The notes are made-up sentences on a small vocabulary, so that every candidate has close
neighbours, and all are in one project. Each timed capture also indexes the one before it.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from benchmarks.recall_corpora import open_brain
from brain.notes import capture, ledger
from policies.access import THE_OPERATOR
from policies.actions import Action
from policies.curator import Assessment
from policies.intake import Run
from policies.notes import Candidate, State, Verdict

RUN = Run.capture(THE_OPERATOR, external=False)
THINGS = "invoice review standup release newsletter backup audit demo retro report".split()
DAYS = "Monday Tuesday Wednesday Thursday Friday".split()
OWNERS = "Ana Ben Chloe Dev Eli Fay Gil Hana".split()


def statement(dice):
    client = "".join(dice.choices("bdfgklmnprstvz", k=2) + dice.choices("aeiou", k=2)).title()
    thing, day, owner = map(dice.choice, (THINGS, DAYS, OWNERS))
    return f"The {client} {thing} happens every {day} at {dice.randrange(8, 18)}, run by {owner}."


def grow(brain, dice, count):
    with brain.db.write() as tx:
        for _ in range(count):
            said = statement(dice)
            assessment = Assessment(Verdict.PROMOTE, "")
            ledger.Change(tx, Action.SAVE).add(
                Candidate(said, said), RUN.labels, State.CANON, assessment
            )
    while brain.search.embed_pending():
        pass


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, nargs="+", default=[5_000, 50_000])
    dice, held = random.Random(1), 0
    with tempfile.TemporaryDirectory() as home:
        brain = open_brain(Path(home))
        print("| Notes | p50 ms | p95 ms |\n|---|---|---|")
        for size in sorted(parser.parse_args().notes):
            grow(brain, dice, size - held)
            held, times = size, []
            for _ in range(105):
                began = time.perf_counter()
                capture.save(brain, RUN, Candidate("", statement(dice)))
                times.append(1_000 * (time.perf_counter() - began))
            warm = times[5:]
            print(
                f"| {size:,} | {median(warm):.1f} | {quantiles(warm, n=20)[-1]:.1f} |", flush=True
            )


if __name__ == "__main__":
    main()
