"""A mail's sender, date, words and attachments, from either format."""

import codecs
import email
import email.policy
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any

from connectors.decoding import decode
from connectors.files.office.documents import rtf_to_markdown
from connectors.markup import html_to_markdown
from policies.errors import UnreadableError

MAX_HEADER_CHARS = 10_000
"""For a header that is read. The parser's time grows with the square of its length."""

_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_SIGNATURES = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature")
_SHORT_FILE_NAME = 0x3704
_INNER_MESSAGE = "__substg1.0_3701000D"
_PROPERTIES = "__properties_version1.0"
_SEALED = "It is encrypted or sealed with a signature. Save it from your mail program as PDF."


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    data: bytes
    is_decoration: bool = False
    """A picture set into the text, which is nearly always a logo."""
    mail: Callable[[], "Mail"] | None = None
    """Reads a mail that Outlook keeps as a part of this one, and not as the bytes of a file."""


@dataclass(frozen=True, slots=True)
class Mail:
    subject: str
    sender: str | None
    sent: datetime | None
    body: str
    """As Markdown or plain text, with quoted history still in it."""
    attachments: list[Attachment]


class _Policy(email.policy.EmailPolicy):
    """Limits a header's length, and decodes one that holds more than the ASCII that it should."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        if len(value) > MAX_HEADER_CHARS:
            raise UnreadableError(f"One of its headers is over {MAX_HEADER_CHARS:,} characters.")
        if not value.isascii():
            value = decode(value.encode(errors="surrogateescape"))
        return super().header_fetch_parse(name, value)


def parse_eml(data: bytes) -> Mail:
    """A message in the Internet's format. Its HTML is preferred, which alone shows strikes."""
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = decode(data).encode()  # It was saved again by a text editor.
    message = email.message_from_bytes(data.lstrip(), policy=_Policy(refold_source="none"))
    if not any(name in message for name in ("From", "Date", "Subject")):
        raise UnreadableError("It is corrupt, or not an e-mail. Save it again as .eml.")
    if message.get_content_type() in _ENCRYPTED:
        raise UnreadableError(_SEALED)
    texts, attachments = [], []
    for part in _parts(message):
        is_text = part.get_content_type() in ("text/plain", "text/html")
        if is_text and not part.get_filename() and not part.is_attachment():
            texts.append(_text(part))
        elif part.get_content_subtype() not in _SIGNATURES:
            attachments.append(_attachment(part))
    sent = None
    with suppress(ValueError):
        sent = parsedate_to_datetime(str(message["Date"]))
    subject = _header(message["Subject"])
    return Mail(subject, _sender(message), _in_utc(sent), "\n\n".join(texts), attachments)


def parse_msg(data: bytes) -> Mail:
    """A message as Outlook saves it."""
    from oxmsg import Message

    return _outlook_mail(Message.load(data))


def _outlook_mail(message: Any) -> Mail:
    from oxmsg.domain import constants as tags

    if message.message_class.startswith("IPM.Note.SMIME"):
        raise UnreadableError(_SEALED)
    field = message.properties
    attachments = [_outlook_attachment(each) for each in message.attachments]
    sender = field.str_prop_value(tags.PID_SENDER_NAME) or message.sender
    sent = message.sent_date or field.date_prop_value(tags.PID_MESSAGE_DELIVERY_TIME)
    body = _outlook_body(message, field.binary_prop_value(tags.PID_RTF_COMPRESSED))
    subject = message.subject.strip("\0 ")
    return Mail(subject, sender and sender.strip("\0 "), _in_utc(sent), body, attachments)


def _outlook_attachment(file: Any) -> Attachment:
    from oxmsg.domain.constants import PID_ATTACH_CONTENT_ID

    # The library has no call for a mail inside a mail, so that is taken from its storage.
    for folder in file._storage.storages:
        if folder.name == _INNER_MESSAGE and _PROPERTIES in (each.name for each in folder.streams):
            return Attachment("mail.msg", b"", mail=partial(_inner_mail, folder))
    name = file.file_name or file.properties.str_prop_value(_SHORT_FILE_NAME) or ""
    is_in_text = bool(file.properties.str_prop_value(PID_ATTACH_CONTENT_ID))
    is_picture = (file.mime_type or "").startswith("image/")
    return Attachment(name, file.file_bytes or b"", is_in_text and is_picture)


