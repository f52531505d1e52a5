"""Checking that a model's claim is supported by the evidence that it quotes."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from policies.language.gloss import gloss
from policies.language.languages import fold, language_of, words_of
from policies.language.negation import denied_by_prefix, is_negated, same_negation
from policies.language.values import Value, ValueKind, values_in
from policies.language.vocabulary import Language
from policies.secrets import MASK

MAX_CLAIM_CHARACTERS = 500

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_WORD = re.compile(r"https?://\S*[\w/]|[\w.+-]{0,64}[@#]\w(?:[\w.-]*\w)?|\w+")
_MEASURE = re.compile(
    r"\b(minute|hour|day|week|month|quarter|year|morning|afternoon|evening|weekend|half|double"
    r"|twice|next|last|[kmgt]b|[mck]m)(?:s|ly)?\b"
)
_HAN = re.compile(r"(?![的是了])[\u4e00-\u9fff]")
_PIECE = re.compile(r"\d+(?:[.,:]\d+)*|[\u3040-\u9fff]|[^\W\d\u3040-\u9fff]+")
_STEM = 4
_ENDING = re.compile(r"(?:ing|ed|en|es|e|s)$")
_OPENERS = frozenset(
    """under because everyone everybody anyone nobody each both instead although unless while
    during within without once whenever going starting according staff people employees clients
    meetings work iedereen omdat volgens zonder medewerkers jeder wegen ohne mitarbeiter chaque
    selon sans cada segun sin""".split()
)
"""Words that often open a sentence and are no names, besides those that mark a language."""
_CLAUSE_END = re.compile(r"[.,;:!?](?:\s|$)|[\n。，；！？]")


@dataclass(frozen=True, slots=True)
class Claim:
    """A statement, and the words of the evidence that it rests on, copied exactly."""

    statement: str
    quote: str


def supported(claim: Claim, evidence: str, known: Sequence[str] = ()) -> bool:
    """Whether the quote is in the evidence, and the statement adds no name or value to it.

    The statement must keep a negation of the quoted clause, and may add none that the evidence
    lacks. In a language whose values we cannot read, it must keep to the evidence's words.

    `known` are facts about the evidence, such as its author, which may be named but not quoted.
    """
    statement = claim.statement
    clause = _clause_of(claim.quote, evidence)
    if not clause or not 0 < len(statement.strip()) <= MAX_CLAIM_CHARACTERS or MASK in statement:
        return False
    language, source_language = language_of(statement), language_of(clause)
    given = [evidence, *known]
    if language is None or source_language is None:
        return same_negation(statement, clause) and _keeps_to(statement, given)
    if denied_by_prefix(statement, clause):
        return False
    if is_negated(statement, language):
        keeps_negation = is_negated(evidence, source_language)
    else:
        translated = language is not source_language
        parts = [clause] if translated else _restated_parts(clause, statement, language)
        keeps_negation = not any(is_negated(part, source_language) for part in parts)
    return bool(keeps_negation) and not _invents(statement, language, given)


def adds_to(statement: str, known: str) -> bool:
    """Whether a statement has a figure or date that a known text lacks, or only one says no."""
    values = {form for value in values_in(known) for form in _forms(value)}
    unknown = any((value.kind, value.key) not in values for value in values_in(statement))
    return unknown or is_negated(statement) != is_negated(known)


def quotes(quote: str, evidence: str) -> bool:
    """Whether these are words of the evidence. Case, spacing and curly quotes may differ."""
    return _find(quote, evidence) is not None


def quoted(quote: str, evidence: str) -> str | None:
    """A quote as the evidence itself writes it, if it is there."""
    found = _find(quote, evidence)
    return unicodedata.normalize("NFC", evidence)[found.start() : found.end()] if found else None


def _find(quote: str, evidence: str) -> re.Match[str] | None:
    wanted, text = (unicodedata.normalize("NFC", t.translate(_STRAIGHT)) for t in (quote, evidence))
    pattern = r"\s+".join(map(re.escape, wanted.rstrip(" .!,;。！").split()))
    return re.search(pattern, text, re.I) if any(map(str.isalnum, wanted)) else None


def _clause_of(quote: str, evidence: str) -> str | None:
    """The quote with the rest of its clauses, since "nicht" may come after the quoted words."""
    if not (found := _find(quote, evidence)):
        return None
    text = found.string
    start = max((end.end() for end in _CLAUSE_END.finditer(text, 0, found.start())), default=0)
    end = _CLAUSE_END.search(text, found.end())
    return text[start : end.start() if end else None]


def _restated_parts(quoted: str, statement: str, language: Language) -> list[str]:
    """The quoted clauses, without asides such as "in case you have not heard"."""

    def stems(text: str) -> set[str]:
        return {w[:_STEM] for w in _WORD.findall(fold(text)) if w not in words_of(language)}

    parts = _CLAUSE_END.split(quoted)
    # A clause with no subject, such as the "no" of "no, on Fridays", may deny any of the others.
    kept = [part for part in parts if not stems(part) or stems(part) & stems(statement)]
    return kept or parts


def _invents(statement: str, language: Language, given: Sequence[str]) -> bool:
    said = values_in(statement, language)
    values = {form for text in given for value in values_in(text) for form in _forms(value)}
    # A channel's name, such as "#acme-dev", also gives its parts.
    parts = (part for text in given for part in re.findall(r"\w+", text))
    words = {*map(_base, parts), *(_base(w) for text in given for w in _WORD.findall(text))}
    measures = {word for text in given for word in _MEASURE.findall(gloss(text).text)}
    rest = statement
    for value in said:
        rest = rest.replace(value.text, " ", 1)
    return (
        any((value.kind, value.key) not in values for value in said)
        or any(_base(name) not in words for name in _names(rest, language))
        or not measures.issuperset(_MEASURE.findall(gloss(statement, language).text))
    )


def _keeps_to(statement: str, given: Sequence[str]) -> bool:
    """Whether each longer word is in the evidence, but for its ending, and each figure exactly.

    A new word could be any month or number. In a script without spaces, each character is a word.
    """
    said = {word for text in given for word in _PIECE.findall(text.casefold())}
    stems = {word[:_STEM] for word in said}
    new = [word for word in _PIECE.findall(statement.casefold()) if word not in said]
    return all(
        word.isalpha() and not _HAN.match(word) and (len(word) < 3 or word[:_STEM] in stems)
        for word in new
    )


def _forms(value: Value) -> list[tuple[ValueKind, str]]:
    """The value, and the less exact ways to say it: a date without its year, a bare figure."""
    forms = [(value.kind, value.key)]
    if value.kind is ValueKind.DATE:
        *year, month, day = value.key.split("-")
        forms += [(ValueKind.DATE, f"{month}-{day}"), (ValueKind.MONTH, month)]
        forms += [(ValueKind.NUMBER, str(int(figure))) for figure in (*year, day)]
    elif value.kind in (ValueKind.MONEY, ValueKind.DURATION, ValueKind.VERSION):
        forms.append((ValueKind.NUMBER, value.key.split()[0]))
    return forms


def _names(text: str, language: Language) -> list[str]:
    """A capital that opens a sentence may well be a name, so it counts as one."""
    return [
        word
        for word in _WORD.findall(text)
        if not (word.isalpha() and word.islower())
        and not (word.istitle() and (fold(word) in words_of(language) or fold(word) in _OPENERS))
    ]


def _base(word: str) -> str:
    """A word without an ending that grammar may change. Its doubled vowels go too, for Dutch."""
    bare = _ENDING.sub("", word.casefold())
    if word.isalpha() and len(bare) > _STEM:
        return re.sub(r"([aeou])\1", r"\1", bare)
    return word.casefold().removesuffix("s")
