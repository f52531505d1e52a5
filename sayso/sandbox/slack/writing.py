"""Web API methods that change something, and the answers that an app gives to an interaction."""

import json
import re
from typing import Any

from sayso.sandbox.slack import markup
from sayso.sandbox.slack.blocks import checked_blocks, checked_view
from sayso.sandbox.slack.markup import Json
from sayso.sandbox.slack.model import Channel, Message, SlackError, View
from sayso.sandbox.slack.reading import find, flag
from sayso.sandbox.slack.socket_mode import APP_ID
from sayso.sandbox.slack.workspace import BOT_ID, BOT_USER, Grant, Workspace

TEXT_LIMIT = 4000  # an update is refused past this, and a post without blocks is split
TEXT_CUT = 40_000
RESPONSE_URL_USES = 5
_ALLOWED_IN_THREADS = {"restricted_action_thread_only_channel"}
_ALLOWED_AT_TOP = {"restricted_action_non_threadable_channel", "restricted_action_thread_locked"}
_AUTHOR = {"user": BOT_USER, "bot_id": BOT_ID, "app_id": APP_ID}


def post_message(space: Workspace, args: Json) -> Json:
    if args.get("channel") in space.users:
        args = args | {"channel": open_dm(space, {"users": args["channel"]})["channel"]["id"]}
    channel = _postable(space, args)
    message = _post(space, channel, args)
    return {"channel": channel.id, "ts": message.ts, "message": message.wire()}


def post_ephemeral(space: Workspace, args: Json) -> Json:
    channel = _postable(space, args)
    if args.get("user") not in channel.members:
        raise SlackError("user_not_in_channel")
    return {"message_ts": _whisper(space, channel, args["user"], args).ts}


def update_message(space: Workspace, args: Json) -> Json:
    message = _own(space, args, "cant_update_message")
    if len(args.get("text") or "") > TEXT_LIMIT:
        raise SlackError("msg_too_long")
    _replace(space, message, args)
    where = {"channel": message.channel.id, "ts": message.ts}
    return where | {"text": message.text, "message": message.wire()}


def delete_message(space: Workspace, args: Json) -> Json:
    message = _own(space, args, "cant_delete_message")
    space.delete(message)
    return {"channel": message.channel.id, "ts": message.ts}


def react(space: Workspace, args: Json, add: bool) -> Json:
    message = find(_writable(space, args), args.get("timestamp"))
    if not re.fullmatch(r"[\w+'-]+(::skin-tone-[2-6])?", args.get("name", "")):
        raise SlackError("invalid_name")
    space.react(message, BOT_USER, args["name"], add)
    return {}


def join(space: Workspace, args: Json) -> Json:
    channel = space.visible(args.get("channel"))
    if channel.private:
        raise SlackError("method_not_supported_for_channel_type")
    space.join(channel, BOT_USER)
    return {"channel": channel.wire(BOT_USER)}


def open_dm(space: Workspace, args: Json) -> Json:
    users = args.get("users", "").split(",")
    if not all(user in space.users for user in users):
        raise SlackError("user_not_found")
    if any(space.users[user].get("deleted") for user in users):
        raise SlackError("user_disabled")
    return {"channel": {"id": space.direct([BOT_USER, *users]).id}}


def open_view(space: Workspace, args: Json) -> Json:
    trigger = space.triggers.get(args.get("trigger_id", ""))
    if trigger is None:
        raise SlackError("invalid_trigger_id")
    if trigger.uses:
        raise SlackError("exchanged_trigger_id")
    if space.clock() > trigger.expires:
        raise SlackError("expired_trigger_id")
    view = View(view_data(space, _parsed(args, "view"), "modal"))
    trigger.uses += 1
    space.modals[trigger.user] = [view]
    return {"view": view.data}


def update_view(space: Workspace, args: Json) -> Json:
    views = [*space.homes.values(), *(view for stack in space.modals.values() for view in stack)]
    field, name = ("id", "view_id") if "view_id" in args else ("external_id", "external_id")
    view = next((view for view in views if view.data.get(field) == args.get(name, "")), None)
    if view is None:
        raise SlackError("not_found")
    return _refresh(space, view, args)


def publish_view(space: Workspace, args: Json) -> Json:
    user = args.get("user_id", "")
    if user not in space.users:
        raise SlackError("invalid_arguments")
    if user in space.homes:
        return _refresh(space, space.homes[user], args)
    space.homes[user] = View(view_data(space, _parsed(args, "view"), "home"))
    return {"view": space.homes[user].data}


def validate(space: Workspace, args: Json) -> Json:
    """Check blocks, a message or a view, and show none of it."""
    given = [name for name in ("blocks", "message", "view") if args.get(name)]
    if len(given) != 1:
        raise SlackError("invalid_arguments")
    [name], payload = given, _parsed(args, given[0])
    try:
        if name == "view":
            checked_view(payload, payload.get("type"))
        else:
            checked_blocks(payload.get("blocks") if name == "message" else payload)
    except SlackError as error:
        errors = [{"code": "failed_constraint", "message": str(error), "pointer": "/"}]
        raise SlackError(f"invalid_{name}", errors=errors) from None
    return {}


