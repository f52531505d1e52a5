"""Commands, clicks, shortcuts and modals: what Slack sends, and what it does with the ack."""

from collections.abc import Mapping
from uuid import uuid4

from sayso.sandbox.slack import writing
from sayso.sandbox.slack.delivery import Delivery
from sayso.sandbox.slack.markup import Json, nodes, texts
from sayso.sandbox.slack.model import Channel, Message, SlackError, Surface, View
from sayso.sandbox.slack.socket_mode import APP_ID
from sayso.sandbox.slack.workspace import SLACKBOT, Grant, Workspace

_RESPONSE_URL_SECONDS = 30 * 60
Answers = Mapping[str, str | list[str]]


def command(space: Workspace, user: str, channel: Channel, line: str) -> Delivery:
    """Run a slash command. Its payload names no thread, because commands do not work in one."""
    name, text, *_ = *line.split(maxsplit=1), ""
    _check_offered(space, user, "slash_commands", "command", name)
    grant = _grant(space, user, channel)
    payload = {
        "command": name,
        "text": text,
        "user_id": user,
        "user_name": space.users[user].get("name", ""),
        "channel_id": channel.id,
        "channel_name": "privategroup" if channel.kind == "group" else channel.name,
        "team_id": space.team_id,
        "team_domain": "sayso-sandbox",
        "api_app_id": APP_ID,
        "is_enterprise_install": "false",
        "trigger_id": _trigger(space, user),
        "response_url": _response_url(space, grant),
    }
    delivery = space.courier.send(Delivery("slash_commands", payload))
    with space.lock:
        if not delivery.acked:
            notice = {"user": SLACKBOT, "text": f"{name} failed with the error operation_timeout"}
            space.whisper(channel, user, notice)
        if delivery.response.get("response_type") == "in_channel":
            space.post(channel, {"user": user, "text": line})
        if delivery.response.get("text") or delivery.response.get("blocks"):
            writing.respond(space, grant, delivery.response)
    return delivery


def click(space: Workspace, user: str, surface: Surface, action: Json) -> Delivery:
    """Use a control. Slack leaves an ephemeral message out of the payload, having never kept it."""
    fields: Json = {"actions": [action | {"action_ts": space.new_ts()}], "state": {"values": {}}}
    if isinstance(surface, Message):
        fields |= _about(space, surface, _grant(space, user, surface.channel, surface))
        fields["container"] = {
            "type": "message",
            "message_ts": surface.ts,
            "channel_id": surface.channel.id,
            "is_ephemeral": bool(surface.only_for),
        } | ({"thread_ts": surface.parent_ts} if surface.parent_ts else {})
    else:
        fields |= {
            "view": surface.data,
            "container": {"type": "view", "view_id": surface.data["id"]},
        }
    return _interact(space, user, "block_actions", fields)


def shortcut(space: Workspace, user: str, message: Message, callback_id: str) -> Delivery:
    """Run a message shortcut."""
    _check_offered(space, user, "shortcuts", "callback_id", callback_id)
    if message.only_for:
        raise SlackError("message_not_found")
    fields = {"callback_id": callback_id, "message_ts": message.ts, "action_ts": space.new_ts()}
    about = _about(space, message, _grant(space, user, message.channel))
    return _interact(space, user, "message_action", fields | about)


def submit(space: Workspace, user: str, answers: Answers) -> Delivery:
    """Submit the open modal, which then closes unless the app's ack says otherwise."""
    stack = space.modals[user]
    view = stack[-1]
    if "submit" not in view.data:
        raise LookupError(f"The modal cannot be submitted. It says: {view.words}")
    filled = view.data | {"state": {"values": _state(view, answers)}}
    delivery = _interact(space, user, "view_submission", {"view": filled, "response_urls": []})
    response = delivery.response
    with space.lock:
        view.errors = response.get("errors", {})
        match response.get("response_action"):
            case "update":
                writing.update_view(space, {"view_id": view.data["id"], "view": response["view"]})
            case "push":
                stack.append(View(writing.view_data(space, response["view"], "modal")))
            case "clear":
                stack.clear()
            case None if delivery.acked and view in stack:
                stack.remove(view)
    return delivery


