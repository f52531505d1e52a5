"""Recognises the client that wrote a transcript, and reads it with that client's rules."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

from connectors.transcripts.claude import ClaudeCode
from connectors.transcripts.cline import Cline
from connectors.transcripts.codex import Codex
from connectors.transcripts.copilot import CopilotCli
from connectors.transcripts.cursor import Cursor
from connectors.transcripts.events import SHAPE_ERRORS, Conversation
from connectors.transcripts.records import Records, check_size
from policies.errors import UnreadableError
from policies.evidence import Form, Source

_CLIENTS: tuple[type[Conversation], ...] = (Codex, CopilotCli, ClaudeCode, Cursor, Cline)
_OPENING_RECORDS = 1000
"""A file may open with bookkeeping that names no client."""


class NotATranscriptError(UnreadableError):
    """The file is JSON that none of the clients wrote."""


@dataclass(frozen=True, slots=True)
class Transcript:
    """A reading, with what decides whether it is wanted."""

    source: Source
    directories: set[str]
    is_subagent: bool


def read_transcript(name: str, data: bytes, *, ref: str) -> Source:
    """One transcript as a source. Raises `UnreadableError`, naming the line if one is at fault."""
    check_size(len(data))
    transcript = read_stream(name, io.BytesIO(data), ref)
    if transcript.is_subagent:
        raise UnreadableError("It is a subagent's file. Send the main conversation instead.")
    return transcript.source


def read_stream(name: str, stream: IO[bytes], ref: str) -> Transcript:
    """Read a transcript a line at a time. Raises `UnreadableError`."""
    records = Records(stream)
    conversation, rows = _recognise(iter(records))
    for number, row in rows:
        try:
            conversation.read(row)
        except SHAPE_ERRORS:
            raise UnreadableError(
                f"Its line {number} is not a record as {conversation.client} writes them. "
                "Mend or remove that line, or update Sayso."
            ) from None
    conversation.finish()
    conversation.omitted["zero_filled_lines"] = records.zero_filled_lines
    source = Source(
        ref,
        f"{conversation.client}: {conversation.title or name}",
        Form.TRANSCRIPT,
        conversation.passages,
        omitted=dict(+conversation.omitted),
        complete=records.complete,
    )
    return Transcript(source, conversation.directories, conversation.is_subagent)


def _recognise(rows: Iterator[tuple[int, Any]]) -> tuple[Conversation, Iterator[tuple[int, Any]]]:
    opening = []
    for number, row in islice(rows, _OPENING_RECORDS):
        if not isinstance(row, dict):
            break
        opening.append((number, row))
        for client in _CLIENTS:
            if client.recognises(row):
                return client(), chain(opening, rows)
    raise NotATranscriptError(
        "It is not a transcript of Claude Code, Codex, Cursor, Cline or Copilot CLI."
    )
