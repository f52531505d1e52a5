"""Erasing all that Sayso holds of a person, a project or a connection."""

from brain.erasure.erase import Receipt, erase, plan
from brain.erasure.erase_plan import Subject

__all__ = ["Receipt", "Subject", "erase", "plan"]
