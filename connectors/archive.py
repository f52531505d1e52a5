"""An export as a set of named files, whether it came as a ZIP or was unpacked into a folder."""

import codecs
import os
import shutil
import stat
import tempfile
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, Any, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import orjson

from policies.errors import SaysoError, UnreadableError

MB = 2**20
MAX_ENTRY_BYTES = 100 * MB
MAX_JSON_BYTES = 32 * MB
MAX_JSON_VALUES = 2_000_000
MAX_ARCHIVE_BYTES = 50_000 * MB
MAX_ENTRIES = 1_000_000
MAX_NESTING = 3
MAX_RATIO = 200
"""Real exports shrink 5 to 20 times. Deflate's limit, which a bomb comes near, is about 1,000."""
HARMLESS_BYTES = 16 * MB
"""Up to this unpacked size any ratio is allowed: a small, repetitive file packs very well."""

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_JUNK = frozenset({"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"})
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


@dataclass(frozen=True, slots=True)
class Entry:
    """One file. `name` is its path from the export's root, in NFC and with forward slashes."""

    name: str
    size: int
    modified: datetime | None
    """A ZIP records no time zone, so its times are read as UTC."""
    _open: Callable[[], IO[bytes]]

    def read(self, limit: int = MAX_ENTRY_BYTES) -> bytes:
        """Its bytes. Raises `UnreadableError` if it is damaged or larger than `limit`."""
        _check_size(self.size, limit)
        with self._opened() as stream:
            # Asking for a length keeps an entry that lies about its size from filling memory.
            return stream.read(self.size)

    def json(self) -> Any:
        """Its content as JSON. Raises `UnreadableError`."""
        return parse_json(self.read(MAX_JSON_BYTES))

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        try:
            with self._open() as stream:
                yield stream
        except OSError as error:
            raise UnreadableError(f"It cannot be read: {error.strerror or 'damaged'}.") from error
        except _DAMAGE as error:
            raise UnreadableError("It is damaged in the ZIP. Download the export again.") from error