def close_modal(space: Workspace, user: str) -> None:
    """Cancel the open modal. The app hears of it only if it asked to."""
    view = space.modals[user].pop()
    if view.data.get("notify_on_close"):
        _interact(space, user, "view_closed", {"view": view.data, "is_cleared": False})


def _check_offered(space: Workspace, user: str, feature: str, key: str, name: str) -> None:
    """Outsiders are offered no command or shortcut, and nobody one that the manifest lacks."""
    space.require("commands")
    if space.users[user]["team_id"] != space.team_id:
        raise SlackError("not_offered_to_outsiders")
    if space.features is not None and name not in [f[key] for f in space.features.get(feature, [])]:
        raise SlackError("not_in_the_manifest")


def _interact(space: Workspace, user: str, kind: str, fields: Json) -> Delivery:
    name, team = space.users[user].get("name", ""), space.users[user]["team_id"]
    payload = {
        "type": kind,
        "team": {"id": space.team_id, "domain": "sayso-sandbox"},
        "user": {"id": user, "username": name, "name": name, "team_id": team},
        "api_app_id": APP_ID,
        "enterprise": None,
        "is_enterprise_install": False,
        "trigger_id": _trigger(space, user),
    }
    return space.courier.send(Delivery("interactive", payload | fields))


def _about(space: Workspace, message: Message, grant: Grant) -> Json:
    channel = {"id": message.channel.id, "name": message.channel.name}
    stored = {} if message.only_for else {"message": message.wire()}
    return {"channel": channel, "response_url": _response_url(space, grant), **stored}


def _grant(space: Workspace, user: str, channel: Channel, message: Message | None = None) -> Grant:
    return Grant(user, space.clock() + _RESPONSE_URL_SECONDS, channel, message)


def _response_url(space: Workspace, grant: Grant) -> str:
    key = uuid4().hex
    space.response_urls[key] = grant
    return f"{space.url}/respond/{key}"


def _trigger(space: Workspace, user: str) -> str:
    key = uuid4().hex
    space.triggers[key] = Grant(user, space.clock() + space.courier.ack_timeout)
    return key


def _state(view: View, answers: Answers) -> Json:
    """Each input's value: the answer under its label or one of its ids, or its initial one."""
    state, unused = {}, dict(answers)
    for block in view.blocks:
        if block["type"] != "input":
            continue
        element = block["element"]
        names = (block["block_id"], element["action_id"], block["label"]["text"])
        key, value = _value(element, next((unused.pop(n) for n in names if n in unused), None))
        if not value and not block.get("optional"):
            raise SlackError("required_field_is_empty", field=block["label"]["text"])
        state[block["block_id"]] = {element["action_id"]: {"type": element["type"], key: value}}
    if unused:
        raise LookupError(f"The modal has no input called {list(unused)}")
    return state


def _value(element: Json, answer: str | list[str] | None) -> tuple[str, object]:
    kind = element["type"]
    if kind == "plain_text_input":
        return "value", element.get("initial_value") if answer is None else answer or None
    if kind in ("static_select", "radio_buttons"):
        chosen = _option(element, str(answer)) if answer else None
        return "selected_option", element.get("initial_option") if answer is None else chosen
    if kind in ("multi_static_select", "checkboxes"):
        several = [_option(element, name) for name in answer or []]
        return "selected_options", element.get("initial_options", []) if answer is None else several
    what = kind.removesuffix("s_select").removesuffix("picker")  # user, conversation, date…
    return f"selected_{what}", element.get(f"initial_{what}") if answer is None else answer or None


def _option(element: Json, name: str) -> Json:
    for option in nodes([element.get("options"), element.get("option_groups")]):
        if "value" in option and name in (option["value"], *texts(option["text"])):
            return option
    raise LookupError(f"No option {name!r} in {element['action_id']}")
