"""Rule 6: redact first. All text passes through here before anything else is done with it."""

from brain.redaction.scanner import warm
from brain.redaction.texts import redact, redact_all, redact_json, redact_ref

__all__ = ["redact", "redact_all", "redact_json", "redact_ref", "warm"]
