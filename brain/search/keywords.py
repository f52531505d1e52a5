"""The keyword half of the index: tantivy, asked only through queries that we build."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np
import tantivy
from tantivy import Occur, Query

from brain.search.catalog import Mask, Scores, Slots
from brain.search.entries import Entry, Sort
from policies.query import Term, humps, words

_WRITER_BYTES = 30_000_000
_STEMMER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    .filter(tantivy.Filter.stemmer("english"))
    .build()
)
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_integer_field("key", indexed=True)
    .add_integer_field("slot", indexed=True, fast=True)
    .add_text_field("words", tokenizer_name="stems")
    .build()
)


class Writer:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer

    def put(self, entries: Sequence[Entry], slots: Slots) -> None:
        """Replace whatever was indexed for these entries."""
        keys = [entry.key for entry in entries]
        self._writer.delete_documents_by_query(Query.term_set_query(_SCHEMA, "key", keys))
        for entry, slot in zip(entries, slots.tolist(), strict=True):
            if entry.sort is not Sort.GONE:
                document = tantivy.Document()
                document.add_integer("key", entry.key)
                document.add_integer("slot", slot)
                document.add_text("words", " ".join(words(entry.text) + humps(entry.text)))
                self._writer.add_document(document)


class Keywords:
    """The words of every entry, as they stood when this was opened."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._index = tantivy.Index(_SCHEMA, str(folder))
        self._index.config_reader("manual")
        self._index.register_tokenizer("stems", _STEMMER)
        self._searcher = self._index.searcher()

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """Tantivy admits one writer, so hold it only as long as this block."""
        writer = self._index.writer(_WRITER_BYTES, num_threads=1)
        try:
            yield Writer(writer)
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self._index.reload()
        self._searcher = self._index.searcher()

    def any_of(self, terms: Sequence[Term], among: Mask, limit: int) -> tuple[Slots, Scores]:
        """The best slots by BM25, and their scores."""
        query = Query.boolean_query([(Occur.Should, _query(term)) for term in terms])
        return self._top(query, among, limit)

    def all_of(self, terms: Sequence[Term], among: Mask, limit: int) -> Slots:
        query = Query.boolean_query([(Occur.Must, _query(term)) for term in terms])
        return self._top(query, among, limit)[0]

    def holding(self, terms: Sequence[Term], slots: Slots) -> Mask:
        """For each of some sorted slots, which of up to 24 terms it holds."""
        # Each term scores one bit of a float32, so a single search tells them all apart.
        bits = [Query.const_score_query(_query(term), 2.0**at) for at, term in enumerate(terms)]
        query = _within(Query.boolean_query([(Occur.Should, bit) for bit in bits]), slots)
        found, scores = self._search(query, len(slots))
        known = np.isin(found, slots)
        held = np.zeros(len(slots), dtype=np.int64)
        held[np.searchsorted(slots, found[known])] = scores[known]
        return np.asarray(held[:, None] >> np.arange(len(terms)) & 1, dtype=np.bool_)

    def count(self, term: Term) -> int:
        """How many entries hold a term."""
        if len(term.words) == 1:
            return self._searcher.doc_freq("words", _stem(term.words[0]))
        return int(self._searcher.search(_query(term), 1).count)  # type: ignore[attr-defined]

    def _top(self, query: Query, among: Mask, limit: int) -> tuple[Slots, Scores]:
        """Filters live in the catalog alone: name the few that pass, or read on until enough do."""
        passing = int(np.count_nonzero(among))
        reach = 2 * limit * len(among) // max(passing, 1)
        if passing < 4 * reach:
            query, reach = _within(query, np.flatnonzero(among)), limit
        while True:
            slots, scores = self._search(query, reach)
            kept = np.flatnonzero((slots < len(among)) & among.take(slots, mode="clip"))[:limit]
            if len(kept) == limit or len(slots) < reach:
                return slots[kept], scores[kept]
            reach *= 8

    def _search(self, query: Query, limit: int) -> tuple[Slots, Scores]:
        hits = self._searcher.search(query, max(limit, 1), count=False).hits
        slots = self._searcher.fast_field_values("slot", [address for _, address in hits])
        return np.array(slots, dtype=np.intp), np.array([score for score, _ in hits])


@lru_cache(maxsize=4_096)
def _stem(word: str) -> str:
    return "".join(_STEMMER.analyze(word))


def _query(term: Term) -> Query:
    if len(term.words) == 1:
        return Query.term_query(_SCHEMA, "words", _stem(term.words[0]), "freq")
    return Query.phrase_query(_SCHEMA, "words", [_stem(word) for word in term.words])


def _within(query: Query, slots: Slots) -> Query:
    only = Query.const_score_query(Query.term_set_query(_SCHEMA, "slot", slots.tolist()), 0.0)
    return Query.boolean_query([(Occur.Must, only), (Occur.Must, query)])
