"""A workspace export: its people, and one feed for each of its channels."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, Self

from connectors.archive import Archive, Entry
from connectors.slack.content import files_of
from connectors.slack.messages import MISSHAPEN, Channel, deletion_in
from connectors.slack.refs import source_key, time_of
from connectors.slack.workspace import (
    Identity,
    Record,
    connection_of,
    exported_workspace,
    is_admin,
    is_member,
    is_public,
    name_of,
)
from policies.access import Person
from policies.errors import SaysoError, UnreadableError
from policies.reader import Failed, Feed, Omitted, Progress, ReaderItem, Skipped

BATCH_MESSAGES = 5_000
"""How many messages are held before their sources are handed over."""

_DAY_FILE = re.compile(r"(.+)/\d{4}-\d\d-\d\d\.json")
_GRID_LIST = re.compile(r"(teams/[^/]+/)(?:channels|groups|users|dms|mpims)\.json")
"""An Enterprise Grid export has a folder for each workspace, with its own lists."""
_DIRECT_FOLDER = re.compile(r"D[A-Z0-9]{8,}|mpdm-.+")


class SlackExport:
    """An export, as a ZIP or unpacked. Use it as a context manager.

    `users` and `channels` map ids to Slack's own records; a private channel has `is_private`.
    `omitted` counts direct conversations, `skipped` names folders that no list vouches for, and
    `failed` names lists that could not be read.
    """

    def __init__(self, path: Path | str) -> None:
        self._archive = Archive(path)
        self.failed: list[Failed] = []
        self.skipped: list[Skipped] = []
        self.omitted: dict[str, int] = {}
        found = filter(None, map(_GRID_LIST.fullmatch, self._archive.entries))
        workspaces = ["", *dict.fromkeys(each[1] for each in found)]
        users = {workspace: self._list(f"{workspace}users.json") for workspace in workspaces}
        self.users = _merged([self._list("org_users.json"), *users.values()], _is_guest)
        listed = {workspace: self._channels(workspace) for workspace in workspaces}
        everywhere = [channel for channels in listed.values() for channel in channels.values()]
        if not everywhere:
            self.close()
            raise SaysoError(self._why_no_channels())
        self.identity = Identity(exported_workspace(self.users, everywhere))
        for workspace in workspaces[1:]:
            listed[workspace] = self._kept_to(users[workspace], listed[workspace])
        self.channels = _merged(listed.values(), lambda channel: not is_public(channel))
        self._days = self._find_days(listed)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the ZIP. Feeds cannot be read afterwards."""
        self._archive.close()

    @property
    def people(self) -> list[Person]:
        """Everyone in the export, with the private channels they were in."""
        private: dict[str, set[str]] = defaultdict(set)
        for key, channel in self.channels.items():
            for member in () if is_public(channel) else channel.get("members") or ():
                private[member].add(key)
        return [
            Person(
                key,
                name_of(user) or key,
                is_member(user, self.identity),
                frozenset(private[key]),
                is_admin(user),
            )
            for key, user in self.users.items()
        ]

    @property
    def last_day(self) -> date:
        """The latest day with a message, which is all that an export says of its own age."""
        stems = {entry.name[-15:-5] for days in self._days.values() for entry in days}
        for stem in sorted(stems, reverse=True):
            with suppress(ValueError):
                return date.fromisoformat(stem)
        return date.min

    def feeds(self, project: str | None = None) -> list[Feed]:
        """One feed for each channel that has messages."""
        return [
            Feed(connection_of(self.channels[key], project), _Days(self.channel(key), days))
            for key, days in self._days.items()
        ]

    def channel(self, channel_id: str) -> Channel:
        """What turns this channel's raw messages into passages."""
        return Channel(channel_id, connection_of(self.channels[channel_id], None).name, self)

    def messages(self, channel_id: str) -> Iterator[Record]:
        """A channel's raw messages and replies, day by day. Bad days are added to `failed`."""
        for entry in self._days.get(channel_id, ()):
            try:
                yield from filter(_is_message, _read_list(entry))
            except UnreadableError as error:
                self.failed.append(Failed(entry.name, str(error)))

    def user(self, user_id: str) -> Record | None:
        """A user's record, if the export lists them."""
        return self.users.get(user_id)

    def channel_name(self, channel_id: str) -> str | None:
        """A public channel's name."""
        channel = self.channels.get(channel_id)
        return channel.get("name") if channel and is_public(channel) else None

    def _list(self, name: str) -> dict[str, Record]:
        entry = self._archive.entries.get(name)
        try:
            records = _read_list(entry) if entry else []
        except UnreadableError as error:
            self.failed.append(Failed(name, str(error)))
            return {}
        return {r["id"]: r for r in records if isinstance(r, dict) and isinstance(r.get("id"), str)}

    def _channels(self, workspace: str) -> dict[str, Record]:
        """The channels that the export lists at its root, or in the folder of one workspace."""
        public, private = (self._list(f"{workspace}{name}.json") for name in ("channels", "groups"))
        return public | {key: {**group, "is_private": True} for key, group in private.items()}

    def _kept_to(
        self, users: Mapping[str, Record], channels: dict[str, Record]
    ) -> dict[str, Record]:
        """A workspace's public channels are the team's only if the whole team is in it."""
        team = {key for key, user in self.users.items() if is_member(user, self.identity)}
        if team and team <= users.keys():
            return channels
        readers = {"members": sorted(users)} if users else {}
        return {
            key: {**channel, "is_private": True, **readers} if is_public(channel) else channel
            for key, channel in channels.items()
        }

    def _why_no_channels(self) -> str:
        path = self._archive.path
        for failure in self.failed:
            if failure.item == "channels.json":
                return f"Cannot read channels.json in {path}. {failure.reason}"
        return (
            f"{path} is not a Slack export: it has no channels.json that lists a channel. "
            "Give the ZIP from Slack's Import/Export Data page, or the folder it unpacks to."
        )

    def _find_days(self, listed: Mapping[str, dict[str, Record]]) -> dict[str, list[Entry]]:
        folders: dict[str, list[Entry]] = defaultdict(list)
        for name, entry in self._archive.entries.items():
            if found := _DAY_FILE.fullmatch(name):
                folders[found[1]].append(entry)
        owners: dict[str, str] = {}
        direct_folders: set[str] = set()
        for workspace, channels in listed.items():
            # Private channels come last, so a name that is listed twice is taken as private.
            for key in sorted(channels, key=lambda key: not is_public(self.channels[key])):
                owners |= {workspace + name: key for name in (key, _folder_name(channels[key]))}
            direct = self._list(f"{workspace}dms.json") | self._list(f"{workspace}mpims.json")
            direct_folders |= {
                workspace + name for name in (*direct, *map(_folder_name, direct.values()))
            }
        days: dict[str, list[Entry]] = defaultdict(list)
        omitted: Counter[str] = Counter()
        for folder, entries in folders.items():
            name = folder.rpartition("/")[2]
            if folder in owners:
                days[owners[folder]] += entries
            elif folder in direct_folders or _DIRECT_FOLDER.fullmatch(name):
                omitted["direct_conversations"] += 1
            elif name.startswith(("FC:", "FC_")):
                omitted["file_conversations"] += 1
            else:
                reason = "No channel list names it, so who may read it is unknown. Export it again."
                self.skipped.append(Skipped(folder, reason))
        self.omitted = dict(omitted)
        return days


