"""Fitting a linear model that picks one row of several. Search and the judge both use it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from brain.search.index.catalog import Mask, Scores


@dataclass(frozen=True)
class Choice:
    """Rows of signals, which of them it is right to pick, and how much that counts."""

    rows: Scores
    right: Mask
    counts: float


def fit_softmax(
    choices: Sequence[Choice], limits: Sequence[tuple[float, float]], shrinkage: Scores | float
) -> Scores:
    """Weights, each within its limits, under which a softmax most likely picks a right row."""
    choices = [choice for choice in choices if choice.right.any()]
    rows = np.concatenate([choice.rows for choice in choices])
    right = np.concatenate([choice.right for choice in choices])
    of = np.repeat(np.arange(len(choices)), [len(choice.right) for choice in choices])
    counts = np.array([choice.counts for choice in choices])
    spread = rows.std(axis=0).clip(0.1)  # The optimiser needs far fewer steps on even scales.

    def loss(scaled: Scores) -> tuple[float, Scores]:
        weights = scaled / spread
        odds = np.exp((rows @ weights).clip(-300, 300))
        total, wanted = np.bincount(of, odds), np.bincount(of, odds * right)
        error = odds * (1 / total[of] - right / wanted[of]) * counts[of]
        value = counts @ np.log(total / wanted) + shrinkage * weights @ weights / 2
        return value, (error @ rows + shrinkage * weights) / spread

    bounds = np.array(limits) * spread[:, None]
    return np.asarray(minimize(loss, spread * 0, jac=True, bounds=bounds, tol=1e-7).x / spread)
