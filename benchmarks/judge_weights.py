"""Fit brain/recall/weights.json, by which recall judges its hits without a language model.

    python -m benchmarks.judge_weights SLACK_DATA

Run it after any change to search's ranking. It reads Fernhill, Plint, the fitted side of the real
chat and of the small stores, and the detector's examples: never what a benchmark keeps back.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from benchmarks.judge_cases import Case, Truth, fitted_cases, further_cases
from brain.recall import judge, signals, verdict
from brain.recall.judge import Weights
from brain.recall.signals import Measured, Signals
from brain.recall.weights import PATH
from brain.search import DEFAULT_MODEL, Embedder
from brain.search.embedder import NO_MODEL
from policies.recall import cues
from policies.recall.query import words
from training.corpus import examples

Probes = Mapping[str, NDArray[np.float32]]

COUNTS = {
    "firm": 2.0,
    "firm elsewhere": 0.4,
    "chat": 0.6,
    "agency": 0.5,
    "small": 0.25,
    "changing": 0.4,
    "beginning": 0.6,
}
"""How much a question counts. Small stores repeat theirs."""
UNANSWERABLE = {"firm": 1.3, "firm elsewhere": 1, "chat": 2, "agency": 2, "small": 1, "changing": 1}
"""How much more an unanswerable question counts, so that every group has a like share of them."""
SHRINKAGE = 0.1

# A "+" or "-" holds a weight to the sign that makes sense, so that no quirk of the data is learnt.
ORDER = "+score +states -tentative -one_off -lacks_figure -lacks_a_name -firm_wide_named"
ANSWERABLE = """bias +in_project
    +own_meaning +meaning +context +conversation +words +words_nearby +holds_all
    -lacks_name -unheard_of -unheard_of_anywhere grown +states -tentative -one_off -asks
    -other_qualifier -lacks_head -lacks_figure -lacks_a_name -firm_wide -firm_wide_named
    -unasked_project page note"""
REVISION = """bias +alike +alike_to_page +near_for_page +alike_and_changes +shared_words
    +any_shared_word +behind +own_meaning +states +changes +change_words +new_figure -no_figure
    -lacks_figure -lacks_a_name -other_place -other_author -tentative -one_off -asks -same_hour
    -same_week -page of_page -of_change -grown"""
CONFIDENCE = """bias +in_project +statement +lead project_words
    +share +log_share +answerable inherited +own_meaning +words +holds_all +reply +substance
    -asks -unheard_of_anywhere +states +changes
    +change_words -lacks_head -lacks_figure -lacks_a_name -tentative -one_off -page +note grown
    -firm_wide -unasked_project"""


@dataclass(frozen=True)
class Choice:
    """Rows of signals, which of them it is right to pick, and how much that counts."""

    rows: Sequence[Signals | None]
    """None is the choice of nothing, whose log odds are 0."""
    right: Sequence[bool]
    counts: float


def either(row: Signals, yes: bool, counts: float) -> Choice:
    return Choice([row, None], [yes, not yes], counts)


def fit(spec: str, choices: Sequence[Choice]) -> dict[str, float]:
    """Weights under which a softmax over each choice's rows most likely picks a right row."""
    names = [name.lstrip("+-") for name in spec.split()]
    bounds = [{"+": (0, None), "-": (None, 0)}.get(name[0], (None, None)) for name in spec.split()]
    choices = [choice for choice in choices if any(choice.right)]
    rows = np.array(
        [
            [row.get(name, name == "bias") if row else 0 for name in names]
            for choice in choices
            for row in choice.rows
        ],
        dtype=float,
    )
    right = np.concatenate([choice.right for choice in choices])
    of = np.repeat(np.arange(len(choices)), [len(choice.rows) for choice in choices])
    counts = np.array([choice.counts for choice in choices])
    shrinkage = SHRINKAGE * (np.array(names) != "bias")

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = np.exp((rows @ weights).clip(-200, 200))
        total, wanted = np.bincount(of, odds), np.bincount(of, odds * right)
        error = odds * (1 / total[of] - right / wanted[of]) * counts[of]
        value = counts @ np.log(total / wanted) + shrinkage @ weights**2 / 2
        return value, error @ rows + shrinkage * weights

    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x.round(2)
    return {name: weight for name, weight in zip(names, best.tolist(), strict=True) if weight}


