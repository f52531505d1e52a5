"""mem0ai's side of `recall_quality`, which runs this with a Python that has mem0ai installed.

It reads {model, path, messages, questions} on stdin and prints what was found and how long it took.
The set-up is mem0's best without a language model: local Qdrant, BM25 and spaCy on.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

# One thread: spare ones spin, which would count against mem0's CPU time.
os.environ |= {"MEM0_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1"}


class SameEmbedder:
    """Sayso's embedder, behind the interface that mem0 calls."""

    def __init__(self, model: str) -> None:
        from brain.search.embedder import Embedder

        self._embedder = Embedder(model)
        assert self._embedder.available, "The model did not load."

    def embed(self, text: str, memory_action: str | None = None) -> Any:
        return self.embed_batch([text])[0]

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> Any:
        return self._embedder.embed(texts).tolist()


def memory_in(folder: Path, model: str) -> Any:
    os.environ["MEM0_DIR"] = str(folder)
    import spacy
    from fastembed import SparseTextEmbedding
    from mem0 import Memory
    from mem0.utils.factory import EmbedderFactory, LlmFactory

    embedder = SameEmbedder(model)
    store = {"path": str(folder / "qdrant"), "embedding_model_dims": len(embedder.embed("width"))}
    config = {
        "vector_store": {"provider": "qdrant", "config": store},
        "history_db_path": str(folder / "history.db"),
    }
    with (
        patch.object(EmbedderFactory, "create", return_value=embedder),
        patch.object(LlmFactory, "create", return_value=None),
    ):
        memory = Memory.from_config(config)
    # The BM25 "model" is only a list of stop words, so spaCy's saves a download.
    (folder / "english.txt").write_text("\n".join(spacy.load("en_core_web_sm").Defaults.stop_words))
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=str(folder)
    )
    return memory


def main() -> None:
    job = json.load(sys.stdin)
    sys.path += job["path"]  # For Sayso's embedder. This environment's own packages come first.
    with tempfile.TemporaryDirectory() as folder:
        memory = memory_in(Path(folder), job["model"])
        started = time.perf_counter(), time.process_time()
        for ref, text in job["messages"]:
            memory.add(text, user_id="team", metadata={"ref": ref}, infer=False)
        ingest = time.perf_counter() - started[0], time.process_time() - started[1]
        memory.search("warm", filters={"user_id": "team"})
        found, searches = [], []
        for question in job["questions"]:
            started = time.perf_counter(), time.process_time()
            results = memory.search(question, top_k=10, filters={"user_id": "team"})["results"]
            searches.append((time.perf_counter() - started[0], time.process_time() - started[1]))
            found.append([result["metadata"]["ref"] for result in results])
    print(json.dumps({"found": found, "ingest": ingest, "searches": searches}))


if __name__ == "__main__":
    main()
