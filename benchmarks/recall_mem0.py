"""mem0ai's side of `recall_quality`, which runs this with a Python that has mem0ai installed.

It reads {model, messages, questions} on stdin and prints what was found and how long it took.
The set-up is mem0's best without a language model: local Qdrant, BM25 and spaCy on.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

os.environ |= {"MEM0_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1"}


def memory_in(folder: Path, model: str) -> Any:
    os.environ["MEM0_DIR"] = str(folder)
    import spacy
    from fastembed import SparseTextEmbedding, TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from mem0 import Memory

    source, weights = ModelSource(hf=model), "onnx/model_quantized.onnx"
    TextEmbedding.add_custom_model(model, PoolingType.MEAN, True, source, 384, weights)
    store = {"path": str(folder / "qdrant"), "embedding_model_dims": 384}
    unused = {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "fastembed", "config": {"model": model}},
            "vector_store": {"provider": "qdrant", "config": store},
            "llm": {"provider": "openai", "config": unused},
            "history_db_path": str(folder / "history.db"),
        }
    )
    # One thread: spare ones spin, which would count against mem0's CPU time.
    memory.embedding_model.dense_model = TextEmbedding(model, threads=1)
    # The BM25 "model" is only a list of stop words, so spaCy's saves a download.
    (folder / "english.txt").write_text("\n".join(spacy.load("en_core_web_sm").Defaults.stop_words))
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=str(folder)
    )
    return memory


def main() -> None:
    job = json.load(sys.stdin)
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
