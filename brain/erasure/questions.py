"""Forgotten words, in the open questions that repeat them."""

from collections.abc import Sequence

from brain.cards import store as cards
from brain.db import questions, tables
from brain.db.database import Transaction
from policies.access import Clearance
from policies.erasure.erased_text import ErasedText
from policies.erasure.phrases import Phrase, PhraseFinder, mask
from policies.notes import Note


def mask_questions(
    tx: Transaction, notes: Sequence[Note], erased: Sequence[ErasedText], clearance: Clearance
) -> None:
    """Only in those that whoever forgets may read."""
    if not (open_questions := questions.readable(tx, clearance)):
        return
    phrases = [*(Phrase.of(note.body) for note in notes), *(text.whole for text in erased)]
    finder = PhraseFinder(filter(None, phrases))
    for question in open_questions:
        if (left := mask(question.text, finder)) != question.text:
            questions.update(tx, tables.questions.c.id == question.id, text=left)
            cards.mark_outdated(tx, [question.id], "questions")
