"""How note pairs are judged: `python -m benchmarks.comparison [PAIRS.jsonl ...]`.

Each line holds `old`, `new` and a `label`: changed, compatible or restated.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from brain.search.closeness import closeness
from brain.search.embedder import Embedder
from policies.compare.relation import Relation, compare

HELD_OUT = [Path(__file__).parent / "data" / f"note-pairs{n}.jsonl" for n in ("", "-2")]


def main(path: Path) -> None:
    pairs = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    outcomes: defaultdict[str, Counter[Relation]] = defaultdict(Counter)
    embedder = Embedder()
    for pair in pairs:
        old, new = pair["old"], pair["new"]
        outcomes[pair["label"]][compare(old, new, closeness(embedder, new, [old], ())[old])] += 1
    print(path.name)
    print(f"{'':12}", *(f"{relation:>9}" for relation in Relation))
    for label, counts in sorted(outcomes.items()):
        print(f"{label:12}", *(f"{counts[relation]:9}" for relation in Relation))


if __name__ == "__main__":
    for each in [Path(name) for name in sys.argv[1:]] or HELD_OUT:
        main(each)
