"""The front door: CLI, MCP server, wiring, and the demo with its sandbox services."""
