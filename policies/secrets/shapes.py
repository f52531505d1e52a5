"""How much a word looks like a password, by its characters alone."""

import re

from policies.secrets.words import DESCRIPTION, SENTENCE_WORD

_PLACEHOLDER = re.compile(
    r"[<{\[(=]|%[(\w]\w*[%)]|%s$|\*+$|[•●…]|\.\.\.|\$(?:[{(]|[A-Z_0-9]+$|[a-z_]+$)|[\w.]+[(\[]"
    r"|(?:self|this|os|env|process|settings|config|args|options|req|request|user|var|secrets)\."
    r"|(?i:https?:|x+$|1password|bitwarden|lastpass|keepass|dashlane|keychain|vault$|op://"
    r"|(?:your|my)[_-]?(?:\w+[_-])?pass(?:word)?(?:[_-]here)?$)|:[\w+-]+:$"
    r"|[a-z]+(?:_password|Password)$"
)
_SOMETHING_ELSE = re.compile(
    r"""
    [\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}             # An address.
    | [@\#][A-Za-z][a-z._-]*\d{0,2} | \#\d+ | [@\#][UCW][A-Z0-9]{8,} | \#[a-z0-9]+(?:[_-][a-z0-9]+)+
    | (?:[a-z-]*v)?\d+(?:\.\d+)+[\w.-]* | [\d:./T+-]{8,}Z? | (?:\d{4}-)?[QH]\d(?:-\d+)?
    | (?:[$€£]|EUR|USD|GBP|CHF)[\d.,]+[kKmM]? | [\d.,]+(?:[$€£%]|EUR|USD|GBP|CHF)
    | \d{1,4}\+?-[^\W\d]+(?:-[^\W\d]+)*                 # A measure, such as "12-character".
    | \d{1,4}(?:chars?|characters|bits?|days?|digits?|min\w*|hours?|[ap]m|th|st|nd|rd)
    | (?:[~.]{0,2}/|[A-Z]:\\|www\.|--).* | .*://.* | [\w.-]+(?:/[\w.-]+){2,}/?
    | [a-z0-9_-]+(?:\.[a-z0-9_-]+)*\.(?:com|org|net|io|dev|nl|de|fr|es|example|local|test)
      (?:[:/].*)?
    | [A-Z0-9]+(?:_[A-Z0-9]+)+                          # A variable.
    | (?i:(?:hmac|pbkdf2)?[_-]?(?:sha|aes|rsa|md|argon|pbkdf|base|utf|oauth|auth|fido|wpa|tls|ssl
        |iso|soc|rfc|nist|x|erc|ipv|ed|[mo]|office|microsoft|windows|win|ubuntu|python
        |ios|macos|log|scram-sha)
        -?\d[\d.]*(?:id|[idj])?(?:-[a-z]+\d*)*)         # A standard or a product.
    """,
    re.X,
)
_TICKET = re.compile(r"[A-Z]{2,10}(?:-\d+)+|[a-z-]+#\d+")
_NOT_IN_NAMES = re.compile(r"[!#$%&*^~]")
_SYMBOL = re.compile(r"[!#$%&*+@^?~]")
_CLASSES = [re.compile(pattern) for pattern in (r"[a-zа-я]", r"[A-ZА-Я]", r"\d", _SYMBOL.pattern)]
_CODE = re.compile(r"[(){}\[\]<>=\"]|::")


def is_placeholder(value: str) -> bool:
    """Whether it stands for a secret, as `$DB_PASSWORD`, `<yours>` and the mask do."""
    return bool(_PLACEHOLDER.match(value))


def is_ordinary(value: str) -> bool:
    """Whether it is a word that people say about a password, such as "wrong" or "expired"."""
    word = value.lower()
    return bool(DESCRIPTION.fullmatch(word) or SENTENCE_WORD.fullmatch(word))


def is_mixed(value: str) -> bool:
    """Whether it has letters, and digits or symbols, and is nothing else that we know."""
    if len(value) < 5 or not re.search(r"[^\W\d_]", value):
        return False
    unwordlike = re.search(r"\d", value) or _SYMBOL.search(value.rstrip("!?"))
    return bool(unwordlike) and not is_placeholder(value) and not names_something_else(value)


def is_strong(value: str) -> bool:
    """Whether it looks so much like a password that being near the word is enough."""
    if len(value) < 8 or not is_mixed(value) or _CODE.search(value):
        return False
    digits_inside = len(re.findall(r"\d[a-z]", value)) > 1 and not re.fullmatch(r"[\da-f-]+", value)
    return digits_inside or sum(bool(each.search(value)) for each in _CLASSES) >= 3


def names_something_else(value: str) -> bool:
    """Whether it is an address, a path, a ticket, a version, a date, an amount or a standard."""
    return bool(_SOMETHING_ELSE.fullmatch(value)) or is_like_ticket(value)


def is_like_ticket(value: str) -> bool:
    """As "WEB-412" and "shop#2026" are. People choose such passwords too."""
    return bool(_TICKET.fullmatch(value))


def is_unlike_name(value: str) -> bool:
    """Whether it is a password even where the name of an account or a server is expected."""
    every_class = all(each.search(value) for each in _CLASSES)
    return every_class and is_strong(value) and bool(_NOT_IN_NAMES.search(value))
