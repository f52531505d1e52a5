"""A note's card, in every state of its life."""

from collections.abc import Iterator

from bot.blocks import buttons, replacing
from bot.blocks.elements import (
    Block,
    Rendered,
    actions,
    context_block,
    day,
    inline,
    link,
    plain_section,
    quote,
    section,
)
from bot.blocks.labels import audience, credit, external, labels
from bot.blocks.outcome import outcome
from policies import prompt_budget
from policies.actions import Action
from policies.connectors import connector_of
from policies.gate import without_pins
from policies.labels import Provenance
from policies.notes import IN_PLAY, WAITING, Citation, Note, QuoteStatus, State
from policies.secrets import removal_notice
from policies.text import counted

QUOTES = 3
FAULTS = {"wrong": "wrong", "outdated": "out of date"}

_QUOTE_STATUS = {QuoteStatus.EDITED: "*edited since*", QuoteStatus.DELETED: "*deleted since*"}


def card(
    note: Note, opening: str | None = None, promoted: str = Action.PROMOTE.headline
) -> Rendered:
    """The note, what it rests on, where it stands and what can be done about it."""
    stands = outcome(note, promoted)
    blocks = [
        *([section(opening)] if opening else []),
        *share_request(note),
        plain_section(note.text, 1_500),
        *([context_block(removed)] if (removed := removal_notice(note.text)) else []),
        labels(note),
        *evidence(note),
        *replacing.offers(note),
        *([context_block(stands)] if stands else []),
        *actions(buttons.on_card(note)),
    ]
    text = "A note is waiting for a decision." if note.state in WAITING else stands
    return Rendered(text or "A note", blocks, [note, *replacing.shown(note)])


def share_request(note: Note) -> Iterator[Block]:
    """The heading of a note that approving would widen, whatever else has happened to it."""
    if note.is_share_request:
        asker = inline(note.account.shared_by or "Someone")
        yield section(
            f":unlock: *{asker} asks to share this with the whole team.* "
            f"Until someone agrees, {audience(note.labels.audience)}."
        )


def prompt(note: Note, *, in_thread: bool) -> Rendered:
    """The question to someone who just stated a decision, and then the answer to it."""
    if note.state is State.REJECTED:
        declined = f"Not remembered. {inline(note.account.rejected_by or 'Someone')} said no."
        return Rendered(declined, [section(declined, next(buttons.undo(note), None))], [note])
    if note.state is not State.UNCONFIRMED:
        return card(note, promoted="Remembered, as confirmed")
    lines = note.text.splitlines()
    spoken = len(note.citations[0].quote.splitlines()) if note.citations[1:] else len(lines)
    context, statement = "\n".join(lines[:-spoken]), "\n".join(lines[-spoken:])
    worded = note.labels.provenance is Provenance.SUMMARY and not note.account.reworded_by
    said = None if in_thread or not note.citations else _whose(note.citations[0], "Said by ")
    blocks = [
        plain_section(prompt_budget.question(statement), 2_000),
        *([context_block(f"With what it answers:\n{quote(context, 1_500)}")] if context else []),
        context_block(
            said,
            "In a model's words" if worded else None,
            f"If you say yes, {audience(note.labels.audience)}",
            external(note),
            outcome(note),
        ),
        *replacing.offers(note),
        *actions(buttons.on_card(note)),
    ]
    return Rendered("Want me to remember that?", blocks, [note, *replacing.shown(note)])


def known(note: Note) -> Rendered:
    """For a second save of the same thing. It offers no Undo, which would undo the first."""
    editing = [buttons.edit(note)] if note.state is State.CANON else []
    blocks = [
        section("I already have this."),
        plain_section(note.text, 1_500),
        labels(note),
        *replacing.offers(note),
        *actions([*buttons.choices(note), *editing]),
    ]
    return Rendered("I already have this.", blocks, [note, *replacing.shown(note)])


def check(note: Note, about: str, doubter: str | None, *, answered: bool) -> Rendered:
    """The question to a note's owner about an old or doubted note, or changed evidence."""
    if answered or note.state is not State.CANON:
        return card(note)
    why = "This note of yours is getting old."
    if about == "evidence":
        why = f"Something that this note of yours quotes was {note.quote_status}."
    if doubter:
        why = f"{inline(doubter)} says that this note is {FAULTS[about]}."
    question = section(f"{why} *Is it still true?*")
    blocks = [
        question,
        plain_section(note.text, 1_500),
        labels(note),
        *evidence(note),
        *actions(buttons.on_check(note)),
    ]
    return Rendered("Is this note still true?", blocks, [note])


def receipt(note: Note, opening: str | None = None) -> Rendered:
    """A line on what became of a note, with its Undo."""
    lines = "\n".join(filter(None, [opening, outcome(note), quote(note.title, 200)]))
    line = section(lines, next(buttons.undo(note), None))
    return Rendered(opening or "Done.", [line], [note], brief=True)


def place(ref: str | None, title: str | None) -> str | None:
    """Where something was found. The service is named where a title alone would be unclear."""
    connector = connector_of(ref)
    service = f" ({connector.title})" if connector and connector.named_on_cards else ""
    return inline(title) + service if title else None


def evidence(note: Note, most: int = QUOTES, limit: int = 500) -> Iterator[Block]:
    """Its quotes. Where the note is made of them, they are credited and not repeated."""
    held = [each for each in note.citations if _is_in(each.quote, note.text)]
    if not _is_in(note.text, "\n".join(each.quote for each in held)):
        held = []
    if held:
        yield context_block("Word for word from " + " and ".join(map(_whose, held[:QUOTES])))
    others = [each for each in note.citations if each not in held[:QUOTES]]
    shown = others[: most - bool(held)]
    for citation in shown:
        if citation.quote.strip():
            yield context_block(f"{quote(citation.quote, limit)}\n{_whose(citation)}")
        else:
            yield context_block(_whose(citation, "It quoted "))
    if len(others) > len(shown):
        yield context_block(f"and {counted(len(others) - len(shown), 'more quote')}")


def rivals(note: Note, most: int, limit: int) -> Iterator[Block]:
    """The notes that it disagrees with, for a reader who is not deciding anything."""
    if note.state not in IN_PLAY:
        return
    for rival in note.conflicts_with[:most]:
        which = "this note" if rival.state is State.CANON else "another waiting note"
        yield section(f":warning: *It disagrees with {which}:*\n{quote(rival.text, limit)}")
        yield credit(rival)
    if len(note.conflicts_with) > most:
        yield context_block(f"and with {counted(len(note.conflicts_with) - most, 'more note')}")


def _is_in(part: str, whole: str) -> bool:
    """Whether each line of one text is a line of another, but for the dates that Sayso pinned."""
    lines, among = ({*map(str.strip, without_pins(each).splitlines())} for each in (part, whole))
    return bool(lines) and lines <= among


def _whose(citation: Citation, opening: str = "") -> str:
    names = (
        citation.author and inline(citation.author),
        place(citation.ref, citation.source_title),
    )
    who = " in ".join(filter(None, names)) or "its source"
    when = link(citation.url, day(citation.at) or "open") if citation.at or citation.url else ""
    return opening + ", ".join(filter(None, (who, when, _QUOTE_STATUS.get(citation.quote_status))))
