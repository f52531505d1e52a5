"""From a reader's source to one fit to store: redacted first, and only then split and keyed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from brain.redaction import redact_all
from policies.evidence import TEXT_KEY, TOOL_KINDS, Passage, Source
from policies.text import digest, split

PROSE_CHARACTERS = 1_200
"""About what the embedder reads of a passage."""
TOOL_CHARACTERS = 262_144

_SOURCE_TEXT = ("title", "url", "project", "client")
_PASSAGE_TEXT = ("url", "place", "author")


def prepare(source: Source) -> Source:
    """Every passage of the result is redacted, bounded in length, and has a key."""
    labels = sorted(
        {getattr(source, name) or "" for name in _SOURCE_TEXT}
        | {getattr(passage, name) or "" for passage in source.passages for name in _PASSAGE_TEXT}
    )
    altered = {
        raw: safe for raw, safe in zip(labels, redact_all(labels), strict=True) if raw != safe
    }
    texts = redact_all(passage.text for passage in source.passages)
    passages: list[Passage] = []
    seen: Counter[str] = Counter()
    for passage, text in zip(source.passages, texts, strict=True):
        if altered or text != passage.text:
            passage = replace(passage, text=text, **_relabelled(passage, _PASSAGE_TEXT, altered))
        if text.strip():
            passages.extend(_pieces(passage, seen))
    return replace(source, passages=passages, **_relabelled(source, _SOURCE_TEXT, altered))


def _relabelled(item: object, names: tuple[str, ...], altered: dict[str, str]) -> dict[str, Any]:
    return {name: altered[value] for name in names if (value := getattr(item, name)) in altered}


def _pieces(passage: Passage, seen: Counter[str]) -> Iterator[Passage]:
    """A passage that has no id is keyed by its text, so it survives edits around it."""
    if passage.key is not None:
        yield _scanned(passage)
        return
    limit = TOOL_CHARACTERS if passage.kind in TOOL_KINDS else PROSE_CHARACTERS
    for text in split(passage.text, limit):
        content = digest(passage.kind, text)
        seen[content] += 1
        yield _scanned(replace(passage, text=text, key=f"{TEXT_KEY}{content}.{seen[content]}"))


def _scanned(passage: Passage) -> Passage:
    """Keep OCR's confidence only for words that are still there: the rest may be a secret."""
    if passage.scan is None:
        return passage
    words = set(passage.text.split())
    return replace(passage, scan=[(word, score) for word, score in passage.scan if word in words])
