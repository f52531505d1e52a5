"""How near two short texts are in meaning."""

from brain.search.embedder import DEFAULT_MODEL, Embedder


def closeness(embedder: Embedder, old: str, new: str) -> float | None:
    """Their cosine, if the default model can read both. Other models have other scales."""
    if embedder.model != DEFAULT_MODEL or not (embedder.reads(old) and embedder.reads(new)):
        return None
    vectors = embedder.embed([old, new])
    return None if vectors is None else float(vectors[0] @ vectors[1])
