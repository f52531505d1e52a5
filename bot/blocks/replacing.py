"""The notes that one may replace. Each stands beside the one button that retires it."""

from collections.abc import Iterator

from bot import intents
from bot.blocks import buttons
from bot.blocks.elements import Block, button, context_block, inline, quote, section
from bot.blocks.labels import credit
from policies.access import clearance_of
from policies.actions import Action
from policies.gate import without_pins
from policies.language.values import Value, values_in
from policies.log import standing
from policies.notes import IN_PLAY, MAY_REPLACE, ONCE_CANON, WAITING, Note, QuoteStatus, State
from policies.text import counted


def offered(note: Note) -> list[Note]:
    """Those that it disagrees with and, until someone has made a choice, the nearest in use.

    After a replacement, a note that repeats the retired one's price or date is still offered.
    """
    if note.state not in IN_PLAY:
        return []
    kept_both = any(line.action is Action.KEEP_BOTH for line in standing(note.log))
    quiet = kept_both or note.state is State.UNCONFIRMED
    near = [] if quiet else [other for other in note.near if other.state is State.CANON]
    if retired := replaced(note):
        near = [other for other in near if other.id not in {old.id for old in retired}]
        outdated = {value for old in retired for value in _values(old)} - _values(note)
        near = [other for other in near if outdated & _values(other)]
    return list({other.id: other for other in (*note.conflicts_with, *near)}.values())[:MAY_REPLACE]


def _values(note: Note) -> set[Value]:
    return set(values_in(without_pins(note.text)))


def replaced(note: Note) -> list[Note]:
    """The other statements that it took, or will take, the place of."""
    if note.is_share_request:
        return [old for old in note.supersedes if old.labels.audience != note.labels.audience]
    return [] if note.state in (State.WITHDRAWN, State.REJECTED) else list(note.replaced)


def shown(note: Note) -> list[Note]:
    """Every note whose words `offers` shows."""
    return [*replaced(note), *offered(note)]


def offers(note: Note, limit: int = 400) -> Iterator[Block]:
    for old in replaced(note)[:MAY_REPLACE]:
        took = "It will replace" if note.is_share_request else "It replaced"
        yield context_block(f"{took}:\n{quote(old.text, limit // 2)}")
    for wrong in [each for each in note.corrects if each.quote][:MAY_REPLACE]:
        if note.state in ONCE_CANON:
            yield context_block(f"It marks this as outdated:\n{quote(wrong.quote, limit // 2)}")
    disputed, others = {rival.id for rival in note.conflicts_with}, offered(note)
    for rival in (other for other in others if other.id in disputed):
        heading, choice = _dispute(note, rival)
        yield section(f":warning: *{heading}*\n{quote(rival.text, limit)}", choice)
        yield credit(rival)
    if (more := len(disputed) - MAY_REPLACE) > 0 and others:
        yield context_block(f"and with {counted(more, 'more note')}")
    near = [other for other in others if other.id not in disputed]
    if near:
        which = "one of these" if near[1:] else "this"
        yield context_block(f"Does it make {which} out of date? If not, do nothing.")
    for other in near:
        yield section(quote(other.text, limit // 2), _replaces(note, other))
        if caution := note.caution_about(other):
            yield context_block(inline(caution, 300))


def _dispute(note: Note, rival: Note) -> tuple[str, Block | None]:
    """Between equals, only the newer note is offered as the survivor."""
    if rival.id > note.id and (rival.state in WAITING) == (note.state in WAITING):
        heading = "A newer note disagrees. Using it instead retires the note above:"
        fits = clearance_of(note.labels.audience).allows(rival.labels.audience)
        choice = button("Use this instead", intents.Replace(rival.id, note.id))
        return heading, choice if fits else None
    which = "this note" if rival.state is State.CANON else "another waiting note"
    return f"It disagrees with {which}:", _replaces(note, rival)


def _replaces(note: Note, old: Note) -> Block | None:
    """A private note must be shared to replace the team's, or they would be left with none."""
    edited = note.state in WAITING and note.quote_status is QuoteStatus.EDITED
    intent = intents.Replace(note.id, old.id, anyway=edited)
    if note.is_share_request:
        return button("Share and replace this", intent)
    if clearance_of(old.labels.audience).allows(note.labels.audience):
        return button(f"Replaces this{' anyway' * edited}", intent)
    if buttons.is_shareable(note):
        return button("Share and replace this", intents.Share(note.id, replacing=old.id))
    return None
