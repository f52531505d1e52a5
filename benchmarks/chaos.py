"""Is everything that was acknowledged applied exactly once, while things are being killed?

    python -m benchmarks.chaos serve|procfile [--actions 5000] [--rounds 2] [--seed 0]

`serve` is one process on SQLite and Socket Mode. `procfile` is two each of web, worker and beat
on PostgreSQL, Redis and signed HTTP. In each round every process and server gets `kill -9`, and
Redis is also flushed. A tenth of deliveries are repeated and a tenth of events arrive late.
Scheduled syncs are off, so that none can make up for a lost event. Exits 1 on any fault.
"""

import argparse
import json
import math
import random
import shutil
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import sqlalchemy as sa

from benchmarks.deployments import TWO_OF_EACH, deployed, nonsense, propose
from bot.cards.outbox import key_of
from brain.db import tables
from sayso.sandbox.slack import Delivery
from sayso.wiring import Services
from tests.servers import wait_for
from tests.support import Clock, stored_passages

PER_SECOND = 25
ACTIONS_PER_RUN = 200
MAX_IN_FLIGHT = 40
MIX = {"say": 66, "edit": 8, "delete": 4, "react": 10, "remember": 9, "recall": 3}


class Traffic:
    """What people do, and what should come of it."""

    def __init__(self, deployment, dice):
        self.deployment, self.team, self.dice = deployment, deployment.team, dice
        self.courier = self.team.slack.courier
        self.done = Counter()
        self.allowed = math.inf
        self.said, self.proposed, self.approved = [], [], set()
        self.timers, self.commands = [], []
        self.disturbed = Counter()
        self._weather = random.Random(dice.random())  # Apart, or timing would sway what is said.
        self._send, self.courier.send = self.courier.send, self._send_badly
        self.courier.retry_delays = (0, 1, *[3] * 40)

    def schedule_proposals(self, actions):
        """Written with a clock that runs ahead, their cards fall due all through the run."""
        clock = Clock()
        services = Services(self.deployment.services.settings, clock)
        for _ in range(max(1, actions // ACTIONS_PER_RUN)):
            self.proposed += propose(services.brain, self.dice)
            clock.advance(seconds=ACTIONS_PER_RUN / PER_SECOND)
        services.db.close()

    def run(self, actions):
        with ThreadPoolExecutor(32) as self.pool:
            while self.done.total() < actions:
                wait_for(self._may_go_on, 300)
                if self.courier.request_url:
                    self.courier.request_url = self.dice.choice(self.deployment.doors)
                [action] = self.dice.choices(list(MIX), list(MIX.values()))
                if getattr(self, action)():
                    self.done[action] += 1
                    time.sleep(1 / PER_SECOND)
        for command in self.commands:
            command.result()
        for timer in self.timers:
            timer.join()

    def say(self):
        self.said.append(self.team.ana.say(self.team.general, nonsense(self.dice)))
        return True

    def edit(self):
        if self.said:
            self.team.ana.edit(self.dice.choice(self.said[-20:]), nonsense(self.dice))
        return bool(self.said)

    def delete(self):
        if self.said:
            self.team.ana.delete(self.said.pop(-self.dice.randint(1, min(20, len(self.said)))))
        return bool(self.said)

    def react(self):
        """Two people approve each card, one soon after the other."""
        for card in self.deployment.cards():
            for person in (self.team.ana, self.team.ben):
                if person.id not in card.reactions.get("white_check_mark", []):
                    person.react(card, "white_check_mark")
                    self.approved.add(card)
                    return True
        return False

    def remember(self):
        return self._command(f"/remember {nonsense(self.dice)}")

    def recall(self):
        return self._command(f"/recall {nonsense(self.dice)}")

    def _may_go_on(self):
        """Each unacknowledged delivery is a thread that retries, and many would swamp a host."""
        in_flight = sum(not each.finished.is_set() for each in self.courier.deliveries)
        return (
            self.courier.connected
            and in_flight < MAX_IN_FLIGHT
            and self.done.total() < self.allowed
        )

    def _command(self, line):
        self.commands.append(self.pool.submit(self.team.ben.command, self.team.general, line))
        return True

    def _send_badly(self, delivery):
        if self._weather.random() < 0.1:
            self._later("repeated", Delivery(delivery.kind, delivery.payload))
        if delivery.event and self._weather.random() < 0.1:
            self._later("late", delivery)
            return delivery
        return self._send(delivery)

    def _later(self, why, delivery):
        timer = threading.Timer(self._weather.uniform(0, 5), self._send, [delivery])
        timer.start()
        self.timers.append(timer)
        self.disturbed[why] += 1


def wreck(deployment, traffic, actions, rounds):
    """Strike at even steps through the traffic, and bring each victim back."""
    parts = deployment.processes | deployment.servers
    victims = [*parts, "flush"] if deployment.servers else [*parts] * 3
    strikes = [name for _ in range(rounds) for name in traffic.dice.sample(victims, len(victims))]
    step = actions / (len(strikes) + 1)
    for number, name in enumerate(strikes, 1):
        due = number * step
        traffic.allowed = due + step  # Or a slow restart would leave the last strikes no traffic.
        wait_for(lambda due=due: traffic.done.total() >= due, 600)
        print(f"after {traffic.done.total()} actions: {name}", file=sys.stderr)
        if name == "flush":
            parts["redis"].client.flushall()
            continue
        parts[name].kill()
        time.sleep(1)
        if deployment.servers and name in deployment.processes:
            shutil.rmtree(Path(parts[name].settings["SAYSO_HOME"], "index"), ignore_errors=True)
        parts[name].start()
        if name in deployment.processes:
            parts[name].ready()
    return len(strikes)


def faults(deployment, traffic):
    """Each way in which the store or Slack could differ from what was acknowledged, counted."""
    team, notes, log = deployment.team, tables.notes.c, tables.log.c
    deliveries = team.slack.courier.deliveries
    stored = Counter(row.text for row in stored_passages(deployment.services.brain))
    said = Counter(message.text for message in traffic.said)
    bodies = Counter(body for (body,) in deployment.rows(sa.select(notes.body)))
    saves = {d.payload["text"] for d in deliveries if d.acked and _is_save(d)}
    promotions = deployment.rows(sa.select(log.note_id).where(log.action == "promote"))
    promoted = Counter(key for (key,) in promotions)
    note_of = dict(deployment.rows(sa.select(*tables.cards.c["key", "note_id"])))
    approved = Counter(note_of[key_of(card.data)] for card in traffic.approved)
    shown = {card: card.words for card in deployment.cards()}
    posted = Counter(
        key_of(m.data) for c in (team.review, team.general) for m in c.messages.values()
    )
    parked = sa.select(tables.jobs.c.id).where(tables.jobs.c.state == "parked")
    return {
        "events never acknowledged": sum(not d.acked for d in deliveries if d.event),
        "messages lost": (said - stored).total(),
        "messages doubled, stale or undeleted": (stored - said).total(),
        "saves lost": len(saves - set(bodies)),
        "notes doubled": bodies.total() - len(bodies),
        "approvals lost": (approved - promoted).total(),
        "approvals doubled": (promoted - approved).total(),
        "cards missing": sum(all(t not in w for w in shown.values()) for t in traffic.proposed),
        "cards posted twice": sum(count - 1 for key, count in posted.items() if key),
        "cards out of date": sum("Promoted by" not in shown[card] for card in traffic.approved),
        "jobs parked": len(deployment.rows(parked)),
    }


def _is_save(delivery):
    return delivery.payload.get("command") == "/remember"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setup", choices=["serve", "procfile"])
    parser.add_argument("--actions", type=int, default=5_000)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    many = args.setup == "procfile"
    with deployed(servers=many, socket=not many, SAYSO_SYNC_MINUTES="1000") as deployment:
        slack, traffic = deployment.team.slack, Traffic(deployment, random.Random(args.seed))
        deployment.connect(deployment.team.general)
        deployment.start(*(TWO_OF_EACH if many else ["serve"]))
        deployment.settle()
        traffic.schedule_proposals(args.actions)
        started = time.monotonic()
        with ThreadPoolExecutor() as pool:
            strikes = pool.submit(wreck, deployment, traffic, args.actions, args.rounds)
            traffic.run(args.actions)
        slack.settle(180)
        deployment.settle()
        slack.settle(180)  # The last cards made events of their own.
        found, deliveries = faults(deployment, traffic), slack.courier.deliveries
        result = {
            "actions": traffic.done,
            "deliveries": {"all": len(deliveries), **traffic.disturbed},
            "commands refused": sum(not d.acked for d in deliveries if not d.event),
            "cards": len(deployment.cards()),
            "strikes": strikes.result(),
            "seconds": round(time.monotonic() - started),
            "faults": found,
        }
        print(json.dumps(result, indent=2))
    sys.exit(any(found.values()))


if __name__ == "__main__":
    main()
