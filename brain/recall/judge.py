"""Putting findings in order, without a language model, so that what holds today comes first.

Search finds the statement that best fits the question's words, which is often an old one. So each
finding starts with a share of belief, and a leading finding passes part of its share on to any
later one that seems to change it. `benchmarks/judge_weights.py` fits the weights.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from operator import mul

from brain.recall import signals
from brain.recall.signals import Bearing, Measured, Signals
from policies.recall.hits import Hit
from policies.recall.timeframe import Timeframe, WantedVersion

LEADERS = 4
"""This many of the best findings are checked for a later change."""

_ANSWERABLE_FROM = 0.4
_LENIENCE_WHEN_GROWN = 0.1
"""In a large store even the right passage scores low, and what is near it is seldom nonsense."""
_STRICTNESS_IN_PROJECT = 0.13
"""A project's own statements all look like answers, and must not become filler for that."""
_RELEVANT_WITHIN = 3.0
"""In log odds, so a finding this far behind the best is a twentieth as likely."""
_MAY_CHANGE_FROM = 0.05
_SAME_SUBJECT_FROM = 0.35
"""A later finding that is this likely to change an earlier one is shown above it."""
_NOTE_HEAD_START = 4.0
_OUTDATED_PENALTY = 4.0


@dataclass(frozen=True, slots=True)
class Weights:
    """Four linear models, each giving log odds."""

    order: Signals
    """That a finding is the best statement of what was asked, whenever it was made."""
    answerable: Signals
    """That the question has an answer, going by its best finding."""
    revision: Signals
    """That a later finding changes an earlier one, against nothing having changed."""
    confidence: Signals
    """That the first hit is the answer that holds today."""


@dataclass(eq=False, slots=True)
class Weighed:
    """A finding, and what the judge makes of it."""

    measured: Measured
    odds: float = 0.0
    relevant: bool = False
    share: float = 0.0
    inherited: float = 0.0
    """The part of its share that it has from earlier findings."""
    revisions: dict[Weighed, float] = field(default_factory=dict)
    """For each later finding, the chance that it changes this one."""

    @property
    def hit(self) -> Hit:
        return self.measured.finding.hit

    @property
    def time(self) -> float:
        return self.hit.date.timestamp() if self.hit.date else 0.0

    @property
    def revised(self) -> float:
        """The chance that it no longer holds."""
        return 1.0 if self.hit.outdated else sum(self.revisions.values())


def shortlist(
    measured: Sequence[Measured], timeframe: Timeframe, weights: Weights, baseline: float
) -> list[Hit]:
    """Best first, for a language model, which can use even a finding that only might answer."""
    if not measured:
        return []
    fittest = by_fit(measured, weights, timeframe.historic)
    pass_on(fittest, weights.revision, baseline)
    return [each.hit for each in wanted_first(newest_first(fittest), timeframe.version)]


def by_fit(
    measured: Sequence[Measured],
    weights: Weights,
    historic: bool = False,
    notes_need: Bearing = Bearing.NONE,
) -> list[Weighed]:
    """Best first, each with its share and whether it is relevant.

    A note that fits leads, if it fits best anyway or its bearing is at least `notes_need`.
    """
    ranked = [Weighed(each, weigh(weights.order, each.signals)) for each in measured]
    fittest = max(ranked, key=lambda each: each.odds)
    floor = fittest.odds - _RELEVANT_WITHIN if _answers(fittest, weights) else math.inf
    for each in ranked:
        outdone = each is not fittest and each.measured.bearing < notes_need
        if each.hit.note and not outdone and _answers(each, weights):
            each.odds += _NOTE_HEAD_START
        each.relevant = each.odds >= floor and not each.measured.signals.get("lacks_identifier")
        if each.hit.outdated and not historic:
            each.odds -= _OUTDATED_PENALTY
    shown = {each.hit.id for each in ranked if each.relevant}
    for each in ranked:
        each.relevant |= bool(each.hit.outdated and each.hit.outdated.replaced_by in shown)
    ranked.sort(key=lambda each: -each.odds)
    for each, share in zip(ranked, _softmax([each.odds for each in ranked]), strict=True):
        each.share = share
    return ranked


