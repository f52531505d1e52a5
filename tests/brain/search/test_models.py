"""Fetching, converting and running the default model."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file

from brain.recall.answers import KEYWORDS_ONLY, recall
from brain.search import Embedder, embedder
from brain.search.models import download
from brain.search.models.encoders import SentencePieceEncoder
from policies.access import OPERATOR
from tests.support import remember

WIDTH = 32


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A tiny model of random weights in the publisher's format, and an empty cache."""
    folder, draw = tmp_path / "published", np.random.default_rng(0)
    folder.mkdir()
    vocabulary = download.model_folder(download.GRANITE) / "sentencepiece.bpe.model"
    (folder / vocabulary.name).symlink_to(vocabulary)
    config = {"hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 1}
    (folder / "config.json").write_text(json.dumps(config | {"layer_norm_eps": 1e-12}))
    tables = {"word": 250_002, "position": 300, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (n, WIDTH) for name, n in tables.items()}
    parts = "attention.self.query attention.self.key attention.self.value attention.output.dense"
    parts += " attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm"
    for name in ["embeddings.LayerNorm", *(f"encoder.layer.0.{part}" for part in parts.split())]:
        shapes[f"{name}.weight"] = (WIDTH,) if name.endswith("Norm") else (WIDTH, WIDTH)
        shapes[f"{name}.bias"] = (WIDTH,)
    weights = {name: draw.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(download, "_download", lambda model, name, revision: folder / name)
    return folder


def test_a_question_is_nearer_its_answer_in_another_language_than_to_other_english():
    texts = ["Wann wird die Miete bezahlt?", "Rent is paid on the first.", "When is lunch served?"]
    question, answer, other = Embedder().embed(texts)
    assert question @ answer > question @ other


def test_tokens_have_the_ids_that_the_model_was_trained_on():
    assert Embedder().load().tokens("Hello world") == [0, 35378, 8999, 2]


def test_many_at_once_convert_the_model_once(published, caplog):
    with ThreadPoolExecutor(3) as pool:
        (folder,) = set(pool.map(download.model_folder, [download.GRANITE] * 3))
    assert len(caplog.records) == 1
    assert SentencePieceEncoder(folder).embed("a cat").shape == (WIDTH,)


def test_a_failed_conversion_leaves_no_model_and_the_next_one_works(published):
    (published / "model.safetensors").rename(published / "aside")
    assert not Embedder().available
    assert not download.is_downloaded(download.GRANITE)
    (published / "aside").rename(published / "model.safetensors")
    assert Embedder().available


def test_a_damaged_model_is_converted_again_and_kept_until_then(published):
    folder = download.model_folder(download.GRANITE)
    (folder / "encoder.onnx").write_bytes(b"cut short")
    (published / "model.safetensors").rename(published / "aside")
    assert not Embedder().available
    assert (folder / "tokens.npy").exists()
    (published / "aside").rename(published / "model.safetensors")
    assert Embedder().available


def test_a_missing_folder_is_not_looked_for_on_the_hub(tmp_path):
    with pytest.raises(FileNotFoundError, match="no folder"):
        download.model_folder(str(tmp_path / "models"))


@pytest.mark.sqlite_only
def test_a_question_does_not_wait_for_a_download(make_brain, monkeypatch):
    brain = make_brain("somebody/some-model")
    started, answered = threading.Event(), threading.Event()

    def slow(model):
        started.set()
        assert answered.wait(60)
        raise OSError

    monkeypatch.setattr(embedder, "model_folder", slow)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(brain.search.warm)
        started.wait()
        remember(brain, "Receipts go into Pleo within thirty days.")
        answer = recall(brain, "receipts", OPERATOR)
        answered.set()
    assert (len(answer.hits), answer.notice) == (1, KEYWORDS_ONLY)
