"""Rewrites HTML so that what styles, spans and attributes say survives conversion to Markdown."""

import re
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from typing import Any

from connectors.notation import MAX_REPEATED_CHARS, list_number, struck, subscript
from policies.errors import UnreadableError

MAX_COVERED_CELLS = 200_000
MAX_STYLE_RULES = 200

_NEEDS_REWRITING = re.compile(
    r"line-through|display\s*:\s*none|vertical-align\s*:\s*su"
    r"|<(?:s|strike|del|sub|ol|input|select|table|blockquote)\b",
    re.I,
)
_OLD_STRIKE = re.compile(r"<(/?)(?:s|strike)(?=[\s>])", re.I)
_LINE_THROUGH = re.compile(r"text-decoration(?:-line)?\s*:[^;]{0,80}line-through", re.I)
_UNDISPLAYED = re.compile(r"display\s*:\s*none", re.I)
_SHIFTED = re.compile(r"vertical-align\s*:\s*(su[bp])", re.I)
_NO_BORDER = re.compile(r"(?!.*border-left).*border\s*:\s*none", re.I | re.DOTALL)
_COMMENT_MARKS = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*(lower|upper)-(alpha|latin|roman)", re.I)
_LIST_TYPES = {"a": "lower_alpha", "A": "upper_alpha", "i": "lower_roman", "I": "upper_roman"}
_UNSHOWN_INPUTS = ("hidden", "password", "submit", "button", "reset", "image", "file")


def spell_out(html: str) -> str:
    """The same page with strikes, merged cells, list numbers and form values written as text."""
    if not _NEEDS_REWRITING.search(html):
        return html
    from lxml import etree

    # The parser ends an <s> at the first paragraph inside it, but not a <del>.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    root = etree.fromstring(_OLD_STRIKE.sub(r"<\1del", html).encode(errors="replace"), parser)
    if root is None:
        return ""
    for element in root.xpath("//*[@style]"):
        if _UNDISPLAYED.search(element.get("style")):
            element.clear(keep_tail=True)
    _mark_shifted(root)
    _write_form_values(root)
    _mark_struck(root)
    for ordered in list(root.iter("ol")):
        _write_numbers(ordered)
    room = MAX_COVERED_CELLS
    for table in list(root.iter("table")):
        if _is_layout(table):
            for part in table.xpath(". | thead | tbody | tfoot | tr | */tr | tr/td | */tr/td"):
                part.tag = "div"
        else:
            room = _fill_spans(table, room)
    for quote in root.xpath("//blockquote[@style][not(@type)]"):
        if _NO_BORDER.match(quote.get("style")):
            quote.tag = "div"  # This is how Gmail indents the sender's own words.
    return str(etree.tostring(root, method="html", encoding="unicode"))


def _mark_shifted(root: Any) -> None:
    """The converter marks a <sup>, but neither a <sub> nor a span that is styled as one of them."""
    for span in root.xpath("//span[@style]"):
        if shifted := _SHIFTED.search(span.get("style")):
            span.tag = shifted[1].lower()
    for lowered in root.iter("sub"):
        _rewrite(lowered, subscript)


def _mark_struck(root: Any) -> None:
    styled = (e for e in root.xpath("//*[@style]") if _LINE_THROUGH.search(e.get("style")))
    outermost = {*root.iter("del"), *styled, *_struck_by_style_sheet(root)}
    for element in outermost:
        if outermost.isdisjoint(element.iterancestors()):
            _rewrite(element, struck)
        if element.tag == "del":
            element.tag = "span"


def _rewrite(element: Any, change: Callable[[str], str | None]) -> None:
    for inner in element.iter():
        inner.text = inner.text and change(inner.text)
        if inner is not element:
            inner.tail = inner.tail and change(inner.tail)


