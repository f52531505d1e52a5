"""Choosing the few documents that are worth measuring against a question."""

import numpy as np

from brain.search.index.catalog import Mask, Slots
from brain.search.index.documents import MACHINE_MADE, DocumentType
from brain.search.index.sync import View
from brain.search.query.analyze import AnalyzedQuery
from brain.search.query.visibility import Scope

_SEEDS = 40
_NOTE_SEEDS = 4


def retrieve_candidates(view: View, analyzed: AnalyzedQuery, scope: Scope, limit: int) -> Slots:
    """The best by keywords and by meaning, and what was said after them or in their threads."""
    catalog = view.catalog
    seeds = _seeds(view, analyzed, scope.wanted, max(limit, _SEEDS))
    following = catalog.step("next", seeds, scope.visible)
    replies = np.flatnonzero(np.isin(catalog["opener"], seeds, kind="table"))[: 4 * len(seeds)]
    around = (following, catalog.step("next", following, scope.visible), replies)
    slots = np.unique(np.concatenate([seeds, *around]))
    return np.extract(scope.wanted[slots], slots)


def _seeds(view: View, analyzed: AnalyzedQuery, wanted: Mask, limit: int) -> Slots:
    """The best matches, with extra searches so that notes and people are not crowded out."""

    def best_of(among: Mask, limit: int) -> Slots:
        found = view.keywords.any_of(analyzed.terms, among, limit)
        if analyzed.vector is None:
            return found
        return np.union1d(found, view.catalog.nearest(analyzed.vector, among, limit))

    sort = view.catalog["sort"]
    seeds = best_of(wanted, limit)
    if np.count_nonzero(np.isin(sort[seeds], MACHINE_MADE)) > len(seeds) // 3:
        seeds = np.union1d(seeds, best_of(wanted & ~np.isin(sort, MACHINE_MADE), limit))
    if (notes := wanted & ((sort == DocumentType.CANON) | (sort == DocumentType.FORMER))).any():
        seeds = np.union1d(seeds, best_of(notes, _NOTE_SEEDS))
    return seeds
