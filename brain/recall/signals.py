"""What is measured of a finding, and of a pair of them, for the judge to weigh."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import TYPE_CHECKING

from brain.recall import subjects
from brain.recall.findings import FoundHit
from policies.evidence import Form, PassageKind, Speaker
from policies.language.vocabulary import LANGUAGES
from policies.recall import cues
from policies.recall.query import STOP_WORDS, Query, words

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Signals = Mapping[str, float]

_OPENING = 400
"""Cues are looked for in this many characters. A long text has every cue somewhere."""
_COMMON = STOP_WORDS | {word for language in LANGUAGES for word in words(language.common)}
_NEAR_FROM, _BEARS_FROM, _FAINT_FROM, _CLOSE_FROM = 0.1, 0.2, 0.27, 0.35
_REPLIES_FROM = 0.05
_ON_SUBJECT_FROM = 0.7
_WEIGHED_ANEW_IF_LISTED = ("score", "page", "states", "mentions", "lacks_figure", "lacks_a_name")
"""A question on a listed subject wants a plain fact. Any other is better left to search's order."""
_STEM = 5
_HOUR, _DAY = 3_600, 86_400


class Bearing(IntEnum):
    """How much a finding itself has to do with the question."""

    NONE = 0
    FAINT = 1
    """It is somewhat like the question in meaning, and that is all."""
    FIRM = 2
    """It has the question's subject, meaning or a word of it, or replies to one like it."""


@dataclass(frozen=True, slots=True)
class Measured:
    """A finding with its signals, which begin as those of search."""

    finding: FoundHit
    signals: dict[str, float]
    stems: frozenset[str]
    figures: frozenset[str]

    @property
    def bears_on_question(self) -> bool:
        """Whether it has the question's words or meaning, and is not just like another finding."""
        near = self.signals.get("own_meaning", 0) >= _BEARS_FROM
        return bool(self.finding.match.terms) or near or self.is_on_subject

    @property
    def is_on_subject(self) -> bool:
        return self.signals["on_subject"] >= _ON_SUBJECT_FROM

    @property
    def is_close(self) -> bool:
        return self.signals.get("own_meaning", 0) >= _CLOSE_FROM

    @property
    def bearing(self) -> Bearing:
        worded = self.finding.match.terms or self.signals.get("words")
        replies = self.signals.get("reply", 0) >= _REPLIES_FROM
        if worded or replies or self.is_close or self.is_on_subject:
            return Bearing.FIRM
        return Bearing.FAINT if self.signals.get("own_meaning", 0) >= _FAINT_FROM else Bearing.NONE


def measure(
    found: Sequence[FoundHit], query: Query, probes: Mapping[str, NDArray[np.float32]]
) -> list[Measured]:
    """`probes` are directions in the embedding model's space, each with its offset at the end."""
    wanted = cues.wanted_by(query.text)
    return [_measure(finding, query, wanted, probes) for finding in found]


def _measure(
    finding: FoundHit,
    query: Query,
    wanted: cues.Wanted | None,
    probes: Mapping[str, NDArray[np.float32]],
) -> Measured:
    hit, match, scope = finding.hit, finding.match, query.filters.scope
    page = hit.form is Form.DOCUMENT
    text = (" ".join(hit.asked_about()) if page else hit.text)[:_OPENING]
    said = words(text)
    chat = hit.kind is PassageKind.MESSAGE and not hit.event
    lacks = wanted is not None and not hit.event and not cues.offers(wanted, text, said)
    subject = subjects.subject_signals(match)
    signals = {
        **match.signals,
        "score": match.score,
        **subject,
        **_gaps(query, match.terms, said, subject["on_subject"] >= _ON_SUBJECT_FROM),
        "note": hit.note is not None,
        "page": page,
        "lacks_figure": lacks and wanted is not cues.Wanted.NAME,
        "lacks_a_name": lacks and wanted is cues.Wanted.NAME,
        "tentative": chat and cues.TENTATIVE.count(said) > 0,
        "one_off": chat and cues.ONE_OFF.count(said) > 0,
        "change_words": min(cues.CHANGE.count(said), 2) ** 0.5,
        "decides": cues.DECISION.count(said) > 0,
        "in_project": scope is not None and bool(hit.projects),
        "firm_wide": scope is not None and not hit.projects,
        "firm_wide_named": scope is not None and scope.named and not hit.projects,
        "unasked_project": scope is None and bool(hit.projects),
    }
    for name, probe in probes.items():
        odds = 0.0 if match.vector is None or hit.event else match.vector @ probe[:-1] + probe[-1]
        signals[name] = math.tanh(odds / 4)
    for name in _WEIGHED_ANEW_IF_LISTED:
        signals[f"listed_{name}"] = subject["listed"] * signals.get(name, 0.0)
    stems = frozenset(word[:_STEM] for word in said if len(word) > 2 and word not in STOP_WORDS)
    return Measured(finding, signals, stems, frozenset(filter(str.isdigit, said)))


