"""How note pairs are judged: `python benchmarks/comparison.py [PAIRS.jsonl ...]`.

Each line holds `old`, `new` and a `label`: changed, compatible or restated.
"""

import json
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from policies.compare.relation import Relation, compare

HELD_OUT = [Path(__file__).parent / "data" / f"note-pairs{n}.jsonl" for n in ("", "-2")]


def main(path: Path) -> None:
    pairs = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    outcomes: defaultdict[str, Counter[Relation]] = defaultdict(Counter)
    started = time.process_time()
    for pair in pairs:
        outcomes[pair["label"]][compare(pair["old"], pair["new"]).relation] += 1
    elapsed = time.process_time() - started
    print(path.name)
    print(f"{'':12}", *(f"{relation:>9}" for relation in Relation))
    for label, counts in sorted(outcomes.items()):
        print(f"{label:12}", *(f"{counts[relation]:9}" for relation in Relation))
    print(f"{elapsed / len(pairs) * 1000:.2f} ms of CPU for a pair")


if __name__ == "__main__":
    for each in [Path(name) for name in sys.argv[1:]] or HELD_OUT:
        main(each)
