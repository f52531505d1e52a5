"""Measuring candidates against a question, alone and in their conversation.

An answer often names nothing itself ("Tuesdays, at ten"), so what was said around it counts.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from brain.search.catalog import NOWHERE, Catalog, Mask, Scores, Slots, Trait, code
from brain.search.clues import Clues
from brain.search.entries import PIECE_CHARACTERS, Sort
from brain.search.index import View
from brain.search.visibility import Scope

_SEEDS = 40
_NOTE_SEEDS = 4
_WANTS_QUESTION = re.compile(r"\bask", re.IGNORECASE)
_WANTS = {
    Trait.LINK: re.compile(r"^where\b|\b(link|url)\b", re.IGNORECASE),
    Trait.NUMBER: re.compile(r"^(when|how (many|much|long|often)|what time)\b", re.IGNORECASE),
}


@dataclass(frozen=True, slots=True)
class Candidates:
    """Slots, which terms each holds or follows, and its `signals` by name."""

    slots: Slots
    holds: Mask
    follows: Mask
    cosine: Scores
    signals: dict[str, Scores]


def candidates(view: View, clues: Clues, scope: Scope, limit: int) -> Candidates:
    """The best by keywords and by meaning, with their neighbours."""
    catalog = view.catalog
    slots = _with_neighbours(catalog, _seeds(view, clues, scope.wanted, max(limit, _SEEDS)), scope)
    previous = catalog.step("previous", slots, scope.visible)
    opener = catalog.step("opener", slots, scope.visible)
    earlier = np.where(opener, opener, catalog.step("previous", previous, scope.visible))
    # Rows, from here on: the candidate, the entry before, the one before that, the one after.
    window = np.stack([slots, previous, earlier, catalog.step("next", slots, scope.visible)])
    each, places = np.unique(window, return_inverse=True)
    places = places.reshape(window.shape)
    pieces = int(np.sum(catalog["length"][each] * 3 // PIECE_CHARACTERS + 1))
    held = view.keywords.holding(clues.terms, each, pieces)
    cosine = np.zeros(len(each)) if clues.vector is None else catalog.cosines(clues.vector, each)
    meaning = _meaning(catalog, clues, each, cosine, held @ clues.weights)[places]
    holds, follows = held[places[0]], held[places[1]] | held[places[2]]
    named = holds | _named(catalog, clues, scope, slots)
    machine = catalog["sort"][slots] == Sort.MACHINE
    # Context may lift a passage but never sinks it. Machines' notices cannot lift each other.
    around = np.maximum(meaning * ~machine, meaning[0] / 2)
    replies = _has(catalog, previous, Trait.ASKS) & ~_has(catalog, slots, Trait.ASKS)
    signals = {
        "meaning": meaning[0],
        "meaning_before": around[1],
        "meaning_after": around[3],
        "meaning_nearby": meaning.max(axis=0),
        "reply": replies * np.maximum(meaning[1] - meaning[0], 0),
        "words": (named @ clues.weights) ** 2,
        "words_nearby": (named | follows) @ clues.weights,
        **{name: np.full(len(slots), value) for name, value in _odds(clues, scope).items()},
        **_shape(catalog, clues.text, slots),
    }
    return Candidates(slots, holds, follows & ~holds, cosine[places[0]], signals)


def _seeds(view: View, clues: Clues, wanted: Mask, limit: int) -> Slots:
    """Notes, and people when machines abound, get a turn of their own so as not to be buried."""

    def best_of(among: Mask, limit: int) -> Slots:
        found = view.keywords.any_of(clues.terms, among, limit)
        if clues.vector is None:
            return found
        return np.union1d(found, view.catalog.nearest(clues.vector, among, limit))

    sort = view.catalog["sort"]
    seeds = best_of(wanted, limit)
    if np.count_nonzero(sort[seeds] == Sort.MACHINE) > len(seeds) // 3:
        seeds = np.union1d(seeds, best_of(wanted & (sort != Sort.MACHINE), limit))
    if (notes := wanted & (sort == Sort.CANON)).any():
        seeds = np.union1d(seeds, best_of(notes, _NOTE_SEEDS))
    return seeds


def _with_neighbours(catalog: Catalog, seeds: Slots, scope: Scope) -> Slots:
    following = catalog.step("next", seeds, scope.visible)
    replies = np.flatnonzero(np.isin(catalog["opener"], seeds, kind="table"))[: 4 * len(seeds)]
    around = (following, catalog.step("next", following, scope.visible), replies)
    slots = np.unique(np.concatenate([seeds, *around]))
    return np.extract(scope.wanted[slots], slots)


def _meaning(catalog: Catalog, clues: Clues, slots: Slots, cosine: Scores, words: Scores) -> Scores:
    """The cosine or, where no vector tells of the whole text, what its words would suggest."""
    told = catalog["embedded"][slots] & (catalog["length"][slots] <= PIECE_CHARACTERS)
    told &= clues.vector is not None
    meaning = np.where(told, cosine, np.maximum(cosine, 0.65 * words))
    return np.where(slots == NOWHERE, 0, meaning)


def _named(catalog: Catalog, clues: Clues, scope: Scope, slots: Slots) -> Mask:
    """Which terms name a slot's speaker, project or channel, which its own text seldom does."""
    names = np.column_stack([catalog["names"][slots], catalog["project"][slots]])
    codes = np.array([code(term.typed) for term in clues.terms], dtype=names.dtype)
    named = np.asarray((names[:, :, None] == codes).any(axis=1))
    for at, term in enumerate(clues.terms):
        if places := scope.connections_named(term.words):
            named[:, at] |= _among(catalog["connection"][slots], places)
    return named


def _among(values: Slots, chosen: Sequence[int]) -> Mask:
    return np.asarray((values[:, None] == np.array(chosen)).any(axis=1))


def _shape(catalog: Catalog, question: str, slots: Slots) -> dict[str, Scores]:
    """How much each slot looks like an answer, whatever it is about."""
    length = catalog["length"][slots]
    wanted = sum(trait for trait, cue in _WANTS.items() if cue.search(question))
    said = catalog["sort"][slots] == Sort.SAID
    asks = said & _has(catalog, slots, Trait.ASKS) & (not _WANTS_QUESTION.search(question))
    return {
        "substance": np.log(np.where(said, length.clip(10, 200), 200) / 200),
        "asks": asks.astype(float),
        "fits": _has(catalog, slots, wanted).astype(float),
    }


def _odds(clues: Clues, scope: Scope) -> dict[str, float]:
    """What bears on whether there is an answer at all. More entries bring closer accidents."""
    unseen = [term.typed for term in compress(clues.terms, clues.unseen)]
    names = [typed for typed in unseen if typed != typed.lower() or typed[-1].isdigit()]
    return {
        "size": math.log(min(max(scope.size, 20), 20_000)),
        "unseen_words": 1 - float(clues.weights @ ~clues.unseen),
        "unseen_name": any(not clues.text.startswith(f"{name} ") for name in names),
    }


def _has(catalog: Catalog, slots: Slots, traits: int) -> Mask:
    return np.asarray(catalog["traits"][slots] & traits != 0)