def fit_probes(embedder: Embedder) -> Probes:
    """Whether a text states a fact and, if it does, a change. Words for change label the second."""
    written = list(examples())
    vectors = embedder.embed([each.remark.text for each in written])
    assert vectors is not None, "The model did not load."
    states = np.array([each.worth > 0.5 for each in written])
    changes = np.array([cues.CHANGE.count(words(each.remark.text)) > 0 for each in written])
    probes = {}
    for name, rows, labels in (
        ("states", vectors, states),
        ("changes", vectors[states], changes[states]),
    ):
        model = LogisticRegression(C=20, max_iter=500).fit(rows, labels)
        probes[name] = np.append(model.coef_[0], model.intercept_).round(2)
    return probes


def fit_weights(cases: Sequence[Case], probes: Probes, baseline: float) -> Weights:
    """All but confidence. Each model is fitted on what the earlier ones make of the cases."""
    measured = [
        (case, signals.measure(case.findings, case.timeframe.query, probes)) for case in cases
    ]
    order = fit(ORDER, [_best_fit(case, found) for case, found in measured])
    weights = Weights(order, {"bias": -9}, {}, {})
    ranked = [(case, judge.by_fit(found, weights)) for case, found in measured]
    answerable = [
        either(
            found[0].measured.signals,
            case.answerable,
            COUNTS[case.group] * (1 if case.answerable else UNANSWERABLE[case.group]),
        )
        for case, found in ranked
        if not case.answerable or any(case.truth[each.hit.id] for each in found[: judge.LEADERS])
    ]
    revisions = [choice for case, found in ranked for choice in _revisions(case, found, baseline)]
    return replace(
        weights, answerable=fit(ANSWERABLE, answerable), revision=fit(REVISION, revisions)
    )


def fit_confidence(
    cases: Sequence[Case], weights: Weights, probes: Probes, baseline: float
) -> Weights:
    firsts = []
    for case in cases:
        found = signals.measure(case.findings, case.timeframe.query, probes)
        ranked = verdict.verdict(found, case.timeframe, weights, baseline).ranked
        right = case.truth[ranked[0].hit.id] is Truth.CURRENT
        firsts.append(
            either(verdict.confidence_signals(ranked, weights), right, COUNTS[case.group])
        )
    return replace(weights, confidence=fit(CONFIDENCE, firsts))


def fit_all(slack: Path, model: str, probes: Probes, baseline: float) -> Weights:
    with tempfile.TemporaryDirectory() as folder:
        cases = list(fitted_cases(slack, Path(folder), model))
        further = list(further_cases(Path(folder, "further"), model))
    return fit_confidence(cases + further, fit_weights(cases, probes, baseline), probes, baseline)


def _best_fit(case: Case, found: Sequence[Measured]) -> Choice:
    right = [case.truth[each.finding.hit.id] > Truth.UNRELATED for each in found]
    return Choice([each.signals for each in found], right, COUNTS[case.group])


def _revisions(case: Case, ranked: Sequence[judge.Weighed], baseline: float) -> Iterator[Choice]:
    """A former answer was changed by the current one, and the current one by nothing."""
    for old in ranked[: judge.LEADERS]:
        if (truth := case.truth[old.hit.id]) is Truth.UNRELATED:
            continue
        later = [each for each in ranked if signals.may_revise(each.measured, old.measured)]
        later = [each for each in later if case.truth[each.hit.id] is not truth]
        rows = signals.measure_pairs([each.measured for each in later], old.measured, baseline)
        right = [case.truth[each.hit.id] is Truth.CURRENT for each in later]
        yield Choice([None, *rows], [truth is Truth.CURRENT, *right], COUNTS[case.group])


def save(by_meaning: Weights, by_words: Weights, probes: Probes) -> None:
    fitted = {"by_meaning": asdict(by_meaning), "by_words": asdict(by_words)}
    rows = {name: [round(float(each), 2) for each in row] for name, row in probes.items()}
    readable = json.dumps({"model": DEFAULT_MODEL, **fitted, "probes": None}, indent=1)
    PATH.write_text(readable.replace("null", json.dumps(rows)) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slack", type=Path, help="folder of the Hyperledger exports and questions")
    slack, embedder = parser.parse_args().slack, Embedder()
    probes = fit_probes(embedder)
    by_meaning = fit_all(slack, DEFAULT_MODEL, probes, embedder.baseline)
    save(by_meaning, fit_all(slack, NO_MODEL, {}, 0.0), probes)


if __name__ == "__main__":
    main()
