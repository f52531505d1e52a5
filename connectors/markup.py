"""Markdown and HTML as passages that follow their headings."""

import re
from collections.abc import Iterator

from connectors.html_styles import spell_out
from policies.errors import UnreadableError
from policies.evidence import Passage

MAX_HTML_DEPTH = 256
MAX_HTML_TAGS = 1_000_000
_HEADING_CHARS = 120
_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})")
_HASHED = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_DATA_URL = re.compile(r"data:[\w.+/-]+;base64,[\w+/=]+")
_BLOCK_TAG = re.compile(r"<(?:p|div|br|td|li|body)[\s/>]", re.IGNORECASE)
_KEEPS_LINE_ENDS = re.compile(r"<(?:pre|textarea)\b|white-space\s*:\s*(?:pre|break)", re.IGNORECASE)
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")


def sections(markdown: str) -> list[Passage]:
    """One passage per heading, placed by its heading path, such as "Pricing > Retainers".

    A heading with nothing under it opens the next section, so no text is lost.
    """
    lines = markdown.replace("\r\n", "\n").split("\n")
    found: list[tuple[list[str], str | None]] = []
    path: dict[int, str] = {}
    start = body = 0
    for first, after, level, title in _headings(lines):
        if any(line.strip() for line in lines[body:first]):
            found.append((lines[start:first], _place(path)))
            start = first
        path = {above: name for above, name in path.items() if above < level} | {level: title}
        body = after
    found.append((lines[start:], _place(path)))
    return [Passage(text, place=at) for part, at in found if (text := "\n".join(part).strip())]


def html_to_markdown(html: str) -> str:
    """The visible text of a page or fragment, with its headings, lists, links and tables."""
    from html_to_markdown import ConversionError, ConversionOptions, PreprocessingOptions, convert

    if html.count("<") > MAX_HTML_TAGS:
        raise UnreadableError(f"It is oversized: the limit is {MAX_HTML_TAGS:,} tags. Split it up.")
    options = ConversionOptions(
        extract_metadata=False,
        compact_tables=True,
        skip_images=True,
        sup_symbol="^",  # Or ten to the sixth would read as 106.
        # Outlook and Word wrap their HTML in mid-sentence, which a browser does not show.
        strip_newlines=bool(_BLOCK_TAG.search(html)) and not _KEEPS_LINE_ENDS.search(html),
        max_depth=MAX_HTML_DEPTH,
        # Preprocessing guesses at page furniture, and would drop forms and some headers with it.
        preprocessing=PreprocessingOptions(enabled=False),
    )
    try:
        result = convert(spell_out(html), options)
    except ConversionError:
        raise UnreadableError("It is not readable HTML. Save it again as a web page.") from None
    if any("depth" in str(warning.kind).lower() for warning in result.warnings):
        raise UnreadableError(f"Its HTML is nested more than {MAX_HTML_DEPTH} levels deep.")
    return (result.content or "").strip()


def without_data_urls(text: str) -> tuple[str, int]:
    """The text with a mark for each file that was embedded in it, and how many there were."""
    return _DATA_URL.subn("[binary data]", text)


def _headings(lines: list[str]) -> Iterator[tuple[int, int, int, str]]:
    """Each heading outside code: its first line, the line after it, its level and its title."""
    fence = ""
    for number, line in enumerate(lines):
        if fence:
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
        elif opened := _FENCE.match(line):
            fence = opened[1]
        elif hashed := _HASHED.match(line):
            title = hashed[2].rstrip()
            unclosed = title.rstrip("#")
            yield number, number + 1, len(hashed[1]), unclosed if unclosed[-1:] == " " else title
        elif _is_underlined(lines, number):
            yield number, number + 2, 1 if lines[number + 1][0] == "=" else 2, line


def _is_underlined(lines: list[str], number: int) -> bool:
    return (
        lines[number][:1].isalnum()
        and number + 1 < len(lines)
        and _UNDERLINE.fullmatch(lines[number + 1]) is not None
        and (number == 0 or not lines[number - 1].strip())
    )


def _place(path: dict[int, str]) -> str | None:
    return " > ".join(map(_label, path.values())) or None


def _label(title: str) -> str:
    if len(title) > _HEADING_CHARS:
        # Cut between words only: redaction would not recognise half of a secret.
        title = title[:_HEADING_CHARS].rpartition(" ")[0] + "…"
    return title.strip("* \t")
