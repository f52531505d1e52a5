"""The network that reads a remark's meaning: a fine-tuned copy of the search model's top layers."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.search.embedder import Embedder
from brain.search.index.documents import plain
from brain.search.models.encoders import session_of

SHARED_LAYERS = 3
"""The network takes over from the search model after this many layers."""
STATES, VECTOR = "states", "vector"
"""The names of the graph's input and output."""

Array = NDArray[np.float32]


def token_states(text: str, embedder: Embedder) -> Array | None:
    """The network's input. Search embeds the same plain text, and so need not run again."""
    return embedder.token_states(plain(text), SHARED_LAYERS)


@dataclass(frozen=True)
class Network:
    """An ONNX graph, and a linear head whose last weight is its bias."""

    graph: Path
    head: Array

    def log_odds(self, states: Array) -> float:
        [vector] = self._session.run([VECTOR], {STATES: states[None]})
        return float(vector[0, 0] @ self.head[:-1] + self.head[-1])

    @cached_property
    def _session(self) -> Any:
        return session_of(self.graph)
