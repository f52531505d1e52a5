"""Fit brain/recall/weights.json, by which recall judges its hits without a language model.

    python -m benchmarks.judge_weights SLACK_DATA STORES

Run it after any change to search's ranking. It reads three of the firms, the fitted side of the
real chat and of the small stores, and the examples of subjects and of the detector: never what a
benchmark keeps back. The folder STORES keeps the real chat embedded for the next run.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from benchmarks.fitting import Choice, fit_softmax
from benchmarks.judge_cases import Case, Truth, fitted_cases, some_unlisted
from benchmarks.subjects import Role, subject_examples
from brain.recall import judge, signals, verdict
from brain.recall.judge import Weights
from brain.recall.signals import Signals
from brain.recall.weights import PATH
from brain.search import DEFAULT_MODEL, Embedder
from brain.search.embedder import NO_MODEL
from training.corpus import examples

Probes = Mapping[str, NDArray[np.float32]]

COUNTS = {
    "firm": 1.5,
    "grown firm": 1.0,
    "firm elsewhere": 0.4,
    "chat": 1.0,
    "agency": 0.5,
    "small": 0.25,
    "changing": 0.4,
    "beginning": 0.6,
}
"""How much a question counts. Small stores repeat theirs."""
UNANSWERABLE = {"firm": 1.3, "grown firm": 1.3, "chat": 2, "agency": 2}
"""How much more an unanswerable question counts, so that every group has a like share of them."""
SHRINKAGE = 0.1
LIMITS = dict.fromkeys(("other_place", "other_author", "same_week"), (-1.5, 0.0))
"""In our firms a fact is changed months later, in one place, by whoever stated it. Not in life."""

# A "+" or "-" holds a weight to the sign that makes sense, so that no quirk of the data is learnt.
ORDER = """+score -tentative -one_off -lacks_figure -lacks_a_name -firm_wide_named +log_on_subject
    listed_score listed_page +listed_states -listed_mentions -listed_lacks_figure
    -listed_lacks_a_name"""
ANSWERABLE = """bias +in_project +subject -rival_subject -mentions
    +own_meaning +meaning +context +conversation +words +words_nearby +holds_all
    -lacks_name -unheard_of -unheard_of_anywhere grown +states -tentative -one_off -asks
    -other_qualifier -lacks_head -lacks_figure -lacks_a_name -firm_wide -firm_wide_named
    -unasked_project page note"""
REVISION = """bias +alike +alike_to_page +near_for_page +alike_and_changes +shared_words
    +any_shared_word +behind +own_meaning +states +changes +change_words +new_figure -no_figure
    -lacks_figure -lacks_a_name -other_place -other_author -tentative -one_off -asks -same_hour
    -same_week -page of_page -of_change -grown -grown_and_unlisted
    +subject +log_same_subject -mentions -of_changes"""
CONFIDENCE = """bias +in_project +statement +lead project_words +subject -rival_subject -mentions
    +share +log_share +answerable inherited +own_meaning +words +holds_all +reply +substance
    -asks -unheard_of_anywhere +states +changes
    +change_words -lacks_head -lacks_figure -lacks_a_name -tentative -one_off -page +note grown
    -firm_wide -unasked_project"""


class Model:
    """One of the judge's linear models, by the signals that it weighs."""

    def __init__(self, spec: str) -> None:
        signs = {"+": (0, np.inf), "-": (-np.inf, 0)}
        self._names = [name.lstrip("+-") for name in spec.split()]
        self._limits = [
            LIMITS.get(name.lstrip("+-")) or signs.get(name[0], (-np.inf, np.inf))
            for name in spec.split()
        ]
        self._choices: list[Choice] = []

    def add(self, rows: Sequence[Signals | None], right: Sequence[bool], counts: float) -> None:
        """A row of None is the choice of nothing, whose log odds are 0."""
        table = [
            [row.get(name, name == "bias") if row else 0 for name in self._names] for row in rows
        ]
        self._choices.append(Choice(np.array(table, dtype=float), np.array(right), counts))

    def add_either(self, row: Signals, yes: bool, counts: float) -> None:
        self.add([row, None], [yes, not yes], counts)

    def fit(self) -> dict[str, float]:
        shrinkage = SHRINKAGE * (np.array(self._names) != "bias")
        best = fit_softmax(self._choices, self._limits, shrinkage).round(2).tolist()
        return {name: weight for name, weight in zip(self._names, best, strict=True) if weight}


