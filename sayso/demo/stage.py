"""Sets up the sandbox services and a throwaway Sayso, whatever the environment says."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.manifest import manifest
from brain import connections, jobs
from connectors import notion, productive
from connectors.slack.channels import describe
from policies.access import THE_OPERATOR
from policies.labels import TEAM
from policies.reading import Connection, Failed
from sayso import registry
from sayso.demo import agency
from sayso.sandbox.notion import NotionSandbox
from sayso.sandbox.productive import ProductiveSandbox
from sayso.sandbox.slack import Channel, Person, SlackSandbox
from sayso.service import Service
from sayso.settings import Settings
from sayso.wiring import Services

PATIENCE_SECONDS = 1_800
"""For a team's whole history, or a first download of the embedding model."""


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

    def sync(self) -> None:
        """Connect everything, and wait until the worker has read it and posted its cards."""
        for connection in self.to_connect:
            connections.connect(self.services.brain, connection, THE_OPERATOR)
        busy = [jobs.SYNC, jobs.ANNOUNCE_RUN]
        self.slack.wait_for(lambda: not jobs.any_open(self.services.db, busy), PATIENCE_SECONDS)


@contextmanager
def stage(export: Path | None) -> Iterator[Stage]:
    """The sample agency or, given one, a team's own Slack export. Nothing is kept afterwards."""
    with ExitStack() as stack:
        home = stack.enter_context(TemporaryDirectory(prefix="sayso-demo-"))
        slack = stack.enter_context(SlackSandbox())
        wiki = stack.enter_context(NotionSandbox(agency.last_week))
        tasks = stack.enter_context(ProductiveSandbox(agency.last_week))
        slack.install(manifest())
        slack.workspace.page_size = 200
        unreadable = slack.load_export(export) if export else []
        channels = [*slack.workspace.channels.values()] if export else agency.fill_slack(slack)
        member = slack.add_member("Demo Member") if export else slack.person("Priya Nair")
        guest = slack.add_guest("Demo Guest" if export else "Gus Hale")
        team = [member] if export else [each for each in slack.people if each.role == "member"]
        review, studio = (slack.add_channel(name, *team) for name in ("sayso-review", "studio"))
        client = slack.add_channel("client-harbour", *team, guest)

        environment = {**slack.env, **wiki.env, **tasks.env, "SAYSO_REVIEW_CHANNEL": review.id}
        services = Services(Settings.only(SAYSO_HOME=home, PORT=0, **environment))
        stack.callback(services.db.close)
        to_connect = [describe(services.slack, each.id) for each in (*channels, studio, client)]
        if not export:
            to_connect += _wiki_and_tasks(services, wiki, tasks)
        services.brain.search.warm()
        stack.enter_context(Service(services))
        stack.callback(slack.courier.sockets.close)  # Or the bot waits for Slack to hang up.
        slack.wait_for(lambda: slack.courier.connected)
        yield Stage(slack, services, member, guest, review, studio, client, to_connect, unreadable)


def _wiki_and_tasks(
    services: Services, wiki: NotionSandbox, tasks: ProductiveSandbox
) -> list[Connection]:
    page, project, retry = agency.fill_notion(wiki), agency.fill_productive(tasks), services.retry()
    return [
        notion.describe(registry.notion_api(services, retry), page, TEAM),
        productive.describe(registry.productive_api(services, retry), project, TEAM),
    ]
