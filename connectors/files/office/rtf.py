"""Writes into an RTF file, as ordinary text, what the converter would drop or misread."""

import re
from collections import Counter

import regex

from connectors.notation import comment, subscript

_MAX_SECONDS = 60
"""Each group that is never closed makes a search run to the end of the file."""
_REST_OF_GROUP = rb"(?P<inside>(?:[^{}\\]++|\\.|\{(?&inside)\})*+)\}"
_COMMENT = regex.compile(
    rb"\{\\\*\\atnauthor ?(?P<author>[^{}]*+)\}[^{}]*+\{\\\*\\annotation" + _REST_OF_GROUP, regex.S
)
_FIELD = regex.compile(rb"(?<!\\)\{\\field" + _REST_OF_GROUP, regex.S)
_ENTRY = re.compile(rb"\{\\\*\\ffl ?([^{}]*)\}")
_NO_RESULT = 25
"""What a form field holds until someone changes it from its default."""
_HIDDEN = re.compile(
    rb"(?<!\\)\{(?:\s*\\[a-z]++-?\d*+){0,30}?\s*\\v(?![a-z0])(?:[^{}\\]|\\(?!v0|plain).)*+\}"
    rb"|(?<!\\)\\v(?![a-z0])(?:[^{}\\]|\\(?!v0|v\b|plain).)*+\\v0 ?"
)
_UNREAD = re.compile(rb"\\objdata|\\sn gtextUNICODE|[ {]EQ \\\\")
"""Files inside this one, WordArt, and the fields that lay out a formula or a pronunciation."""
_SETTINGS = rb"(?![a-z])(?:\s*+\\(?!nosupersub|plain)[a-z]++-?\d*+){0,20}+\s*+"
"""The end of a control word, and any others that stand between it and its text."""
_LOWERED = re.compile(rb"(?<!\\)(\\sub" + _SETTINGS + rb")(\d++)(?! +\w)")
_AMENDMENTS = (
    (re.compile(rb"(?<!\\)\\(?:deleted|mvf)(?![a-z])"), rb"\\strike"),
    (re.compile(rb"\{\\(?:header|footer)[lrf]?(?![a-z]) ?"), rb"{"),
    (re.compile(rb"(?<!\\)\\super" + _SETTINGS + rb"(?=[-+]?\d)"), rb"\g<0>^"),
)


def amended(data: bytes, omitted: Counter[str]) -> bytes:
    """The file with its comments and form values as text, and without what is hidden."""
    data = _COMMENT.sub(_comment, data, timeout=_MAX_SECONDS)
    data = _FIELD.sub(_form_value, data, timeout=_MAX_SECONDS)
    omitted["comments"] += data.count(b"\\annotation")
    omitted["embedded_objects"] += len(_UNREAD.findall(data))
    data, hidden = _HIDDEN.subn(b"", data)
    omitted["hidden_text"] += hidden
    for pattern, amendment in _AMENDMENTS:
        data = pattern.sub(amendment, data)
    return _LOWERED.sub(_lowered, data)


def _lowered(found: re.Match[bytes]) -> bytes:
    figures = subscript(found[2].decode()) or ""
    return found[1] + rb"{\uc0%s}" % b"".join(rb"\u%d" % ord(figure) for figure in figures)


def _comment(found: regex.Match[bytes]) -> bytes:
    words = re.sub(rb"(?<!\\)\\par(?![a-z]) ?", b" ", found["inside"])
    words = re.sub(rb"(?<!\\)\\(?:pard|s\d+)(?![a-z]) ?", b"{}", words)  # It joins a paragraph.
    text = comment(found["author"].decode("latin-1"), f"{{{words.decode('latin-1')}}}")
    return f"{{ {text} }}".encode("latin-1")


def _form_value(field: regex.Match[bytes]) -> bytes:
    """A tick box or drop-down keeps its value in its settings alone."""
    settings = {name: int(n) for name, n in re.findall(rb"\\ff([a-z]+)(\d{1,3})", field[0])}
    if settings.get(b"type") not in (1, 2) or b"\\field" in field["inside"]:
        return field[0]
    chosen = settings.get(b"res", _NO_RESULT)
    chosen = settings.get(b"defres", 0) if chosen == _NO_RESULT else chosen
    values = _ENTRY.findall(field[0]) if settings[b"type"] == 2 else [b"[ ]", b"[x]"]
    return b"{%s}" % b"".join(values[chosen : chosen + 1])
