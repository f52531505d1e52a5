"""Rule 6, the part that is ours: credentials as people type them, which scanners miss.

Every rule reads a bounded stretch around the word that sets it off, so time is linear.
"""

from collections.abc import Iterator

from policies.secrets.commands import command_secrets
from policies.secrets.keys import key_secrets
from policies.secrets.labelled import labelled_secrets
from policies.secrets.tables import table_secrets
from policies.secrets.text import MASK, Span, Text, mask

__all__ = ["MASK", "REMOVED", "RULES_VERSION", "Span", "mask", "typed_secrets"]

RULES_VERSION = 2
"""Raise this when the rules find more, and every store is redacted again."""

REMOVED = f"I removed what looked like a password or key, and saved {MASK} in its place."
"""What a receipt adds when the note that was saved holds the mask."""


def typed_secrets(original: str) -> Iterator[Span]:
    """The spans of passwords in prose, tables, commands and config, and of cut-off keys."""
    text = Text.of(original)
    for rule in (key_secrets, command_secrets, labelled_secrets, table_secrets):
        yield from rule(text)
