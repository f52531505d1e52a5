"""Replay a Slack export as live traffic through the real bot, and count its prompts.

    python -m benchmarks.prompt_budget EXPORT.zip

Nobody answers, so no channel earns a rest by saying no. The budgets are checked against what
reached the Slack stand-in, and the exit status is 1 if one was exceeded.
"""

import argparse
import statistics
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from slack_bolt.adapter.socket_mode import SocketModeHandler

from bot.app import build_app
from bot.context import Bot, Options
from bot.jobs import handlers
from brain.core import Brain
from brain.db.database import Database
from brain.evidence import connections
from brain.search import Search
from connectors.slack.api import SlackApi
from connectors.slack.channels import describe
from connectors.slack.directory import SlackDirectory
from connectors.slack.messages import SPOKEN
from connectors.slack.refs import time_of
from policies.access import THE_OPERATOR
from policies.prompt_budget import PER_PERSON_PER_DAY
from sayso.registry import AdapterCatalog
from sayso.sandbox.slack import SlackSandbox
from sayso.sandbox.slack.model import Message, by_time
from sayso.settings import Settings
from workers.runner import JobRunner


@dataclass
class Playback:
    """The time in the export, and what has happened up to it."""

    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    spoken: int = 0
    prompted: list[Message] = field(default_factory=list)
    acks: list[float] = field(default_factory=list)

    def play(self, slack: SlackSandbox, runner: JobRunner, message: Message) -> None:
        self.now = time_of(message.ts)
        data = dict(message.data)
        if (parent := message.channel.parent(message)) is None or parent.parent_ts:
            data.pop("thread_ts", None)
        with slack.workspace.lock:
            posted = slack.workspace.post(message.channel, data)
        for delivery in list(slack.courier.deliveries):
            delivery.finished.wait()
            self.acks.append(delivery.seconds or slack.courier.ack_timeout)
        slack.courier.deliveries.clear()
        slack.requests.clear()
        runner.drain()
        self.prompted += [posted] * slack.count("chat.postMessage")
        self.spoken += data.get("subtype") in SPOKEN

    def most_in_a_thread(self) -> int:
        threads = Counter((m.channel.id, m.parent_ts or m.ts) for m in self.prompted)
        return max(threads.values(), default=0)

    def most_in_a_day(self) -> int:
        asked = [(message.user, time_of(message.ts)) for message in self.prompted]
        within_a_day = (
            sum(who == person and start <= at < start + timedelta(days=1) for who, at in asked)
            for person, start in asked
        )
        return max(within_a_day, default=0)


def take_history(slack: SlackSandbox) -> list[Message]:
    """Empty every channel, and return its messages in the order in which they were said."""
    history: list[Message] = []
    for channel in slack.workspace.channels.values():
        history += channel.messages.values()
        channel.messages, channel.timeline = {}, []
    return sorted(history, key=by_time)


def run(export: Path, home: Path) -> Playback:
    playback = Playback()
    db = Database.at(home / "sayso.db", lambda: playback.now)
    db.migrate()
    brain = Brain(db, Search(db, home / "index"))
    with SlackSandbox() as slack:
        slack.load_export(export)
        history = take_history(slack)
        api = SlackApi(slack.env["SLACK_BOT_TOKEN"], slack.env["SLACK_API_URL"])
        catalog = AdapterCatalog(Settings.only(), api.retry)
        bot = Bot(brain, api, SlackDirectory(api), Options(), catalog)
        for channel in list(slack.workspace.channels):
            connections.connect(brain, describe(api, channel), THE_OPERATOR)
        socket = SocketModeHandler(build_app(bot, None), slack.env["SLACK_APP_TOKEN"])
        socket.connect()  # type: ignore[no-untyped-call]
        slack.wait_for(lambda: slack.courier.connected)
        runner = JobRunner(db, handlers(bot))
        for message in history:
            playback.play(slack, runner, message)
        socket.close()  # type: ignore[no-untyped-call]
    return playback


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path)
    with tempfile.TemporaryDirectory() as home:
        playback = run(parser.parse_args().export, Path(home))
    prompts, acks = len(playback.prompted), statistics.quantiles(playback.acks, n=100)
    print(f"{playback.spoken:,} messages, {prompts} prompts")
    print(f"{1000 * prompts / playback.spoken:.1f} prompts per 1,000 messages")
    print(f"most in one thread: {playback.most_in_a_thread()}")
    print(f"most for one person in 24 hours: {playback.most_in_a_day()}")
    print(f"acknowledgement: median {1000 * acks[49]:.0f} ms, p99 {1000 * acks[98]:.0f} ms")
    sys.exit(playback.most_in_a_thread() > 1 or playback.most_in_a_day() > PER_PERSON_PER_DAY)


if __name__ == "__main__":
    main()
