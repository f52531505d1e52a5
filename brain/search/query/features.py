"""Measuring candidates against a question, alone and in their conversation.

An answer often names nothing itself ("Tuesdays, at ten"), so what was said around it counts.
"""

import re
from dataclasses import dataclass

import numpy as np

from brain.search.index.catalog import NO_SLOT, Catalog, Mask, Scores, Slots, Trait, code, unit
from brain.search.index.documents import AGENT, DocumentType
from brain.search.index.sync import View
from brain.search.query.analyze import AnalyzedQuery
from brain.search.query.visibility import Scope

_WINDOW = np.array([1.0, 0.6, 0.3, 0.3], dtype=np.float32)
"""The weights in a context: the candidate, the one before, the one before that, the one after."""
_EMBEDDED_CHARACTERS = 1_500
_WANTS_QUESTION = re.compile(r"\bask", re.IGNORECASE)
_WANTS_TRAIT = {
    Trait.LINK: re.compile(r"^where\b|\b(link|url)\b", re.IGNORECASE),
    Trait.NUMBER: re.compile(r"^(when|how (many|much|long|often)|what time)\b", re.IGNORECASE),
}
_WANTS_EVENT = {
    sort: re.compile(rf"\b({cues})", re.IGNORECASE)
    for sort, cues in {
        DocumentType.TURN: "say|said|repl[yi]|answer|ask|told|tell|explain|user",
        DocumentType.REASONING: "think|thought|consider|wonder|inten[dt]|plan(ned)? to|want|worr"
        "|reasoning|expect|suspect|feel|felt|reali[sz]",
        DocumentType.TOOL: r"command|grep|search|r[au]n\b|pattern|patch|argument"
        "|output|error|print",
    }.items()
}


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
    """The question's cosine with the slot, and with the document before it."""
    signals: dict[str, Scores]


def measure(view: View, analyzed: AnalyzedQuery, scope: Scope, slots: Slots) -> Candidates:
    """Every signal that ranking weighs."""
    catalog, weights = view.catalog, analyzed.weights
    window = _window(catalog, slots, scope.visible)
    each, places = np.unique(window, return_inverse=True)
    places = places.reshape(window.shape)
    together, held = view.keywords.holding(analyzed.terms, each, catalog["length"][each])
    holds, follows = held[places[0]], held[places[1]] | held[places[2]]
    named = _named(catalog, analyzed, scope, slots)
    nearby = holds | named | follows
    cosines, context, term_similarity = _similarities(catalog, analyzed, window)
    estimated = _estimated_cosines(catalog, analyzed, each, together @ weights)[places]
    own, before = np.maximum(cosines, estimated[:2])
    replies = _has(catalog, window[1], Trait.ASKS) & ~_has(catalog, slots, Trait.ASKS)
    signals = {
        "meaning": np.maximum(own, before),
        "context": np.maximum(context, 0.75 * estimated[0]),
        "reply": replies * np.maximum(before - own, 0),
        "words": ((together[places[0]] | named) @ weights) ** 2,
        "words_nearby": nearby @ weights,
        "kindred_words": np.maximum(nearby, term_similarity) @ weights,
        "lacks_name": (analyzed.names & ~nearby).any(axis=1).astype(float),
        **_shape(catalog, analyzed.text, slots),
        **_event(catalog, analyzed, slots, holds, after=window[3]),
        **{
            name: np.full(len(slots), value)
            for name, value in _answerability(analyzed, scope).items()
        },
    }
    return Candidates(slots, holds, named, follows, cosines.T, signals)


def _window(catalog: Catalog, slots: Slots, visible: Mask) -> Slots:
    """A row for each place in `_WINDOW`. In a thread, the third is the message that opened it."""
    previous = catalog.step("previous", slots, visible)
    opener = catalog.step("opener", slots, visible)
    earlier = np.where(opener, opener, catalog.step("previous", previous, visible))
    return np.stack([slots, previous, earlier, catalog.step("next", slots, visible)])


