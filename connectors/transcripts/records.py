"""The JSON records of a transcript file, and the damage that such files come with."""

import codecs
import io
import json
from collections.abc import Iterator
from typing import IO, Any

from connectors.archive import MB
from policies.errors import UnreadableError

MAX_TRANSCRIPT_BYTES = 512 * MB
MAX_LINES = 2_000_000
MAX_RECORD_BYTES = 64 * MB
MAX_RECORD_VALUES = 3_000_000
"""Each value takes memory however short it is. Commas and brackets give a cheap upper bound."""

_ZSTANDARD = b"\x28\xb5\x2f\xfd"


class Records:
    """The records of JSON Lines, or the one record of an indented document, with line numbers.

    Iterating raises `UnreadableError` at a malformed line.
    """

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.zero_filled_lines = 0
        self.complete = True

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        import zstandard

        compressed = self._stream.read(len(_ZSTANDARD)) == _ZSTANDARD
        self._stream.seek(0)
        if not compressed:
            yield from self._read(self._stream)
            return
        frames = zstandard.ZstdDecompressor().stream_reader(self._stream, read_across_frames=True)
        try:
            yield from self._read(io.BufferedReader(frames))
        except zstandard.ZstdError:
            raise UnreadableError("Its Zstandard compression is corrupt. Copy it again.") from None

    def _read(self, stream: IO[bytes]) -> Iterator[tuple[int, Any]]:
        size, first = 0, True
        # Lines end at the newline byte alone: JSON allows U+2028 inside a string.
        for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD_BYTES + 1), b""), 1):
            size += len(line)
            check_size(size)
            if number > MAX_LINES:
                raise UnreadableError(f"It is oversized: the limit is {MAX_LINES:,} lines.")
            record = self._repaired(line, number)
            if not record:
                continue
            if first and record in (b"{", b"["):
                yield number, _parse(record + b"\n" + stream.read(MAX_RECORD_BYTES), number)
                return
            try:
                yield number, _parse(record, number)
            except _MalformedError:
                if first or line.endswith(b"\n"):
                    raise
                self.complete = False
            first = False

    def _repaired(self, line: bytes, number: int) -> bytes:
        _check_length(line, number)
        if b"\0" in line:
            # A crash can leave a run of zero bytes, with a whole record beside it.
            self.zero_filled_lines += 1
            line = line.replace(b"\0", b"")
        return line.removeprefix(codecs.BOM_UTF8).strip()


class _MalformedError(UnreadableError):
    def __init__(self, line: int) -> None:
        super().__init__(f"Its line {line} is not valid UTF-8 JSON. Mend or remove that line.")


def check_size(size: int) -> None:
    """Raise `UnreadableError` for a transcript of too many bytes."""
    if size > MAX_TRANSCRIPT_BYTES:
        raise UnreadableError(
            f"It is oversized: the limit is {MAX_TRANSCRIPT_BYTES // MB} MB. Split it by lines."
        )


def _check_length(record: bytes, number: int) -> None:
    if len(record) > MAX_RECORD_BYTES:
        raise UnreadableError(
            f"The record at line {number} is oversized: the limit is {MAX_RECORD_BYTES // MB} MB."
        )


def _parse(record: bytes, number: int) -> Any:
    _check_length(record, number)
    if len(record) > MAX_RECORD_VALUES and sum(map(record.count, b",[{")) > MAX_RECORD_VALUES:
        raise UnreadableError(
            f"The record at line {number} is oversized: the limit is {MAX_RECORD_VALUES:,} values."
        )
    try:
        # Clients cut long output in the middle of a surrogate pair, which orjson refuses.
        return json.loads(record.decode())
    except RecursionError:
        raise UnreadableError(f"Its line {number} is nested too deeply. Remove it.") from None
    except json.JSONDecodeError as error:
        raise _MalformedError(number + error.lineno - 1) from None
    except ValueError:
        raise _MalformedError(number) from None
