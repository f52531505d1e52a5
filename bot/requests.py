"""What a person asked for, by command, click, form, mention or reaction.

An ask is stored before Slack hears that it arrived, and a job then carries it out (rule 10).
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum, auto
from typing import Any

from bot import job_kinds
from brain.db.database import Database
from brain.jobs import queue
from brain.redaction import redact, redact_json


class Intent(StrEnum):
    REMEMBER = auto()
    SAVE_MESSAGE = auto()
    SAVE_FORM = auto()
    RECALL = auto()
    SAYS_WHO = auto()
    SOURCE = auto()
    PAGE = auto()
    CHANGES = auto()
    PENDING = auto()
    HOME = auto()
    PROMOTE = auto()
    KEEP_BOTH = auto()
    REJECT = auto()
    HOLD = auto()
    CONFIRM = auto()
    RETIRE = auto()
    UNDO = auto()
    TAKE_BACK = auto()
    EDIT_FORM = auto()
    EDIT = auto()
    SIMILAR = auto()
    MERGE = auto()
    SHARE = auto()
    FORGET = auto()
    ERASE = auto()
    CONNECT = auto()
    DISCONNECT = auto()
    STATUS = auto()
    MUTE = auto()
    UNMUTE = auto()
    TOKEN = auto()
    HELP = auto()


SUBCOMMANDS = {
    word: Intent(word)
    for word in "pending changes connect disconnect status mute unmute forget token help".split()
} | {"remember": Intent.REMEMBER, "recall": Intent.RECALL}
"""What may follow `/sayso`."""


class Surface(StrEnum):
    """Where it was asked, which decides how it is answered."""

    COMMAND = auto()
    MESSAGE = auto()
    """A mention or a DM."""
    REACTION = auto()
    CARD = auto()
    """A message that Slack keeps, and Sayso keeps current."""
    REPLY = auto()
    """A message that only the asker sees."""
    QUEUE = auto()
    HOME = auto()


@dataclass(frozen=True, slots=True)
class Request:
    """`id` is the same when Slack delivers it again. `text` is mrkdwn."""

    id: str
    verb: Intent
    person_id: str
    surface: Surface
    channel: str = ""
    thread_ts: str | None = None
    response_url: str | None = None
    text: str = ""
    args: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = 0.0

    @property
    def at(self) -> datetime:
        """When it arrived."""
        return datetime.fromtimestamp(self.seconds, UTC)

    @classmethod
    def load(cls, payload: Mapping[str, Any]) -> "Request":
        named = {"verb": Intent(payload["verb"]), "surface": Surface(payload["surface"])}
        return cls(**{**payload, **named})


def payload(db: Database, ask: Request) -> dict[str, Any]:
    """An ask as its job holds it: redacted (rule 6), and with the time."""
    text, args = ask.text and redact(ask.text), redact_json(dict(ask.args))
    return asdict(replace(ask, text=text, args=args, seconds=db.clock().timestamp()))


def store(db: Database, ask: Request, kind: queue.JobKind = job_kinds.REQUEST) -> None:
    redacted = payload(db, ask)
    with db.write() as tx:
        queue.enqueue(tx, kind, ask.id, redacted, once=True)
