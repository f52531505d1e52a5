"""Reads Productive's tasks, comments and docs. It never writes."""

from connectors.productive.api import ProductiveApi
from connectors.productive.projects import describe
from connectors.productive.reader import ProductiveReader

__all__ = ["ProductiveApi", "ProductiveReader", "describe"]
