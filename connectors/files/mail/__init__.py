"""E-mail saved as .eml or .msg."""

from connectors.files.mail.messages import Mail, parse_eml, parse_msg
from connectors.files.mail.threads import repeated_quotes, turns_of

__all__ = ["Mail", "parse_eml", "parse_msg", "repeated_quotes", "turns_of"]
