"""Cutting Slack's payloads down to what a job needs."""

from collections.abc import Iterable
from typing import Any
from uuid import uuid4

from connectors.slack.content import content_of, forwarded_words
from connectors.slack.workspace import Record, name_of
from policies.text import digest

_OF_MESSAGE = "ts thread_ts subtype user user_team bot_id app_id username edited".split()
_OF_FORWARD = "is_share author_id author_name author_subname".split()
_OF_FILE = "id name title mode".split()


def slim_event(event: Record) -> dict[str, Any]:
    """A `message` event that reads as the original does."""
    versions = {key: slim(event[key]) for key in ("message", "previous_message") if event.get(key)}
    return slim(event) | versions | _only(event, ("channel", "event_ts", "deleted_ts"))


def slim(message: Record) -> dict[str, Any]:
    """A message with its blocks flattened, so that a secret split among them is redacted whole."""
    content = content_of({**message, "files": []})
    forwards = [
        _only(forward, _OF_FORWARD)
        | {"text": forwarded_words({**forward, "files": []})}
        | _files(forward)
        for forward in content.forwards
    ]
    parts: dict[str, Any] = {"text": content.words, "attachments": forwards}
    for key in ("bot_profile", "user_profile"):
        if profile := message.get(key):
            parts[key] = {"name": name_of(profile)} | _only(profile, ["is_restricted"])
    return _only(message, _OF_MESSAGE) | _only(parts, parts) | _files(message)


def interaction_id(body: Record) -> str:
    return digest(body.get("trigger_id") or uuid4().hex)


def _files(holder: Record) -> dict[str, Any]:
    files = [_only(file, _OF_FILE) for file in holder.get("files") or ()]
    return {"files": files} if files else {}


def _only(record: Record, keys: Iterable[str]) -> dict[str, Any]:
    return {key: record[key] for key in keys if record.get(key)}
