"""The keyword half of the index: tantivy, asked only through queries that we build."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
import tantivy
from tantivy import Occur, Query

from brain.search.index import word_forms
from brain.search.index.catalog import Mask, Slots
from brain.search.index.documents import APPROVED, MACHINE_MADE, Document, DocumentType
from brain.search.index.shards import SHARD_KEYS, Shards, keys_in
from policies.recall.query import Term, humps, words
from policies.text import split

MAX_TERMS = 24
"""`holding` gives each term one bit of a float32 score, which has 24 exact bits."""

_EXACT_COUNT_BELOW = 16
_SPARE_MATCHES = 3
_PIECE_CHARACTERS = 400
"""A longer text is indexed in pieces, which tells whether its words are near each other."""
_PROSE_CHARACTERS = 1_500
"""A note or a section keeps to one subject for longer than a log or a chat does."""
_PHRASE_WORDS = 8
"""Pieces overlap by this many words, so that a phrase's start is whole in one of them."""
_STEMMER = word_forms.analyzer(tantivy.Filter.stemmer(word_forms.ENGLISH))
_OTHER_FORM_WEIGHT = 0.8
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_integer_field("key", indexed=True)
    .add_integer_field("slot", indexed=True, fast=True)
    .add_text_field("words", tokenizer_name="stems")
    .add_text_field("forms", tokenizer_name="whitespace")
    .build()
)


