import argparse
import random
import shutil
import tempfile
from itertools import chain
from pathlib import Path

from benchmarks import interfaces
from benchmarks.interfaces import agent, commands, slack
from benchmarks.interfaces.stopwatch import Stopwatch
from benchmarks.interfaces.stores import furnish

PARTS = {"commands": commands.measure, "slack": slack.measure, "agent": agent.measure}


def measure(home, options):
    timed = Stopwatch(cpu=options.cpu)
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(home, Path(scratch, "home"))
        furnish(copy)
        for part in options.only:
            PARTS[part](timed, copy, random.Random(part))
    return timed.medians()


def main():
    parser = argparse.ArgumentParser(description=interfaces.__doc__)
    parser.add_argument("homes", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    results = [measure(home, options) for home in options.homes]
    print(f"| | {' | '.join(home.name.capitalize() for home in options.homes)} |")
    print("|---" * (1 + len(results)) + "|")
    for name in dict.fromkeys(chain(*results)):
        cells = (f"{result[name]:,.0f}" if name in result else "" for result in results)
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
