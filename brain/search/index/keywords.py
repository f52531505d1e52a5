"""The keyword half of the index: tantivy, asked only through queries that we build."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np
import tantivy
from tantivy import Occur, Query

from brain.search.index.catalog import Mask, Slots
from brain.search.index.documents import Document, DocumentType
from policies.recall.query import Term, humps, words
from policies.text import split

MAX_TERMS = 24
"""As many as a float32 score has bits."""

_FEW = 16
_PIECE_CHARACTERS = 400
"""A longer text is indexed in pieces, which tells whether its words are near each other."""
_PROSE_CHARACTERS = 1_500
"""A note or a section keeps to one subject for longer than a log or a chat does."""
_PHRASE_WORDS = 8
"""Pieces overlap by this many words, so that a phrase's start is whole in one of them."""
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

    def put(self, entries: Sequence[Document], slots: Slots) -> None:
        """Replace whatever was indexed for these entries."""
        keys = [entry.key for entry in entries]
        self._writer.delete_documents_by_query(Query.term_set_query(_SCHEMA, "key", keys))
        for entry, slot in zip(entries, slots.tolist(), strict=True):
            if entry.sort is not DocumentType.GONE:
                for piece in _pieces(entry):
                    document = tantivy.Document()
                    document.add_integer("key", entry.key)
                    document.add_integer("slot", slot)
                    document.add_text("words", piece)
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

    def any_of(self, terms: Sequence[Term], among: Mask, limit: int) -> Slots:
        """The slots that match best by BM25, best first."""
        query = Query.boolean_query([(Occur.Should, _query(term)) for term in terms])
        return self._top(query, among, limit)

    def holding(self, terms: Sequence[Term], slots: Slots, lengths: Slots) -> tuple[Mask, Mask]:
        """Which terms each of some sorted slots holds: in its fullest piece, and anywhere."""
        # Each term scores one bit, so a single search tells them all apart.
        bits = [Query.const_score_query(_query(term), 2.0**at) for at, term in enumerate(terms)]
        query = _within(Query.boolean_query([(Occur.Should, bit) for bit in bits]), slots)
        found, scores = self._search(query, int(np.sum(lengths // (_PIECE_CHARACTERS // 3) + 1)))
        places, held = np.searchsorted(slots, found), np.array(scores, dtype=np.int64)
        fullest, anywhere = np.zeros((2, len(slots)), dtype=np.int64)
        # More terms win, and among as many the later ones.
        np.maximum.at(fullest, places, np.bitwise_count(held).astype(np.int64) << MAX_TERMS | held)
        np.bitwise_or.at(anywhere, places, held)
        each = 1 << np.arange(len(terms))
        return fullest[:, None] & each != 0, anywhere[:, None] & each != 0

    def count(self, term: Term, among: Mask) -> int:
        """How many slots hold a term: exactly if few do, or else going by the whole index."""
        query = _query(term)
        everywhere = int(self._searcher.search(query, 1).count)  # type: ignore[attr-defined]
        found = len(self._top(query, among, _FEW)) if everywhere else 0
        if found < _FEW:
            return found
        return max(_FEW, everywhere * int(np.count_nonzero(among)) // len(among))

    def known(self, spellings: Iterable[str]) -> list[str]:
        """Those of some words that are in the index: the first for each stem."""
        firsts: dict[str, str] = {}
        spellings = list(spellings)
        for stem, word in zip(_STEMMER.analyze(" ".join(spellings)), spellings, strict=True):
            firsts.setdefault(stem, word)
        return [word for stem, word in firsts.items() if self._searcher.doc_freq("words", stem)]

    def _top(self, query: Query, among: Mask, limit: int) -> Slots:
        """Filters live in the catalog alone: read on until enough pass, or name all that do."""
        reach = limit + limit // 2
        while True:
            slots, _ = self._search(query, reach)
            passed = slots[(slots < len(among)) & among.take(slots, mode="clip")]
            distinct = list(dict.fromkeys(passed.tolist()))
            if len(distinct) >= limit or len(slots) < reach:
                return np.array(distinct[:limit], dtype=np.intp)
            reach *= 4
            if len(passed) < len(slots) and np.count_nonzero(among) < 2 * reach:
                query = _within(query, np.flatnonzero(among))

    def _search(self, query: Query, limit: int) -> tuple[Slots, list[float]]:
        hits = self._searcher.search(query, max(limit, 1), count=False).hits
        slots = self._searcher.fast_field_values("slot", [address for _, address in hits])
        return np.array(slots, dtype=np.intp), [score for score, _ in hits]


def _pieces(entry: Document) -> Iterator[str]:
    prose = entry.sort in (DocumentType.WAITING, DocumentType.CANON, DocumentType.WRITTEN)
    overlap: list[str] = []
    for piece in split(entry.text, _PROSE_CHARACTERS if prose else _PIECE_CHARACTERS):
        found = overlap + words(piece)
        yield " ".join(found + humps(piece))
        overlap = found[-_PHRASE_WORDS:]


@lru_cache(maxsize=4_096)
def _stem(word: str) -> str:
    return "".join(_STEMMER.analyze(word))


def _query(term: Term) -> Query:
    if len(term.words) == 1:
        return Query.term_query(_SCHEMA, "words", _stem(term.words[0]), "freq")
    return Query.phrase_query(
        _SCHEMA, "words", [_stem(word) for word in term.words[:_PHRASE_WORDS]]
    )


def _within(query: Query, slots: Slots) -> Query:
    only = Query.const_score_query(Query.term_set_query(_SCHEMA, "slot", slots.tolist()), 0.0)
    return Query.boolean_query([(Occur.Must, only), (Occur.Must, query)])
