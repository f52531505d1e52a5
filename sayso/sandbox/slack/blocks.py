"""Block Kit's limits, which the SDK does not check in plain dicts."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from sayso.sandbox.slack.markup import Json, nodes, texts
from sayso.sandbox.slack.model import SlackError

MESSAGE_BLOCKS = 50
MESSAGE_CHARACTERS = 13_200  # undocumented: over all of a message's blocks
VIEW_BLOCKS = 100
VIEW_BYTES = 250_000

# By type, the most characters or items in each field. A name ending in ! is required.
_BLOCKS: dict[str, dict[str, int]] = {
    "actions": {"elements!": 25},
    "context": {"elements!": 10},
    "context_actions": {"elements!": 5},
    "divider": {},
    "header": {"text!": 150},
    "image": {"alt_text!": 2000},
    "input": {"label!": 2000, "element!": 1, "hint": 2000},
    "markdown": {"text!": 12_000},
    "rich_text": {},
    "section": {"text": 3000, "fields": 10},
}
_MENU = {"options": 100, "placeholder": 150}
_LIMITS = _BLOCKS | {
    "button": {"text!": 75, "value": 2000, "url": 3000},
    "checkboxes": {"options!": 10},
    "confirm": {"title!": 100, "text!": 300, "confirm!": 30, "deny!": 30},
    "feedback_buttons": {"positive_button!": 75, "negative_button!": 75},
    "modal": {"title!": 24, "submit": 24, "close": 24},
    "mrkdwn": {"text!": 3000},
    "multi_static_select": _MENU,
    "option": {"text!": 75, "value!": 150, "description": 75},
    "overflow": {"options!": 5},
    "plain_text": {"text!": 3000},
    "plain_text_input": {"placeholder": 150, "initial_value": 3000},
    "radio_buttons": {"options!": 10},
    "static_select": _MENU,
}
_IDS = ("block_id", "action_id", "callback_id", "external_id")
_ANYWHERE = dict.fromkeys(_IDS, 255) | {"private_metadata": 3000}
_PLAIN_ONLY = {"button": "text", "header": "text", "input": "label", "modal": "title"}


def checked_blocks(blocks: Any) -> list[Json]:
    """A message's blocks with the ids that Slack fills in, or Slack's error."""
    if not _is_list_of_objects(blocks):
        raise SlackError("invalid_blocks_format")
    _refuse("invalid_blocks", list(_block_problems(blocks, MESSAGE_BLOCKS)))
    if sum(map(len, texts(blocks))) > MESSAGE_CHARACTERS:
        raise SlackError("msg_blocks_too_long")
    return _with_ids(blocks)


def checked_view(view: Any, kind: str) -> Json:
    """A `modal` or `home` view with the ids that Slack fills in, or Slack's error."""
    if not isinstance(view, dict) or not _is_list_of_objects(view.get("blocks")):
        raise SlackError("invalid_arguments")
    if len(json.dumps(view, ensure_ascii=False).encode()) > VIEW_BYTES:
        raise SlackError("view_too_large")
    blocks = view["blocks"]
    problems = [*_problems(view, kind), *_block_problems(blocks, VIEW_BLOCKS)]
    if view.get("type") != kind:
        problems.append(f"the view's type must be {kind}")
    if kind == "modal" and "submit" not in view and any(b.get("type") == "input" for b in blocks):
        problems.append("a modal with inputs needs submit")
    _refuse("invalid_arguments", problems)
    return view | {"blocks": _with_ids(blocks)}


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _refuse(code: str, problems: list[str]) -> None:
    if problems:
        raise SlackError(code, response_metadata={"messages": [f"[ERROR] {p}" for p in problems]})


def _block_problems(blocks: list[Json], most: int) -> Iterator[str]:
    if len(blocks) > most:
        yield f"no more than {most} blocks are allowed"
    yield from _repeats(blocks, "block_id")
    for block in blocks:
        if block.get("type") not in _BLOCKS:
            yield f"unsupported block type {block.get('type')}"
        if block.get("type") == "section" and not ("text" in block or "fields" in block):
            yield "a section needs text or fields"
        if any(len(text) > 2000 for text in texts(block.get("fields"))):
            yield "a section's field must be at most 2000 long"
        yield from _repeats(list(nodes(block)), "action_id")
        for node in nodes(block):
            yield from _problems(node, node.get("type", ""))
            yield from _part_problems(node)


def _part_problems(element: Json) -> Iterator[str]:
    """Problems in the parts of an element that carry no type of their own."""
    options = element.get("options", [])
    for option in options:
        yield from _problems(option, "option")
    if options and element.get("initial_option", options[0]) not in options:
        yield "initial_option must be one of the options"
    if "type" in element and "confirm" in element:
        yield from _problems(element["confirm"], "confirm")
    if element.get("type") == "plain_text" and "verbatim" in element:
        yield "plain_text takes no verbatim"


def _problems(node: Json, kind: str) -> Iterator[str]:
    for rule, most in (_LIMITS.get(kind, {}) | _ANYWHERE).items():
        name = rule.removesuffix("!")
        value = node.get(name)
        if value is None:
            if rule != name:
                yield f"{kind} needs {name}"
            continue
        least = 0 if name in ("private_metadata", "initial_value") else 1
        if not least <= _size(value) <= most:
            yield f"{kind}.{name} must be {least} to {most} long"
    label = node.get(_PLAIN_ONLY.get(kind, ""))
    if label and not (isinstance(label, dict) and label.get("type") == "plain_text"):
        yield f"{kind}.{_PLAIN_ONLY[kind]} must be plain_text"


def _size(value: object) -> int:
    """Characters in a string or text object, items in a list, and 1 for any other object."""
    if isinstance(value, dict):
        return _size(value["text"]) if "text" in value else 1
    return len(value) if isinstance(value, str | list) else -1


def _repeats(objects: list[Json], key: str) -> list[str]:
    counts = Counter(item[key] for item in objects if key in item)
    return [f"{key} {value} is used twice" for value, count in counts.items() if count > 1]


def _with_ids(blocks: list[Json]) -> list[Json]:
    for index, block in enumerate(blocks):
        block.setdefault("block_id", f"auto{index}")
        elements = block["elements"] if block["type"] == "actions" else []
        for position, element in enumerate(
            [*elements, block.get("accessory"), block.get("element")]
        ):
            if element and element.get("type") != "image":
                element.setdefault("action_id", f"auto{index}.{position}")
    return blocks
