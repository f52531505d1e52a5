"""Finding projects' names in a text.

A made-up name counts however it is written. A name that is also an ordinary word, such as Harbour
or Next, counts only where the sentence uses it as a name.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from policies.recall.query import fold

Key = tuple[str, ...]

_ORDINARY_FROM = {"en": 3.6, "nl": 4.0, "de": 4.0, "fr": 4.0, "es": 4.0}
"""Zipf frequencies: 3 is once in a million words, and 4 is ten times as often."""
_EVERYDAY_FROM = 4.8

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]|[&+]|(?:[^\W_{_CJK}]|[\u0300-\u036f])+")
_LETTERS = re.compile(rf"[{_CJK}]|[^\W_{_CJK}]+")
_WITHIN_NAME = re.compile(r"[ \t\u00a0]*|[-_./'’]|, | [-–] |(?<!\w{4})\. ")
"""What may stand between two words of a name. Only a short word, such as "St.", takes a stop."""
_AND = frozenset("& + and en und et y".split())
_LEGAL_FORM = re.compile(
    r"[ ,]+(?:inc|llc|llp|ltd|limited|plc|corp|corporation|gmbh|ag|b\.?v|n\.?v|s\.?a|s\.?l|sarl"
    r"|sas|srl|pty|oy|ab)\.?$",
    re.I,
)
_DETERMINER = (
    r"a|an|the|our|my|your|their|this|that|each|every|some|no|de|het|een|der|die|das|le|la"
)
_AFTER_DETERMINER = re.compile(rf"\b(?:{_DETERMINER}) +$", re.I)
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])[\W\d]*$")
_AS_LABEL = re.compile(r"[*_\])]*(?: *(?:$|[:\n|>›])| +[-–—/] )")
_OTHER_SCRIPT = re.compile(r" *[^\W\d\x00-\u036f\u1e00-\u1eff]")
"""Among words of another script, a word in the Latin one is no ordinary word."""
_POSSESSIVE = re.compile(r"['’]s\b", re.I)
_ACTS = re.compile(
    r" +(?:(?:has|have|just|now|also|still|only|finally) +)*(?:wants?|wanted|asks?|asked|says|said"
    r"|pays?|paid|signed|approved|agreed|confirmed|needs|uses|prefers|owes|emailed|cancell?ed"
    r"|renewed|wil|willen|betaalt|vraagt|möchte|zahlt|veut|paie|quiere|paga)\b",
    re.I,
)
_VERB = re.compile(
    r" +(?:\w{3,}ed|is|was|has|had|will|does|did|went|goes|gets|now|no longer|\w+n['’]t)\b"
)
"""An ordinary noun would need an article to stand before one of these."""
_BUSINESS = re.compile(
    r" +(?:(?:hourly|day) +)?(?:rate|invoice|contract|sla|budget|retainer|kick-?off|project|account"
    r"|team|(?:web)?site|app|deadline|launch|proposal|quote|contact|pm|po|staging|repo|task"
    r"|tarief|factuur|offerte|rechnung|vertrag|facture|contrat|factura|contrato)s?\b",
    re.I,
)
_AFTER_PREPOSITION = re.compile(r"\b(?:for|on|at|with|about|to|does|did|is|voor|bij|für) +$", re.I)
_COMPARED = re.compile(
    r"\b(?:(?<!would )(?<!['’]d )like|unlike|than|(?:same|just) as|as (?:with|for|on|at)|similar to"
    r"|instead of|compared (?:to|with)|zoals|net als|anders (?:dan|als)|wie bei|comme|como)"
    r"(?: +(?:we|did|do|have|for|with|on|at|the|bij|voor|chez|pour|con|para))* +$",
    re.I,
)
_HERE = re.compile(
    r"\b(?:here(?!['’]s| is| are)|this (?:client|project|account|one)|ours|hier|ici|aqu[ií])\b",
    re.I,
)
_CONTEXT_CHARACTERS = 40


@dataclass(frozen=True, slots=True)
class Mention:
    """Where a text names a project."""

    project: int
    start: int
    end: int
    compared: bool
    """Whether it is only held up for comparison, as in "unlike Acme, we use Stripe"."""


def key_of(name: str) -> Key:
    """A name as it is compared: without case, accents or punctuation."""
    words = tuple(_folded(word) for word in _WORD.findall(name))
    return words if any(word != "&" for word in words) else ()


def without_legal_form(name: str) -> str:
    """The name as people say it: "Acme" for "Acme B.V."."""
    return _LEGAL_FORM.sub("", name) or name


def is_distinctive(word: str) -> bool:
    """Whether a word in lower case is made up, so that it can hardly be anything but a name."""
    return len(word) > 2 and word.isalpha() and not _frequency(word)


class Matcher:
    """Finds some projects' names in a text. Where names overlap, the longest wins."""

    def __init__(self, names: Iterable[tuple[str, int]]) -> None:
        full = {key_of(name): (name, project) for name, project in names}
        short = defaultdict(list)
        for name, project in full.values():
            spoken = without_legal_form(name)
            short[key_of(spoken)].append((spoken, project))
        self._names = {key: found[0] for key, found in short.items() if len(found) == 1} | full
        self._starting: dict[str, list[Key]] = defaultdict(list)
        for key in sorted(filter(None, self._names), key=len, reverse=True):
            self._starting[key[0]].append(key)
        self._genitives = {f"{key[-1]}s": key[-1] for key in self._names if key}
        for word in {word for key in self._names for word in key}:
            self._genitives.pop(word, None)
        self._telling = frozenset(self._genitives).union(
            max(_LETTERS.findall(" ".join(key)), key=len, default="") for key in self._names if key
        )

    def may_match(self, text: str) -> bool:
        """A quick test that most texts fail, and that none with a name in it does."""
        folded = fold(text)
        held = [word for word in self._telling if word in folded]
        return bool(held) and not set(held).isdisjoint(_LETTERS.findall(folded))

    def mentions(self, text: str, *, asking: bool = False) -> Iterator[Mention]:
        """The names in a text, in order. A question is short and hasty, so less is asked of it."""
        if not self.may_match(text):
            return
        words = list(_WORD.finditer(text))
        folded = tuple(self._nominative(_folded(word[0])) for word in words)
        end = 0
        for at, first in enumerate(folded):
            for key in self._starting.get(first, ()):
                span = words[at : at + len(key)]
                if span[0].start() < end or folded[at : at + len(key)] != key:
                    continue
                name, project = self._names[key]
                if _adjoin(text, span) and _is_name(name, text, span, asking):
                    start, end = span[0].start(), span[-1].end()
                    yield Mention(project, start, end, bool(_COMPARED.search(_before(text, start))))

    def subjects(self, text: str, home: int | None = None) -> list[int]:
        """The projects that a text names. With a word such as "here", it names its `home` too."""
        named = [each.project for each in self.mentions(text) if not each.compared]
        return [*named, home] if named and home and _HERE.search(text) else named

    def _nominative(self, word: str) -> str:
        """Dutch, German and hasty English write "Borvas rate" with no apostrophe."""
        return self._genitives[word] if word in self._genitives and is_distinctive(word) else word


