"""Files shared in a channel: each a source, read once and removed with its message.

A file's ref is `slack:CHANNEL:TS:FILE_ID`. Its stamp is the key of its message's source, and the
version of the readers: a file is read again, when its message is next listed, by a newer one.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime

from connectors.files import VERSION, is_supported, read_file
from connectors.slack.api import SlackApi, SlackError, SlackNotFoundError
from connectors.slack.content import files_of, sharer_of
from connectors.slack.download import address_of, download, full_record
from connectors.slack.events import change_in
from connectors.slack.messages import Channel
from connectors.slack.workspace import Record
from policies.connectors import SLACK
from policies.errors import UnavailableError, UnreadableError
from policies.evidence import Form, Passage, Source, Speaker
from policies.reader import Failed, Gone, ReaderItem
from policies.refs import Ref

MAX_FAILURES = 3
"""After this many failed downloads, the rest of the files wait for a later run."""


class SharedFiles:
    """One run's reading of a channel's files. `known` is as ingestion hands it to a reader."""

    def __init__(self, api: SlackApi, channel: Channel, known: Mapping[str, str]) -> None:
        self._api, self._channel = api, channel
        self._failures = 0
        self._stored: dict[str, set[str]] = defaultdict(set)
        self._outdated: set[str] = set()
        for ref, stamp in known.items():
            if len(Ref.parse(ref).parts) == 3:  # A channel, a message and a file.
                key, _, version = stamp.partition(" ")
                self._stored[key].add(ref)
                if version != str(VERSION):
                    self._outdated.add(ref)

    def of_listing(
        self, key: str, messages: list[Record], as_of: datetime, whole: bool
    ) -> Iterator[ReaderItem]:
        """New files among a source's messages and, if the listing is whole, those now gone."""
        present = {ref for message in messages for ref in self._refs(message)}
        if whole:
            yield from self._remove(key, self._stored[key] - present, as_of)
        for message in messages:
            yield from self._read_new(key, message, as_of)

    def of_event(self, event: Record) -> Iterator[ReaderItem]:
        """The files that a `message` event adds or removes."""
        change = change_in(event)
        if change is None:
            return
        prefix = SLACK.ref(self._channel.id, change.ts, "")
        had = {ref for ref in self._stored[change.key] if ref.startswith(prefix)}
        has = set(self._refs(change.now)) if change.now else set()
        yield from self._remove(change.key, had - has, change.at)
        if change.now:
            yield from self._read_new(change.key, change.now, change.at)

    def _refs(self, message: Record) -> dict[str, Record]:
        ts = message["ts"]
        return {SLACK.ref(self._channel.id, ts, file["id"]): file for file in files_of(message)}

    def _remove(self, key: str, refs: set[str], as_of: datetime) -> Iterator[ReaderItem]:
        self._stored[key] -= refs
        return (Gone(ref, as_of) for ref in sorted(refs))

    def _read_new(self, key: str, message: Record, as_of: datetime) -> Iterator[ReaderItem]:
        files = self._refs(message).items()
        new = {ref: f for ref, f in files if ref not in self._stored[key] or ref in self._outdated}
        if not new or not (passage := self._channel.passage(message)):
            return
        for ref, file in new.items():
            if self._failures >= MAX_FAILURES or file.get("mode") == "hidden_by_limit":
                continue
            name = file.get("name") or file["id"]
            try:
                source = self._read(ref, full_record(self._api, file), passage)
            except (UnreadableError, SlackNotFoundError) as error:
                yield Failed(ref, str(error))
                # An empty source remembers the failure, so the file is not fetched again.
                source = Source(ref, name, Form.DOCUMENT, [], omitted={"unreadable_files": 1})
                source = replace(source, whole=ref not in self._outdated)  # An old reading stays.
            except (SlackError, UnavailableError) as error:
                if isinstance(error, UnavailableError) and error.retry_after:
                    raise
                self._failures += 1
                yield Failed(ref, str(error))
                continue
            self._stored[key].add(ref)
            self._outdated.discard(ref)
            stamp, shared_by = f"{key} {VERSION}", sharer_of(message, file)
            yield replace(
                source, as_of=as_of, stamp=stamp, opened_by=passage.ref, shared_by=shared_by
            )

    def _read(self, ref: str, file: Record, shared_in: Passage) -> Source:
        name = file.get("name") or file["id"]
        if not is_supported(name) or not address_of(self._api, file):
            return Source(ref, name, Form.DOCUMENT, [], omitted={"binary_attachments": 1})
        data = download(self._api, file)
        source = read_file(name, data, ref=ref, url=shared_in.url, at=shared_in.at)
        if shared_in.speaker is Speaker.MEMBER:
            return source  # Sharing a document does not make its words a member's.
        passages = [replace(each, speaker=shared_in.speaker) for each in source.passages]
        return replace(source, passages=passages)