def _struck_by_style_sheet(root: Any) -> list[Any]:
    """Google Docs and Excel save their formatting as classes."""
    from cssselect import SelectorError

    css = _COMMENT_MARKS.sub("", "".join(sheet.text or "" for sheet in root.iter("style")))
    rules = (rule.split("{")[-2:] for rule in css.split("}") if "{" in rule)
    selectors = [
        selector.rpartition(";")[2]
        for group, declarations in rules
        if _LINE_THROUGH.search(declarations)
        for selector in group.split(",")
    ]
    if len(selectors) > MAX_STYLE_RULES:
        raise UnreadableError(f"Over {MAX_STYLE_RULES} of its styles strike text out.")
    found = []
    for selector in selectors:
        with suppress(SelectorError):
            found += root.cssselect(selector, translator="html")
    return found


def _write_form_values(root: Any) -> None:
    for field in list(root.iter("input", "select")):
        kind = field.get("type", "").lower()
        if field.tag == "select":
            chosen = field.xpath(".//option[@selected]")
            value = ", ".join("".join(option.itertext()).strip() for option in chosen)
        elif kind in ("checkbox", "radio"):
            value = "[ ]" if field.get("checked") is None else "[x]"
        else:
            value = "" if kind in _UNSHOWN_INPUTS else field.get("value", "")
        field.clear(keep_tail=True)
        field.tag, field.text = "span", f" {value} "


def _write_numbers(ordered: Any) -> None:
    """Markdown can only count upward in digits, so any other numbering goes into the items."""
    style = _LIST_TYPES.get(ordered.get("type"), "decimal")
    if named := _LIST_STYLE.search(ordered.get("style", "")):
        style = f"{named[1]}_{named[2]}".lower().replace("latin", "alpha")
    items = ordered.findall("li")
    step = 1 if ordered.get("reversed") is None else -1
    if style == "decimal" and step == 1 and not any(item.get("value") for item in items):
        return
    ordered.tag = "ul"
    number = _integer(ordered, "start", 1 if step == 1 else len(items))
    for item in items:
        number = _integer(item, "value", number)
        opens_with_paragraph = len(item) and item[0].tag == "p" and not (item.text or "").strip()
        first = item[0] if opens_with_paragraph else item
        first.text = f"{list_number(number, style)}. {first.text or ''}"
        number += step


def _is_layout(table: Any) -> bool:
    """Whether a table only frames paragraphs, as in many mails: no row has two cells with words."""
    return not table.xpath("(tr | */tr)[th or td[normalize-space(translate(., '\xa0', ' '))][2]]")


def _fill_spans(table: Any, room: int) -> int:
    """Repeat each merged cell in the places that it covers. Returns the `room` for more cells."""
    rows = table.xpath("tr | */tr")
    if not table.xpath("(tr | */tr)/*[@rowspan or @colspan]"):
        return room
    grid: list[dict[int, Any]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        cells, left = row.xpath("td | th"), 0
        is_caption = len(cells) == 1 and not grid[top]
        for cell in cells:
            while left in grid[top]:
                left += 1
            width = 1 if is_caption else min(max(_integer(cell, "colspan", 1), 1), 1000)
            height = max(_integer(cell, "rowspan", 1), 0) or len(rows)
            cell.attrib.clear()
            covered = grid[top : top + height]
            room -= len(covered) * width - 1
            if room < 0:
                raise UnreadableError(f"Its merged cells cover over {MAX_COVERED_CELLS:,} others.")
            # A large cell is part of the page's layout, and no label for its neighbours.
            size = sum(map(len, cell.itertext())) + 10 * sum(1 for _ in cell.iter())
            label = cell if size <= MAX_REPEATED_CHARS else cell.makeelement("td")
            for places in covered:
                places.update({left + across: deepcopy(label) for across in range(width)})
            grid[top][left] = cell
    for row, places in zip(rows, grid, strict=True):
        columns = range(max(places, default=-1) + 1)
        row[:] = [places[at] if at in places else row.makeelement("td") for at in columns]
    return room


def _integer(element: Any, attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if re.fullmatch(r"-?[0-9]{1,9}", value) else default
