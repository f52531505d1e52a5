"""Productive's two kinds of rich text as Markdown: HTML with mentions, and ProseMirror trees."""

import html
import re
from typing import Any

from connectors.archive import MAX_JSON_BYTES, MB, parse_json
from connectors.markup import html_to_markdown
from policies.errors import UnreadableError

MAX_DEPTH = 100

_MENTION = re.compile(r"@\[(?:(\{(?:(?!@\[).)*?\})|[A-Za-z]+:[0-9]+:([^\[\]]*))\]", re.DOTALL)
_FILE_QUERY = re.compile(r"(https://files\.productive\.io/[^\s?\"'<>]{0,2000})\?[^\s\"'<>]*")
_TAGS = {
    **{name: name for name in ("ul", "ol", "li", "blockquote", "table")},
    "paragraph": "p",
    "checklist": "ul",
    "codeblock": "pre",
    "table_row": "tr",
    "table_header": "th",
    "table_cell": "td",
}
_NUMBERS = {"order": "start", "colspan": "colspan", "rowspan": "rowspan"}


def from_html(body: str) -> str:
    """A task's description or a comment."""
    return _markdown(_MENTION.sub(_inline_mention, body))


def from_prosemirror(body: object) -> str:
    """A page's body, which is usually JSON inside a JSON string."""
    if not body:
        return ""
    try:
        tree = parse_json(body.encode()) if isinstance(body, str) else body
    except UnreadableError:
        raise UnreadableError(
            f"The page's body is not JSON, or is over {MAX_JSON_BYTES // MB} MB."
        ) from None
    try:
        return _markdown(_node(tree, 0))
    except (ValueError, TypeError, AttributeError):
        raise UnreadableError("The page's body is not a document that Sayso can read.") from None


def attachment(name: object) -> str:
    """What stands in for a file, which is never downloaded."""
    return f"[attachment: {name}]" if name else "[attachment]"


def _markdown(markup: str) -> str:
    # A link to one of Productive's files may carry an API token in its query.
    return html_to_markdown(_FILE_QUERY.sub(r"\1", markup)) if markup else ""


def _inline_mention(found: re.Match[str]) -> str:
    if found[1] is None:
        return f"@{found[2]}"
    for candidate in (found[1], html.unescape(found[1])):
        try:
            return html.escape(html.unescape(_mention(parse_json(candidate.encode()))))
        except UnreadableError:
            continue
    return found[0]


def _mention(attrs: dict[str, Any]) -> str:
    label = attrs.get("label") or ""
    if "attachment" in str(attrs.get("type")):
        return attachment(label)
    return f"@{label}" if attrs.get("type") == "person" else str(label)


def _node(node: Any, depth: int) -> str:
    """A ProseMirror node as HTML. One we do not know gives its children."""
    if depth > MAX_DEPTH:
        raise UnreadableError(f"The page is nested more than {MAX_DEPTH} levels deep.")
    attrs, children = node.get("attrs") or {}, node.get("content") or []
    match kind := node.get("type"):
        case "text":
            return _marked(html.escape(node.get("text", "")), node.get("marks") or [])
        case "mention":  # its child only repeats its label
            return html.escape(_mention(attrs))
        case "image" | "file":
            return f" {html.escape(attachment(attrs.get('alt') or attrs.get('name')))} "
        case "br":
            return "<br>"
    inner = "".join(_node(child, depth + 1) for child in children)
    if kind == "heading":
        tag = f"h{min(max(int(attrs.get('level') or 1), 1), 6)}"
    elif "checked" in attrs:
        first_line = inner.removeprefix("<p>").replace("</p>", "", 1)
        tag, inner = "li", f"[{'x' if attrs['checked'] else ' '}] {first_line}"
    else:
        tag = _TAGS.get(kind, "div")
    numbers = "".join(
        f' {name}="{attrs[key]}"'
        for key, name in _NUMBERS.items()
        if isinstance(attrs.get(key), int)
    )
    return f"<{tag}{numbers}>{inner}</{tag}>" if inner or tag in ("td", "th") else ""


def _marked(text: str, marks: list[Any]) -> str:
    """Keep the marks that change what a text says."""
    for mark in marks:
        if mark.get("type") == "strike":
            text = f"<del>{text}</del>"
        elif href := (mark.get("attrs") or {}).get("href"):
            text = f'<a href="{html.escape(href)}">{text}</a>'
    return text
