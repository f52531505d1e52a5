"""Working out what an erasure leaves of the evidence. Nothing here writes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import among, connections, passages, sources
from brain.db.tombstones import TombstoneKey
from policies.access import Clearance
from policies.erasure.erased_text import (
    ErasedText,
    audience_code,
    home_of,
    is_section,
    unwrapped_sentences,
)
from policies.erasure.messages import file_names
from policies.erasure.phrases import (
    MASK,
    Phrase,
    PhraseFinder,
    Words,
    is_blank,
    mask,
    mask_url,
    words_in,
)
from policies.evidence import Form
from policies.labels import Audience
from policies.refs import Ref

Condition = sa.ColumnElement[bool]

_PASSAGES = (
    sa.select(
        *passages.c["id", "source_id", "key", "ref", "text", "place", "url", "author", "author_id"],
        *sources.c["title", "form", "project"],
        sources.c.ref.label("source_ref"),
        sources.c.url.label("source_url"),
        connections.c.audience,
    )
    .select_from(passages.join(sources).join(connections))
    .where(passages.c.live)
    .order_by(*passages.c["source_id", "position", "id"])
)
_PATTERN_WORDS = 6
_EXCERPT_LEAD = 120


@dataclass(eq=False, slots=True)
class PlannedPassage:
    """A stored passage, and the text that the plan leaves of it."""

    row: sa.Row[Any]
    left: str

    @property
    def changed(self) -> bool:
        return bool(self.left != self.row.text)

    @property
    def erased(self) -> bool:
        """Whether it goes whole, as opposed to having some words masked."""
        return self.changed and is_blank(self.left)

    @property
    def excerpt(self) -> str:
        """What is left, from shortly before the first mask."""
        start = max(self.left.find(MASK) - _EXCERPT_LEAD, 0)
        return f"…{self.left[start:]}" if start else self.left

    @property
    def audience(self) -> Audience:
        audience: Audience = self.row.audience
        return audience

    @property
    def home(self) -> str:
        return home_of(
            self.row.source_ref if is_section(self.row.key) else self.row.ref, self.row.key
        )

    def drops_file(self, name: str) -> bool:
        return self.erased or name in file_names(self.row.text) - file_names(self.left)


@dataclass
class _Findings:
    """Where one text turned up."""

    homes: set[str] = field(default_factory=set)
    spared: set[str] = field(default_factory=set)
    shared: set[Phrase] = field(default_factory=set)
    """Sentences that stay beside it."""
    sections: list[str] = field(default_factory=list)
    """The sections that held it, as they read before."""


@dataclass
class EvidencePlan:
    """The passages and labels that change, within a clearance, and the tombstones that follow."""

    tx: Transaction
    clearance: Clearance
    keys: list[TombstoneKey] = field(default_factory=list)
    texts: list[ErasedText] = field(default_factory=list)
    _loaded: dict[int, PlannedPassage] = field(default_factory=dict)
    _documents: dict[int, list[PlannedPassage]] = field(default_factory=dict)

    @property
    def changed(self) -> list[PlannedPassage]:
        return [passage for passage in self._loaded.values() if passage.changed]

    def load(self, *conditions: Condition) -> list[PlannedPassage]:
        """Live passages of every audience, as the plan has left them so far."""
        rows = self.tx.execute(_PASSAGES.where(*conditions))
        return [self._loaded.setdefault(row.id, PlannedPassage(row, row.text)) for row in rows]

    def readable(self, *conditions: Condition) -> list[PlannedPassage]:
        return [each for each in self.load(*conditions) if self.clearance.allows(each.audience)]

    def copies_of(self, texts: Iterable[str]) -> list[PlannedPassage]:
        """The passages, of every audience, whose text, heading or title may repeat some texts."""
        if not (patterns := like_patterns(texts)):
            return []
        holds = like(self.tx, passages.c.text, patterns) | like(self.tx, passages.c.place, patterns)
        titled = sa.select(sources.c.id).where(like(self.tx, sources.c.title, patterns))
        ids = self.tx.execute(sa.select(passages.c.id).where(holds)).scalars().all()
        under_title = passages.c.source_id.in_(
            titled.where(sources.c.form != Form.CHAT).correlate(None)
        )
        return self.load(among(passages.c.id, ids)) + self.load(under_title)

    def erase_passages(self, erased: Collection[PlannedPassage]) -> None:
        """Erase passages whole, with the files attached to them."""
        for passage in erased:
            self.keys.append(("passage", passage.row.ref, passage.row.key))
            passage.left = MASK
        self.erase_attachments([each for each in erased if each.row.form == Form.CHAT])

    def erase_attachments(self, messages: Collection[PlannedPassage]) -> None:
        """Erase the files that these messages no longer name, wherever they were shared."""
        self.keys += [("files", each.row.ref) for each in messages if each.erased]
        by_ref = {each.row.ref: each for each in messages}
        attached = sources.c.opened_by.is_not(None), sources.c.form != Form.CHAT
        query = sa.select(*sources.c["id", "ref", "title", "opened_by"]).where(*attached)
        files = {file: Ref.parse(file.ref).parts[-1] for file in self.tx.execute(query)}
        dropped = {
            file_id
            for file, file_id in files.items()
            if file.opened_by in by_ref and by_ref[file.opened_by].drops_file(file.title)
        }
        shared = [file.id for file, file_id in files.items() if file_id in dropped]
        for passage in self.readable(among(passages.c.source_id, shared)):
            passage.left = MASK
            self.keys.append(("files", passage.row.source_ref))

    def erase_words(
        self,
        said_in: Mapping[str, Sequence[PlannedPassage]],
        copies: Sequence[PlannedPassage] = (),
        *,
        follow: bool = True,
    ) -> None:
        """Mask each text where it was said and, if it is distinctive, among `copies`.

        A section is searched together with the rest of its document, just as a later sync will.
        """
        texts = {phrase: text for text in said_in if (phrase := Phrase.of(text))}
        wanted: dict[str, set[Phrase | None]] = defaultdict(set)
        for text, places in said_in.items():
            for passage in places:
                wanted[passage.home].add(Phrase.of(text))
        for passage in copies:
            wanted[passage.home].update(phrase for phrase in texts if phrase.distinctive)
        places = [*chain.from_iterable(said_in.values()), *copies]
        found = {phrase: _Findings() for phrase in texts}
        for passage in {each.home: each for each in places}.values():
            self._mask(passage, {each: found[each] for each in wanted[passage.home] if each}, texts)
        finder = PhraseFinder(phrase for phrase in texts if phrase.distinctive)
        for passage in places:
            if passage.row.form != Form.CHAT and self.clearance.allows(passage.audience):
                for phrase in finder.find(Words([passage.row.title, passage.row.place or ""])):
                    found[phrase].homes.add(home_of(passage.row.source_ref))
        self.texts += [
            ErasedText(
                phrase,
                tuple(each for each in _sentences(texts[phrase]) if each not in its.shared),
                frozenset(its.homes),
                follow and bool(its.sections),
                self._readable_audiences,
                frozenset(its.spared),
                () if phrase.distinctive else tuple(filter(None, map(Phrase.of, its.sections))),
            )
            for phrase, its in found.items()
            if its.homes
        ]

    def unrepeated(self, sections: Collection[PlannedPassage]) -> list[PlannedPassage]:
        """Those of some sections whose text no other section of their document has too."""
        found, chosen = [], set(sections)
        for document in {each.home: self._together(each) for each in sections}.values():
            ours = {each: Phrase.of(each.left) for each in document if each in chosen}
            others = Words([each.left for each in document if each not in chosen])
            repeated = PhraseFinder(filter(None, ours.values())).find(others)
            found += [each for each, phrase in ours.items() if phrase not in repeated]
        return found

    def new_labels(self) -> tuple[dict[int, dict[str, Any]], dict[int, dict[str, Any]]]:
        """The columns to set, by id, of the sources and then the passages with erased labels."""
        of_sources: dict[int, dict[str, Any]] = {}
        of_passages: dict[int, dict[str, Any]] = {}
        wholes: dict[str, list[Phrase]] = defaultdict(list)
        for text in self.texts:
            for home in text.homes if text.whole.distinctive else ():
                wholes[home].append(text.whole)
        finders = {home: PhraseFinder(phrases) for home, phrases in wholes.items()}
        for passage in self._loaded.values():
            row = passage.row
            if not (finder := finders.get(home_of(row.source_ref))):
                continue
            own = {"place": row.place and mask(row.place, finder), "url": mask_url(row.url, finder)}
            shared = {"title": mask(row.title, finder), "url": mask_url(row.source_url, finder)}
            retitled = shared != {"title": row.title, "url": row.source_url}
            if retitled:
                of_sources[row.source_id] = shared
            if retitled or own != {"place": row.place, "url": row.url}:
                of_passages[row.id] = own
        return of_sources, of_passages

    def _mask(
        self,
        passage: PlannedPassage,
        wanted: Mapping[Phrase, _Findings],
        texts: Mapping[Phrase, str],
    ) -> None:
        together = self._together(passage)
        words = Words([each.left for each in together])
        matches = PhraseFinder(wanted).find(words)
        if not self.clearance.allows(passage.audience):
            for phrase in matches:
                wanted[phrase].spared.add(audience_code(passage.audience))
            return
        left = words.masked(chain.from_iterable(matches.values()))
        for each, text in zip(together, left, strict=True):
            each.left = text
        sentences = (each for phrase in matches for each in _sentences(texts[phrase]))
        shared = PhraseFinder(sentences).find(Words(left))
        for phrase, spans in matches.items():
            wanted[phrase].homes.add(passage.home)
            wanted[phrase].shared.update(shared)
            if is_section(passage.row.key):
                wanted[phrase].sections += map(words.text_at, spans)

    def _together(self, passage: PlannedPassage) -> list[PlannedPassage]:
        if not is_section(passage.row.key):
            return [passage]
        source_id = passage.row.source_id
        if source_id not in self._documents:
            held = self.load(passages.c.source_id == source_id)
            self._documents[source_id] = [each for each in held if is_section(each.row.key)]
        return self._documents[source_id]

    @cached_property
    def _readable_audiences(self) -> frozenset[str] | None:
        audiences = self.clearance.audiences
        return None if self.clearance.unlimited else frozenset(map(audience_code, audiences))


def like_patterns(texts: Iterable[str]) -> list[str]:
    """Patterns that every copy of a distinctive text matches, however it is wrapped or split."""
    patterns = []
    for text in texts:
        if (phrase := Phrase.of(text)) and phrase.distinctive:
            words = [word[:100] for word in words_in(text)]
            ends = words[:_PATTERN_WORDS], words[-_PATTERN_WORDS:]
            patterns += [f"%{'%'.join(end)}%" for end in ends]
    return list(dict.fromkeys(patterns))


def like(tx: Transaction, column: sa.ColumnElement[str], patterns: Sequence[str]) -> Condition:
    """Whether a column matches any of some patterns of words and `%`, in any case."""
    on_sqlite = tx.connection.dialect.name == "sqlite"
    matches = partial(_sqlite_ilike, column) if on_sqlite else column.ilike
    return sa.or_(sa.false(), *map(matches, patterns))


def _sqlite_ilike(column: sa.ColumnElement[str], pattern: str) -> Condition:
    """LIKE is quick, but ignores the case only of ASCII. GLOB checks what it lets through."""
    cases = {c: {c, *(each for each in (c.lower(), c.upper()) if len(each) == 1)} for c in pattern}
    loose = "".join("_" if len(cases[c]) > 1 and not c.isascii() else c for c in pattern)
    if loose == pattern:
        return column.like(pattern)
    exact = "".join("*" if c == "%" else f"[{''.join(sorted(cases[c]))}]" for c in pattern)
    return column.like(loose) & column.bool_op("GLOB")(exact)


def _sentences(text: str) -> list[Phrase]:
    return list(dict.fromkeys(filter(None, map(Phrase.of, unwrapped_sentences(text)))))
