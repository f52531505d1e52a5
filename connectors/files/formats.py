"""Which reader a file goes to, by the end of its name."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import PurePath
from unicodedata import normalize

from connectors.archive import MB
from connectors.files import mail, meetings, office, pdf, scans, tables, text
from policies.errors import UnreadableError
from policies.evidence import Form, Passage, Source

VERSION = 6
"""Raise it when a format is read differently: every file is then read again, once."""
MAX_FILE_BYTES = 200 * MB
MAX_CHARACTERS = 50_000_000
MAX_ATTACHED_MAILS = 5
"""How deep mails may be attached to each other."""

Format = Callable[[bytes, Counter[str]], Iterable[Passage]]
"""Reads a file's bytes, counting what it leaves out."""

_MEETINGS = (".vtt", ".srt")
_MAILS = {".eml": mail.parse_eml, ".msg": mail.parse_msg}
_FORMATS: dict[str, Format] = {
    **dict.fromkeys((".md", ".markdown"), text.read_markdown),
    **dict.fromkeys((".txt", ".text"), text.read_plain),
    **dict.fromkeys((".html", ".htm"), text.read_html),
    **dict.fromkeys((".csv", ".tsv"), tables.read_csv),
    **dict.fromkeys((".xlsx", ".xlsm"), office.read_workbook),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp"), scans.read_image),
    **dict.fromkeys(_MEETINGS, meetings.read_captions),
    ".docx": office.read_word,
    ".odt": office.read_odt,
    ".rtf": office.read_rtf,
    ".pptx": office.read_slides,
    ".pdf": pdf.read_pdf,
}


def is_supported(name: str) -> bool:
    """Whether `read_file` knows the format of a file with this name."""
    return _suffix(name) in _FORMATS or is_mail(name)


def is_mail(name: str) -> bool:
    return _suffix(name) in _MAILS


def check_size(size: int) -> None:
    """Raise `UnreadableError` for a file of too many bytes, before it is fetched."""
    if size > MAX_FILE_BYTES:
        raise text.oversized(f"{MAX_FILE_BYTES // MB} MB")


def read_file(
    name: str,
    data: bytes,
    *,
    ref: str,
    url: str | None = None,
    at: datetime | None = None,
    repeated: Collection[int] = (),
) -> Source:
    """One file as a source titled `name`, with its passages dated `at` unless it is a mail.

    `repeated` lists the turns of a mail that are stored from other mails, and so left out.
    Raises `UnreadableError` if it is encrypted, corrupt, oversized or of an unknown format.
    """
    if not is_supported(name):
        raise UnreadableError("Its format is not supported. Save it as PDF, DOCX, XLSX or text.")
    check_size(len(data))
    omitted: Counter[str] = Counter()
    passages, characters = [], 0
    with _reporting_damage(name):
        for passage in _read(name, data, at, omitted, repeated):
            characters += len(passage.text)
            if characters > MAX_CHARACTERS:
                raise text.oversized(f"{MAX_CHARACTERS:,} characters of text")
            if passage.text.strip():
                passages.append(replace(passage, text=normalize("NFC", passage.text)))
            elif passage.scan is not None:
                omitted["scans_without_text"] += 1
    form = Form.MEETING if _suffix(name) in _MEETINGS else Form.DOCUMENT
    return Source(ref, name, form, passages, url=url, omitted=dict(+omitted))


def mail_turns(name: str, data: bytes) -> list[Passage]:
    """A mail's own words and those it quotes, without attachments. Raises `UnreadableError`."""
    with _reporting_damage(name):
        return mail.turns_of(_MAILS[_suffix(name)](data))


def _read(
    name: str,
    content: bytes | mail.Mail,
    at: datetime | None,
    omitted: Counter[str],
    repeated: Collection[int] = (),
    depth: int = 0,
) -> Iterator[Passage]:
    if isinstance(content, bytes) and not is_mail(name):
        passages = _FORMATS[_suffix(name)](content, omitted)
        yield from (replace(passage, at=at) for passage in passages)
        return
    message = _MAILS[_suffix(name)](content) if isinstance(content, bytes) else content
    message = replace(message, sent=message.sent or at)
    omitted["repeated_quotes"] += len(repeated)
    yield from (turn for index, turn in enumerate(mail.turns_of(message)) if index not in repeated)
    for file in message.attachments:
        if file.is_decoration:
            omitted["images"] += 1
        elif not is_supported(file.name) or depth >= MAX_ATTACHED_MAILS:
            omitted["binary_attachments"] += 1
        else:
            try:
                with _reporting_damage(file.name):
                    inner = file.mail() if file.mail else file.data
                    read = list(_read(file.name, inner, message.sent, omitted, (), depth + 1))
            except UnreadableError:
                omitted["unreadable_attachments"] += 1
                continue
            for passage in read:
                yield replace(passage, place=", ".join(filter(None, (file.name, passage.place))))


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except UnreadableError:
        raise
    except Exception as error:
        # Parsers raise all manner of errors for a damaged file, and some quote its text.
        raise UnreadableError(
            f"It is corrupt, or not really a {_suffix(name)} file ({type(error).__name__}). "
            "Open it and save it again."
        ) from None


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()
