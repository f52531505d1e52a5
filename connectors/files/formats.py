"""Which reader a file goes to, by the end of its name."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import PurePath

from connectors.archive import MB
from connectors.files import meetings, office, pdf, scans, tables, text
from policies.errors import UnreadableError
from policies.evidence import Form, Passage, Source

MAX_FILE_BYTES = 200 * MB
MAX_CHARACTERS = 50_000_000

Format = Callable[[bytes, Counter[str]], Iterable[Passage]]
"""Reads a file's bytes, counting what it leaves out."""

_MEETINGS: dict[str, Format] = {".vtt": meetings.read_webvtt, ".srt": meetings.read_srt}
_FORMATS: dict[str, Format] = {
    **dict.fromkeys((".md", ".markdown"), text.read_markdown),
    **dict.fromkeys((".txt", ".text"), text.read_plain),
    **dict.fromkeys((".html", ".htm"), text.read_html),
    **dict.fromkeys((".csv", ".tsv"), tables.read_csv),
    **dict.fromkeys((".xlsx", ".xlsm"), office.read_workbook),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp"), scans.read_image),
    ".docx": office.read_document,
    ".pptx": office.read_slides,
    ".pdf": pdf.read_pdf,
    **_MEETINGS,
}


def is_supported(name: str) -> bool:
    """Whether `read_file` knows the format of a file with this name."""
    return PurePath(name).suffix.lower() in _FORMATS


def check_size(size: int) -> None:
    """Raise `UnreadableError` for a file of too many bytes, before it is fetched."""
    if size > MAX_FILE_BYTES:
        raise text.oversized(f"{MAX_FILE_BYTES // MB} MB")


def read_file(
    name: str, data: bytes, *, ref: str, url: str | None = None, at: datetime | None = None
) -> Source:
    """One file as a source titled `name`, with its passages dated `at`.

    Raises `UnreadableError` if it is encrypted, corrupt, oversized or of an unknown format.
    """
    suffix = PurePath(name).suffix.lower()
    if suffix not in _FORMATS:
        raise UnreadableError("Its format is not supported. Save it as PDF, DOCX, XLSX or text.")
    check_size(len(data))
    omitted: Counter[str] = Counter()
    passages = [replace(passage, at=at) for passage in _read(suffix, data, omitted)]
    form = Form.MEETING if suffix in _MEETINGS else Form.DOCUMENT
    return Source(ref, name, form, passages, url=url, omitted=dict(+omitted))


def _read(suffix: str, data: bytes, omitted: Counter[str]) -> Iterable[Passage]:
    characters = 0
    try:
        for passage in _FORMATS[suffix](data, omitted):
            characters += len(passage.text)
            if characters > MAX_CHARACTERS:
                raise text.oversized(f"{MAX_CHARACTERS:,} characters of text")
            if passage.text.strip():
                yield passage
            elif passage.scan is not None:
                omitted["scans_without_text"] += 1
    except UnreadableError:
        raise
    except Exception as error:
        # Parsers raise all manner of errors for a damaged file, and some quote its text.
        raise UnreadableError(
            f"It is corrupt, or not really a {suffix} file ({type(error).__name__}). "
            "Open it and save it again."
        ) from None
