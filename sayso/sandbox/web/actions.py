"""What a visitor does on the page, done as a person in the sandbox."""

import html
import re

from sayso.sandbox.slack import Message, Person, SlackError, SlackSandbox
from sayso.sandbox.slack.markup import Json
from sayso.sandbox.slack.model import Surface
from sayso.sandbox.slack.writing import TEXT_CUT

_LINKABLE = re.compile(r"https?://[^\s<>|]*[^\s<>|.,;:!?)]|(?<!\w)[@#][\w.-]*\w|[&<>]")


def act(slack: SlackSandbox, action: Json) -> None:
    """Carry out `action["do"]` as the person named by `action["as"]`."""
    person = slack.person(action["as"])
    match action["do"]:
        case "type":
            _type(slack, person, action)
        case "react":
            message, name = _message(slack, person, action), action["name"]
            had = person.id in message.reactions.get(name, [])
            (person.unreact if had else person.react)(message, name)
        case "click":
            surface = _surface(slack, person, action)
            person.click(surface, _control(surface, action))
        case "shortcut":
            person.shortcut(_message(slack, person, action), action["callback_id"])
        case "submit":
            person.submit(action["answers"])
        case "close":
            person.close_modal()
        case "home":
            person.open_home()
        case _:
            raise LookupError("There is no such action.")


def _type(slack: SlackSandbox, person: Person, action: Json) -> None:
    if len(action["text"]) > TEXT_CUT:
        raise SlackError("msg_too_long")
    text = _LINKABLE.sub(lambda found: _encoded(slack, person, found[0]), action["text"])
    channel = slack.channel(action["channel"])
    if re.match(r"/[\w-]+(\s|$)", text):
        if "ts" in action:
            raise SlackError("commands_do_not_work_in_threads")
        person.command(channel, text)
    else:
        where = _message(slack, person, action) if "ts" in action else channel
        if person.can_read(channel):
            person.join(channel)  # Slack has people join a channel before they write in it
        person.say(where, text)


def _encoded(slack: SlackSandbox, person: Person, typed: str) -> str:
    """A link, name or special character as Slack's composer would send it."""
    if typed.startswith("http"):
        return f"<{html.escape(typed, quote=False)}>"
    if typed[0] == "@":
        for other in (slack.bot, *slack.people):
            if other.data["name"] == typed[1:].lower():
                return f"<@{other.id}>"
    if typed[0] == "#":
        for channel in list(slack.workspace.channels.values()):
            if channel.name == typed[1:] and person.can_read(channel):
                return f"<#{channel.id}|{'' if channel.private else channel.name}>"
    return html.escape(typed, quote=False)


def _message(slack: SlackSandbox, person: Person, action: Json) -> Message:
    channel = slack.channel(action["channel"])
    if not person.can_read(channel):
        raise SlackError("not_in_channel")
    asides = {message.ts: message for message in person.ephemerals(channel)}
    return asides.get(action["ts"]) or channel.messages[action["ts"]]


def _surface(slack: SlackSandbox, person: Person, action: Json) -> Surface:
    if "ts" in action:
        return _message(slack, person, action)
    views = {view.data["id"]: view for view in (person.home, person.modal) if view}
    return views[action["view"]]


def _control(surface: Surface, action: Json) -> Json:
    wanted = (action["block_id"], action["action_id"], action.get("value"))
    for control in surface.controls:
        value = control.get("selected_option", control).get("value")
        if (control["block_id"], control["action_id"], value) == wanted:
            return control
    raise LookupError("The control has gone.")
