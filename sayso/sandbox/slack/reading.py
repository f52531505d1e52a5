"""Web API methods that read. Each takes the workspace and the call's arguments."""

from base64 import b64decode, b64encode
from bisect import bisect_left, bisect_right
from typing import TypeVar

from sayso.sandbox.slack.markup import Json
from sayso.sandbox.slack.model import SITE, Channel, Message, SlackError, by_time, micros
from sayso.sandbox.slack.workspace import BOT_ID, BOT_USER, FAMILY, Workspace

T = TypeVar("T")
_TYPES = {"public_channel": "channel", "private_channel": "group", "im": "im", "mpim": "mpim"}


def auth_test(space: Workspace, args: Json) -> Json:
    ids = {"team_id": space.team_id, "user_id": BOT_USER, "bot_id": BOT_ID}
    ids |= {"enterprise_id": space.enterprise_id} if space.enterprise_id else {}
    return {"url": SITE, "team": "Sandbox", "user": "sayso", "is_enterprise_install": False, **ids}


def history(space: Workspace, args: Json) -> Json:
    """Top-level messages, newest first. Given only `oldest`, paging starts from that end."""
    timeline = _readable(space, args).timeline
    start, end = _window(space, timeline, args)
    size, cursor = _limit(space, args, 100, 999), _cursor(args)
    if args.get("oldest") not in (None, "", "0") and not args.get("latest"):
        start = max(start, bisect_left(timeline, cursor or 0, key=by_time))
        page = timeline[start : min(start + size, end)]
        following = timeline[start + size] if start + size < end else None
    else:
        end = end if cursor is None else min(end, bisect_right(timeline, cursor, key=by_time))
        page = timeline[max(start, end - size) : end]
        following = timeline[end - size - 1] if end - size > start else None
    limited = {"is_limited": True} if space.visible_since else {}
    return _messages(page[::-1], following, args) | limited


def replies(space: Workspace, args: Json) -> Json:
    """A thread, with its parent leading every page. A reply's `ts` gives that reply alone."""
    parent = _readable(space, args).messages.get(args.get("ts", ""))
    if parent is None or parent.micros < micros(space.visible_since or "0"):
        raise SlackError("thread_not_found")
    start, end = _window(space, parent.replies, args)
    start = max(start, bisect_left(parent.replies, _cursor(args) or 0, key=by_time))
    stop = min(start + _limit(space, args, 1000, 1000), end)
    following = parent.replies[stop] if stop < end else None
    return _messages([parent, *parent.replies[start:stop]], following, args)


def channel_info(space: Workspace, args: Json) -> Json:
    channel = _described(space, args)
    counted = {"num_members": len(channel.members)} if flag(args, "include_num_members") else {}
    return {"channel": channel.wire(BOT_USER) | counted}


def channel_members(space: Workspace, args: Json) -> Json:
    members, more = _page(space, _described(space, args).members, args)
    return {"members": members, **more}


def channel_list(space: Workspace, args: Json) -> Json:
    known = [c for c in space.channels.values() if not c.private or BOT_USER in c.members]
    listed = _channels(space, known, args)
    for each in listed["channels"]:
        each["num_members"] = len(space.channels[each["id"]].members)
    return listed


def user_channels(space: Workspace, args: Json) -> Json:
    """A person's conversations; the private ones only where the bot is too."""
    user = _user(space, args.get("user") or BOT_USER)["id"]
    theirs = [c for c in space.channels.values() if user in c.members]
    return _channels(space, [c for c in theirs if not c.private or BOT_USER in c.members], args)


def user_info(space: Workspace, args: Json) -> Json:
    if args.get("user") in space.invisible:
        raise SlackError("user_not_visible")
    return {"user": _user(space, args.get("user", ""))}


def user_list(space: Workspace, args: Json) -> Json:
    """The workspace's own people: outsiders are known only to `users.info`."""
    ours = [id for id, user in space.users.items() if user["team_id"] == space.team_id]
    ours = [id for id in ours if id not in space.invisible]
    if len(ours) > 1000 and not args.get("limit"):
        raise SlackError("limit_required")
    ids, more = _page(space, ours, args, default=1000)
    return {"members": [_user(space, id) for id in ids], **more}