def _inner_mail(folder: Any) -> Mail:
    """It is stored as a whole file is, but its properties have a header 8 bytes shorter."""
    from oxmsg import Message

    streams = tuple(
        replace(each, bytes_=bytes(8) + each.bytes_) if each.name == _PROPERTIES else each
        for each in folder.streams
    )
    return _outlook_mail(Message(replace(folder, streams=streams)))


def _outlook_body(message: Any, packed_rtf: bytes | None) -> str:
    """Outlook keeps up to three copies. The plain one has the clearest quotes, but no strikes."""
    from compressed_rtf import decompress
    from oxmsg.domain.constants import PID_HTML

    stored = message.properties.binary_prop_value(PID_HTML)
    html = _decoded(stored, message.properties.body_encoding) if stored else message.html_body
    if html:
        return html_to_markdown(html.rstrip("\0"))
    rtf = decompress(packed_rtf) if packed_rtf else b""
    if rtf and (not message.body or b"\\strike" in rtf):
        return rtf_to_markdown(rtf, Counter())
    return str(message.body or "").rstrip("\0").replace("\r\n", "\n")


def _parts(part: Any) -> Iterator[EmailMessage]:
    """The parts that hold content, with only the richest of several alternatives."""
    if part.get_content_maintype() != "multipart":
        yield part
        return
    children = list(part.iter_parts())
    if not children:
        raise UnreadableError("It is corrupt: its parts are missing. Save it again as .eml.")
    if part.get_content_subtype() == "alternative":
        bodies = [child for child in children if child.get_body(("html", "plain")) is not None]
        richest = max(bodies, key=_richness, default=None)
        children = [child for child in children if child is richest or child not in bodies]
    for child in children:
        yield from _parts(child)


def _richness(alternative: Any) -> tuple[bool, bool]:
    """Some programs send an empty page beside the plain text."""
    body = alternative.get_body(("html", "plain"))
    return bool(_text(body).strip()), body.get_content_subtype() == "html"


def _text(part: Any) -> str:
    text = _decoded(part.get_payload(decode=True), part.get_content_charset(""))
    if str(part.get_param("format")).lower() == "flowed":
        text = _unwrapped(text, keep_space=str(part.get_param("delsp")).lower() != "yes")
    return html_to_markdown(text) if part.get_content_subtype() == "html" else text


def _decoded(data: bytes, charset: str) -> str:
    """Programs name a smaller set than they use, as GB2312 for GBK, which browsers allow for."""
    from webencodings import lookup

    # ASCII is what programs declare when they do not know.
    known = None if "ascii" in charset else lookup(charset)
    is_real = known and known.name not in ("replacement", "x-user-defined")
    return decode(data, known.codec_info.name if known and is_real else None)


def _unwrapped(text: str, keep_space: bool) -> str:
    """In flowed text, a line that ends in a space goes on in the next one (RFC 3676)."""
    lines: list[list[str]] = []
    open_depth = None
    for line in text.split("\n"):
        words = line.lstrip(">")
        depth, flows = len(line) - len(words), words.endswith(" ") and words.strip(" -") != ""
        if depth == open_depth:
            lines[-1].append(words.removeprefix(" "))
        else:
            lines.append([line])
        if flows and not keep_space:
            lines[-1][-1] = lines[-1][-1][:-1]
        open_depth = depth if flows else None
    return "\n".join(map("".join, lines))


def _attachment(part: Any) -> Attachment:
    name = _header(part.get_filename())
    if part.get_content_type() == "message/rfc822":
        return Attachment(f"{name.removesuffix('.eml') or 'mail'}.eml", bytes(part.get_content()))
    is_decoration = part.get_content_maintype() == "image" and not part.is_attachment()
    return Attachment(name, part.get_payload(decode=True) or b"", is_decoration)


def _sender(message: Any) -> str | None:
    addresses = message["From"].addresses if message["From"] else ()
    return _header(", ".join(each.display_name or each.addr_spec for each in addresses)) or None


def _header(value: object) -> str:
    """A header on one line. The parser keeps bytes that it could not decode as surrogates."""
    return " ".join(
        str(value or "").encode(errors="surrogateescape").decode(errors="replace").split()
    )


def _in_utc(at: datetime | None) -> datetime | None:
    return at and (at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC))
