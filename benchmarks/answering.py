"""How often Sayso gives an invented firm the current answer, and how often it misleads.

    python -m benchmarks.answering [FIRM.json]                    local models alone
    python -m benchmarks.answering FIRM.json --llm PROVIDER:MODEL
    python -m benchmarks.answering FIRM.json --requests OUT.jsonl   write the model's requests
    python -m benchmarks.answering FIRM.json --replies IN.jsonl     replay answers to them

Right is confident with an answer first, or not confident when there is none. Misled is confident
of anything else. `firms.py` describes a firm's file, and `replay.py` the two others. With both
options, only the requests that still lack a reply are written, and no score is printed without
`--replies`. Weights are fitted on the default firm, Plint and Kade, which flatters them.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from benchmarks.firms import FERNHILL, Firm, Record
from benchmarks.recall_quality import row
from benchmarks.replay import Replay
from brain.core import Brain
from brain.llm.client import LanguageModel
from brain.recall import llm_answer
from brain.recall.answers import recall
from brain.search import DEFAULT_MODEL
from policies.access import clearance_of
from policies.labels import TEAM


def outcome(firm: Firm, brain: Brain, asked: Record) -> Counter[str]:
    channel = firm.channels.get(asked["asked_in"])
    answer = llm_answer.read(
        brain, recall(brain, asked["question"], clearance_of(TEAM), channel=channel)
    )
    ids, answers = [firm.id_of(hit) for hit in answer.hits], set(asked["answers"])
    first_is_right = not answers.isdisjoint(ids[:1])
    here, whose = firm.client_of(asked["asked_in"]), firm.owners.get(ids[0] or "") if ids else None
    shown = [firm.id_of(hit) for hit in answer.worth_showing()[:5]]
    return Counter(
        questions=1,
        answerable=int(bool(answers)),
        right=int(answer.confident and first_is_right if answers else not answer.confident),
        misled=int(answer.confident and not first_is_right),
        in_five=int(not answers.isdisjoint(ids[:5])),
        shown=int(not answers.isdisjoint(shown)),
        silent=int(not answers and not shown),
        read=int(not answers.isdisjoint(map(firm.id_of, answer.to_read))),
        crossed=int(
            answer.confident and not first_is_right and bool(here) and whose not in (None, here)
        ),
    )


def report(by_kind: dict[str, Counter[str]], with_model: bool) -> None:
    total = sum(by_kind.values(), Counter[str]())
    found = {"in_five": "In the first five", "shown": "Shown"}
    found |= {"read": "Given to the model"} if with_model else {}
    row("Kind", "Questions", "Right", "Misled", *found.values())
    row(*["---"] * (4 + len(found)))
    for kind, counts in (*sorted(by_kind.items()), ("all", total)):
        asked, answerable = counts["questions"], counts["answerable"]
        scores = (f"{counts[name] / asked:.2f}" for name in ("right", "misled"))
        shares = (f"{counts[name] / answerable:.2f}" if answerable else "" for name in found)
        row(kind, str(asked), *scores, *shares)
    unanswerable = total["questions"] - total["answerable"]
    print(f"\nNothing shown for {total['silent']} of {unanswerable} unanswerable questions.")
    print(f"Another client's answer in a client's channel: {total['crossed']}.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("firm", type=Path, nargs="?", default=FERNHILL)
    parser.add_argument(
        "--llm", help="a pydantic-ai model name; its key must be in the environment"
    )
    parser.add_argument("--requests", type=Path)
    parser.add_argument("--replies", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="the embedding model, or none")
    options = parser.parse_args()
    firm = Firm.read(options.firm)
    by_kind: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as home:
        brain = firm.ingest(Path(home), options.model)
        replay = Replay(brain.db, "replay", 0)
        if options.replies:
            replay.load(options.replies)
        if options.llm:
            brain = replace(
                brain, llm=LanguageModel(brain.db, options.llm, len(firm.questions) + 1)
            )
            print(brain.llm and brain.llm.check())
        elif options.requests or options.replies:
            brain = replace(brain, llm=replay)
        for asked in firm.questions:
            by_kind[asked["kind"]] += outcome(firm, brain, asked)
        brain.db.close()
    if options.replies or not options.requests:
        report(by_kind, with_model=brain.llm is not None)
    if brain.llm is replay:
        counts = f"{len(replay.missing)} had no reply, {replay.malformed} a malformed one"
        print(f"Of {len(replay.requests)} requests, {counts}. Those took the local result.")
    if options.requests:
        replay.write_missing(options.requests)


if __name__ == "__main__":
    main()