def permalink(space: Workspace, args: Json) -> Json:
    channel = space.visible(args.get("channel"))
    return {"channel": channel.id, "permalink": find(channel, args.get("message_ts")).permalink}


def file_info(space: Workspace, args: Json) -> Json:
    if args.get("file") not in space.files:
        raise SlackError("file_not_found")
    return {"file": space.files[args["file"]][0]}


def find(channel: Channel, ts: str | None) -> Message:
    """A stored message; an ephemeral one is never found."""
    if ts not in channel.messages:
        raise SlackError("message_not_found")
    return channel.messages[ts]


def flag(args: Json, name: str) -> bool:
    """A boolean argument, sent as JSON or in a form."""
    return args.get(name) in (True, "1", "true")


def _readable(space: Workspace, args: Json) -> Channel:
    space.require(f"{FAMILY[space.visible(args.get('channel')).kind]}:history")
    return space.joined(args["channel"])


def _described(space: Workspace, args: Json) -> Channel:
    channel = space.visible(args.get("channel"))
    space.require(f"{FAMILY[channel.kind]}:read")
    return channel


def _user(space: Workspace, user_id: str) -> Json:
    if user_id not in space.users:
        raise SlackError("user_not_found")
    user = space.users[user_id]
    if "users:read.email" in space.scopes:
        return user
    return user | {"profile": {k: v for k, v in user.get("profile", {}).items() if k != "email"}}


def _channels(space: Workspace, channels: list[Channel], args: Json) -> Json:
    types = (args.get("types") or "public_channel").split(",")
    if not set(types) <= set(_TYPES):
        raise SlackError("invalid_types")
    kinds = [_TYPES[name] for name in types]
    for kind in kinds:
        space.require(f"{FAMILY[kind]}:read")
    page, more = _page(space, [channel for channel in channels if channel.kind in kinds], args)
    # Slack filters after paging, so even an empty page may have another after it.
    kept = [c for c in page if not (c.archived and flag(args, "exclude_archived"))]
    return {"channels": [channel.wire(BOT_USER) for channel in kept], **more}


def _window(space: Workspace, messages: list[Message], args: Json) -> tuple[int, int]:
    """The slice of `messages` between `oldest` and `latest`."""
    slack = 0 if flag(args, "inclusive") else 1
    oldest = max(_bound(args, "oldest") + slack, micros(space.visible_since or "0"))
    start = bisect_left(messages, oldest, key=by_time)
    if latest := _bound(args, "latest"):
        return start, bisect_right(messages, latest - slack, key=by_time)
    return start, len(messages)


def _bound(args: Json, name: str) -> int:
    try:
        return micros(args.get(name) or "0")
    except (ArithmeticError, ValueError):
        raise SlackError(f"invalid_ts_{name}") from None


def _messages(page: list[Message], following: Message | None, args: Json) -> Json:
    messages = [message.wire(flag(args, "include_all_metadata")) for message in page]
    more = _next(following.micros) if following else {}
    return {"messages": messages, "has_more": bool(following), **more}


def _page(space: Workspace, items: list[T], args: Json, default: int = 100) -> tuple[list[T], Json]:
    start = _cursor(args) or 0
    end = start + _limit(space, args, default, 999)
    last = {"response_metadata": {"next_cursor": ""}}
    return items[start:end], _next(end) if end < len(items) else last


def _limit(space: Workspace, args: Json, default: int, most: int) -> int:
    limit = str(args.get("limit") or 0)
    if not limit.isdecimal():
        raise SlackError("invalid_limit")
    return min(int(limit) or default, most, space.page_size)


def _next(position: int) -> Json:
    return {"response_metadata": {"next_cursor": b64encode(b"next:%d" % position).decode()}}


def _cursor(args: Json) -> int | None:
    if not args.get("cursor"):
        return None
    try:
        return int(b64decode(args["cursor"], validate=True).removeprefix(b"next:"))
    except ValueError:
        raise SlackError("invalid_cursor") from None
