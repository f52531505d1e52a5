"""Keys that emphasis, a Markdown escape or a line break has cut in two."""

import re
from collections.abc import Iterator

from brain.redaction.scanner import scanned_secrets
from policies.secrets import Span
from policies.secrets.keys import key_secrets
from policies.secrets.text import Text

_RUN = re.compile(r"(?<![\w.*\\\r\n-])[\w.*\\\r\n-]{20,}+", re.ASCII)
_CUT = re.compile(
    r"(?<=[\w-])\*{1,2}(?=[\w\\-])|\\(?=[_*-])"
    # A line goes on with a key only if it opens with something that is no word or setting.
    r"|(?<=[\w-])\r?\n(?=[\w-]{0,80}?(?:\d|[a-z][A-Z]))(?![\w-]{1,80}[=:])",
    re.ASCII,
)


def split_secrets(text: str) -> Iterator[Span]:
    """Join the pieces of each long run that has cuts, and look for keys in those alone."""
    pieces: list[str] = []
    positions: list[int] = []
    for run in _RUN.finditer(text):
        cuts = [cut.span() for cut in _CUT.finditer(text, run.start(), run.end() + 1)]
        if not cuts:
            continue
        position = run.start()
        for start, end in [*cuts, (run.end(), run.end())]:
            pieces.append(text[position:start])
            positions += range(position, start)
            position = end
        pieces.append(" ")
        positions.append(position - 1)
    if joined := "".join(pieces):
        for start, end in (*key_secrets(Text.of(joined)), *scanned_secrets(joined)):
            yield positions[start], positions[end - 1] + 1
