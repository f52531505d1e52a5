"""The gate drops only what is too thin or already known. It treats both tiers alike (rule 5)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from policies.compare.relation import Relation, canonical
from policies.labels import Labels
from policies.notes import IN_PLAY, WAITING, Candidate, Note, State
from policies.secrets import MASK

_MIN_CHARACTERS = 12
_SHORT_FACT = re.compile(r"(?!(?:it|that|this|he|she|they)\b)\w+(?: (?:is|are|=) \S|: \S*\d)", re.I)
"""Such as "VAT is 21%", which says all that it needs to in fewer characters."""
_IDEOGRAPH = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_PINNED_DATE = re.compile(r" \[[^\[\]]*\d{4}\]")
_SETTLED = {
    State.REJECTED: "a person already rejected it",
    State.SUPERSEDED: "a person has since corrected it",
    State.WITHDRAWN: "a person corrected or withdrew it",
    State.ENDED: "it is no longer true",
}


@dataclass(frozen=True, slots=True)
class Drop:
    """Why a candidate went no further. The reason holds none of its words, so it can be logged."""

    reason: str
    duplicate_of: Note | None = None


FORGOTTEN = Drop("Forgotten: a person erased this, and it stays erased.")


def too_thin(body: str) -> Drop | None:
    said = _IDEOGRAPH.sub(" xx", body.replace(MASK, "")).strip()  # An ideograph is about a word.
    short = len(said) < _MIN_CHARACTERS and not _SHORT_FACT.match(said)
    if short or len(re.findall(r"\w+", said[:1000])) < 2:
        return Drop("Too thin: it needs a few words that make sense alone.")
    return None


def told_apart_by_title(note: Note, candidate: Candidate) -> bool:
    """Whether one body makes two statements, as under "Acme's terms" and "Globex's terms".

    A title never revives what a person turned down.
    """
    if note.state in _SETTLED:
        return False
    old, new = (set(re.findall(r"\w+", text.casefold())) for text in (note.text, candidate.text))
    return canonical(note.body) == canonical(candidate.body) and not (old <= new or new <= old)


def repeat(
    earlier: Iterable[Note], candidate: Candidate, labels: Labels, *, explicit: bool
) -> Drop | None:
    """Drop a second note from one message.

    A save is dropped only for canon or an earlier save, and never if its saver reworded it or
    the message has been edited since.
    """
    said = without_pins(candidate.body)
    # A reply is cited first, and written after the question that it answers.
    quoted = " ".join(each.quote for each in reversed(candidate.citations))
    reworded = bool(quoted) and canonical(quoted) != canonical(said)
    for note in earlier:
        saved_already = note.state is State.PENDING and note.labels == labels and note.owner_id
        changed = reworded or _was_edited(note, candidate)
        other_words = changed and canonical(said) != canonical(without_pins(note.body))
        if not explicit or ((note.state is State.CANON or saved_already) and not other_words):
            return Drop("Duplicate: this message already has its note.", note)
    return None


def _was_edited(note: Note, candidate: Candidate) -> bool:
    """Whether the message that both come from has lost the words that the note quotes."""
    now = {each.ref: canonical(each.quote) for each in candidate.citations[:1]}
    return any(c.ref in now and canonical(c.quote) not in now[c.ref] for c in note.citations)


def without_pins(text: str) -> str:
    """A note's words without the dates that Sayso added in brackets."""
    return _PINNED_DATE.sub("", text)


def duplicate(related: Iterable[tuple[Note, Relation]], *, explicit: bool) -> Drop | None:
    """Drop what is known or was settled (rule 8). A save is dropped only if canon is the same."""
    for note, relation in sorted(related, key=lambda pair: pair[0].state is not State.CANON):
        same = relation is Relation.SAME
        if same and note.state is State.CANON:
            return Drop("Duplicate: the team already knows this.", note)
        if explicit or not (same or relation is Relation.RESTATED):
            continue
        if note.state is State.CANON:
            return Drop("Duplicate: it restates a note that the team already has.", note)
        if note.state in WAITING:
            return Drop("Duplicate: the same is already waiting for a decision.", note)
        if note.state in _SETTLED:
            return Drop(f"Duplicate: {_SETTLED[note.state]}.", note)
    return None


def no_news(related: Iterable[tuple[Note, Relation]], *, reference: bool) -> Drop | None:
    """Drop what Sayso drew from evidence but would tell a reviewer nothing. It stays searchable.

    `reference` is for a document's sentence that states no decision and no change.
    """
    current = [(note, relation) for note, relation in related if note.state in IN_PLAY]
    if any(relation is Relation.CONFLICT for _, relation in current):
        return None
    if twin := next((note for note, relation in current if relation is Relation.AGREES), None):
        return Drop("Duplicate: it supports a note that says the same in other words.", twin)
    return Drop("No news: it is reference, which a search already finds.") if reference else None
