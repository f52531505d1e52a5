"""Turns Notion's tagged Markdown, in either dialect or from an export, into plain Markdown."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from connectors.notion.objects import Kind, Link, last_id

_CODE = re.compile(r"^[ \t]*(`{3,})[^`\n]*\n.*?(?:^[ \t]*\1`*[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
# Inline code is matched too, with no name, so that a tag quoted in it stays text.
_TAG = re.compile(r'`[^`\n]+`|(?<!\\)<(/?)([a-z][a-z0-9_-]*)((?:\s+[\w-]+(?:="[^"]*")?)*)\s*/?>')
_FOLDER = re.compile(r'(?<!\\)<folder\s[^<>]*?url="([^"]*)"[^<>]*?(?:/>|>[^<]*</folder>)')
_ATTRIBUTE = re.compile(r'\s([\w-]+)="([^"]*)"')
_URL_QUERY = re.compile(r'(https?://[^\s"<>?]{1,2000})\?([^\s"<>)]*)')
_SIGNED = re.compile(r"X-Amz-|signature=", re.IGNORECASE)
_V1_STYLE = re.compile(r' \{(?:color|toggle)="[^{}\n]*\}$', re.MULTILINE)
_INDENTED_HEADING = re.compile(r"^[ \t]+(?=#{1,6} )", re.MULTILINE)
_EMPTY_TODO = re.compile(r"^[ \t]*- \[ \][ \t]*$\n?", re.MULTILINE)

_FILES = frozenset({"file", "image", "img", "video", "audio", "pdf"})
_MENTIONS = "mention mention-user mention-page mention-database mention-data-source mention-agent"
_BLOCKS = (
    "p quote callout aside details summary toggle columns column tabs tab synced_block "
    "synced_block_reference synced-block synced-block-reference empty-block table_of_contents "
    "table-of-contents breadcrumb ul ol"
)
_PAIRS = {
    **dict.fromkeys(f"b i u span colgroup col thead tbody a {_MENTIONS}".split(), ("", "")),
    **dict.fromkeys(_BLOCKS.split(), ("\n", "\n")),
    **{f"h{level}": (f"\n{'#' * level} ", "\n") for level in range(1, 5)},
    **dict.fromkeys(("td", "th"), (" ", " |")),
    "table": ("\n", "\n\n"),
    "tr": ("\n|", ""),
    "li": ("\n- ", "\n"),
    "s": ("~~", "~~"),
    "code": ("`", "`"),
    "equation": ("$", "$"),
    "mail": ("\n", "\n"),
    "external_object_instance": ("\n", "\n"),
    "meeting-notes": ("\n## ", "\n"),
    "meeting-notes-section-summary": ("\n### Summary\n", "\n"),
    **dict.fromkeys(("meeting-notes-section-notes", "notes"), ("\n### Notes\n", "\n")),
}
_NOT_RENDERED = frozenset({"unknown", "custom-block", "folder"})
"""A folder's tag is left only if Notion would not give its contents."""
_TRANSCRIPTS = ("meeting-notes-section-transcript", "transcript")
_TRIMMED = frozenset({"td", "th", "tr", "h1", "h2", "h3", "h4", "li", "todo"})


@dataclass
class Body:
    """A page's text, and what its tags told besides."""

    text: str = ""
    transcripts: list[str] = field(default_factory=list)
    children: list[Link] = field(default_factory=list)
    omitted: Counter[str] = field(default_factory=Counter)


def read_markdown(markdown: str, name_of: Callable[[str], str | None]) -> Body:
    """Keep the words and drop the tags. `name_of` gives the name for a user's id."""
    writer = _Writer(name_of)
    for is_code, part in _split_code(unsigned(markdown)):
        if is_code:
            writer.write(part)
            continue
        end = 0
        part = _EMPTY_TODO.sub("", _INDENTED_HEADING.sub("", _V1_STYLE.sub("", part)))
        for tag in (found for found in _TAG.finditer(part) if found[2]):
            writer.write(part[end : tag.start()].replace("\\<", "<"))
            writer.tag(tag)
            end = tag.end()
        writer.write(part[end:].replace("\\<", "<"))
    return writer.finish()


def unsigned(text: str) -> str:
    """Without the query strings of hosted files, which grant access and change on every read."""
    return _URL_QUERY.sub(lambda url: url[1] if _SIGNED.search(url[2]) else url[0], text)


def folder_ids(markdown: str) -> list[str]:
    """The folders in a page, whose contents must each be asked for."""
    return [id for folder in _FOLDER.finditer(markdown) if (id := last_id(folder[1]))]


def fill_placeholders(markdown: str, parts: dict[str, str]) -> str:
    """Put each block's Markdown where its placeholder stands, or else at the end."""
    left = dict(parts)

    def fill(tag: re.Match[str]) -> str:
        return left.pop(last_id(tag[3]) or "", tag[0]) if tag[2] == "unknown" else tag[0]

    def fill_folder(folder: re.Match[str]) -> str:
        return left.pop(last_id(folder[1]) or "", "<folder />")

    return "\n\n".join([_FOLDER.sub(fill_folder, _TAG.sub(fill, markdown)), *left.values()])


