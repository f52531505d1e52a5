"""Word, OpenDocument and RTF documents, by heading and with tracked changes accepted.

The converter resolves styles, numbering and text boxes. What it would drop or run together, such
as a comment or the 6 of 10^6, is first written into the document as ordinary text.
"""

import re
from collections import Counter

from connectors.archive import MB
from connectors.files.office import opendocument, rtf
from connectors.files.office.blocks import MarkdownWriter, convert
from connectors.files.office.number_formats import format_charts
from connectors.files.office.package import Package, attribute, paragraphs
from connectors.files.office.word import (
    amend_numbering,
    amend_part,
    hiding_styles,
    with_padded_numbers,
)
from connectors.files.text import markdown_passages
from connectors.notation import comment
from policies.errors import UnreadableError
from policies.evidence import Passage

MAX_XML_BYTES = 20 * MB

_MARGINS = "page header and footer"
_PAGE_NUMBERS = re.compile(r"\W*(?:\d{1,4}(?:\W+\d{1,4})?\W*)?")


def read_word(data: bytes, omitted: Counter[str]) -> list[Passage]:
    """A .docx file."""
    if data.startswith(b"{\\rtf"):
        return read_rtf(data, omitted)
    package = Package(data, MAX_XML_BYTES)
    package.count_embedded(omitted)
    format_charts(package)
    main = package.main_part()
    remarks = {
        attribute(each, "id"): comment(attribute(each, "author"), " ".join(paragraphs(each)))
        for name in package.linked(main, "comments")
        for each in package.parse(name)
    }
    styles = {name: package.parse(name) for name in package.linked(main, "styles")}
    hiding = {id for root in styles.values() for id in hiding_styles(root)}
    names = (main, *package.linked(main, "footnotes", "endnotes", "header", "footer"))
    parts = {name: package.parse(name) for name in names}
    for root in parts.values():
        amend_part(root, remarks, hiding, omitted)
    parts |= styles
    for name in package.linked(main, "numbering")[:1]:
        parts[name] = package.parse(name)
        amend_numbering(parts[name], list(parts.values()))
    while parts:  # Each is freed before the converter makes its own copy.
        package.amend(*parts.popitem())
    margins = map(package.parse, package.linked(main, "header", "footer"))
    body = MarkdownWriter(convert(package.saved(), "docx"), omitted).document()
    lines = [line for part in margins for line in paragraphs(part)]
    return _passages(with_padded_numbers(body), lines)


def read_odt(data: bytes, omitted: Counter[str]) -> list[Passage]:
    """An OpenDocument text."""
    package = Package(data, MAX_XML_BYTES)
    manifest = "META-INF/manifest.xml"
    if manifest in package.names and b"encryption-data" in package.read(manifest):
        raise UnreadableError("It is encrypted. Save a copy without the password.")
    root = package.parse("content.xml")
    shared = [package.parse("styles.xml")] if "styles.xml" in package.names else []
    opendocument.amend_text(root, opendocument.Styles(*shared, root), omitted)
    package.amend("content.xml", root)
    styles, margins = opendocument.Styles(*shared), list[str]()
    for margin in (each for part in shared for each in part.iterfind(".//{*}master-page/*")):
        if attribute(margin, "display") != "false":
            opendocument.amend_text(margin, styles, omitted)
            margins += opendocument.lines(margin, styles)
    return _passages(MarkdownWriter(convert(package.saved(), "odt"), omitted).document(), margins)


def read_rtf(data: bytes, omitted: Counter[str]) -> list[Passage]:
    """An RTF file. A tracked deletion in it reads as struck out."""
    return markdown_passages(rtf_to_markdown(data, omitted))


def rtf_to_markdown(data: bytes, omitted: Counter[str]) -> str:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise UnreadableError("It is corrupt, or not an RTF file. Open it and save it again.")
    return MarkdownWriter(convert(rtf.amended(data.lstrip(), omitted)), omitted).document()


def _passages(body: str, margins: list[str]) -> list[Passage]:
    lines = dict.fromkeys(line for line in margins if not _PAGE_NUMBERS.fullmatch(line))
    return [*markdown_passages(body), Passage("\n".join(lines), place=_MARGINS)]
