"""A file or folder of transcripts as a feed."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from connectors.archive import MAX_JSON_BYTES, parse_json
from connectors.files.walk import File, existing, printable, unopened, walk
from connectors.transcripts import cline, cursor
from connectors.transcripts.clients import NotATranscriptError, read_stream
from connectors.transcripts.events import Row
from connectors.transcripts.records import check_size
from policies.errors import UnreadableError
from policies.labels import Audience, Intake
from policies.reader import Connection, Failed, Feed, Omitted, Progress, ReaderItem, Skipped
from policies.refs import TRANSCRIPT, Ref

VERSION = 5
"""Raise it when a client is read differently: every transcript is then read again, once."""


def is_transcript_name(name: str) -> bool:
    """Whether a file with this name could be a transcript. Only its content can tell."""
    return name.lower().endswith((".jsonl", ".json", ".jsonl.zst"))


def transcripts_feed(
    path: Path | str, audience: Audience, project: str | None = None, cwd: Path | str | None = None
) -> Feed:
    """The transcripts at `path`; with `cwd`, only those held wholly within that directory."""
    root = existing(path)
    connection = Connection("transcripts", str(root), root.name or str(root), audience, project)
    return Feed(connection, TranscriptsReader(root, cwd), Intake.INTERNAL)


class TranscriptsReader:
    """Reads new and changed transcripts. Clients prune old ones, so absence removes nothing."""

    def __init__(self, root: Path, cwd: Path | str | None = None) -> None:
        self._root = root
        # A client records the directory as it was entered, or with its links resolved.
        given = [Path(cwd).expanduser()] if cwd else []
        self._within = {form for path in given for form in (path.absolute(), path.resolve())}

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[ReaderItem]:
        listing = walk(self._root)
        yield from listing.problems
        files: dict[str, File] = {}
        for file in listing.files:
            if file.path == self._root or is_transcript_name(file.path.name):
                # Codex compresses an idle rollout. It stays one source, and the plain file wins.
                path = printable(file.path).removesuffix(".zst")
                files.setdefault(str(Ref(TRANSCRIPT, path)), file)
        for done, (ref, file) in enumerate(files.items(), 1):
            if known.get(ref) != file.stamp(VERSION):
                yield from self._attempt(file, ref, expected=ref in known)
            yield Progress(done, len(files))

    def _attempt(self, file: File, ref: str, expected: bool) -> Iterator[ReaderItem]:
        try:
            yield from self._readings(file, ref)
        except UnreadableError as error:
            stray = isinstance(error, NotATranscriptError) and file.path != self._root
            failed = Failed(printable(file.path), str(error))
            yield Omitted("other_files") if stray and not expected else failed
        except OSError as error:
            yield unopened(file.path, error)

    def _readings(self, file: File, ref: str) -> Iterator[ReaderItem]:
        path, read_at = file.path, datetime.now(UTC)
        if path.parent.name == "subagents":
            yield from _subagent(path)
            return
        check_size(file.status.st_size)
        with path.open("rb") as stream:
            transcript = read_stream(printable(Path(path.name)), stream, ref)
        manifest = _manifest(path)
        directories = transcript.directories | {str(manifest.get("cwd") or "")} - {""}
        if transcript.is_subagent:
            yield from _subagent(path)
        elif cline.is_imported(manifest):
            yield Skipped(printable(path), "Cline imported it from another client. Read that one.")
        elif self._within and not self._held_within(path, directories):
            yield Omitted("other_directories" if directories else "unknown_directories")
        else:
            yield replace(transcript.source, stamp=file.stamp(VERSION), as_of=read_at)

    def _held_within(self, path: Path, directories: set[str]) -> bool:
        if not directories:
            folders = {cursor.project_folder(str(root)) for root in self._within}
            return any(f"/{folder}/agent-transcripts/" in path.as_posix() for folder in folders)
        return all(
            any(Path(os.path.normpath(held)).is_relative_to(root) for root in self._within)
            for held in directories
        )


def _subagent(path: Path) -> Iterator[ReaderItem]:
    yield Skipped(printable(path), "It is a subagent's file.")
    yield Omitted("subagent_files")


def _manifest(path: Path) -> Row:
    """What Cline keeps beside a session's messages. Empty for any other file."""
    beside = path.with_name(path.name.removesuffix(cline.MESSAGES_SUFFIX) + ".json")
    if not path.name.endswith(cline.MESSAGES_SUFFIX) or beside.is_symlink() or not beside.is_file():
        return {}
    with beside.open("rb") as stream:
        manifest = parse_json(stream.read(MAX_JSON_BYTES + 1))
    return manifest if isinstance(manifest, dict) else {}
