"""The Slack stand-in as tests and the demo use it."""

import math
import mimetypes
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from slack_sdk import WebClient

from policies.reader import Failed
from sayso.sandbox.server import Reply, Request, StandIn
from sayso.sandbox.slack import api, export
from sayso.sandbox.slack.delivery import SIGNING_SECRET, Delivery
from sayso.sandbox.slack.markup import Json
from sayso.sandbox.slack.model import Channel
from sayso.sandbox.slack.person import OUTSIDE_TEAM, Person
from sayso.sandbox.slack.workspace import BOT_ID, BOT_USER, SLACKBOT, Workspace

T = TypeVar("T")
ENTERPRISE = "E0SANDBOX"


class SlackSandbox(StandIn):
    """A workspace with one app installed.

        with SlackSandbox() as slack:
            ana = slack.add_member("Ana Ruiz")
            general = slack.add_channel("general", ana)
            ...  # start the app with slack.env
            slack.wait_for(lambda: slack.courier.connected)
            ana.command(general, "/remember We invoice on the 1st")
            [answer] = slack.wait_for(lambda: ana.ephemerals(general))
            ana.click(answer, "Undo")

    `workspace` holds Slack's settings (`scopes`, `page_size`, `visible_since`) and what the app's
    stored messages set off (`pings`, `unfurls`). `courier` holds the `deliveries` and how they are
    made. Events that happen while no app is connected are lost, as in Slack.
    """

    def __init__(self) -> None:
        super().__init__()
        self.workspace = Workspace(self.url)
        self.courier = self.workspace.courier
        self.bot = self.add_bot("Sayso", id=BOT_USER)
        self.bot.data["profile"]["bot_id"] = BOT_ID
        self.add_member("Slackbot", id=SLACKBOT)  # not flagged as a bot in Slack either
        self._rates: dict[str, tuple[int, float, list[float]]] = {}

    def __exit__(self, *exc_info: object) -> None:
        self.courier.close()
        super().__exit__(*exc_info)

    @property
    def env(self) -> dict[str, str]:
        """Settings for a Sayso process. Leave out SLACK_APP_TOKEN to use signed HTTP."""
        return {
            "SLACK_API_URL": f"{self.url}/api/",
            "SLACK_BOT_TOKEN": api.BOT_TOKEN,
            "SLACK_APP_TOKEN": api.APP_TOKEN,
            "SLACK_SIGNING_SECRET": SIGNING_SECRET,
        }

    def client(self) -> WebClient:
        """A real client with the bot's token, which neither retries nor uses a proxy."""
        client = WebClient(api.BOT_TOKEN, base_url=self.env["SLACK_API_URL"], retry_handlers=[])
        client.proxy = None
        return client

    def install(self, manifest: Json) -> None:
        """Allow only the scopes, events, commands and shortcuts in the app's manifest."""
        self.workspace.scopes = set(manifest["oauth_config"]["scopes"]["bot"])
        self.workspace.subscriptions = set(
            manifest["settings"]["event_subscriptions"]["bot_events"]
        )
        self.workspace.features = manifest["features"]

    def uninstall(self) -> None:
        self.workspace.revoked = True
        self.workspace.emit({"type": "tokens_revoked", "tokens": {"bot": [BOT_USER]}})
        self.workspace.emit({"type": "app_uninstalled"})

    def add_member(self, name: str, **fields: Any) -> Person:
        """Add a full member. `fields`, such as `id` or `tz`, go into their record."""
        space, handle = self.workspace, name.split()[0].lower()
        user = {
            "id": space.new_id("U"),
            "team_id": space.team_id,
            "name": handle,
            "real_name": name,
            "profile": {"real_name": name, "display_name": "", "email": f"{handle}@example.com"},
            **dict.fromkeys(("deleted", "is_bot", "is_restricted", "is_ultra_restricted"), False),
            **fields,
        }
        with space.lock:
            space.users[user["id"]] = user
        return Person(user["id"], space)

    def add_guest(self, name: str, **fields: Any) -> Person:
        return self.add_member(name, is_restricted=True, **fields)

    def add_outsider(self, name: str, **fields: Any) -> Person:
        """Add someone from another organisation, met through Slack Connect."""
        return self.add_member(name, team_id=OUTSIDE_TEAM, **fields)

    def add_grid_user(self, name: str, *teams: str) -> Person:
        """Add someone of the same Enterprise Grid who is in these workspaces, the first as home."""
        self.workspace.enterprise_id = ENTERPRISE
        grid = {"enterprise_id": ENTERPRISE, "teams": list(teams)}
        return self.add_member(name, team_id=teams[0], enterprise_user=grid)

    def add_bot(self, name: str, **fields: Any) -> Person:
        person = self.add_member(name, is_bot=True, **fields)
        person.data["profile"]["bot_id"] = self.workspace.new_id("B")
        return person

    def add_channel(
        self,
        name: str,
        *people: Person,
        private: bool = False,
        shared: bool = False,
        bot: bool = True,
        id: str | None = None,
    ) -> Channel:
        """Add a channel holding these people and, unless `bot` is false, the app."""
        members = [person.id for person in people] + [BOT_USER] * bot
        channel = Channel(id or self.workspace.new_id("C"), name, members, private, shared)
        with self.workspace.lock:
            self.workspace.channels[channel.id] = channel
        return channel

    def add_dm(self, *people: Person) -> Channel:
        """The DM among exactly these people. `person.dm` is their DM with the app."""
        with self.workspace.lock:
            return self.workspace.direct([person.id for person in people])

    def add_file(self, name: str, content: bytes, **fields: Any) -> Json:
        """Upload a file, to pass to `Person.say`."""
        file_id = self.workspace.new_id("F")
        url = f"{self.url}/files-pri/{file_id}/{quote(name)}"
        record = {
            "id": file_id,
            "name": name,
            "title": name,
            "mode": "hosted",
            "size": len(content),
            "mimetype": mimetypes.guess_type(name)[0] or "application/octet-stream",
            "filetype": Path(name).suffix.removeprefix("."),
            "url_private": url,
            "url_private_download": url,
            **fields,
        }
        self.workspace.files[file_id] = (record, content)
        return record

    def load_export(self, path: Path | str) -> list[Failed]:
        """Take on an export's team, people and channels. Returns the files it could not read."""
        return export.load(self.workspace, path)

    @property
    def people(self) -> list[Person]:
        """Everyone but the app and Slackbot."""
        ids = [id for id in list(self.workspace.users) if id not in (BOT_USER, SLACKBOT)]
        return [Person(id, self.workspace) for id in ids]

    def person(self, id_or_name: str) -> Person:
        for person in self.people:
            if id_or_name in (person.id, person.name, person.data.get("name")):
                return person
        raise LookupError(f"The sandbox has nobody called {id_or_name}.")

    def channel(self, id_or_name: str) -> Channel:
        for channel in list(self.workspace.channels.values()):
            if id_or_name in (channel.id, channel.name):
                return channel
        raise LookupError(f"The sandbox has no channel called {id_or_name}.")

    def archive(self, channel: Channel) -> None:
        """Archive a channel, which ejects the app."""
        with self.workspace.lock:
            self.workspace.emit({"type": f"{channel.kind}_archive", "channel": channel.id})
            channel.archived = True
            channel.members = [user for user in channel.members if user != BOT_USER]

    def delete_channel(self, channel: Channel) -> None:
        with self.workspace.lock:
            del self.workspace.channels[channel.id]
            self.workspace.emit({"type": f"{channel.kind}_deleted", "channel": channel.id})

    def rename(self, channel: Channel, name: str) -> None:
        channel.name = name
        renamed = {"id": channel.id, "name": name}
        self.workspace.emit({"type": f"{channel.kind}_rename", "channel": renamed})

    def make_private(self, channel: Channel) -> None:
        """Slack has no event for this, only a notice in the channel."""
        with self.workspace.lock:
            channel.private = True
            notice = "made this channel private"
            self.workspace.announce(channel, SLACKBOT, "channel_convert_to_private", notice)

    def share(self, channel: Channel, new_id: str | None = None) -> None:
        """Share a channel with another organisation, which can change its id."""
        with (space := self.workspace).lock:
            if new_id:
                ids = {"old_channel_id": channel.id, "new_channel_id": new_id}
                space.channels[new_id], channel.id = space.channels.pop(channel.id), new_id
                space.emit({"type": "channel_id_changed", **ids}, channel)
            channel.shared = True
            shared = {"channel": channel.id, "connected_team_id": OUTSIDE_TEAM}
            space.emit({"type": "channel_shared", **shared}, channel)

    @contextmanager
    def silently(self) -> Iterator[None]:
        """The app misses every event from inside this block."""
        before, self.workspace.silent = self.workspace.silent, True
        try:
            yield
        finally:
            self.workspace.silent = before

    def events(self, kind: str) -> list[Delivery]:
        """The deliveries of events of one type or subtype, oldest first."""
        sent = self.courier.deliveries
        return [d for d in sent if kind in (d.event.get("type"), d.event.get("subtype"))]

    def redeliver(self, delivery: Delivery) -> Delivery:
        """Send the same payload again, as a retry or a double click does, and wait for the end."""
        again = Delivery(delivery.kind, delivery.payload)
        if delivery.event:
            again.attempts, again.failure = 1, "http_timeout"
        self.courier.send(again).finished.wait()
        return again

    def settle(self, timeout: float = 30) -> None:
        """Wait until everything sent so far is acknowledged or given up on."""
        self.wait_for(lambda: all(d.finished.is_set() for d in self.courier.deliveries), timeout)

    def wait_for(self, condition: Callable[[], T | None], timeout: float = 15) -> T:
        """The condition's value as soon as it is true."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"The condition was still false after {timeout} s.")
            time.sleep(0.01)
        return value

    def limit_rate(self, method: str, calls: int, seconds: float = 60) -> None:
        """Answer 429 to more than `calls` of a method in any period of `seconds`."""
        self._rates[f"/api/{method}"] = (calls, seconds, [])

    def handle(self, request: Request) -> Reply:
        with self.workspace.lock:
            if wait := self._throttle(request.path):
                return _too_many(wait)
            return api.route(self.workspace, request)

    def rate_limited(self, request: Request) -> Reply:
        return _too_many(self.retry_after)

    def _throttle(self, path: str) -> int:
        """Count a call and give 0, or give the seconds until one is allowed."""
        if path not in self._rates:
            return 0
        calls, seconds, recent = self._rates[path]
        now = time.monotonic()
        recent[:] = [moment for moment in recent if moment > now - seconds]
        if len(recent) >= calls:
            return math.ceil(recent[0] + seconds - now)
        recent.append(now)
        return 0


def _too_many(retry_after: int) -> Reply:
    return Reply(429, {"ok": False, "error": "ratelimited"}, {"Retry-After": str(retry_after)})