def fit_probes(embedder: Embedder) -> Probes:
    """Whether a text states a fact, changes one, or only mentions its subject."""
    said = [each for each in subject_examples() if each.role is not Role.ASKS]
    facts = [each for each in said if each.role is not Role.MENTIONS]
    labelled = {
        "states": {each.remark.text: each.worth > 0.5 for each in examples()},
        "changes": {each.text: each.role is Role.CHANGES for each in facts},
        "mentions": {each.text: each.role is Role.MENTIONS for each in said},
    }
    probes = {}
    for name, labels in labelled.items():
        model = LogisticRegression(C=20, max_iter=500)
        model.fit(embedder.embed(list(labels)), list(labels.values()))
        probes[name] = np.append(model.coef_[0], model.intercept_).round(2)
    return probes


def fit_weights(cases: Sequence[Case], probes: Probes, baseline: float) -> Weights:
    """Each model is fitted on what the earlier ones make of the cases."""
    order, answerable, revision, confidence = map(Model, (ORDER, ANSWERABLE, REVISION, CONFIDENCE))
    measured = [
        (case, signals.measure(case.findings, case.timeframe.query, probes)) for case in cases
    ]
    # Beginnings are left for confidence, so that it learns how the rest errs on other stores.
    established = [(case, found) for case, found in measured if case.group != "beginning"]
    for case, found in established:
        right = [case.truth[each.finding.hit.id] > Truth.UNRELATED for each in found]
        order.add([each.signals for each in found], right, COUNTS[case.group])
    weights = Weights(order.fit(), {"bias": -9}, {}, {})
    for case, found in established:
        fittest = judge.by_fit(found, weights)
        _add_answerable(answerable, case, fittest)
        _add_revisions(revision, case, fittest, baseline)
    weights = replace(weights, answerable=answerable.fit(), revision=revision.fit())
    for case, found in measured:
        ranked = verdict.verdict(found, case.timeframe, weights, baseline).ranked
        current = case.truth[ranked[0].hit.id] is Truth.CURRENT
        confidence.add_either(
            verdict.confidence_signals(ranked, weights), current, COUNTS[case.group]
        )
    return replace(weights, confidence=confidence.fit())


def _add_answerable(model: Model, case: Case, ranked: Sequence[judge.Weighed]) -> None:
    if not case.answerable or any(case.truth[each.hit.id] for each in ranked[: judge.LEADERS]):
        counts = COUNTS[case.group] * (1 if case.answerable else UNANSWERABLE.get(case.group, 1))
        model.add_either(ranked[0].measured.signals, case.answerable, counts)


def _add_revisions(
    model: Model, case: Case, ranked: Sequence[judge.Weighed], baseline: float
) -> None:
    """A former answer was changed by the current one, and the current one by nothing."""
    for old in ranked[: judge.LEADERS]:
        if (truth := case.truth[old.hit.id]) is Truth.UNRELATED:
            continue
        later = [each for each in ranked if signals.may_revise(each.measured, old.measured)]
        later = [each for each in later if case.truth[each.hit.id] is not truth]
        rows = signals.measure_pairs([each.measured for each in later], old.measured, baseline)
        right = [case.truth[each.hit.id] is Truth.CURRENT for each in later]
        model.add([None, *rows], [truth is Truth.CURRENT, *right], COUNTS[case.group])


def save(by_meaning: Weights, by_words: Weights, probes: Probes) -> None:
    fitted = {"by_meaning": asdict(by_meaning), "by_words": asdict(by_words)}
    rows = {name: [round(float(each), 2) for each in row] for name, row in probes.items()}
    readable = json.dumps({"model": DEFAULT_MODEL, **fitted, "probes": None}, indent=1)
    PATH.write_text(readable.replace("null", json.dumps(rows)) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slack", type=Path, help="folder of the Hyperledger exports and questions")
    parser.add_argument("stores", type=Path)
    options, embedder = parser.parse_args(), Embedder()

    def fitted_with(model: str, probes: Probes, baseline: float) -> Weights:
        cases = fitted_cases(options.slack, options.stores, model)
        return fit_weights(list(some_unlisted(cases)), probes, baseline)

    probes = fit_probes(embedder)
    by_meaning = fitted_with(DEFAULT_MODEL, probes, embedder.baseline)
    save(by_meaning, fitted_with(NO_MODEL, {}, 0.0), probes)


if __name__ == "__main__":
    main()
