"""Slack's mrkdwn as the text a person would read."""

import re

from connectors.slack.workspace import Workspace, name_of

_TOKEN_OR_ESCAPE = re.compile(r"<((?:[@#!]|[a-zA-Z][\w+.-]{0,30}:)[^<>]*)>|&(amp|lt|gt);")
_ESCAPES = {"amp": "&", "lt": "<", "gt": ">"}
_MENTION_AND_NAME = re.compile(r"(<@(\w+)(?:\|[^<>]*)?>)( [^<\n]{1,60})")
_FILE_TOKEN = re.compile(r"[?&]t=xox[\w%-]*")


def plain_text(mrkdwn: str, workspace: Workspace | None = None) -> str:
    """Turn mentions into names and links into `label (url)`, and undo Slack's escapes.

    Emphasis marks and `:emoji:` stay as typed: dropping `~` would revive struck-out words.
    The result is unescaped, so escape it again before sending it to Slack.
    """

    def readable(found: re.Match[str]) -> str:
        if found[2]:
            return _ESCAPES[found[2]]
        target, _, label = plain_text(found[1]).partition("|")
        return _token(target, label, workspace)

    if workspace:
        mrkdwn = _MENTION_AND_NAME.sub(lambda found: _once(found, workspace), mrkdwn)
    return _FILE_TOKEN.sub("", _TOKEN_OR_ESCAPE.sub(readable, mrkdwn))


def escape(text: str) -> str:
    """The mrkdwn that `plain_text` reads back as `text`."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _once(found: re.Match[str], workspace: Workspace) -> str:
    """Typing "@Tom Weller" can link just "@Tom", and a mention is written out in full."""
    surname = (name_of(workspace.user(found[2])) or "").partition(" ")[2]
    return found[1] + re.sub(rf"^ {re.escape(surname)}\b", "", found[3]) if surname else found[0]


def _token(target: str, label: str, workspace: Workspace | None) -> str:
    sigil, name = target[:1], target[1:]
    if sigil == "@":
        known = name_of(workspace.user(name)) if workspace else None
        return f"@{known or label or name}"
    if sigil == "#":
        return f"#{label or (workspace and workspace.channel_name(name)) or 'private-channel'}"
    if sigil == "!":
        return _special(name, label)
    if not label:
        return target.removeprefix("mailto:")
    # Slack links a typed address by itself, and keeps what was typed as the label.
    typed = label in (target, target.partition(":")[2].removeprefix("//"))
    return label if typed else f"{label} ({target})"


def _special(name: str, label: str) -> str:
    kind = name.partition("^")[0]
    if kind == "date":
        return label or "a date"
    return "@" + (label.removeprefix("@") or ("group" if kind == "subteam" else kind))
