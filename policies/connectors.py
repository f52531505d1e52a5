"""The connectors that are read on a schedule. This is the only list of them.

`sayso connect`, the doctor, scheduled syncs and captions all read it. It holds only data, so that
every layer may import it and `sayso --help` loads no SDK. The code for each connector is in the
module of its name in `sayso/adapters/`.
"""

from dataclasses import dataclass

from policies.reader import Connection
from policies.refs import TRANSCRIPT, Ref


@dataclass(frozen=True, slots=True, kw_only=True)
class Connector:
    """What Sayso knows of a connector without loading it."""

    name: str
    """Its `connect` command, its adapter's module, and the `connector` of its connections."""
    title: str
    """Its name for people, which completes the caption "found in …"."""
    service: str
    """What its refs begin with."""
    summary: str
    """The help of its `connect` command."""
    target: str
    """The name of that command's argument."""
    token_setting: str | None
    """The field of `Settings` that, once set, makes the doctor run the adapter's `check`."""
    target_help: str | None = None
    target_is_path: bool = False
    knows_audience: bool = False
    """Whether the service tells us who may read a target. If not, whoever connects it must."""
    has_parts: bool = False
    """Whether its adapter lists what a target holds, so that parts of it can be left out."""
    extras: tuple[str, ...] = ()
    """What it reads only for a connection that opts in, with `--with NAME`."""
    reads_alone: bool = False
    """Whether its titles and stamps depend on the root, so that two readers cannot share one."""
    named_on_cards: bool = False
    """Whether cards add `title` to a source's own title, which alone would not say what it is."""

    def ref(self, *parts: str) -> str:
        """The ref of something that this connector reads, as it is stored."""
        return str(Ref.of(self.service, *parts))


SLACK = Connector(
    name="slack",
    title="Slack",
    service="slack",
    summary="Read a channel that the bot has been invited to.",
    target="channel_id",
    token_setting=None,  # The doctor checks the bot's token along with the rest of the bot.
    knows_audience=True,
)
NOTION = Connector(
    name="notion",
    title="Notion",
    service="notion",
    summary="Read a Notion page or database, by URL or id, and everything under it.",
    target="page",
    token_setting="notion_token",
    has_parts=True,
    reads_alone=True,
)
HIDDEN_COMMENTS = "hidden-comments"
PRODUCTIVE = Connector(
    name="productive",
    title="Productive",
    service="productive",
    summary="Read a Productive project's tasks, comments and docs.",
    target="project_id",
    target_help="A project's id, or `all`.",
    token_setting="productive_token",
    has_parts=True,
    extras=(HIDDEN_COMMENTS,),
    named_on_cards=True,
)
FOLDER = Connector(
    name="folder",
    title="a file",
    service="file",
    summary="Keep reading a folder as its files change.",
    target="PATH",
    target_is_path=True,
    has_parts=True,
    token_setting=None,
)

CONNECTORS = (SLACK, NOTION, PRODUCTIVE, FOLDER)


def connector_named(name: str) -> Connector | None:
    return next((each for each in CONNECTORS if each.name == name), None)


def root_of(connection: Connection) -> str | None:
    """The ref of the place that a connection covers. A channel and an export have none."""
    if connection.connector == "transcripts":
        return str(Ref(TRANSCRIPT, connection.target))
    connector = connector_named(connection.connector)
    return connector.ref(connection.target) if connector and connector is not SLACK else None


def connector_of(ref: str | None) -> Connector | None:
    """The connector that reads the service a ref points into, if there is one."""
    service = Ref.parse(ref).service
    return next((each for each in CONNECTORS if each.service == service), None)
