"""What a PDF page shows besides its plain text: strikes, powers, form values and comments."""

import ctypes
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, Literal

from pypdfium2 import raw

from connectors.notation import comment, struck, subscript

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in points from the page's lower left corner."""

_THICKEST_STRIKE = 3
_MOST_STRIKES = 2000
"""A page with more thin lines than this is a drawing."""
_LABEL_WIDTH = 250
_PASSWORD_FIELD = 1 << 13
_TICKED_FIELDS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_WITHOUT_WORDS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)


class Page:
    """One page. `form` is its document's form environment, if it has a form."""

    def __init__(self, page: Any, form: Any, omitted: Counter[str]) -> None:
        self._page, self._form, self._omitted = page, form, omitted
        self._text = page.get_textpage()
        self._strikes = list(self._drawn_strikes())
        self._shifted = dict(self._shifted_figures())
        self.additions = "\n".join(filter(None, self._annotations()))
        """What people typed into the page's fields or wrote on it."""

    def text(self) -> str:
        """The text layer, with struck words marked."""
        is_plain = not self._strikes and not self._shifted
        text = self._text.get_text_bounded() if is_plain else "".join(self._marked())
        # PDFium marks a hyphen that ended a line with U+0002.
        return text.replace("\r\n", "\n").replace("\x02", "-").strip()

    def _marked(self) -> Iterator[str]:
        for is_struck, indexes in groupby(range(self._text.count_chars()), key=self._is_struck):
            text = "".join(map(self._character, indexes))
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            yield struck(text).replace("~~ ~~", " ") if is_struck else text

    def _character(self, index: int) -> str:
        return self._shifted.get(index) or chr(raw.FPDFText_GetUnicode(self._text, index))

    def _shifted_figures(self) -> Iterator[tuple[int, str]]:
        """How to write each raised or lowered figure that would read as part of a number."""
        for number in re.finditer(r"\d[\d.,]*\d", self._text.get_text_range()):
            first, last = (
                raw.FPDFText_GetCharIndexFromTextIndex(self._text, at)
                for at in (number.start(), number.end() - 1)
            )
            if min(first, last) < 0 or not (shift := self._shift(first, last)):
                continue
            places = [at for at in range(first + 1, last + 1) if self._shift(first, at) == shift]
            for at in places if shift == "lowered" else places[:1]:
                figure = chr(raw.FPDFText_GetUnicode(self._text, at))
                yield at, (subscript(figure) or "") if shift == "lowered" else f"^{figure}"

    def _shift(self, base: int, index: int) -> Literal["raised", "lowered"] | None:
        start, floor, _, ceiling = self._text.get_charbox(base, loose=True)
        left, bottom, _, top = self._text.get_charbox(index, loose=True)
        height = ceiling - floor
        if left <= start or top - bottom >= 0.85 * height:
            return None
        if floor + height / 4 < bottom < ceiling:
            return "raised"
        return "lowered" if bottom < floor < top else None

    def _is_struck(self, index: int) -> bool:
        left, bottom, right, top = self._text.get_charbox(index, loose=True)
        middle, margin = (left + right) / 2, (top - bottom) / 4
        return any(
            start <= middle <= end and bottom + margin <= (low + high) / 2 <= top - margin
            for start, low, end, high in self._strikes
        )

    def _drawn_strikes(self) -> Iterator[Box]:
        """A PDF has no struck font: a thin line runs through the words and ends where they do."""
        paths = map(_place_on_page, self._page.get_objects([raw.FPDF_PAGEOBJ_PATH]))
        lines = [box for box in paths if box[3] - box[1] <= _THICKEST_STRIKE < box[2] - box[0]]
        if not 0 < len(lines) <= _MOST_STRIKES:
            return
        words = [self._text.get_rect(index) for index in range(self._text.count_rects())]
        for start, low, end, high in lines:
            height = (low + high) / 2
            crossed = [
                (max(left, start), min(right, end))
                for left, bottom, right, top in words
                if left < end and right > start and top - bottom > _THICKEST_STRIKE
                if 0.3 < (height - bottom) / (top - bottom) < 0.8
            ]
            if sum(right - left for left, right in crossed) > 0.6 * (end - start):
                yield start, low, end, high

    def _annotations(self) -> Iterator[str]:
        for index in range(raw.FPDFPage_GetAnnotCount(self._page)):
            annotation = raw.FPDFPage_GetAnnot(self._page, index)
            try:
                yield self._annotation(annotation)
            finally:
                raw.FPDFPage_CloseAnnot(annotation)

    def _annotation(self, annotation: Any) -> str:
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind in _WITHOUT_WORDS:
            return ""
        if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            self._omitted["hidden_text"] += 1
            return ""
        if kind == raw.FPDF_ANNOT_WIDGET:
            return self._field(annotation)
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            self._strikes += _quads(annotation) or [_box(annotation)]
        elif kind == raw.FPDF_ANNOT_FILEATTACHMENT:
            self._omitted["embedded_objects"] += 1
        text = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        if not text:
            self._omitted["images"] += kind in (raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_STAMP)
            return ""
        return comment(_string(raw.FPDFAnnot_GetStringValue, annotation, b"T"), text)

    def _field(self, field: Any) -> str:
        """A field's value, after the words printed beside it or else after its name."""
        left, bottom, right, top = _box(field)
        form = self._form
        name = _string(raw.FPDFAnnot_GetStringValue, field, b"T")
        value = _string(raw.FPDFAnnot_GetStringValue, field, b"V")
        if form and raw.FPDFAnnot_GetFormFieldType(form, field) >= 0:
            if raw.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD_FIELD:
                self._omitted["hidden_text"] += 1
                return ""
            name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, field)
            name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, field)
            value = _string(raw.FPDFAnnot_GetFormFieldValue, form, field)
            if raw.FPDFAnnot_GetFormFieldType(form, field) in _TICKED_FIELDS:
                after = self._words(right, bottom, right + _LABEL_WIDTH, top, nearest=0)
                label = after or self._words(left - _LABEL_WIDTH, bottom, left, top, -1) or name
                return f"[{'x' if raw.FPDFAnnot_IsChecked(form, field) else ' '}] {label}"
        label = self._words(left - _LABEL_WIDTH, bottom, left, top, nearest=-1) or name
        return value and f"{label.rstrip(':_. ')}: {value}"

    def _words(self, left: float, bottom: float, right: float, top: float, nearest: int) -> str:
        """The first or last stretch of text in a box, which may hold other fields' labels too."""
        height = (bottom + top) / 2
        stretches = (self._text.get_rect(index) for index in range(self._text.count_rects()))
        inside = sorted(
            box
            for box in stretches
            if box[1] < top and box[3] > bottom and abs((box[1] + box[3]) / 2 - height) < 12
            if left <= box[0 if nearest == 0 else 2] <= right
        )
        return " ".join(self._text.get_text_bounded(*inside[nearest]).split()) if inside else ""


def _place_on_page(shape: Any) -> Box:
    """A shape in a group, such as a page that was merged in, is measured from that group."""
    box: Box = shape.get_bounds()
    while shape := shape.container:
        box = shape.get_matrix().on_rect(*box)
    return box


def _box(annotation: Any) -> Box:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    return box.left, min(box.bottom, box.top), box.right, max(box.bottom, box.top)


def _quads(annotation: Any) -> list[Box]:
    """The box of each line that a text markup covers."""
    boxes = []
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        quad = raw.FS_QUADPOINTSF()
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        across, up = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        boxes.append((min(across), min(up), max(across), max(up)))
    return boxes


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """PDFium gives a string's size when asked without a buffer, and then fills one."""
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())
