"""Choosing the few documents that are worth measuring against a question."""

import numpy as np

from brain.search.index.catalog import Mask, Slots, quantise, unit
from brain.search.index.documents import MACHINE_MADE, DocumentType
from brain.search.index.sync import View
from brain.search.query.analyze import AnalyzedQuery
from brain.search.query.visibility import Scope

_SEEDS = 40
_NOTE_SEEDS = 4
_PROJECT_SEEDS = 15
_FOLLOWING = 3


def retrieve_candidates(view: View, analyzed: AnalyzedQuery, scope: Scope, limit: int) -> Slots:
    """The best by keywords and by meaning, and what was said around them or in their threads."""
    catalog = view.catalog
    seeds = _seeds(view, analyzed, scope, max(limit, _SEEDS))
    around = [catalog.step("previous", seeds, scope.visible), seeds]
    for _ in range(_FOLLOWING):
        around.append(catalog.step("next", around[-1], scope.visible))
    opens = np.zeros(catalog.size + 1, dtype=np.bool_)
    opens[seeds] = True
    replies = np.flatnonzero(opens.take(catalog["opener"], mode="clip"))[: 4 * len(seeds)]
    slots = np.unique(np.concatenate([*around, replies]))
    return np.extract(scope.wanted[slots], slots)


def _seeds(view: View, analyzed: AnalyzedQuery, scope: Scope, limit: int) -> Slots:
    """The best matches, with extra searches so that no note, person or project is crowded out."""
    meaning = analyzed.meaning
    vector = quantise(meaning.toward_subject(unit(meaning.vector))) if meaning else None

    def best_of(among: Mask, limit: int) -> Slots:
        found = view.keywords.any_of(analyzed.terms, among, limit)
        if vector is None:
            return found
        return np.union1d(found, view.catalog.nearest(vector, among, limit))

    sort, wanted = view.catalog["sort"], scope.wanted
    seeds = best_of(wanted, limit)
    if np.count_nonzero(np.isin(sort[seeds], MACHINE_MADE)) > len(seeds) // 3:
        seeds = np.union1d(seeds, best_of(wanted & ~np.isin(sort, MACHINE_MADE), limit))
    if (notes := wanted & ((sort == DocumentType.CANON) | (sort == DocumentType.FORMER))).any():
        seeds = np.union1d(seeds, best_of(notes, _NOTE_SEEDS))
    if scope.projects and scope.of_project(view.catalog, seeds).sum() < _PROJECT_SEEDS:
        own = wanted.copy()
        own[wanted] = scope.of_project(view.catalog, np.flatnonzero(wanted))
        seeds = np.union1d(seeds, best_of(own, _PROJECT_SEEDS))
    return seeds
