import io
import subprocess
import sys
from statistics import mean

import pypdfium2
import pytest

from brain.recall.answers import recall
from connectors.files import UNREAD_SCANS, folder_feed, read_file
from connectors.files.scans import ocr_installed
from policies.access import OPERATOR
from policies.errors import UnreadableError
from policies.evidence import DOUBTFUL_BELOW
from policies.labels import TEAM
from tests import support
from tests.sayso.service.running import environment

LINE = "Invoice 20417 of 4,850 euros is due on 18 March."
needs_ocr = pytest.mark.skipif(not ocr_installed(), reason="the ocr extra is not installed")


def typeset(trailer=""):
    """A one-page PDF with a text layer. PDFium rebuilds the missing cross-reference table."""
    content = f"BT /F 12 Tf 20 25 Td ({LINE}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 330 60]/Contents 4 0 R/Resources"
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def scanned(kind, blur=0):
    filters = pytest.importorskip("PIL.ImageFilter")
    picture = pypdfium2.PdfDocument(typeset())[0].render(scale=2).to_pil()
    stream = io.BytesIO()
    picture.filter(filters.GaussianBlur(blur)).save(stream, kind)
    return stream.getvalue()


def test_a_text_layer_is_cited_by_page_and_carries_no_mark():
    [page] = read_file("a.pdf", typeset(), ref="file:a").passages
    assert (page.text, page.place, page.scan) == (LINE, "page 1", None)


def test_an_encrypted_pdf_is_named_as_such():
    key = "<" + "ab" * 32 + ">"
    locked = typeset(f"/ID[{key}{key}]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{key}/U{key}>>")
    with pytest.raises(UnreadableError, match="encrypted"):
        read_file("a.pdf", locked, ref="file:a")


@needs_ocr
def test_a_blurred_scan_is_less_sure_than_a_clean_one():
    [clean] = read_file("a.png", scanned("PNG"), ref="file:a").passages
    [blurred] = read_file("a.png", scanned("PNG", blur=4), ref="file:a").passages
    assert [word for word, _ in clean.scan] == LINE.split()
    assert min(sure for _, sure in clean.scan) >= DOUBTFUL_BELOW
    assert mean(sure for _, sure in blurred.scan) < DOUBTFUL_BELOW


@needs_ocr
def test_scans_are_counted_and_named_then_read_once_ocr_is_there(make_brain, tmp_path, monkeypatch):
    brain, feed = make_brain("none"), folder_feed(tmp_path, TEAM)
    (tmp_path / "invoice.pdf").write_bytes(scanned("PDF"))
    with monkeypatch.context() as without_extra:
        without_extra.setitem(sys.modules, "rapidocr", None)
        first, second = support.load(brain, feed), support.load(brain, feed)
    assert +first.omitted == {UNREAD_SCANS: 1}
    assert first.skipped[0].item.endswith("invoice.pdf")
    assert (second.sources, second.skipped) == (0, first.skipped)

    assert not support.load(brain, feed).skipped
    [hit] = recall(brain, "invoice 20417", OPERATOR).hits
    assert hit.ocr_confidence > DOUBTFUL_BELOW


OFFLINE = """
import os, sys

def watch(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo")
    if event == "import" and arguments[0].startswith("onnxruntime"):
        assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1"

sys.addaudithook(watch)
from connectors.files import read_file

print(read_file("a.png", sys.stdin.buffer.read(), ref="file:a").passages[0].text)
"""


@needs_ocr
def test_ocr_opens_no_connection_and_switches_telemetry_off_first():
    command = [sys.executable, "-c", OFFLINE]
    done = subprocess.run(command, input=scanned("PNG"), env=environment({}), capture_output=True)
    assert done.stdout.decode().strip() == LINE, done.stderr.decode()
