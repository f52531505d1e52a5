"""Recognising erased words by their fingerprints, and masking them."""
