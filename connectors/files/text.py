"""Plain text, Markdown and HTML files."""

import codecs
import re
from collections import Counter

from connectors.archive import MB
from connectors.markup import html_to_markdown, sections, without_data_urls
from policies.errors import UnreadableError
from policies.evidence import Passage
from policies.text import split

MAX_TEXT_BYTES = 32 * MB
GROUP_CHARS = 600
"""Rows and cues are grouped to about this size, so that a citation stays precise."""

_MEANS_WINDOWS_1252 = ("iso-8859-1", "latin1", "us-ascii", "utf-8", "utf-16")
"""As browsers take the first three, and in a page that declares one of the others falsely."""
_TABLE = re.compile(r"^(\|.*\n\|[-:| ]+\n)((?:\|.*\n?)+)", re.MULTILINE)


def oversized(limit: str) -> UnreadableError:
    """The refusal of a file that is past `limit`."""
    return UnreadableError(f"It is oversized: the limit is {limit}. Split it up.")


def decode(data: bytes, legacy: str | None = None) -> str:
    """The text of a UTF-8, UTF-16, `legacy` or Windows-1252 file, with Unix line ends."""
    from bs4 import UnicodeDammit

    if len(data) > MAX_TEXT_BYTES:
        raise oversized(f"{MAX_TEXT_BYTES // MB} MB for a text format")
    if not data.removeprefix(codecs.BOM_UTF8):
        return ""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", legacy or "windows-1252"])
    text = decoded.unicode_markup
    if text is None or decoded.contains_replacement_characters or "\0" in text:
        raise UnreadableError("It is corrupt, or text in an unknown encoding. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_plain(data: bytes, _omitted: Counter[str]) -> list[Passage]:
    """The whole text. It is split only after redaction, which must see a secret in one piece."""
    return [Passage(decode(data).strip())]


def read_markdown(data: bytes, omitted: Counter[str]) -> list[Passage]:
    """A passage per heading. Editors such as Google Docs embed pictures in the text."""
    text, pictures = without_data_urls(decode(data))
    omitted["images"] += pictures
    return markdown_passages(text)


def read_html(data: bytes, _omitted: Counter[str]) -> list[Passage]:
    """A passage per heading, of the visible text."""
    from bs4.dammit import EncodingDetector

    declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    legacy = None if declared in _MEANS_WINDOWS_1252 else declared
    return markdown_passages(html_to_markdown(decode(data, legacy)))


def markdown_passages(markdown: str) -> list[Passage]:
    """Sections in which a long table repeats its header, so that it survives being split."""
    return sections(_TABLE.sub(_repeat_header, markdown))


def _repeat_header(table: re.Match[str]) -> str:
    header, rows = table.groups()
    # With room for three of the longest row, `split` always finds a line end to cut at.
    limit = max(GROUP_CHARS, len(header), 3 * max(map(len, rows.split("\n"))))
    return "\n".join(header + group for group in split(rows, limit))
