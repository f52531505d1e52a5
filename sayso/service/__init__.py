"""The running service: its web side, its health, and what it reports."""

from sayso.service.process import Role, Service

__all__ = ["Role", "Service"]
