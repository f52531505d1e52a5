"""Keeping evidence, and the notes that quote it, true to what Slack's messages say now."""

from datetime import timedelta

from bot import job_kinds
from bot.cards import prompt
from bot.context import Bot
from brain.evidence import channels, ingest
from brain.evidence.connections import StoredConnection
from brain.jobs import queue
from brain.jobs.queue import Job
from brain.notes import quote_status
from connectors.slack.api import SlackAccessError
from connectors.slack.channels import fetch_message
from connectors.slack.content import files_of
from connectors.slack.events import change_in, source_of_event
from connectors.slack.files import SharedFiles
from connectors.slack.messages import Channel
from connectors.slack.refs import is_day, ref_of, time_of
from connectors.slack.workspace import Record
from policies.connectors import SLACK
from policies.notes import Note
from policies.refs import Ref

_ALWAYS_VISIBLE = timedelta(days=89)
"""Slack's free plan hides older messages, and that looks just like a deletion."""


def on_message(bot: Bot, job: Job) -> None:
    """Store a post, an edit or a deletion, and consider asking about a new post."""
    event = job_kinds.MESSAGE.payload_of(job)
    change, stored = change_in(event), _apply(bot, event)
    if not change or not stored:
        return
    if any(files_of(message) for message in (change.now, change.was) if message):
        files = job_kinds.MessageFiles(event["channel"], change.ts, change.key)
        queue.submit(bot.brain.db, job_kinds.FILES, ref_of(files.channel, files.ts), files)
    if change.now and event.get("subtype") != "message_changed":
        prompt.consider(bot, stored, change.now)


def on_files(bot: Bot, job: Job) -> None:
    """Read the files that a message has now, whichever of its events brought us here."""
    which = job_kinds.FILES.payload_of(job)
    channel, ts = which.channel, which.ts
    if stored := channels.live_connection(bot.brain, channel):
        known = channels.file_revisions(bot.brain, stored, ts)
        event = _as_event(bot, channel, ts, which.key, fetch_message(bot.api, channel, ts))
        files = SharedFiles(bot.api, _channel(bot, channel, stored), known)
        ingest.store(bot.brain, stored, list(files.of_event(event)))


def recheck_evidence(bot: Bot, note: Note) -> None:
    """Ask Slack what the messages that a note quotes say now, in case an event was missed."""
    for ref in {citation.ref for citation in note.citations if citation.quote}:
        match Ref.parse(ref):
            case Ref(service=SLACK.service, parts=(channel, ts)):
                try:
                    message = fetch_message(bot.api, channel, ts)
                except SlackAccessError:
                    continue  # Lost access is not deletion.
                if message and message.get("edited"):
                    _apply(bot, _as_event(bot, channel, ts, ts, message))
                elif not message and bot.brain.db.clock() - time_of(ts) < _ALWAYS_VISIBLE:
                    quote_status.message_changed(bot.brain, ref, None)


def _apply(bot: Bot, event: Record) -> StoredConnection | None:
    """Bring the store up to date with an event. Returns the channel's connection, if any."""
    change = change_in(event)
    if change is None:
        return None
    ref = ref_of(event["channel"], change.ts)
    status = channels.message_status(bot.brain, event["channel"], change.ts)
    stored = status.stored
    channel = _channel(bot, event["channel"], stored)
    if stored and (source := source_of_event(event, channel)):
        ingest.store(bot.brain, stored, [source])
    if status.cited and not (stored and status.passage_id):
        # The message has no stored passage, so storing it did not reach the notes that quote it.
        now = channel.passage(change.now) if change.now else None
        quote_status.message_changed(bot.brain, ref, now.text if now else None)
    return stored


def _channel(bot: Bot, channel: str, stored: StoredConnection | None) -> Channel:
    return Channel(channel, stored.connection.name if stored else "", bot.directory)


def _as_event(bot: Bot, channel: str, ts: str, key: str, message: Record | None) -> Record:
    """The event that would bring news of a message as it is now."""
    event = {"channel": channel, "event_ts": f"{bot.brain.db.clock().timestamp():.6f}"}
    if message:
        return event | {"subtype": "message_changed", "message": message}
    was = {"ts": ts, "thread_ts": None if is_day(key) else key}
    return event | {"subtype": "message_deleted", "previous_message": was}
