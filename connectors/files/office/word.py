"""Writes into a Word document, as ordinary text, what the converter would drop or misread."""

import re
from collections import Counter
from typing import Any

from connectors.files.office.package import attribute
from connectors.notation import TICK_BOXES, subscript, superscript

_PAD = "\ue000"
"""Marks a number that Word pads, as in "Section 1.01", since the converter does not."""


def amend_numbering(numbering: Any, users: list[Any]) -> None:
    """Make the converter count as Word does. `users` are the parts that refer to the lists."""
    for definition in numbering.iterfind("{*}abstractNum"):
        for style in definition.iterfind("{*}lvl/{*}numFmt"):
            level = attribute(style.getparent(), "ilvl") or ""
            if attribute(style, "val") == "decimalZero" and level.isdigit():
                number = f"%{int(level) + 1}"
                for label in definition.iterfind("{*}lvl/{*}lvlText"):
                    _set_value(label, _value(label).replace(number, _PAD + number))
    # Lists of one definition count on from each other, unless they say that they start again.
    first: dict[str, str] = {}
    continued = {}
    for link in numbering.iterfind("{*}num/{*}abstractNumId"):
        if link.getparent().find("{*}lvlOverride") is None:
            id = attribute(link.getparent(), "numId") or ""
            continued[id] = first.setdefault(_value(link), id)
    for part in users:
        for use in part.iter("{*}numId"):
            _set_value(use, continued.get(_value(use), _value(use)))


def with_padded_numbers(text: str) -> str:
    """Finishes, in the converter's text, what `amend_numbering` began."""
    return re.sub(rf"{_PAD}(\d+)", lambda number: number[1].zfill(2), text)


def hiding_styles(styles: Any) -> set[str | None]:
    """The ids of the styles whose text is hidden."""
    return {attribute(each, "styleId") for each in styles if _is_on(each.find("{*}rPr/{*}vanish"))}


def amend_part(
    root: Any, remarks: dict[str | None, str], hiding: set[str | None], omitted: Counter[str]
) -> None:
    """Amend the body, the footnotes or a page's header. `remarks` are the comments, by id."""
    _accept_deletions(root)
    for run in root.findall(".//{*}r"):
        if _is_hidden(run, hiding):
            omitted["hidden_text"] += 1
            run.clear(keep_tail=True)
    _write_form_values(root)
    for mark in list(root.iter("{*}noBreakHyphen", "{*}sym", "{*}commentReference", "{*}ruby")):
        match mark.tag.partition("}")[2]:
            case "commentReference":
                text = f" {remarks.get(attribute(mark, 'id'), '')} "
            case "sym":
                text = TICK_BOXES.get(int(attribute(mark, "char") or "0", 16), " ")
                omitted["symbols"] += text == " "
            case "ruby":  # A word with its pronunciation printed above it.
                text = "".join(each.text or "" for each in mark.iterfind("{*}rubyBase//{*}t"))
            case _:
                text = "-"
        _turn_into_text(mark, text)
    for setting in root.findall(".//{*}r/{*}rPr/{*}vertAlign"):
        if shift := {"superscript": superscript, "subscript": subscript}.get(_value(setting)):
            for words in setting.getparent().getparent().iterfind("{*}t"):
                words.text = shift(words.text)
    omitted["embedded_objects"] += len(root.findall(".//{*}altChunk"))


def _accept_deletions(root: Any) -> None:
    """The converter drops deleted words, but not the row or clause that held them."""
    for mark in root.findall(".//{*}tr/{*}trPr/{*}del"):
        row = mark.getparent().getparent()
        row.getparent().remove(row)
    for mark in root.findall(".//{*}p/{*}pPr/{*}rPr/{*}del"):
        settings = mark.getparent().getparent()
        if settings.getparent().find(".//{*}t") is None:
            settings.clear()  # A deleted clause takes no number.


def _is_hidden(run: Any, hiding: set[str | None]) -> bool:
    own = run.find("{*}rPr/{*}vanish")
    if own is not None or not hiding:
        return _is_on(own)
    styles = (run.find("{*}rPr/{*}rStyle"), run.getparent().find("{*}pPr/{*}pStyle"))
    return any(style is not None and attribute(style, "val") in hiding for style in styles)


def _write_form_values(root: Any) -> None:
    """A tick box or drop-down of the older kind keeps its value in its settings alone."""
    for settings in root.findall(".//{*}r/{*}fldChar/{*}ffData"):
        if (box := settings.find("{*}checkBox")) is not None:
            states = [*box.findall("{*}checked"), box.find("{*}default")]
            value = "[x]" if _is_on(states[0]) else "[ ]"
        elif entries := settings.findall("{*}ddList/{*}listEntry"):
            chosen = settings.findall("*/{*}result") or settings.findall("*/{*}default")
            index = attribute(chosen[0], "val") if chosen else "0"
            values = {str(at): attribute(entry, "val") for at, entry in enumerate(entries)}
            value = values.get(index or "0") or ""
        else:
            continue
        field = settings.getparent().getparent()
        field.addprevious(run := field.makeelement(field.tag))
        run.append(settings)
        _turn_into_text(settings, value)


def _turn_into_text(element: Any, text: str) -> None:
    namespace = element.tag.partition("}")[0]
    element.clear(keep_tail=True)
    element.tag, element.text = f"{namespace}}}t", text
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _is_on(setting: Any) -> bool:
    return setting is not None and attribute(setting, "val") not in ("0", "false", "off")


def _value(setting: Any) -> str:
    return attribute(setting, "val") or ""


def _set_value(setting: Any, value: str) -> None:
    setting.set(f"{setting.tag.partition('}')[0]}}}val", value)
