"""Setting Sayso up in the Home tab."""

from dataclasses import dataclass
from typing import ClassVar

from bot.intents.base import Intent, OpensForm


class SetsUp(Intent, word=None):
    """Only a workspace admin or a reviewer may ask for it."""


class OpenReviewForm(SetsUp, OpensForm, word="review_form"):
    title = "Review channel"


@dataclass(frozen=True)
class ReviewFields:
    channel: str = ""


@dataclass(frozen=True)
class ChooseReviewChannel(SetsUp, word="review_channel"):
    form: ReviewFields = ReviewFields()


class OpenProjectForm(SetsUp, OpensForm, word="project_form"):
    title = "Add a project"


@dataclass(frozen=True)
class ProjectFields:
    name: str = ""
    aliases: str = ""
    lead: str = ""


@dataclass(frozen=True)
class AddProject(SetsUp, word="add_project"):
    form: ProjectFields = ProjectFields()


@dataclass(frozen=True)
class OnConnector(SetsUp, OpensForm, word=None):
    title: ClassVar[str] = "Connect"

    connector: str


@dataclass(frozen=True)
class OpenConnectForm(OnConnector, word="connect_form"):
    connection: int | None = None
    """The connection whose choices the form starts with."""


@dataclass(frozen=True)
class ConnectFields:
    target: str = ""
    audience: str = ""
    since: str = "all"
    project: str = ""


@dataclass(frozen=True)
class PreviewConnection(OnConnector, word="preview_connection"):
    form: ConnectFields = ConnectFields()


@dataclass(frozen=True)
class PartFields:
    """`leave_out` and `include` hold refs, and `links` names more to leave out."""

    leave_out: tuple[str, ...] = ()
    links: str = ""
    include: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()


@dataclass(frozen=True)
class ConfirmConnection(OnConnector, word="confirm_connection"):
    chosen: ConnectFields
    form: PartFields = PartFields()
    erasing: tuple[int, int] = (0, 0)
    """How many sources and notes the form said that it would erase."""


@dataclass(frozen=True)
class OnConnection(SetsUp, OpensForm, word=None):
    title: ClassVar[str] = "Connection"

    connection: int


class ShowConnection(OnConnection, word="connection"): ...


class CloseConnection(OnConnection, word="close_connection"): ...


class OpenWithheldForm(OnConnection, word="withheld_form"): ...


@dataclass(frozen=True)
class WithheldFields:
    include: tuple[str, ...] = ()


@dataclass(frozen=True)
class IncludeWithheld(OnConnection, word="include_withheld"):
    audience: str
    """Who the form said would be able to read them."""
    form: WithheldFields = WithheldFields()


class ShowConnections(SetsUp, word="connections"): ...
