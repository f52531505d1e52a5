"""How much recall finds, whether it knows when it has not, and how fast, beside mem0ai.

    python -m benchmarks.recall_quality SLACK_DATA [--mem0 PYTHON] [--corpus kept-back fitted core]

PYTHON belongs to an environment of the same Python version with mem0ai, fastembed, spaCy and its
en_core_web_sm. A hit is one of a question's answers among the first k messages. Only `kept-back`
played no part in fitting. Compare ingestion by CPU time, since Sayso embeds on several cores.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median

from benchmarks import recall_corpora
from benchmarks.recall_corpora import Corpus, Question
from brain.recall.answers import recall
from brain.search import DEFAULT_MODEL
from policies.access import clearance_of
from policies.labels import TEAM

Seconds = tuple[float, float]
"""By the clock, and of CPU."""

CORPORA: dict[str, Callable[[Path], Corpus]] = {
    "kept-back": lambda slack: recall_corpora.labelled(slack, kept_back=True),
    "fitted": lambda slack: recall_corpora.labelled(slack, kept_back=False),
    "core": recall_corpora.core,
    "other": recall_corpora.other,
}


@dataclass(frozen=True)
class Result:
    found: list[list[str | None]]
    ingest: Seconds
    searches: list[Seconds]
    confident: list[bool] | None = None


@contextmanager
def timed(into: list[Seconds]) -> Iterator[None]:
    clock, cpu = time.perf_counter(), time.process_time()
    yield
    into.append((time.perf_counter() - clock, time.process_time() - cpu))


def run_sayso(corpus: Corpus, model: str) -> Result:
    """Ingestion is all of an import: redaction, storage, proposals, indexing and embedding."""
    ingests: list[Seconds] = []
    searches: list[Seconds] = []
    answers = []
    with tempfile.TemporaryDirectory() as home:
        with timed(ingests):
            brain = corpus.ingest(Path(home), model)
        recall(brain, "warm", clearance_of(TEAM))
        for question in corpus.questions:
            with timed(searches):
                answers.append(recall(brain, question.text, clearance_of(TEAM)))
        brain.db.close()
    found = [[hit.ref for hit in answer.hits] for answer in answers]
    return Result(found, ingests[0], searches, [answer.confident for answer in answers])


def run_mem0(corpus: Corpus, model: str, python: Path) -> Result:
    job = {
        "model": model,
        "path": sys.path,
        "messages": [(message.ref, message.text) for message in corpus.messages()],
        "questions": [question.text for question in corpus.questions],
    }
    command = [python, Path(__file__).with_name("recall_mem0.py")]
    printed = subprocess.check_output(command, input=json.dumps(job), text=True)
    return Result(**json.loads(printed.splitlines()[-1]))


def quality(questions: Sequence[Question], result: Result) -> list[str]:
    """hit@1, 5 and 10 in English and in translation, then confidence in what has no answer."""
    cells = []
    for translated in (False, True):
        asked = [
            (question, found)
            for question, found in zip(questions, result.found, strict=True)
            if question.answers and (question.text == question.translated) == translated
        ]
        hits = ([not q.answers.isdisjoint(found[:k]) for q, found in asked] for k in (1, 5, 10))
        cells.append(", ".join(f"{fmean(each):.2f}" for each in hits if each))
    judged = zip(questions, result.confident or (), strict=False)
    misled = [confident for question, confident in judged if not question.answers]
    return [*cells, f"{sum(misled)}/{len(misled)}" if misled else ""]


def speed(result: Result) -> list[str]:
    clock, cpu = (1_000 * median(times) for times in zip(*result.searches, strict=True))
    return [f"{clock:.1f} ({cpu:.1f})", "{:.1f} ({:.1f})".format(*result.ingest)]


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("slack", type=Path, help="folder of the Hyperledger exports and questions")
    parser.add_argument("--mem0", type=Path, help="a Python that has mem0ai")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--corpus", nargs="+", choices=CORPORA, default=["kept-back"])
    options = parser.parse_args()
    scores = "English hit@1, 5, 10", "Translated", "Confident of unanswerable"
    row("Questions", "System", *scores, "Search p50 ms (CPU)", "Ingest s (CPU)")
    row(*["---"] * 7)
    for name in options.corpus:
        corpus = CORPORA[name](options.slack)
        corpus = replace(corpus, questions=[*corpus.questions, *corpus.translated()])
        results = {"Sayso": run_sayso(corpus, options.model)}
        if options.mem0:
            results["mem0ai"] = run_mem0(corpus, options.model, options.mem0)
        for system, result in results.items():
            row(name, system, *quality(corpus.questions, result), *speed(result))


if __name__ == "__main__":
    main()
