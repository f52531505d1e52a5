"""Secrets that are known by their own form: keys, tokens and credentials in an address."""

import re
from collections.abc import Iterator

from policies.secrets.shapes import is_strong
from policies.secrets.text import Span, Text

_IN_ADDRESS = r"([^\s/$<{\[][^\s/\"<>|]{2,200})@"
_FORMS = [
    re.compile(pattern)
    for pattern in (
        # A private key, also when its end was cut off.
        r"-----begin [a-z ]{0,20}private key[a-z ]{0,9}-----"
        r"((?:[^-]|-(?!----)){1,8000}?(?=-----end )|(?:(?:\s|\\n|\\r)+[a-z0-9+/=]{16,}+)++)",
        rf"://[^\s/:@]{{0,64}}:{_IN_ADDRESS}",
        # Slack links an address, or the part that reads as e-mail, and repeats it as the label.
        rf"@[^\s|<>@]{{1,300}}+\|[^\s/:@]{{1,64}}+:{_IN_ADDRESS}",
        r"://[^\s/:@]{0,64}:([^\s/<@]{0,64}<mailto:[^\s|<>]{1,200}\|[^\s<>]{1,200}>)",
        r"(?:bearer|authorization: basic) ((?=[a-z._~+/-]{0,60}[\d=])[a-z0-9._~+/-]{12,}=*)",
        r"[?&](?:sig|signature|x-amz-signature|key)=([\w%.~+/-]{16,})",
        # Scanners pass over a token whose length or checksum is off, as after a partial paste.
        r"((?:xox[a-z]-|xapp-|sk-(?<!\wsk-)|sk_live_|rk_live_|gh[pousr]_|github_pat_|ntn_|sayso_)"
        r"(?=[a-z_-]{0,60}\d)(?=[a-z0-9_-]{0,80}?[a-z0-9]{10})[a-z0-9_-]{20,})",
    )
]
_ACCESS_KEY_ID = re.compile(r"A[KS]IA[A-Z0-9]{16}\b")
_WITHOUT_SCHEME = re.compile(r":(?<=\w:)(?<!mailto:)([^\s/:<>|]{8,64})@[\w-]{1,64}[.:/(]")


def key_secrets(text: Text) -> Iterator[Span]:
    for form in _FORMS:
        yield from (found.span(1) for found in form.finditer(text.lower))
    yield from (found.span() for found in _ACCESS_KEY_ID.finditer(text.cased))
    yield from (f.span(1) for f in _WITHOUT_SCHEME.finditer(text.cased) if is_strong(f[1]))
