"""What the classifier sees of a remark."""

import re
from dataclasses import dataclass
from itertools import pairwise

from policies.evidence import Form

_WORD = re.compile(r"\w+(?:'\w+)?|[?!:]")


@dataclass(frozen=True, slots=True)
class Remark:
    """A message or sentence, with what was said just before and after it."""

    text: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    form: Form = Form.CHAT


def features(remark: Remark) -> dict[str, float]:
    """Named features and their values."""
    words = _WORD.findall(remark.text.lower())
    grams = {*words, *map(" ".join, pairwise(["^", *words, "$"]))}
    return dict.fromkeys(grams, len(grams) ** -0.5)
