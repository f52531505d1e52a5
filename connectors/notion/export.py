"""Reads a "Markdown & CSV" export, as a ZIP or unpacked."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from connectors.archive import Archive, Entry
from connectors.decoding import decode
from connectors.files.tables import csv_rows, split_header
from connectors.notion.content import page_passages
from connectors.notion.markdown import read_markdown
from connectors.notion.objects import last_id, path_title, ref_of, url_of
from connectors.notion.walk import BATCH
from policies.errors import SaysoError, UnreadableError
from policies.evidence import Form, Passage, PassageKind, Source
from policies.labels import Audience
from policies.reader import (
    Checkpoint,
    Connection,
    Failed,
    Feed,
    Omitted,
    Progress,
    ReaderItem,
    Skipped,
)

_ID_SUFFIX = re.compile(r" ?\b[0-9a-f]{32}(?:_all)?$")
_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\(((?:[^\s()\[]|\([^\s()]*\))+)\)")
_PROPERTY = re.compile(r"[^\W_][^:\n]{0,100}: ")
_HOW = "In Notion, export again with “Markdown & CSV” as the format."


def export_feed(path: Path | str, audience: Audience, project: str | None = None) -> Feed:
    """The feed for an export. Raises `SaysoError` if the path holds anything else."""
    path = Path(path).expanduser().resolve()
    with Archive(path) as archive:
        kinds = {PurePosixPath(name).suffix for name in archive.entries if _id_of(name)}
    if ".html" in kinds and ".md" not in kinds:
        raise SaysoError(f"{path.name} is an HTML export, which Sayso cannot read. {_HOW}")
    if not kinds & {".md", ".csv"}:
        raise SaysoError(f"{path.name} holds no Notion pages. {_HOW}")
    name = f"Notion export {path.name}"
    return Feed(Connection("notion-export", str(path), name, audience, project), ExportReader(path))


class ExportReader:
    """Yields every page and database. What an export lacks is never taken as deleted."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[ReaderItem]:
        """Read it all each time: ingestion stores only what differs."""
        with Archive(self._path) as archive:
            export = _Export(archive)
            yield from export.left_out
            for done, (id, entry) in enumerate(export.files.items(), 1):
                try:
                    yield export.source(id, entry)
                except UnreadableError as error:
                    yield Failed(entry.name, str(error))
                if done % BATCH == 0:
                    yield Progress(done, len(export.files))
                    yield Checkpoint()
        yield Checkpoint()


class _Export:
    def __init__(self, archive: Archive) -> None:
        self.files: dict[str, Entry] = {}
        self.left_out: list[ReaderItem] = []
        # A database has several files with its id. In name order the last CSV is `_all.csv`,
        # which has every column.
        for name, entry in archive.entries.items():
            is_text = name.endswith((".md", ".csv"))
            if is_text and (id := _id_of(name)):
                if name.endswith(".csv") or id not in self.files:
                    self.files[id] = entry
            elif is_text:
                self.left_out.append(Skipped(name, "Its name has no Notion id."))
            elif not name.endswith("index.html"):
                self.left_out.append(Omitted("binary_attachments"))
        names = [entry.name for entry in self.files.values()]
        self._database_folders = {
            folder for name in names if name.endswith(".csv") for folder in _folders(name)
        }
        # Two pages of one title may share a folder, and then both count as holding what is in it.
        self._owners: defaultdict[str, list[str]] = defaultdict(list)
        for id, entry in self.files.items():
            for folder in dict.fromkeys(_folders(entry.name)):
                self._owners[folder].append(id)
        self._titles: defaultdict[str, set[str]] = defaultdict(set)
        for name in names:
            if name.endswith(".md"):
                self._titles[posixpath.dirname(name)].add(_letters(_title_of(name)))

    def source(self, id: str, entry: Entry) -> Source:
        omitted: Mapping[str, int] = {}
        if entry.name.endswith(".csv"):
            title, passages = _title_of(entry.name), self._table(entry.name, entry.read())
        else:
            title, properties, text = self._page(entry.name, decode(entry.read()))
            body = read_markdown(_LINK.sub(_unlinked, text), lambda _: None)
            passages, omitted = page_passages(title, properties, body), dict(body.omitted)
        path = [_ID_SUFFIX.sub("", folder) for folder in entry.name.split("/")[:-1]]
        return Source(
            ref_of(id),
            path_title([*path, title]),
            Form.DOCUMENT,
            passages,
            url=url_of(id),
            as_of=entry.modified,
            within=self._within(entry.name),
            omitted=omitted,
        )

    def _within(self, name: str) -> list[str]:
        """The refs of the pages and databases above a file, going by its folders."""
        folders = map(str, PurePosixPath(name).parents[::-1])
        return [ref_of(id) for folder in folders for id in self._owners.get(folder, ())]

    def _page(self, name: str, text: str) -> tuple[str, list[str], str]:
        """The title, a row's `Property: value` lines, and the rest."""
        title = _title_of(name)
        if text.startswith("# "):
            heading, _, text = text.partition("\n")
            title = heading[2:].strip() or title
        first, _, rest = text.lstrip("\n").partition("\n\n")
        if posixpath.dirname(name) in self._database_folders and _PROPERTY.match(first):
            return title, first.splitlines(), rest
        return title, [], text

    def _table(self, name: str, data: bytes) -> list[Passage]:
        """The database's columns, and the rows that have no file of their own."""
        above, columns, rows = split_header(csv_rows(data))
        beside = [self._titles[folder] for folder in _folders(name) if folder in self._titles]
        # With folders switched off, a row's file lies next to the table, under a shortened title.
        nearby = self._titles.get(posixpath.dirname(name), set())
        heading = "\n".join([_title_of(name), *(" ".join(row.values()) for row in above)])
        passages = [Passage(f"{heading}\n\nColumns: {', '.join(columns.values())}")]
        for row in () if beside else rows:
            if _letters(row.get(0, "")) not in nearby:
                cells = (f"{columns[at]}: {v}" if at in columns else v for at, v in row.items())
                passages.append(Passage("\n".join(cells), PassageKind.STATUS))
        return passages


def _unlinked(link: re.Match[str]) -> str:
    """A link to another file of the export leads nowhere once imported, so keep only its words."""
    target = link[2]
    return link[1] if ":" not in target and ("/" in target or "%20" in target) else link[0]


def _id_of(name: str) -> str | None:
    found = _ID_SUFFIX.search(PurePosixPath(name).stem)
    return last_id(found[0]) if found else None


def _title_of(name: str) -> str:
    return _ID_SUFFIX.sub("", PurePosixPath(name).stem).strip() or "Untitled"


def _letters(title: str) -> str:
    """What a title and its file name have in common: Notion drops punctuation and the tail."""
    return "".join(filter(str.isalnum, title))[:30]


def _folders(name: str) -> tuple[str, str]:
    """Where what a page or database holds may lie: its folder is named with the id or without."""
    with_id = name.removesuffix(".md").removesuffix(".csv").removesuffix("_all")
    return with_id, _ID_SUFFIX.sub("", with_id)
