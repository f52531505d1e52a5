"""Fit the numbers in brain/search/query/rank.py.

    python -m benchmarks.recall_weights SLACK_DATA RECORDINGS

It reads our own Slack questions, the odd-numbered ones that come with the core export, lookups
drawn from the messages, half of the small stores and the first set of transcript queries. It
never reads what the other benchmarks call "kept back".
"""

import argparse
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks import recall_corpora, transcripts_recall
from benchmarks.recall_corpora import Corpus, Question
from brain.db.database import Transaction
from brain.db.tables import notes, passages
from brain.search.index.catalog import Mask, Scores
from brain.search.index.sync import Index
from brain.search.query import rank, visibility
from brain.search.query.analyze import analyze_query
from brain.search.query.features import Candidates, measure
from brain.search.query.retrieve import retrieve_candidates
from connectors.transcripts import transcripts_feed
from policies.access import OPERATOR
from policies.labels import TEAM
from policies.recall.query import parse, terms

LOOKUPS = 25
SHRINKAGE = 0.05
MAX_PENALTY = 3
"""Our questions never want a bot's words or give a false cue, but people's will."""
DOUBTED = {"small": 0.25, "large": 0.1}
"""The share of answered questions that may be doubted. A small store offers less to go on."""


@dataclass(frozen=True)
class Case:
    found: Candidates
    right: Mask
    answerable: bool

    def matrix(self, names: Sequence[str]) -> Scores:
        return np.column_stack([self.found.signals[name] for name in names])


@dataclass(frozen=True)
class Choice:
    """Rows of signals, which of them it is right to pick, and how much that counts."""

    rows: Scores
    right: Mask
    weight: float


def lookups(corpus: Corpus) -> Corpus:
    """What people type when they remember a message: two or three of its longer words."""
    draw = random.Random(0)
    worded = [
        (message, long)
        for message in corpus.messages()
        if len(long := [term.typed for term in terms(message.text) if 4 < len(term.typed) < 25]) > 3
    ]
    questions = [
        Question(" ".join(draw.sample(long, draw.choice((2, 3)))), frozenset({str(message.ref)}))
        for message, long in draw.sample(worded, LOOKUPS)
    ]
    return replace(corpus, questions=questions)


def recordings(folder: Path) -> Corpus:
    questions = [
        Question(query["query"], frozenset({query["source"]}), query["marker"])
        for query in transcripts_recall.load(transcripts_recall.FITTED)
    ]
    return Corpus("recordings", [transcripts_feed(folder, TEAM)], questions)


def cases(corpus: Corpus, home: Path) -> Iterator[Case]:
    brain = corpus.ingest(home)
    embedder = brain.search.embedder
    view = Index(brain.db, home / "index", embedder.model).catch_up()
    with brain.db.read() as tx:
        known = _refs_and_texts(tx)
        for question in corpus.questions:
            query = parse(question.text, tx.now.date())
            scope = visibility.scope(tx, view.catalog, OPERATOR, query.filters)
            analyzed = analyze_query(query, view.keywords, embedder, scope)
            found = measure(view, analyzed, scope, retrieve_candidates(view, analyzed, scope, 10))
            right = [question.answered_by(*known[key]) for key in view.catalog["key"][found.slots]]
            yield Case(found, np.array(right), bool(question.answers))


def _refs_and_texts(tx: Transaction) -> dict[int, tuple[str | None, str]]:
    of_passages = {row.id: (row.ref, row.text) for row in tx.execute(passages.select())}
    return of_passages | {-row.id: (None, row.body) for row in tx.execute(notes.select())}


def fit(choices: Sequence[Choice]) -> Scores:
    """Weights under which a softmax over each choice's rows most likely picks a right row."""
    size = choices[0].rows.shape[1]
    weights = np.zeros(size)
    for _ in range(60):
        slope, curve = SHRINKAGE * weights, SHRINKAGE * np.eye(size)
        for choice in choices:
            rows, right = choice.rows, choice.right
            odds = np.exp(rows @ weights)
            chance = odds / odds.sum()
            expected = chance @ rows
            slope += choice.weight * (expected - odds[right] @ rows[right] / odds[right].sum())
            curve += choice.weight * ((rows.T * chance) @ rows - np.outer(expected, expected))
        weights -= np.linalg.solve(curve, slope) / 6
    return weights


def fit_order(groups: Sequence[tuple[Sequence[Case], float]]) -> dict[str, float]:
    names = list(rank.ORDER)
    choices = [
        Choice(case.matrix(names), case.right, weight)
        for group, weight in groups
        for case in group
        if case.right.any()
    ]
    return dict(zip(names, fit(choices).clip(-MAX_PENALTY).round(1).tolist(), strict=True))


def fit_confidence(
    groups: dict[str, list[Case]], order: dict[str, float]
) -> tuple[dict[str, float], float]:
    """Tell answered questions from unanswerable ones, then set the bar for each size of store."""
    names = [name for name in rank.CONFIDENCE if name != "grown"]
    tops: dict[tuple[str, bool], list[Scores]] = {}
    for size, group in groups.items():
        for case in group:
            top = np.argsort(-rank.weigh(case.found, order))[:5]
            if case.right[top].any() or not case.answerable:
                tops.setdefault((size, case.answerable), []).append(case.matrix(names)[top])
    nothing = np.zeros(len(names) + 1)
    choices = [
        Choice(np.array([[*top[0], 1], nothing]), np.array([yes, not yes]), 100 / len(alike))
        for (_, yes), alike in tops.items()
        for top in alike
    ]
    weights = fit(choices)[:-1].round(1)
    small, large = (
        round(float(np.quantile([(top @ weights).max() for top in tops[size, True]], share)), 1)
        for size, share in DOUBTED.items()
    )
    return dict(zip(names, weights.tolist(), strict=True), grown=round(small - large, 1)), small


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slack", type=Path, help="folder of the Hyperledger exports and questions")
    parser.add_argument("recordings", type=Path, help="folder of coding agents' transcripts")
    options = parser.parse_args()
    core = recall_corpora.core(options.slack)
    chats = [
        replace(core, questions=core.questions[::2]),
        recall_corpora.other(options.slack),
        recall_corpora.agency(),
    ]
    with tempfile.TemporaryDirectory() as folder:

        def asked(*corpora: Corpus) -> list[Case]:
            return [case for each in corpora for case in cases(each, Path(folder, each.name))]

        odd, other, agency = map(asked, chats)
        looked_up = asked(*map(lookups, chats))
        small = asked(*recall_corpora.small_stores(kept_back=False))
        events = asked(recordings(options.recordings))
    # The core's are the only questions that we did not write. Small stores repeat theirs.
    order = fit_order([(odd, 3), (other + agency + looked_up, 1), (small, 0.1), (events, 1.5)])
    confidence, threshold = fit_confidence({"small": small + agency, "large": odd + other}, order)
    print(f"ORDER = {order}\nCONFIDENCE = {confidence}\nCONFIDENT_FROM = {threshold}")


if __name__ == "__main__":
    main()
