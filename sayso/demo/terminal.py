"""Slack's messages as lines for a terminal."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from connectors.slack.mrkdwn import plain_text
from policies.text import one_line
from sayso.cli.output import say
from sayso.sandbox.slack import Person
from sayso.sandbox.slack.markup import Json, texts

_EMOJI = {
    ":white_check_mark:": "✅",
    ":double_vertical_bar:": "⏸",
    ":x:": "❌",
    ":warning:": "⚠",
    ":lock:": "🔒",
}
_LINK = re.compile(r"<https?:[^|<>]*\|([^<>]*)>")
_WIDEST, _LONGEST = 100, 260


def scene(title: str) -> None:
    say(f"\n{title}", bold=True)


def aside(text: str) -> None:
    _wrapped(text, "  ", dim=True)


def acts(person: Person, what: str) -> None:
    _wrapped(f"{person.name}{' (guest)' * (person.role == 'guest')} {what}", "  ", fg="cyan")


def show(blocks: Iterable[Json], where: str = "") -> None:
    """What Sayso posted, under a line that says `where`. Small print is dim."""
    if where:
        say(f"Sayso {where}", indent=2, fg="green")
    for block in blocks:
        for line in _lines(block):
            _wrapped(line, "  │ ", dim=block["type"] == "context")


def changed(before: Sequence[Json], after: Sequence[Json]) -> list[Json]:
    """The blocks of a redrawn message that say something new."""
    said = [texts(block) for block in before]
    return [block for block in after if texts(block) not in said]


def _lines(block: Json) -> Iterator[str]:
    if block["type"] == "actions":
        yield " ".join(f"[{label}]" for label in texts(block))
        return
    for part in block.get("elements") or filter(None, [block.get("text")]):
        if part["type"] == "plain_text":
            yield plain_text(part["text"])
            continue
        for quoted, own in re.findall(r"((?:^>.*\n?)+)|(.+)", part["text"], re.M):
            yield _quotation(quoted) if quoted else _unmarked(own)


def _quotation(mrkdwn: str) -> str:
    words = plain_text(" ".join(line.removeprefix(">") for line in mrkdwn.splitlines()))
    return f"“{one_line(words, _LONGEST - 2)}”"


def _unmarked(mrkdwn: str) -> str:
    """Sayso's own line. A name in it holds no emphasis marks, so all of them can go."""
    for code, emoji in _EMOJI.items():
        mrkdwn = mrkdwn.replace(code, emoji)
    return plain_text(re.sub(r"[*`]", "", _LINK.sub(r"\1", mrkdwn)))


def _wrapped(text: str, margin: str, **style: Any) -> None:
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    for line in textwrap.wrap(one_line(text, _LONGEST), max(width - len(margin), 20)):
        say(margin + line, **style)