def _similarities(
    catalog: Catalog, analyzed: AnalyzedQuery, window: Slots
) -> tuple[Scores, Scores, Scores]:
    """Three measures of how near each candidate is to the question in meaning.

    The first is the cosine with the candidate and with the document before it. The second is the
    cosine with its whole window. The third is how near either document is to each term, 0 to 1.
    """
    size = window.shape[1]
    if analyzed.vector is None or not catalog.dimensions:
        return np.zeros((2, size)), np.zeros(size), np.zeros((size, len(analyzed.terms)))
    vectors, question = catalog.vectors(window), unit(analyzed.vector)
    context = unit(np.einsum("w,wsd->sd", _WINDOW, vectors))
    term_similarity = np.einsum("wsd,td->wst", vectors[:2], analyzed.term_vectors).max(axis=0)
    cosines = analyzed.similarity(vectors[:2] @ question)
    kindred = ((analyzed.similarity(term_similarity) - 0.1) / 0.3).clip(0, 1)
    return cosines, analyzed.similarity(context @ question), kindred


def _estimated_cosines(
    catalog: Catalog, analyzed: AnalyzedQuery, slots: Slots, words: Scores
) -> Scores:
    """For a text with no vector, or too long for one, a cosine estimated from its words."""
    fully_embedded = catalog["embedded"][slots] & (catalog["length"][slots] <= _EMBEDDED_CHARACTERS)
    return np.where(
        (fully_embedded & (analyzed.vector is not None)) | (slots == NO_SLOT), 0, 0.65 * words
    )


def _named(catalog: Catalog, analyzed: AnalyzedQuery, scope: Scope, slots: Slots) -> Mask:
    """Which terms name a slot's speaker, project or channel, which its own text seldom does."""
    names = np.column_stack([catalog["names"][slots], catalog["project"][slots]])
    codes = np.array([code(term.typed) for term in analyzed.terms], dtype=names.dtype)
    named = np.asarray((names[:, :, None] == codes).any(axis=1))
    for at, term in enumerate(analyzed.terms):
        if places := scope.connections_named(term.words):
            named[:, at] |= np.isin(catalog["connection"][slots], places)
    return named


def _shape(catalog: Catalog, question: str, slots: Slots) -> dict[str, Scores]:
    """How much each slot looks like the answer that is wanted, whatever it is about."""
    sort = catalog["sort"][slots]
    traits = sum(trait for trait, cue in _WANTS_TRAIT.items() if cue.search(question))
    said = sort == DocumentType.SAID
    asks = said & _has(catalog, slots, Trait.ASKS) & (not _WANTS_QUESTION.search(question))
    return {
        "substance": np.log(np.where(said, catalog["length"][slots].clip(10, 200), 200) / 200),
        "asks": asks.astype(float),
        "fits": _has(catalog, slots, traits).astype(float),
        "boilerplate": (sort == DocumentType.MACHINE).astype(float),
    }


def _event(
    catalog: Catalog, analyzed: AnalyzedQuery, slots: Slots, holds: Mask, after: Slots
) -> dict[str, Scores]:
    """Signals for an agent's events. Asking about one type of event only demotes the others."""
    sort = catalog["sort"][slots]
    wanted = [event for event, cue in _WANTS_EVENT.items() if cue.search(analyzed.text)]
    other = (sort >= DocumentType.TURN) & ~np.isin(sort, wanted) & bool(wanted)
    agent_says = (sort == DocumentType.TURN) & (catalog["names"][slots, 0] == code(AGENT))
    announces = (
        agent_says
        & (catalog["sort"][after] == DocumentType.TOOL)
        & (DocumentType.TURN not in wanted)
    )
    matched = holds @ [len(term.typed) for term in analyzed.terms]
    return {
        "other_event": other.astype(float),
        "announces_call": announces.astype(float),
        "terse_event": (sort >= DocumentType.TURN)
        * (matched / catalog["length"][slots].clip(1)).clip(max=1),
    }


def _answerability(analyzed: AnalyzedQuery, scope: Scope) -> dict[str, float]:
    """Signals of whether the store holds an answer at all.

    In a larger store, chance matches score higher, and a word that occurs nowhere is a stronger
    sign that the subject was never discussed.
    """
    grown = float(np.interp(np.log(scope.size), np.log((100, 3_000)), (0, 1)))
    return {"grown": grown, "unheard_of": grown * float(analyzed.weights @ analyzed.unseen)}


def _has(catalog: Catalog, slots: Slots, traits: int) -> Mask:
    return np.asarray(catalog["traits"][slots] & traits != 0)
