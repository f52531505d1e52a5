"""A folder as a connection: new and changed files are read, and deleted ones removed."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from connectors.files.formats import (
    VERSION,
    check_size,
    is_mail,
    is_supported,
    mail_turns,
    read_file,
)
from connectors.files.mail import repeated_quotes
from connectors.files.scans import UNREAD_SCANS, ocr_installed
from connectors.files.walk import File, FolderListing, existing, printable, refs_of, unopened, walk
from policies.connectors import FOLDER
from policies.errors import UnavailableError, UnreadableError
from policies.labels import Audience
from policies.masked_refs import is_masked, lies_within, mark_of, stands_for
from policies.reader import (
    FOLDER_KIND,
    Aliases,
    Checkpoint,
    Connection,
    Failed,
    Feed,
    Gone,
    Omitted,
    Progress,
    ReaderItem,
    Skipped,
    Survey,
)

_AWAITS_OCR = ":awaits-ocr"
_REPEATED = " -"
_NEEDS_OCR = "It has scanned pages, which will be read once Sayso's `ocr` extra is installed."
_OLD_FORMATS = frozenset({".doc", ".xls", ".ppt", ".ods", ".odp", ".pages"})


def folder_feed(path: Path | str, audience: Audience, project: str | None = None) -> Feed:
    """The feed of a folder, or of one file. Raises `SaysoError` if there is no such path."""
    root = existing(path)
    connection = Connection(FOLDER.name, str(root), root.name or str(root), audience, project)
    connection = replace(connection, aliases=refs_of(root, root.stat())[1:])
    return Feed(connection, FolderReader(connection))


def survey(connection: Connection) -> Survey:
    """All that lies in a folder, or in the connected one around it. No file is opened."""
    return _survey_of(walk(Path(os.path.realpath(connection.around or connection.target))))


def _survey_of(listing: FolderListing) -> Survey:
    root, *inside = listing.entries
    kept = (each for each in inside if each.kind == FOLDER_KIND or is_supported(each.refs[0]))
    return Survey([root, *kept])


class FolderReader:
    """Reads the folder or file that a connection names."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # The folder may have been moved since it was connected, with a link left in its place.
        self._root = Path(os.path.realpath(connection.target))

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[ReaderItem]:
        listed_at = datetime.now(UTC)
        connection = self._connection
        listing = walk(self._root, connection.skips)
        # A private folder that was renamed still holds files that only the one around it can list.
        roots = _refs([connection.target, printable(self._root)])
        known = _unmasked(known, listing.files)
        ours = {ref for ref in known if lies_within(ref, roots)}
        if ours and not listing.files and not listing.skipped:
            raise UnavailableError(
                f"{self._root} is empty, as an unmounted folder is, so nothing was removed. "
                "Mount it, or disconnect it if its files are gone for good."
            )
        yield replace(connection, aliases=refs_of(self._root, self._root.stat())[1:])
        yield from map(_aliases, listing.skipped_files)
        yield from self._survey(listing, known)
        yield from listing.problems
        if listing.skipped:
            yield Omitted("excluded_or_disconnected", len(listing.skipped))
        unmounted = _unmounted(checkpoint.get("mounts", []), listing)
        for folder in unmounted:
            yield Skipped(folder, "It is not mounted, so what was read from it is kept.")
        yield Checkpoint({"mounts": listing.mounts + unmounted})
        gone = sorted(ours.difference(map(_ref, listing.files)))
        repeated = _repeated_quotes(listing.files, known, gone)
        for done, file in enumerate(listing.files, 1):
            yield from self._read_file(file, known.get(_ref(file)), repeated.get(_ref(file), []))
            yield Progress(done, len(listing.files))
        unseen = _refs(listing.unlisted + listing.skipped + unmounted)
        for ref in gone:
            if not lies_within(ref, unseen):
                yield Gone(ref, listed_at)

    def _survey(self, listing: FolderListing, known: Mapping[str, str]) -> Iterator[Survey]:
        """Say where everything lies, so that the store can tell where a new file came from.

        A folder inside another looks around it only when it has something to read.
        """
        readable = (file for file in listing.files if is_supported(file.path.name))
        if not self._connection.around:
            yield survey(self._connection) if listing.skipped else _survey_of(listing)
        elif not all(known.get(_ref(f), "").startswith(f.stamp(VERSION)) for f in readable):
            yield survey(self._connection)

    def _read_file(
        self, file: File, stored: str | None, repeated: list[int]
    ) -> Iterator[ReaderItem]:
        item = printable(file.path)
        stamp = _REPEATED.join([file.stamp(VERSION), *map(str, repeated)])
        since = self._connection.since
        if stored == stamp:
            return
        yield _aliases(file)
        if since and stored is None and file.modified.date() < since:
            yield Omitted("older_than_since")
            return
        if stored == stamp + _AWAITS_OCR and not ocr_installed():
            yield Skipped(item, _NEEDS_OCR)
        elif is_supported(item) or file.path == self._root:
            try:
                yield from _readings(file, stamp, repeated)
            except UnreadableError as error:
                yield Failed(item, str(error))
            except OSError as error:
                yield unopened(file.path, error)
        elif file.path.suffix.lower() in _OLD_FORMATS:
            yield Skipped(item, "Its format is not supported. Save it as PDF, DOCX, PPTX or XLSX.")
        else:
            yield Omitted("unsupported_files")


