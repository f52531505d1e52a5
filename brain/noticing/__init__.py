"""Finds the decisions, facts and preferences that are worth remembering."""

from brain.noticing.detector import Detector, Noticed

__all__ = ["Detector", "Noticed"]
