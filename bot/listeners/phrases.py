"""Telling "remember this", "forget that" and "brief me" from a question to Sayso."""

import re

_REQUEST = re.compile(
    r"(?:(?:hey|hi|hello|hiya|ok(?:ay)?|oh|so|and|also|btw|sayso|please|pls)\b[\s,:!.-]*)*"
    r"(?P<asking>(?:can|could|would|will) you (?:please |also )*)?"
    r"(?P<emphasis>[*_]?)(?:remember|don['’]?t forget|do not forget|make a note|note(?= that\b|:)"
    r"|(?<=please )note|keep in mind|save(?=(?: this| that)?:)|onthoud|merke? dir|retiens|recuerda)"
    r"(?![^\W_])(?P=emphasis)(?: please\b| for me\b)?(?P<rest>.*)",
    re.I | re.S,
)
_LEAD_IN = re.compile(
    r"\s*(?:(?:this|that|the following)(?=\s*(?:[:,.!\n–—]|- |$))"
    r"|(?:that|dat|dass|que|to(?= ))\b(?!['’]| (?:is|was)\b))?"
    r"(?:[\s:,–—]|[.!-](?=\s|$))*",
    re.I,
)
_QUESTION = re.compile(r"\s+(?:when|what|who|whom|whose|how|where|why|which|whether|if)\b", re.I)
_RULE = re.compile(
    r"\s+(?:when|if) (?!.*\b(?:\w+ed|was|were|had|did|went)\b.*,)[^,]+,(?: \S+){3}", re.I
)
"""Such as "when a client pays late, we charge 5%"."""
_REMINISCENCE = re.compile(
    r"\s+that (?:time (?:(?:when|we|i|you|the|he|she|they)\b|(?-i:[A-Z]))"
    r"|(?!yesterday|today|\w+ly )(?-i:[a-z]+) (?:we|i|you) (?:\w+ed|made|did|had|sent|wrote)\b"
    r"(?!.*\b(?:is|are|needs?|must|has)\b))",
    re.I,
)
"""Such as "that deck we made for Nike", which points at a thing and states nothing."""
_TAG = re.compile(r",\s*(?:ok(?:ay)?|alright|will you|please)\?+$", re.I)
_BRIEF = re.compile(
    r"(?:please |(?:can|could) you )*"
    r"(?:(?:brief me|catch me up|fill me in|(?:give me|i need) a brief(?:ing)?) (?:on|about|for)"
    r"|brief) "
    r"(?P<rest>.{1,200}?)(?:,? please)?[.?!]*",
    re.I,
)
_FORGET = re.compile(
    r"(?:please )?forget (?:(?:about|that|the) )*+(?!(?:it|that|this)\b)(?P<rest>[^?]+?)"
    r"(?:,? please)?[.!]*",
    re.I,
)


def to_forget(text: str) -> str | None:
    """The words of what a message asks Sayso to forget."""
    found = _FORGET.fullmatch(text.strip())
    return found["rest"] if found else None


def to_brief_on(text: str) -> str | None:
    """What a message asks for a brief on, which may turn out to be no project."""
    found = _BRIEF.fullmatch(text.strip())
    return found["rest"] if found else None


def to_remember(text: str) -> str | None:
    """The words that a message asks Sayso to save, or None if it asks for something else."""
    if not (found := _REQUEST.fullmatch(text.strip())):
        return None
    rest = _TAG.sub("", found["rest"])
    if _REMINISCENCE.match(rest) or (_QUESTION.match(rest) and not _RULE.match(rest)):
        return None
    if rest.endswith("?"):
        # "Can you remember that…?" is a request, but "can you remember our rate?" is a question.
        if not (found["asking"] and re.match(r"\s*(?:that\b|this\s*:|:)", rest, re.I)):
            return None
        rest = re.sub(r"(?:,? please)?\?+$", "", rest, flags=re.I)
    elif found["asking"] and not re.match(
        r"\s*(?:that|this|we|i)\b|\s*:|.* (?:is|are) ", rest, re.I
    ):
        return None
    return _LEAD_IN.sub("", rest, count=1)
