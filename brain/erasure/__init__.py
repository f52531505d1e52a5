"""Erasing all that Sayso holds of a person, a project or a connection."""

from brain.erasure.erasing import Receipt, erase, plan
from brain.erasure.scopes import Subject

__all__ = ["Receipt", "Subject", "erase", "plan"]
