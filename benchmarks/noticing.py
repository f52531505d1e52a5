"""The detector on held-out sets: `python benchmarks/noticing.py [LABELLED_CHAT.jsonl]`.

The optional file holds consecutive real messages, each with `channel`, `text` and `label`.
"""

import json
import sys
import time
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from brain.detector import Detector
from brain.search.embedder import NO_MODEL, Embedder
from policies.compare.relation import canonical
from policies.evidence import Form, Passage, PassageKind
from training.corpus import examples

TEST_SETS = sorted((Path(__file__).parent / "data").glob("noticing-test*.jsonl"))

Row = dict[str, Any]


def load(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def conversation(form: Form, texts: Sequence[str]) -> tuple[Form, list[Passage]]:
    kind = PassageKind.SECTION if form is Form.DOCUMENT else PassageKind.MESSAGE
    return form, [Passage(text, kind) for text in texts]


def written(detector: Detector, rows: Sequence[Row], *, before: bool, after: bool) -> str:
    talks = (
        conversation(Form(r["form"]), [*r["before"] * before, r["text"], *r["after"] * after])
        for r in rows
    )
    places = [len(row["before"]) * before for row in rows]
    found = [n for n in detector.notice(talks) if n.passage == places[n.conversation]]
    worthy = {at for at, row in enumerate(rows) if row["label"] != "no"}

    def figures(picked: set[int]) -> str:
        right = len(picked & worthy)
        return f"precision {right / len(picked):.2f}, recall {right / len(worthy):.2f}"

    prompted = figures({n.conversation for n in found if n.strong})
    return f"prompts: {prompted}; queue: {figures({n.conversation for n in found})}"


def real(detector: Detector, rows: Sequence[Row]) -> str:
    channels = [list(group) for _, group in groupby(rows, lambda row: row["channel"])]
    talks = (conversation(Form.CHAT, [row["text"] for row in channel]) for channel in channels)
    started = time.process_time()
    prompts = {(n.conversation, n.passage) for n in detector.notice(talks) if n.strong}
    elapsed = time.process_time() - started
    labels = [channels[channel][at]["label"] for channel, at in prompts]
    worthy = ("decision", "fact")
    return (
        f"{labels.count('no') / len(rows) * 1000:.1f} false prompts per 1,000,"
        f" {sum(label in worthy for label in labels)} of"
        f" {sum(row['label'] in worthy for row in rows)} found,"
        f" {elapsed / len(rows) * 1000:.2f} ms of CPU for a message"
    )


def main(chat: Sequence[Row]) -> None:
    trained = {canonical(example.remark.text) for example in examples()}
    sets = {}
    for path in TEST_SETS:
        rows = load(path)
        sets[path.name] = fresh = [row for row in rows if canonical(row["text"]) not in trained]
        print(f"{path.name}: {len(fresh)} texts, without {len(rows) - len(fresh)} also in training")
    if echoes := [len(row["text"].split()) for row in chat if canonical(row["text"]) in trained]:
        print(f"{len(echoes)} real messages are also in training, of at most {max(echoes)} words")
    for embedder in (Embedder(), Embedder(NO_MODEL)):
        detector = Detector(embedder)
        print(f"Embedding model: {embedder.model if embedder.available else NO_MODEL}")
        for name, rows in sets.items():
            print(f"  {name}, with replies:", written(detector, rows, before=True, after=True))
            print(f"  {name}, live:", written(detector, rows, before=True, after=False))
            print(f"  {name}, alone:", written(detector, rows, before=False, after=False))
        if chat:
            print("  real chat:", real(detector, chat))


if __name__ == "__main__":
    main(load(Path(sys.argv[1])) if sys.argv[1:] else [])
