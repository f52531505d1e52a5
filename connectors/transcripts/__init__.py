"""Transcripts of coding agents, read as ordered events: a reading, never a copy."""

from connectors.transcripts.clients import read_transcript
from connectors.transcripts.feed import TranscriptsReader, is_transcript_name, transcripts_feed
from connectors.transcripts.records import MAX_TRANSCRIPT_BYTES

__all__ = [
    "MAX_TRANSCRIPT_BYTES",
    "TranscriptsReader",
    "is_transcript_name",
    "read_transcript",
    "transcripts_feed",
]
