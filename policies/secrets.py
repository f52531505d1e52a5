"""Rule 6, the part that is ours: credentials as people type them, which scanners miss."""

import re
from collections.abc import Iterator

MASK = "[redacted]"

Span = tuple[int, int]

# Patterns run on lower-cased UTF-8, whose offsets are those of the original.
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        # A private key, also when its end was cut off.
        rb"-----begin [a-z ]{0,20}private key[a-z ]{0,9}-----"
        rb"((?:[^-]|-(?!----)){1,8000}?(?=-----end )|(?:(?:\s|\\n|\\r)+[a-z0-9+/=]{16,}+)++)",
        rb"://[^\s/:@]{0,64}:([^\s/$<{\[][^\s/\"<>]{2,200})@",
        rb"(?:bearer|authorization: basic) ((?=[a-z._~+/-]{0,60}[\d=])[a-z0-9._~+/-]{12,}=*)",
        rb"[?&](?:sig|signature|x-amz-signature|key)=([\w%.~+/-]{16,})",
        # Scanners pass over a token whose length or checksum is off, as after a partial paste.
        rb"\b((?:xox[a-z]-|xapp-|sk-|[sr]k_live_|gh[pousr]_|github_pat_|ntn_|sayso_)"
        rb"(?=[a-z_-]{0,60}\d)(?=[\w-]{0,80}?[a-z0-9]{10})[\w-]{20,})",
    )
]
_ACCESS_KEY_ID = re.compile(rb"A[KS]IA[A-Z0-9]{16}\b")

_PASSWORD = rb"pass(?:word|wd|phrase|code)"
_NAMES = _PASSWORD + rb"|pass|pwd|pw|pin|secret(?:[ _-]?key)?|token|(?:api|access|private)[ _-]?key"
_OF_WHAT = rb"(?: (?:for|to|on|of)(?: [^\s:]+){1,4}?)?"
_VALUE = (
    rb"(?:(?:```\n?|\\?[\"'`]|\xe2\x80[\x98\x9c])(?P<quoted>[^\n\"'`\\\xe2]{3,200})"
    rb"|\*{0,2}(?P<bare>[^\s\"'`*][^\s\"'`]{2,}+))"
)
# Looking ahead lets "password: my pass is X" be read from each name in it.
_STATED = re.compile(
    rb"(?P<name>" + _NAMES + rb")(?![a-z])(?=(?:_[a-z_]{1,20})?(?:"
    rb"(?:\\?[\"']|[*`]{1,2})?[ \t]*+(?P<sign>=>|[:=])(?:[*_]{1,2}(?=\s))?[ \t]*+(?P<below>\r?\n)?"
    rb"|" + _OF_WHAT + rb"(?: is now| is| was| (?:changed|set|reset) to|:):? ++"
    rb"|(?P<loose>\*{0,2} ++(?:[-|] ++|\xe2\x80[\x93\x94] )?)"
    rb")" + _VALUE + rb")"
)
_LOGIN = re.compile(
    rb"(?:creds|credentials|login)" + _OF_WHAT + rb"(?: are| is|:)\*{0,2} +"
    rb"[\w.@+-]{2,64}(?: / |[/:](?!/))" + _VALUE
)
_STANDS_FOR_ONE = re.compile(
    rb"[<{\[(%*=]|\$(?:[{(]|[A-Z_0-9]+$|[a-z_]+$)|(?i:https?:|1password|x+$)|\.\.\.|[\w.]+[(\[]"
    rb"|(?:self|this|os|env|process|settings|config|args|options|req|request|user)\."
)
_DESCRIPTION = re.compile(
    rb"[a-z]+(?:ed|ing|ble|ly)|wrong|(?:in)?correct|(?:in)?valid|optional|mandatory|blank|empty"
    rb"|weak|strong|long|short|same|different|fine|set|reset|secret|private|public|below|above"
    rb"|here|there|null|none|nil|true|false|str|string|password|unknown|lost|gone|right|what"
    rb"|case(?:-(?:in)?sensitive)?|sent|kept"
)
_SENTENCE_WORD = re.compile(
    rb"\b(?:the|an?|i[nst]|not?|see|ask|use|to|too|still|now|only|your?|for|at|be|as|also|just"
    rb"|and|or|of|we|i|must|should|please)\b"
)
_REST_OF_LINE = re.compile(rb"(?: [a-z]{2,20}){2,7}(?=\r?\n|$)")
_ANOTHER_PASS = re.compile(rb"(?:first|second|third|next|last|final|this|one|a|boarding) $")
_CLAUSE_END = re.compile(rb"[*]*(?:[ \t\r]*(?:\n|$)|[.,;!)])")
_TRAILING = b".,;:?)]}*\\"


