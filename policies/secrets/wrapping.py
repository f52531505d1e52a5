"""Reading hard-wrapped prose as one line, as in mail and PDFs, where a sentence spans several."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from policies.secrets import words
from policies.secrets.text import Span, Text

_BREAK = re.compile(r"\r?\n[ \t>]{0,12}+(?=\S)")
_ENDS_IN_WORDS = re.compile(r"[^\s:=] [^\W_]+,? ?$")
_ENDS_BEFORE_VALUE = re.compile(rf" (?:{words.IS}|now|still|naar|auf) ?$")
_NEXT_WORD = re.compile(r"[^\W\d_]+[,.]?(?:\s|$)")


def across_lines(rule: Callable[[Text], Iterable[Span]], text: Text) -> Iterator[Span]:
    """What a rule finds once wrapped lines are joined, at its positions in the text as it is."""
    lines: list[str] = []
    joined_starts, starts = [0], [0]
    for wrap in _BREAK.finditer(text.cased):
        if _goes_on(text, wrap):
            lines.append(text.cased[starts[-1] : wrap.start()].rstrip(" "))
            joined_starts.append(joined_starts[-1] + len(lines[-1]) + 1)
            starts.append(wrap.end())
    if not lines:
        return

    def original(position: int) -> int:
        line = bisect_right(joined_starts, position) - 1
        return starts[line] + position - joined_starts[line]

    joined = " ".join([*lines, text.cased[starts[-1] :]])
    for start, end in rule(Text(joined, joined.lower())):
        yield original(start), original(end - 1) + 1


def _goes_on(text: Text, wrap: re.Match[str]) -> bool:
    """Whether a line ends in the middle of a sentence, as opposed to a setting or a list's item."""
    before = text.before(wrap.start(), 24)
    if _ENDS_BEFORE_VALUE.search(before):
        return True
    following = _NEXT_WORD.match(text.cased, wrap.end())
    return bool(following and following[0].islower() and _ENDS_IN_WORDS.search(before))
