"""Evidence that a reader doubts: the question to whoever may know, and the form to correct it."""

from bot import intents
from bot.blocks import labels, note_card
from bot.blocks.elements import (
    Block,
    Rendered,
    actions,
    button,
    context_block,
    day,
    inline,
    link,
    quote,
    section,
)
from bot.blocks.forms import note_form
from policies.recall.captions import label
from policies.recall.hits import Hit, passage_number


def put(hit: Hit, doubter: str, fault: intents.Fault) -> Rendered:
    """The message to whoever answers for the evidence."""
    asked = (
        f"I showed this in an answer, and {inline(doubter)} says that it is "
        f"{note_card.FAULTS[fault]}. *What is true now?* If this still is, do nothing."
    )
    return Rendered("Is this still true?", [section(asked), *_quoted(hit), *_correct(hit)], [hit])


def thanks(hit: Hit, opening: str) -> Rendered:
    line = f"{opening} If you know what is true, tell me and I will keep it as a note."
    return Rendered("Thank you.", [section(line), *_correct(hit)])


def correction_form(hit: Hit, metadata: str, fields: intents.NoteFields) -> Block:
    """It starts empty, so that the note holds only the words of whoever saves it (rule 3)."""
    advice = context_block(
        "Write a whole sentence that says what it is about. It is saved under your name, and "
        f"{labels.audience(hit.labels.audience)}. What it corrects is then marked as outdated."
    )
    title = intents.OpenCorrectionForm.title
    return note_form(title, metadata, fields, above=[*_quoted(hit), advice])


def _quoted(hit: Hit) -> list[Block]:
    when = link(hit.url, day(hit.date) or "open") if hit.date or hit.url else None
    whose = context_block(inline(label(hit), 200), note_card.place(hit.ref, hit.where), when)
    return [section(quote(hit.text, 1_500)), whose]


def _correct(hit: Hit) -> list[Block]:
    opening = intents.OpenCorrectionForm(passage_number(hit.id) or 0)
    return actions([button("Say what is true…", opening)])
