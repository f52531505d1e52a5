"""Texts as vectors, from a sentence model in ONNX form."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
NO_MODEL = "none"
MAX_TOKENS = 256
RETRY_SECONDS = 600

_CACHED_VECTORS = 8_192
_TOKENIZER, _WEIGHTS = "tokenizer.json", "onnx/model_quantized.onnx"
_log = logging.getLogger(__name__)


class Embedder:
    """A model that loads at first use: a Hugging Face repository, a folder, or "none"."""

    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self.model = model
        self._network: _Network | None = None
        self._loading = threading.Lock()
        self._retry_at = 0.0

    @property
    def available(self) -> bool:
        """Whether the model can be used. The first to ask loads it, or downloads it."""
        return self._load() is not None

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32] | None:
        """One unit vector for each text, or None if the model is unavailable."""
        import numpy as np

        network = self._load()
        if network is None:
            return None
        # A quantised model scales by its batch, so in a batch a text's vector would vary.
        return np.array([network.embed(text) for text in texts], dtype=np.float32)

    def knows(self, word: str) -> bool:
        """Whether a word is common enough to have a token of its own, and so is no typo."""
        network = self._load()
        return network is not None and network.tokenizer.token_to_id(word) is not None

    def reads(self, text: str) -> bool:
        """Whether the model has tokens for nearly all of a text."""
        network = self._load()
        if network is None:
            return False
        ids = network.encode(text)
        return ids.count(network.tokenizer.token_to_id("[UNK]") or -1) * 8 < len(ids)

    def _load(self) -> _Network | None:
        if self._network or self.model == NO_MODEL:
            return self._network
        with self._loading:
            if self._network is None and time.monotonic() >= self._retry_at:
                try:
                    self._network = _network_in(_folder(self.model))
                except Exception as error:  # The hub and the runtime share no narrower class.
                    self._retry_at = time.monotonic() + RETRY_SECONDS
                    _log.warning("Cannot load model %s (%s).", self.model, type(error).__name__)
            return self._network


class _Network:
    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # It would send usage data otherwise.
        import onnxruntime
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(folder / _TOKENIZER)
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(MAX_TOKENS)
        self.tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # More threads busy-wait, and gain little.
        options.enable_mem_pattern = False  # It would keep a memory plan for every length.
        self._session = onnxruntime.InferenceSession(
            folder / _WEIGHTS, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        # The detector and search embed many of the same messages, and questions repeat their words.
        self._vector = lru_cache(_CACHED_VECTORS)(self._run)

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text[: MAX_TOKENS * 10].encode(errors="replace").decode()).ids

    def embed(self, text: str) -> NDArray[np.float32]:
        return self._vector(tuple(self.encode(text)))

    def _run(self, tokens: tuple[int, ...]) -> NDArray[np.float32]:
        import numpy as np

        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        outputs = self._session.run(None, {name: inputs[name] for name in self._inputs})
        mean = outputs[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


_network_in = cache(_Network)


def _folder(model: str) -> Path:
    """Where the model's files are. The hub is asked only for what is missing."""
    if Path(model).is_dir():
        return Path(model)
    folder = platformdirs.user_cache_path("sayso") / "models" / model.replace("/", "--")
    for name in (_TOKENIZER, _WEIGHTS):
        if not (folder / name).exists():
            import huggingface_hub as hub

            # A download retries for long, so first make one short call that does not.
            hub.get_hf_file_metadata(hub.hf_hub_url(model, name), timeout=5)
            hub.hf_hub_download(model, name, local_dir=folder)
    return folder
