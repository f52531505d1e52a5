"""Telling a table's header from its data."""

import re
from collections.abc import Sequence

Cells = dict[int, str]
"""A row's filled cells, by column."""

_CURRENCY = r"(?:[$€£¥]|EUR|USD|GBP|CHF|kr\.?)"
_AMOUNT = re.compile(
    rf"(?!(?:19|20)\d\d$)[-+(]?{_CURRENCY}? ?\d[\d.,' \xa0]*(?:[%)]|{_CURRENCY})?", re.ASCII
)
"""A number other than a year: years make good headers."""
_SHAPES = re.compile(
    r"(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[ T].*)?)|(?P<time>\d+:\d\d(?::\d\d)?)"
    r"|(?P<address>[^\s@]+@[^\s@]+|https?://\S+)|(?P<flag>(?i:true|false|yes|no))"
    r"|(?P<number>[^\w\s]?\d.{0,20})|(?P<code>[A-Za-z]{1,6}[-_]?\d{2,})"
)
_COLUMN_NAMES = frozenset(
    """
    action address answer area assignee author category channel city client comment comments
    company contact country customer date deadline decision definition deliverable department
    description details due email id item key label language location name next note
    notes owner page person phase phone priority product project question responsible risk role
    service source stage status subject summary supplier tag tags task team term text title topic
    type url value vendor what when who
    antwort aufgabe beschreibung datum firma frage kunde notiz ort projekt rolle stadt thema
    bedrijf eigenaar klant naam omschrijving opmerking plaats rol taak vraag
    nom prénom projet responsable rôle société statut tâche ville
    ciudad cliente descripción empresa estado fecha nombre proyecto tarea
    """.split()
)


def has_amount(cells: Cells) -> bool:
    return any(_AMOUNT.fullmatch(cell) for cell in cells.values())


def is_detail(cells: Cells) -> bool:
    """Whether a row above a wider table is a fact about it, such as "Exported by, Ana"."""
    return cells.keys() == {0, 1} and cells[1].lower() not in _COLUMN_NAMES


def is_header(first: Cells, below: Sequence[Cells]) -> bool | None:
    """Whether a row names the columns below it. None when nothing tells, as with rows of names."""
    if has_amount(first):
        return False
    named = sum(cell.lower() in _COLUMN_NAMES for cell in first.values())
    years = [int(cell) for cell in first.values() if _shape(cell) == "year"]
    if named and len(years) > 1 and years == list(range(years[0], years[0] + len(years))):
        return True  # The amounts below may look like years too.
    alike = unlike = 0
    for column, cell in first.items():
        values = [row[column] for row in below if column in row and row != first]
        shapes = [_shape(value) for value in values]
        usual = max(shapes, key=shapes.count, default=None)
        unlike += usual is not None and usual != _shape(cell)
        alike += cell in values or (usual is not None and usual == _shape(cell))
    return None if named + unlike == alike else named + unlike > alike


def stacked(upper: Cells, lower: Cells, following: Cells) -> Cells | None:
    """The labels of a header that takes these two rows, such as "2027 Fee"; or else None.

    A name in the upper row reaches over several columns: repeated if its cells were merged, and
    followed by gaps if not.
    """
    if not upper or not lower or has_amount(upper) or has_amount(lower):
        return None
    left = min(lower)
    if upper.keys() == {left} or (is_detail(upper) and upper[0] != lower.get(0, upper[0])):
        return None  # A title or a detail stands apart from the header.
    columns = sorted(upper.keys() | lower.keys())
    groups: Cells = {}
    for column in columns:
        groups[column] = upper.get(column) or groups.get(column - 1, "")
    spanned = [at for at in lower if groups[at] and groups[at] == groups.get(at - 1)]
    spanned = [at for at in spanned if at - 1 in lower and lower[at] != groups[at]]
    repeats = len(set(lower.values())) < len(lower) and len(spanned) > 1
    grouped = {*spanned, *(at - 1 for at in spanned)}
    # Beside the groups, a merged header has one name over both rows, where data would differ.
    beside = [lower.get(at) == upper[at] for at in upper.keys() - grouped]
    merged = all(beside) and (bool(beside) or any(at in upper for at in spanned))
    over_figures = has_amount({at: following[at] for at in grouped & following.keys()})
    if not spanned or not (repeats or merged or over_figures):
        return None
    return {
        at: " ".join(dict.fromkeys(filter(None, (groups[at], lower.get(at))))) for at in columns
    }


def _shape(cell: str) -> str | None:
    """What sort of value a cell holds. None for words."""
    if re.fullmatch(r"(?:19|20)\d\d", cell):
        return "year"
    found = _SHAPES.fullmatch(cell) if len(cell) < 500 else None
    return found and found.lastgroup
