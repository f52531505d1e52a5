"""Texts as vectors, from a sentence model that runs on this machine."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from brain.search.models.download import GRANITE, is_downloaded, model_folder, repaired_folder

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from brain.search.models.encoders import Encoder

DEFAULT_MODEL = GRANITE
NO_MODEL = "none"
RETRY_SECONDS = 600

_log = logging.getLogger(__name__)


class Embedder:
    """A model that loads at first use: a Hugging Face repository, a folder, or "none"."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self.model = model
        self._encoder: Encoder | None = None
        self._loading = threading.Lock()
        self._retry_at = 0.0

    @property
    def available(self) -> bool:
        """Whether the model can be used. The first to ask loads it, or downloads it."""
        return self.load() is not None

    @property
    def downloading(self) -> bool:
        """Whether another thread is fetching the model, so that asking for it would wait long."""
        return self._loading.locked() and not is_downloaded(self.model)

    @property
    def baseline(self) -> float:
        """The usual cosine of unrelated texts."""
        encoder = self.load()
        return encoder.baseline if encoder else 0.0

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32] | None:
        """One unit vector for each text, or None if the model is unavailable."""
        import numpy as np

        encoder = self.load()
        if encoder is None:
            return None
        # A quantised model scales by its batch, so in a batch a text's vector would vary.
        return np.array([encoder.embed(text) for text in texts], dtype=np.float32)

    def token_states(self, text: str, layers: int) -> NDArray[np.float32] | None:
        """A row for each token after the first few layers. Only the default model gives these."""
        from brain.search.models.encoders import SentencePieceEncoder

        encoder = self.load()
        if not isinstance(encoder, SentencePieceEncoder):
            return None
        return encoder.token_states(text, layers)

    def knows(self, word: str) -> bool:
        """Whether a word is familiar to the model, and so is unlikely to be a typo."""
        encoder = self.load()
        return encoder is not None and encoder.knows(word)

    def reads(self, text: str) -> bool:
        """Whether the model has tokens for nearly all of a text."""
        encoder = self.load()
        if encoder is None:
            return False
        tokens = encoder.tokens(text)
        return tokens.count(encoder.unknown) * 8 < len(tokens)

    def load(self) -> Encoder | None:
        """The model itself, or None if it is unavailable. After a failure it waits to try again."""
        if self._encoder or self.model == NO_MODEL:
            return self._encoder
        with self._loading:
            if self._encoder is None and time.monotonic() >= self._retry_at:
                try:
                    self._encoder = self._open()
                except Exception as error:  # The hub and the runtime share no narrower class.
                    self._retry_at = time.monotonic() + RETRY_SECONDS
                    _log.warning("Cannot load model %s (%s).", self.model, type(error).__name__)
            return self._encoder

    def _open(self) -> Encoder:
        from brain.search.models.encoders import encoder_in

        folder = model_folder(self.model)
        try:
            return encoder_in(folder)
        except (ImportError, MemoryError):
            raise
        except Exception:  # A power cut or a broken copy left a file short, or out.
            return encoder_in(repaired_folder(self.model))
