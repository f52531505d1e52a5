"""Deciding what a person is shown without a language model, and how sure Sayso is of it.

The judge compares findings with each other, so in a small project one of them leads however little
it has to do with the question. A language model can pass over such a finding. A person would be
misled by it, so here each must also bear on the question itself.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from brain.recall import judge
from brain.recall.judge import Weighed, Weights, chance
from brain.recall.signals import Bearing, Measured, Signals
from policies.recall.hits import Hit
from policies.recall.timeframe import Timeframe, WantedVersion

CONFIDENT_FROM = 0.6

_CHANGE_SHOWN_FROM = 0.07
_NOTE_DOUBTED_FROM = 0.5
_FEW = 3
_PROMISING_FROM, _LENIENCE_WHEN_GROWN = 0.55, 0.15


@dataclass(frozen=True, slots=True)
class Verdict:
    """Findings, best first, and the chance that the first is the answer."""

    ranked: Sequence[Weighed]
    confidence: float

    @property
    def hits(self) -> list[Hit]:
        return [replace(each.hit, relevant=each.relevant) for each in self.ranked]


def verdict(
    measured: Sequence[Measured], timeframe: Timeframe, weights: Weights, baseline: float
) -> Verdict:
    """`baseline` is the embedding model's cosine for unrelated texts."""
    if not measured:
        return Verdict([], 0.0)
    fittest = judge.by_fit(measured, weights, timeframe.historic, notes_need=Bearing.FIRM)
    judge.pass_on(fittest, weights.revision, baseline)
    _admit_rivals(fittest)
    ranked = judge.newest_first(fittest)
    _drop_filler(fittest)
    ordered = judge.wanted_first(ranked, timeframe.version)
    confidence = _confidence(ranked, ordered[0], timeframe.version, weights)
    confidence *= _may_answer(ordered[0]) and not _may_mean_another(ordered)
    if confidence < CONFIDENT_FROM and not _is_promising(fittest, weights):
        for each in ordered:
            each.relevant = False
    return Verdict(_with_best_matches(ordered), confidence)


def _with_best_matches(ordered: Sequence[Weighed]) -> list[Weighed]:
    """The judge's few best, and then those of search, in case the judge mistook the subject."""
    matching = sorted(ordered, key=lambda each: -each.measured.signals["score"])
    return list(dict.fromkeys([*ordered[:_FEW], *matching[:_FEW], *ordered]))


def _is_promising(fittest: Sequence[Weighed], weights: Weights) -> bool:
    """Among more than a hundred texts, some always look a little like an answer."""
    best = fittest[0].measured.signals
    leaders = [each for each in fittest[: judge.LEADERS] if each.relevant]
    if not best.get("grown") or any(each.measured.signals.get("holds_all") for each in leaders):
        return True
    bar = _PROMISING_FROM - _LENIENCE_WHEN_GROWN * best["grown"]
    return bool(fittest[0].hit.note) or chance(weights.answerable, best) >= bar


def _admit_rivals(fittest: Sequence[Weighed]) -> None:
    """Each project words a fact in its own way. That one's words fit best does not settle whose."""
    best = fittest[0]
    if best.relevant and best.measured.signals["unasked_project"]:
        for each in fittest[: judge.LEADERS]:
            rival = each.hit.projects not in ((), best.hit.projects)
            each.relevant |= rival and each.measured.is_close and bool(each.hit.matched)


def _drop_filler(fittest: Sequence[Weighed]) -> None:
    """If the best finding bears firmly, keep only what bears too, or may have changed that."""
    if fittest[0].measured.bearing is not Bearing.FIRM:
        return
    kept = {each for each in fittest if each.relevant and each.measured.bearing}
    for old in sorted(fittest[: judge.LEADERS], key=lambda each: each.time):
        if old in kept:
            kept |= {new for new, likely in old.revisions.items() if likely >= _CHANGE_SHOWN_FROM}
    ids = {each.hit.id for each in kept}
    for each in fittest:
        replaced = each.hit.outdated is not None and each.hit.outdated.replaced_by in ids
        each.relevant &= each in kept or replaced


def _may_answer(first: Weighed) -> bool:
    """Whether nothing rules it out, whatever the weights say."""
    measured, own = first.measured, first.measured.signals
    guessed = first.inherited > first.share / 2 and not measured.bears_on_question
    # Being a note, or the project's own, earns a finding much and says nothing about its subject.
    favoured = own["in_project"] or own["note"]
    faint = favoured and measured.bearing is not Bearing.FIRM and first.inherited < 0.1
    about_another = own["other_qualifier"] or own.get("unknown_name")
    overtaken = first.hit.note and any(
        likely >= _NOTE_DOUBTED_FROM and new.hit.matched and new.measured.signals["change_words"]
        for new, likely in first.revisions.items()
        if not (new.hit.note or first.hit.outdated)
    )
    return first.relevant and not (guessed or faint or about_another or overtaken)


def _may_mean_another(ordered: Sequence[Weighed]) -> bool:
    """Whether no project was asked about, and one besides the first hit's might answer too."""
    first = ordered[0]
    return bool(first.measured.signals["unasked_project"]) and any(
        each.hit.projects not in ((), first.hit.projects)
        and each.measured.bears_on_question
        and not (each.measured.signals["lacks_figure"] or each.measured.signals["lacks_a_name"])
        for each in ordered[: judge.LEADERS]
    )


def _confidence(
    ranked: Sequence[Weighed], wanted: Weighed, version: WantedVersion, weights: Weights
) -> float:
    signs = confidence_signals(ranked, weights)
    past = version in (WantedVersion.PREVIOUS, WantedVersion.FIRST)
    if wanted is not ranked[0]:
        return math.exp(signs["answerable"] / 2) * (wanted.revised if past else wanted.share)
    return 0.0 if past and wanted.inherited > 0.1 else chance(weights.confidence, signs)


def confidence_signals(ranked: Sequence[Weighed], weights: Weights) -> Signals:
    first, fittest = ranked[0], max(ranked, key=lambda each: each.odds)
    answerable = math.log(max(chance(weights.answerable, fittest.measured.signals), 0.01))
    runner_up = max((each.odds for each in ranked if each is not first), default=-math.inf)
    return {
        **first.measured.signals,
        "lead": min(max(first.odds - runner_up, 0), 3),
        "project_words": first.measured.signals["in_project"]
        * first.measured.signals.get("words", 0),
        "share": first.share,
        "log_share": math.log(max(first.share, 0.01)),
        "answerable": answerable,
        "inherited": first.inherited,
    }