def _answers(each: Weighed, weights: Weights) -> bool:
    """To hold every word of the question is enough to be shown, whatever the weights say."""
    own = each.measured.signals
    if own["other_subject"]:
        return False
    bar = _ANSWERABLE_FROM - _LENIENCE_WHEN_GROWN * own.get("grown", 0)
    bar += _STRICTNESS_IN_PROJECT * own["in_project"]
    return bool(own.get("holds_all")) or chance(weights.answerable, own) >= bar


def pass_on(ranked: Sequence[Weighed], revision: Signals, baseline: float) -> None:
    """Move each leader's share to what may change it, oldest first, so that chains are followed."""
    for old in sorted(ranked[:LEADERS], key=lambda each: each.time):
        if old.share < _MAY_CHANGE_FROM and not old.relevant:
            continue
        later = [each for each in ranked if signals.may_revise(each.measured, old.measured)]
        pairs = signals.measure_pairs([each.measured for each in later], old.measured, baseline)
        _, *chances = _softmax([0.0, *(weigh(revision, pair) for pair in pairs)])
        old.revisions = dict(zip(later, chances, strict=True))
        share = old.share
        for new, likely in old.revisions.items():
            new.relevant |= old.relevant and likely >= _SAME_SUBJECT_FROM
            new.relevant |= old.relevant and share * likely >= _MAY_CHANGE_FROM
            # What a person approved stands until a person replaces it. Later talk goes beside it.
            moved = share * likely * (0.1 if old.hit.note and not new.hit.note else 1)
            old.share -= moved
            new.share += moved
            new.inherited += moved


def newest_first(ranked: Sequence[Weighed]) -> list[Weighed]:
    """By share, except that a statement comes after what probably changed it."""
    ordered = sorted(ranked, key=lambda each: (not each.relevant, -each.share))
    for old in sorted(ranked[:LEADERS], key=lambda each: each.time):
        new = max(old.revisions, key=old.revisions.__getitem__, default=None)
        likely = new is not None and old.revisions[new] >= _SAME_SUBJECT_FROM
        if new and likely and old.relevant:
            place = min(ordered.index(old), ordered.index(new))
            ordered = [each for each in ordered if each not in (old, new)]
            ordered[place:place] = (old, new) if old.hit.note and not new.hit.note else (new, old)
    return ordered


def wanted_first(ranked: Sequence[Weighed], version: WantedVersion) -> list[Weighed]:
    wanted = _version(ranked, version)
    return [wanted, *(each for each in ranked if each is not wanted)]


def _version(ranked: Sequence[Weighed], version: WantedVersion) -> Weighed:
    """The finding that is wanted, if that is not simply the one that holds today."""
    first, relevant = ranked[0], [each for each in ranked if each.relevant]
    if version is WantedVersion.LATEST:
        return max(relevant, key=lambda each: each.time, default=first)
    former = [each for each in relevant if each.revised >= _SAME_SUBJECT_FROM]
    if version is WantedVersion.CURRENT or not former:
        return first
    # A page is dated by its last edit, which says little about when its words were true.
    said = [each for each in former if not each.measured.signals["page"]] or former
    return (max if version is WantedVersion.PREVIOUS else min)(said, key=lambda each: each.time)


def weigh(weights: Signals, measured: Mapping[str, float]) -> float:
    values = map(measured.get, weights, repeat(0.0))
    return weights.get("bias", 0.0) + float(sum(map(mul, weights.values(), values)))


def chance(weights: Signals, measured: Mapping[str, float]) -> float:
    return _softmax([weigh(weights, measured), 0.0])[0]


def _softmax(odds: Sequence[float]) -> list[float]:
    top = max(odds)
    powers = [math.exp(each - top) for each in odds]
    total = sum(powers)
    return [power / total for power in powers]
