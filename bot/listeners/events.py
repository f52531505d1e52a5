"""Events. Nothing here calls Slack, and nothing is kept of a channel that is not connected."""

import re
from datetime import timedelta

from bot import asks, kinds, messages, privacy, prompting
from bot.asks import Ask, Surface, Verb
from bot.context import Bot
from bot.listeners.payloads import slim, slim_event
from bot.verbs.deciding import reaction_mark
from brain import cards, chat, jobs, marks
from brain.redaction import redact_json
from brain.renumbering import renumber
from connectors.slack.events import Change, change_in
from connectors.slack.messages import SPOKEN, is_own
from connectors.slack.refs import ref_of, thread_of
from connectors.slack.workspace import SLACKBOT, Record, is_member

_EMOJI = {
    "white_check_mark": Verb.PROMOTE,
    "heavy_check_mark": Verb.PROMOTE,
    "+1": Verb.PROMOTE,
    "thumbsup": Verb.PROMOTE,
    "x": Verb.REJECT,
    "double_vertical_bar": Verb.HOLD,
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
            asks.store(bot.brain.db, Ask(event_id, Verb.HOME, event["user"], Surface.HOME))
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
        wanted = messages.connected(tx, event["channel"]) or (not posted and chat.is_cited(tx, ref))
    if wanted and _is_news(change):
        payload = redact_json(slim_event(event))
        with bot.brain.db.write() as tx:
            jobs.enqueue(tx, kinds.MESSAGE, event_id, payload, once=True)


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
    verb = Verb.HELP if text.lower().rstrip("?!.") in ("", "help", "hi", "hello") else Verb.RECALL
    if saving := _REMEMBER.fullmatch(text):
        verb, text = Verb.REMEMBER, saving[1]
    if message.get("attachments") and verb is not Verb.RECALL:
        verb, message["text"] = Verb.SAVE_MESSAGE, text if saving else ""
    ask = Ask(
        ref_of(event["channel"], event["ts"]),
        verb,
        event["user"],
        Surface.MESSAGE,
        event["channel"],
        thread_of(event),
        text=text,
        args={"message": message, "direct": direct},
    )
    asks.store(bot.brain.db, ask, kinds.TRANSCRIPT if direct and event.get("files") else kinds.ASK)


def _reaction(bot: Bot, event_id: str, event: Record) -> None:
    channel, ts, person_id = event["item"].get("channel"), event["item"].get("ts"), event["user"]
    emoji, added = event["reaction"].partition("::")[0], event["type"] == "reaction_added"
    verb = Verb.SAVE_MESSAGE if emoji == "brain" else _EMOJI.get(emoji)
    if not added:
        verb = Verb.TAKE_BACK if verb is Verb.PROMOTE else None
    if verb is None or not ts:
        return
    with bot.brain.db.read() as tx:
        ours = cards.unrecorded(tx, channel) or cards.at(tx, channel, ts)
    if not ours and verb is not Verb.SAVE_MESSAGE:
        return
    args = {"ts": ts, "emoji": emoji, "event_ts": event["event_ts"]}
    payload = asks.payload(
        bot.brain.db, Ask(event_id, verb, person_id, Surface.REACTION, channel, args=args)
    )
    mark = reaction_mark(channel, ts, person_id, emoji)
    with bot.brain.db.write() as tx:
        latest = max(marks.get(tx, mark) or "0", event["event_ts"], key=float)
        marks.put(tx, mark, latest, _REDELIVERY)
        jobs.enqueue(tx, kinds.ASK, event_id, payload, once=True)


def _membership(bot: Bot, event_id: str, event: Record) -> None:
    channel, person_id = event["channel"], event["user"]
    with bot.brain.db.write() as tx:
        if person_id != bot.directory.identity.user_id:
            bot.outdate(tx, event_id, channel, person_id)
            jobs.enqueue(tx, kinds.RECHECK_PERSON, person_id)
        else:
            bot.outdate(tx, event_id)  # Slack lists only the private channels that the bot is in.
            if event["type"] == "member_joined_channel":
                invitation = {"channel": channel, "inviter": event.get("inviter")}
                jobs.enqueue(tx, kinds.INVITED, event_id, invitation, once=True)
        jobs.enqueue(tx, kinds.RECHECK_CHANNEL, channel)


def _user(bot: Bot, event_id: str, user: Record) -> None:
    """This also fires for every new status, so only a change of role sets off a survey."""
    member, mark = is_member(user, bot.directory.identity), f"no member:{user['id']}"
    with bot.brain.db.write() as tx:
        bot.outdate(tx, event_id, user["id"])
        if member:
            marks.remove(tx, mark)
        elif not marks.get(tx, mark):
            marks.put(tx, mark, True)
            jobs.enqueue(tx, kinds.SURVEY, "now")  # A new guest may be in any channel.


def _channel(bot: Bot, event_id: str, event: Record) -> None:
    named = event.get("channel") or event["old_channel_id"]
    channel = named if isinstance(named, str) else named["id"]
    with bot.brain.db.write() as tx:
        bot.outdate(tx, event_id)
        if event["type"].endswith(("_deleted", "_id_changed")):
            privacy.vanished(tx, channel)
        if new_id := event.get("new_channel_id"):
            renumber(tx, channel, new_id)
            if prompting.is_muted(tx, channel):
                prompting.mute(tx, new_id, True)
        jobs.enqueue(tx, kinds.RECHECK_CHANNEL, new_id or channel)
