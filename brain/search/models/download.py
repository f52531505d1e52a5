"""Finding a model's files, and fetching them the first time."""

import logging
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
from filelock import FileLock

GRANITE = "ibm-granite/granite-embedding-107m-multilingual"
GRANITE_REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
EXPORTED_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
"""What the repository or folder of any other model must hold."""

_GRANITE_FILES = ("config.json", "sentencepiece.bpe.model", "model.safetensors")
_CONVERSION = 1
"""Raise this whenever `convert.py` writes something else, and the model is converted again."""
_CONVERTER = Path(__file__).with_name("convert.py")
_log = logging.getLogger(__name__)


def model_folder(model: str) -> Path:
    """Where a model's files are. The hub is asked only for what is missing."""
    folder = _folder(model)
    if is_downloaded(model):
        return folder
    if model == GRANITE:
        _install_granite(folder)
    elif model.startswith(("/", ".", "~")):
        raise FileNotFoundError(f"There is no folder {model}")
    else:
        for name in EXPORTED_FILES:
            _download(model, name, folder=folder)
    return folder


def repaired_folder(model: str) -> Path:
    """Convert a damaged default model again. Its files stay unless that succeeds."""
    folder = _folder(model)
    if model == GRANITE:
        _install_granite(folder, again=True)
    return folder


def is_downloaded(model: str) -> bool:
    """Whether a model can be loaded without the network."""
    if model == GRANITE or Path(model).is_dir():
        return _folder(model).exists()
    return all((_folder(model) / name).exists() for name in EXPORTED_FILES)


def _folder(model: str) -> Path:
    if Path(model).is_dir():
        return Path(model)
    folder = platformdirs.user_cache_path("sayso") / "models" / model.replace("/", "--")
    return folder / f"{GRANITE_REVISION[:12]}-{_CONVERSION}" if model == GRANITE else folder


def _install_granite(folder: Path, *, again: bool = False) -> None:
    """One process does the work while others wait. The folder appears whole, or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / "lock"):
        if folder.exists() and not again:
            return
        _log.warning("Fetching the search model %s (220 MB). This happens once.", GRANITE)
        files = [_download(GRANITE, name, GRANITE_REVISION) for name in _GRANITE_FILES]
        draft = folder.with_name("draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        command = [sys.executable, "-P", str(_CONVERTER), str(files[0].parent), str(draft)]
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)


def _download(model: str, name: str, revision: str = "main", folder: Path | None = None) -> Path:
    """Fetch one file. The hub's client shows its progress on stderr."""
    import huggingface_hub as hub

    if folder or not hub.try_to_load_from_cache(model, name, revision=revision):
        # A download retries for long, so first make one short call that does not.
        hub.get_hf_file_metadata(hub.hf_hub_url(model, name, revision=revision), timeout=5)
    return Path(hub.hf_hub_download(model, name, revision=revision, local_dir=folder))
