"""Keeping evidence, and the notes that quote it, true to what Slack's messages say now."""

from datetime import timedelta

from bot import job_kinds
from bot.cards import prompt
from bot.context import Bot
from brain.db.database import Transaction
from brain.evidence import chat, connections, ingest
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


def connected(tx: Transaction, channel: str) -> StoredConnection | None:
    """A channel's connection, if Sayso reads it live."""
    stored = connections.find(tx, "slack", channel)
    return stored if stored and stored.scheduled and stored.connected else None


def on_message(bot: Bot, job: Job) -> None:
    """Store a post, an edit or a deletion, and consider asking about a new post."""
    event = job.payload
    change, stored = change_in(event), _apply(bot, event)
    if not change or not stored:
        return
    if any(files_of(message) for message in (change.now, change.was) if message):
        which = {"channel": event["channel"], "ts": change.ts, "key": change.key}
        with bot.brain.db.write() as tx:
            queue.enqueue(tx, job_kinds.FILES, ref_of(event["channel"], change.ts), which)
    if change.now and event.get("subtype") != "message_changed":
        prompt.consider(bot, stored, change.now)


def on_files(bot: Bot, job: Job) -> None:
    """Read the files that a message has now, whichever of its events brought us here."""
    channel, ts, key = (job.payload[name] for name in ("channel", "ts", "key"))
    with bot.brain.db.read() as tx:
        stored = connected(tx, channel)
        known = connections.revisions(tx, stored.id, SLACK.ref(channel, ts, "")) if stored else {}
    if stored:
        event = _as_event(bot, channel, ts, key, fetch_message(bot.api, channel, ts))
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
    with bot.brain.db.read() as tx:
        stored, held = connected(tx, event["channel"]), chat.passage_number(tx, ref)
        cited = chat.is_cited(tx, ref)
    channel = _channel(bot, event["channel"], stored)
    if stored and (source := source_of_event(event, channel)):
        ingest.store(bot.brain, stored, [source])
    if cited and not (stored and held):  # No stored passage will pass the news on to its notes.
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
