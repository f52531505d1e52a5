"""Fine-tunes a copy of the search model's upper layers to tell what is worth remembering.

The lower layers stay as they are, so the copy reads token states that search computes anyway.
"""

import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import huggingface_hub as hub
import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from brain.detector.network import SHARED_LAYERS, STATES, VECTOR
from brain.search.models.convert import Array, GraphBuilder
from brain.search.models.download import GRANITE, GRANITE_REVISION

States = NDArray[np.float16]
"""A text's token states. Half precision is enough, and all texts are held in memory."""

EPOCHS = 2
LEARNING_RATE = 2e-4
BATCH = 32
DROPOUT = 0.1
_WARM_UP = 0.1
_BATCHES_SORTED_TOGETHER = 30


class UpperLayers:
    """The layers above `SHARED_LAYERS`, and a linear head on the first token."""

    def __init__(self) -> None:
        config, tensors = (
            hub.hf_hub_download(GRANITE, name, revision=GRANITE_REVISION)
            for name in ("config.json", "model.safetensors")
        )
        self._config = json.loads(Path(config).read_bytes())
        self._numbers = range(SHARED_LAYERS, self._config["num_hidden_layers"])
        ours = tuple(f"encoder.layer.{number}." for number in self._numbers)
        with safe_open(tensors, "pt") as published:
            names = filter(lambda name: name.startswith(ours), published.keys())
            self._weights = {name: published.get_tensor(name).float() for name in names}
        self._weights["head.weight"] = torch.zeros(1, self._config["hidden_size"])
        self._weights["head.bias"] = torch.zeros(1)

    def fit(
        self, states: Sequence[States], worth: Sequence[float], weight: Sequence[float]
    ) -> None:
        """Learn each text's worth from its token states."""
        torch.manual_seed(0)
        torch.set_num_threads(1)
        shuffler = random.Random(0)
        batches = [batch for _ in range(EPOCHS) for batch in _batches(states, shuffler)]
        learned = [each.requires_grad_() for each in self._weights.values()]
        optimiser = torch.optim.AdamW(learned, LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: _pace((step + 0.5) / len(batches))
        )
        targets, weights = torch.tensor(worth), torch.tensor(weight)
        for batch in batches:
            with torch.autocast("cpu", torch.bfloat16):
                logits = self._logits([torch.from_numpy(states[at]).float() for at in batch])
            functional.binary_cross_entropy_with_logits(
                logits.float(), targets[batch], weights[batch]
            ).backward()
            torch.nn.utils.clip_grad_norm_(learned, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()

    def export(self, path: Path) -> Array:
        """Write the layers as an int8 graph. Returns the head's weights, with its bias last."""
        weights = {name: each.detach().numpy() for name, each in self._weights.items()}
        graph, states = GraphBuilder(weights, self._config), STATES
        for number in self._numbers:
            states = graph.layer(states, number, first_token_only=number == self._numbers[-1])
        onnx.save(graph.model(STATES, {VECTOR: states}), path)
        return np.append(weights["head.weight"], weights["head.bias"])

    def _logits(self, texts: list[Any]) -> Any:
        states = _dropped(pad_sequence(texts, batch_first=True))
        lengths = torch.tensor([len(text) for text in texts])
        present = (torch.arange(states.shape[1]) < lengths[:, None])[:, None, None]
        for number in self._numbers:
            wanted = states[:, :1] if number == self._numbers[-1] else states
            states = self._layer(f"encoder.layer.{number}", wanted, states, present)
        return self._linear(_dropped(states[:, 0]), "head")[:, 0]

    def _layer(self, name: str, wanted: Any, states: Any, present: Any) -> Any:
        def heads(given: Any, part: str) -> Any:
            projected = self._linear(given, f"{name}.attention.self.{part}")
            return projected.unflatten(2, (self._config["num_attention_heads"], -1)).transpose(1, 2)

        attended = functional.scaled_dot_product_attention(
            heads(wanted, "query"), heads(states, "key"), heads(states, "value"), present
        )
        mixed = self._output(attended.transpose(1, 2).flatten(2), wanted, f"{name}.attention")
        wide = functional.gelu(self._linear(mixed, f"{name}.intermediate.dense"))
        return self._output(wide, mixed, name)

    def _output(self, states: Any, residual: Any, name: str) -> Any:
        summed = self._linear(states, f"{name}.output.dense") + residual
        gain, bias = (self._weights[f"{name}.output.LayerNorm.{p}"] for p in ("weight", "bias"))
        return functional.layer_norm(summed, gain.shape, gain, bias, self._config["layer_norm_eps"])

    def _linear(self, states: Any, name: str) -> Any:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.linear(states, weight, bias)


def _dropped(states: Any) -> Any:
    return functional.dropout(states, DROPOUT)


def _pace(progress: float) -> float:
    """The share of the learning rate in use. It rises at first, and then falls to nothing."""
    return max(min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP)), 0)


def _batches(states: Sequence[States], shuffler: random.Random) -> list[list[int]]:
    """One epoch in random order. A batch holds texts of like length, so little is padding."""
    order = shuffler.sample(range(len(states)), len(states))
    batches = []
    for start in range(0, len(order), BATCH * _BATCHES_SORTED_TOGETHER):
        run = order[start : start + BATCH * _BATCHES_SORTED_TOGETHER]
        run.sort(key=lambda at: len(states[at]))
        batches += [run[at : at + BATCH] for at in range(0, len(run), BATCH)]
    shuffler.shuffle(batches)
    return batches
