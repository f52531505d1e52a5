"""A value that looks like a password, near a word for one in any language."""

import re
from collections.abc import Iterator
from itertools import islice

from policies.secrets import words
from policies.secrets.shapes import is_mixed, is_strong, is_unlike_name
from policies.secrets.text import MASK, Span, Text

_MOST_WORDS = 24
_REACH = 400
_MOST_LINES = 40

# Scripts without spaces, and Korean endings, touch the value: "密码是X", "X입니다".
_WORD = re.compile(r"[^\s\"`|\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]{1,200}+")
_PASSWORD = re.compile(rf"[\W_]*(?:{words.PASSWORD}|{words.SHORT_PASSWORD})[\W_]*")
_EXTENSION = re.compile(r"\.(?:txt|md|pdf|docx?|xlsx?|pptx?|csv|html?|png|jpe?g|zip|json|ya?ml)$")
_NEW_SENTENCE = re.compile(r"[.;。] ?\s*$")
_REFERS_BACK = re.compile(r"\b(?:it|it's|its|one|now|use|try|new|nieuwe|neue|nouveau|nueva)\b")
# As in "changed from X" and "changé en X".
_ALSO_LEADS_TO_VALUE = re.compile(r"\b(?:from|with|en|in|on|op|a) $")
_NEXT_LINE = re.compile(r"\s{1,8}+([^\n]{1,200}+)(?=\n|$)")


def trimmed(text: Text, span: Span) -> Span:
    """A word without the punctuation and emphasis around it, or a file's extension."""
    word = text.cased[slice(*span)]
    if MASK in word:
        return span[0] + word.index(MASK), span[0] + word.index(MASK) + len(MASK)
    start = span[1] - len(word.lstrip("*_'(:="))
    word = re.split(r"[。，、；！\u3040-\u9fff\uac00-\ud7af]", text.cased[start : span[1]])[0]
    return start, start + len(_EXTENSION.sub("", word.rstrip(".,;:?)]}*_'\\")))


def nearby_secrets(text: Text, label: Span, *, found: bool) -> Iterator[Span]:
    """The values around a label. If one was `found` right after it, `label` takes that in."""
    if words.ABOUT_PASSWORDS.match(text.lower, label[1]):
        return
    line_end = text.lower.find("\n", label[1], label[1] + _REACH)
    spans = [*_before(text, label[0]), *_after(text, label[1], line_end, found)]
    if not spans and not found and line_end >= 0:
        spans += _below(text, label[1], line_end)
    yield from (span for span in spans if text.cased[slice(*span)] != MASK)


def _before(text: Text, label: int) -> Iterator[Span]:
    """As in "use X as the password"."""
    if link := words.AS_THE.search(text.before(label)):
        end = label - len(link[0])
        for word in [*_WORD.finditer(text.cased, max(end - 80, 0), end)][-1:]:
            span = trimmed(text, word.span())
            value = text.cased[slice(*span)]
            if is_strong(value) or (len(value) >= 6 and is_mixed(value)):
                yield span


def _after(text: Text, label: int, line_end: int, found: bool) -> Iterator[Span]:
    """In the label's sentence, and in the next if that says "it is X" or "use X"."""
    sentence = label
    end = line_end if line_end >= 0 else label + _REACH
    for word in islice(_WORD.finditer(text.cased, label, end), _MOST_WORDS):
        if word.start() > label and _PASSWORD.fullmatch(word[0].lower()):
            return
        start, stop = trimmed(text, word.span())
        lead = text.lower[max(label, start - 40) : start]
        if _NEW_SENTENCE.search(lead):
            sentence = start
        if sentence > label and not _REFERS_BACK.search(text.lower, sentence, start):
            continue
        if start == label and text.before(label, 1).isascii():
            # "Password123" is one word, while "password-X" in a file's name is two.
            # A note's id has the same form, and is all in lower case.
            if not word[0].startswith("-") or word[0].islower():
                continue
            start, lead = start + 1, "-"
        value = text.cased[start:stop]
        if value == MASK or _is_meant(value, lead, found):
            found = True
            yield start, stop


def _is_meant(value: str, lead: str, found: bool) -> bool:
    """`lead` is what stands between the label and the value, or the end of that."""
    if len(value) < 6 or value.isalpha():
        return False
    if is_unlike_name(value):
        return True
    if words.LEADS_TO_NAME.search(lead):
        return bool(_ALSO_LEADS_TO_VALUE.search(lead)) and is_strong(value) and not value.isalnum()
    if is_strong(value):
        return True
    if found or (lead.strip(" *`\"'") and not words.LEADS_TO_VALUE.search(lead)):
        return False
    return len(lead) < 12 if value.isdigit() else is_mixed(value) and not re.search("[/=(]", value)


def _below(text: Text, label: int, line_end: int) -> Iterator[Span]:
    """The answer to "what is the password?", or a list under "Passwords:" or a heading."""
    rest = text.lower[label:line_end].strip(" \r*_`")
    if len(rest) > 60 or rest.endswith("."):
        return
    position = line_end
    for number in range(_MOST_LINES):
        if not (line := _NEXT_LINE.match(text.cased, position)):
            return
        position = line.end()
        spans = [trimmed(text, word.span()) for word in _WORD.finditer(text.cased, *line.span(1))]
        if not spans:
            continue
        value = text.cased[slice(*spans[-1])]
        alone = number == 0 and len(spans) == 1 and rest.endswith(":") and len(value) >= 6
        named = words.LEADS_TO_NAME.search(text.before(spans[-1][0]))
        plausible = value == MASK or is_strong(value) or (alone and is_mixed(value))
        if len(spans) > 6 or named or not plausible or re.search("[,;]", value):
            return
        yield spans[-1]
