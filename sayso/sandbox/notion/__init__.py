"""A stand-in for Notion's API, over a workspace that tests and the demo can edit."""

from sayso.sandbox.notion.service import NotionSandbox, error
from sayso.sandbox.notion.shapes import rich_text

__all__ = ["NotionSandbox", "error", "rich_text"]