def typed_secrets(text: bytes) -> Iterator[Span]:
    """The byte spans of passwords in prose, `.env` lines, cut-off keys and the like."""
    lower = text.lower()
    for shape in _SHAPES:
        yield from (found.span(1) for found in shape.finditer(lower))
    yield from (found.span() for found in _ACCESS_KEY_ID.finditer(text))
    for found in _LOGIN.finditer(lower):
        value, span = _value(found, text)
        if _is_mixed(value) and len(value) >= 6 and not _STANDS_FOR_ONE.match(value):
            yield span
    for found in _STATED.finditer(lower):
        value, span = _value(found, text)
        if phrase := _passphrase(found, span):
            yield phrase
        elif not _STANDS_FOR_ONE.match(value) and _is_secret(found, value, span[1]):
            yield span


def mask(text: bytes, spans: list[Span]) -> bytes:
    """Replace each span, or run of overlapping spans, with the mask."""
    kept: list[bytes] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not kept:
            kept += [text[position:start], MASK.encode()]
        position = max(position, end)
    return b"".join([*kept, text[position:]])


def _value(found: re.Match[bytes], text: bytes) -> tuple[bytes, Span]:
    start, end = found.span("quoted" if found["quoted"] else "bare")
    value = text[start:end] if found["quoted"] else text[start:end].rstrip(_TRAILING)
    return value, (start, start + len(value))


def _passphrase(found: re.Match[bytes], first: Span) -> Span | None:
    """A few bare words that fill the line after "Password:", and are no sentence."""
    labelled = found["sign"] and not found["below"] and re.fullmatch(_PASSWORD, found["name"])
    rest = labelled and _REST_OF_LINE.match(found.string, first[1])
    if not rest or _SENTENCE_WORD.search(found.string[first[0] : rest.end()]):
        return None
    return first[0], rest.end()


def _is_secret(found: re.Match[bytes], value: bytes, end: int) -> bool:
    """Tell "the password is tulip" from "the password is wrong" and "the token is ERC20"."""
    name, before = found["name"], found.string[max(0, found.start() - 10) : found.start()]
    ordinary = _DESCRIPTION.fullmatch(value.lower()) or _SENTENCE_WORD.fullmatch(value.lower())
    if ordinary or (len(name) <= 4 and before[-1:].isalpha()):
        return False
    if found["loose"] or found["below"]:
        # With so little to announce it, the value itself must look like a password.
        unwordlike = _is_mixed(value) and re.fullmatch(rb"(?=.*[\d!#$%&@^])[^/=:]{6,}", value)
        return bool(unwordlike and re.fullmatch(_PASSWORD + rb"|pw", name))
    if name == b"pin":
        return value.isdigit()
    if re.fullmatch(_PASSWORD, name):
        return _is_mixed(value) or bool(found["quoted"] or _CLAUSE_END.match(found.string, end))
    if name in {b"pass", b"pwd", b"pw"}:
        plausible = _is_mixed(value) and len(value) >= 6 and not _ANOTHER_PASS.search(before)
        return plausible or found["sign"] == b"="
    shortest = 8 if _is_mixed(value) or before.endswith(b"_") else 24
    return b" " not in value and len(value) >= shortest


def _is_mixed(value: bytes) -> bool:
    return bool(re.search(rb"[A-Za-z]", value) and re.search(rb"[\d!#$%&*+@^]|[a-z][A-Z]", value))
