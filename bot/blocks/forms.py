"""Forms: the views that stand in for one, the one that words a note, and what was entered."""

from collections.abc import Mapping, Sequence
from typing import Any

from bot.blocks.elements import TEXT_LIMIT, Block, context_block, plain, quote, section
from bot.blocks.labels import KINDS
from bot.intents import NoteFields
from policies.notes import MAX_PROJECT_CHARACTERS, Kind

_OPTIONAL = {"optional": True}


def notice_view(title: str, blocks: Sequence[Block]) -> Block:
    """A modal with nothing to fill in."""
    close = plain("Close", 24)
    return {"type": "modal", "title": plain(title, 24), "close": close, "blocks": [*blocks]}


def loading_view(title: str, form_id: str) -> Block:
    """What anyone may see, since it opens before Sayso knows who is asking."""
    return notice_view(title, [context_block("One moment…")]) | {"external_id": form_id}


def changed_meanwhile(words: str) -> Block:
    return section(
        ":warning: *This note was changed while you were writing.* It now reads:\n"
        f"{quote(words, 2_000)}\nYour words are below. Save again to use them instead."
    )


def note_form(
    title: str,
    metadata: str,
    fields: NoteFields,
    *,
    claim: bool = False,
    above: Sequence[Block] = (),
) -> Block:
    """Wording, kind, project and end date. A text too long for Slack's field stays as it is.

    An outsider's `claim` cannot be filed as a decision.
    """
    wording = context_block("This is too long to reword here, so its words stay as they are.")
    if len(fields.text or "") <= TEXT_LIMIT:
        wording = input_block(
            "text", "Wording", text_input(fields.text, TEXT_LIMIT) | {"multiline": True}
        )
    options = {
        kind: {"text": plain(name, 75), "value": kind.value}
        for kind, name in KINDS.items()
        if not (claim and kind is Kind.DECISION)
    }
    kinds: Block = {"type": "static_select", "options": [*options.values()]}
    kinds["initial_option"] = options.get(fields.kind, options[Kind.MEMORY])
    last_day = {
        "type": "datepicker",
        **({"initial_date": fields.ends_on} if fields.ends_on else {}),
    }
    blocks = [
        *above,
        wording,
        input_block("kind", "Kind", kinds),
        input_block("project", "Project", text_input(fields.project, MAX_PROJECT_CHARACTERS))
        | _OPTIONAL,
        input_block("ends_on", "True until", last_day) | _OPTIONAL,
    ]
    return modal(title, "Save", metadata, blocks)


def modal(title: str, submit: str, metadata: str, blocks: Sequence[Block]) -> Block:
    """A form. Submitting it makes the request in its `metadata`."""
    return {
        "type": "modal",
        "callback_id": "form",
        "private_metadata": metadata,
        "title": plain(title, 24),
        "submit": plain(submit, 24),
        "close": plain("Cancel", 24),
        "blocks": [*blocks],
    }


def entered(view: Mapping[str, Any]) -> dict[str, Any]:
    """What a submitted form holds, by field."""
    inputs = {name: block["value"] for name, block in view["state"]["values"].items()}
    return {name: _value(given.get("selected_option") or given) for name, given in inputs.items()}


def _value(given: Mapping[str, Any]) -> str | list[str]:
    if "selected_options" in given:
        return [option["value"] for option in given["selected_options"] or ()]
    held = given.get("value") or given.get("selected_date") or given.get("selected_user")
    return str(held or "").strip()


def text_input(text: str | None, limit: int) -> Block:
    initial = {"initial_value": text[:limit]} if text else {}
    return {"type": "plain_text_input", "max_length": limit, **initial}


def input_block(name: str, label: str, element: Block) -> Block:
    element = element | {"action_id": "value"}
    return {"type": "input", "block_id": name, "label": plain(label, 75), "element": element}
