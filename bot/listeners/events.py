"""Events. Nothing here calls Slack, and nothing is kept of a channel that is not connected."""

import re
from datetime import timedelta

from bot import channel_privacy, job_kinds, requests
from bot.cards import prompt
from bot.context import Bot
from bot.handlers import message_events
from bot.handlers.review import reaction_mark
from bot.listeners.payloads import slim, slim_event
from bot.requests import Intent, Request, Surface
from brain import cards
from brain.db import kv
from brain.evidence import chat
from brain.evidence.channel_ids import change_channel_id
from brain.jobs import queue
from brain.redaction import redact_json
from connectors.slack.events import Change, change_in
from connectors.slack.messages import SPOKEN, is_own
from connectors.slack.refs import ref_of, thread_of
from connectors.slack.workspace import SLACKBOT, Record, is_member

_EMOJI = {
    "white_check_mark": Intent.PROMOTE,
    "heavy_check_mark": Intent.PROMOTE,
    "+1": Intent.PROMOTE,
    "thumbsup": Intent.PROMOTE,
    "x": Intent.REJECT,
    "double_vertical_bar": Intent.HOLD,
}
_REMEMBER = re.compile(
    r"(?:please )?remember\b[:,]?\s*(?:(?:that|this)\b[:,]?\s*)?(.*)(?<!\?)", re.I | re.S
)
_CHANNEL_EVENTS = re.compile(
    r"(?:channel|group)_(?:rename|left|deleted|shared|unshared|id_changed)"
)
_REDELIVERY = timedelta(days=2)


def on_event(bot: Bot, body: Record) -> None:
    event, event_id = body["event"], body["event_id"]
    event = {"event_ts": event.get("ts") or str(body.get("event_time", 0)), **event}
    match event["type"]:
        case "message":
            _message(bot, event_id, event)
        case "app_mention":
            _addressed(bot, event, direct=False)
        case "reaction_added" | "reaction_removed":
            _reaction(bot, event_id, event)
        case "app_home_opened" if event.get("tab") == "home":
            requests.store(
                bot.brain.db, Request(event_id, Intent.HOME, event["user"], Surface.HOME)
            )
        case "member_joined_channel" | "member_left_channel":
            _membership(bot, event_id, event)
        case "user_change":
            _user(bot, event_id, event["user"])
        case kind if _CHANNEL_EVENTS.fullmatch(kind):
            _channel(bot, event_id, event)


def _message(bot: Bot, event_id: str, event: Record) -> None:
    if "_convert_to_" in (event.get("subtype") or ""):
        _channel(bot, event_id, event)
        return
    change = change_in(event)
    if not change or is_own(change.now or change.was or {}, bot.directory.identity):
        return
    posted = event.get("subtype") in SPOKEN
    if posted and event.get("channel_type") == "im":
        _addressed(bot, event, direct=True)
        return
    if posted and _mention(bot).search(event.get("text") or ""):
        _addressed(bot, event, direct=False)
        return
    with bot.brain.db.read() as tx:
        ref = ref_of(event["channel"], change.ts)
        wanted = message_events.connected(tx, event["channel"]) or (
            not posted and chat.is_cited(tx, ref)
        )
    if wanted and _is_news(change):
        payload = redact_json(slim_event(event))
        with bot.brain.db.write() as tx:
            queue.enqueue(tx, job_kinds.MESSAGE, event_id, payload, once=True)


def _is_news(change: Change) -> bool:
    """Slack also reports a message as changed when a link unfurls or someone replies."""
    if not (change.now and change.was):
        return True
    now, was = (slim({**each, "thread_ts": None}) for each in (change.now, change.was))
    return now != was


def _mention(bot: Bot) -> re.Pattern[str]:
    return re.compile(rf"<@{bot.directory.identity.user_id}(?:\|[^<>]*)?>[:,]?")


