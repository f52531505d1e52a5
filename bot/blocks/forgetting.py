"""What forgetting shows: what was found, the plan, the receipt and the line that others see."""

from collections.abc import Sequence

from bot import intents
from bot.blocks.elements import (
    Block,
    Rendered,
    actions,
    button,
    context_block,
    day,
    inline,
    notice,
    quote,
    section,
)
from brain.erasure.evidence_plan import PlannedPassage
from brain.erasure.plans import Plan
from policies.notes import Note
from policies.recall.captions import note_label
from policies.recall.hits import Hit
from policies.text import counted

_SHOWN = 6


def picker(notes: Sequence[Note], passages: Sequence[Hit]) -> Rendered:
    blocks = [section("Which one? I will show what would go before erasing anything.")]
    for note in notes:
        blocks.append(section(quote(note.text, 400), button("Forget…", intents.Forget(note.id))))
        blocks.append(
            context_block(inline(note_label(note), 200), note.state.value, day(note.created_at))
        )
    for hit in passages:
        choose = button("Forget…", intents.Forget(passage=hit.id))
        blocks.append(section(quote(hit.text, 400), choose))
        blocks.append(
            context_block(
                "evidence",
                inline(hit.where),
                hit.author and inline(hit.author),
                day(hit.date),
            )
        )
    return Rendered("Pick what to forget.", blocks, [*notes, *passages])


def plan(planned: Plan, target: intents.Forget, *, changed: bool = False) -> Rendered:
    """What forgetting would erase, with the button that does exactly that."""
    opening = "Nothing was erased, because this has changed. " if changed else ""
    blocks = [section(f"{opening}*Erase this for good?* There is no undo.")]
    blocks += _group("{} erased", "note", [quote(note.text, 300) for note in planned.notes])
    blocks += _group(
        "{} erased", "excerpt", [_passage(each, each.row.text) for each in planned.erased]
    )
    masked = [_passage(each, each.excerpt) for each in planned.masked]
    blocks += _group("{} kept, with those words masked", "excerpt", masked)
    stay = [quote(note.text, 300) for note in planned.spared]
    blocks += _group("The same words stay in {}", "other note", stay)
    blocks.append(context_block("No sync will bring it back. The originals stay where they are."))
    confirm = intents.Erase(target.note, target.passage, planned.fingerprint)
    blocks += actions([button("Erase for good", confirm, "danger")])
    return Rendered("Erase this for good?", blocks, [*planned.notes, *planned.spared])


def forgotten(who: str, notes: int, passages: int) -> Rendered:
    parts = [counted(notes, "note")] if notes else []
    parts += [f"words from {counted(passages, 'excerpt')}"] if passages else []
    return notice(f":wastebasket: {inline(who)} had me forget {' and '.join(parts)}.")


def disconnected(who: str, name: str) -> Rendered:
    return notice(
        f":electric_plug: {inline(who)} disconnected {inline(name)}. What I read there is hidden."
    )


def _group(heading: str, noun: str, items: Sequence[str]) -> list[Block]:
    if not items:
        return []
    more = f"the first {_SHOWN} are shown" if len(items) > _SHOWN else None
    return [
        context_block(heading.format(counted(len(items), noun)), more),
        *map(section, items[:_SHOWN]),
    ]


def _passage(passage: PlannedPassage, text: str) -> str:
    return f"{inline(passage.row.title)}\n{quote(text, 300)}"
