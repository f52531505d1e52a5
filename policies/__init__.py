"""The words as types and the rules as pure functions. No I/O and no SDK."""