@dataclass(slots=True)
class _Pile:
    """What has been read of one source so far."""

    messages: list[Record] = field(default_factory=list)
    deleted: dict[str, datetime] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Days:
    """Reads one channel's day files. They follow Pacific time, so a source can span several."""

    channel: Channel
    entries: list[Entry]

    def read(self, checkpoint: Mapping[str, Any], known: Mapping[str, str]) -> Iterator[ReaderItem]:
        piles: dict[str, _Pile] = defaultdict(_Pile)
        omitted: Counter[str] = Counter()
        held = 0
        for done, entry in enumerate(self.entries, 1):
            try:
                records = _read_list(entry)
            except UnreadableError as error:
                records = []
                yield Failed(entry.name, str(error))
            if misshapen := _sort_into(piles, records, omitted):
                yield Failed(entry.name, f"{misshapen} of its records are not Slack messages.")
            held += len(records)
            if held >= BATCH_MESSAGES or done == len(self.entries):
                yield from self._sources(piles, omitted)
                yield Progress(done, len(self.entries))
                piles.clear()
                held = 0
        yield from (Omitted(what, count) for what, count in omitted.items() if count)

    def _sources(self, piles: dict[str, _Pile], omitted: Counter[str]) -> Iterator[ReaderItem]:
        for key, pile in piles.items():
            source = self.channel.source(key, pile.messages, deleted=pile.deleted)
            if source.passages or source.deleted:
                yield source
            else:
                omitted.update(source.omitted)


def _sort_into(piles: dict[str, _Pile], records: list[Any], omitted: Counter[str]) -> int:
    """Put each record with its source, and return how many fit nowhere."""
    misshapen = 0
    for record in records:
        try:
            if gone := deletion_in(record):
                # Slack never restores a message, so a deletion holds however old the export is.
                piles[source_key(gone)].deleted[gone["ts"]] = datetime.now(UTC)
            else:
                time_of(record.get("thread_ts") or record["ts"])
                omitted["linked_files"] += len(files_of(record)) + bool(record.get("file"))
                piles[source_key(record)].messages.append(record)
        except MISSHAPEN:
            misshapen += 1
    return misshapen


def _read_list(entry: Entry) -> list[Any]:
    records = entry.json()
    if not isinstance(records, list):
        raise UnreadableError("It is not a JSON list, as Slack writes. Export it again.")
    return records


def _merged(
    lists: Iterable[dict[str, Record]], is_narrow: Callable[[Record], bool]
) -> dict[str, Record]:
    """One record for each id: the last, unless an earlier one gives less access."""
    merged: dict[str, Record] = {}
    for records in lists:
        for key, record in records.items():
            if key not in merged or not is_narrow(merged[key]):
                merged[key] = {**merged.get(key, {}), **record}
    return merged


def _is_guest(user: Record) -> bool:
    return bool(user.get("is_restricted") or user.get("is_ultra_restricted"))


def _is_message(record: object) -> bool:
    return isinstance(record, dict) and isinstance(record.get("ts"), str)


def _folder_name(channel: Record) -> str:
    return unicodedata.normalize("NFC", str(channel.get("name")))
