"""Whether recall knows what it does not know in a store of one note, or of up to 100 entries.

    python -m benchmarks.recall_small

The notes, chat and questions are model-written. The weights were fitted on stores drawn from one
half of them. The stores that are kept back share no note and no day of chat with those, though
the chat as a whole was among what the weights were fitted on.
"""

import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.recall_corpora import Corpus, small_stores
from benchmarks.recall_quality import row
from brain.recall.answers import recall
from policies.access import OPERATOR


def tally(corpus: Corpus) -> Counter[str]:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as home:
        brain = corpus.ingest(Path(home))
        for question in corpus.questions:
            answer = recall(brain, question.text, OPERATOR)
            if not question.answers:
                counts.update(unanswerable=1, doubted=not answer.confident)
                continue
            right = [hit for hit in answer.hits if question.answered_by(hit.ref, hit.text)]
            shown = answer.worth_showing()
            counts.update(
                answerable=1,
                first=bool(right) and right[0] == answer.hits[0],
                shown=any(hit in shown for hit in right),
                confident=answer.confident,
                hits=len(shown) * answer.confident,
            )
        brain.db.close()
    return counts


def main() -> None:
    columns = "Doubts unanswerable", "Confident of answerable", "Answer first", "Answer shown"
    row("Stores", *columns, "Hits shown when confident")
    row(*["---"] * 6)
    for name, kept_back in (("fitted", False), ("kept back", True)):
        counts = sum(map(tally, small_stores(kept_back)), Counter[str]())
        row(
            name,
            f"{counts['doubted']}/{counts['unanswerable']}",
            *(f"{counts[key]}/{counts['answerable']}" for key in ("confident", "first", "shown")),
            f"{counts['hits'] / counts['confident']:.1f}",
        )


if __name__ == "__main__":
    main()
