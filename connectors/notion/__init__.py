"""Notion: a connected tree of pages through the API, or a Markdown & CSV export."""

from connectors.notion.api import NotionApi
from connectors.notion.connection import describe
from connectors.notion.export import export_feed
from connectors.notion.reader import NotionReader

__all__ = ["NotionApi", "NotionReader", "describe", "export_feed"]
