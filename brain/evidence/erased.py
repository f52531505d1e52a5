"""Rule 8: taking what was erased out of a new reading, and nothing else."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from brain.core import Brain
from brain.db import tombstones
from brain.db.database import Transaction
from brain.db.tombstones import NAMES_PROJECT, TombstoneSet, section_key
from policies.erasure.erased_text import ErasedText, audience_code, home_of, is_section
from policies.erasure.messages import mask_forwards
from policies.erasure.phrases import (
    MASK,
    Phrase,
    PhraseFinder,
    Span,
    Words,
    is_blank,
    mask,
    mask_url,
    words_in,
)
from policies.evidence import Form, Passage, PassageKind, Source
from policies.labels import Audience
from policies.text import sentences

_NAME_WORDS = 8


class ErasureFilter:
    """The tombstones, loaded once for a batch of sources."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._keys = TombstoneSet.load(tx)
        self._load_texts()

    def _load_texts(self) -> None:
        self._texts = tombstones.load_texts(self._tx)
        self._homes = {home for text in self._texts.values() for home in text.homes}
        self._names: dict[Phrase, list[str]] = defaultdict(list)
        for name, text in self._texts.items():
            for phrase in {text.whole, *text.sentences, *text.contexts}:
                self._names[phrase].append(name)
        self._finder = PhraseFinder(self._names)

    def holds_project(self, name: str) -> bool:
        return self._keys.holds("project", name)

    def went_with_project(self, source: Source, places: Sequence[str]) -> bool:
        """Whether a file or page was erased with a project, even if it has since moved."""
        sections = tombstones.document_key(str(passage.key) for passage in source.passages)
        return self._keys.holds(*sections) or any(self._keys.holds("place", it) for it in places)

    def erased_from(self, ref: str) -> bool:
        return home_of(ref) in self._homes

    def follow(self, old_ref: str, new_ref: str) -> None:
        """A document has a new ref. What was erased from it is kept out there as it was before."""
        old = home_of(old_ref)
        names = [name for name, text in self._texts.items() if old in text.homes]
        self._record_home(names, home_of(new_ref))

    def apply(self, source: Source, audience: Audience, *, new: bool) -> Source:
        """The source without erased passages or words. A `new` one is not stored yet."""
        if not self._keys.kinds and not self._texts:
            return source
        left = without_sentences(self._keys, source)
        if "quote" in self._keys.kinds:
            self._convert_quotes(source, left, audience)
        for at, passage in enumerate(source.passages):
            if passage.kind is PassageKind.MESSAGE and "person" in self._keys.kinds:
                left[at] = mask_forwards(left[at], lambda name: self._keys.holds("person", name))
        homes: dict[str, list[int]] = defaultdict(list)
        for at, passage in enumerate(source.passages):
            ref = source.ref if is_section(passage.key) else passage.ref or source.ref
            homes[home_of(ref, passage.key)].append(at)
        for home, held in homes.items():
            document = home == home_of(source.ref)
            if home in self._homes or (document and self._texts):
                masked = self._masked(
                    [left[at] for at in held], home, audience if document else None, new=new
                )
                for at, text in zip(held, masked, strict=True):
                    left[at] = text
        kept = [
            passage if text == passage.text else replace(passage, text=text, scan=None)
            for passage, text in zip(source.passages, left, strict=True)
            if (text == passage.text or not is_blank(text)) and not self._is_erased(source, passage)
        ]
        return self._relabelled(source, kept)

    def _convert_quotes(self, source: Source, left: Sequence[str], audience: Audience) -> None:
        """A tombstone of version 0.1.0 is bound to a path. Add one that follows the document."""
        home, readable = frozenset([home_of(source.ref)]), frozenset([audience_code(audience)])
        texts = []
        for passage, text, own in zip(
            source.passages, left, _own_quotes(self._keys, source), strict=True
        ):
            whole = Phrase.of(passage.text if is_blank(text) else " ".join(own)) if own else None
            if whole and whole not in self._names:
                said = tuple(filter(None, map(Phrase.of, own)))
                texts.append(ErasedText(whole, said, home, True, readable, frozenset()))
        if texts:
            tombstones.add_texts(self._tx, texts)
            self._load_texts()

    def _is_erased(self, source: Source, passage: Passage) -> bool:
        holds = self._keys.holds
        attached = source.form is not Form.CHAT and source.opened_by
        return (
            holds("passage", passage.ref or source.ref, passage.key or "")
            or holds("person", passage.author_id or passage.author or "")
            or holds("person", source.shared_by or "")
            or ("section" in self._keys.kinds and self._is_erased_section(source, passage))
            or bool(attached and (holds("files", attached) or holds("files", source.ref)))
        )

    def _is_erased_section(self, source: Source, passage: Passage) -> bool:
        def held(title: str) -> bool:
            return self._keys.holds(*section_key(title, passage.place, passage.text))

        return is_section(passage.key) and (
            held("") or held(source.title) or (held(NAMES_PROJECT) and self._names_project(source))
        )

    def _names_project(self, source: Source) -> bool:
        """Whether some run of the words in its title is the name of an erased project."""
        words = words_in(source.title)
        runs = (words[start:end] for start, end in combinations(range(len(words) + 1), 2))
        return any(self.holds_project(" ".join(run)) for run in runs if len(run) <= _NAME_WORDS)

    def _masked(
        self, texts: list[str], home: str, audience: Audience | None, *, new: bool
    ) -> list[str]:
        """Mask whole texts until no more are found, and then the sentences of those not found.

        A text that was erased from around an earlier mask is found only once that mask is back.
        Only a document, for which `audience` is given, is searched for texts erased elsewhere.
        """
        done: set[str] = set()
        while True:
            words = Words(texts)
            found = self._finder.find(words)
            due: dict[str, Sequence[Span]] = {}
            for name in {name for phrase in found for name in self._names[phrase]} - done:
                erased = self._texts[name]
                if home in erased.homes:
                    due[name] = erased.spans_at_home(found)
                elif audience and (
                    spans := erased.spans_elsewhere(found, words, audience, new=new)
                ):
                    due[name] = spans
            if not due:
                return texts
            whole = [name for name in due if self._texts[name].whole in found] or list(due)
            texts = words.masked(span for name in whole for span in due[name])
            done.update(whole)
            self._record_home(whole, home)

    def _record_home(self, names: Collection[str], home: str) -> None:
        self._homes.add(home)
        for name in names:
            if home not in self._texts[name].homes:
                self._texts[name] = tombstones.add_homes(self._tx, name, self._texts[name], [home])

    def _relabelled(self, source: Source, kept: list[Passage]) -> Source:
        """A title, heading or link may repeat the erased words."""
        if source.passages and not kept and source.form is not Form.CHAT:
            return replace(source, passages=[], title="", url=None)
        if (home := home_of(source.ref)) not in self._homes:
            return replace(source, passages=kept)
        finder = PhraseFinder(
            text.whole
            for text in self._texts.values()
            if home in text.homes and text.whole.distinctive
        )
        kept = [
            replace(
                each, place=each.place and mask(each.place, finder), url=mask_url(each.url, finder)
            )
            for each in kept
        ]
        title, url = mask(source.title, finder), mask_url(source.url, finder)
        return replace(source, passages=kept, title=title, url=url)


