"""The fitted weights in `weights.json`, and which of them suit the embedding model in use."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from brain.recall.judge import Weights

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

PATH = Path(__file__).with_name("weights.json")


@dataclass(frozen=True, slots=True)
class Fitted:
    """`by_meaning` was fitted with `model`, and `by_words` with no model at all."""

    model: str
    by_meaning: Weights
    by_words: Weights
    probes: Mapping[str, NDArray[np.float32]]
    """Directions in that model's space, such as "states a fact", each followed by its offset."""


@cache
def fitted() -> Fitted:
    import numpy as np

    stored = json.loads(PATH.read_text(encoding="utf-8"))
    probes = {name: np.array(row, dtype=np.float32) for name, row in stored["probes"].items()}
    by_meaning, by_words = (Weights(**stored[name]) for name in ("by_meaning", "by_words"))
    return Fitted(stored["model"], by_meaning, by_words, probes)
