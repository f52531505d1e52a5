"""Backfill, reconciliation, events and files: from the Slack stand-in into the real store."""

import json
import time

import pytest
import sqlalchemy as sa
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.response import SocketModeResponse

from brain.db.tables import sources
from brain.evidence import connections, ingest
from connectors.retry import Retry
from connectors.slack.api import SlackApi
from connectors.slack.channels import describe
from connectors.slack.directory import SlackDirectory
from connectors.slack.events import source_of_event
from connectors.slack.export import SlackExport
from connectors.slack.files import SharedFiles
from connectors.slack.messages import Channel
from connectors.slack.reader import Budget, ChannelReader
from policies.access import THE_OPERATOR
from policies.errors import StoppedError, UnreadableError
from policies.labels import Audience
from sayso.sandbox.server import Fault, Reply
from sayso.sandbox.slack import SlackSandbox
from tests.support import load, stored_passages, sync, texts

NOON = int(time.time()) // 86_400 * 86_400 + 43_200


def ago(days, seconds=0):
    return f"{NOON - days * 86_400 + seconds}.000000"


class Rig:
    """A connected channel, with Ana in it."""

    def __init__(self, slack, brain):
        self.slack, self.brain = slack, brain
        self.ana = slack.add_member("Ana Ruiz")
        self.channel = slack.add_channel("general", self.ana)
        self.api = SlackApi(slack.env["SLACK_BOT_TOKEN"], slack.env["SLACK_API_URL"])
        self.stored = connections.connect(brain, describe(self.api, self.channel.id), THE_OPERATOR)

    def say(self, text, days, seconds=0, to=None, **fields):
        return self.ana.say(to or self.channel, text, ts=ago(days, seconds), **fields)

    def sync(self, watch=ingest.unwatched, **options):
        """One run, as a fresh worker would make it. Request counts start again."""
        self.slack.requests.clear()
        api = SlackApi(self.api.token, self.api.base_url, Retry(attempts=2, backoff=0))
        reader = ChannelReader(api, SlackDirectory(api), self.channel.id, **options)
        return ingest.sync(self.brain, self.stored, reader, watch)

    def hear(self, events):
        channel = Channel(self.channel.id, "#general", SlackDirectory(self.api))
        for event in events:
            with self.brain.db.read() as tx:
                known = dict(tx.execute(sa.select(sources.c.ref, sources.c.stamp)).all())
            files = SharedFiles(self.api, channel, known).of_event(event)
            news = [*filter(None, [source_of_event(event, channel)]), *files]
            ingest.store(self.brain, self.stored, news)
        return channel

    @property
    def texts(self):
        return sorted(row.text for row in stored_passages(self.brain))


@pytest.fixture
def slack():
    with SlackSandbox() as slack:
        yield slack


@pytest.fixture
def rig(slack, brain):
    return Rig(slack, brain)


@pytest.fixture
def events(slack):
    """Gives the message events that Slack sent since it was last called."""
    client = SocketModeClient(slack.env["SLACK_APP_TOKEN"], web_client=slack.client())
    client.socket_mode_request_listeners.append(
        lambda client, request: client.send_socket_mode_response(
            SocketModeResponse(request.envelope_id)
        )
    )
    client.connect()
    slack.wait_for(lambda: slack.courier.connected)

    def take():
        sent = [delivery.event for delivery in slack.events("message")]
        slack.courier.deliveries.clear()
        return sent

    yield take
    client.close()


