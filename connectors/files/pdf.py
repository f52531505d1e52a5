"""PDF files: the text layer where there is one, and OCR where there is not."""

import threading
from collections import Counter
from typing import Any

from connectors.files import scans
from connectors.files.text import oversized
from policies.errors import UnreadableError
from policies.evidence import Passage

MAX_PAGES = 10_000
_STAMP_CHARS = 60
"""A scanner's stamp or a page number is no text layer."""
_PDFIUM = threading.Lock()
"""PDFium is not thread-safe, even across documents."""


def read_pdf(data: bytes, omitted: Counter[str]) -> list[Passage]:
    """A passage per page."""
    with _PDFIUM, _open(data) as document:
        if len(document) > MAX_PAGES:
            raise oversized(f"{MAX_PAGES:,} pages")
        passages, scanned = [], []
        for index in range(len(document)):
            page = document[index]
            text = page.get_textpage().get_text_bounded().replace("\r\n", "\n").strip()
            # PDFium marks a hyphen that ended a line with U+0002.
            passages.append(Passage(text.replace("\x02", "-"), place=f"page {index + 1}"))
            if _is_scanned(page, text):
                scanned.append(index)
            page.close()
        if not scans.ocr_installed():
            omitted[scans.UNREAD_SCANS] += len(scanned)
            return passages
        scans.check_page_count(len(scanned))
        for index in scanned:
            passages[index] = _scan(document[index], passages[index])
        return passages


def _open(data: bytes) -> Any:
    import pypdfium2 as pdfium

    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UnreadableError("It is encrypted. Save a copy without the password.") from None
        raise


def _is_scanned(page: Any, text: str) -> bool:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    if not text:
        return any(page.get_objects())
    return len(text) <= _STAMP_CHARS and any(page.get_objects([FPDF_PAGEOBJ_IMAGE]))


def _scan(page: Any, layer: Passage) -> Passage:
    """The page by OCR, unless that finds little more than its text layer holds."""
    picture = page.render(scale=scans.LONGEST_SIDE / max(page.get_size()))
    read = scans.scan(picture.to_pil(), layer.place)
    picture.close()
    page.close()
    return read if len(read.text) >= 2 * len(layer.text) else layer
