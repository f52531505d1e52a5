"""A note's card, in every state of its life."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.blocks import buttons
from bot.blocks.elements import (
    Block,
    Rendered,
    actions,
    context_block,
    day,
    in_queue,
    inline,
    link,
    plain_section,
    quote,
    section,
)
from policies import prompt_budget
from policies.actions import Action
from policies.connectors import connector_of
from policies.labels import Audience, Intake, Provenance
from policies.notes import IN_PLAY, WAITING, Citation, Note, QuoteStatus, State
from policies.recall.captions import note_label
from policies.secrets import removal_notice
from policies.text import counted

QUOTES, RIVALS = 3, 2

_GONE = {State.WITHDRAWN: "Undone", State.SUPERSEDED: "Replaced with a newer note"}
"""A note may enter these states by an action on another note, whose headline would not fit."""
_PINNED_DATE = re.compile(r" \[[^\[\]]*\]")
_QUOTE_STATUS = {QuoteStatus.EDITED: "*edited since*", QuoteStatus.DELETED: "*deleted since*"}


@dataclass(frozen=True, slots=True)
class LastAction:
    """The last thing done to a note. `by` is None for Sayso."""

    action: Action
    by: str | None
    can_undo: bool
    wording: str | None = None
    """Words to show in place of the action's own headline."""


PROPOSED = LastAction(Action.PROPOSE, None, can_undo=False)


def card(note: Note, last: LastAction, opening: str | None = None) -> Rendered:
    """The note, what it rests on, where it stands and what can be done about it."""
    blocks = [
        *([section(opening)] if opening else []),
        plain_section(note.text, 1_500),
        *([context_block(removed)] if (removed := removal_notice(note.text)) else []),
        labels(note),
        *evidence(note),
        *rivals(note),
        context_block(outcome(note, last)),
        *actions(buttons.on_card(note, can_undo=last.can_undo)),
    ]
    waiting = "A note is waiting for a decision."
    return Rendered(waiting if note.state in WAITING else outcome(note, last), blocks, [note])


def prompt(note: Note, last: LastAction, *, in_thread: bool) -> Rendered:
    """The question to someone who just stated a decision, and then the answer to it."""
    if note.state is State.REJECTED:
        declined = f"Not remembered. {inline(last.by or 'Someone')} said no."
        return Rendered(declined, [context_block(declined)], [note])
    if note.state is not State.UNCONFIRMED:
        confirmed = replace(last, wording="Remembered, as confirmed")
        return card(note, confirmed if last.action is Action.PROMOTE else last)
    lines = note.text.splitlines()
    spoken = len(note.citations[0].quote.splitlines()) if note.citations[1:] else len(lines)
    context, statement = "\n".join(lines[:-spoken]), "\n".join(lines[-spoken:])
    worded = note.labels.provenance is Provenance.SUMMARY
    said = None if in_thread or not note.citations else _whose(note.citations[0], "Said by ")
    blocks = [
        plain_section(prompt_budget.question(statement), 2_000),
        *([context_block(f"With what it answers:\n{quote(context, 1_500)}")] if context else []),
        context_block(
            said,
            "In a model's words" if worded else None,
            f"If you say yes, {audience(note.labels.audience)}",
            _external(note),
        ),
        *rivals(note),
        *actions(buttons.on_card(note, can_undo=last.can_undo)),
    ]
    return Rendered("Want me to remember that?", blocks, [note])


def known(note: Note) -> Rendered:
    """For a second save of the same thing. It offers no Undo, which would undo the first."""
    opening = section("I already have this.")
    blocks = [
        opening,
        plain_section(note.text, 1_500),
        labels(note),
        *actions(buttons.choices(note)),
    ]
    return Rendered("I already have this.", blocks, [note])


def check(note: Note, last: LastAction, about: str, *, answered: bool) -> Rendered:
    """The question to a note's owner about an old note, or one whose evidence changed."""
    if answered or note.state is not State.CANON:
        return card(note, last)
    why = "This note of yours is getting old."
    if about == "evidence":
        why = f"Something that this note of yours quotes was {note.quote_status}."
    question = section(f"{why} *Is it still true?*")
    blocks = [
        question,
        plain_section(note.text, 1_500),
        labels(note),
        *evidence(note),
        *actions(buttons.on_check(note)),
    ]
    return Rendered("Is this note still true?", blocks, [note])


