"""Everything a message says, gathered from its text, blocks, attachments and files as mrkdwn."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from connectors.slack.mrkdwn import escape
from connectors.slack.workspace import Record

_INLINE = frozenset({"rich_text_section", "rich_text_quote", "rich_text_preformatted"})
_SILENT = frozenset({"actions", "button", "divider", "image", "input"})
_TOKENS = {
    "user": "<@{user_id}>",
    "channel": "<#{channel_id}>",
    "usergroup": "<!subteam^{usergroup_id}>",
    "broadcast": "<!{range}>",
    "emoji": ":{name}:",
}


@dataclass(slots=True)
class MessageContent:
    """A message's own words, the messages it forwards, and counts of what was left out."""

    words: str
    forwards: list[Record] = field(default_factory=list)
    omitted: Counter[str] = field(default_factory=Counter)


def content_of(message: Record) -> MessageContent:
    """Read a message's body. Link previews are left out: nobody here wrote them."""
    content = MessageContent("")
    parts = [_body(message.get("text") or "", message.get("blocks") or ())]
    for attachment in message.get("attachments") or ():
        if attachment.get("is_share"):
            content.forwards.append(attachment)
        elif any(
            map(attachment.get, ("is_msg_unfurl", "from_url", "original_url", "app_unfurl_url"))
        ):
            content.omitted["link_previews"] += 1
        else:
            parts.append(_attachment(attachment))
    content.words = _lines([*parts, *_file_names(message)])
    return content


def forwarded_words(forward: Record) -> str:
    """What a forwarded message says."""
    blocks = [
        block
        for quoted in forward.get("message_blocks") or ()
        for block in quoted.get("message", {}).get("blocks", ())
    ]
    return _lines([_body(forward.get("text") or "", blocks), *_file_names(forward)])


def files_of(message: Record) -> list[Record]:
    """The files in a message and in its forwards, except deleted ones."""
    forwards = [each for each in message.get("attachments") or () if each.get("is_share")]
    return [file for holder in (message, *forwards) for file in _present_files(holder)]


def sharer_of(message: Record, file: Record) -> str | None:
    """The id of whoever shared one of a message's files: its author, or that of a forward."""
    forwards = (each for each in message.get("attachments") or () if file in _present_files(each))
    return next((each.get("author_id") for each in forwards), message.get("user"))


def _present_files(holder: Record) -> list[Record]:
    return [file for file in holder.get("files") or () if file.get("mode") != "tombstone"]


def _file_names(holder: Record) -> list[str]:
    names = (file.get("name") or file.get("title") for file in _present_files(holder))
    return [f"[file: {escape(name)}]" for name in names if name]


def _body(text: str, blocks: Sequence[Record]) -> str:
    # A person's `text` repeats their rich text. An app's is only a stand-in for its blocks.
    if text and all(block.get("type") == "rich_text" for block in blocks):
        return text
    shown = _lines(map(_block, blocks))
    return shown if text in shown or _has_rich_text(blocks) else _lines([text, shown])


def _has_rich_text(blocks: Sequence[Record]) -> bool:
    return any(block.get("type") == "rich_text" for block in blocks)


def _attachment(attachment: Record) -> str:
    fields = (
        ": ".join(str(part) for part in (each.get("title"), each.get("value")) if part)
        for each in attachment.get("fields") or ()
    )
    parts = [attachment.get(key) or "" for key in ("pretext", "title", "text")]
    shown = _lines([*parts, *fields, *map(_block, attachment.get("blocks") or ())])
    return shown or attachment.get("fallback") or ""


def _block(block: Record | None) -> str:
    if not block or (kind := block.get("type")) in _SILENT:
        return ""
    if kind in _TOKENS:
        return _TOKENS[kind].format_map(block)
    if kind == "table":
        rows = ((" ".join(_block(cell).split()) for cell in row) for row in block["rows"])
        return _lines(" | ".join(row) for row in rows)
    if kind == "link":
        return f"<{escape(block['url'])}|{escape(block.get('text') or '')}>"
    text = block.get("text") or block.get("fallback")
    style = block.get("style")
    if isinstance(text, str) and isinstance(style, dict) and style.get("strike"):
        return f"~{escape(text)}~"
    if isinstance(text, str):
        return text if kind in ("mrkdwn", "plain_text") else escape(text)
    children = map(_block, [text, *block.get("fields", ()), *block.get("elements", ())])
    if kind == "rich_text_list":
        items = enumerate(filter(None, children), (block.get("offset") or 0) + 1)
        return _lines(f"{n}. {item}" if style == "ordered" else f"• {item}" for n, item in items)
    return "".join(children) if kind in _INLINE else _lines(children)


def _lines(parts: Iterable[str]) -> str:
    return "\n".join(part for part in parts if part.strip())