def _split_code(markdown: str) -> Iterator[tuple[bool, str]]:
    end = 0
    for code in _CODE.finditer(markdown):
        yield False, markdown[end : code.start()]
        yield True, code[0]
        end = code.end()
    yield False, markdown[end:]


class _Writer:
    def __init__(self, name_of: Callable[[str], str | None]) -> None:
        self._name_of = name_of
        self._body = Body()
        self._page: list[str] = []
        self._out = self._page
        self._trim_next = False
        self._in_cell = False
        self._child_from: int | None = None

    def write(self, text: str) -> None:
        if self._trim_next:
            text = text.lstrip()
        if text:
            self._out.append(text)
            self._trim_next = False

    def tag(self, tag: re.Match[str]) -> None:
        closing, name = bool(tag[1]), tag[2]
        if name in _TRANSCRIPTS:
            self._switch(to_transcript=not closing)
            return
        attributes = dict(_ATTRIBUTE.findall(tag[3]))
        if name in (Kind.PAGE, Kind.DATABASE):
            self._child(Kind(name), attributes.get("url", ""), closing)
            return
        text = self._closing(name) if closing else self._opening(name, attributes)
        if text is None:
            self.write(tag[0])
            return
        if name in ("td", "th"):
            self._in_cell = not closing
        if name in _TRIMMED:
            self._trim()
        self._out.append(text)
        self._trim_next = not closing and (
            name in _TRIMMED or name == "meeting-notes" or "heading" in attributes
        )

    def finish(self) -> Body:
        self._switch(to_transcript=False)
        lines = "\n".join(line.rstrip() for line in "".join(self._page).split("\n"))
        self._body.text = re.sub(r"\n{3,}", "\n\n", lines).strip()
        return self._body

    def _child(self, kind: Kind, url: str, closing: bool) -> None:
        """Note a child and drop its title, which here would outlive a rename or an unsharing."""
        if closing and self._child_from is not None:
            del self._out[self._child_from :]
        self._child_from = None
        if id := last_id(url.partition("?")[0]):
            self._body.children.append(Link(kind, id))
            self._child_from = len(self._out)

    def _trim(self) -> None:
        while self._out and not self._out[-1].strip():
            self._out.pop()
        if self._out:
            self._out[-1] = self._out[-1].rstrip()

    def _switch(self, to_transcript: bool) -> None:
        if self._out is not self._page:
            self._body.transcripts.append("".join(self._out).strip())
        self._out = [] if to_transcript else self._page

    def _closing(self, name: str) -> str | None:
        if name in _PAIRS:
            return _PAIRS[name][1]
        known = self._marker(name, {}) is not None or name in _FILES | _NOT_RENDERED
        return "" if known else None

    def _opening(self, name: str, attributes: dict[str, str]) -> str | None:
        """What stands for an opening tag, or None if it is the author's own text."""
        url = attributes.get("url", "")
        if name in _FILES | _NOT_RENDERED:
            self._body.omitted["binary_attachments" if name in _FILES else "unreadable_blocks"] += 1
            return ""
        if name == "mail":
            return self._mail_header(attributes)
        if name == "external_object_instance":  # Only its name is here, not the Figma file.
            self._body.omitted["unreadable_blocks"] += 1
        if "user://" in url:
            id = last_id(url)
            return f"@{(id and self._name_of(id)) or 'someone'}"
        if name == "toggle" and (heading := attributes.get("heading", "")) in _PAIRS:
            name = heading
        return _PAIRS[name][0] if name in _PAIRS else self._marker(name, attributes)

    def _mail_header(self, attributes: dict[str, str]) -> str:
        if attached := attributes.get("attachments"):
            self._body.omitted["binary_attachments"] += len(attached.split(","))
        fields = (name for name in ("from", "to", "cc", "subject") if attributes.get(name))
        return "".join(f"\n{name.capitalize()}: {attributes[name]}" for name in fields) + "\n\n"

    def _marker(self, name: str, attributes: dict[str, str]) -> str | None:
        match name:
            case "br":
                return " " if self._in_cell else "\n"
            case "todo":
                return "\n- [x] " if attributes.get("checked") == "true" else "\n- [ ] "
            case "date" | "mention-date":
                return _period(attributes)
            case "bookmark" | "embed" | "link-preview":
                return attributes.get("source", attributes.get("url", "")) + " "
        return None


def _period(attributes: dict[str, str]) -> str:
    """Version 1 of the format writes `startTime`, and version 2 `start-time`."""

    def joined(*names: str) -> str:
        return " ".join(filter(None, map(attributes.get, names)))

    start, end = joined("start", "startTime", "start-time"), joined("end", "endTime", "end-time")
    return f"{start}{end and f' to {end}'} {joined('timeZone', 'time-zone')}".strip()
