"""How much recall finds, whether it knows when it has not, and how fast, beside mem0ai.

    python -m benchmarks.recall_quality SLACK_DATA [--mem0 PYTHON] [--corpus core other agency]

PYTHON belongs to an environment with mem0ai, fastembed, spaCy and its en_core_web_sm. A hit is
one of a question's answers among the first k messages. The weights were fitted on every question
but the even-numbered ones of `core`, which get a row of their own. Compare ingestion by CPU
time, since Sayso embeds on several cores.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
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
        "messages": [(message.ref, message.text) for message in corpus.messages()],
        "questions": [question.text for question in corpus.questions],
    }
    command = [python, Path(__file__).with_name("recall_mem0.py")]
    printed = subprocess.check_output(command, input=json.dumps(job), text=True)
    return Result(**json.loads(printed.splitlines()[-1]))


def quality(questions: Sequence[Question], result: Result, which: range) -> list[str]:
    """hit@1, 5 and 10, then how often it doubts the unanswerable and the answered."""

    def hit(at: int, k: int) -> bool:
        return not questions[at].answers.isdisjoint(result.found[at][:k])

    answerable = [at for at in which if questions[at].answers]
    cells = [f"{fmean(hit(at, k) for at in answerable):.2f}" for k in (1, 5, 10)]
    if (confident := result.confident) is None:
        return [*cells, "", ""]
    groups = [at for at in which if not questions[at].answers], [at for at in which if hit(at, 5)]
    return cells + [f"{sum(not confident[at] for at in group)}/{len(group)}" for group in groups]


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
    parser.add_argument(
        "--corpus", nargs="+", choices=["core", "other", "agency"], default=["core"]
    )
    options = parser.parse_args()
    doubts = "Doubts unanswerable", "Doubts answered"
    times = "Search p50 ms (CPU)", "Ingest s (CPU)"
    row("Questions", "System", "hit@1", "hit@5", "hit@10", *doubts, *times)
    row(*["---"] * 9)
    for name in options.corpus:
        load = getattr(recall_corpora, name)
        corpus = load() if name == "agency" else load(options.slack)
        results = {"Sayso": run_sayso(corpus, options.model)}
        if options.mem0:
            results["mem0ai"] = run_mem0(corpus, options.model, options.mem0)
        everything = range(len(corpus.questions))
        for system, result in results.items():
            row(name, system, *quality(corpus.questions, result, everything), *speed(result))
            if name == "core":
                kept_back = quality(corpus.questions, result, everything[1::2])
                row("core, kept back", system, *kept_back, "", "")


if __name__ == "__main__":
    main()
