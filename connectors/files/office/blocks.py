"""What the anydoc converter read, as Markdown.

Its own Markdown leaves the places under a merged cell empty, and does not say what it left out.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from connectors.files.text import oversized
from connectors.notation import MAX_REPEATED_CHARS, TICK_BOXES, list_number, struck
from policies.errors import UnreadableError

if TYPE_CHECKING:
    from anydoc import Block, Document, Inline, List, Table

_LOOKS_LIKE_MARKUP = re.compile(r"^(?=#{1,6}[ \t]|```|~~~)", re.MULTILINE)
"""A paragraph such as "# of seats" is no heading."""
_HEADING = re.compile(r"#{1,6} ")
_INDENTED = re.compile(rf"\n(?!{_HEADING.pattern})")
"""OpenDocument numbers headings by putting them in a list. They stay headings."""


def convert(data: bytes, kind: Literal["docx", "odt", "pptx"] | None = None) -> "Document":
    """Parse a file, here and with no network. Without `kind`, its content tells the format."""
    import anydoc

    try:
        return anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        raise UnreadableError("It is encrypted. Save a copy without the password.") from None
    except anydoc.ResourceLimitError as error:
        raise oversized(f"the converter's {error.limit}") from None


class MarkdownWriter:
    """Writes a document's blocks, and counts the pictures among them."""

    def __init__(self, document: "Document", omitted: Counter[str]) -> None:
        self._document, self._omitted = document, omitted
        self._note_numbers = {note.id: number for number, note in enumerate(document.notes, 1)}

    def document(self) -> str:
        """The whole text, with its footnotes and endnotes last."""
        notes = (
            f"[^{self._note_numbers[note.id]}]: {self.blocks(note.blocks)}"
            for note in self._document.notes
        )
        return "\n\n".join([self.blocks(self._document.blocks), *notes])

    def blocks(self, blocks: Sequence["Block"], between: str = "\n\n") -> str:
        return between.join(filter(None, map(self.block, blocks)))

    def block(self, block: "Block") -> str:
        if items := block.list:
            return "\n".join(self._items(items))
        if table := block.table:
            return self._table(table)
        if quoted := block.blocks:
            return "\n".join(f"> {line}" for line in self.blocks(quoted).split("\n"))
        if block.kind == "code_block":
            return f"```\n{block.text}\n```"
        text = (block.text or self.inlines(block.content or [])).strip()
        if block.level and text:
            return f"{'#' * block.level} {' '.join(text.split())}"
        return _LOOKS_LIKE_MARKUP.sub(r"\\", text)

    def inlines(self, inlines: Sequence["Inline"]) -> str:
        runs = groupby(inlines, key=lambda inline: bool(inline.style and inline.style.strike))
        texts = ((is_struck, "".join(map(self._inline, run))) for is_struck, run in runs)
        return "".join(struck(text) if is_struck else text for is_struck, text in texts)

    def rows(self, table: "Table") -> list[list[str]]:
        """A table's text, with a merged cell in every place that it covers."""
        rows: list[list[str]] = []
        for slots in table.grid:
            row: list[str] = []
            rows.append(row)
            for slot in slots:
                if cell := slot.cell:
                    parts = filter(None, map(self._in_cell, cell.blocks))
                    row.append(" ".join(" / ".join(parts).split()))
                    continue
                label = rows[slot.origin_row or 0][slot.origin_col or 0]
                is_caption = bool(slots[0].cell and slots[0].cell.col_span == len(slots))
                row.append("" if is_caption or len(label) > MAX_REPEATED_CHARS else label)
        return rows

    def _in_cell(self, block: "Block") -> str:
        if block.table:
            return "; ".join(", ".join(row) for row in self.rows(block.table))
        return self.block(block) if block.content is None else self.inlines(block.content).strip()

    def _inline(self, inline: "Inline") -> str:
        match inline.kind:
            case "link":
                text, target = self.inlines(inline.content or []), inline.target
                leads_out = target and target.kind == "external" and target.value != text
                return f"[{text}]({target.value})" if target and leads_out else text
            case "image":
                self._omitted["images"] += 1
            case "note_ref":
                return f"[^{self._note_numbers.get(inline.note_id or '', '')}]"
            case "line_break":
                return "\n"
            case "checkbox":
                return "[x] " if inline.checked else "[ ] "
        return (inline.text or "").translate(TICK_BOXES)

    def _items(self, items: "List") -> Iterator[str]:
        for number, item in enumerate(items.items, items.start):
            if items.marker == "bullet":
                label = "-"
            else:
                label = item.marker_label or f"{list_number(number, items.marker)}."
            text = self.blocks(item.blocks, "\n")
            if not _HEADING.match(text):
                text = f"{label} {text}"
            elif item.blocks[0].level:
                text = text.replace(" ", f" {label} ", 1)
            yield _INDENTED.sub("\n  ", text)

    def _table(self, table: "Table") -> str:
        grid = table.grid
        if table.kind == "layout" or all(len(slots) == 1 for slots in grid):
            cells = (slot.cell for slots in grid for slot in slots)
            return self.blocks([block for cell in cells if cell for block in cell.blocks])
        rows = self.rows(table)
        rows.insert(1, ["---"] * len(rows[0]))
        escaped = ((cell.replace("|", "\\|") for cell in row) for row in rows)
        return "\n".join(f"| {' | '.join(row)} |" for row in escaped)
