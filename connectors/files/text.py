"""Plain text, Markdown and HTML files."""

import re
from collections import Counter

from connectors.decoding import decode, encoding_of
from connectors.files.headers import stacked
from connectors.markup import html_to_markdown, sections, without_data_urls
from connectors.notation import struck
from policies.errors import UnreadableError
from policies.evidence import Passage
from policies.text import split

GROUP_CHARS = 600
"""Rows and cues are grouped to about this size, so that a citation stays precise."""

_TABLE = re.compile(r"^(\|.*\n\|[-:| ]+\n)((?:\|.*\n?)+)", re.MULTILINE)
_CODE_OR_STRUCK = re.compile(
    r"^```.*?(?:^```|\Z)|`[^`\n]*`"
    r"|<(s|del|strike|(?:span|p|div)(?=[^<>]{0,200}line-through))(?:\s[^<>]*)?>"
    r"((?:(?!<\1[\s>]).)*?)</\1>",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_CHARSET = re.compile(rb"<meta[^<>]+charset\s*=[\s\"']*([\w-]+)", re.IGNORECASE)
_PICTURE = re.compile(r"<(?:img|svg)[\s>]", re.IGNORECASE)
_EMBEDDED = re.compile(r"<(?:iframe|object|embed|video|audio)[\s>]", re.IGNORECASE)


def oversized(limit: str) -> UnreadableError:
    """The refusal of a file that is past `limit`."""
    return UnreadableError(f"It is oversized: the limit is {limit}. Split it up.")


def read_plain(data: bytes, _omitted: Counter[str]) -> list[Passage]:
    """The whole text. It is split only after redaction, which must see a secret in one piece."""
    return [Passage(decode(data).strip())]


def read_markdown(data: bytes, omitted: Counter[str]) -> list[Passage]:
    """A passage per heading. Editors such as Google Docs embed pictures in the text."""
    text, pictures = without_data_urls(decode(data))
    omitted["images"] += pictures
    text = _CODE_OR_STRUCK.sub(lambda found: struck(found[2]) if found[1] else found[0], text)
    return markdown_passages(text)


def read_html(data: bytes, omitted: Counter[str]) -> list[Passage]:
    """A passage per heading, of the visible text."""
    declared = _CHARSET.search(data[:4096])
    html = decode(data, encoding_of(data, declared[1].decode() if declared else ""))
    omitted["images"] += len(_PICTURE.findall(html))
    omitted["embedded_objects"] += len(_EMBEDDED.findall(html))
    return markdown_passages(html_to_markdown(html))


def markdown_passages(markdown: str) -> list[Passage]:
    """Sections in which a long table repeats its header, so that it survives being split."""
    return sections(_TABLE.sub(_repeat_header, markdown))


def _repeat_header(table: re.Match[str]) -> str:
    header, rows = table.groups()
    second, _, rest = rows.partition("\n")
    opening = (line.partition("\n")[0].split("|")[1:] for line in (header, second, rest))
    cells = ({at: c.strip("* ") for at, c in enumerate(row) if c.strip()} for row in opening)
    if rest and stacked(*cells):
        header, rows = f"{header}{second}\n", rest
    # With room for three of the longest row, `split` always finds a line end to cut at.
    limit = max(GROUP_CHARS, len(header), 3 * max(map(len, rows.split("\n"))))
    return "\n".join(header + group for group in split(rows, limit))