class Archive:
    """The files of an export, by name and in name order, without the wrapping people add.

    Wrapping is a folder around everything, or a ZIP that holds nothing but other ZIPs.
    """

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).expanduser()
        self._resources = ExitStack()
        try:
            entries = self._unwrap(self._list())
        except UnreadableError as error:
            self.close()
            raise SaysoError(f"Cannot open {self.path}. {error}") from error
        self.entries = {entry.name: entry for entry in sorted(entries, key=lambda e: e.name)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the ZIP. Its entries cannot be read afterwards."""
        self._resources.close()

    def _list(self) -> list[Entry]:
        try:
            if self.path.is_dir():
                return list(_folder_entries(self.path))
            if self.path.is_file():
                return self._zip_entries(self._resources.enter_context(self.path.open("rb")))
        except OSError as error:
            raise UnreadableError(f"{error.strerror}. Check the path and its rights.") from error
        raise UnreadableError("There is no such file or folder. Check the path.")

    def _zip_entries(self, stream: IO[bytes]) -> list[Entry]:
        packed = self._resources.enter_context(open_zip(stream, MAX_ARCHIVE_BYTES))
        return [
            Entry(name, info.file_size, _zip_time(info), partial(packed.open, info))
            for info in packed.infolist()
            if not (name := _zip_name(info)).endswith("/") and not _is_junk(name)
        ]

    def _unwrap(self, entries: list[Entry]) -> list[Entry]:
        nesting = 0
        while entries and all(entry.name.lower().endswith(".zip") for entry in entries):
            nesting += 1
            if nesting > MAX_NESTING:
                raise UnreadableError(f"It nests ZIPs over {MAX_NESTING} deep. Unpack it first.")
            entries = [inner for entry in entries for inner in self._unpack(entry)]
            _check_growth(sum(entry.size for entry in entries), self._size_on_disk())
        names = [entry.name for entry in entries]
        root = os.path.commonprefix(names).rfind("/") + 1  # noqa: RUF071
        return [replace(entry, name=entry.name[root:]) for entry in entries] if root else entries

    def _size_on_disk(self) -> int:
        if self.path.is_dir():
            return sum(entry.size for entry in _folder_entries(self.path))
        return self.path.stat().st_size

    def _unpack(self, entry: Entry) -> list[Entry]:
        # A ZIP is read by seeking, which inside another ZIP would unpack it from the start.
        copy = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with entry._opened() as stream:
            shutil.copyfileobj(stream, copy)
        return self._zip_entries(copy)


def open_zip(stream: IO[bytes], max_bytes: int) -> ZipFile:
    """Open a ZIP that passes `check_zip`. Raises `UnreadableError`."""
    try:
        packed = ZipFile(stream)
    except (*_DAMAGE, OSError) as error:
        stream.seek(0)
        if stream.read(2) == b"PK":
            raise UnreadableError("The ZIP is truncated or damaged. Download it again.") from error
        raise UnreadableError("It is not a ZIP. Give the file as it was exported.") from error
    check_zip(packed, max_bytes)
    return packed


def check_zip(packed: ZipFile, max_bytes: int) -> None:
    """Raise `UnreadableError` for a ZIP that is encrypted, a bomb, or over `max_bytes` unpacked.

    It reads only the ZIP's directory, and so trusts the sizes declared there.
    """
    infos = packed.infolist()
    if len(infos) > MAX_ENTRIES:
        raise UnreadableError(f"The ZIP holds over {MAX_ENTRIES:,} files. Split it up.")
    if any(info.flag_bits & _ENCRYPTED for info in infos):
        raise UnreadableError("The ZIP is encrypted. Unpack it with its password first.")
    if any(info.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for info in infos):
        # Python unpacks bzip2 and LZMA with no bound on the output.
        raise UnreadableError("The ZIP uses a compression other than Deflate. Unpack it first.")
    unpacked = sum(info.file_size for info in infos)
    # Entries of a bomb can share their bytes, so the sum of their packed sizes proves nothing.
    _check_growth(unpacked, packed.start_dir)
    _check_size(unpacked, max_bytes)


def parse_json(data: bytes) -> Any:
    """Read UTF-8 JSON, with or without a byte order mark. Raises `UnreadableError`."""
    _check_size(len(data), MAX_JSON_BYTES)
    # Tiny values take up to 30 times more room in memory than in the file.
    if sum(map(data.count, (b",", b"[", b"{"))) > MAX_JSON_VALUES:
        raise UnreadableError(f"It holds over {MAX_JSON_VALUES:,} JSON values. Split it up.")
    try:
        return orjson.loads(data.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        raise UnreadableError(
            f"It is not valid UTF-8 JSON ({error.msg}, line {error.lineno}). Export it again."
        ) from None


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableError(
            f"It holds {size / MB:,.1f} MB and the limit is {limit / MB:,.0f} MB. Split it up."
        )


def _check_growth(unpacked: int, packed: int) -> None:
    if unpacked > max(HARMLESS_BYTES, MAX_RATIO * packed):
        raise UnreadableError(
            f"It would unpack to over {MAX_RATIO} times its size, as a ZIP bomb does. "
            "If you trust it, unpack it first."
        )


def _folder_entries(root: Path) -> Iterator[Entry]:
    for path in root.rglob("*"):
        name = os.fsencode(path.relative_to(root).as_posix()).decode(errors="replace")
        status = path.lstat()
        # A link could lead out of the folder, and reading a pipe would never end.
        if stat.S_ISREG(status.st_mode) and not _is_junk(name):
            modified = datetime.fromtimestamp(status.st_mtime, UTC)
            opener = partial(_open_file, path)
            yield Entry(unicodedata.normalize("NFC", name), status.st_size, modified, opener)


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _zip_name(info: ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:
        # Slack writes UTF-8 names without saying so, which makes Python read them as cp437.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name.replace("\\", "/"))


def _zip_time(info: ZipInfo) -> datetime | None:
    try:
        return datetime(*info.date_time, tzinfo=UTC)
    except ValueError:
        return None


def _is_junk(name: str) -> bool:
    return any(part in _JUNK or part.startswith("._") for part in name.split("/"))
