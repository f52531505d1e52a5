"""What was said after the best matches, and is like them.

A change seldom repeats the words of a question: "who is our contact?" does not find "Henrik takes
over from Wiebke". It is far nearer to the statement that it replaces, so that is searched with.
"""

import numpy as np

from brain.search.index.catalog import Catalog, Mask, Scores, Slots, Trait, best
from brain.search.index.documents import DocumentType
from brain.search.query.analyze import AnalyzedQuery
from brain.search.query.rank import Match, vectors_of

_STATEMENTS = (DocumentType.CANON, DocumentType.SAID, DocumentType.WRITTEN)
_LEADERS_WITHIN = 4.0
"""A match further behind the best than this, in log odds, is too unlikely to follow up."""
_COMPARED = 4_000
"""Among more documents than this, only the newest that have a word for change are compared."""
_WHY = "said after a better match, and like it"
_CHANGE_BONUS = 0.06
_SAME_PLACE_BONUS = 0.03


def later_and_alike(
    catalog: Catalog,
    analyzed: AnalyzedQuery,
    ranked: Slots,
    scores: Scores,
    wanted: Mask,
    each: int,
) -> Slots:
    """For each of the first few matches, as many later ones of its project, the most alike."""
    at, leaders = catalog["at"], ranked[scores > scores[0] - _LEADERS_WITHIN][:each]
    leaders = leaders[np.isin(catalog["sort"][leaders], _STATEMENTS) & ~np.isnan(at[leaders])]
    leaders = leaders[catalog["embedded"][leaders]]
    if not len(leaders):
        return ranked[:0]
    later = wanted & catalog["embedded"] & (at > at[leaders].min())
    if np.count_nonzero(later) > _COMPARED:
        later &= catalog["traits"] & Trait.CHANGES != 0
    slots = np.flatnonzero(later)
    slots = slots[np.isin(catalog["sort"][slots], _STATEMENTS)]
    if len(slots) > _COMPARED:
        slots = slots[np.argpartition(-at[slots], _COMPARED)[:_COMPARED]]
    vectors, meaning = catalog.vectors(leaders), analyzed.meaning
    cosines = catalog.dot_products(meaning.toward_subject(vectors) if meaning else vectors, slots)
    cosines += _CHANGE_BONUS * (catalog["traits"][slots] & Trait.CHANGES != 0)
    place = catalog["connection"]
    cosines += _SAME_PLACE_BONUS * (place[leaders, None] == place[slots])
    eligible = (at[leaders, None] < at[slots]) & _may_share_project(catalog, leaders, slots)
    nearest = [slots[ok][best(row[ok], each)] for row, ok in zip(cosines, eligible, strict=True)]
    return np.unique(np.concatenate(nearest))


def later_matches(
    catalog: Catalog, analyzed: AnalyzedQuery, slots: Slots, score: float
) -> list[Match]:
    """Matches for what the question itself did not find. Only what is quick is measured."""
    similarities = analyzed.meaning.compare(catalog, slots)[0] if analyzed.meaning else 0 * slots
    rows = zip(
        catalog["key"][slots].tolist(),
        similarities.tolist(),
        catalog.has(Trait.ASKS, slots).tolist(),
        vectors_of(catalog, slots),
        strict=True,
    )
    identifier = any(term.is_identifier for term in analyzed.terms)
    return [
        Match(
            key,
            _WHY,
            (),
            score,
            {"own_meaning": near, "asks": asks, "lacks_identifier": identifier},
            vector,
        )
        for key, near, asks, vector in rows
    ]


def _may_share_project(catalog: Catalog, leaders: Slots, slots: Slots) -> Mask:
    """A text that names a project may match any project here. Recall compares the names."""
    project, names_one = catalog["project"], catalog["about"][:, 0]
    theirs, mine = names_one[slots] != 0, names_one[leaders, None] != 0
    owned = (mine | (project[leaders, None] != 0)) & (theirs | (project[slots] != 0))
    return np.asarray(np.where(mine | theirs, owned, project[leaders, None] == project[slots]))
