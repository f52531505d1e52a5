"""The time of each command, Slack action and MCP tool that does not depend on the size of an input.

    python -m benchmarks.interfaces HOME [HOME ...] [--only commands slack agent] [--cpu]

Each HOME holds a store, such as one that `sayso import slack` made. It is copied, and the copy is
given projects and 300 notes. The output is a Markdown table in milliseconds, a column to a store.
"""
