"""The messages that Sayso posts and keeps current."""