def receipt(note: Note, last: LastAction) -> Rendered:
    """One line on what became of a note, to stand above a list."""
    undo = next(map(in_queue, buttons.undo(note, can_undo=last.can_undo)), None)
    line = section(f"{outcome(note, last)}\n{quote(note.title, 200)}", undo)
    return Rendered("Done.", [line], [note], brief=True)


def labels(note: Note) -> Block:
    """Its kind and its three labels, in plain words."""
    return context_block(
        note.kind.capitalize(),
        inline(note_label(note), 200),
        intake(note.labels.intake),
        note.project and f"project {inline(note.project)}",
        f"until {day(note.ends_on)}" if note.ends_on else None,
        audience(note.labels.audience),
    )


def intake(tier: Intake) -> str:
    return "⇢ external intake" if tier is Intake.EXTERNAL else "internal"


def credit(note: Note) -> Block:
    """Whose note it is, and since when, with a link to where it came from."""
    url = note.citations[0].url if note.citations else None
    when = link(url, day(note.decided_at or note.created_at))
    return context_block(inline(note_label(note), 200), intake(note.labels.intake), when)


def place(ref: str | None, title: str | None) -> str | None:
    """Where something was found. The service is named where a title alone would be unclear."""
    connector = connector_of(ref)
    service = f" ({connector.title})" if connector and connector.named_on_cards else ""
    return inline(title) + service if title else None


def audience(readers: Audience) -> str:
    if readers.scope == "channel":
        return f"only members of <#{readers.id}> can see it"
    return "the whole team can see it" if readers.scope == "team" else "only you can see it"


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


def rivals(note: Note, most: int = RIVALS, limit: int = 400) -> Iterator[Block]:
    """The notes that it disagrees with, while that still matters."""
    if note.state not in IN_PLAY:
        return
    for rival in note.conflicts_with[:most]:
        which = "this note" if rival.state is State.CANON else "another waiting note"
        yield section(f":warning: *It disagrees with {which}:*\n{quote(rival.text, limit)}")
        yield credit(rival)
    if len(note.conflicts_with) > most:
        yield context_block(f"and with {counted(len(note.conflicts_with) - most, 'more note')}")


def outcome(note: Note, last: LastAction) -> str:
    """Where a note stands, and on whose word."""
    by = f" by {inline(last.by)}" if last.by else ""
    headline = last.wording or last.action.headline
    if note.held_until:
        held = f"Held{by}" if last.action is Action.HOLD else "Held"
        return f":double_vertical_bar: {held}. It comes back on {day(note.held_until)}."
    if note.state in WAITING:
        return f"Curator says *{note.verdict}*. {inline(note.reason, 400)}"
    if note.state is State.CANON:
        if last.action is Action.PROPOSE:
            return f":white_check_mark: {headline}. {inline(note.reason, 400)}"
        return f":white_check_mark: {headline}{by}."
    if note.state is State.EXPIRED:
        return "Nobody decided in time. Its evidence is kept."
    return f"{_GONE.get(note.state, headline)}{by}."


def _is_in(part: str, whole: str) -> bool:
    """Whether each line of one text is a line of another, but for the dates that Sayso pinned."""
    lines, among = (
        {*map(str.strip, _PINNED_DATE.sub("", each).splitlines())} for each in (part, whole)
    )
    return bool(lines) and lines <= among


def _external(note: Note) -> str | None:
    return intake(Intake.EXTERNAL) if note.labels.intake is Intake.EXTERNAL else None


def _whose(citation: Citation, opening: str = "") -> str:
    names = (
        citation.author and inline(citation.author),
        place(citation.ref, citation.source_title),
    )
    who = " in ".join(filter(None, names)) or "its source"
    when = link(citation.url, day(citation.at) or "open") if citation.at or citation.url else ""
    return opening + ", ".join(filter(None, (who, when, _QUOTE_STATUS.get(citation.quote_status))))
