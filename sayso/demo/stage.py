"""Sets up the sandbox services and a throwaway Sayso, whatever the environment says."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from bot import job_kinds
from bot.manifest import manifest
from brain.db import tables
from brain.evidence import connections
from brain.jobs import kinds, queue
from brain.notes import capture
from brain.organize import manage
from connectors.slack.workspace import connection_of
from policies.access import THE_OPERATOR
from policies.connectors import NOTION, PRODUCTIVE
from policies.errors import SaysoError
from policies.intake import Run
from policies.labels import TEAM
from policies.reader import Connection, Failed
from sayso.adapters.base import ConnectRequest
from sayso.demo import agency
from sayso.sandbox.notion import NotionSandbox
from sayso.sandbox.productive import ProductiveSandbox
from sayso.sandbox.slack import Channel, Person, SlackSandbox
from sayso.service import Service
from sayso.settings import Settings
from sayso.wiring import Services

_WATCHED = (
    kinds.SYNC,
    kinds.ANNOUNCE_RUN,
    kinds.REFRESH_CARDS,
    kinds.REFRESH_RUN,
    kinds.PUT_QUESTION,
    job_kinds.REQUEST,
    job_kinds.MESSAGE,
)
_ATTEMPTS = 3


@dataclass(frozen=True)
class Stage:
    """A running Sayso, and the made-up people who will use it."""

    slack: SlackSandbox
    services: Services
    member: Person
    guest: Person
    review: Channel
    studio: Channel
    """A connected channel with only members in it."""
    client: Channel
    """A channel that the guest is in."""
    to_connect: list[Connection]
    unreadable: list[Failed]
    questions: Sequence[str]
    """Questions that the Notion and Productive connections can answer."""
    accounts: Sequence[Channel]
    """The channel of each of the sample agency's clients."""

    def sync(self) -> None:
        """Connect everything, and wait until the worker has read it and posted its cards."""
        for channel in self.accounts:
            name, channels = agency.CLIENTS[channel.name], {channel.id: TEAM}
            manage.add(
                self.services.brain, name, THE_OPERATOR, aliases=[channel.name], channels=channels
            )
        for connection in self.to_connect:
            connections.connect(self.services.brain, connection, THE_OPERATOR)
        self.settle()
        if self.accounts:
            self._appoint_lead()

    def _appoint_lead(self) -> None:
        """This follows the sync, whose cards would otherwise go to the lead and not to review."""
        brain, lead = self.services.brain, self.slack.person(agency.HARBOUR_LEAD)
        manage.add(brain, agency.CLIENTS["harbour"], THE_OPERATOR, lead=lead.id)
        note = capture.in_own_words(brain, agency.HARBOUR_NOTE)
        capture.save(brain, Run.save(self.services.actor(lead.id)), note)

    def settle(self) -> None:
        """Wait until Sayso has done all that was asked, however long a team's history takes."""
        self.slack.settle(math.inf)
        self.slack.wait_for(self._is_idle, math.inf)

    def _is_idle(self) -> bool:
        job = tables.jobs.c
        failing = sa.select(job.kind, job.error).where(job.attempts >= _ATTEMPTS, job.error != "")
        with self.services.db.read() as tx:
            if failed := tx.execute(failing).first():
                raise SaysoError(
                    f"The demo stopped, as its {failed.kind} job fails: {failed.error}"
                )
        return not queue.any_open(self.services.db, _WATCHED)


@contextmanager
def stage(export: Path | None, llm: str | None = None) -> Iterator[Stage]:
    """The sample agency or, given one, a team's own Slack export. Nothing is kept afterwards."""
    with ExitStack() as stack:
        home = stack.enter_context(TemporaryDirectory(prefix="sayso-demo-"))
        slack = stack.enter_context(SlackSandbox())
        wiki = stack.enter_context(NotionSandbox(agency.last_week))
        tasks = stack.enter_context(ProductiveSandbox(agency.last_week))
        slack.install(manifest())
        slack.workspace.page_size = 200
        # The stand-in shares this process with the bot, so its own work delays acknowledgements.
        slack.courier.ack_timeout = 60
        unreadable = slack.load_export(export) if export else []
        channels = [*slack.workspace.channels.values()] if export else agency.fill_slack(slack)
        member = (
            slack.add_member("Demo Member", is_admin=True) if export else slack.person("Priya Nair")
        )
        guest = slack.add_guest("Demo Guest" if export else "Gus Hale")
        team = [member] if export else [each for each in slack.people if each.role == "member"]
        review, studio = (slack.add_channel(name, *team) for name in ("sayso-review", "studio"))
        client = slack.add_channel("client-harbour", *team, guest)

        environment = {**slack.env, **wiki.env, **tasks.env, "SAYSO_REVIEW_CHANNEL": review.id}
        services = Services(Settings.only(SAYSO_HOME=home, SAYSO_LLM=llm, PORT=0, **environment))
        stack.callback(services.db.close)
        records = (each.wire(slack.bot.id) for each in (*channels, studio, client))
        to_connect = [connection_of(record, None) for record in records]
        if not export:
            to_connect += _wiki_and_tasks(services, wiki, tasks)
        services.brain.search.warm()
        stack.enter_context(Service(services))
        # Close Slack's end of the socket first, or the bot waits for it while stopping.
        stack.callback(slack.courier.sockets.close)
        slack.wait_for(lambda: slack.courier.connected, math.inf)
        cast = member, guest, review, studio, client
        questions = () if export else agency.QUESTIONS
        accounts = [each for each in channels if each.name in agency.CLIENTS and not export]
        yield Stage(slack, services, *cast, to_connect, unreadable, questions, accounts)


def _wiki_and_tasks(
    services: Services, wiki: NotionSandbox, tasks: ProductiveSandbox
) -> list[Connection]:
    targets = {NOTION: agency.fill_notion(wiki), PRODUCTIVE: agency.fill_productive(tasks)}
    described = []
    for connector, target in targets.items():
        with services.adapter(connector) as adapter:
            described.append(adapter.describe(ConnectRequest(target, TEAM)))
    return described
