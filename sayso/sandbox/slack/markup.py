"""What Slack makes of a message's content: its words, its pings and the links it fetches."""

import html
import re
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_MENTION = re.compile(r"<(@\w+|!(?:here|channel|everyone|subteam\^\w+))(?:\|[^<>]*)?>")
_BARE_MENTION = re.compile(r"(?<![\w<])@\w[\w.-]*")
_URL = re.compile(r"https?://[^\s<>|]+")


def nodes(tree: object) -> Iterator[Json]:
    """Every object in a JSON tree, in reading order."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for child in tree:
            yield from nodes(child)


def texts(tree: object) -> list[str]:
    """Every piece of text in some blocks."""
    return [node["text"] for node in nodes(tree) if isinstance(node.get("text"), str)]


def pings(content: Json) -> list[str]:
    """Whom an app's message mentions, as `@U…`, `!here` or a bare `@name` that Slack would link."""
    found = []
    for text, links_names in _parsed_texts(content):
        found += _MENTION.findall(text)
        found += _BARE_MENTION.findall(text) if links_names else []
    for node in nodes(content.get("blocks")):
        if node.get("type") == "user":
            found.append(f"@{node['user_id']}")
        elif node.get("type") == "broadcast":
            found.append(f"!{node['range']}")
    return list(dict.fromkeys(found))


def unfurls(content: Json) -> list[str]:
    """The links in an app's message that Slack would fetch. It takes both flags to stop it."""
    if content.get("unfurl_links") is False and content.get("unfurl_media") is False:
        return []
    found = [url for text, _ in _parsed_texts(content) for url in _URL.findall(text)]
    found += [node["url"] for node in nodes(content.get("blocks")) if node.get("type") == "link"]
    return list(dict.fromkeys(found))


def _parsed_texts(content: Json) -> Iterator[tuple[str, bool]]:
    """Each text that Slack parses, and whether it also links bare names there."""
    yield content.get("text") or "", bool(content.get("link_names"))
    for node in nodes([content.get("blocks"), content.get("attachments")]):
        if node.get("type") in ("mrkdwn", "markdown"):
            yield node["text"], not node.get("verbatim")


def typed(text: str) -> Json:
    """A person's mrkdwn as Slack stores it: beside a `rich_text` copy (here without styles)."""
    elements, position = [], 0
    for token in _TOKEN.finditer(text):
        elements += [*_plain(text[position : token.start()]), _element(token[1], token[2])]
        position = token.end()
    elements += _plain(text[position:])
    section = {"type": "rich_text_section", "elements": elements}
    block = {"type": "rich_text", "block_id": "typed", "elements": [section]}
    return {"text": text, "blocks": [block] if text else []}


def _plain(text: str) -> list[Json]:
    return [{"type": "text", "text": html.unescape(text)}] if text else []


def _element(target: str, label: str | None) -> Json:
    match target[0]:
        case "@":
            return {"type": "user", "user_id": target[1:]}
        case "#":
            return {"type": "channel", "channel_id": target[1:]}
        case "!":
            return {"type": "broadcast", "range": target[1:]}
    return {"type": "link", "url": target} | ({"text": label} if label else {})
