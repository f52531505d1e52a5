"""Fit the numbers in brain/search/ranking.py.

    python -m benchmarks.recall_weights SLACK_DATA

It reads our own questions, the odd-numbered ones that come with the core export, and lookups
drawn from the messages. It never reads the even-numbered ones, which are kept for reporting.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from benchmarks import recall_corpora
from benchmarks.recall_corpora import Corpus, Question
from brain.search import ranking, signals, visibility
from brain.search.catalog import Mask, Scores
from brain.search.clues import gather
from brain.search.index import Index
from brain.tables import passages
from policies.access import OPERATOR
from policies.query import parse, terms

LOOKUPS = 25
SHRINKAGE = 0.05


@dataclass(frozen=True)
class Case:
    found: signals.Candidates
    right: Mask
    answerable: bool

    def matrix(self, names: Sequence[str]) -> Scores:
        return np.column_stack([self.found.signals[name] for name in names])


def lookups(corpus: Corpus) -> list[Question]:
    """What people type when they remember a message: two or three of its longer words."""
    draw = random.Random(0)
    worded = [
        (message, long)
        for message in corpus.messages()
        if len(long := [term.typed for term in terms(message.text) if 4 < len(term.typed) < 25]) > 3
    ]
    return [
        Question(" ".join(draw.sample(long, draw.choice((2, 3)))), frozenset({str(message.ref)}))
        for message, long in draw.sample(worded, LOOKUPS)
    ]


def first_weeks(corpus: Corpus) -> Iterator[Corpus]:
    """Each channel by itself, as a new team's store would be."""
    draw = random.Random(0)
    for feed in corpus.feeds:
        alone = Corpus(feed.connection.target, [feed], [])
        refs = {message.ref for message in alone.messages()}
        unanswerable = [question for question in corpus.questions if not question.answers]
        asked = [question for question in corpus.questions if question.answers & refs]
        yield replace(alone, questions=[*asked, *draw.sample(unanswerable, len(asked) // 2)])


def cases(corpus: Corpus, home: Path) -> Iterator[Case]:
    brain = corpus.ingest(home)
    embedder = brain.search.embedder
    view = Index(brain.db, home / "index", embedder.model).catch_up()
    with brain.db.read() as tx:
        for question in corpus.questions:
            query = parse(question.text, tx.now.date())
            scope = visibility.scope(tx, view.catalog, OPERATOR, query.filters)
            clues = gather(query, view.keywords, embedder, scope)
            found = signals.candidates(view, clues, scope, 10)
            right = sa.select(passages.c.id).where(passages.c.ref.in_(question.answers))
            keys = tx.execute(right).scalars().all()
            yield Case(found, np.isin(view.catalog["key"][found.slots], keys), bool(keys))


def fit(choices: Sequence[tuple[Scores, Mask]]) -> Scores:
    """Weights under which a softmax over each matrix's rows most likely picks a right row."""
    size = choices[0][0].shape[1]
    weights = np.zeros(size)
    for _ in range(40):
        slope, curve = SHRINKAGE * weights, SHRINKAGE * np.eye(size)
        for rows, right in choices:
            odds = np.exp(rows @ weights)
            chance = odds / odds.sum()
            expected = chance @ rows
            slope += expected - odds[right] @ rows[right] / odds[right].sum()
            curve += (rows.T * chance) @ rows - np.outer(expected, expected)
        weights -= np.linalg.solve(curve, slope) / 4
    return weights


def fit_order(all_cases: Sequence[Case]) -> dict[str, float]:
    names = list(ranking.ORDER)
    weights = fit([(case.matrix(names), case.right) for case in all_cases if case.right.any()])
    return dict(zip(names, weights.round(1).tolist(), strict=True))


def fit_confidence(
    all_cases: Sequence[Case], order: dict[str, float]
) -> tuple[dict[str, float], float]:
    """Tell answered questions from unanswerable ones, and doubt one answered question in 10."""
    names = list(ranking.CONFIDENCE)
    tops, answered = [], []
    for case in all_cases:
        top = np.argsort(-ranking.weigh(case.found, order))[:5]
        if case.right[top].any() or not case.answerable:
            tops.append(case.matrix(names)[top])
            answered.append(case.answerable)
    nothing = np.zeros(len(names) + 1)
    choices = [
        (np.array([[*top[0], 1], nothing]), np.array([yes, not yes]))
        for top, yes in zip(tops, answered, strict=True)
    ]
    weights = fit(choices)[:-1].round(1)
    best = np.array([(top @ weights).max() for top in tops])
    threshold = round(float(np.quantile(best[answered], 0.1)), 1)
    return dict(zip(names, weights.tolist(), strict=True)), threshold


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slack", type=Path, help="folder of the Hyperledger exports and questions")
    slack = parser.parse_args().slack
    core = recall_corpora.core(slack)
    # These are few, and the only ones that we did not write, so each counts three times.
    odd = replace(core, questions=[*core.questions[::2]] * 3)
    agency = recall_corpora.agency()
    whole = [
        replace(corpus, questions=[*corpus.questions, *lookups(corpus)])
        for corpus in (odd, recall_corpora.other(slack), agency)
    ]
    with tempfile.TemporaryDirectory() as folder:
        large, small = (
            [case for corpus in corpora for case in cases(corpus, Path(folder, corpus.name))]
            for corpora in (whole, first_weeks(agency))
        )
    order = fit_order(large)
    confidence, threshold = fit_confidence(large + small, order)
    print(f"ORDER = {order}\nCONFIDENCE = {confidence}\nCONFIDENT_FROM = {threshold}")


if __name__ == "__main__":
    main()
