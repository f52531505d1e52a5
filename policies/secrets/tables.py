"""The cells under a column that is headed "Password", in any language."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from policies.secrets import words
from policies.secrets.shapes import is_mixed, is_ordinary, is_placeholder
from policies.secrets.text import Span, Text

_Row = list[Span]

_LONGEST_ROW = 4_000
_NAMES = rf"{words.PASSWORD}|pwd|pw|pin|secret|api[ _-]?key"
_NAME = re.compile(rf"(?:{words.quick_to_find(_NAMES)})(?![a-z])")
_HEADER = re.compile(
    rf"(?:(?!has|needs|reset|change|forgot|requires)[\w-]{{1,20}}[ _/]+){{0,2}}(?:{_NAMES})"
    r"(?: ?\([^()]{1,30}\))?:?"
)
_DELIMITERS = (r"(?<!\\)\|", "\t", ";", ",", " {2,}")
_RULE = re.compile(r"[-:|+= \t\r]*")
_UNDERLINE = re.compile(r"\n[:|+ ]{0,8}---")
_HTML_TABLE = re.compile(r"<table\b(?:[^<]++|<(?!/?table\b))*+")
_HTML_PART = re.compile(r"<tr\b|<t[dh]\b[^<>]{0,200}>((?:[^<]++|<(?!/?t[dhr]\b))*+)")


def table_secrets(text: Text) -> Iterator[Span]:
    for table in _HTML_TABLE.finditer(text.lower):
        yield from _in_rows(text, _html_rows(text, table.span()))
    done = 0
    for name in _NAME.finditer(text.lower):
        if name.start() < done:
            continue
        start = text.lower.rfind("\n", done, name.start()) + 1 or done
        done = _line_end(text, name.start())
        for delimiter in _DELIMITERS if done - start <= _LONGEST_ROW else ():
            header = _cells(text, (start, done), delimiter)
            if len(header) > 1 and _secret_columns(text, header):
                rows = [header, *_rows_below(text, done, delimiter, len(header))]
                yield from _in_rows(text, rows)
                done = _line_end(text, rows[-1][-1][1])
                break


def _in_rows(text: Text, rows: Iterable[_Row]) -> Iterator[Span]:
    columns: list[int] = []
    for row in rows:
        if not columns:
            columns = _secret_columns(text, row)
            continue
        for column in columns:
            cell = _without_heading(text, row[column]) if column < len(row) else (0, 0)
            value = text.cased[slice(*cell)]
            # A first column may hold the names of fields, with "Password" as one of them.
            is_first = not any(start < end for start, end in row[:column])
            if (is_mixed(value) and " " not in value) or (not is_first and _may_be_secret(value)):
                yield cell


def _without_heading(text: Text, cell: Span) -> Span:
    """A row that was read from a sheet repeats each heading, as in "Password: X"."""
    heading, colon, _ = text.lower[slice(*cell)].partition(": ")
    return (cell[0] + len(heading + colon), cell[1]) if _HEADER.fullmatch(heading) else cell


def _secret_columns(text: Text, row: _Row) -> list[int]:
    """No column if the row holds more than headings."""
    cells = [text.lower[slice(*cell)] for cell in row]
    if any(len(cell.split()) > 4 for cell in cells):
        return []
    return [column for column, cell in enumerate(cells) if _HEADER.fullmatch(cell)]


def _may_be_secret(value: str) -> bool:
    """Anything but a remark, such as "see the vault" or "not set"."""
    said = value.lower().split()
    if len(value) < 4 or is_placeholder(value) or _HEADER.fullmatch(value.lower()):
        return False
    remark = words.SENTENCE_WORD.fullmatch(said[0]) or sum(map(is_ordinary, said)) * 2 > len(said)
    return not remark and any(map(str.isalnum, value))


def _rows_below(text: Text, at: int, delimiter: str, width: int) -> Iterator[_Row]:
    """A table with bars may go on in the next passage."""
    first = True
    while at < len(text.lower):
        line = at + 1, _line_end(text, at + 1)
        at = line[1]
        if _RULE.fullmatch(text.lower, *line) and (line[0] < at or "|" in delimiter):
            continue
        row = _cells(text, line, delimiter)
        if len(row) != width or (not first and _UNDERLINE.match(text.lower, at)):
            return
        words_in_row = text.lower[slice(*line)]
        if delimiter == "," and ", " in words_in_row and words_in_row.count(" ") > 2 * width:
            return  # It is a sentence with commas.
        first = False
        yield row


def _html_rows(text: Text, table: Span) -> list[_Row]:
    rows: list[_Row] = [[]]
    for part in _HTML_PART.finditer(text.lower, *table):
        if part[1] is None:
            rows.append([])
        else:
            rows[-1].append(_stripped(text, part.span(1)))
    return rows


def _line_end(text: Text, at: int) -> int:
    end = text.lower.find("\n", at)
    return end if end >= 0 else len(text.lower)


def _cells(text: Text, line: Span, delimiter: str) -> _Row:
    start, end = line
    cells = []
    for mark in _outside_quotes(delimiter).finditer(text.lower, start, end):
        if mark[1]:
            cells.append(_stripped(text, (start, mark.start())))
            start = mark.end()
    return [*cells, _stripped(text, (start, end))]


@cache
def _outside_quotes(delimiter: str) -> re.Pattern[str]:
    quoted = r'"[^"\n]{0,200}"|' if delimiter in ";," else ""
    return re.compile(rf"{quoted}({delimiter})")


def _stripped(text: Text, span: Span, marks: str = ' \r\n*`"') -> Span:
    cell = text.lower[slice(*span)]
    start = span[1] - len(cell.lstrip(marks))
    return start, start + len(cell.strip(marks))
