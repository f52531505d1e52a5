"""How quick and how light the running service is.

    python -m benchmarks.service latency SLACK_EXPORT [--seconds 60] [--http] [--procfile]
    python -m benchmarks.service idle SLACK_EXPORT [--seconds 60] [--home FOLDER]
    python -m benchmarks.service scaling [--channels 8] [--threads 40]

The stand-in for Slack and the stopwatch share this process, and the machine, with what they time.
"""

import argparse
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import sqlalchemy as sa

from benchmarks.deployments import deployed, nonsense, propose
from brain.db import tables
from brain.jobs import kinds
from tests.sayso.service.running import sayso
from tests.servers import wait_for

PER_SECOND = 25
SYNCS = tables.jobs.c.kind == kinds.SYNC.name


def latency(args):
    """Acknowledgements at 25 events a second during a backfill, one a second being a reaction."""
    dice = random.Random(0)
    with deployed(servers=args.procfile, socket=not args.http) as deployment:
        team, slack = deployment.team, deployment.team.slack
        ours = set(slack.workspace.channels)
        slack.load_export(args.export)
        deployment.connect(team.general)
        wanted = sum(
            len(propose(deployment.services.brain, dice)) for _ in range(0, args.seconds, 10)
        )
        deployment.start(*(["web", "worker", "beat"] if args.procfile else ["serve"]))
        wait_for(lambda: len(deployment.cards()) == wanted)
        cards = deployment.cards()
        deployment.settle()
        for channel in list(slack.workspace.channels.values()):
            if channel.id not in ours and not channel.archived and slack.bot.id in channel.members:
                deployment.connect(channel)
        wait_for(lambda: _passages(deployment))
        first, before = len(slack.courier.deliveries), _passages(deployment)
        started, updates = time.monotonic(), []
        with ThreadPoolExecutor(32) as pool:
            for number in range(args.seconds * PER_SECOND):
                time.sleep(max(0, started + number / PER_SECOND - time.monotonic()))
                if number % PER_SECOND:
                    team.ana.say(team.general, nonsense(dice))
                else:
                    updates.append(pool.submit(_approve, team.ben, cards.pop()))
            backfilling, stored = bool(deployment.unfinished(SYNCS)), _passages(deployment) - before
        slack.settle()
        deliveries = slack.courier.deliveries[first:]
        return {
            "events": len(deliveries),
            "not acknowledged at the first try": sum(d.attempts > 1 for d in deliveries),
            "acknowledgement, ms": _spread([d.seconds for d in deliveries if d.acked]),
            "reaction to card, ms": _spread([update.result() for update in updates]),
            "passages stored meanwhile": stored,
            "still backfilling at the end": backfilling,
        }


def idle(args):
    """Memory and CPU of `sayso serve` on an imported export, after it has answered a question."""
    home = {"SAYSO_HOME": str(args.home.resolve())} if args.home else {}
    with deployed(servers=False, socket=True, **home) as deployment:
        assert deployment.services.brain.search.embedder.available, "The model did not load."
        if not _passages(deployment):
            imported = sayso(deployment.env, "import", "slack", args.export.resolve())
            assert imported.returncode == 0, imported.stderr
        deployment.start("serve")
        deployment.team.answer("/recall how do I install chaincode on a peer", "chaincode")
        # Rechecking channels is spread over minutes, and is part of being idle.
        deployment.settle(tables.jobs.c.kind != kinds.RECHECK_CHANNEL.name)
        [serve] = deployment.processes.values()
        process = psutil.Process(serve.process.pid)
        return {
            "passages": _passages(deployment),
            "CPU, % of a core": process.cpu_percent(args.seconds),
            "resident MB": round(process.memory_info().rss / 1e6),
        }


def scaling(args):
    """The time to backfill several channels when every call to Slack takes 200 ms."""
    one, two = (_backfill(workers, args.channels, args.threads) for workers in (1, 2))
    return {"one worker, s": one, "two workers, s": two, "speed-up": round(one / two, 2)}


def _backfill(workers, channel_count, threads):
    dice = random.Random(0)
    with deployed(servers=True, socket=True) as deployment:
        team = deployment.team
        channels = [team.slack.add_channel(f"room-{n}", team.ana) for n in range(channel_count)]
        for channel in channels * threads:
            team.ana.say(team.ana.say(channel, nonsense(dice)), nonsense(dice))
        deployment.start(*["worker"] * workers)
        deployment.settle()
        for channel in channels:
            deployment.connect(channel)
        team.slack.latency = 0.2
        deployment.start("beat")  # Its first tick sets the workers off.
        wait_for(lambda: deployment.unfinished(SYNCS, tables.jobs.c.state == "running"))
        started = time.monotonic()
        deployment.settle(SYNCS)
        seconds = time.monotonic() - started
        assert _passages(deployment) == 2 * channel_count * threads
        return round(seconds, 1)


def _approve(person, card):
    before, started = card.blocks, time.monotonic()
    person.react(card, "white_check_mark")
    wait_for(lambda: card.blocks != before and "Promoted by" in card.words, 120)
    return time.monotonic() - started


def _passages(deployment):
    return deployment.rows(sa.select(sa.func.count()).where(tables.passages.c.live))[0][0]


def _spread(seconds):
    return {f"p{rank}": round(1000 * np.percentile(seconds, rank)) for rank in (50, 95, 99, 100)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    choices = parser.add_subparsers(required=True)
    parsers = {}
    for measure in (latency, idle, scaling):
        parsers[measure] = choices.add_parser(measure.__name__, help=measure.__doc__)
        parsers[measure].set_defaults(measure=measure)
    for measure in (latency, idle):
        parsers[measure].add_argument("export", type=Path)
        parsers[measure].add_argument("--seconds", type=int, default=60)
    parsers[latency].add_argument("--http", action="store_true", help="not Socket Mode")
    parsers[latency].add_argument("--procfile", action="store_true", help="not `sayso serve`")
    parsers[idle].add_argument("--home", type=Path, help="keeps the import for the next run")
    parsers[scaling].add_argument("--channels", type=int, default=8)
    parsers[scaling].add_argument("--threads", type=int, default=40)
    args = parser.parse_args()
    print(json.dumps(args.measure(args), indent=2))


if __name__ == "__main__":
    main()
