"""A note's life: capture, review, revision and undo."""
