"""Finds the decisions, facts and preferences that are worth remembering."""

from brain.detector.detect import Detector, Noticed

__all__ = ["Detector", "Noticed"]
