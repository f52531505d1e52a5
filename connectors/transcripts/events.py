"""The event model that the five clients share."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, ClassVar

from connectors.markup import without_data_urls
from connectors.transcripts.own_tools import OwnTools
from policies.evidence import Event, Passage, PassageKind, Speaker

Row = dict[str, Any]

_BINARY_BLOCKS = ("image", "input_image", "media", "audio", "input_file", "document")
_BINARY_FIELDS = ("source", "data", "image_url", "file_data", "media")
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_LABEL_CHARS = 80
_BOILERPLATE_CHARS = 1000
"""Context this long, such as a system prompt, is kept once however often it is sent."""


class Conversation:
    """A transcript's events so far. Each client's subclass says what its records mean.

    A record of an unexpected shape may raise any of `SHAPE_ERRORS`.
    """

    client: ClassVar[str]

    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self.omitted: Counter[str] = Counter()
        self.directories: set[str] = set()
        self.title: str | None = None
        self.is_subagent = False
        self._at: datetime | None = None
        self._turn = 0
        self._calls: dict[str | None, tuple[str, bool]] = {}
        self._boilerplate: set[str] = set()
        self._own_tools = OwnTools()

    @staticmethod
    def recognises(row: Row) -> bool:
        """Whether only this client writes such a record."""
        raise NotImplementedError

    def read(self, row: Row) -> None:
        """Take in the next record."""
        raise NotImplementedError

    def user_text(self, text: str) -> None:
        """Sort text sent in the user's role into what was typed and what the client added."""
        self.typed(text)

    def finish(self) -> None:
        """Settle what only the whole file can tell."""

    def answers(self, tool: str | None, result: object) -> list[str]:
        """What a person replied, if this is the result of a tool that asks them."""
        return []

    def rewind(self, undone: Iterable[int]) -> None:
        """Leave out the passages at these positions, which the person took back."""
        positions = set(undone)
        self.passages = [p for at, p in enumerate(self.passages) if at not in positions]
        self.omitted["rewound_events"] += len(positions)

    def typed_since(self, position: int) -> bool:
        """Whether a person's words are among the passages from this position on."""
        return any(passage.speaker is Speaker.MEMBER for passage in self.passages[position:])

    def set_time(self, value: object) -> None:
        """Date the events that follow, by an ISO time or epoch milliseconds."""
        self._at = None
        with suppress(ValueError, OverflowError, OSError):
            if isinstance(value, str):
                at = datetime.fromisoformat(value)
                self._at = at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
            elif isinstance(value, int | float):
                self._at = datetime.fromtimestamp(value / 1000, UTC)

    def held_in(self, directory: object) -> None:
        """Note a working directory, if the record has one."""
        if directory and isinstance(directory, str):
            self.directories.add(directory)

    def typed(self, text: str) -> None:
        """A person's own words, which open a turn."""
        if text.strip():
            self._turn += 1
            self._add(text, PassageKind.MESSAGE, "user")

    def said(self, text: str) -> None:
        """The model's words."""
        self._add(text, PassageKind.MESSAGE, "assistant")

    def thought(self, text: str | None, encrypted: object = None) -> None:
        """The model's reasoning. What is readable may only sum up an `encrypted` part."""
        self._add(text or "", PassageKind.ANALYSIS, "assistant")
        if encrypted or not (text or "").strip():
            self.omitted["opaque_reasoning"] += 1

    def context(self, text: str) -> None:
        """Text that the client wrote, whatever role it was sent in."""
        if len(text) > _BOILERPLATE_CHARS:
            if text in self._boilerplate:
                return
            self._boilerplate.add(text)
        self._add(text, PassageKind.CLIENT_CONTEXT, "context")

    def attached(self, name: object, content: object) -> None:
        """A file given to the model, which is an omission unless it is text."""
        if isinstance(content, str):
            self._add(f"{name or ''}\n{content}", PassageKind.ATTACHMENT, "context")
        else:
            self.omitted["binary_attachments"] += 1

    def called(self, tool: str, call_id: str | None, arguments: object) -> None:
        """A tool call with its arguments."""
        arguments = unpacked(arguments)
        self._calls[call_id] = (tool, self._own_tools.is_own(tool, arguments))
        text = f"{tool}\n{self.readable(arguments)}"
        self._add(text, PassageKind.TOOL_CALL, "assistant", tool, call_id)

    def returned(self, call_id: str | None, result: object, *, failed: bool = False) -> None:
        """The result of the call with this id. Without ids, that is the latest call."""
        tool, own = self._calls.get(call_id, (None, False))
        text = self.readable(result)
        if own:
            self._own_tools.note_result(text)
            self.omitted["sayso_results"] += 1
        else:
            self._add(text, PassageKind.TOOL_OUTPUT, "tool", tool, call_id)
        for answer in () if failed else self.answers(tool, result):
            self.typed(answer)

    def message(self, role: str, content: str | list[Row]) -> None:
        """A message as a string or as blocks. A role other than the two speakers' is context."""
        on_text = {"user": self.user_text, "assistant": self.said}.get(role, self.context)
        if isinstance(content, str):
            content = [{"type": "text", "text": content}]
        for block in content:
            match block["type"]:
                case kind if kind in _TEXT_BLOCKS:
                    on_text(block["text"])
                case "thinking" | "redacted_thinking":
                    self.thought(block.get("thinking"))
                case "tool_use" | "server_tool_use":
                    self.called(block["name"], block.get("id"), block.get("input"))
                case kind if kind.endswith("tool_result"):
                    self.result_block(block)
                case "file":
                    self.attached(block.get("path"), block.get("content"))
                case "document" if block["source"].get("type") == "text":
                    self.attached(block.get("title"), block["source"]["data"])
                case kind if kind in _BINARY_BLOCKS:
                    self.omitted["binary_attachments"] += 1
                case _:
                    self.omitted["unknown_events"] += 1

    def result_block(self, block: Row) -> None:
        """A tool's result as a block of a message."""
        failed = bool(block.get("is_error"))
        self.returned(block.get("tool_use_id"), block.get("content"), failed=failed)

    def readable(self, value: object) -> str:
        """Any JSON value as lines of "name: value", with strings unescaped."""
        return "\n".join(self._lines(value, ""))

    def _lines(self, value: object, label: str) -> Iterator[str]:
        if isinstance(value, list) and label == "command":
            yield f"command: {' '.join(map(str, value))}"
        elif isinstance(value, list):
            for item in value:
                yield from self._lines(item, label[-_LABEL_CHARS:])
        elif not isinstance(value, dict):
            if value not in (None, ""):
                text = value if isinstance(value, str) else json.dumps(value)
                yield f"{label}: {text}" if label else text
        elif value.get("type") in _BINARY_BLOCKS and not value.keys().isdisjoint(_BINARY_FIELDS):
            self.omitted["binary_attachments"] += 1
        elif value.get("type") in _TEXT_BLOCKS and "text" in value:
            yield from self._lines(value["text"], label)
        else:
            for name, item in value.items():
                yield from self._lines(item, f"{label[-_LABEL_CHARS:]}.{name}" if label else name)

    def _add(
        self,
        text: str,
        kind: PassageKind,
        role: str,
        tool: str | None = None,
        call_id: str | None = None,
    ) -> None:
        text, embedded = without_data_urls(storable(text))
        self.omitted["binary_attachments"] += embedded
        if text:
            event = Event(role, self._turn, tool and storable(tool), call_id and storable(call_id))
            passage = Passage(
                text,
                kind,
                place=f"turn {self._turn}",
                author=None if role == "user" else self.client,
                speaker=Speaker.MEMBER if role == "user" else Speaker.MACHINE,
                at=self._at,
                event=event,
            )
            self.passages.append(passage)


