"""Finds the decisions, facts and preferences that are worth remembering."""

from brain.detector.detect import Detector, Noticed
from brain.detector.tuning import LEAST_FOR_A_PROMPT, Tuning

__all__ = ["LEAST_FOR_A_PROMPT", "Detector", "Noticed", "Tuning"]
