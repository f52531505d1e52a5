"""Small files of each format, built in memory."""

import io
import struct
import zipfile

from connectors.files import read_file

_ODF = ("office", "text", "style", "table", "drawing", "form", "field")
_SECTOR, _SMALL_SECTOR = 512, 64
_END, _FREE, _TABLE = -2, -1, -3


def read(name, data):
    return read_file(name, data.encode() if isinstance(data, str) else data, ref="file:test")


def cited(source):
    return [(passage.place, passage.text) for passage in source.passages]


def text_of(name, data):
    return "\n".join(passage.text for passage in read(name, data).passages)


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def odt(body, styles="", shared=""):
    names = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in _ODF)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as packed:
        packed.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        packed.writestr(
            "styles.xml", f"<office:document-styles {names}>{shared}</office:document-styles>"
        )
        packed.writestr(
            "content.xml",
            f'<office:document-content {names} xmlns:dc="http://purl.org/dc/elements/1.1/">'
            f"<office:automatic-styles>{styles}</office:automatic-styles>"
            f"<office:body><office:text>{body}</office:text></office:body>"
            "</office:document-content>",
        )
    return stream.getvalue()


def pdf(content, *annotations):
    """One page. PDFium rebuilds the missing cross-reference table."""
    refs = [f"{number} 0 R" for number in range(5, 5 + len(annotations))]
    fields = " ".join(ref for ref, each in zip(refs, annotations, strict=True) if "/FT" in each)
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{f'/AcroForm<</Fields[{fields}]>>' if fields else ''}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R/Annots[{' '.join(refs)}]"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
        *(f"<</Type/Annot{each}>>" for each in annotations),
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def msg(properties, *attachments):
    """An Outlook message. Properties are by MAPI id: text, bytes, or a time as a FILETIME."""
    return _compound_file(inner_msg(properties, *attachments, header=32))


def inner_msg(properties, *attachments, header=24):
    """A message as the value of another's attachment."""
    root = _property_streams(properties, header)
    for number, attachment in enumerate(attachments):
        root[f"__attach_version1.0_#{number:08X}"] = _property_streams(attachment, header=8)
    return root


def _property_streams(properties, header):
    streams, listing = {}, bytes(header)
    for id, value in properties.items():
        kind = {str: 0x1F, bytes: 0x102, int: 0x40, dict: 0x0D}[type(value)]
        if not isinstance(value, int):
            data = value.encode("utf-16-le") if isinstance(value, str) else value
            streams[f"__substg1.0_{id:04X}{kind:04X}"], value = data, len(data)
        listing += struct.pack("<HHIQ", kind, id, 6, value)
    return streams | {"__properties_version1.0": listing}


def _compound_file(root):
    """Folders and streams, each under 4 KB, in Microsoft's compound file format."""
    small, small_chain, entries = bytearray(), [], [["Root Entry", 5, _FREE, _FREE, 0, 0]]

    def add(folder, parent):
        for name, content in folder.items():
            entry = [name, 1, parent[3], _FREE, 0, 0]  # Name, type, sibling, child, start, size.
            parent[3] = len(entries)
            entries.append(entry)
            if isinstance(content, dict):
                add(content, entry)
            else:
                entry[1] = 2
                entry[4:] = _append(small, small_chain, content, _SMALL_SECTOR), len(content)

    add(root, entries[0])
    body, chain = bytearray(), [_TABLE]
    entries[0][4:] = _append(body, chain, small, _SECTOR), len(small)
    small_table = _append(body, chain, _table(small_chain), _SECTOR)
    directory = _append(body, chain, b"".join(_entry(*each) for each in entries), _SECTOR)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x8i", 0x3E, 3, 0xFFFE, 9, 6, 1, directory, 0, 4096, small_table, 1, _END, 0
    )
    return (header + _table([0]))[:_SECTOR] + _table(chain) + body


def _append(space, chain, data, sector):
    start, count = len(chain), -(-len(data) // sector)
    chain += [*range(start + 1, start + count), _END]
    space += data.ljust(count * sector, b"\0")
    return start


def _table(chain):
    return struct.pack(f"<{len(chain)}i", *chain).ljust(_SECTOR, b"\xff")


def _entry(name, kind, sibling, child, start, size):
    encoded = f"{name}\0".encode("utf-16-le")
    fields = (encoded, len(encoded), kind, 1, _FREE, sibling, child, start, size)
    return struct.pack("<64sHBB3i36xiQ", *fields)