def by_erased_person(brain: Brain, author: str | None, text: str) -> bool:
    """Whether a message is an erased person's, or forwards one. Give the author's id if known."""
    with brain.db.read() as tx:

        def is_erased(person: str) -> bool:
            return tombstones.exists(tx, ("person", person))

        return is_erased(author or "") or mask_forwards(text, is_erased) != text


def without_sentences(keys: TombstoneSet, source: Source) -> list[str]:
    """Each passage's text, under the tombstones that version 0.1.0 wrote."""
    if keys.kinds.isdisjoint({"quote", "sentence"}):
        return [passage.text for passage in source.passages]
    left = []
    for passage, own in zip(source.passages, _own_quotes(keys, source), strict=True):
        lines, ref = sentences(passage.text), passage.ref or source.ref
        if own and all(keys.holds("quote", ref, line) for line in lines):
            left.append(MASK)
        else:
            erased = [*own, *(line for line in lines if keys.holds("sentence", line))]
            left.append(mask(passage.text, PhraseFinder(filter(None, map(Phrase.of, erased)))))
    return left


def _own_quotes(keys: TombstoneSet, source: Source) -> Iterator[list[str]]:
    """The lines of each passage that version 0.1.0 erased from this document.

    It stored a tombstone for every line of a forgotten section. A line that other sections have
    too, such as a table's header, is theirs and stays.
    """
    said = [sentences(passage.text) for passage in source.passages]
    holders = Counter(line for lines in said for line in set(lines))
    for passage, lines in zip(source.passages, said, strict=True):
        ref = passage.ref or source.ref
        own = (line for line in lines if is_section(passage.key) and holders[line] == 1)
        yield [line for line in own if keys.holds("quote", ref, line)]