def _gaps(query: Query, held: Sequence[str], said: Sequence[str], on_subject: bool) -> Signals:
    """How a text falls short of a phrase, as "summer party" does of "Christmas party".

    On the same subject it may be a synonym, as with a learning and a training budget. So it can
    be shown, though it may also be the site's launch when the app's was asked for.
    """
    phrases = [
        (first, second)
        for first, second in pairwise(query.terms)
        if (first.typed in held) != (second.typed in held)
        and f"{first.typed} {second.typed}" in query.text
        and _COMMON.isdisjoint(first.words)
    ]
    heads = {second.words[0].removesuffix("s") for _, second in phrases if second.typed in held}
    before = [
        word
        for word, following in pairwise(said if heads else ())
        if following.removesuffix("s") in heads
    ]
    qualified = all(word.isalpha() and word not in _COMMON for word in before)
    other = bool(before) and qualified and not cues.CHANGE.count(before)
    return {
        "lacks_head": any(first.typed in held for first, _ in phrases),
        "other_qualifier": other,
        "other_subject": other and len(held) == 1 and not on_subject,
    }


def may_revise(later: Measured, earlier: Measured) -> bool:
    """Only a later statement about the same project can change what was said."""
    new, old = later.finding.hit, earlier.finding.hit
    if later.signals.get("lacks_identifier") or new.speaker is Speaker.MACHINE:
        return False
    if not (new.date and old.date) or new.date <= old.date or new.event or old.event:
        return False
    # A note that nobody replaced gives way only to what the question itself finds.
    if old.note and not old.outdated and not later.bears_on_question:
        return False
    # Being like a page is not enough, since it may be like another of the page's facts.
    near = later.signals.get("own_meaning", 0) >= _NEAR_FROM or later.stems & earlier.stems
    if earlier.signals["page"] and not near:
        return False
    return new.projects == old.projects and not new.outdated


def measure_pairs(later: Sequence[Measured], earlier: Measured, baseline: float) -> list[Signals]:
    """For each later text, the signs that it changes what the earlier says."""
    return [_measure_pair(each, earlier, baseline) for each in later]


def _measure_pair(later: Measured, earlier: Measured, baseline: float) -> Signals:
    new, old = later.finding, earlier.finding
    alike = 0.0
    if new.match.vector is not None and old.match.vector is not None:
        alike = (float(new.match.vector @ old.match.vector) - baseline) / (1 - baseline)
    shared = len(later.stems & earlier.stems)
    seconds = (new.hit.date - old.hit.date).total_seconds() if new.hit.date and old.hit.date else 0
    figures, chat, page = bool(earlier.figures), old.hit.form is Form.CHAT, earlier.signals["page"]
    grown = earlier.signals.get("grown", 0.0)
    return {
        **later.signals,
        "alike": 0.0 if page else alike,
        "alike_and_changes": 0.0 if page else alike * later.signals["change_words"],
        "alike_to_page": alike * page,
        "near_for_page": later.signals.get("own_meaning", 0.0) * page,
        "log_same_subject": math.log(subjects.shared_by(new.match, old.match, alike)),
        "shared_words": shared / max(len(later.stems), len(earlier.stems), 1),
        "any_shared_word": shared > 0,
        "behind": max(later.signals["score"] - earlier.signals["score"], -10) / 10,
        "new_figure": figures and bool(later.figures - earlier.figures),
        "no_figure": figures and not later.figures,
        "other_place": chat and new.hit.where != old.hit.where,
        "other_author": chat and new.hit.author != old.hit.author,
        "same_hour": seconds < _HOUR,
        "same_week": seconds < 7 * _DAY,
        "of_page": page,
        "of_change": earlier.signals["change_words"],
        "of_changes": earlier.signals.get("changes", 0.0),
        "grown": grown,
        "grown_and_unlisted": grown * (1 - earlier.signals["listed"]),
    }
