"""Writes into an OpenDocument text, as ordinary text, what the converter would drop or misread."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from connectors.files.office.package import attribute
from connectors.notation import comment, struck, subscript, superscript

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_PARAGRAPHS = (f"{_TEXT}p", f"{_TEXT}h")
_MAX_INHERITANCE = 20


class Styles:
    """The text styles of some parts. Of two with one name, that of the later part holds."""

    def __init__(self, *parts: Any) -> None:
        self._named = {
            (attribute(style, "family"), attribute(style, "name")): style
            for part in parts
            for style in part.iterfind("*/{*}style")
        }

    def setting(self, element: Any, name: str) -> str:
        """A property of the style of a span or paragraph, or of a style that it is based on."""
        family = "text" if element.tag == f"{_TEXT}span" else "paragraph"
        style_name = attribute(element, "style-name")
        for _ in range(_MAX_INHERITANCE):
            if (style := self._named.get((family, style_name))) is None:
                break
            for properties in style.iterfind("{*}text-properties"):
                if value := attribute(properties, name):
                    return value
            style_name = attribute(style, "parent-style-name")
        return ""


def amend_text(root: Any, styles: Styles, omitted: Counter[str]) -> None:
    """Amend the body, or the part that holds the pages' headers and footers."""
    for unshown in list(root.iter(f"{_TEXT}tracked-changes", f"{_TEXT}ruby-text")):
        unshown.clear(keep_tail=True)  # Deleted words, and pronunciations printed above a word.
    for part in list(root.iter(f"{_TEXT}span", f"{_TEXT}section", *_PARAGRAPHS)):
        if _is_hidden(part, styles):
            omitted["hidden_text"] += 1
            part.clear(keep_tail=True)
    for span in root.iter(f"{_TEXT}span"):
        position = styles.setting(span, "text-position")
        if re.match(r"super|[1-9]", position):
            span.text = superscript(span.text)
        elif position.startswith(("sub", "-")):
            span.text = subscript(span.text)
    for remark in list(root.iter("{*}annotation")):
        words = " ".join(lines(remark, styles))
        _turn_into_text(remark, comment(remark.findtext("{*}creator"), words))
    for heading in root.iterfind(f".//{_TEXT}list-item/{_TEXT}h"):
        heading.set(f"{_TEXT}is-list-header", "true")  # Its list numbers it, and not the outline.
    _write_form_values(root)
    _frame_shapes(root)
    omitted["embedded_objects"] += sum(1 for _ in root.iter("{*}object", "{*}object-ole"))


def lines(element: Any, styles: Styles) -> Iterator[str]:
    """The text of each paragraph in a comment or a page's margin, which the converter skips."""
    for paragraph in element.iter(*_PARAGRAPHS):
        if text := " ".join(_words(paragraph, styles, False).split()):
            yield text


def _words(element: Any, styles: Styles, is_struck: bool) -> str:
    if element.tag in (f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
        return " "
    if line := styles.setting(element, "text-line-through-style"):
        is_struck = line != "none"
    mark = struck if is_struck else str
    pieces = [mark(element.text or "")]
    for child in element:
        # A shape's paragraphs are lines of their own.
        inner = " " if child.tag.startswith(_DRAW) else _words(child, styles, is_struck)
        pieces += [inner, mark(child.tail or "")]
    return "".join(pieces)


def _is_hidden(part: Any, styles: Styles) -> bool:
    marks = (part, *part.iterfind(f"{_TEXT}hidden-paragraph"))
    return "none" in (attribute(part, "display"), styles.setting(part, "display")) or any(
        attribute(mark, "is-hidden") == "true" for mark in marks
    )


def _write_form_values(root: Any) -> None:
    """A control keeps its value apart from the text, and a field from Word in its parameters."""
    controls = {attribute(each, "id"): each for each in root.iterfind(".//{*}form//*")}
    for place in root.findall(f".//{_DRAW}control"):
        if (control := controls.get(attribute(place, "control"))) is not None:
            _turn_into_text(place, _control_value(control))
    for field in root.findall(".//{*}fieldmark"):
        given = [(attribute(each, "name"), attribute(each, "value") or "") for each in field]
        entries = [value for name, value in given if name == "Dropdown_ListEntry"]
        if (attribute(field, "type") or "").endswith("FORMCHECKBOX"):
            _turn_into_text(field, "[x]" if ("Checkbox_Checked", "true") in given else "[ ]")
        elif entries:
            by_index = {str(at): entry for at, entry in enumerate(entries)}
            _turn_into_text(field, by_index.get(dict(given).get("Dropdown_Selected", "0"), ""))


def _control_value(control: Any) -> str:
    label = attribute(control, "label") or ""
    if control.tag.endswith(("}checkbox", "}radio")):
        states = attribute(control, "current-state"), attribute(control, "current-selected")
        return f"[{'x' if {'checked', 'true'} & set(states) else ' '}] {label}"
    if attribute(control, "echo-char") or control.tag.endswith("}button"):
        return ""  # With an echo character, it is a password.
    options = control.iterfind("{*}option")
    chosen = (each for each in options if attribute(each, "current-selected") == "true")
    value = attribute(control, "current-value") or attribute(control, "value") or label
    return ", ".join(attribute(each, "label") or "" for each in chosen) or value


def _frame_shapes(root: Any) -> None:
    """The converter keeps the lines of a text box apart, but runs those of a shape together."""
    for shape in root.findall(f".//{_DRAW}*"):
        content = list(shape.iterchildren(*_PARAGRAPHS, f"{_TEXT}list"))
        if content and shape.tag not in (f"{_DRAW}text-box", f"{_DRAW}image"):
            shape.tag, shape[:] = f"{_DRAW}frame", [shape.makeelement(f"{_DRAW}text-box")]
            shape[0].extend(content)


def _turn_into_text(element: Any, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = f"{_TEXT}span", f" {text} "
