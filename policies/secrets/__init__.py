"""Rule 6, the part that is ours: credentials as people type them, which scanners miss.

Every rule reads a bounded stretch around the word that sets it off, so time is linear.
"""

from collections.abc import Iterator

from policies.secrets.commands import command_secrets
from policies.secrets.keys import key_secrets
from policies.secrets.labelled import labelled_secrets
from policies.secrets.tables import table_secrets
from policies.secrets.text import MASK, Span, Text, mask
from policies.secrets.wrapping import across_lines

__all__ = ["MASK", "RULES_VERSION", "Span", "mask", "removal_notice", "typed_secrets"]

RULES_VERSION = 3
"""Raise this when the rules find more, and every store is redacted again."""

_REMOVED = f"What looked like a password or key was removed. The note says {MASK} in its place."


def typed_secrets(original: str) -> Iterator[Span]:
    """The spans of passwords in prose, tables, commands and config, and of cut-off keys."""
    text = Text.of(original)
    for rule in (key_secrets, command_secrets, labelled_secrets, table_secrets):
        yield from rule(text)
    yield from across_lines(labelled_secrets, text)


def removal_notice(saved: str) -> str | None:
    """What a receipt adds if something was taken out of the text that was saved."""
    return _REMOVED if MASK in saved else None
