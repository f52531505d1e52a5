"""Lists of notes: the digest, and those to pick from."""

from collections.abc import Callable, Sequence

from bot import intents
from bot.blocks.elements import (
    Block,
    Rendered,
    actions,
    button,
    context_block,
    day,
    inline,
    joined,
    plain_section,
    quote,
    section,
)
from bot.blocks.labels import STATES, credit
from brain.cards.digest import Digest
from policies.notes import Note
from policies.text import one_line

_IN_DIGEST = 5


def digest(news: Digest) -> Rendered:
    """What is new since the last digest."""
    parts = {"New to review": news.holds, "In conflict": news.conflicts, "Due a check": news.checks}
    blocks = [section("*Today in Sayso*")]
    for heading, found in parts.items():
        if found:
            blocks.append(section(f"*{heading}* ({len(found):,})"))
            blocks += joined(map(line, found[:_IN_DIGEST]))
    blocks += actions([button("Review what waits", intents.ShowPending())] if news.holds else [])
    shown = [note for found in parts.values() for note in found[:_IN_DIGEST]]
    return Rendered("Today in Sayso", blocks, shown)


def picker(heading: str, found: Sequence[Note], choose: Callable[[Note], Block]) -> Rendered:
    """A few notes, each with a button."""
    blocks = [section(heading)]
    for note in found:
        facts = context_block(
            inline(note.account.in_words, 200), STATES[note.state], day(note.dated)
        )
        blocks += [section(quote(note.text, 400), choose(note)), facts]
    return Rendered("Pick a note.", blocks, found)


def merger(kept: Note, other: Note) -> Rendered:
    """What merging two notes would do, with the button that does it."""
    blocks = [
        section(f"*Merge these two?* These words stay:\n{quote(kept.text, 1_000)}"),
        section(f"These are retired, and their quotes move over:\n{quote(other.text, 1_000)}"),
        *actions([button("Merge", intents.Merge(kept.id, other.id, confirmed=True), "primary")]),
    ]
    return Rendered("Merge these two?", blocks, [kept, other])


def line(note: Note) -> list[Block]:
    """A note's opening words, and the way to the rest."""
    opening = button("Open", intents.SaysWho(note.id))
    return [
        plain_section(one_line(note.text, 160), 200) | {"accessory": opening},
        credit(note),
    ]
