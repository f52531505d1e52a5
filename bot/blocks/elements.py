"""Rule 9: the one place where people's words are escaped and cut to Slack's limits.

Their words go in `plain_section` or `quote`, and their names through `inline`. Only Sayso
writes the rest, so nothing typed can ping, link or pass for a label.
"""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from urllib.parse import quote as percent_encode

from bot.intents import Intent
from connectors.slack.mrkdwn import escape
from policies.notes import Note
from policies.questions import OpenQuestion
from policies.recall.hits import Hit
from policies.text import one_line, shorten

Block = dict[str, Any]

TEXT_LIMIT = 3_000
MESSAGE_BLOCKS, VIEW_BLOCKS = 50, 100
MESSAGE_CHARACTERS = 12_000
"""Slack refuses a message near 13,200 characters over all its blocks, without documenting it."""
VIEW_CHARACTERS = 50_000
"""Well inside 250 kB, even at four bytes a character."""

IN_QUEUE = "queue"
"""Set in the value of a button whose click should redraw the queue that it stands in."""
LISTED = "listed"
"""Holds the ids of the notes in the list that a button stands in."""

_URL_LIMIT = 400
_QUOTED_LINES = 20
_DIRECTION_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]")
_MARKUP = re.compile(r"<|&#?\w+;")
_EMPHASIS = str.maketrans({"*": "∗", "~": "∼", "`": "'", "·": "-"})


@dataclass(frozen=True, slots=True)
class Rendered:
    """A message or a view. `text` is what a notification says, and holds nobody's words."""

    text: str
    blocks: Sequence[Block]
    shows: Sequence[Note | Hit | OpenQuestion] = ()
    brief: bool = False
    """A line or two, which can stand above a list."""

    def under(self, news: "Rendered") -> "Rendered":
        return Rendered(self.text, [*news.blocks, *self.blocks], [*news.shows, *self.shows])


REDRAW = Rendered("Done.", [], brief=True)
"""The reply to a click in a list, which shows what happened by being drawn again."""


def notice(mrkdwn: str) -> Rendered:
    """A line in Sayso's own words."""
    return Rendered(mrkdwn, [section(mrkdwn)], brief=True)


def refusal(error: Exception) -> Rendered:
    """An error's message, which may repeat something that was typed."""
    return Rendered("That did not work.", [plain_section(str(error), 600)], brief=True)


def with_typed(content: Rendered, typed: str) -> Rendered:
    """A reply that hands back what someone typed, since Slack has closed their form."""
    back = [context_block("This is what you wrote:"), plain_section(typed, TEXT_LIMIT)]
    return Rendered(content.text, [*content.blocks, *back], content.shows)


def plain_section(text: str, limit: int) -> Block:
    """Someone's statement, with no formatting of any kind."""
    return {"type": "section", "text": plain(text, limit)}


def plain(text: str, limit: int) -> Block:
    """Slack does not say whether it decodes plain text, so that is escaped only if it must be."""
    shown = shorten(_DIRECTION_CONTROLS.sub("", text.strip()[: 2 * limit]), limit)
    if _MARKUP.search(shown):
        shown = _bounded(text.strip(), limit)
    return {"type": "plain_text", "text": shown or "…", "emoji": False}


def quote(text: str, limit: int) -> str:
    """Mrkdwn for someone's words, each line behind a quote bar."""
    lines = [line for line in text.replace("```", "'''").splitlines() if line.strip()]
    kept = [*lines[: _QUOTED_LINES - 1], " ".join(lines[_QUOTED_LINES - 1 :])]
    return ">" + (_bounded("\n".join(kept).strip(), limit) or "…").replace("\n", "\n>")


def inline(text: str, limit: int = 80) -> str:
    """Mrkdwn for a name or a title, which cannot restyle or reorder the line that it is in."""
    safe = _bounded(one_line(text, limit).translate(_EMPHASIS), limit)
    return f"\u2068{safe}\u2069" if _RIGHT_TO_LEFT.search(safe) else safe