def test_backfill_pages_and_fetches_only_real_threads(slack, rig):
    slack.workspace.page_size = 2
    said = [rig.say(f"m{n}", 9 - n // 3, n) for n in range(9)]
    for n in range(3):
        rig.say(f"r{n}", 2, n, to=said[0], broadcast=n == 0)
    report = rig.sync()
    assert rig.texts == [*(f"m{n}" for n in range(9)), "r0", "r1", "r2"]
    assert (report.failed, slack.count("conversations.replies")) == ([], 2)
    assert rig.sync().changed == 0


def test_a_routine_pass_lists_one_page(slack, rig):
    for days in range(1, 20):
        rig.say("reply", days, 1, to=rig.say("old", days))
    rig.sync()
    rig.ana.say(rig.channel, "new")
    rig.sync(budget=Budget(messages=0, threads=0), page_size=5)
    assert "new" in rig.texts
    assert (slack.count("conversations.history"), slack.count("conversations.replies")) == (1, 0)


def test_reconciliation_finds_late_replies_edits_and_deletions(rig):
    rig.say("first", 60)
    old, quiet, edited = rig.say("old", 50), rig.say("quiet", 50, 1), rig.say("typo", 50, 2)
    reply, deleted = rig.say("reply typo", 49, to=old), rig.say("oops", 50, 3)
    rig.sync()
    rig.ana.say(quiet, "late")
    rig.ana.edit(edited, "fixed")
    rig.ana.edit(reply, "reply fixed")
    rig.ana.delete(deleted)
    rig.sync()
    assert rig.texts == ["first", "fixed", "late", "old", "quiet", "reply fixed"]


def test_emptied_days_and_threads_are_found(rig):
    rig.say("first", 60)
    kept, doomed, stone = rig.say("kept", 50), rig.say("doomed", 40), rig.say("stone", 30)
    gone = [rig.say("a", 29, to=kept), rig.say("b", 28, to=doomed), doomed, stone]
    rig.say("survivor", 27, to=stone)
    rig.sync()
    for message in gone:
        rig.ana.delete(message)
    assert rig.sync().failed == []
    assert rig.texts == ["first", "kept", "survivor"]


def test_a_deletion_in_the_oldest_day_is_found(rig):
    rig.say("first", 5)
    second = rig.say("second", 5, 60)
    rig.sync()
    rig.ana.delete(second)
    rig.sync()
    assert rig.texts == ["first"]


def test_reconciliation_costs_a_bounded_amount_and_comes_round(slack, rig):
    parents = [rig.say("parent", days) for days in range(1, 13)]
    replies = [rig.say("reply", days, 1, to=parent) for days, parent in enumerate(parents, 1)]
    rig.sync()
    rig.ana.edit(parents[-1], "edited parent")
    rig.ana.edit(replies[-1], "edited reply")
    for _ in range(4):
        assert "edited parent" not in rig.texts
        rig.sync(budget=Budget(messages=3, threads=3), page_size=4)
        assert slack.count("conversations.history") <= 2
        assert slack.count("conversations.replies") == 3
    assert {"edited parent", "edited reply"} <= set(rig.texts)


@pytest.mark.parametrize("visible_since", [ago(100, 30), ago(95), ago(-1)])
def test_ageing_out_deletes_nothing(slack, rig, visible_since):
    rig.say("reply", 110, to=rig.say("ancient", 120))
    rig.say("morning", 100)
    later = rig.say("evening", 100, 60)
    rig.say("recent", 3)
    rig.sync()
    slack.workspace.visible_since = visible_since
    for text in ("evening!", "evening"):
        rig.ana.edit(later, text)
        assert rig.sync().failed == []
    assert rig.texts == ["ancient", "evening", "morning", "recent", "reply"]


def test_archiving_deletes_nothing_and_is_no_failure(slack, rig):
    rig.say("kept", 1)
    rig.sync()
    slack.archive(rig.channel)
    report = rig.sync()
    assert (rig.texts, report.failed, len(report.skipped)) == (["kept"], [], 1)


def test_lost_access_deletes_nothing_and_is_not_retried(slack, rig):
    rig.say("kept", 1)
    rig.sync()
    slack.bot.leave(rig.channel)
    [failure] = rig.sync().failed
    assert "/invite" in failure.reason
    assert (rig.texts, slack.count()) == (["kept"], 1)


def test_the_connection_follows_the_channel(slack, rig):
    slack.rename(rig.channel, "leads")
    slack.make_private(rig.channel)
    rig.sync()
    with rig.brain.db.read() as tx:
        connection = connections.get(tx, rig.stored.id).connection
    assert (connection.name, connection.audience) == ("#leads", Audience.channel(rig.channel.id))


def test_an_author_whom_slack_does_not_know_stops_nothing(rig):
    rig.say("hello <@U0GONE>", 1, user="U0GONE")
    assert (rig.sync().failed, rig.texts) == ([], ["hello @U0GONE"])


def test_saysos_own_posts_are_not_read(slack, rig):
    parent = rig.say("question", 1)
    for thread_ts in (None, parent.ts):
        rig.api.send("chat.postMessage", channel=rig.channel.id, text="mine", thread_ts=thread_ts)
    assert (rig.sync().omitted["own_messages"], rig.texts) == (2, ["question"])


@pytest.mark.parametrize(
    "trouble", [Reply(200, {"ok": False, "error": "thread_not_found"}), Fault.BAD_GATEWAY], ids=str
)
def test_one_bad_thread_fails_alone_and_is_read_later(slack, rig, trouble):
    for days in (1, 2):
        rig.say(f"reply {days}", days, 1, to=rig.say(f"parent {days}", days))
    slack.fail_next("conversations.replies", trouble, 2 if trouble is Fault.BAD_GATEWAY else 1)
    assert len(rig.sync().failed) == 1
    assert rig.texts == ["parent 1", "parent 2", "reply 2"]
    rig.sync()
    assert "reply 1" in rig.texts


def test_a_listing_that_breaks_off_deletes_nothing(slack, rig):
    for n in range(6):
        rig.say(f"m{n}", 0, n - 43_200)
    rig.sync()
    slack.limit_rate("conversations.history", 1)
    assert rig.sync(page_size=2).retry_after
    assert len(rig.texts) == 6


def test_backfill_finishes_on_one_call_a_run_though_the_channel_keeps_growing(slack, rig):
    said = [rig.say(f"m{n}", 3 - n // 5, n) for n in range(10)]
    for n, parent in enumerate(said[:3]):
        rig.say(f"r{n}", 1, n, to=parent)
    slack.workspace.page_size = 2
    replies = 0
    for _ in range(8):
        slack.limit_rate("conversations.history", 1)
        slack.limit_rate("conversations.replies", 1)
        waiting = rig.sync().retry_after
        replies += slack.count("conversations.replies")
        if not waiting:
            break
        rig.ana.say(rig.channel, "new")
    assert not waiting
    assert rig.texts == [*(f"m{n}" for n in range(10)), "r0", "r1", "r2"]
    assert replies <= 5


@pytest.mark.parametrize("items", [2, 5, 9, 14])
def test_a_run_stopped_anywhere_is_finished_by_the_next(rig, items):
    for days in range(1, 5):
        rig.say(f"r{days}", days, 1, to=rig.say(f"m{days}", days))
    allowance = iter(range(items))

    def watch(*_):
        if next(allowance, None) is None:
            raise StoppedError

    with pytest.raises(StoppedError):
        rig.sync(watch=watch)
    rig.sync()
    assert rig.texts == ["m1", "m2", "m3", "m4", "r1", "r2", "r3", "r4"]


def test_an_export_and_the_api_fill_the_same_sources(rig, tmp_path):
    first, parent = rig.say("first", 9), rig.say("draft", 5)
    gone, reply = rig.say("gone", 5, 1), rig.say("reply", 4, to=parent)
    (tmp_path / "export/general").mkdir(parents=True)
    (tmp_path / "export/channels.json").write_text(json.dumps([rig.channel.wire("")]))
    day = [message.wire() for message in (first, parent, gone, reply)]
    (tmp_path / "export/general/2020-01-01.json").write_text(json.dumps(day))
    rig.ana.edit(parent, "final")
    rig.ana.delete(gone)
    rig.sync()
    with SlackExport(tmp_path / "export") as export:
        load(rig.brain, *export.feeds())
    rig.sync()
    assert rig.texts == ["final", "first", "reply"]


@pytest.mark.parametrize("order", [list, reversed])
def test_events_keep_a_channel_current_in_any_order(rig, events, order):
    parent, typo = rig.ana.say(rig.channel, "parent"), rig.ana.say(rig.channel, "typo")
    rig.ana.say(parent, "reply")
    rig.ana.edit(typo, "fixed")
    rig.ana.delete(rig.ana.say(parent, "oops", broadcast=True))
    rig.ana.delete(parent)
    sent = events()
    rig.hear(order(sent + sent))
    assert rig.texts == ["fixed", "reply"]


def test_unfurls_replies_and_saysos_own_edits_are_no_news(slack, rig, events):
    parent = rig.ana.say(rig.channel, "see <https://a.example>")
    channel = rig.hear(events())
    preview = {"from_url": "https://a.example", "text": "A page"}
    slack.workspace.change(parent, parent.data | {"attachments": [preview]})
    where = {"channel": rig.channel.id}
    mine = rig.api.send("chat.postMessage", **where, text="mine", thread_ts=parent.ts)
    rig.api.send("chat.update", **where, text="still mine", ts=mine["ts"])
    assert [source_of_event(event, channel) for event in events()] == [None] * 4


def test_a_post_that_was_heard_and_a_deletion_that_was_not_cancel_out(rig, events):
    rig.ana.say(rig.channel, "kept")
    rig.sync()
    oops = rig.ana.say(rig.channel, "oops")
    rig.hear(events())
    rig.ana.delete(oops)
    rig.sync()
    assert rig.texts == ["kept"]


def test_a_file_is_read_once_and_goes_with_its_message(slack, rig):
    rig.say("first", 9)
    files = [slack.add_file("brief.txt", b"The launch is in May"), slack.add_file("a.mp4", b"x")]
    shared = rig.say("", 2, to=rig.say("parent", 3), files=files)
    assert rig.sync().omitted["binary_attachments"] == 1
    assert "The launch is in May" in rig.texts
    assert slack.count("files-pri") == 1
    rig.sync()
    assert slack.count("files-pri") == 0
    rig.ana.delete(shared)
    rig.sync()
    assert rig.texts == ["first", "parent"]


def test_a_new_version_reads_a_file_again_and_keeps_it_if_that_fails(slack, rig, monkeypatch):
    def refuse(*_, **__):
        raise UnreadableError("It is corrupt.")

    rig.say("", 1, files=[slack.add_file("brief.txt", b"May")])
    rig.sync()
    monkeypatch.setattr("connectors.slack.files.VERSION", 1000)
    monkeypatch.setattr("connectors.slack.files.read_file", refuse)
    assert [len(rig.sync().failed) for _ in range(2)] == [1, 0]
    assert "May" in rig.texts


def test_events_bring_and_remove_files(slack, rig, events):
    stub = {"id": slack.add_file("brief.txt", b"May")["id"], "file_access": "check_file_info"}
    shared = rig.ana.say(rig.channel, "see", files=[stub])
    rig.hear(events() * 2)
    assert (rig.texts, slack.count("files-pri")) == (["May", "see"], 1)
    rig.ana.delete(shared)
    rig.hear(events())
    assert rig.texts == []


def test_a_sign_in_page_is_not_stored_and_the_file_is_read_once_allowed(slack, rig):
    rig.say("", 1, files=[slack.add_file("brief.txt", b"May")])
    slack.workspace.scopes.remove("files:read")
    assert "files:read" in rig.sync().failed[0].reason
    assert rig.texts == ["[file: brief.txt]"]
    slack.workspace.scopes.add("files:read")
    rig.sync()
    assert "May" in rig.texts


def test_a_corrupt_file_is_reported_once(slack, rig):
    rig.say("", 1, files=[slack.add_file("brief.pdf", b"not a PDF")])
    assert [len(rig.sync().failed) for _ in range(2)] == [1, 0]


def test_a_real_channel_reads_the_same_from_a_failing_api_as_from_its_export(
    slack, make_brain, shared_data
):
    path = shared_data / "slack/hyperledger-core.zip"
    live, imported = make_brain(), make_brain()
    slack.load_export(path)
    channel = slack.channel("fabric-maintainers")
    slack.bot.join(channel)
    api = SlackApi(slack.env["SLACK_BOT_TOKEN"], slack.env["SLACK_API_URL"], Retry(backoff=0))
    slack.fail_randomly(0.2)
    reader = ChannelReader(api, SlackDirectory(api), channel.id, page_size=100)
    assert sync(live, describe(api, channel.id), reader).failed == []
    with SlackExport(path) as export:
        load(imported, *(feed for feed in export.feeds() if feed.connection.target == channel.id))
    assert texts(live) == texts(imported) != {}
