"""Hybrid search over a local, disposable index that follows the database."""

from brain.search.embedder import DEFAULT_MODEL, Embedder
from brain.search.engine import Search

__all__ = ["DEFAULT_MODEL", "Embedder", "Search"]
