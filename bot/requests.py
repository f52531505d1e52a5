"""What a person asked for, by command, click, form, mention or reaction.

A request is stored before Slack hears that it arrived, and a job then carries it out (rule 10).
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum, auto
from typing import Any, Generic, TypeVar

from bot import intents, job_kinds
from bot.intents import Intent
from bot.job_kinds import StoredRequest
from brain.core import Brain
from brain.jobs import queue
from brain.jobs.queue import JobKind
from brain.redaction import redact, redact_json

IntentT_co = TypeVar("IntentT_co", bound=Intent, covariant=True)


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


@dataclass(frozen=True)
class Request(Generic[IntentT_co]):
    """`id` is the same when Slack delivers it again. `text` is mrkdwn."""

    id: str
    intent: IntentT_co
    person_id: str
    surface: Surface
    channel: str = ""
    thread_ts: str | None = None
    response_url: str | None = None
    text: str = ""
    message: Mapping[str, Any] = field(default_factory=dict)
    """The mention or DM that asked, if one did."""
    direct: bool = False
    """Whether it was asked in a DM with Sayso."""
    seconds: float = 0.0
    listed: tuple[int, ...] = ()
    """The notes of the list in which it was clicked."""
    form_id: str | None = None
    """The `external_id` of the loading view that waits for its answer."""
    on_agent_surface: bool = False
    """Whether Slack shows that it is being worked on. This is not stored."""

    @property
    def at(self) -> datetime:
        """When it arrived."""
        return datetime.fromtimestamp(self.seconds, UTC)


def dump(request: Request[Intent]) -> StoredRequest:
    args = request.intent.arguments()
    if request.message:
        args |= {"message": dict(request.message), "direct": request.direct}
    if request.listed:
        args |= {"listed": list(request.listed)}
    if request.form_id:
        args |= {"form_id": request.form_id}
    return StoredRequest(
        request.id,
        request.intent.word,
        request.person_id,
        request.surface,
        request.channel,
        request.thread_ts,
        request.response_url,
        request.text,
        args,
        request.seconds,
    )


def load(stored: StoredRequest) -> Request[Intent]:
    return Request(
        stored.id,
        intents.parse(stored.verb, stored.args),
        stored.person_id,
        Surface(stored.surface),
        stored.channel,
        stored.thread_ts,
        stored.response_url,
        stored.text,
        stored.args.get("message", {}),
        stored.args.get("direct", False),
        stored.seconds,
        tuple(stored.args.get("listed", ())),
        stored.args.get("form_id"),
    )


def form_metadata(opening: Request[Intent], on_submission: Intent) -> str:
    """A form's `private_metadata`: the request that submitting it makes."""
    asked = replace(opening, id=f"{opening.id}:submit", intent=on_submission)
    stored = dump(replace(asked, message={}, form_id=None))
    return json.dumps(asdict(stored), ensure_ascii=False, separators=(",", ":"))


def payload(brain: Brain, request: Request[Intent]) -> StoredRequest:
    """A request as its job holds it: redacted (rule 6), and with the time."""
    stored = dump(request)
    text, args = stored.text and redact(stored.text), redact_json(stored.args)
    return replace(stored, text=text, args=args, seconds=brain.db.clock().timestamp())


def store(
    brain: Brain, request: Request[Intent], kind: JobKind[StoredRequest] = job_kinds.REQUEST
) -> None:
    queue.submit(brain.db, kind, request.id, payload(brain, request), once=True)