SHAPE_ERRORS = (AttributeError, KeyError, TypeError, RecursionError)


def storable(text: str) -> str:
    """Text without blank lines around it, or the half surrogate pairs that clients leave."""
    return text.rstrip().lstrip("\r\n").encode(errors="replace").decode()


def text_of(content: object) -> str:
    """The words of a message that is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(block.get("text", "") for block in content if isinstance(block, dict))
    return content if isinstance(content, str) else ""


def unpacked(value: object) -> object:
    """The object that a string of JSON holds, or else the value itself."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError):
            return json.loads(value)
    return value


def element(text: str, tag: str) -> tuple[str, str, str] | None:
    """The text before, inside and after a wrapper, which runs to the last of its closing tags."""
    opened = re.search(rf"<{tag}(?: [^<>]*)?>", text)
    closed = text.rfind(f"</{tag}>")
    if not opened or closed < opened.end():
        return None
    return text[: opened.start()], text[opened.end() : closed], text[closed + len(tag) + 3 :]


def leading_elements(text: str, *tags: str) -> tuple[str, str]:
    """The run of elements with these tags that opens `text`, and the rest."""
    opening = re.compile(rf"\s*<({'|'.join(tags)})(?: [^<>]*)?>")
    end = 0
    while opened := opening.match(text, end):
        closed = text.find(f"</{opened[1]}>", opened.end())
        end = closed + len(opened[1]) + 3 if closed >= 0 else len(text)
    return text[:end], text[end:]
