"""PowerPoint decks, a passage per slide."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from secrets import token_hex
from typing import TYPE_CHECKING, Any

from connectors.archive import MB
from connectors.files.office.blocks import MarkdownWriter, convert
from connectors.files.office.number_formats import format_charts
from connectors.files.office.package import Package, attribute, paragraphs
from connectors.files.tables import table_passages
from connectors.notation import comment, subscript, superscript
from policies.evidence import Passage

if TYPE_CHECKING:
    from anydoc import Block

MAX_XML_BYTES = 64 * MB

_SHAPE = (
    '<sp xmlns="{slides}" xmlns:a="{drawing}"><nvSpPr><cNvPr id="0" name=""/><cNvSpPr/>'
    '<nvPr><ph type="title"/></nvPr></nvSpPr><spPr/>'
    "<txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></txBody></sp>"
)
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"


def read_slides(data: bytes, omitted: Counter[str]) -> Iterator[Passage]:
    """Each slide that is shown, with its tables, charts, speaker's notes and comments."""
    package = Package(data, MAX_XML_BYTES)
    package.count_embedded(omitted)
    format_charts(package)
    main = package.main_part()
    names = {at: name for at, (_, name) in enumerate(package.listed(main, "sldId"), 1)}
    # The converter does not say where a slide begins, so each one is given a mark as its title.
    mark = token_hex(8)
    hidden = set()
    for number, name in names.items():
        slide = package.parse(name)
        if slide.get("show") in ("0", "false"):
            hidden.add(number)
        _amend(slide, f"{mark}{number}")
        package.amend(name, slide)
    omitted["hidden_slides"] += len(hidden)
    document = convert(package.saved(), "pptx")
    writer = MarkdownWriter(document, omitted)
    texts: dict[int, list[str]] = defaultdict(list)
    number = 1
    for block in document.blocks:
        words = "".join(inline.text or "" for inline in block.content or ())
        if marked := re.search(rf"{mark}(\d+)", words):
            number = int(marked[1])
        elif number not in hidden:
            texts[number].append(_text(block, writer))
    authors = _authors(package, main)
    for number, name in names.items():
        if number not in hidden:
            parts = filter(None, [*texts[number], *_comments(package, name, authors)])
            yield Passage("\n\n".join(parts), place=f"slide {number}")


def _amend(slide: Any, mark: str) -> None:
    from lxml import etree

    for run in slide.iterfind(".//{*}r"):
        style, text = run.find("{*}rPr"), run.find("{*}t")
        baseline = "0" if style is None else style.get("baseline", "0")
        if text is not None and not baseline.startswith("0"):
            text.text = (subscript if baseline.startswith("-") else superscript)(text.text)
    shapes = slide.find(".//{*}spTree")
    namespaces = {"slides": etree.QName(shapes).namespace, "drawing": _DRAWING}
    shapes.insert(0, etree.fromstring(_SHAPE.format(text=mark, **namespaces)))


def _text(block: "Block", writer: MarkdownWriter) -> str:
    if block.table:
        return "\n".join(rows.text for rows in table_passages(writer.rows(block.table)))
    if block.blocks:
        return f"Notes: {writer.blocks(block.blocks)}"
    return writer.inlines(block.content).strip() if block.content else writer.block(block)


def _authors(package: Package, main: str) -> dict[str, str]:
    lists = map(package.parse, package.linked(main, "commentAuthors", "authors"))
    return {author.get("id"): author.get("name") for each in lists for author in each}


def _comments(package: Package, slide: str, authors: dict[str, str]) -> Iterator[str]:
    for name in package.linked(slide, "comments"):
        for each in package.parse(name).iter("{*}cm", "{*}reply"):
            body = each.find("{*}txBody")
            text = each.findtext("{*}text", "") if body is None else " ".join(paragraphs(body))
            yield comment(authors.get(attribute(each, "authorId") or ""), text)
