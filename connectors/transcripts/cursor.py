"""Cursor's agent transcripts, which hold no times, call ids or working directory."""

import re

from connectors.transcripts.events import Conversation, Row, element, leading_elements

_WITHHELD = "[REDACTED]"
_CONTEXT_TAGS = (
    "timestamp",
    "attached_files",
    "image_files",
    "uploaded_documents",
    "user_info",
    "system_reminder",
    "system_notification",
)


class Cursor(Conversation):
    client = "Cursor"

    @staticmethod
    def recognises(row: Row) -> bool:
        return "role" in row and isinstance(row.get("message"), dict)

    def read(self, row: Row) -> None:
        if "role" in row:
            self.message(row["role"], row["message"]["content"])

    def user_text(self, text: str) -> None:
        added, text = leading_elements(text, *_CONTEXT_TAGS)
        before, query, after = element(text, "user_query") or (text, "", "")
        self.context(added + before)
        self.typed(query)
        self.context(after)

    def said(self, text: str) -> None:
        text = text.rstrip()
        super().said(text.removesuffix(_WITHHELD))
        if text.endswith(_WITHHELD):
            self.thought(None)


def project_folder(directory: str) -> str:
    """The name of the folder in which Cursor keeps the transcripts of a working directory."""
    return re.sub(r"[^A-Za-z0-9]+", "-", directory).strip("-")
