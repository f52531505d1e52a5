"""The kinds of job that only the bot makes, and what each carries."""

from dataclasses import dataclass
from typing import Any

from brain.jobs.queue import JobKind, Lane


@dataclass(frozen=True, slots=True)
class StoredRequest:
    """A `Request` as a job or an open form holds it. `verb` is the word of its intent."""

    id: str
    verb: str
    person_id: str
    surface: str
    channel: str
    thread_ts: str | None
    response_url: str | None
    text: str
    args: dict[str, Any]
    seconds: float


@dataclass(frozen=True, slots=True)
class MessageFiles:
    """A message that has, or had, files. `key` names the thread or the day that holds it."""

    channel: str
    ts: str
    key: str


REQUEST = JobKind("slack_ask", Lane.LIVE, StoredRequest)
TRANSCRIPT = JobKind("slack_transcript", Lane.BULK, StoredRequest)
"""A DM came with files."""
MESSAGE = JobKind("slack_message", Lane.LIVE, dict[str, Any])
"""A message was posted, edited or deleted. The payload is Slack's own event, cut down."""
FILES = JobKind("slack_files", Lane.BULK, MessageFiles)
WAITING: JobKind[None] = JobKind("slack_waiting", Lane.BULK)
"""Show reviewers the notes that earlier days had no room for."""
SUGGEST_PROMPTS: JobKind[None] = JobKind("slack_suggest_prompts", Lane.LIVE)
"""The person whose id is the key opened their DM with Sayso."""
DIGEST: JobKind[None] = JobKind("slack_digest", Lane.LIVE)
