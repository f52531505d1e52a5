"""The demo: the real bot and worker, run against the sandbox services."""
