"""OCR of images and scanned pages, with the engine's confidence in each word."""

import io
import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from connectors.files.text import oversized
from policies.errors import UnreadableError
from policies.evidence import Passage

if TYPE_CHECKING:
    from PIL.Image import Image

UNREAD_SCANS = "scans_awaiting_ocr"
"""The omission that counts images and pages left unread for want of the `ocr` extra."""
MAX_PIXELS = 80_000_000
MAX_SCANNED_PAGES = 500
LONGEST_SIDE = 2000
"""In pixels. The engine shrinks anything larger."""


def ocr_installed() -> bool:
    """Whether the `ocr` extra is there."""
    return find_spec("rapidocr") is not None


def read_image(data: bytes, omitted: Counter[str]) -> Iterator[Passage]:
    """The text in a picture, or in each page of a TIFF."""
    if not ocr_installed():
        omitted[UNREAD_SCANS] += 1
        return
    from PIL import Image

    with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "TIFF", "WEBP", "BMP"]) as image:
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        check_page_count(pages)
        for index in range(pages):
            image.seek(index)
            if image.width * image.height > MAX_PIXELS:
                raise oversized(f"{MAX_PIXELS:,} pixels")
            yield scan(_on_paper(image), f"page {index + 1}" if pages > 1 else None)


def check_page_count(pages: int) -> None:
    """Refuse a file whose OCR would hold up the run for hours."""
    if pages > MAX_SCANNED_PAGES:
        raise oversized(f"{MAX_SCANNED_PAGES} scanned pages")


def scan(image: "Image", place: str | None) -> Passage:
    """What OCR reads in an image. A word is as sure as its least sure character."""
    engine = _engine()
    # The engine's own word scores pair the nth word with the nth character's score, so we stop
    # a step short of them.
    _, _, read, _ = engine.run_ocr_steps(*engine.preprocess_img(engine.load_img(image)))
    lines = list(zip(read.txts, read.word_results, strict=True)) if read.txts else []
    words = [
        (word[0], round(min(characters.confs[word.start() : word.end()]), 3))
        for line, characters in lines
        for word in re.finditer(r"\S+", line)
    ]
    text = "\n".join(line.strip() for line, _ in lines if line.strip())
    return Passage(text, place=place, scan=words)


def _on_paper(image: "Image") -> "Image":
    """Upright, no larger than needed, and white where it was transparent."""
    from PIL import Image, ImageOps

    page = ImageOps.exif_transpose(image).convert("RGBA")
    page.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return Image.alpha_composite(Image.new("RGBA", page.size, "white"), page).convert("RGB")


@cache
def _engine() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # The runtime reads it on import.
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Det.model_path": _model("det"),
            "Rec.model_path": _model("rec"),
            "Global.log_level": "error",
            "Global.return_word_box": True,
            # The step that rights upside-down lines also turns long upright ones over.
            "Global.use_cls": False,
            # Bounding the short side instead would blow a narrow strip up many times.
            "Det.limit_type": "max",
        }
    )


def _model(step: str) -> str:
    """The model that came with the package. Given no path, the engine may download one."""
    for model in files("rapidocr").joinpath("models").iterdir():
        if f"_{step}_" in model.name and model.name.endswith(".onnx"):
            return str(model)
    raise UnreadableError("The OCR models are missing. Install Sayso's `ocr` extra again.")
