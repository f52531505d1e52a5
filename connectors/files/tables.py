"""Rows of a CSV file or a sheet, written so that every value keeps its column's header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from connectors.files.text import GROUP_CHARS, MAX_TEXT_BYTES, decode
from policies.errors import UnreadableError
from policies.evidence import Passage

Row = tuple[int, dict[int, str]]
"""A row's number, and its filled cells by column."""

_SAMPLE_ROWS = 50
_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)[-+(]?[$€£]? ?\d[\d.,' ]*[%$€£)]?")
"""A number other than a year: years make good headers."""


def read_csv(data: bytes, _omitted: Counter[str]) -> Iterator[Passage]:
    """Groups of rows. Values stay as they were written: no date or number is interpreted."""
    csv.field_size_limit(MAX_TEXT_BYTES)
    text = decode(data)
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
    delimiter = hint[1] if hint else max(_DELIMITERS, key=lambda mark: _fit(text, mark))
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        yield from table_passages(rows)
    except csv.Error as error:
        raise UnreadableError(
            f"It is corrupt at line {rows.line_num} ({error}). Check the quotes up to that line."
        ) from None


def table_passages(rows: Iterable[Sequence[str]], name: str | None = None) -> Iterator[Passage]:
    """Groups of rows, placed by `name` and row numbers, such as "Budget, row 2"."""
    group: dict[int, str] = {}
    size = 0
    for number, line in _lines(_filled(rows)):
        if group and size + len(line) > GROUP_CHARS:
            yield _passage(group, name)
            group, size = {}, 0
        group[number] = line
        size += len(line) + 1
    if group:
        yield _passage(group, name)


def _fit(text: str, delimiter: str) -> tuple[int, int]:
    """How many opening rows this delimiter cuts into the same number of cells, and that number."""
    rows = islice(csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter), _SAMPLE_ROWS)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _filled(rows: Iterable[Sequence[str]]) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        if cells := {column: text for column, cell in enumerate(row) if (text := cell.strip())}:
            yield number, cells


def _lines(rows: Iterator[Row]) -> Iterator[tuple[int, str]]:
    sample = list(islice(rows, _SAMPLE_ROWS))
    first_header = _first_header(sample)
    header: dict[int, str] = {}
    previous: Row = (0, {})
    for row, following in pairwise(chain(sample, rows, [previous])):
        number, cells = row
        if number == first_header or _opens_another_table(previous, row, following):
            header = cells
        if first_header is None and not header:
            # With no header to name a value, only the gaps tell which column it is in.
            yield number, " | ".join(cells.get(at, "") for at in range(max(cells) + 1)).strip()
        elif header is cells or not header:
            yield number, " | ".join(cells.values())
        else:
            labelled = (f"{header[at]}: {v}" if at in header else v for at, v in cells.items())
            yield number, " | ".join(labelled)
        if len(cells) > 1:
            previous = row


def _first_header(sample: list[Row]) -> int | None:
    """The first row as wide as the table, unless it holds data. Titles above it are narrower."""
    widest = max((len(cells) for _, cells in sample), default=0)
    for number, cells in sample:
        is_detail = cells.keys() == {0, 1} and widest > 2  # Such as "Exported by, Ana".
        if len(cells) * 2 > widest and not is_detail:
            return None if _has_amount(cells) else number
    return None


def _opens_another_table(previous: Row, row: Row, following: Row) -> bool:
    """A row of words after a gap, between rows of figures, heads a table of its own."""
    return (
        row[0] > previous[0] + 1
        and len(row[1]) >= max(2, len(following[1]))
        and not _has_amount(row[1])
        and _has_amount(previous[1])
        and _has_amount(following[1])
    )


def _has_amount(cells: dict[int, str]) -> bool:
    return any(_AMOUNT.fullmatch(cell) for cell in cells.values())


def _passage(group: dict[int, str], name: str | None) -> Passage:
    first, last = min(group), max(group)
    rows = f"row {first}" if first == last else f"rows {first}–{last}"
    return Passage("\n".join(group.values()), place=f"{name}, {rows}" if name else rows)
