"""Fit `ORDER` in brain/search/query/rank.py, and write brain/search/models/calibration.npz.

    python -m benchmarks.recall_weights SLACK_DATA RECORDINGS STORES

It reads the fitted side of the labelled chat, the other Slack questions, lookups drawn from the
messages, the invented agencies, half of the small stores and the first set of transcript queries.
It never reads what the other benchmarks call "kept back". The folder STORES keeps what it embeds
for the next run. The figures that it prints are cross-validated by channel.
"""

import argparse
import json
import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import recall_corpora, transcripts_recall
from benchmarks.firms import FERNHILL, Firm
from benchmarks.fitting import Choice, fit_softmax
from benchmarks.recall_corpora import Corpus, Question
from brain.core import Brain
from brain.db.tables import notes, passages
from brain.notes.filing import known_projects
from brain.recall.scope import scoped
from brain.search import Embedder
from brain.search.index.catalog import Mask, Scores
from brain.search.index.sync import Index
from brain.search.models.calibration import Calibration
from brain.search.query import rank, visibility
from brain.search.query.analyze import analyze_query
from brain.search.query.features import measure
from brain.search.query.retrieve import retrieve_candidates
from connectors.transcripts import transcripts_feed
from policies.access import OPERATOR
from policies.evidence import Speaker
from policies.labels import TEAM
from policies.recall.query import parse, terms
from training.corpus import examples

LOOKUPS = 25
SAMPLED_MESSAGES = 4_000
FOLDS = 3
SHRINKAGE = 0.05
MAX_PENALTY = 3
"""Our questions never want a bot's words or give a false cue, but people's will."""
MAX_BONUS = {"own_project": 3, "lookup_words": 6}
"""People also ask about the firm in a client's channel, and look up words that nobody used."""
WEIGHTS = {"translated": 0.5, "firm": 0.6, "small": 0.1, "events": 1.5}
"""How much a question counts, if not 1. Small stores repeat theirs."""


@dataclass(frozen=True)
class Case:
    """A question's candidates as rows of signals, and which of them answer it."""

    group: str
    fold: int
    rows: Scores
    right: Mask

    def rank_under(self, weights: Scores) -> float:
        scores = self.rows @ weights
        return float((scores > scores[self.right].max()).sum()) if self.right.any() else np.inf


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
    return Corpus("events", [transcripts_feed(folder, TEAM)], questions)


def firm_questions(firm: Firm) -> list[Question]:
    """A client's outdated fact counts as an answer, since it is not search that judges time."""
    questions = []
    for each in firm.questions:
        owners = {firm.owners[key] for key in each["answers"]}
        right = each["answers"] + [key for key in each["wrong"] if firm.owners[key] in owners]
        refs = frozenset(map(firm.ref_of, right))
        questions.append(
            Question(each["question"], refs, channel=firm.channels.get(each["asked_in"]))
        )
    return questions


def calibrate(slack: Path, chat: Corpus, questions: Sequence[Question]) -> Calibration:
    """Real statements are taken only from the doubtful ones, which no question asks about."""
    labels = map(json.loads, (slack / "labels.jsonl").read_text(encoding="utf-8").splitlines())
    label_of = {line["ts"]: line["label"] for line in labels}
    said: dict[str | None, list[str]] = {}
    for message in chat.messages():
        if message.speaker is not Speaker.MACHINE:
            said.setdefault(label_of.get(str(message.ref).split(":")[-1]), []).append(message.text)
    real = random.Random(0).sample(said[None], SAMPLED_MESSAGES)
    written = list(examples())
    texts = [*real, *said["unsure"], *(each.remark.text for each in written)]
    states = [False] * len(real) + [True] * len(said["unsure"]) + [e.worth > 0 for e in written]
    weights = [1.0] * len(real) + [3.0] * len(said["unsure"]) + [0.5] * len(written)
    vectors, asked = map(Embedder().embed, (texts, [question.text for question in questions]))
    assert vectors is not None and asked is not None, "The model did not load."
    probe = LogisticRegression(C=3, max_iter=300).fit(vectors, states, weights)
    return Calibration(asked.mean(axis=0), vectors.mean(axis=0), probe.coef_[0].astype(np.float32))


