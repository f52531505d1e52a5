"""Measuring candidates against a question, alone and in their conversation.

An answer often names nothing itself ("Tuesdays, at ten"), so what was said around it counts.
"""

from dataclasses import dataclass

import numpy as np

from brain.search.index.catalog import NO_SLOT, Catalog, Mask, Scores, Slots, Trait, best, code
from brain.search.index.documents import DocumentType
from brain.search.index.sync import View
from brain.search.query.analyze import AnalyzedQuery
from brain.search.query.shape import event_signals, shape_signals
from brain.search.query.visibility import Scope

_CONTEXT = np.array([1.0, 0.6, 0.3, 0.3])
"""The weights in a context: the candidate, the one before, the one before that, the one after."""
_CONVERSATION_STEPS = 8
"""A conversation is taken to reach this many passages each way."""
_LEADING_TEXTS = 40
_EMBEDDED_CHARACTERS = 1_500
_SIMILARITY_OF_ALL_WORDS = 0.5
_LOOKUP_TERMS = 4


@dataclass(frozen=True, slots=True)
class Candidates:
    """Slots, with a row of each mask and a value of each signal for every slot."""

    slots: Slots
    holds: Mask
    """Which terms its text holds."""
    named: Mask
    """Which terms name its speaker, channel or project."""
    follows: Mask
    """Which terms the documents before it hold."""
    cosines: Scores
    """The question's similarity to the slot, and to the document before it."""
    signals: dict[str, Scores]


def measure(view: View, analyzed: AnalyzedQuery, scope: Scope, slots: Slots) -> Candidates:
    """Every signal that ranking weighs."""
    catalog, weights = view.catalog, analyzed.weights
    each, around = _distinct(_conversations(catalog, slots, scope.visible), catalog.size)
    itself, previous, earlier, following = context = around[: len(_CONTEXT)]
    together, held = _held_terms(view, analyzed, each, context)
    cosines, statement = _compared(catalog, analyzed, each)
    similarity = np.maximum(cosines, _estimated(catalog, analyzed, each, together @ weights))
    own, before = similarity[itself], similarity[previous]
    holds, follows = held[itself], held[previous] | held[earlier]
    named = _named(catalog, analyzed, scope, slots)
    nearby = holds | named | follows
    own_words = ((together[itself] | named) @ weights) ** 2
    replies = catalog.has(Trait.ASKS, each[previous]) & ~catalog.has(Trait.ASKS, slots)
    signals = {
        "own_meaning": own,
        "meaning": np.maximum(own, before),
        "context": _context(similarity[context], each[context] != NO_SLOT),
        "conversation": similarity[around].max(axis=0),
        "channel": _channel_share(catalog, each, similarity)[itself],
        "reply": replies * np.maximum(before - own, 0),
        "statement": statement[itself] * (catalog["sort"][slots] < DocumentType.TURN),
        "words": own_words,
        "lookup_words": own_words * _is_lookup(analyzed),
        "words_nearby": nearby @ weights,
        "holds_all": (holds | named).all(axis=1).astype(float) * bool(analyzed.terms),
        "words_in_conversation": (nearby | held[around].any(axis=0)) @ weights,
        "lacks_name": (analyzed.names & ~nearby).any(axis=1).astype(float),
        "lacks_identifier": _lacks_identifier(analyzed, nearby).astype(float),
        "own_project": scope.of_project(catalog, slots).astype(float),
        **shape_signals(catalog, analyzed.text, slots),
        **event_signals(catalog, analyzed, slots, holds, after=each[following]),
        **{
            name: np.full(len(slots), value)
            for name, value in _answerability(analyzed, scope).items()
        },
    }
    return Candidates(slots, holds, named, follows, cosines[context[:2]].T, signals)


def _conversations(catalog: Catalog, slots: Slots, visible: Mask) -> Slots:
    """A column for each slot: the places of `_CONTEXT`, and then the rest of its conversation."""
    before, after = [slots], [slots]
    for _ in range(_CONVERSATION_STEPS):
        before.append(catalog.step("previous", before[-1], visible))
        after.append(catalog.step("next", after[-1], visible))
    # In a thread, the message that opened it says more than the one before the last.
    opener = catalog.step("opener", slots, visible)
    earlier = np.where(opener, opener, before[2])
    return np.stack([slots, before[1], earlier, *after[1:], *before[2:]])


def _distinct(slots: Slots, size: int) -> tuple[Slots, Slots]:
    """The different slots in order, and where each given one is among them, without sorting."""
    present = np.zeros(size, dtype=np.bool_)
    present[slots] = True
    each = np.flatnonzero(present)
    places = np.empty(size, dtype=np.int32)
    places[each] = np.arange(len(each))
    return each, places[slots].astype(np.intp)


