"""A coding agent's transcript, dropped in a DM. It is the sender's alone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from bot.blocks.elements import Rendered, inline, notice
from bot.context import Bot
from bot.intents import Intent
from bot.requests import Request
from brain.evidence import ingest
from connectors.slack.api import SlackAccessError, SlackNotFoundError
from connectors.slack.channels import fetch_message
from connectors.slack.content import files_of
from connectors.slack.download import download, full_record
from connectors.slack.workspace import Record
from connectors.transcripts import is_transcript_name, read_transcript
from policies.access import Actor
from policies.errors import UnreadableError
from policies.labels import Audience, Intake
from policies.reader import Connection, Feed, ReaderItem
from policies.refs import TRANSCRIPT, Ref
from policies.text import counted

_MAX_FILES = 10
"""As many as Slack lets one message hold."""


@dataclass(frozen=True)
class _OneItemReader:
    item: ReaderItem

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[ReaderItem]:
        yield self.item


def receive(bot: Bot, request: Request[Intent], actor: Actor) -> Rendered | None:
    message = fetch_message(bot.api, request.channel, request.message["ts"]) or {}
    lines = [
        f"*{inline(file.get('name') or 'A file')}*: {_receive(bot, actor, file)}"
        for file in files_of(message)[:_MAX_FILES]
    ]
    if (unread := len(files_of(message)) - len(lines)) > 0:
        lines.append(f"I read {_MAX_FILES} files at a time. Send the other {unread} again.")
    return notice("\n".join(lines)) if lines else None


def _receive(bot: Bot, actor: Actor, file: Record) -> str:
    try:
        file = full_record(bot.api, file)
        name = file.get("name") or ""
        if not is_transcript_name(name):
            return "In a DM I read only coding agents' transcripts. Share it in a channel I read."
        ref = str(Ref(TRANSCRIPT, f"slack/{file['id']}"))
        source = read_transcript(name, download(bot.api, file), ref=ref)
    except (UnreadableError, SlackAccessError, SlackNotFoundError) as error:
        return inline(str(error), 200)
    owner = Audience.person(actor.id)
    connection = Connection("transcripts", f"slack:{actor.id}", "Transcripts sent by DM", owner)
    reader = _OneItemReader(replace(source, as_of=bot.brain.db.clock()))
    report = ingest.import_feeds(
        bot.brain, "your transcript", [Feed(connection, reader, Intake.INTERNAL)]
    )
    return f"I read {counted(report.passages, 'event')}. Only you can recall them."
