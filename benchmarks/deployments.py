"""The two ways to run Sayso, as real processes on loopback, and made-up things to say to them."""

import random
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import sqlalchemy as sa

from brain.db import tables
from brain.evidence import connections
from brain.jobs import kinds
from brain.notes import capture
from brain.search import DEFAULT_MODEL
from connectors.slack.channels import describe
from policies.access import THE_OPERATOR
from policies.intake import Run
from policies.labels import Intake
from policies.notes import Candidate
from sayso.sandbox.slack import SlackSandbox
from sayso.settings import Settings
from sayso.wiring import Services
from tests.sayso.service.running import Process, Team
from tests.servers import Postgres, Redis, wait_for

TWO_OF_EACH = ("web", "web", "worker", "worker", "beat", "beat")


@dataclass
class Deployment:
    """`services` is the benchmark's own view of the store."""

    team: Team
    env: dict
    stack: ExitStack
    folder: Path
    servers: dict
    processes: dict = field(default_factory=dict)

    def __post_init__(self):
        self.services = Services(Settings.only(**self.env))
        self.stack.callback(self.services.db.close)

    def start(self, *commands):
        """Start a process for each. On PostgreSQL, none shares a folder with another."""
        for number, command in enumerate(commands):
            name = f"{command}-{number}"
            env = self.env | ({"SAYSO_HOME": str(self.folder / name)} if self.servers else {})
            self.processes[name] = self.stack.enter_context(Process(env, command))
        for process in self.processes.values():
            process.ready()
        if "SLACK_APP_TOKEN" not in self.env and self.doors:
            self.team.slack.courier.use_http(self.doors[0])

    @property
    def doors(self):
        serving = (p for name, p in self.processes.items() if name.startswith(("web", "serve")))
        return [f"{process.url}/slack/events" for process in serving]

    def connect(self, channel):
        connection = describe(self.services.slack, channel.id)
        connections.connect(self.services.brain, connection, THE_OPERATOR)

    def rows(self, query):
        with self.services.db.read() as tx:
            return tx.execute(query).all()

    def unfinished(self, *conditions):
        jobs = tables.jobs.c
        query = sa.select(jobs.id).where(jobs.state.in_(["due", "running"]), *conditions)
        return len(self.rows(query))

    def settle(self, *conditions, timeout=600):
        """Wait for all work, except what is put off for minutes on purpose."""
        prompt = tables.jobs.c.kind.not_in([kinds.SCRUB.name, kinds.QUIET.name])
        wait_for(lambda: not self.unfinished(prompt, *conditions), timeout, pause=0.1)

    def cards(self):
        """The notes' cards in the review channel."""
        with self.team.slack.workspace.lock:
            return [message for message in self.team.review.messages.values() if message.parent_ts]


@contextmanager
def deployed(*, servers, socket, **settings):
    """On PostgreSQL and Redis if `servers`, else on SQLite. No process is started yet."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sayso-benchmark-")))
        team = Team.on(stack.enter_context(SlackSandbox()))
        team.slack.courier.in_order = False
        started = {}
        if servers:
            postgres, redis = (stack.enter_context(s) for s in (Postgres(durable=True), Redis()))
            started = {"postgres": postgres, "redis": redis}
            settings |= {"DATABASE_URL": postgres.url(), "REDIS_URL": redis.url}
        # A run of a few minutes posts as many cards as a team would get in weeks.
        settings = {
            "SAYSO_EMBEDDING_MODEL": DEFAULT_MODEL,
            "SAYSO_CARDS_PER_DAY": "9999",
            **settings,
        }
        env = team.env(folder / "home", socket=socket, **settings)
        yield Deployment(team, env, stack, folder, started)


def nonsense(dice: random.Random):
    """A sentence that repeats no other."""
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    return " ".join("".join(dice.choices(syllables, k=3)) for _ in range(8)).capitalize()


def propose(brain, dice):
    """One run of ten external notes, which is one review thread of ten cards. Gives their texts."""
    said = [nonsense(dice) for _ in range(10)]
    run = Run.conclusions("a benchmark", Intake.EXTERNAL, THE_OPERATOR)
    capture.capture(brain, run, [Candidate("", text) for text in said])
    return said
