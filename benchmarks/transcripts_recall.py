"""How often recall's first hit is the transcript event that holds the answer.

    python -m benchmarks.transcripts_recall RECORDINGS

It compares the full reading with one that keeps only questions and answers. A hit is right if it
comes from the query's recording and holds its marker. The queries are model-written. The
weights were fitted on one set, and the other was kept back.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from brain.core import Brain
from brain.db.database import Database
from brain.evidence.ingest import import_feeds
from brain.recall.answers import recall
from brain.search import Search
from connectors.transcripts import transcripts_feed
from policies.access import OPERATOR
from policies.evidence import PassageKind, Source
from policies.labels import TEAM
from policies.reader import Feed, Reader, ReaderItem

FITTED = Path(__file__).parent / "data" / "transcript-queries.jsonl"
KEPT_BACK = FITTED.with_stem("transcript-queries-kept-back")


@dataclass
class MessagesOnly:
    """A reader with everything but the person's and the model's messages taken out."""

    reader: Reader

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[ReaderItem]:
        for item in self.reader.read(checkpoint, known):
            if isinstance(item, Source):
                kept = [passage for passage in item.passages if passage.kind is PassageKind.MESSAGE]
                yield replace(item, passages=kept)


def ranks(feed: Feed, queries: list[dict[str, str]]) -> list[int | None]:
    """For each query, the rank of the first right hit among the top five."""
    with tempfile.TemporaryDirectory() as home:
        db = Database.at(Path(home, "sayso.db"))
        db.migrate()
        brain = Brain(db, Search(db, Path(home, "index")))
        if not brain.search.embedder.available:
            raise SystemExit("The embedding model could not be loaded.")
        import_feeds(brain, "recordings", [feed])
        while brain.search.embed_pending():
            pass
        return [_rank(brain, query) for query in queries]


def _rank(brain: Brain, query: dict[str, str]) -> int | None:
    for rank, hit in enumerate(recall(brain, query["query"], OPERATOR, limit=5).hits, 1):
        if (hit.ref or "").endswith(query["source"]) and query["marker"] in hit.text:
            return rank
    return None


def load(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    feed = transcripts_feed(parser.parse_args().recordings, TEAM)
    queries = [
        query | {"set": name}
        for name, path in (("fitted", FITTED), ("kept back", KEPT_BACK))
        for query in load(path)
    ]
    full = ranks(feed, queries)
    messages = ranks(replace(feed, reader=MessagesOnly(feed.reader)), queries)
    print(f"{'set':10}{'kind':14} queries  rank one  top five  rank one, messages only")
    for name in ("fitted", "kept back"):
        ours = [at for at, query in enumerate(queries) if query["set"] == name]
        for kind in [*dict.fromkeys(query["kind"] for query in queries), "all"]:
            chosen = [at for at in ours if kind in (queries[at]["kind"], "all")]
            first, baseline = (sum(found[at] == 1 for at in chosen) for found in (full, messages))
            top = sum(full[at] is not None for at in chosen)
            print(f"{name:10}{kind:14} {len(chosen):7} {first:9} {top:9} {baseline:9}")


if __name__ == "__main__":
    main()
