"""Telling "remember this" from a question, in what people say to Sayso."""

import re

_REQUEST = re.compile(
    r"(?:(?:hey|hi|hello|hiya|ok(?:ay)?|oh|so|and|also|btw|sayso|please|pls)\b[\s,:!.-]*)*"
    r"(?P<asking>(?:can|could|would|will) you (?:please |also )*)?"
    r"(?:remember|don['’]?t forget|do not forget|make a note|note(?= that\b|:)"
    r"|onthoud|merke? dir|retiens|recuerda)\b(?: please\b| for me\b)?(?P<rest>.*)",
    re.I | re.S,
)
_LEAD_IN = re.compile(
    r"\s*(?:(?:this|that|the following)(?=\s*(?:[:,.!\n–—]|- |$))"
    r"|(?:that|dat|dass|que)\b(?!['’]| (?:is|was)\b))?"
    r"(?:[\s:,–—]|[.!-](?=\s|$))*",
    re.I,
)
_QUESTION = re.compile(r"\s+(?:when|what|who|whom|whose|how|where|why|which|whether|if)\b", re.I)
_RULE = re.compile(
    r"\s+(?:when|if) (?!.*\b(?:\w+ed|was|were|had|did|went)\b.*,)[^,]+,(?: \S+){3}", re.I
)
"""Such as "when a client pays late, we charge 5%"."""


def to_remember(text: str) -> str | None:
    """The words that a message asks Sayso to save, or None if it asks for something else."""
    if not (found := _REQUEST.fullmatch(text.strip())):
        return None
    rest = found["rest"]
    if _QUESTION.match(rest) and not _RULE.match(rest):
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