def _repeated_quotes(
    files: list[File], known: Mapping[str, str], gone: list[str]
) -> dict[str, list[int]]:
    """The turns of each mail that another mail in the same folder holds, by the mail's ref.

    A folder's mails are compared again only when one of them has come, changed or gone. Until
    then, their stamps remember the outcome.
    """
    folders = defaultdict(list)
    for file in files:
        if is_mail(file.path.name):
            folders[_ref(file).rpartition("/")[0]].append(file)
    lost_mail = {ref.rpartition("/")[0] for ref in gone if is_mail(ref)}
    repeated: dict[str, list[int]] = {}
    for folder, mails in folders.items():
        stamps = {_ref(f): known.get(_ref(f), "").removesuffix(_AWAITS_OCR) for f in mails}
        stored = {ref: stamp.split(_REPEATED) for ref, stamp in stamps.items()}
        if folder not in lost_mail and all(stored[_ref(f)][0] == f.stamp(VERSION) for f in mails):
            repeated |= {ref: [*map(int, turns)] for ref, (_, *turns) in stored.items()}
            continue
        turns_by_ref = {}
        for file in mails:
            with suppress(UnreadableError, OSError):  # It is reported when it is read in full.
                turns_by_ref[_ref(file)] = mail_turns(file.path.name, _content(file))
        repeated |= repeated_quotes(turns_by_ref)
    return repeated


def _content(file: File) -> bytes:
    check_size(file.status.st_size)
    with file.path.open("rb") as stream:
        return stream.read(file.status.st_size)


def _readings(file: File, stamp: str, repeated: list[int]) -> Iterator[ReaderItem]:
    name, read_at = printable(Path(file.path.name)), datetime.now(UTC)
    source = read_file(name, _content(file), ref=_ref(file), at=file.modified, repeated=repeated)
    if UNREAD_SCANS in source.omitted:
        yield Skipped(printable(file.path), _NEEDS_OCR)
        stamp += _AWAITS_OCR
    yield replace(source, stamp=stamp, as_of=read_at, within=(*file.within, _ref(file)))


def _unmasked(known: Mapping[str, str], files: list[File]) -> dict[str, str]:
    """The stored stamps, with each listed file that has a secret in its path under its own ref."""
    marks = defaultdict(list)
    for ref in filter(is_masked, known):
        marks[ref[ref.rindex("~") :]].append(ref)
    listed = map(_ref, files) if marks else ()
    real = {m: ref for ref in listed for m in marks.get(mark_of(ref), ()) if stands_for(m, ref)}
    return {real.get(ref, ref): stamp for ref, stamp in known.items()}


def _aliases(file: File) -> Aliases:
    return Aliases(refs_of(file.path, file.status))


def _refs(paths: list[str]) -> list[str]:
    return [FOLDER.ref(path) for path in paths]


def _ref(file: File) -> str:
    return FOLDER.ref(printable(file.path))


def _unmounted(mounts: list[str], listing: FolderListing) -> list[str]:
    """The folders that were mount points and now are not, and hold no file."""
    return [
        folder
        for folder in mounts
        if folder not in listing.mounts
        and not any(printable(file.path).startswith(f"{folder}/") for file in listing.files)
    ]