def view_data(space: Workspace, view: Any, kind: str) -> Json:
    """A checked view with the fields that Slack adds."""
    ids = {"id": space.new_id("V"), "team_id": space.team_id, "app_id": APP_ID, "bot_id": BOT_ID}
    blank = {"private_metadata": "", "callback_id": "", "state": {"values": {}}}
    return blank | checked_view(view, kind) | ids | {"hash": space.new_ts()}


def use_response_url(space: Workspace, key: str, args: Json) -> None:
    grant = space.response_urls.get(key)
    if grant is None or space.clock() > grant.expires:
        raise SlackError("expired_url")
    if grant.uses >= RESPONSE_URL_USES:
        raise SlackError("used_url")
    grant.uses += 1
    respond(space, grant, args)


def respond(space: Workspace, grant: Grant, args: Json) -> None:
    """Answer an action, even where the bot may not post. After a click, the default overwrites."""
    assert grant.channel
    original = grant.message
    if original and not original.only_for:
        find(grant.channel, original.ts)
    if original and args.get("delete_original"):
        space.delete(original)
        if not (args.get("text") or args.get("blocks")):
            return
    elif original and args.get("replace_original", True):
        _replace(space, original, args)
        return
    if args.get("response_type") == "in_channel":
        _post(space, grant.channel, args)
    else:
        # Slack is reported to show this in the channel, whatever thread it names.
        _whisper(space, grant.channel, grant.user, args | {"thread_ts": None})


def _refresh(space: Workspace, view: View, args: Json) -> Json:
    if args.get("hash") not in (None, view.data["hash"]):
        raise SlackError("hash_conflict")
    view.data = view_data(space, _parsed(args, "view"), view.data["type"]) | {"id": view.data["id"]}
    return {"view": view.data}


def _writable(space: Workspace, args: Json) -> Channel:
    if space.visible(args.get("channel")).archived:
        raise SlackError("is_archived")
    return space.joined(args["channel"])


def _postable(space: Workspace, args: Json) -> Channel:
    channel = _writable(space, args)
    allowed = _ALLOWED_IN_THREADS if args.get("thread_ts") else _ALLOWED_AT_TOP
    if channel.restriction and channel.restriction not in allowed:
        raise SlackError(channel.restriction)
    return channel


def _own(space: Workspace, args: Json, refusal: str) -> Message:
    message = find(_writable(space, args), args.get("ts"))
    if message.user != BOT_USER:
        raise SlackError(refusal)
    return message


def _post(space: Workspace, channel: Channel, args: Json) -> Message:
    data = _AUTHOR | _content(args) | _thread(args)
    if args.get("thread_ts") and flag(args, "reply_broadcast"):
        data["subtype"] = "thread_broadcast"
    text = data["text"]
    step = TEXT_CUT if "blocks" in data else TEXT_LIMIT
    for start in range(0, len(text) or 1, step):
        message = space.post(channel, data | {"text": text[start : start + step]})
    message.unfurl_flags = {
        name: flag(args, name) for name in ("unfurl_links", "unfurl_media") if name in args
    }
    _note_alerts(space, message, data, args)
    return message


def _whisper(space: Workspace, channel: Channel, user: str, args: Json) -> Message:
    return space.whisper(
        channel, user, _AUTHOR | _content(args | {"metadata": None}) | _thread(args)
    )


def _replace(space: Workspace, message: Message, args: Json) -> None:
    """Text without blocks removes the blocks; metadata stays unless it is replaced."""
    content = _content(args)
    kept = {key: value for key, value in message.data.items() if key != "blocks"}
    space.change(message, kept | content | {"edited": {"user": BOT_ID, "ts": space.new_ts()}})
    if not message.only_for:
        _note_alerts(space, message, content, args)


def _note_alerts(space: Workspace, message: Message, content: Json, args: Json) -> None:
    links_names = flag(args, "link_names") or args.get("parse") == "full"
    space.pings += markup.pings(content | {"link_names": links_names})
    space.unfurls += markup.unfurls(content | message.unfurl_flags)


def _thread(args: Json) -> Json:
    return {"thread_ts": args["thread_ts"]} if args.get("thread_ts") else {}


def _content(args: Json) -> Json:
    content: Json = {"text": (args.get("text") or "")[:TEXT_CUT]}
    if blocks := _parsed(args, "blocks"):
        content["blocks"] = checked_blocks(blocks)
    if attachments := _parsed(args, "attachments"):
        content["attachments"] = attachments
    if not any(content.values()):
        raise SlackError("no_text")
    if metadata := _parsed(args, "metadata"):
        if not isinstance(metadata, dict) or set(metadata) != {"event_type", "event_payload"}:
            raise SlackError("invalid_metadata_format")
        content["metadata"] = metadata
    return content


def _parsed(args: Json, name: str) -> Any:
    """A structured argument, which a form carries as a JSON string."""
    value = args.get(name)
    try:
        return json.loads(value) if value and isinstance(value, str) else value
    except ValueError:
        raise SlackError("invalid_arguments") from None