def _addressed(bot: Bot, event: Record, *, direct: bool) -> None:
    """A mention or a DM. It is known by its message, since one mention can come as two events."""
    if event.get("bot_id") or event.get("user") in (None, SLACKBOT):
        return
    message = slim(event)
    text = message["text"] = _mention(bot).sub("", message.get("text", "")).strip()
    verb = (
        Intent.HELP if text.lower().rstrip("?!.") in ("", "help", "hi", "hello") else Intent.RECALL
    )
    if saving := _REMEMBER.fullmatch(text):
        verb, text = Intent.REMEMBER, saving[1]
    if message.get("attachments") and verb is not Intent.RECALL:
        verb, message["text"] = Intent.SAVE_MESSAGE, text if saving else ""
    ask = Request(
        ref_of(event["channel"], event["ts"]),
        verb,
        event["user"],
        Surface.MESSAGE,
        event["channel"],
        thread_of(event),
        text=text,
        args={"message": message, "direct": direct},
    )
    requests.store(
        bot.brain.db,
        ask,
        job_kinds.TRANSCRIPT if direct and event.get("files") else job_kinds.REQUEST,
    )


def _reaction(bot: Bot, event_id: str, event: Record) -> None:
    channel, ts, person_id = event["item"].get("channel"), event["item"].get("ts"), event["user"]
    emoji, added = event["reaction"].partition("::")[0], event["type"] == "reaction_added"
    verb = Intent.SAVE_MESSAGE if emoji == "brain" else _EMOJI.get(emoji)
    if not added:
        verb = Intent.TAKE_BACK if verb is Intent.PROMOTE else None
    if verb is None or not ts:
        return
    with bot.brain.db.read() as tx:
        ours = cards.unrecorded(tx, channel) or cards.at(tx, channel, ts)
    if not ours and verb is not Intent.SAVE_MESSAGE:
        return
    args = {"ts": ts, "emoji": emoji, "event_ts": event["event_ts"]}
    payload = requests.payload(
        bot.brain.db, Request(event_id, verb, person_id, Surface.REACTION, channel, args=args)
    )
    mark = reaction_mark(channel, ts, person_id, emoji)
    with bot.brain.db.write() as tx:
        latest = max(kv.get(tx, mark) or "0", event["event_ts"], key=float)
        kv.put(tx, mark, latest, _REDELIVERY)
        queue.enqueue(tx, job_kinds.REQUEST, event_id, payload, once=True)


def _membership(bot: Bot, event_id: str, event: Record) -> None:
    channel, person_id = event["channel"], event["user"]
    with bot.brain.db.write() as tx:
        if person_id != bot.directory.identity.user_id:
            bot.outdate(tx, event_id, channel, person_id)
            queue.enqueue(tx, job_kinds.RECHECK_PERSON, person_id)
        else:
            bot.outdate(tx, event_id)  # Slack lists only the private channels that the bot is in.
            if event["type"] == "member_joined_channel":
                invitation = {"channel": channel, "inviter": event.get("inviter")}
                queue.enqueue(tx, job_kinds.INVITED, event_id, invitation, once=True)
        queue.enqueue(tx, job_kinds.RECHECK_CHANNEL, channel)


def _user(bot: Bot, event_id: str, user: Record) -> None:
    """This also fires for every new status, so only a change of role sets off a survey."""
    member, mark = is_member(user, bot.directory.identity), f"no member:{user['id']}"
    with bot.brain.db.write() as tx:
        bot.outdate(tx, event_id, user["id"])
        if member:
            kv.remove(tx, mark)
        elif not kv.get(tx, mark):
            kv.put(tx, mark, True)
            queue.enqueue(tx, job_kinds.RECHECK_ALL, "now")  # A new guest may be in any channel.


def _channel(bot: Bot, event_id: str, event: Record) -> None:
    named = event.get("channel") or event["old_channel_id"]
    channel = named if isinstance(named, str) else named["id"]
    with bot.brain.db.write() as tx:
        bot.outdate(tx, event_id)
        if event["type"].endswith(("_deleted", "_id_changed")):
            channel_privacy.vanished(tx, channel)
        if new_id := event.get("new_channel_id"):
            change_channel_id(tx, channel, new_id)
            if prompt.is_muted(tx, channel):
                prompt.mute(tx, new_id, True)
        queue.enqueue(tx, job_kinds.RECHECK_CHANNEL, new_id or channel)