def _held_terms(
    view: View, analyzed: AnalyzedQuery, each: Slots, context: Slots
) -> tuple[Mask, Mask]:
    """`Keywords.holding`, but only for contexts, which hold all the best matches by keyword."""
    together, held = np.zeros((2, len(each), len(analyzed.terms)), dtype=np.bool_)
    read = np.flatnonzero(np.bincount(context.ravel()))
    lengths = view.catalog["length"][each[read]]
    together[read], held[read] = view.keywords.holding(analyzed.terms, each[read], lengths)
    return together, held


def _compared(catalog: Catalog, analyzed: AnalyzedQuery, slots: Slots) -> tuple[Scores, Scores]:
    if analyzed.meaning is None:
        return np.zeros(len(slots)), np.zeros(len(slots))
    return analyzed.meaning.compare(catalog, slots)


def _estimated(catalog: Catalog, analyzed: AnalyzedQuery, slots: Slots, words: Scores) -> Scores:
    """For a text with no vector, or too long for one, a similarity estimated from its words."""
    fully_embedded = catalog["embedded"][slots] & (catalog["length"][slots] <= _EMBEDDED_CHARACTERS)
    measured = fully_embedded & (analyzed.meaning is not None)
    return np.where(measured, 0, _SIMILARITY_OF_ALL_WORDS * words)


def _context(similarity: Scores, present: Mask) -> Scores:
    """The weighted mean over a context. A note has no neighbours, and loses nothing by that."""
    return np.asarray((_CONTEXT @ similarity) / (_CONTEXT @ present))


def _channel_share(catalog: Catalog, slots: Slots, similarity: Scores) -> Scores:
    """How many of the most similar texts are in each slot's connection, on a log scale."""
    connections = catalog["connection"][slots]
    leading = best(similarity, _LEADING_TEXTS)
    counts = np.bincount(connections[leading], similarity[leading] > 0, connections.max() + 1)
    # A note has no connection, and is taken to be where the subject is discussed most.
    return np.asarray(np.log1p(np.where(connections, counts[connections], counts.max())))


def _is_lookup(analyzed: AnalyzedQuery) -> bool:
    """Whether it is a few remembered words rather than a question."""
    return len(analyzed.text.split()) <= _LOOKUP_TERMS and not analyzed.text.endswith("?")


def _lacks_identifier(analyzed: AnalyzedQuery, nearby: Mask) -> Mask:
    """Which candidates have no identifier that was asked for. A model takes FAB-792 for FAB-793."""
    asked = np.array([term.is_identifier for term in analyzed.terms], dtype=np.bool_)
    return np.asarray(~(nearby & asked).any(axis=1) & asked.any())


def _named(catalog: Catalog, analyzed: AnalyzedQuery, scope: Scope, slots: Slots) -> Mask:
    """Which terms name a slot's speaker, project or channel, which its own text seldom does."""
    names = np.column_stack([catalog["names"][slots], catalog["project"][slots]])
    codes = np.array([code(term.typed) for term in analyzed.terms], dtype=names.dtype)
    named = np.asarray((names[:, :, None] == codes).any(axis=1))
    for at, term in enumerate(analyzed.terms):
        if places := scope.connections_named(term.words):
            named[:, at] |= np.isin(catalog["connection"][slots], places)
    return named


def _answerability(analyzed: AnalyzedQuery, scope: Scope) -> dict[str, float]:
    """Signals of whether the store holds an answer at all.

    In a larger store, chance matches score higher, and a word that occurs nowhere is a stronger
    sign that the subject was never discussed.
    """
    grown = float(np.interp(np.log(scope.size), np.log((100, 3_000)), (0, 1)))
    unseen = float(analyzed.weights @ analyzed.unseen)
    return {
        "grown": grown,
        "unheard_of": grown * unseen,
        "unheard_of_anywhere": unseen,
        "unknown_name": float(_has_unknown_name(analyzed)),
    }


def _has_unknown_name(analyzed: AnalyzedQuery) -> bool:
    """Whether it asks about someone whom nobody has mentioned. An acronym may be spelled out."""
    text = analyzed.text.replace("’", "'")
    return any(
        unseen and term.typed[:2].istitle() and (is_name or f"{term.typed}'s " in text)
        for term, unseen, is_name in zip(
            analyzed.terms, analyzed.unseen, analyzed.names, strict=True
        )
    )
