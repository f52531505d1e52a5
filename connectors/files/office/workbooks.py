"""Excel workbooks: the rows of each visible sheet, with formulas as their last saved results."""

import html
import io
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import product
from typing import Any

from connectors.archive import MB
from connectors.files.office.number_formats import shown
from connectors.files.office.package import Package, paragraphs
from connectors.files.tables import table_passages
from connectors.files.text import oversized
from connectors.notation import MAX_REPEATED_CHARS, comment, struck, subscript, superscript
from policies.evidence import Passage

MAX_XML_BYTES = 200 * MB
"""A workbook is read as a stream, so it may be larger than a document, which is held whole."""
MAX_CELLS = 20_000_000

Area = tuple[int, int, int, int]
"""The left, top, right and bottom of a merged cell, counted from 1."""

_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
_PRINT_MARGIN = re.compile(rb"<(?:\w+:)?(?:odd|even|first)(?:Header|Footer)(?: [^<>]*)?(?<!/)>[^<]")
_LINK = re.compile(rb"<(?:\w+:)?hyperlink [^<>]*>")
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_RUN_TEXT = rb"(?:<[^<>]*>){0,20}?</rPr>\s*<t(?: [^<>]*)?>)([^<]+)"
_RUN_MARKS = (
    (re.compile(rb'(<vertAlign val="superscript" ?/>' + _RUN_TEXT), superscript),
    (re.compile(rb'(<vertAlign val="subscript" ?/>' + _RUN_TEXT), subscript),
    (re.compile(rb'(<strike(?: val="(?:1|true)")? ?/>' + _RUN_TEXT), struck),
)


def read_workbook(data: bytes, omitted: Counter[str]) -> list[Passage]:
    """Groups of rows, and each sheet's comments, links and text boxes."""
    from openpyxl import load_workbook

    package = Package(data, MAX_XML_BYTES)
    package.count_embedded(omitted)
    main = package.main_part()
    parts = {sheet.get("name"): part for sheet, part in package.listed(main, "sheet")}
    if _mark_runs(package, [*parts.values(), *package.linked(main, "sharedStrings")]):
        data = package.saved()
    for styles in map(package.parse, package.linked(main, "styles")):
        omitted["conditional_strikes"] += len(styles.findall(".//{*}dxf/{*}font/{*}strike"))
    passages: list[Passage] = []
    # openpyxl warns of every feature that it could not write back, and quotes cells.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as workbook,
    ):
        omitted["charts"] += len(workbook.chartsheets)
        for sheet in workbook.worksheets:
            if sheet.sheet_state != "visible":
                omitted["hidden_sheets"] += 1
                continue
            part = parts[sheet.title]
            merged = _survey(package.read(part), omitted)
            passages += table_passages(_unmerged(_rows(sheet), merged), sheet.title)
            remarks = "\n".join(_remarks(package, part, omitted))
            passages.append(Passage(remarks, place=f"{sheet.title}, notes"))
    return passages


def _mark_runs(package: Package, names: list[str]) -> bool:
    """Write in the strikes and powers in part of a cell, which openpyxl's stream leaves out."""
    found = False
    for name, (pattern, mark) in product(names, _RUN_MARKS):
        marked, count = pattern.subn(partial(_marked, mark), package.read(name))
        if count:
            package.amend(name, marked)
            found = True
    return found


def _marked(mark: Callable[[str], str | None], run: re.Match[bytes]) -> bytes:
    return run[1] + html.escape(mark(html.unescape(run[2].decode())) or "").encode()


def _survey(sheet: bytes, omitted: Counter[str]) -> list[Area]:
    """Count what is not read of a sheet, and return its merged cells."""
    from openpyxl.utils import range_boundaries

    omitted["uncalculated_formulas"] += len(_UNCALCULATED.findall(sheet))
    omitted["print_headers"] += len(_PRINT_MARGIN.findall(sheet))
    areas: list[Any] = [range_boundaries(area.decode()) for area in _MERGED.findall(sheet)]
    return areas


def _rows(sheet: Any) -> Iterator[list[str]]:
    # Some programs declare a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    for row in sheet.iter_rows():
        yield ["" if cell.value is None else _text(cell) for cell in row]


def _unmerged(rows: Iterator[list[str]], merged: list[Area]) -> Iterator[list[str]]:
    """The rows with each merged cell repeated in the places that it covers."""
    starting = defaultdict(list)
    for area in merged:
        starting[area[1]].append(area)
    covering: list[tuple[Area, str]] = []
    cells = 0
    for number, row in enumerate(rows, 1):
        covering = [(area, text) for area, text in covering if area[3] >= number]
        filled = sum(map(bool, row))
        for area in starting.pop(number, ()):
            text = row[area[0] - 1] if area[0] <= len(row) else ""
            is_caption = filled == 1 and not covering and area[3] == number
            if text and not is_caption and len(text) <= MAX_REPEATED_CHARS:
                covering.append((area, text))
        for (left, _, right, _), text in covering if filled else ():
            row += [""] * (right - len(row))
            row[left - 1 : right] = [text] * (right - left + 1)
            cells += right - left + 1
        cells += len(row) + 1
        if cells > MAX_CELLS:
            raise oversized(f"{MAX_CELLS:,} cells in a sheet")
        yield row


def _remarks(package: Package, sheet: str, omitted: Counter[str]) -> Iterator[str]:
    for part in map(package.parse, package.linked(sheet, "comments")):
        for each in part.iter("{*}comment"):
            text = "".join(run.text or "" for run in each.iter("{*}t"))
            yield f"{each.get('ref')} {comment(None, ' '.join(text.split()))}"
    addresses = package.addresses(sheet)
    for tag in _LINK.findall(package.read(sheet)) if addresses else ():
        link = dict(_ATTRIBUTE.findall(tag.decode()))
        if address := addresses.get(link.get("id", "")):
            yield f"{link.get('ref')} links to {address}"
    for drawing in map(package.parse, package.linked(sheet, "drawing")):
        omitted["images"] += len(drawing.findall(".//{*}pic"))
        omitted["charts"] += len(drawing.findall(".//{*}graphicFrame"))
        yield from paragraphs(drawing)


def _text(cell: Any) -> str:
    text = shown(cell.value, cell.number_format)
    # A cell with struck words has the font of its first word, which says nothing of the others.
    return struck(text) if cell.font.strike and "~~" not in text else text
