"""A project's brief: each line with its label, its link and a button to what is behind it."""

from collections.abc import Iterator

from bot import intents
from bot.blocks import labels
from bot.blocks.elements import (
    MESSAGE_BLOCKS,
    MESSAGE_CHARACTERS,
    TEXT_LIMIT,
    Block,
    Rendered,
    actions,
    button,
    context_block,
    day,
    fitting,
    header,
    inline,
    link,
    plain_section,
    quote,
    section,
)
from policies.briefs import formats
from policies.briefs.brief import ONE_SCREEN, PEOPLE, Brief, BriefLine, BriefPart
from policies.labels import TEAM
from policies.projects import BY_ID
from policies.recall.captions import label
from policies.recall.hits import passage_number
from policies.text import one_line, split

_LINE_CHARACTERS = 200
_WHO_IS_WHO = "Someone in the wrong list? Use `/sayso freelancer @name` or `/sayso contact @name`."


def screen(whole: Brief, view: intents.ShowBrief) -> Rendered:
    """One screen of a brief, or as much of one part or of its Markdown as Slack has room for."""
    whole = whole.only(view.part) if view.part else whole
    for room in range(MESSAGE_BLOCKS if view.part or view.markdown else ONE_SCREEN, -1, -1):
        shown = whole.shortened(room, uncut=PEOPLE)  # Their names share a line.
        blocks = list(_as_markdown(shown) if view.markdown else _blocks(shown, view.part))
        if fitting([blocks], MESSAGE_BLOCKS, MESSAGE_CHARACTERS):
            break
    return Rendered("A brief", blocks, shown.hits)


def _blocks(brief: Brief, only: BriefPart | None) -> Iterator[Block]:
    again = f"{BY_ID}{brief.project.id} since {brief.since:%Y-%m-%d}"
    yield header(brief.project.name)
    yield context_block(inline(formats.lead_of(brief), 120))
    for each in brief.without_repeats().sections:
        if each.part in PEOPLE:
            yield section(f"*{each.title}:* {', '.join(map(_person, each.lines))}")
            continue
        more = f" (and {each.left_out:,} more)" if each.left_out else ""
        opener = button("Show more", intents.ShowBrief(again, each.part))
        yield section(f"*{each.title}*{more}", opener if more and not only else None)
        yield from map(_line, each.lines)
    if any(each.part in PEOPLE for each in brief.sections):
        yield context_block(_WHO_IS_WHO)
    if brief.sections:
        yield from actions([button("As Markdown", intents.ShowBrief(again, only, markdown=True))])
    else:
        yield section(formats.EMPTY)


def _person(line: BriefLine) -> str:
    guess = f" ({inline(line.remark, 120)})" if line.facts.get("also_on") else ""
    return link(line.hit.url, inline(line.text, 80)) + guess


def _line(line: BriefLine) -> Block:
    hit, note = line.hit, line.hit.note
    other = f" “{one_line(line.other.text, 120)}”" if line.other else ""
    when = f"{'as of ' if hit.as_of else ''}{day(hit.date) or 'open'}"
    facts = (
        line.remark and f"*{inline(line.remark + other, 250)}*",
        labels.outdated(hit.outdated) if hit.outdated and not note else None,
        inline(label(hit), 200),
        labels.external(note) if note else labels.AS_FOUND,
        None if hit.labels.audience == TEAM else labels.audience(hit.labels.audience),
        link(hit.url, when),
    )
    behind = (
        button("Says who?", intents.SaysWho(note.id))
        if note
        else button("Show source", intents.ShowSource(passage_number(hit.id) or 0))
    )
    words = quote(one_line(line.text, _LINE_CHARACTERS), 2 * _LINE_CHARACTERS)
    return section(f"{words}\n{'  ·  '.join(filter(None, facts))}", behind)


def _as_markdown(brief: Brief) -> Iterator[Block]:
    for piece in split(formats.markdown(brief), TEXT_LIMIT // 2):
        yield plain_section(piece, TEXT_LIMIT)
