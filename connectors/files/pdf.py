"""PDF files: the text layer where there is one, and OCR where there is not."""

import threading
from collections import Counter
from dataclasses import replace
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
    """A passage per page, with what was typed into its form fields or written on it."""
    from pypdfium2 import raw

    from connectors.files.pdf_page import Page

    with _PDFIUM, _open(data) as document:
        if len(document) > MAX_PAGES:
            raise oversized(f"{MAX_PAGES:,} pages")
        omitted["embedded_objects"] += document.count_attachments()
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            omitted["dynamic_forms"] += 1
        elif document.get_formtype():
            document.init_forms()
        passages, additions, scanned = [], [], []
        for index in range(len(document)):
            page = document[index]
            content = Page(page, document.formenv, omitted)
            passages.append(Passage(content.text(), place=f"page {index + 1}"))
            additions.append(content.additions)
            if _is_scanned(page, passages[-1].text):
                scanned.append(index)
            else:
                omitted["images"] += sum(1 for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
            page.close()
        if scans.ocr_installed():
            scans.check_page_count(len(scanned))
            for index in scanned:
                passages[index] = _scan(document[index], passages[index])
        else:
            omitted[scans.UNREAD_SCANS] += len(scanned)
    return [
        replace(passage, text=f"{passage.text}\n\n{added}".strip())
        for passage, added in zip(passages, additions, strict=True)
    ]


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
    picture = page.render(scale=scans.LONGEST_SIDE / max(page.get_size()), may_draw_forms=False)
    read = scans.scan(picture.to_pil(), layer.place)
    picture.close()
    page.close()
    return read if len(read.text) >= 2 * len(layer.text) else layer
