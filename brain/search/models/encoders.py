"""The two forms in which a model runs: as `convert.py` leaves it, or as a Hugging Face export."""

import os
import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.search.models.download import EXPORTED_FILES

Vector = NDArray[np.float32]

MAX_TOKENS = 256

_CACHED_VECTORS = 4_096
_UNRELATED = (
    "When is the invoice due?",
    "the build fails on my laptop",
    "Lunch is at the Thai place.",
    "Who designed that logo?",
    "She is on holiday until May",
)


def session_of(graph: Path) -> Any:
    """An ONNX graph, ready to run."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # It would send usage data otherwise.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # More threads busy-wait, and gain little.
    options.enable_mem_pattern = False  # It would keep a memory plan for every length.
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Encoder(ABC):
    """A tokenizer and a network. Any number of threads may share one."""

    unknown: int
    """The token for characters that the model has never seen."""

    def __init__(self, graph: Path) -> None:
        self._session = session_of(graph)
        self._recent: OrderedDict[tuple[int, ...], Vector] = OrderedDict()
        self._lock = threading.Lock()

    def tokens(self, text: str) -> list[int]:
        """The ids of a text's first tokens, between the marks for its start and end."""
        return self._tokenize(text[: MAX_TOKENS * 10].encode(errors="replace").decode())

    def embed(self, text: str) -> Vector:
        tokens = tuple(self.tokens(text))
        vector = self._recent.get(tokens)
        return self._remember(tokens, self._run(tokens)) if vector is None else vector

    @cached_property
    def baseline(self) -> float:
        """The usual cosine of unrelated texts, which is near 0 for some models and not others."""
        vectors = np.array([self.embed(text) for text in _UNRELATED])
        return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())

    def _remember(self, tokens: tuple[int, ...], output: Vector) -> Vector:
        """Keep a text's unit vector, as the detector and search embed many of the same messages."""
        vector = np.asarray(output / np.linalg.norm(output), dtype=np.float32)
        with self._lock:
            self._recent[tokens] = vector
            if len(self._recent) > _CACHED_VECTORS:
                self._recent.popitem(last=False)
        return vector

    @abstractmethod
    def knows(self, word: str) -> bool:
        """Whether the vocabulary suggests that this is a real word."""

    @abstractmethod
    def _tokenize(self, text: str) -> list[int]: ...

    @abstractmethod
    def _run(self, tokens: Sequence[int]) -> Vector: ...


class SentencePieceEncoder(Encoder):
    """A converted XLM-RoBERTa model. A text's vector is that of its first token."""

    _START, _END, unknown = 0, 2, 3
    _LIKELY_WORD = -21.5
    """A log probability. Four in five English words are above it, and four in five typos below."""

    def __init__(self, folder: Path) -> None:
        import sentencepiece

        super().__init__(folder / "encoder.onnx")
        # The same vocabulary as a tokenizer.json would take six times the memory.
        self._pieces = sentencepiece.SentencePieceProcessor(str(folder / "sentencepiece.bpe.model"))
        self._table = np.asarray(np.load(folder / "tokens.npy", mmap_mode="r"))

    def knows(self, word: str) -> bool:
        return bool(sum(map(self._pieces.get_score, self._pieces.encode(word))) > self._LIKELY_WORD)

    def token_states(self, text: str, layers: int) -> Vector:
        """A row for each token after so many layers. The text's vector then comes for free."""
        tokens = tuple(self.tokens(text))
        states, vector = self._session.run([f"layer_{layers - 1}", "vector"], self._inputs(tokens))
        self._remember(tokens, vector[0, 0])
        return np.asarray(states[0])

    def _tokenize(self, text: str) -> list[int]:
        # The model's ids are one higher than SentencePiece's, whose 0 is the unknown token.
        pieces = self._pieces.encode(text)[: MAX_TOKENS - 2]
        return [self._START, *(piece + 1 if piece else self.unknown for piece in pieces), self._END]

    def _run(self, tokens: Sequence[int]) -> Vector:
        return np.asarray(self._session.run(["vector"], self._inputs(tokens))[0][0, 0])

    def _inputs(self, tokens: Sequence[int]) -> dict[str, Vector]:
        rows = self._table[list(tokens)]
        return {"tokens": (rows["vector"] * rows["scale"][:, None])[None]}


class ExportedEncoder(Encoder):
    """A sentence model exported to ONNX. A text's vector is the mean of its tokens'."""

    def __init__(self, folder: Path) -> None:
        import tokenizers

        vocabulary, graph = (folder / name for name in EXPORTED_FILES)
        super().__init__(graph)
        tokenizer = tokenizers.Tokenizer.from_file(vocabulary)
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(MAX_TOKENS)
        self._tokenizer: Any = tokenizer.compile()
        self._inputs = [given.name for given in self._session.get_inputs()]
        self.unknown = self._tokenizer.token_to_id("[UNK]") or -1

    def knows(self, word: str) -> bool:
        return self._tokenizer.token_to_id(word) is not None

    def _tokenize(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text).ids)

    def _run(self, tokens: Sequence[int]) -> Vector:
        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        outputs = self._session.run(None, {name: inputs[name] for name in self._inputs})
        return np.asarray(outputs[0][0].mean(axis=0))


@cache
def encoder_in(folder: Path) -> Encoder:
    """The model in a folder, loaded once for the whole process."""
    converted = (folder / "encoder.onnx").exists()
    return SentencePieceEncoder(folder) if converted else ExportedEncoder(folder)
