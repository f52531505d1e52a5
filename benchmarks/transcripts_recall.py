"""How often recall's first hit is the transcript event that holds the answer.

    python -m benchmarks.transcripts_recall RECORDINGS

It compares the full reading with one that keeps only questions and answers. A hit is right if it
comes from the query's recording and holds its marker. The queries are model-written.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from brain.core import Brain
from brain.database import Database
from brain.ingest import import_feeds
from brain.recall import recall
from brain.search import Search
from connectors.transcripts import transcripts_feed
from policies.access import OPERATOR
from policies.evidence import PassageKind, Source
from policies.labels import TEAM
from policies.reading import Feed, Reader, Reading

QUERIES = Path(__file__).parent / "data" / "transcript-queries.jsonl"


@dataclass
class MessagesOnly:
    """A reader with everything but the person's and the model's messages taken out."""

    reader: Reader

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[Reading]:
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--queries", type=Path, default=QUERIES)
    arguments = parser.parse_args()
    feed = transcripts_feed(arguments.recordings, TEAM)
    queries = [json.loads(line) for line in arguments.queries.read_text("utf-8").splitlines()]
    full = ranks(feed, queries)
    messages = ranks(replace(feed, reader=MessagesOnly(feed.reader)), queries)
    print(f"{'kind':14} queries  rank one  top five  rank one, messages only")
    for kind in [*dict.fromkeys(query["kind"] for query in queries), "all"]:
        chosen = [at for at, query in enumerate(queries) if kind in (query["kind"], "all")]
        first, baseline = (sum(found[at] == 1 for at in chosen) for found in (full, messages))
        top = sum(full[at] is not None for at in chosen)
        print(f"{kind:14} {len(chosen):7} {first:9} {top:9} {baseline:9}")
    for query, rank in zip(queries, full, strict=True):
        if rank != 1:
            print(f"rank {rank or '>5'}: {query['query']}")


if __name__ == "__main__":
    main()
