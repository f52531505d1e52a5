"""Rows of a CSV file or a sheet, written so that every value keeps its column's header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from connectors.decoding import MAX_TEXT_BYTES, decode
from connectors.files.headers import Cells, has_amount, is_detail, is_header, stacked
from connectors.files.text import GROUP_CHARS
from policies.errors import UnreadableError
from policies.evidence import Passage

Row = tuple[int, Cells]
"""A row's number, and its filled cells."""

_SAMPLE_ROWS = 50
_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
_DECIMAL_COLUMN = re.compile(r"[^,;|\t\n]+(?:\n+-?[\d.]++(?:,\d++)?)++\s*")
"""One heading over amounts such as 930,50. With a single column, Excel writes no semicolon."""
_FENCED = re.compile(r"\s*```\w*\n(.*\n)```\s*", re.DOTALL)


def read_csv(data: bytes, _omitted: Counter[str]) -> Iterator[Passage]:
    """Groups of rows. Values stay as they were written: no date or number is interpreted."""
    return table_passages(csv_rows(data))


def csv_rows(data: bytes) -> Iterator[list[str]]:
    """The rows of a CSV file, whatever its delimiter. Raises `UnreadableError`."""
    csv.field_size_limit(MAX_TEXT_BYTES)
    text = decode(data)
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
    marks = ";" if _DECIMAL_COLUMN.fullmatch(text) else _DELIMITERS
    delimiter = hint[1] if hint else max(marks, key=lambda mark: _fit(text, mark))
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        yield from rows
    except csv.Error as error:
        raise UnreadableError(
            f"It is corrupt at line {rows.line_num} ({error}). Check the quotes up to that line."
        ) from None


def table_passages(rows: Iterable[Sequence[str]], name: str | None = None) -> Iterator[Passage]:
    """Groups of rows, placed by `name` and row numbers, such as "Budget, row 2"."""
    filled = _filled(rows)
    sample = list(islice(filled, _SAMPLE_ROWS))
    header_row, is_sure = _find_header(sample)
    group: dict[int, str] = {}
    size, reminder = 0, ""
    for number, line in _lines(chain(sample, filled), header_row if is_sure else None):
        if group and size + len(line) > GROUP_CHARS:
            yield _passage(group, name)
            group, size = {}, 0
        group[number] = line if group else reminder + line
        size += len(line) + 1
        if number == header_row and not is_sure and len(line) < GROUP_CHARS:
            # A row that may be the header labels nothing, but opens every group in case it is.
            reminder = f"{line}\n"
    if group:
        yield _passage(group, name)


def split_header(rows: Iterable[Sequence[str]]) -> tuple[list[Cells], Cells, list[Cells]]:
    """The rows above the header, its labels and the rows below, for a table known to have one."""
    filled = list(_filled(rows))
    header_row = _find_header(filled[:_SAMPLE_ROWS])[0] or 0
    above = [cells for number, cells in filled if number < header_row]
    header, *below = [cells for number, cells in filled if number >= header_row] or [{}]
    if len(below) > 1 and (labels := stacked(header, below[0], below[1])):
        return above, labels, below[1:]
    return above, header, below


def _fit(text: str, delimiter: str) -> tuple[int, int]:
    """How many opening rows this delimiter cuts into the same number of cells, and that number."""
    opening = io.StringIO(text[:100_000])
    rows = islice(csv.reader(opening, delimiter=delimiter, skipinitialspace=True), _SAMPLE_ROWS)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _filled(rows: Iterable[Sequence[str]]) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        if cells := {column: text for column, cell in enumerate(row) if (text := cell.strip())}:
            yield number, cells


def _find_header(sample: list[Row]) -> tuple[int | None, bool]:
    """The number of the header's first row, and whether it is surely a header.

    It is the first row as wide as the table, unless that holds data. Titles above it are narrower.
    """
    rows = [cells for _, cells in sample]
    widest = max(map(len, rows), default=0)
    for index, (number, cells) in enumerate(sample):
        lower, following = [*rows[index + 1 : index + 3], {}, {}][:2]
        if lower and sample[index + 1][0] == number + 1 and stacked(cells, lower, following):
            return number, True
        if len(cells) * 2 > widest and not (widest > 2 and is_detail(cells)):
            verdict = is_header(cells, rows[index + 1 :])
            return None if verdict is False else number, bool(verdict)
    return None, False


def _lines(rows: Iterator[Row], header_row: int | None) -> Iterator[tuple[int, str]]:
    header: Cells = {}
    previous: Row = (0, {})
    header_end = -1
    for row, following in pairwise(chain(rows, [previous])):
        number, cells = row
        if number == header_row or _opens_another_table(previous, row, following):
            header, header_end = cells, number
        elif number == header_end + 1 and (labels := stacked(header, cells, following[1])):
            header, header_end = labels, number
        if header_row is None and not header:
            # With no header to name a value, only the gaps tell which column it is in.
            yield number, " | ".join(cells.get(at, "") for at in range(max(cells) + 1)).strip()
        elif number == header_end or not header:
            yield number, " | ".join(cells.values())
        else:
            labelled = (f"{header[at]}: {v}" if at in header else v for at, v in cells.items())
            yield number, " | ".join(labelled)
        if len(cells) > 1:
            previous = row


def _opens_another_table(previous: Row, row: Row, following: Row) -> bool:
    """A row of different words after a gap, between rows of figures, heads a table of its own."""
    return (
        row[0] > previous[0] + 1
        and len(set(row[1].values())) >= max(2, len(following[1]))
        and not has_amount(row[1])
        and has_amount(previous[1])
        and has_amount(following[1])
    )


def _passage(group: dict[int, str], name: str | None) -> Passage:
    first, last = min(group), max(group)
    rows = f"row {first}" if first == last else f"rows {first}–{last}"
    return Passage("\n".join(group.values()), place=f"{name}, {rows}" if name else rows)
