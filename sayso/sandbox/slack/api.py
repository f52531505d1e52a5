"""Slack's HTTP face: the Web API with its tokens and scopes, response URLs and file downloads."""

from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl

from sayso.sandbox.server import Reply, Request
from sayso.sandbox.slack import agent, reading, writing
from sayso.sandbox.slack.markup import Json
from sayso.sandbox.slack.model import SlackError
from sayso.sandbox.slack.workspace import Workspace

BOT_TOKEN = "xoxb-sandbox"
APP_TOKEN = "xapp-sandbox"
_SIGN_IN = Reply(
    200, b"<!DOCTYPE html><title>Sign in | Slack</title>", {"Content-Type": "text/html"}
)

# Each method and its scope. A method whose scope depends on the conversation checks it itself.
_METHODS: dict[str, tuple[Callable[[Workspace, Json], Json], str | None]] = {
    "apps.connections.open": (lambda space, _: {"url": space.courier.sockets.url}, None),
    "agents.sessions.setStatus": (agent.set_status, "chat:write"),
    "assistant.threads.setSuggestedPrompts": (agent.set_suggested_prompts, "assistant:write"),
    "auth.test": (reading.auth_test, None),
    "blocks.validate": (writing.validate, None),
    "chat.delete": (writing.delete_message, "chat:write"),
    "chat.getPermalink": (reading.permalink, None),
    "chat.postEphemeral": (writing.post_ephemeral, "chat:write"),
    "chat.postMessage": (writing.post_message, "chat:write"),
    "chat.update": (writing.update_message, "chat:write"),
    "conversations.history": (reading.history, None),
    "conversations.info": (reading.channel_info, None),
    "conversations.join": (writing.join, "channels:join"),
    "conversations.list": (reading.channel_list, None),
    "conversations.members": (reading.channel_members, None),
    "conversations.open": (writing.open_dm, "im:write"),
    "conversations.replies": (reading.replies, None),
    "files.info": (reading.file_info, "files:read"),
    "reactions.add": (partial(writing.react, add=True), "reactions:write"),
    "reactions.remove": (partial(writing.react, add=False), "reactions:write"),
    "users.conversations": (reading.user_channels, None),
    "users.info": (reading.user_info, "users:read"),
    "users.list": (reading.user_list, "users:read"),
    "views.open": (writing.open_view, None),
    "views.publish": (writing.publish_view, None),
    "views.update": (writing.update_view, None),
}


def route(space: Workspace, request: Request) -> Reply:
    """Answer one request."""
    match request.path.split("/")[1:]:
        case ["api", method]:
            return _call(space, method, request)
        case ["respond", key]:
            return _respond(space, key, request)
        case ["files-pri", file_id, *_]:
            return _download(space, file_id, request)
        case ["files-signed", file_id] if file_id in space.files:
            return _content(space, file_id)
    return Reply(404, b"Not found")


def _call(space: Workspace, method: str, request: Request) -> Reply:
    try:
        if method not in _METHODS:
            raise SlackError("unknown_method")
        args = _arguments(request)
        _authenticate(space, method, _bearer(request) or args.get("token"))
        function, scope = _METHODS[method]
        if scope:
            space.require(scope)
        body = {"ok": True, **function(space, args)}
    except SlackError as error:
        body = error.body
    return Reply(200, body, {"x-oauth-scopes": ",".join(sorted(space.scopes))})


def _authenticate(space: Workspace, method: str, token: str | None) -> None:
    if not token:
        raise SlackError("not_authed")
    if token not in (BOT_TOKEN, APP_TOKEN):
        raise SlackError("invalid_auth")
    if space.revoked:
        raise SlackError("token_revoked")
    if (token == APP_TOKEN) != (method == "apps.connections.open"):
        raise SlackError("not_allowed_token_type")


def _respond(space: Workspace, key: str, request: Request) -> Reply:
    try:
        writing.use_response_url(space, key, _arguments(request))
    except SlackError as error:
        return Reply(404 if str(error) in ("used_url", "expired_url") else 400, error.body)
    return Reply(200, {"ok": True})


def _download(space: Workspace, file_id: str, request: Request) -> Reply:
    """Without access, Slack answers 200 with its sign-in page."""
    allowed = _bearer(request) == BOT_TOKEN and "files:read" in space.scopes and not space.revoked
    if not allowed or file_id not in space.files:
        return _SIGN_IN
    if space.file_host:
        return Reply(302, b"", {"Location": f"{space.file_host}/files-signed/{file_id}"})
    return _content(space, file_id)


def _content(space: Workspace, file_id: str) -> Reply:
    record, content = space.files[file_id]
    return Reply(200, content, {"Content-Type": record["mimetype"]})


def _bearer(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


def _arguments(request: Request) -> Json:
    try:
        if "json" in request.headers.get("content-type", ""):
            return {**request.query, **request.json()}
        return {**request.query, **dict(parse_qsl(request.body.decode()))}
    except (ValueError, TypeError):
        raise SlackError("invalid_json") from None
