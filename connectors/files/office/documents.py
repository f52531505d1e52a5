"""Word, OpenDocument and RTF documents, by heading and with tracked changes accepted.

The converter resolves styles, numbering and text boxes. What it would drop or run together, such
as a comment or the 6 of 10^6, is first written into the document as ordinary text.
"""

import re
from collections import Counter
from typing import Any

from connectors.archive import MB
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
from connectors.notation import comment, superscript
from policies.errors import UnreadableError
from policies.evidence import Passage

MAX_XML_BYTES = 20 * MB

_MARGINS = "page header and footer"
_PAGE_NUMBERS = re.compile(r"\W*(?:\d{1,4}(?:\W+\d{1,4})?\W*)?")
_RTF_HIDDEN = re.compile(
    rb"(?<!\\)\{(?:\s*\\[a-z]++-?\d*+){0,30}?\s*\\v(?![a-z0])(?:[^{}\\]|\\(?!v0|plain).)*+\}"
)
_RTF_AMENDMENTS = (
    (re.compile(rb"(?<!\\)\\deleted(?![a-z])"), rb"\\strike"),
    (re.compile(rb"\{\\(?:header|footer)[lrf]?(?![a-z]) ?"), rb"{"),
    (re.compile(rb"(?<!\\)\\super(?![a-z])(?:\s*+\\[a-z]++-?\d*+){0,20}+\s*+(?=\d)"), rb"\g<0>^"),
)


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
    _amend_odt(root, omitted)
    package.amend("content.xml", root)
    styles = package.parse("styles.xml") if "styles.xml" in package.names else root
    margins = ["".join(line.itertext()) for line in styles.iterfind(".//{*}master-page//{*}p")]
    return _passages(MarkdownWriter(convert(package.saved(), "odt"), omitted).document(), margins)


def read_rtf(data: bytes, omitted: Counter[str]) -> list[Passage]:
    """An RTF file. A tracked deletion in it reads as struck out."""
    return markdown_passages(rtf_to_markdown(data, omitted))


def rtf_to_markdown(data: bytes, omitted: Counter[str]) -> str:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise UnreadableError("It is corrupt, or not an RTF file. Open it and save it again.")
    omitted["comments"] += data.count(b"\\annotation")
    omitted["embedded_objects"] += data.count(b"\\objdata")
    data, hidden = _RTF_HIDDEN.subn(b"", data)
    omitted["hidden_text"] += hidden
    for pattern, amended in _RTF_AMENDMENTS:
        data = pattern.sub(amended, data)
    return MarkdownWriter(convert(data.lstrip()), omitted).document()


def _passages(body: str, margins: list[str]) -> list[Passage]:
    lines = dict.fromkeys(line for line in margins if not _PAGE_NUMBERS.fullmatch(line))
    return [*markdown_passages(body), Passage("\n".join(lines), place=_MARGINS)]


def _amend_odt(root: Any, omitted: Counter[str]) -> None:
    hiding = {
        attribute(setting.getparent(), "name")
        for setting in root.iter("{*}text-properties")
        if attribute(setting, "display") == "none"
    }
    for part in list(root.iter("{*}span", "{*}p", "{*}section")):
        if attribute(part, "style-name") in hiding or attribute(part, "display") == "none":
            omitted["hidden_text"] += 1
            part.clear(keep_tail=True)
    raised = {
        attribute(setting.getparent(), "name")
        for setting in root.iter("{*}text-properties")
        if re.match(r"super|[1-9]", attribute(setting, "text-position") or "")
    }
    for span in root.iter("{*}span"):
        if attribute(span, "style-name") in raised:
            span.text = superscript(span.text)
    span_tag = f"{{{root.nsmap['text']}}}span"
    for remark in list(root.iter("{*}annotation")):
        words = " ".join("".join(line.itertext()) for line in remark.iter("{*}p"))
        text = comment(remark.findtext("{*}creator"), words)
        remark.clear(keep_tail=True)
        remark.tag, remark.text = span_tag, f" {text} "
    for line in root.iterfind(".//{*}custom-shape/{*}p"):
        line.text, line.tail = f" {line.text or ''}", " "
    omitted["embedded_objects"] += len(root.findall(".//{*}object"))
