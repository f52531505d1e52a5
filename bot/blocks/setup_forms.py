"""The forms that set Sayso up. None of them asks for a token."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from bot.blocks.elements import TEXT_LIMIT, Block, context_block, day, inline, link, plain, section
from bot.blocks.forms import input_block, text_input
from bot.blocks.setup import readers
from bot.intents import ConnectFields, PartFields
from brain.erasure.exclusions import Loss
from brain.evidence.llm_reading.cost import ReadingCost
from brain.evidence.withheld import WithheldItem
from brain.setup import ConnectionDraft
from policies.connectors import NOTION, PRODUCTIVE, Connector
from policies.labels import Audience
from policies.notes import MAX_PROJECT_CHARACTERS
from policies.reader import ConnectionPart, Outline
from policies.since import BEGINNING
from policies.text import counted

Options = Mapping[str, str]
"""What a menu offers: labels by value."""

_MENU = 100
"""Slack allows a menu this many options."""
_WITHHELD = 50
"""Each takes one of the 100 blocks that Slack allows a form."""
_LINK_CHARACTERS = 500
_INVITE = "I see only the channels that I am in. Type /invite @Sayso in one to add it."
_TARGETS = {
    NOTION.name: "The link to a page or database. First share it with Sayso's integration.",
    PRODUCTIVE.name: "The link to a project, its number, or “all”.",
}
_SINCE = {
    "all": "From the beginning",
    "30d": "30 days",
    "90d": "90 days",
    "1y": "A year",
    "2y": "Two years",
}

NO_CHANNELS = "Type `/invite @Sayso` in the channel first, and then come back here."


def review(channels: Options, current: str | None) -> list[Block]:
    hint = f"It may be private, and must have no guests in it. {_INVITE}"
    return [_field("channel", "Review channel", _select(channels, current), hint)]


def project() -> list[Block]:
    nicknames, lead = text_input("", 500), {"type": "users_select"}
    return [
        _field(
            "name",
            "Name",
            text_input("", MAX_PROJECT_CHARACTERS),
            "The whole team will know of it. Give an existing name to add to that project.",
        ),
        _field("aliases", "Nicknames", nicknames, "Put commas between them.", optional=True),
        _field(
            "lead",
            "Lead",
            lead,
            "They review its notes, and take them over from anyone who leaves.",
            optional=True,
        ),
    ]


def connect(connector: Connector, fields: ConnectFields, choices: Options) -> list[Block]:
    """The first step. `choices` are Slack's channels or, for any other service, audiences."""
    if connector.knows_audience:
        blocks = [_field("target", "Channel", _select(choices, fields.target), _INVITE)]
    else:
        address = text_input(fields.target, _LINK_CHARACTERS)
        blocks = [
            _field("target", "Link", address, _TARGETS.get(connector.name, connector.summary)),
            _field("audience", "Who may see it", _select(choices, fields.audience)),
        ]
    periods = {fields.since: f"From {fields.since}"} | _SINCE
    named = text_input(fields.project, MAX_PROJECT_CHARACTERS)
    return [
        *blocks,
        _field("since", "How far back to read", _select(periods, fields.since)),
        _field("project", "Project", named, "The client that all of it is about.", optional=True),
    ]


def confirm(
    connector: Connector,
    drafted: ConnectionDraft,
    outline: Outline,
    fields: PartFields,
    rate: ReadingCost | None,
) -> list[Block]:
    """The second step: what will be read and who will see it, with what can be left out."""
    connection = drafted.connection
    since = connection.since if connection.since != BEGINNING else None
    facts = (
        f"I will read *{inline(connection.name, 200)}*"
        f"{f', from {day(since)}' if since else ''}, and keep up with it.",
        f"{readers(connection.audience)} can recall it.",
        connection.project and f"It will belong to {inline(connection.project)}.",
        "Nothing I conclude from it becomes a note until someone says yes.",
        rate and rate.rate_in_words,
    )
    blocks = [section("\n".join(fact for fact in facts if fact))]
    if outline.parts:
        offered = _labels(outline.shallowest(_MENU))
        hint = "Each goes with all that is under it."
        menu = _select_many(offered, fields.leave_out)
        blocks.append(_field("leave_out", "Leave out", menu, hint, optional=True))
    if len(outline.parts) > _MENU or not outline.complete:
        links = text_input(fields.links, TEXT_LIMIT) | {"multiline": True}
        blocks.append(context_block("That list is not all that I will read."))
        blocks.append(_field("links", "Also leave out", links, "A link a line.", optional=True))
    if drafted.excluded:
        menu = _select_many(_labels(drafted.excluded), fields.include)
        hint = "These are left out now."
        blocks.append(_field("include", "Read after all", menu, hint, optional=True))
    if connector.extras:
        extras = {each: each.replace("-", " ").capitalize() for each in connector.extras}
        menu = _select_many(extras, fields.extras) | {"type": "checkboxes"}
        blocks.append(_field("extras", "Also read", menu, optional=True))
    return blocks


def withheld(items: Sequence[WithheldItem], audience: Audience) -> list[Block]:
    shown = items[:_WITHHELD]
    parts = [ConnectionPart(str(it.id), it.name or f"Item {n}") for n, it in enumerate(shown, 1)]
    warning = (
        "These may have come from a private or left-out place, so I have kept nothing of what "
        f"they say. *{readers(audience)} will be able to recall those that you include.*"
    )
    rows = (link(it.url, inline(part.name, 300)) for it, part in zip(shown, parts, strict=True))
    more = len(items) - len(shown)
    hint = "What lies under a page stays withheld unless you pick it too."
    return [
        section(warning),
        *map(context_block, rows),
        *([context_block(f"{more:,} more will be listed after these.")] if more else []),
        _field("include", "Include", _select_many(_labels(parts), ()), hint),
    ]


def problem(error: Exception) -> Block:
    return section(f":warning: {inline(str(error), 600)}")


def erasing(loss: Loss) -> Block:
    notes = f", and {counted(loss.notes, 'note')} drawn from there" if loss.notes else ""
    return section(
        f":warning: *Leaving that out erases my copy of {counted(loss.sources, 'source')}{notes}.* "
        "The originals stay. Press *Connect* again to go ahead."
    )


def _labels(parts: Sequence[ConnectionPart]) -> Options:
    """A long path loses its start, since its end is what tells it from the others."""
    return {
        part.ref: part.name if len(part.name) <= 70 else f"…{part.name[-69:]}" for part in parts
    }


def _field(name: str, label: str, element: Block, hint: str = "", **more: Any) -> Block:
    return input_block(name, label, element) | ({"hint": plain(hint, 300)} if hint else {}) | more


def _options(offered: Options) -> list[Block]:
    return [{"text": plain(label, 75), "value": value} for value, label in offered.items()][:_MENU]


def _select(offered: Options, chosen: str | None) -> Block:
    options = _options(offered)
    initial = next((each for each in options if each["value"] == chosen), None)
    menu: Block = {"type": "static_select", "options": options}
    return menu | {"initial_option": initial} if initial else menu


def _select_many(offered: Options, chosen: Collection[str]) -> Block:
    options = _options(offered)
    initial = [each for each in options if each["value"] in chosen]
    menu: Block = {"type": "multi_static_select", "options": options}
    return menu | {"initial_options": initial} if initial else menu
