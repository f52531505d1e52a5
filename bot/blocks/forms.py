"""The form in which a note is worded, and reading what was entered."""

from collections.abc import Mapping
from typing import Any

from bot.blocks.elements import TEXT_LIMIT, Block, context_block, plain
from policies.notes import MAX_PROJECT_CHARACTERS, Kind


def note_form(title: str, metadata: str, text: str, kind: Kind, project: str | None) -> Block:
    """Wording, kind and project. A text too long for Slack's field can only stay as it is."""
    wording = context_block("This is too long to reword here, so its words stay as they are.")
    if len(text) <= TEXT_LIMIT:
        wording = _input("text", "Wording", _typed(text, TEXT_LIMIT) | {"multiline": True})
    options = {each: {"text": plain(each.capitalize(), 75), "value": each.value} for each in Kind}
    kinds = {"type": "static_select", "options": [*options.values()]}
    return {
        "type": "modal",
        "callback_id": "note",
        "private_metadata": metadata,
        "title": plain(title, 24),
        "submit": plain("Save", 24),
        "close": plain("Cancel", 24),
        "blocks": [
            wording,
            _input("kind", "Kind", kinds | {"initial_option": options[kind]}),
            _input("project", "Project", _typed(project, MAX_PROJECT_CHARACTERS))
            | {"optional": True},
        ],
    }


def entered(view: Mapping[str, Any]) -> dict[str, str]:
    """What a submitted form holds, by field."""
    inputs = {name: block["value"] for name, block in view["state"]["values"].items()}
    return {
        name: ((given.get("selected_option") or given).get("value") or "").strip()
        for name, given in inputs.items()
    }


def _typed(text: str | None, limit: int) -> Block:
    initial = {"initial_value": text[:limit]} if text else {}
    return {"type": "plain_text_input", "max_length": limit, **initial}


def _input(name: str, label: str, element: Block) -> Block:
    element = element | {"action_id": "value"}
    return {"type": "input", "block_id": name, "label": plain(label, 75), "element": element}
