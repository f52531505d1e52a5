"""An office file as a ZIP of XML parts, which can be amended before a converter reads it."""

import io
import posixpath
from collections import Counter
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from connectors.archive import MB, open_zip
from connectors.files.text import oversized
from connectors.notation import struck
from policies.errors import UnreadableError

MAX_UNPACKED_BYTES = 400 * MB

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_XML = (".xml", ".rels")


class Package:
    """The parts of one file, by name. Raises `UnreadableError` if it is encrypted or too large."""

    def __init__(self, data: bytes, max_xml_bytes: int) -> None:
        if data.startswith(_COMPOUND_FILE):
            raise UnreadableError(
                "It is encrypted, or in the format of Office 2003. "
                "Save a copy in the current format, without a password."
            )
        if not data.startswith(b"PK"):
            raise UnreadableError(
                "It is corrupt, or not an Office file. Open it and save it again."
            )
        self._packed = open_zip(io.BytesIO(data), MAX_UNPACKED_BYTES)
        self._amended: dict[str, bytes] = {}
        self.names = {part.filename: part.file_size for part in self._packed.infolist()}
        if sum(size for name, size in self.names.items() if name.endswith(_XML)) > max_xml_bytes:
            raise oversized(f"{max_xml_bytes // MB} MB unpacked, not counting pictures")

    def read(self, name: str) -> bytes:
        return self._amended.get(name) or self._packed.read(name)

    def parse(self, name: str) -> Any:
        """A part's root element."""
        from lxml import etree

        parser = etree.XMLParser(resolve_entities=False, remove_comments=True)
        return etree.fromstring(self.read(name), parser)

    def amend(self, name: str, content: Any) -> None:
        """Replace a part with these bytes, or with this element."""
        from lxml import etree

        is_bytes = isinstance(content, bytes)
        self._amended[name] = content if is_bytes else etree.tostring(content, encoding="utf-8")

    def links(self, name: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that a part links to, by the link's id."""
        folder, found = posixpath.dirname(name), {}
        for link in self._listing(name):
            target = posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")
            if target in self.names:
                found[link.get("Id")] = (link.get("Type").rpartition("/")[2], target)
        return found

    def addresses(self, name: str) -> dict[str, str]:
        """Where each link that leads out of the file goes, by the link's id."""
        outward = (link for link in self._listing(name) if link.get("TargetMode") == "External")
        return {link.get("Id"): link.get("Target") for link in outward}

    def linked(self, name: str, *kinds: str) -> list[str]:
        """The parts of these kinds that a part links to."""
        return [target for kind, target in self.links(name).values() if kind in kinds]

    def listed(self, name: str, tag: str) -> list[tuple[Any, str]]:
        """The slides or sheets that a part lists, in order: each entry, and the part it names."""
        links = self.links(name)
        entries = self.parse(name).iterfind(f"*/{{*}}{tag}")
        # An entry has two ids. The one in a namespace is that of its link.
        ids = (
            (entry, entry.xpath("string(@*[local-name() = 'id'][namespace-uri()])"))
            for entry in entries
        )
        return [(entry, links[id][1]) for entry, id in ids if id in links]

    def main_part(self) -> str:
        """The document, presentation or workbook itself."""
        return self.linked("", "officeDocument")[0]

    def charts(self) -> list[str]:
        return [name for name in self.names if "/charts/chart" in name and name.endswith(".xml")]

    def count_embedded(self, omitted: Counter[str]) -> None:
        """Count the files inside this one. A chart's own workbook only repeats the chart."""
        of_charts = {part for chart in self.charts() for part in self.linked(chart, "package")}
        embedded = {name for name, size in self.names.items() if "/embeddings/" in name and size}
        omitted["embedded_objects"] += len(embedded - of_charts)

    def saved(self) -> bytes:
        """The file with its amendments. Pictures are emptied, as no converter needs them."""
        stream = io.BytesIO()
        with ZipFile(stream, "w") as packed:
            for name in self.names:
                is_picture = "/media/" in name or name.startswith("Pictures/")
                packed.writestr(name, b"" if is_picture else self.read(name))
        return stream.getvalue()

    def _listing(self, name: str) -> Any:
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{base}.rels")
        return self.parse(listing) if listing in self.names else ()


def attribute(element: Any, name: str) -> str | None:
    """An attribute in any namespace: the strict and the usual Office formats differ in those."""
    values = (value for key, value in element.items() if key.rpartition("}")[2] == name)
    return next(values, None)


def paragraphs(element: Any) -> Iterator[str]:
    """The text of each paragraph in an element of a Word or drawing part."""
    for paragraph in element.iter("{*}p"):
        if text := "".join(map(_run_text, paragraph.iterfind(".//{*}r"))).strip():
            yield text


def _run_text(run: Any) -> str:
    pieces = run.iterchildren("{*}t", "{*}tab", "{*}br")
    text = "".join(piece.text or " " for piece in pieces)
    strikes = run.xpath(
        "*[@strike != 'noStrike'] | */*[local-name() = 'strike' or local-name() = 'dstrike']"
        "[not(@*[. = '0' or . = 'false'])]"
    )
    return struck(text) if strikes else text
