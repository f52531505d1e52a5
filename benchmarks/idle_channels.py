"""Calls to Slack in each 15-minute round over quiet channels, privacy rechecks included.

python -m benchmarks.idle_channels [--channels 500] [--quiet-days 7] [--rounds 96] [--cards]
python -m benchmarks.idle_channels --mixed
"""

import argparse
from collections import Counter
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from brain.core import Brain
from brain.db.database import Database
from brain.search import Search
from brain.search.embedder import NO_MODEL
from sayso.sandbox.slack import SlackSandbox
from tests.bot.idle import IdleOffice
from tests.support import Clock

MIX = (
    # Channels, the days for which they have been quiet, and the threads in each.
    (10, 0, 150),
    (40, 0.01, 40),
    (100, 0.2, 12),
    (150, 3, 5),
    (200, 60, 2),
)
"""An invented agency at the end of a working day: 500 channels and 5,450 threads."""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, default=500)
    parser.add_argument("--quiet-days", type=float, default=7)
    parser.add_argument("--rounds", type=int, default=96)
    parser.add_argument("--cards", action="store_true", help="every channel holds a card")
    parser.add_argument("--mixed", action="store_true", help="busy and quiet ones, with threads")
    args = parser.parse_args()
    with TemporaryDirectory() as home, SlackSandbox() as slack:
        clock = Clock()
        db = Database.at(Path(home) / "sayso.db", clock)
        db.migrate()
        office = IdleOffice(slack, Brain(db, Search(db, Path(home) / "index", NO_MODEL)), clock)
        for count, days, threads in MIX if args.mixed else [(args.channels, args.quiet_days, 0)]:
            office.add_quiet(count, days, cards=args.cards, threads=threads)
        # The first look at each new card's channel is no idle work.
        for _ in range(3 * args.cards):
            office.round()
        rounds = [office.round() for _ in range(args.rounds)]
    totals = [calls.total() for calls in rounds]
    print(f"calls a round: mean {mean(totals):.0f}, most {max(totals)}")
    for method, count in sum(rounds, Counter()).most_common():
        print(f"  {method}: {count / args.rounds:.1f}")


if __name__ == "__main__":
    main()