class Writer:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    def put(self, documents: Sequence[Document], slots: Slots) -> None:
        """Replace whatever was indexed for these documents."""
        placed = sorted(zip(documents, slots.tolist(), strict=True), key=lambda pair: pair[0].key)
        for shard, group in groupby(placed, lambda pair: pair[0].key // SHARD_KEYS):
            writer, held = self._shards.writer(shard), list(group)
            keys = [document.key for document, _ in held]
            writer.delete_documents_by_query(Query.term_set_query(_SCHEMA, "key", keys))
            for document, slot in held:
                _add(writer, document, slot)

    def clear_shards_with_deletions(self) -> Iterator[range]:
        """Empty each shard that still holds deleted words, and yield the keys to `put` again."""
        for shard in self._shards.with_deletions():
            self._shards.writer(shard).delete_all_documents()
            yield keys_in(shard)


class Keywords:
    """The words of every document, as they stood when this was opened."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._index = _open(folder)
        self._searcher = self._index.searcher()

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        with closing(Shards(self._folder, _open)) as shards:
            yield Writer(shards)
            shards.publish()
        self._index.reload()
        self._searcher = self._index.searcher()

    def any_of(self, terms: Sequence[Term], among: Mask, limit: int) -> Slots:
        """The slots that match best by BM25, best first."""
        query = _any(map(self._scored, terms))
        return self._top(query, among, limit)

    def holding(self, terms: Sequence[Term], slots: Slots, lengths: Slots) -> tuple[Mask, Mask]:
        """Which terms each of some sorted slots holds: in its fullest piece, and anywhere."""
        # Each term scores one bit, so a single search tells them all apart.
        queries = map(self._matching, terms)
        bits = [Query.const_score_query(query, 2.0**at) for at, query in enumerate(queries)]
        query = _any(bits)
        # Fetching a few matches too many is quicker than telling tantivy which slots are wanted.
        if (pieces := self._total(query)) > _SPARE_MATCHES * len(slots):
            query = _within(query, slots)
            pieces = int(np.sum(lengths // (_PIECE_CHARACTERS // 3) + 1))
        found, scores = self._search(query, pieces)
        places = np.searchsorted(slots, found)
        wanted = slots.take(places, mode="clip") == found
        places, held = places[wanted], np.array(scores, dtype=np.int64)[wanted]
        fullest, anywhere = np.zeros((2, len(slots)), dtype=np.int64)
        # The piece with most terms wins. In a tie, the one with the later, rarer terms does.
        np.maximum.at(fullest, places, np.bitwise_count(held).astype(np.int64) << MAX_TERMS | held)
        np.bitwise_or.at(anywhere, places, held)
        each = 1 << np.arange(len(terms))
        return fullest[:, None] & each != 0, anywhere[:, None] & each != 0

    def count(self, term: Term, among: Mask) -> int:
        """How many slots hold a term: exactly if few do, or else going by the whole index."""
        query = self._matching(term)
        everywhere = self._total(query)
        found = len(self._top(query, among, _EXACT_COUNT_BELOW)) if everywhere else 0
        if found < _EXACT_COUNT_BELOW:
            return found
        return max(_EXACT_COUNT_BELOW, everywhere * int(np.count_nonzero(among)) // len(among))

    def has_word(self, word: str) -> bool:
        """Whether some form of a word is in the index as a word of its own."""
        frequency = self._searcher.doc_freq
        stems = word_forms.stem_keys(word)
        return bool(frequency("words", _stem(word)) or any(frequency("forms", s) for s in stems))

    def known(self, spellings: Iterable[str]) -> list[str]:
        """Those of some words that are in the index: the first for each stem."""
        firsts: dict[str, str] = {}
        spellings = list(spellings)
        for stem, word in zip(_STEMMER.analyze(" ".join(spellings)), spellings, strict=True):
            firsts.setdefault(stem, word)
        return [word for stem, word in firsts.items() if self._searcher.doc_freq("words", stem)]

    def _matching(self, term: Term) -> Query:
        others = self._other_forms(term)
        return _any([_exact(term), *others]) if others else _exact(term)

    def _scored(self, term: Term) -> Query:
        """BM25 would overrate other forms, as their field is empty in every English text."""
        if not (others := self._other_forms(term)):
            return _exact(term)
        rarity = np.log(1 + self._searcher.num_docs / (self._total(self._matching(term)) + 1))
        other = Query.const_score_query(_any(others), _OTHER_FORM_WEIGHT * float(rarity))
        return Query.disjunction_max_query([_exact(term), other])

    def _other_forms(self, term: Term) -> list[Query]:
        return [
            _phrase("forms", keys)
            for keys in (word_forms.query_keys(term.words[0]) if term.any_form else ())
            if all(self._searcher.doc_freq("forms", key) for key in keys)
        ]

    def _total(self, query: Query) -> int:
        return int(self._searcher.search(query, 1).count)  # type: ignore[attr-defined]

    def _top(self, query: Query, among: Mask, limit: int) -> Slots:
        """The best slots among those allowed. Tantivy knows nothing of the filters.

        So fetch more hits until enough pass or, if few slots are allowed, search only those.
        """
        fetched = limit + limit // 2
        while True:
            slots, _ = self._search(query, fetched)
            passed = slots[(slots < len(among)) & among.take(slots, mode="clip")]
            distinct = list(dict.fromkeys(passed.tolist()))
            if len(distinct) >= limit or len(slots) < fetched:
                return np.array(distinct[:limit], dtype=np.intp)
            fetched *= 4
            if len(passed) < len(slots) and np.count_nonzero(among) < 2 * fetched:
                query = _within(query, np.flatnonzero(among))

    def _search(self, query: Query, limit: int) -> tuple[Slots, list[float]]:
        hits = self._searcher.search(query, max(limit, 1), count=False).hits
        slots = self._searcher.fast_field_values("slot", [address for _, address in hits])
        return np.array(slots, dtype=np.intp), [score for score, _ in hits]


def _open(folder: Path) -> tantivy.Index:
    folder.mkdir(exist_ok=True)
    index = tantivy.Index(_SCHEMA, str(folder))
    index.config_reader("manual")
    index.register_tokenizer("stems", _STEMMER)
    return index


def _add(writer: tantivy.IndexWriter, document: Document, slot: int) -> None:
    if document.sort is DocumentType.GONE:
        return
    for piece in _pieces(document):
        indexed = tantivy.Document()
        indexed.add_integer("key", document.key)
        indexed.add_integer("slot", slot)
        indexed.add_text("words", " ".join(piece))
        # Logs have few function words, and would pass for any language.
        machine_made = document.sort in MACHINE_MADE
        languages = (word_forms.ENGLISH,) if machine_made else word_forms.languages_of(piece)
        if keys := word_forms.index_keys(piece, languages):
            indexed.add_text("forms", keys)
        writer.add_document(indexed)


def _pieces(document: Document) -> Iterator[list[str]]:
    prose = document.sort in (DocumentType.WAITING, *APPROVED, DocumentType.WRITTEN)
    overlap = words(document.search_text)
    for piece in split(document.text, _PROSE_CHARACTERS if prose else _PIECE_CHARACTERS):
        found = overlap + words(piece)
        yield found + humps(piece)
        overlap = found[-_PHRASE_WORDS:]


@lru_cache(maxsize=4_096)
def _stem(word: str) -> str:
    return "".join(_STEMMER.analyze(word))


def _exact(term: Term) -> Query:
    return _phrase("words", [_stem(word) for word in term.words[:_PHRASE_WORDS]])


def _phrase(field: str, keys: Sequence[str]) -> Query:
    if len(keys) == 1:
        return Query.term_query(_SCHEMA, field, keys[0], "freq")
    return Query.phrase_query(_SCHEMA, field, list(keys))


def _any(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _within(query: Query, slots: Slots) -> Query:
    only = Query.const_score_query(Query.term_set_query(_SCHEMA, "slot", slots.tolist()), 0.0)
    return Query.boolean_query([(Occur.Must, only), (Occur.Must, query)])