def link(url: str | None, label: str) -> str:
    """Mrkdwn for a link to a web address. Without one, it is just the label."""
    address = escape(percent_encode(url or "", safe="%/:?#[]@!$&'()*+,;=", errors="replace"))
    linkable = address.startswith(("https://", "http://")) and len(address) <= _URL_LIMIT
    return f"<{address}|{label}>" if linkable else label


def day(when: date | None) -> str:
    return f"{when.day} {when:%b %Y}" if when else ""


def moment(when: datetime) -> str:
    """Mrkdwn for a time, which Slack shows in each reader's own zone."""
    fallback = f"{day(when)}, {when:%H:%M %Z}"
    return f"<!date^{when.timestamp():.0f}^{{date_short_pretty}} at {{time}}|{fallback}>"


def section(mrkdwn: str, accessory: Block | None = None) -> Block:
    beside = {"accessory": accessory} if accessory else {}
    return {"type": "section", "text": _mrkdwn(mrkdwn), **beside}


def context_block(*facts: str | None) -> Block:
    """A line of small print."""
    return {"type": "context", "elements": [_mrkdwn("  ·  ".join(filter(None, facts)))]}


def header(text: str) -> Block:
    return {"type": "header", "text": plain(text, 150)}


def divider() -> Block:
    return {"type": "divider"}


def button(label: str, intent: Intent, style: str | None = None) -> Block:
    """A button that asks for `intent`, whose arguments hold ids and no stored words."""
    return {
        "type": "button",
        "text": plain(label, 75),
        "action_id": f"{intent.word}:{label}",
        "value": _compact_json(intent.arguments()),
    } | ({"style": style} if style else {})


def in_list(blocks: Sequence[Block], notes: Sequence[Note], listing: str = "") -> list[Block]:
    """The same blocks, with buttons that have this list of `notes` redrawn as it is.

    In the queue, `listing` is what asks for that queue again.
    """
    place: dict[str, object] = {LISTED: [note.id for note in notes]} if notes else {}
    place |= {IN_QUEUE: listing} if listing else {}

    def placed(block: Block) -> Block:
        if block["type"] == "button":
            return block | {"value": _compact_json(json.loads(block["value"]) | place)}
        if "accessory" in block:
            return block | {"accessory": placed(block["accessory"])}
        parts = {"elements": [*map(placed, block["elements"])]} if "elements" in block else {}
        return block | parts

    return [*map(placed, blocks)]


def actions(buttons: Iterable[Block]) -> list[Block]:
    """A row of buttons, or nothing if there are none."""
    elements = list(buttons)
    return [{"type": "actions", "elements": elements}] if elements else []


def fitting(groups: Iterable[Sequence[Block]], blocks: int, characters: int) -> list[list[Block]]:
    """The leading groups of blocks for which there is room."""
    kept = []
    for group in groups:
        blocks, characters = blocks - len(group), characters - _characters(group)
        if blocks < 0 or characters < 0:
            break
        kept.append(list(group))
    return kept


def joined(groups: Iterable[Sequence[Block]]) -> list[Block]:
    return [block for group in groups for block in group]


def _compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _mrkdwn(text: str) -> Block:
    # Without `verbatim`, Slack turns a bare @here into a ping.
    return {"type": "mrkdwn", "text": shorten(text, TEXT_LIMIT) or "…", "verbatim": True}


def _bounded(text: str, limit: int) -> str:
    """Escaped, and within the limit after escaping."""
    text, room = _DIRECTION_CONTROLS.sub("", text[: 2 * limit]), limit
    while len(escaped := escape(shorten(text, room))) > limit:
        room = room * 3 // 4
    return escaped


def _characters(tree: object) -> int:
    if isinstance(tree, dict):
        return (
            len(text)
            if isinstance(text := tree.get("text"), str)
            else _characters([*tree.values()])
        )
    return sum(map(_characters, tree)) if isinstance(tree, list | tuple) else 0