def cases(brain: Brain, home: Path, group: str, questions: Sequence[Question]) -> Iterator[Case]:
    embedder, projects = brain.search.embedder, known_projects(brain, OPERATOR)
    view = Index(brain.db, home / "index", embedder.model).catch_up()
    with brain.db.read() as tx:
        known = {row.id: (row.ref, row.text) for row in tx.execute(passages.select())}
        known |= {-row.id: (None, row.body) for row in tx.execute(notes.select())}
        for question in filter(lambda each: each.answers, questions):
            query = scoped(parse(question.text, tx.now.date()), projects, question.channel)
            scope = visibility.scope(tx, view.catalog, OPERATOR, query.filters)
            analyzed = analyze_query(query, view.keywords, embedder, scope)
            if not len(slots := retrieve_candidates(view, analyzed, scope, 10)):
                continue
            found = measure(view, analyzed, scope, slots)
            right = [question.answered_by(*known[key]) for key in view.catalog["key"][found.slots]]
            channel = min(question.answers).rpartition(":")[0] or min(question.answers)
            rows = np.column_stack([found.signals[name] for name in rank.ORDER])
            yield Case(group, zlib.crc32(channel.encode()) % FOLDS, rows, np.array(right))


def fit(asked: Sequence[Case]) -> Scores:
    choices = [Choice(case.rows, case.right, WEIGHTS.get(case.group, 1.0)) for case in asked]
    limits = [(-MAX_PENALTY, MAX_BONUS.get(name, np.inf)) for name in rank.ORDER]
    return fit_softmax(choices, limits, SHRINKAGE)


def report(asked: Sequence[Case]) -> None:
    folds = [fit([case for case in asked if case.fold != fold]) for fold in range(FOLDS)]
    for group in dict.fromkeys(case.group for case in asked):
        ranks = np.array([c.rank_under(folds[c.fold]) for c in asked if c.group == group])
        hits = " ".join(f"{(ranks < k).mean():.2f}" for k in (1, 5, 10))
        print(f"{group:12} hit@1, 5 and 10 of {len(ranks)}: {hits}")


def gather(slack: Path, transcripts: Path, stores: Path) -> list[Case]:
    chat, firm = recall_corpora.labelled(slack, kept_back=False), Firm.read(FERNHILL)
    chats = [chat, recall_corpora.core(slack), recall_corpora.other(slack), recall_corpora.agency()]
    of_firm = firm_questions(firm)
    calibrate(slack, chat, [*of_firm, *(q for each in chats for q in each.questions)]).save()
    (home := stores / "firm").mkdir(parents=True, exist_ok=True)
    asked = list(cases(firm.ingest(home), home, "firm", of_firm))
    for corpus in [*chats, *recall_corpora.small_stores(kept_back=False), recordings(transcripts)]:
        home = stores / corpus.name
        brain = corpus.ingest(home)
        asked += cases(brain, home, corpus.name.partition("-")[0], corpus.questions)
        asked += cases(brain, home, "translated", corpus.translated())
        if corpus in chats:
            asked += cases(brain, home, "lookups", lookups(corpus).questions)
        brain.db.close()
    return asked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slack", type=Path, help="folder of the Hyperledger exports and questions")
    parser.add_argument("recordings", type=Path, help="folder of coding agents' transcripts")
    parser.add_argument("stores", type=Path)
    options = parser.parse_args()
    asked = gather(options.slack, options.recordings, options.stores)
    report(asked)
    print("ORDER =", dict(zip(rank.ORDER, fit(asked).round(1).tolist(), strict=True)))


if __name__ == "__main__":
    main()
