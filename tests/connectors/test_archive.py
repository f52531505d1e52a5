import io
import struct
import unicodedata
from datetime import UTC, datetime
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile, ZipInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from connectors.archive import MB, Archive, check_zip, parse_json
from policies.errors import SaysoError, UnreadableError

FILES = {"a.json": b"[1]", "b/c.txt": b"hello"}


def zipped(files, method=ZIP_DEFLATED):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", method) as packed:
        for name, data in files.items():
            packed.writestr(name, data)
    return buffer.getvalue()


def patched(data, offset, layout, value):
    """A ZIP with one field of its first directory record overwritten."""
    data = bytearray(data)
    struct.pack_into(layout, data, data.index(b"PK\x01\x02") + offset, value)
    return bytes(data)


@pytest.fixture
def contents(tmp_path):
    def read(data):
        (tmp_path / "export.zip").write_bytes(data)
        with Archive(tmp_path / "export.zip") as archive:
            return {name: entry.read() for name, entry in archive.entries.items()}

    return read


@pytest.mark.parametrize(
    "data",
    [
        zipped(FILES),
        zipped({f"My export/inner/{name}": data for name, data in FILES.items()}),
        zipped({name.replace("/", "\\"): data for name, data in FILES.items()}),
        zipped({"x/": b"", "x/Part-1.zip": zipped(FILES), "__MACOSX/x/._Part-1.zip": b"junk"}),
        zipped({f"Part-{len(name)}.zip": zipped({name: data}) for name, data in FILES.items()}),
        zipped(FILES | {".DS_Store": b"", "b/._c.txt": b""}),
    ],
    ids=["plain", "in a folder", "backslashes", "nested", "in parts", "junk"],
)
def test_wrapping_is_removed(contents, data):
    assert contents(data) == FILES


def test_a_zip_among_other_files_is_just_a_file(contents):
    files = FILES | {"attached.zip": zipped(FILES)}
    assert contents(zipped(files)) == files


def test_a_folder_reads_like_its_zip_and_links_are_not_followed(tmp_path):
    (tmp_path / "secret").write_text("outside")
    for name, data in FILES.items():
        path = tmp_path / "export/wrapped" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    (tmp_path / "export/link").symlink_to(tmp_path / "secret")
    with Archive(tmp_path / "export") as archive:
        assert {name: entry.read() for name, entry in archive.entries.items()} == FILES


def test_entries_tell_their_size_and_time(tmp_path):
    (tmp_path / "e.zip").write_bytes(zipped({ZipInfo("a", (2024, 5, 6, 7, 8, 10)): b"12345"}))
    with Archive(tmp_path / "e.zip") as archive:
        entry = archive.entries["a"]
    assert (entry.size, entry.modified) == (5, datetime(2024, 5, 6, 7, 8, 10, tzinfo=UTC))


def test_utf8_names_without_the_flag_are_repaired(contents):
    data = zipped({"xxxxxx.json": b""}).replace(b"xxxxxx", "设计".encode())
    assert list(contents(data)) == ["设计.json"]


@pytest.mark.parametrize("name", ["9.41\u202fAM.png", "├⌐.txt"])
def test_flagged_names_are_left_alone(contents, name):
    assert list(contents(zipped({name: b""}))) == [name]


def test_names_are_composed(contents):
    assert list(contents(zipped({unicodedata.normalize("NFD", "デザイン"): b""}))) == ["デザイン"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped(FILES)[:-30], "truncated.*Download it again"),
        (b"", "not a ZIP"),
        (b"<html>", "not a ZIP"),
        (patched(zipped(FILES), 8, "<H", 1), "encrypted.*password"),
        (zipped(FILES, ZIP_BZIP2), "other than Deflate"),
        (zipped({"a": bytes(20 * MB)}), "ZIP bomb"),
        (zipped({"a.zip": zipped({"a": bytes(20 * MB)})}), "ZIP bomb"),
        (zipped({"1.zip": zipped({"2.zip": zipped({"3.zip": zipped({"4.zip": b""})})})}), "deep"),
    ],
    ids=["cut", "empty", "page", "encrypted", "bzip2", "bomb", "nested bomb", "deep"],
)
def test_a_bad_zip_is_refused_with_its_cause(contents, data, cause):
    with pytest.raises(SaysoError, match=f"export.zip.*{cause}"):
        contents(data)


def test_a_wrong_path_is_named(tmp_path):
    with pytest.raises(SaysoError, match=r"nowhere\.zip.*Check the path"):
        Archive(tmp_path / "nowhere.zip")


def test_an_entry_that_lies_about_its_size_is_unreadable_and_the_rest_is_read(tmp_path):
    (tmp_path / "e.zip").write_bytes(patched(zipped({"a": bytes(MB), "b": b"ok"}), 24, "<I", 10))
    with Archive(tmp_path / "e.zip") as archive:
        with pytest.raises(UnreadableError, match="damaged"):
            archive.entries["a"].read()
        assert archive.entries["b"].read() == b"ok"


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(1024 * MB)
    with Archive(tmp_path) as archive, pytest.raises(UnreadableError, match="limit is 32 MB"):
        archive.entries["big.json"].json()


def test_any_zip_can_be_checked_against_a_size():
    with pytest.raises(UnreadableError, match="limit is 1 MB"):
        check_zip(ZipFile(io.BytesIO(zipped({"a": bytes(2 * MB)}))), MB)


def test_json_may_have_a_byte_order_mark():
    assert parse_json('\ufeff{"a": "é"}'.encode()) == {"a": "é"}


@pytest.mark.parametrize("data", [b"", b"[1,", b"\xff", b"[" * 9999 + b"]" * 9999], ids=len)
def test_bad_json_is_unreadable(data):
    with pytest.raises(UnreadableError, match="not valid UTF-8 JSON"):
        parse_json(data)


def test_json_with_too_many_values_is_refused_unparsed():
    with pytest.raises(UnreadableError, match="JSON values"):
        parse_json(b"[" + b"{}," * 1_000_000 + b"{}]")


@given(st.integers(0, len(zipped(FILES)) - 1), st.integers(0, 255))
def test_damage_anywhere_gives_a_message_or_true_bytes(contents, at, byte):
    data = bytearray(zipped(FILES))
    data[at] = byte
    try:
        found = contents(bytes(data))
    except SaysoError as error:
        assert str(error).endswith(".")
    else:
        assert set(found.values()) <= {*FILES.values(), b""}
