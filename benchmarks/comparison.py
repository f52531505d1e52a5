"""How note pairs are judged: `python benchmarks/comparison.py [PAIRS.jsonl ...]`.

Each line holds `old`, `new` and a `label`: changed, compatible or restated.
"""

import json
import sys
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from brain.search.closeness import closeness
from brain.search.embedder import DEFAULT_MODEL, NO_MODEL, Embedder
from policies.comparison import Relation, compare

HELD_OUT = [Path(__file__).parent / "data" / f"note-pairs{n}.jsonl" for n in ("", "-2")]


def main(path: Path, embedder: Embedder) -> None:
    pairs = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    outcomes: defaultdict[str, Counter[Relation]] = defaultdict(Counter)
    by_meaning = partial(closeness, embedder)
    started = time.process_time()
    for pair in pairs:
        outcomes[pair["label"]][compare(pair["old"], pair["new"], by_meaning).relation] += 1
    elapsed = time.process_time() - started
    print(path.name, "with the embedding" if embedder.available else "by words alone")
    print(f"{'':12}", *(f"{relation:>9}" for relation in Relation))
    for label, counts in sorted(outcomes.items()):
        print(f"{label:12}", *(f"{counts[relation]:9}" for relation in Relation))
    print(f"{elapsed / len(pairs) * 1000:.2f} ms of CPU for a pair")


if __name__ == "__main__":
    embedders = [Embedder(DEFAULT_MODEL), Embedder(NO_MODEL)]
    embedders[0].embed(["warm"])
    for each in [Path(name) for name in sys.argv[1:]] or HELD_OUT:
        for embedder in embedders:
            main(each, embedder)
