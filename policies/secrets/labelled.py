"""A value that a word such as "password" announces, in a sentence or in configuration.

The more plainly a value is announced, the less it has to look like a password: any word will do
after `PASSWORD=`, while one that is merely in the same sentence must look very much like one.
"""

import re
from collections.abc import Iterator

from policies.secrets import words
from policies.secrets.nearby import nearby_secrets, trimmed
from policies.secrets.shapes import (
    is_like_ticket,
    is_mixed,
    is_ordinary,
    is_placeholder,
    is_strong,
    names_something_else,
)
from policies.secrets.text import Span, Text

_NAMES = (words.PASSWORD, words.SHORT_PASSWORD, "pass", words.PIN, words.KEY, words.LOGIN)
_LABEL = re.compile(f"(?:{words.quick_to_find('|'.join(_NAMES))})(?![a-z])")
_PASSWORD = re.compile(words.PASSWORD)
_SHORT_PASSWORD = re.compile(words.SHORT_PASSWORD)
_PIN = re.compile(words.PIN)
_LOGIN = re.compile(words.LOGIN)

_OF = r" (?:for|to|on|of|at|voor|van|für|pour|du|de|del|para)"
_OF_WHAT = rf"(?:{_OF}(?: [^\s:]{{1,80}}+){{1,4}}?)?"
_IS = r" (?:is|was|ist|lautet|est|es)(?: (?:now|still|nu|jetzt|ahora))?"
_VALUE = (
    r"(?:(?:```\n?|\\?(?P<quote>[\"'`]))(?P<quoted>(?:(?!(?P=quote))[^\n`\\]){3,200}+)"
    r"|\*{0,2}(?P<bare>[^\s\"'`*][^\s\"'`]{2,200}+))"
)
_ANNOUNCED = re.compile(
    r"(?P<suffix>\\?_[a-z_]{1,20}+)?(?:"
    # In markup and code: <password>X, key="password" value="X", define('PASSWORD', 'X').
    r"(?P<markup>\"?> {0,3}(?:<!\[cdata\[)?(?=[^<\n]{1,200}(?:</|\]\]>))"
    r"|[\"']?,?\s{1,40}+[\"']?value[\"']?(?:=|: ?)"
    r"|[\"'] ?, ?(?=[\"'][^\n\"']{1,200}[\"'] ?\))|\((?=[\"']))"
    r"|(?:\\?[\"']\]?|[*_`]{1,2})?(?: ?\([^()\n]{1,40}\)[*_]{0,2})?[ \t]{0,40}+"
    r"(?P<sign>=>|:=|->|→|[:=])(?!=)(?:[*_]{1,2}(?=\s))?[ \t]{0,40}+"
    rf"|{_OF_WHAT}(?P<verb>{_IS}| (?:changed|set|reset) to| ?:):? {{1,4}}+"
    r"| {1,4}+"
    rf"){_VALUE}"
)
_USER_AND_PASSWORD = re.compile(
    rf"{_OF_WHAT}(?: (?:are|is|with|as|zijn|sind|sont|son)| ?:)?\*{{0,2}} {{1,4}}`?"
    rf"[\w.@+-]{{2,64}}+(?: / |[/:](?!/)){_VALUE}"
)
_DISTANT_PIN = re.compile(
    rf"{_OF}(?:(?!{_IS} | and ) [\w'-]{{1,30}}+){{5,12}}(?:{_IS}:?|:) (\d{{4,10}}#?)(?![\w-])"
)
_MORE_WORDS = re.compile(r"(?: [^\W_]{2,20}){1,7}(?=\r?\n|$| \| )")
_CLAUSE_END = re.compile(r"\*{0,2}(?:[ \t\r]{0,40}(?:\n|$)|[.,;!)]| \| )")
_ANOTHER_PASS = re.compile(
    r"\b(?:first|second|third|next|last|final|this|one|a|boarding|conference|day|season|press|bus"
    r"|parking|rail|ski|guest|visitor|event|render|compiler|test|tests|festival|travel"
    r"|you|we|i|to|please) $"
)
_NAME_OF_WORDS = re.compile(r"\$?(?:[a-z]+|\d{1,4})(?:[-_./]+(?:[a-z]+|\d{1,4}))+|0x[\da-f]{40}")
_LOCK = re.compile(r"\b(?:door|alarm|gate|safe|sim|card|phone|my) $")
_FLAG = re.compile(r"(?:^|\s)(?:--[a-z-]*|-[a-z]*)$")


def labelled_secrets(text: Text) -> Iterator[Span]:
    for label in _LABEL.finditer(text.lower):
        name = label[0]
        if len(name) <= 5 and name.isascii() and _inside_word(text, label):
            continue
        if _LOGIN.fullmatch(name):
            yield from _after_user(text, label)
            continue
        if span := _announced(text, label):
            yield span
        elif _PIN.fullmatch(name) and (pin := _DISTANT_PIN.match(text.lower, label.end())):
            yield pin.span(1)
        if _PASSWORD.fullmatch(name) or _SHORT_PASSWORD.fullmatch(name):
            yield from nearby_secrets(
                text, (label.start(), (span or label.span())[1]), found=bool(span)
            )


