"""How every reader writes the formatting that changes what a text says."""

import re

MAX_REPEATED_CHARS = 1000
"""A merged cell of up to this size is repeated in each place that it covers."""

TICK_BOXES = {0xF0FE: "[x]", 0xF0FD: "[x]", 0xF078: "[x]", 0xF0A8: "[ ]", 0xF06F: "[ ]"}
"""Those of the Wingdings font, by the private code that office files give them."""

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SENTENCE = re.compile(r"\S(?:[^\n]*?(?:[.!?](?=\s)|[。！？])|(?:[^\n]*\S)?)")
_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)


def struck(text: str) -> str:
    """Text as ~~struck out~~. Each sentence is marked, since one may be quoted on its own."""
    return _SENTENCE.sub(r"~~\g<0>~~", text)


def list_number(number: int, style: str) -> str:
    """An item's number in a style such as "decimal", "lower_alpha" or "upper_roman"."""
    if style == "decimal" or not 0 < number < 4000:
        return str(number)
    letters = ""
    if style.endswith("alpha"):
        while number:
            number, letter = divmod(number - 1, 26)
            letters = chr(ord("a") + letter) + letters
    else:
        for value, numeral in _ROMAN:
            times, number = divmod(number, value)
            letters += numeral * times
    return letters.upper() if style.startswith("upper") else letters


def comment(author: str | None, text: str) -> str:
    """A reviewer's remark, set apart from the text that it is about."""
    return f"[Comment by {author}: {text}]" if author else f"[Comment: {text}]"


def superscript(text: str | None) -> str | None:
    """A power is marked, or ten to the sixth would read as 106. The "st" of 1st needs no mark."""
    return f"^{text}^" if text and any(map(str.isdigit, text)) else text


def subscript(text: str | None) -> str | None:
    """A figure stays lowered, so it joins no number, while a search for CO2 still finds CO₂.

    Lowered text of several words is only small print.
    """
    return text.translate(_LOWERED) if text and re.fullmatch(r"\d\S*\s*", text) else text
