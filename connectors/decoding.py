"""Bytes as text, for every format that does not prescribe an encoding."""

from connectors.archive import MB
from policies.errors import UnreadableError

MAX_TEXT_BYTES = 32 * MB

_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 mac-roman "
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 "
    "iso-8859-1 iso-8859-2 iso-8859-15 koi8-r "
    "gb18030 big5 cp932 cp949 euc-jp iso-2022-jp"
).split()
"""What office computers save. Given more, chardet reads a table of figures as Thai or DOS Greek."""

_LEAST_CONFIDENCE = 0.015
"""Below this chardet is guessing: it has too few words to go by, or damaged UTF-8."""


def encoding_of(data: bytes, declared: str = "") -> str:
    """The encoding that fits these bytes. Raises `UnreadableError` if that is in doubt.

    One that the text `declared` for itself is considered too, however rare it is.
    """
    import chardet
    from chardet.registry import lookup_encoding

    if len(data) > MAX_TEXT_BYTES:
        raise UnreadableError(
            f"It is oversized: the limit is {MAX_TEXT_BYTES // MB} MB for text. Split it up."
        )
    choices = filter(None, [*_ENCODINGS, lookup_encoding(declared)])
    found = chardet.detect(data, max_bytes=MAX_TEXT_BYTES, include_encodings=choices)
    encoding = found["encoding"]
    if not encoding:
        raise UnreadableError("It is corrupt, or not text. Save it as UTF-8.")
    # A guess does no harm if it gives the same text as the commonest of the older encodings.
    if found["confidence"] < _LEAST_CONFIDENCE and (
        data.decode(encoding, "replace") != data.decode("cp1252", "replace")
    ):
        raise UnreadableError(
            "Its encoding cannot be told: it has too few words, or is damaged. Save it as UTF-8."
        )
    return encoding


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text, with Unix line ends, composed accents and no control codes."""
    from ftfy import fix_text

    encoding = encoding or encoding_of(data)
    return fix_text(
        data.decode(encoding, errors="replace").replace("\v", "\n"),  # Word's line break.
        # One stray byte makes UTF-8 pass for an older encoding, which this undoes. In text that
        # was read as Unicode it would only do harm, such as turning “IRMÃ” into “IRMÔ.
        fix_encoding=not encoding.lower().startswith("utf"),
        unescape_html=False,
        uncurl_quotes=False,
        fix_character_width=False,
    )