def _inside_word(text: Text, label: re.Match[str]) -> bool:
    """As in "bypass" and "www", but not in "dbPass", "-storepass" or "authtoken"."""
    before = text.before(label.start(), 8)
    if not (before[-1:].isascii() and before[-1:].isalpha()) or label[0] == "token":
        return False
    camel_case = text.cased[label.start() - 1 : label.start() + 1].swapcase().istitle()
    return not camel_case and not before.endswith(("store", "key", "db", "admin"))


def _after_user(text: Text, label: re.Match[str]) -> Iterator[Span]:
    if found := _USER_AND_PASSWORD.match(text.lower, label.end()):
        start, end = _value_span(text, found)
        if end - start >= 6 and is_mixed(text.cased[start:end]):
            yield start, end


def _value_span(text: Text, found: re.Match[str]) -> Span:
    return found.span("quoted") if found["quoted"] else trimmed(text, found.span("bare"))


def _announced(text: Text, label: re.Match[str]) -> Span | None:
    """The value that directly follows a label, if it is a secret."""
    found = _ANNOUNCED.match(text.lower, label.end())
    if not found or words.ABOUT_PASSWORDS.match(found["suffix"] or ""):
        return None
    start, end = _value_span(text, found)
    if ">" in (found["markup"] or ""):
        inside = re.split(r"</|\]\]>", text.cased[start : start + 210], maxsplit=1)[0]
        end = start + len(inside.rstrip())
    value = text.cased[start:end]
    if is_placeholder(value) or len(value) < 3:
        return None
    if _PASSWORD.fullmatch(label[0]):
        phrase = _passphrase(text, found, (start, end))
        return phrase or ((start, end) if _is_password(text, label, found, (start, end)) else None)
    return (start, end) if _is_other_secret(text, label, found, value) else None


def _passphrase(text: Text, found: re.Match[str], first: Span) -> Span | None:
    """A few bare words that fill the line or cell after "Password:", and are no sentence."""
    labelled = found["sign"] or found["verb"] == ":"
    rest = labelled and found["bare"] and _MORE_WORDS.match(text.lower, first[1])
    if not rest:
        return None
    phrase = text.lower[first[0] : rest.end()]
    said = phrase.split()
    if words.SENTENCE_WORD.search(phrase) or not (said[0].isalpha() or len(said) > 2):
        return None
    # "Password: reset required" is a remark, and "Password: running blue horses" is not.
    described = sum(map(is_ordinary, said))
    return None if described * 2 >= len(said) else (first[0], rest.end())


def _is_password(text: Text, label: re.Match[str], found: re.Match[str], span: Span) -> bool:
    """Tell "the password is tulip" from "the password is wrong"."""
    value, before = text.cased[slice(*span)], text.before(label.start())
    if is_ordinary(value):
        return False
    if found["markup"] or (found["sign"] == "=" and " " not in found[0]):
        return True
    if not (found["sign"] or found["verb"]):
        in_sql = found["quote"] == "'" and text.cased[slice(*label.span())].isupper()
        return in_sql or (bool(_FLAG.search(before)) and value[0] != "-" and "--" in before)
    if is_mixed(value) or is_like_ticket(value) or found["quoted"]:
        return True
    if names_something_else(value) and not value.isdigit():
        return False
    in_general = found["verb"] and words.ANY_PASSWORD.search(before)
    return not in_general and bool(_CLAUSE_END.match(text.lower, span[1]))


def _is_other_secret(text: Text, label: re.Match[str], found: re.Match[str], value: str) -> bool:
    """Pins, keys and short labels have everyday meanings too, as in "the token is ERC20"."""
    name, before = label[0], text.before(label.start())
    stated = found["sign"] or found["verb"] or found["markup"]
    if _PIN.fullmatch(name):
        return bool(
            re.fullmatch(r"\d{4,10}#?", value) and (stated or name != "pin" or _LOCK.search(before))
        )
    if is_ordinary(value) or (name == "pass" and _ANOTHER_PASS.search(before)):
        return False
    if not stated:
        named = _FLAG.search(before) or (name == "pass" and re.search(r"user|login|wi-?fi", before))
        return is_mixed(value) if named else name in ("pass", "secret") and is_strong(value)
    if name == "pass" or _SHORT_PASSWORD.fullmatch(name):
        assigned = found["sign"] == "=" and not names_something_else(value)
        return assigned or (len(value) >= 6 and is_mixed(value))
    in_config = before.endswith("_")
    if " " in value or (
        name == "token" and not in_config and _NAME_OF_WORDS.fullmatch(value.lower())
    ):
        return False
    random = is_mixed(value) or re.search(r"[a-z][A-Z]", value)
    return len(value) >= (8 if random or in_config else 24)
