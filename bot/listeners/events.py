"""Events. Nothing here calls Slack, and nothing is kept of a channel that is not connected."""

import re

from bot import intents, job_kinds, requests
from bot.context import Bot
from bot.intents import EMOJI, SAVE_EMOJI, Intent
from bot.listeners.payloads import slim, slim_event
from bot.listeners.phrases import to_brief_on, to_forget, to_remember
from bot.requests import Request, Surface
from brain import workspace
from brain.cards import reactions
from brain.cards.reactions import Reaction
from brain.evidence import channels
from brain.jobs import queue
from brain.redaction import redact_json
from connectors.slack.events import Change, change_in
from connectors.slack.messages import SPOKEN, is_own
from connectors.slack.refs import ref_of, thread_of
from connectors.slack.workspace import SLACK_ITSELF, Record, is_member

_CHANNEL_EVENTS = re.compile(
    r"(?:channel|group)_(?:rename|left|deleted|shared|unshared|id_changed)"
)


def on_event(bot: Bot, body: Record) -> None:
    event, event_id = body["event"], body["event_id"]
    event = {"event_ts": event.get("ts") or str(body.get("event_time", 0)), **event}
    match event["type"]:
        case "group_archive" | "group_unarchive" as change:
            archived = change == "group_archive"
            workspace.record_archiving(bot.brain, event_id, event["channel"], archived=archived)
        case "message":
            _message(bot, event_id, event)
        case "app_mention":
            _addressed(bot, event, direct=False)
        case "reaction_added" | "reaction_removed":
            _reaction(bot, event_id, event)
        case "app_home_opened" if event.get("tab") == "home":
            request = Request(event_id, intents.ShowHome(), event["user"], Surface.HOME)
            requests.store(bot.brain, request)
        case "app_home_opened" if event.get("tab") == "messages":
            queue.submit(bot.brain.db, job_kinds.SUGGEST_PROMPTS, event["user"], None)
        case "member_joined_channel" | "member_left_channel":
            _membership(bot, event_id, event)
        case "user_change":
            _profile(bot, event_id, event["user"])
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
    status = channels.message_status(bot.brain, event["channel"], change.ts)
    wanted = status.stored or (status.cited and not posted)
    if wanted and _is_news(change):
        payload = redact_json(slim_event(event))
        queue.submit(bot.brain.db, job_kinds.MESSAGE, event_id, payload, once=True)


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
    if event.get("bot_id") or event.get("user") in (None, *SLACK_ITSELF):
        return
    message = slim(event)
    text = message["text"] = _mention(bot).sub("", message.get("text", "")).strip()
    greeting = text.lower().rstrip("?!.") in ("", "help", "hi", "hello")
    intent: Intent = intents.Help() if greeting else intents.Recall()
    words = to_remember(text)
    if saving := words is not None:
        intent, text = intents.Remember(), words or ""
    elif subject := to_brief_on(text):
        intent, text = intents.ShowBrief(), subject
    elif unwanted := to_forget(text):
        intent, text = intents.Forget(), unwanted
    if message.get("attachments") and (greeting or saving):
        intent, message["text"] = intents.SaveMessage(), text if saving else ""
    request = Request(
        ref_of(event["channel"], event["ts"]),
        intent,
        event["user"],
        Surface.MESSAGE,
        event["channel"],
        thread_of(event),
        text=text,
        message=message,
        direct=direct,
    )
    kind = job_kinds.TRANSCRIPT if direct and event.get("files") else job_kinds.REQUEST
    requests.store(bot.brain, request, kind)


def _reaction(bot: Bot, event_id: str, event: Record) -> None:
    item, emoji = event["item"], event["reaction"].partition("::")[0]
    if not item.get("ts"):
        return
    reaction = Reaction(item["channel"], item["ts"], event["user"], emoji, event["event_ts"])
    intent = _intent_of(reaction, added=event["type"] == "reaction_added")
    if intent is None:
        return
    if emoji == SAVE_EMOJI or reactions.may_be_on_card(bot.brain, reaction):
        request = Request(event_id, intent, reaction.person_id, Surface.REACTION, reaction.channel)
        payload = requests.payload(bot.brain, request)
        reactions.record(bot.brain, reaction, job_kinds.REQUEST, event_id, payload)


def _intent_of(reaction: Reaction, *, added: bool) -> Intent | None:
    choice, which = EMOJI.get(reaction.emoji), (reaction.ts, reaction.emoji, reaction.event_ts)
    if reaction.emoji == SAVE_EMOJI:
        return intents.SaveByReaction(*which) if added else intents.TakeBackSave(*which)
    if choice is None:
        return None
    return intents.React(*which, choice) if added else intents.TakeBack(*which, choice)


def _membership(bot: Bot, event_id: str, event: Record) -> None:
    channel, person_id = event["channel"], event["user"]
    joined = event["type"] == "member_joined_channel"
    if person_id == bot.directory.identity.user_id:
        inviter = event.get("inviter")
        workspace.record_own_membership(
            bot.brain, event_id, channel, joined=joined, inviter=inviter
        )
    else:
        workspace.record_membership(bot.brain, event_id, channel, person_id, joined=joined)
    bot.refresh_directory()


def _profile(bot: Bot, event_id: str, user: Record) -> None:
    member = is_member(user, bot.directory.identity)
    workspace.record_profile(bot.brain, event_id, user["id"], member=member)
    bot.refresh_directory()


def _channel(bot: Bot, event_id: str, event: Record) -> None:
    named = event.get("channel") or event["old_channel_id"]
    channel = named if isinstance(named, str) else named["id"]
    gone, new_id = event["type"].endswith(("_deleted", "_id_changed")), event.get("new_channel_id")
    workspace.record_channel_change(bot.brain, event_id, channel, gone=gone, new_id=new_id)
    bot.refresh_directory()
