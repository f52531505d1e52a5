"""Word, PowerPoint and Excel files."""

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime, time
from typing import Any
from zipfile import ZipFile

from connectors.archive import MB, open_zip
from connectors.files.tables import table_passages
from connectors.files.text import markdown_passages, oversized
from connectors.markup import html_to_markdown
from policies.errors import UnreadableError
from policies.evidence import Passage

MAX_UNPACKED_BYTES = 400 * MB
MAX_DOCUMENT_XML_BYTES = 20 * MB
MAX_SLIDES_XML_BYTES = 64 * MB
MAX_WORKBOOK_XML_BYTES = 200 * MB
"""A workbook is read as a stream, so it may be larger than a document, which is held whole."""
MAX_CELLS = 20_000_000

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_LITERALS = re.compile(r'"[^"]*"|\\.')
_CURRENCY = re.compile(r'(?<=\[\$)[^-\]]+|[€£¥₹]|(?<!\[)\$|\b(?:[A-Z]{3}|kr|zł|Kč)(?=[. ]*")')
"""As "[$€-407]", with its locale; as a sign; or as a name in quotes. "[$-407]" is no currency."""


def read_document(data: bytes, omitted: Counter[str]) -> list[Passage]:
    """A Word file by heading, with its tables and footnotes, and tracked changes accepted."""
    import mammoth

    def count_image(_image: object) -> list[object]:
        omitted["images"] += 1
        return []

    _open(data, MAX_DOCUMENT_XML_BYTES).close()
    html = mammoth.convert_to_html(
        io.BytesIO(data),
        convert_image=count_image,
        style_map="p[style-name='Title'] => h1:fresh",
        include_embedded_style_map=False,
    ).value
    return markdown_passages(html_to_markdown(html))


def read_slides(data: bytes, omitted: Counter[str]) -> Iterator[Passage]:
    """A passage per slide that is shown, with its tables and the speaker's notes."""
    from pptx import Presentation

    _open(data, MAX_SLIDES_XML_BYTES).close()
    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            omitted["hidden_slides"] += 1
            continue
        parts = list(_shape_texts(slide.shapes, omitted))
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes and notes.text.strip():
            parts.append(f"Notes: {notes.text}")
        # PowerPoint's soft line break is a vertical tab.
        text = "\n\n".join(part for part in parts if part.strip()).replace("\v", "\n")
        yield Passage(text, place=f"slide {number}")


def read_workbook(data: bytes, omitted: Counter[str]) -> list[Passage]:
    """The rows of each visible sheet, with formulas as their last saved results."""
    from openpyxl import load_workbook

    with _open(data, MAX_WORKBOOK_XML_BYTES) as packed:
        for name in packed.namelist():
            if name.startswith("xl/worksheets/sheet"):
                omitted["uncalculated_formulas"] += len(_UNCALCULATED.findall(packed.read(name)))
    passages: list[Passage] = []
    # openpyxl warns of every feature that it could not write back, and quotes cells.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as workbook,
    ):
        for sheet in workbook.worksheets:
            if sheet.sheet_state == "visible":
                passages += table_passages(_rows(sheet), sheet.title)
            else:
                omitted["hidden_sheets"] += 1
    return passages


def _open(data: bytes, max_xml_bytes: int) -> ZipFile:
    if data.startswith(_COMPOUND_FILE):
        raise UnreadableError(
            "It is encrypted, or in the format of Office 2003. "
            "Save a copy in the current format, without a password."
        )
    if not data.startswith(b"PK"):
        raise UnreadableError("It is corrupt, or not an Office file. Open it and save it again.")
    packed = open_zip(io.BytesIO(data), MAX_UNPACKED_BYTES)
    parts = (part for part in packed.infolist() if part.filename.endswith((".xml", ".rels")))
    if sum(part.file_size for part in parts) > max_xml_bytes:
        raise oversized(f"{max_xml_bytes // MB} MB unpacked, not counting pictures")
    return packed


def _shape_texts(shapes: Iterable[Any], omitted: Counter[str]) -> Iterator[str]:
    from pptx.shapes.group import GroupShape
    from pptx.shapes.picture import Picture

    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _shape_texts(shape.shapes, omitted)
        elif isinstance(shape, Picture):
            omitted["images"] += 1
        elif shape.has_text_frame:
            yield shape.text_frame.text
        elif getattr(shape, "has_table", False):
            rows = ([cell.text for cell in row.cells] for row in shape.table.rows)
            yield from (passage.text for passage in table_passages(rows))
        elif getattr(shape, "has_chart", False):
            omitted["charts"] += 1


def _rows(sheet: Any) -> Iterator[list[str]]:
    # Some programs declare a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    cells = 0
    for row in sheet.iter_rows():
        cells += len(row) + 1
        if cells > MAX_CELLS:
            raise oversized(f"{MAX_CELLS:,} cells in a sheet")
        yield ["" if cell.value is None else _shown(cell.value, cell.number_format) for cell in row]


def _shown(value: object, number_format: str) -> str:
    """A value with as much of its format as changes its meaning: percent, currency and zeros."""
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if "%" in _LITERALS.sub("", number_format):
        return f"{value * 100:.15g}%"
    if set(number_format) == {"0"}:
        return f"{value:0{len(number_format)}.15g}"
    number = str(value) if isinstance(value, int) else f"{value:.15g}"
    if not (currency := _CURRENCY.search(number_format)):
        return number
    return f"{number} {currency[0]}" if currency[0][-1].isalpha() else f"{currency[0]}{number}"