def _folded(word: str) -> str:
    folded = fold(word)
    return "&" if folded in _AND else folded


def _before(text: str, start: int) -> str:
    return text[max(start - _CONTEXT_CHARACTERS, 0) : start]


def _adjoin(text: str, span: Sequence[re.Match[str]]) -> bool:
    return all(_WITHIN_NAME.fullmatch(text, a.end(), b.start()) for a, b in pairwise(span))


def _is_name(name: str, text: str, span: Sequence[re.Match[str]], asking: bool) -> bool:
    """Whether words that spell a name are used as one."""
    start, end = span[0].start(), span[-1].end()
    written, before, after = (
        text[start:end],
        _before(text, start),
        text[end : end + _CONTEXT_CHARACTERS],
    )
    if len(span) > 1 or not written.isalpha() or written.lower() == written.upper():
        return True
    if written.isupper() and name.isupper() and len(name) > 1:
        return True
    opens = bool(_SENTENCE_START.search(before))
    capital = written[0].isupper() and len(written) > 1
    title_case = after[:1] == " " and after[1:2].isupper() and not _BUSINESS.match(after)
    if capital and not (opens or title_case or name.isupper() or before.endswith("@")):
        return True
    if is_distinctive(written.lower()) or (
        capital and written.isascii() and _OTHER_SCRIPT.match(after)
    ):
        return True
    everyday = _frequency(written.lower()) >= _EVERYDAY_FROM
    if name.isupper() and (everyday or not asking):
        return False
    bare = not _AFTER_DETERMINER.search(before)
    if opens and _AS_LABEL.match(after) and not (everyday and after.strip()):
        return bool(after.strip(" \n")) or not before.strip()
    if bare and (capital or not everyday) and (_POSSESSIVE.match(after) or _ACTS.match(after)):
        return True
    if everyday:
        return False
    if capital and opens and _VERB.match(after):
        return True
    return bool(_BUSINESS.match(after) or (asking and (opens or _AFTER_PREPOSITION.search(before))))


@lru_cache(maxsize=1_024)
def _frequency(word: str) -> float:
    """How common a word is in the language that uses it most, or 0 if it is no ordinary word."""
    from wordfreq import zipf_frequency

    found = {language: zipf_frequency(word, language, "small") for language in _ORDINARY_FROM}
    return max((zipf for each, zipf in found.items() if zipf >= _ORDINARY_FROM[each]), default=0)
