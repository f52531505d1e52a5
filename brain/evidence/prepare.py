"""From a reader's source to one fit to store: redacted first, and only then split and keyed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from brain.db.tombstones import TombstoneSet
from brain.evidence.erased import without_sentences
from brain.redaction import redact_all, redact_ref
from policies.erasure.phrases import is_blank
from policies.evidence import TEXT_KEY, TOOL_KINDS, Passage, Scan, Source
from policies.secrets import MASK
from policies.text import digest, split

PROSE_CHARACTERS = 1_200
"""About what the embedder reads of a passage."""
TOOL_CHARACTERS = 262_144

_SOURCE_TEXT = ("title", "url", "project", "client")
PASSAGE_LABELS = ("url", "place", "author")


def prepare(source: Source) -> Source:
    """Every passage of the result is redacted, bounded in length, and has a key."""
    altered = redacted_labels(source, _SOURCE_TEXT, source.passages)
    source = _with_safe_ref(source)
    texts = redact_all(passage.text for passage in source.passages)
    passages: list[Passage] = []
    seen: Counter[tuple[str, str]] = Counter()
    for passage, text in zip(source.passages, texts, strict=True):
        if altered or text != passage.text:
            passage = replace(passage, text=text, **_relabelled(passage, PASSAGE_LABELS, altered))
        if text.strip():
            passages.extend(_pieces(passage, seen))
    return replace(source, passages=passages, **_relabelled(source, _SOURCE_TEXT, altered))


def holds_mask(source: Source) -> bool:
    return MASK in source.ref or any(MASK in passage.text for passage in source.passages)


def without_erased(source: Source, tombstones: TombstoneSet) -> Source:
    """A reader's source without what was erased before the rules knew that it held a secret.

    Such a tombstone was made of the unmasked words, so the prepared source no longer matches it.
    """
    seen: Counter[tuple[str, str]] = Counter()
    split_up = [list(_pieces(passage, seen)) for passage in source.passages]
    pieces = [piece for each in split_up for piece in each]
    texts = without_sentences(tombstones, replace(source, passages=pieces))
    for at, piece in enumerate(pieces):
        erased = tombstones.holds("passage", piece.ref or source.ref, str(piece.key))
        if erased or (texts[at] != piece.text and is_blank(texts[at])):
            texts[at] = ""
    left = iter(texts)
    passages = [
        replace(passage, text="".join(islice(left, len(own))))
        for passage, own in zip(source.passages, split_up, strict=True)
    ]
    return replace(source, passages=passages)


def redacted_labels(
    source: object, names: Sequence[str], passages: Sequence[object]
) -> dict[str, str]:
    """Each label of a source or its passages that holds a secret, and its redacted form."""
    labels = sorted(
        {getattr(source, name) or "" for name in names}
        | {getattr(passage, name) or "" for passage in passages for name in PASSAGE_LABELS}
    )
    return {raw: safe for raw, safe in zip(labels, redact_all(labels), strict=True) if raw != safe}


def text_key(kind: str, text: str, occurrence: int) -> str:
    return f"{TEXT_KEY}{digest(kind, text)}.{occurrence}"


def scan_of(scan: Scan | None, text: str) -> Scan | None:
    """Keep OCR's confidence only for words that are still there: the rest may be a secret."""
    words = set(text.split())
    return scan and [(word, score) for word, score in scan if word in words]


def _with_safe_ref(source: Source) -> Source:
    """A file's name may hold a secret, and the refs of its passages begin with its own."""
    if (ref := redact_ref(source.ref)) == source.ref:
        return source
    passages = [replace(p, ref=p.ref and p.ref.replace(source.ref, ref)) for p in source.passages]
    return replace(source, ref=ref, passages=passages)


def _relabelled(item: object, names: tuple[str, ...], altered: dict[str, str]) -> dict[str, Any]:
    return {name: altered[value] for name in names if (value := getattr(item, name)) in altered}


def _pieces(passage: Passage, seen: Counter[tuple[str, str]]) -> Iterator[Passage]:
    """A passage that has no id is keyed by its text, so it survives edits around it."""
    if passage.key is not None:
        yield _scanned(passage)
        return
    limit = TOOL_CHARACTERS if passage.kind in TOOL_KINDS else PROSE_CHARACTERS
    for text in split(passage.text, limit):
        seen[passage.kind, text] += 1
        key = text_key(passage.kind, text, seen[passage.kind, text])
        yield _scanned(replace(passage, text=text, key=key))


def _scanned(passage: Passage) -> Passage:
    if passage.scan is None:
        return passage
    return replace(passage, scan=scan_of(passage.scan, passage.text))
