"""A small agency in the Slack stand-in, with the real bot and the real job runner."""

from contextlib import contextmanager

import sqlalchemy as sa
from slack_bolt import BoltRequest
from slack_bolt.adapter.socket_mode import SocketModeHandler

from bot.app import build_app
from bot.context import Bot, Options
from bot.jobs import handlers
from bot.manifest import manifest
from brain.db import tables
from brain.jobs import queue
from brain.jobs.kinds import EMBED
from brain.notes import capture
from connectors.retry import Retry
from connectors.slack.api import SlackApi
from connectors.slack.directory import SlackDirectory
from connectors.slack.reader import ChannelReader
from policies.access import THE_OPERATOR
from policies.intake import Run
from policies.labels import TEAM, Intake
from policies.notes import Candidate
from sayso.registry import AdapterCatalog
from sayso.sandbox.server import Reply, StandIn
from sayso.sandbox.slack import SlackSandbox
from sayso.sandbox.slack.workspace import BOT_ID
from sayso.settings import Settings
from tests.support import all_notes
from workers import job_handlers
from workers.runner import JobRunner

DECISION = "We decided that from now on client invoicing always goes through Xero."
SUBJECTS = [
    "Birch renews its contract every January.",
    "Design files live in the shared Figma library.",
    "The office closes early before public holidays.",
    "Expenses need a photographed receipt.",
    "New starters get a laptop on their first day.",
    "Our hosting runs in Frankfurt.",
    "Proposals go out as PDF only.",
    "Freelancers sign an NDA before any briefing.",
    "Timesheets are due by Friday noon.",
    "The brand colour is forest green.",
    "Press enquiries go through the founder.",
    "Backups are tested each quarter.",
]


class Endpoint(StandIn):
    """Serves a Bolt app over HTTP."""

    def __init__(self, app):
        super().__init__()
        self.app = app

    def handle(self, request):
        answer = self.app.dispatch(BoltRequest(body=request.body.decode(), headers=request.headers))
        return Reply(answer.status, answer.body.encode(), answer.first_headers())


@contextmanager
def connected(slack, bot, transport):
    app = build_app(bot, slack.env["SLACK_SIGNING_SECRET"])
    if transport == "http":
        with Endpoint(app) as endpoint:
            slack.courier.use_http(f"{endpoint.url}/slack/events")
            yield
        return
    handler = SocketModeHandler(app, slack.env["SLACK_APP_TOKEN"])
    handler.client.proxy = None
    handler.connect()
    slack.wait_for(lambda: slack.courier.connected)
    try:
        yield
    finally:
        handler.close()


class Office:
    """Ana, Ben and Cy are members and Gus is a guest. Only Ana and Cy are in #leads."""

    def __init__(self, slack, brain, clock):
        self.slack, self.brain, self.clock = slack, brain, clock
        slack.install(manifest())
        slack.workspace.agent_surface = False
        self.ana, self.ben, self.cy = map(slack.add_member, ("Ana Ruiz", "Ben Okafor", "Cy Tan"))
        self.gus = slack.add_guest("Gus Client")
        members = self.ana, self.ben, self.cy
        self.general = slack.add_channel("general", *members)
        self.review = slack.add_channel("review", *members)
        self.leads = slack.add_channel("leads", self.ana, self.cy, private=True)
        self.client = slack.add_channel("acme", self.ana, self.ben, self.gus)
        self.bot = self.new_bot()
        self.runner = self.runner_for(self.bot)

    def new_bot(self):
        """A bot with a cache of its own, as in another process."""
        env = self.slack.env
        api = SlackApi(env["SLACK_BOT_TOKEN"], env["SLACK_API_URL"], Retry(attempts=1, patience=0))
        directory = SlackDirectory(api, lambda: self.clock().timestamp())
        options = Options(self.review.id, mcp_url="https://x.test/mcp")
        catalog = AdapterCatalog(Settings.only(**env), api.retry)
        return Bot(self.brain, api, directory, options, catalog)

    def runner_for(self, bot):
        def reader(stored):
            return ChannelReader(bot.api, bot.directory, stored.connection.target)

        return JobRunner(
            self.brain.db, {**job_handlers.handlers(self.brain, reader), **handlers(bot)}
        )

    def work(self, failing=False):
        """Deliver every event and run every due job, until nothing is left."""
        kinds = self.runner.kinds - {EMBED}
        self.slack.settle()
        while self.runner.drain(kinds):
            self.slack.settle()
        assert all(delivery.acked for delivery in self.slack.courier.deliveries)
        assert failing or not self.errors()

    def errors(self):
        with self.brain.db.read() as tx:
            return list(filter(None, tx.execute(sa.select(tables.jobs.c.error)).scalars()))

    def run(self, kind, key="", failing=False):
        with self.brain.db.write() as tx:
            queue.enqueue(tx, kind, key)
        self.work(failing)

    def command(self, person, line, channel=None):
        """Run a command, and return the private reply."""
        channel = channel or self.general
        before = person.ephemerals(channel)
        person.command(channel, line)
        self.work()
        [reply] = [each for each in person.ephemerals(channel) if each not in before]
        return reply

    def click(self, person, surface, button):
        """Click, and return the latest private message beside a clicked message."""
        person.click(surface, button)
        self.work()
        beside = person.ephemerals(surface.channel) if hasattr(surface, "channel") else []
        return beside[-1] if beside else None

    def react(self, person, message, emoji):
        person.react(message, emoji)
        self.work()

    def say(self, person, where, text="", **fields):
        message = person.say(where, text, **fields)
        self.work()
        return message

    def mention(self, person, where, text):
        message = person.mention(where, text)
        self.work()
        return message

    def home(self, person):
        person.open_home()
        self.work()
        return person.home

    def connect(self, channel, project=""):
        return self.command(self.ana, f"/sayso connect {project}", channel)

    def propose(self, *bodies, audience=TEAM, work=True, **fields):
        """A run draws external conclusions, the first of them the best."""
        run = Run.conclusions("Notion", Intake.EXTERNAL, THE_OPERATOR, audience)
        candidates = [Candidate("", body, score=0.5**n, **fields) for n, body in enumerate(bodies)]
        capture.capture(self.brain, run, candidates)
        if work:
            self.work()

    def capture(self, body):
        capture.save(self.brain, Run.capture(THE_OPERATOR, external=False), Candidate("", body))
        self.work()

    def card(self, body="Acme pays its invoices within thirty days."):
        self.propose(body)
        return self.posts(self.review)[-1]

    def posts(self, channel):
        """What the bot has said in the open in a conversation, oldest first."""
        return [each for each in channel.messages.values() if each.data.get("bot_id") == BOT_ID]

    def notes(self):
        return all_notes(self.brain)

    def states(self):
        return [note.state.value for note in self.notes()]


@contextmanager
def opened(brain, clock, transport="http"):
    with SlackSandbox() as slack:
        office = Office(slack, brain, clock)
        with connected(slack, office.bot, transport):
            yield office
            assert slack.workspace.pings == slack.workspace.unfurls == []
