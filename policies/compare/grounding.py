"""Checking that a model's claim is supported by the evidence that it quotes."""

from collections.abc import Sequence
from dataclasses import dataclass

from policies.compare.relation import canonical
from policies.language.lexicon import GLUE
from policies.language.tokens import Token, TokenType, tokenize
from policies.secrets import MASK

MAX_CLAIM_CHARACTERS = 500

_VALUES = frozenset(
    {
        TokenType.NAME,
        TokenType.NUMBER,
        TokenType.TIME,
        TokenType.UNIT,
        TokenType.WEEKDAY,
        TokenType.MONTH,
    }
)
_SPELLED_VALUES = frozenset(
    "yesterday today tonight tomorrow next last half double dozen thousand million billion".split()
)
_OPENERS = GLUE | frozenset(
    "all any after before if only they this these those until when yes".split()
)
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True, slots=True)
class Claim:
    """A statement, and the words of the evidence that it rests on, copied exactly."""

    statement: str
    quote: str


def supported(claim: Claim, evidence: str, known: Sequence[str] = ()) -> bool:
    """Whether the quote is in the evidence, and the statement adds no value to it.

    The statement must keep a negation of the quote, and may add none that the evidence lacks.
    `known` are facts about the evidence, such as its author, which may be named but not quoted.
    """
    statement, quote = claim.statement, claim.quote
    if len(statement) > MAX_CLAIM_CHARACTERS or MASK in statement or not quotes(quote, evidence):
        return False
    said, given = tokenize(statement), tokenize("\n".join([evidence, *known]))
    keys = {token.key for token in given}
    invents = any(_is_value(token) and token.key not in keys for token in said)
    keeps_negation = _denies(given) if _denies(said) else not _denies(tokenize(quote))
    return bool(said) and keeps_negation and not invents


def quotes(quote: str, evidence: str) -> bool:
    """Whether these are words of the evidence. Case, spacing and curly quotes may differ."""
    wanted, text = (canonical(each.translate(_STRAIGHT)) for each in (quote, evidence))
    return any(map(str.isalnum, wanted)) and wanted in text


def _is_value(token: Token) -> bool:
    """A capital that opens a sentence may well be a name, so it counts as one."""
    opening_name = (
        token.type is TokenType.WORD and token.text.istitle() and token.word not in _OPENERS
    )
    return token.type in _VALUES or token.word in _SPELLED_VALUES or opening_name


def _denies(row: Sequence[Token]) -> bool:
    return any(token.type is TokenType.NOT for token in row)
