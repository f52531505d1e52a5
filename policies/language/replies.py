"""Which question a reply answers, if it cannot be understood without it.

A neighbour that is wrongly attached puts another person's remark in a note, so in doubt there is
none. Question marks and shared words work in any language, and the other cues in five.
"""

import re
from collections.abc import Sequence

from policies.language.languages import fold, likeliest_language
from policies.language.lexicon import VERBS

_LONGEST_REPLY = 30
_FRAGMENT = 4
"""In words: a longer message stands alone, and a clause this short has no subject of its own."""
_STEM = 5

_ASIDE = re.compile(
    r"\W*(?:btw|by the way|fyi|also|unrelated|anyway|ps|trouwens|ubrigens|au fait|por cierto)\b"
)
_YES_OR_NO = r"yes|yep|yeah|yup|no|nope|ja|jep|nee|nein|oui|non|si"
_ASSENT = re.compile(
    r"\W*(?:(?:ok(?:ay|e)?|so)\b\W*"
    rf"|(?:{_YES_OR_NO}|agreed|approved|fine|sure|done|right|confirmed|deal|great|sounds good"
    r"|works for me|go ahead|go for it|1|akkoord|prima|doen we|einverstanden|passt|klar|machen wir"
    r"|d'accord|vale|de acuerdo)\s*(?:[,.!:–—-]\W*|$))*"
)
_ANSWERS = re.compile(rf"\W*(?:{_YES_OR_NO})\s*[,.!:–—-]")
_CHOOSES = re.compile(r"(?:(?:we're |we'll |let's )?(?:go|going|stick|sticking) with|let's \w+) ")
_OPTION = re.compile(
    r"\b(?:option|optie|variante?|opcion|plan) ([a-e1-5])\b|^([b-e]) (?:then|it is)"
    r"|\b(?:do|take|pick|go (?:with|for)|going with) ([a-e])(?: then)?[.!]*$"
)
_POINTS_BACK = re.compile(
    r"\b(?:option (?:one|two|three)|the (?:first|second|third|other|last) one|the (?:former|latter)"
    r"|(?:do|with) (?:that|it|this)(?=[.,!]|$))|^(?:\S+ ){1,3}(?:then|it is|dan|dann)[.!]*$"
)
_PRONOUN = re.compile(r"(?:it(?!'s (?:decided|official|settled))|that|they|those|he|she)\b")
_SENTENCE = re.compile(
    r"(?:we|i|our|all|every|from now on|going forward|final \w+|decision|wij|wir|nous)"
    r"\b\S*(?: \S+){4}"
    r"|(?:the \w+|(?-i:[A-Z])\w+) (?:\w+(?:ed|s)|chose) "
    rf"|(?:[\w'’-]+:? ){{1,6}}(?:{'|'.join(sorted(VERBS - {'we', 'i'}))}) ",
    re.I,
)
_OPEN_QUESTION = re.compile(
    r"(?:^|[.,:!?] )¿?(?:which|what|who|when|where|how|welke?|wat|wie|wanneer|waar|hoe|hoeveel"
    r"|welche\w?|wer|wann|wo|quel\w*|qui|quand|combien|cual|quien|cuando|donde|cuanto)\b"
    r"|^\S+(?: \S+)?\?$"
)
_CHOICE = re.compile(r"\b(?:or|vs|oder|ou)\b[^?]*\?")
_ASKS = re.compile(
    r"[?？](?!\w)|^(?:which|what|who|when|where|how) "
    r"|^(?:should|shall|can|could|do|does|is|are) (?:we|i|you|they|it|there|the)\b"
    r"|\b(?:propos\w+|suggest\w*|how about|what if|we (?:could|should)|let's|voorstel|zullen we"
    r"|vorschlag|sollen wir)\b"
)
_SOCIAL = re.compile(r"\b(?:anyone|anybody|iemand|jemand|lunch|coffee|drinks|beers?)\b")
_OWN_SUBJECT = re.compile(r" (?:for|voor|fur|pour|para) ")
_NAME_OR_FIGURE = re.compile(r"(?:\S+ )?(?:[A-ZÀ-Ý]|\S*(?:\d|\w\.\w))")
_WORD = re.compile(r"[^\W\d_]{3,}")


def context_needed(text: str, before: Sequence[str]) -> int | None:
    """The place among the earlier messages of the question or proposal that a reply answers."""
    if not leans_on_context(text):
        return None
    rest = _after_assent(text)
    if option := _OPTION.search(fold(rest)):
        label = re.compile(
            rf"\b(?:{(option[1] or option[2] or option[3]).upper()}\b|{option[0]}\b)"
        )
        offers = (at for at, each in enumerate(before) if label.search(each) and _is_offer(each))
        if (offer := max(offers, default=None)) is not None:
            return offer
    asked = max((at for at, each in enumerate(before) if _ASKS.search(fold(each))), default=None)
    if asked is None:
        return None
    question, since = before[asked], before[asked + 1 :]
    if _shares_subject(rest, question):
        return asked
    moved_on = any(_after_assent(each) and not _shares_subject(each, question) for each in since)
    return None if moved_on or not _fits(text, question) else asked


def leans_on_context(text: str) -> bool:
    """Whether a message could be a reply that makes no sense alone."""
    rest = _after_assent(text)
    if _ASIDE.match(fold(text)) or len(rest.split()) >= _LONGEST_REPLY:
        return False
    return _points_back(rest) or bool(_PRONOUN.match(fold(rest))) or not _SENTENCE.match(rest)


def _fits(text: str, question: str) -> bool:
    """Whether a reply that shares no word with a question has the form of its answer."""
    rest, asked = _after_assent(text), fold(question)
    if _SOCIAL.search(asked):
        return False
    if not rest or _points_back(rest):
        return True
    chosen = _CHOOSES.match(fold(rest))
    clause = re.split(r"[,;.!] ", rest[chosen.end() if chosen else 0 :])[0]
    short = len(clause.split()) <= _FRAGMENT and not _OWN_SUBJECT.search(fold(clause))
    pronoun = bool(_PRONOUN.match(fold(rest)))
    if _OPEN_QUESTION.search(asked) or _CHOICE.search(asked):
        return pronoun or (short and bool(_NAME_OR_FIGURE.match(clause)))
    figure = any(map(str.isdigit, clause.partition(" ")[0]))
    return (short or pronoun) if _ANSWERS.match(fold(text)) else short and figure


def _after_assent(text: str) -> str:
    found = _ASSENT.match(fold(text))
    # Punctuation that the assent did not bring, such as a currency sign, belongs to the rest.
    opening = found[0] if found and any(map(str.isalnum, found[0])) else ""
    return text[len(opening) :] if any(map(str.isalnum, text)) else ""


def _points_back(rest: str) -> bool:
    return not rest or bool(_OPTION.search(fold(rest)) or _POINTS_BACK.search(fold(rest)))


def _is_offer(text: str) -> bool:
    """Whether it sets options out, and does not merely vote for one."""
    return len(text.split()) > 2 * _FRAGMENT or bool(_ASKS.search(fold(text)))


def _shares_subject(reply: str, question: str) -> bool:
    """A shared name, such as a client's, counts only where the question offers it as a choice."""
    names_count = bool(_CHOICE.search(fold(question)))
    common = set(fold(likeliest_language(f"{question} {reply}").common).split())

    def stems(text: str) -> set[str]:
        kept = (fold(word) for word in _WORD.findall(text) if names_count or word.islower())
        return {word.removesuffix("s")[:_STEM] for word in kept if word not in common}

    return not stems(reply).isdisjoint(stems(question))
