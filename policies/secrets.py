"""Rule 6, the part that is ours: credentials as people type them, which scanners miss."""

import re
from collections.abc import Iterator

MASK = "[redacted]"

Span = tuple[int, int]

# Patterns run on lower-cased UTF-8, whose offsets are those of the original.
_VALUE = (
    rb"(?:\\?[\"'`]|\xe2\x80[\x98\x9c])(?P<quoted>[^\n\"'`\\\xe2]{3,200})|(?P<bare>[^\s\"'`]{3,})"
)
_PASSWORD = rb"pass(?:word|wd|phrase|code)"
_NAMES = _PASSWORD + rb"|pass|pwd|pw|pin|secret(?:[ _-]?key)?|token|(?:api|access|private)[ _-]?key"
_STATED = re.compile(
    rb"(?P<name>" + _NAMES + rb")(?![a-z])(?:_[a-z_]{1,20})?"
    rb"(?:\\?[\"']?[ \t]*(?P<sign>=>|[:=])[ \t]*"
    rb"|(?: (?:for|to|on|of)(?: [^\s:]+){1,4}?)?"
    rb"(?: is now| is| was| (?:changed|set|reset) to|:):? +)"
    rb"(?:" + _VALUE + rb")"
)
_LOGIN = re.compile(
    rb"(?:creds|credentials|login)(?: (?:for|to|on)(?: [^\s:]+){1,4}?)?(?: are| is|:) +"
    rb"[\w.@+-]{2,64}(?: / | and |[/:](?!/))(?:" + _VALUE + rb")"
)
_KEY_LINE = rb"(?:(?:\s|\\n|\\r)+[a-z0-9+/=]{16,}+)"
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        # A private key, also when its end was cut off.
        rb"-----begin [a-z ]{0,20}private key[a-z ]{0,9}-----"
        rb"((?:[^-]|-(?!----)){1,8000}?(?=-----end )|" + _KEY_LINE + rb"++)",
        rb"://[^\s/:@]{0,64}:([^\s/@$<{\[]{3,200})@",
        rb"bearer ((?=[a-z._~+/-]{0,60}\d)[a-z0-9._~+/-]{16,}=*)",
        rb"[?&](?:sig|signature|x-amz-signature|key)=([\w%.~+/-]{16,})",
        # Scanners pass over a token whose length or checksum is off, as after a partial paste.
        rb"\b((?:xox[a-z]-|xapp-|sk-|[sr]k_live_|gh[pousr]_|github_pat_|ntn_|sayso_)"
        rb"(?=[a-z_-]{0,60}\d)[\w-]{20,})",
    )
]
_ACCESS_KEY_ID = re.compile(rb"A[KS]IA[A-Z0-9]{16}\b")
_NOT_A_VALUE = re.compile(
    rb"[$<{\[(%*=]|https?:|1password|[a-z_.]+[(\[]|[a-z_]+(?:\.[a-z_]+)+$|x+$|\.\.\."
)
_DESCRIPTION = re.compile(
    rb"[a-z]+(?:ed|ing|ble|ly)|wrong|(?:in)?correct|(?:in)?valid|optional|mandatory|blank|empty"
    rb"|weak|strong|long|short|same|different|fine|set|reset|secret|private|public|below|above"
    rb"|here|there|null|none|nil|true|false|str|string|password|unknown|lost|gone|right|what"
    rb"|the|not|see|ask|too|still|now|only|your|for|case|sent|kept|being|also|just"
)
_CLAUSE_END = re.compile(rb"[.,;!)]*[ \t]*(?:\n|$)|[.,;!)]")
_TRAILING = b".,;:?)]}\\"


def typed_secrets(text: bytes) -> Iterator[Span]:
    """The byte spans of passwords in prose, `.env` lines, cut-off keys and the like."""
    lower = text.lower()
    for shape in _SHAPES:
        yield from (found.span(1) for found in shape.finditer(lower))
    yield from (found.span() for found in _ACCESS_KEY_ID.finditer(text))
    for pattern in (_STATED, _LOGIN):
        for found in pattern.finditer(lower):
            group = "quoted" if found["quoted"] else "bare"
            value = found[group] if found["quoted"] else found[group].rstrip(_TRAILING)
            span = (found.start(group), found.start(group) + len(value))
            if not _NOT_A_VALUE.match(value) and _is_secret(found, text[slice(*span)], span[1]):
                yield span


def _is_secret(found: re.Match[bytes], value: bytes, end: int) -> bool:
    """Tell "the password is tulip" from "the password is wrong" and "the token is ERC20"."""
    name = found.groupdict().get("name") or b"login"
    before = found.string[max(0, found.start() - 1) : found.start()]
    if _DESCRIPTION.fullmatch(value.lower()) or (len(name) <= 4 and before.isalpha()):
        return False
    if name == b"pin":
        return value.isdigit()
    has_letters = bool(re.search(rb"[A-Za-z]", value))
    mixed = has_letters and bool(re.search(rb"[\d!#$%&*+@^]|[a-z][A-Z]", value))
    if re.fullmatch(_PASSWORD, name):
        return mixed or bool(found["quoted"] or _CLAUSE_END.match(found.string, end))
    if name in {b"pass", b"pwd", b"pw", b"login"}:
        return (mixed and len(value) >= 6) or (name != b"login" and found["sign"] == b"=")
    return b" " not in value and len(value) >= (8 if mixed or before == b"_" else 24)


def mask(text: bytes, spans: list[Span]) -> bytes:
    """Replace each span, or run of overlapping spans, with the mask."""
    kept: list[bytes] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not kept:
            kept += [text[position:start], MASK.encode()]
        position = max(position, end)
    return b"".join([*kept, text[position:]])
