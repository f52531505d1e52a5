"""Exports, and through them the reading of messages that the API and events share."""

import json
import unicodedata
from collections import Counter
from datetime import UTC, datetime
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from connectors.slack.export import SlackExport
from connectors.slack.mrkdwn import escape, plain_text
from policies.access import Person
from policies.errors import SaysoError
from policies.evidence import Passage, PassageKind, Source, Speaker
from policies.labels import TEAM, Audience
from policies.reader import Failed, Omitted, Progress

TS = "1700000000.000100"  # 2023-11-14 22:13:20 UTC
LISTS = {
    "users.json": [
        {"id": "U1", "team_id": "T1", "profile": {"real_name": "Ana Ruiz"}},
        {"id": "U2", "team_id": "T1", "name": "gus", "is_restricted": True},
        {"id": "U3", "team_id": "T9", "name": "olga"},
        {"id": "U4", "team_id": "T1", "name": "dee", "deleted": True},
    ],
    "channels.json": [{"id": "C1", "name": "general"}, {"id": "C3", "name": "デザイン"}],
    "groups.json": [{"id": "C2", "name": "leads", "members": ["U1"]}],
}


def said(text="hello", **fields):
    return {"type": "message", "user": "U1", "ts": TS, "text": text, **fields}


def readings(export):
    return [each for feed in export.feeds() for each in feed.reader.read({}, {})]


def sources(export):
    return {each.ref: each for each in readings(export) if isinstance(each, Source)}


@pytest.fixture
def export_of(tmp_path):
    opened = []

    def build(files):
        path = tmp_path / f"{len(opened)}.zip"
        with ZipFile(path, "w") as packed:
            for name, value in (LISTS | files).items():
                packed.writestr(name, value if isinstance(value, bytes) else json.dumps(value))
        opened.append(SlackExport(path))
        return opened[-1]

    yield build
    for export in opened:
        export.close()


@pytest.fixture
def channel(export_of):
    return export_of({}).channel("C1")


def test_a_message_becomes_a_citable_passage(channel):
    assert channel.passage(said(edited={"ts": "1700000060.000000"})) == Passage(
        text="hello",
        kind=PassageKind.MESSAGE,
        key=TS,
        ref=f"slack:C1:{TS}",
        url="https://slack.com/archives/C1/p1700000000000100",
        author="Ana Ruiz",
        author_id="U1",
        speaker=Speaker.MEMBER,
        at=datetime(2023, 11, 14, 22, 13, 20, 100, UTC),
        edited_at=datetime(2023, 11, 14, 22, 14, 20, tzinfo=UTC),
    )


@pytest.mark.parametrize(
    ("mrkdwn", "text"),
    [
        ("<@U1> <@U1|old> <@U8|kim> <@U9>", "@Ana Ruiz @Ana Ruiz @kim @U9"),
        ("<#C1> <#C1|> <#C7|ops> <#C2>", "#general #general #ops #private-channel"),
        ("<!here|@here> <!channel> <!subteam^S1|@devs>", "@here @channel @devs"),
        ("<!date^1^{date}|1 May>", "1 May"),
        ("<https://a.example/?x=1&amp;y=2|the doc>", "the doc (https://a.example/?x=1&y=2)"),
        ("<http://a.example|a.example> <mailto:a@b.example|a@b.example>", "a.example a@b.example"),
        ("&lt;@U1&gt; &amp;lt; a < b > c", "<@U1> &lt; a < b > c"),
        ("<https://files.slack.com/f.pdf?t=xoxe-1-2-ab>", "https://files.slack.com/f.pdf"),
        ("~Monday~ *Friday* :tada:", "~Monday~ *Friday* :tada:"),
    ],
)
def test_tokens_become_readable(channel, mrkdwn, text):
    assert plain_text(mrkdwn, channel.workspace) == text


@given(st.lists(st.sampled_from(["<", ">", "&", "amp;", "lt;", "@U1", "|", "!here", " "])))
def test_what_a_person_typed_is_never_taken_for_a_token(parts):
    assert plain_text(escape("".join(parts))) == "".join(parts)


@pytest.mark.parametrize(
    ("fields", "author", "speaker"),
    [
        ({"user": "U2"}, "gus", Speaker.OUTSIDER),
        ({"user": "U3"}, "olga", Speaker.OUTSIDER),
        ({"user": "U4"}, "dee", Speaker.UNKNOWN),
        ({"user": "U00"}, "U00", Speaker.UNKNOWN),
        ({"user": None}, "someone", Speaker.UNKNOWN),
        ({"user": "U7", "user_team": "T9", "user_profile": {"name": "x"}}, "x", Speaker.OUTSIDER),
        ({"bot_id": "B1", "bot_profile": {"name": "CI"}}, "CI", Speaker.MACHINE),
        ({"user": None, "subtype": "bot_message", "username": "CI"}, "CI", Speaker.MACHINE),
    ],
)
def test_speakers_are_told_apart(channel, fields, author, speaker):
    passage = channel.passage(said(**fields))
    assert (passage.author, passage.speaker) == (author, speaker)


FORWARD = {"is_share": True, "author_name": "Kim", "author_id": "U8", "text": "Ship on Friday"}


def test_a_forward_keeps_its_text_and_files_and_is_its_speakers(channel):
    passage = channel.passage(said("", attachments=[FORWARD | {"files": [{"name": "plan.pdf"}]}]))
    assert passage.text == "Forwarded from Kim: Ship on Friday\n[file: plan.pdf]"
    assert (passage.author, passage.author_id, passage.speaker) == ("Kim", "U8", Speaker.OUTSIDER)


def test_a_comment_does_not_make_a_forward_a_members_words(channel):
    passage = channel.passage(said("FYI", attachments=[FORWARD]))
    assert passage.text == "FYI\nForwarded from Kim: Ship on Friday"
    assert (passage.author, passage.speaker) == ("Ana Ruiz", Speaker.OUTSIDER)


def rich(*elements):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}


def test_a_pasted_table_is_read(channel):
    rows = [
        [{"type": "raw_text", "text": "Owner"}, {"type": "raw_text", "text": "Fee <net>"}],
        [rich({"type": "user", "user_id": "U1"}), rich({"type": "text", "text": "900"})],
        [None, {"type": "raw_text", "text": "0"}],
    ]
    message = said("Fees:", attachments=[{"blocks": [{"type": "table", "rows": rows}]}])
    assert channel.passage(message).text == "Fees:\nOwner | Fee <net>\n@Ana Ruiz | 900\n | 0"


def test_rich_text_is_read_once_and_also_when_text_is_empty(channel):
    blocks = [rich({"type": "text", "text": "See "}, {"type": "link", "url": "https://a.example"})]
    for text in ("", "See <https://a.example>"):
        assert channel.passage(said(text, blocks=blocks)).text == "See https://a.example"


def test_an_apps_blocks_and_attachments_are_read_without_its_buttons(channel):
    button = {"type": "button", "text": {"type": "plain_text", "text": "Retry"}}
    blocks = [
        {"type": "section", "text": {"type": "mrkdwn", "text": "Build failed"}},
        {"type": "actions", "elements": [button]},
    ]
    attachment = {"fallback": "x", "fields": [{"title": "Branch", "value": "main"}]}
    message = said("Build failed", bot_id="B1", blocks=blocks, attachments=[attachment])
    assert channel.passage(message).text == "Build failed\nBranch: main"


@pytest.mark.parametrize(
    ("fields", "counted"),
    [
        ({"subtype": "channel_join"}, "notices"),
        ({"subtype": "welcome_party"}, "notices"),
        ({"metadata": {"event_type": "sayso_card"}}, "own_messages"),
        ({"bot_id": "B1", "bot_profile": {"name": "Sayso"}}, "own_messages"),
        ({"text": "", "attachments": [FORWARD | {"author_name": "Sayso"}]}, "empty_messages"),
        ({"text": "", "attachments": [{"is_msg_unfurl": True, "text": "x"}]}, "link_previews"),
        ({"text": 5}, "malformed_messages"),
    ],
)
def test_what_is_no_evidence_is_counted(channel, fields, counted):
    omitted = Counter()
    assert channel.passage(said(**fields), omitted) is None
    assert omitted[counted] == 1


KEYS = ["text", "blocks", "attachments", "files", "type", "elements", "user", "edited", "is_share"]
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "x", "table", "user", "link"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from(KEYS), JUNK, max_size=3))
def test_a_misshapen_message_never_takes_its_neighbour_with_it(export_of, fields):
    day = [said() | fields, said("fine", ts="1700000001.000000")]
    [source] = sources(export_of({"general/2023-11-14.json": day})).values()
    assert source.passages[-1].text == "fine"


def test_messages_go_by_utc_day_and_replies_by_thread_across_files(export_of):
    reply = said("yes", ts="1700300000.000000", thread_ts=TS, subtype="thread_broadcast")
    found = sources(
        export_of(
            {
                "general/2023-11-14.json": [said(thread_ts=TS), said("late", ts="1700010000.0")],
                "general/2023-11-18.json": [reply],
                "general/canvas_in_the_conversation.json": [{"id": "F1"}],
            }
        )
    )
    assert {ref: [p.text for p in source.passages] for ref, source in found.items()} == {
        "slack:C1:2023-11-14": ["hello"],
        "slack:C1:2023-11-15": ["late"],
        f"slack:C1:{TS}": ["yes"],
    }
    thread = found[f"slack:C1:{TS}"]
    assert (thread.opened_by, thread.title) == (f"slack:C1:{TS}", "#general")
    assert thread.passages[0].url.endswith(f"?thread_ts={TS}&cid=C1")
    assert {(source.whole, source.as_of) for source in found.values()} == {(False, None)}


def test_each_folder_gets_its_own_audience_or_is_not_read(export_of):
    folders = ["general", "leads", unicodedata.normalize("NFD", "デザイン")]
    folders += ["D0123456789", "mpdm-a--b-1", "unlisted", "FC:F1:notes"]
    export = export_of({f"{folder}/2023-11-14.json": [said()] for folder in folders})
    assert {f.connection.name: f.connection.audience for f in export.feeds()} == {
        "#general": TEAM,
        "#leads": Audience.channel("C2"),
        "#デザイン": TEAM,
    }
    assert export.omitted == {"direct_conversations": 2, "file_conversations": 1}
    assert [skipped.item for skipped in export.skipped] == ["unlisted"]


def test_people_come_with_their_private_channels(export_of):
    ana, *others = export_of({}).people
    assert ana == Person("U1", "Ana Ruiz", True, frozenset({"C2"}))
    assert [person.member for person in others] == [False, False, False]


@pytest.mark.parametrize("bad", [b"[{", b"", {"ts": TS}, ["text"], [{"ts": "soon"}]])
def test_a_bad_day_fails_alone(export_of, bad):
    found = readings(
        export_of({"general/2023-11-13.json": bad, "general/2023-11-14.json": [said()]})
    )
    assert [type(each) for each in found] == [Failed, Source, Progress]
    assert found[0].item == "general/2023-11-13.json"


def test_a_bad_list_of_private_channels_makes_none_public(export_of):
    export = export_of({"groups.json": b"[", "leads/2023-11-14.json": [said()]})
    assert (export.feeds(), [failed.item for failed in export.failed]) == ([], ["groups.json"])


def test_deletions_that_an_export_records_are_passed_on(export_of):
    log = said(subtype="message_deleted", ts="1700000900.0", original={"ts": "1700000500.0"})
    export = export_of({"general/2023-11-14.json": [said(subtype="tombstone"), log]})
    [source] = sources(export).values()
    assert (source.passages, set(source.deleted)) == ([], {TS, "1700000500.0"})


@pytest.mark.parametrize(("channels", "cause"), [([], "not a Slack export"), (b"[", "not valid")])
def test_an_export_without_channels_is_refused(export_of, channels, cause):
    with pytest.raises(SaysoError, match=cause):
        export_of({"channels.json": channels, "groups.json": []})


def test_every_message_of_a_real_export_is_kept_or_counted(shared_data):
    with SlackExport(shared_data / "slack/hyperledger-core.zip") as export:
        found = readings(export)
    tally = Counter()
    for each in found:
        assert not isinstance(each, Failed)
        if isinstance(each, Source):
            tally.update(each.omitted, kept=len(each.passages))
        elif isinstance(each, Omitted):
            tally[each.what] += each.count
    assert tally["kept"] + tally["notices"] + tally["empty_messages"] == 8026


@pytest.mark.parametrize("listed_in", ["users.json", "org_users.json"])
def test_a_grid_export_admits_nobody_of_a_larger_sibling_workspace(export_of, listed_in):
    teams = {"U1": ["T1"], "U2": ["T2", "T1"], "U3": ["T2"], "U4": ["T2"], "U5": ["T2"]}
    users = [
        {"id": key, "team_id": of[0], "enterprise_user": {"enterprise_id": "E1", "teams": of}}
        for key, of in teams.items()
    ]
    export = export_of({"users.json": [], listed_in: users, "general/2023-11-14.json": [said()]})
    assert [person.id for person in export.people if person.member] == ["U1", "U2"]


def workspace(name, users, channel, group):
    return {
        f"teams/{name}/users.json": users,
        f"teams/{name}/channels.json": [{"id": channel, "name": "general"}],
        f"teams/{name}/groups.json": [{"id": group, "name": "deals", "members": ["U5"]}],
        f"teams/{name}/general/2023-11-14.json": [said(f"{name} news")],
        f"teams/{name}/deals/2023-11-14.json": [said(f"{name} deals")],
        f"teams/{name}/D012345678/2023-11-14.json": [said("between us")],
    }


def test_a_grid_export_is_read_with_the_audiences_of_each_workspace(export_of):
    ana, ben = LISTS["users.json"][0], {"id": "U5", "team_id": "T1", "name": "ben"}
    export = export_of(
        workspace("all", [ana, ben], "C10", "G10")
        | workspace("sales", [ben], "C11", "G11")
        | {"teams/sales/leads/2023-11-14.json": [said("named only in another list")]}
    )
    audiences = {feed.connection.target: feed.connection.audience for feed in export.feeds()}
    assert audiences == {"C10": TEAM} | {id: Audience.channel(id) for id in ("G10", "C11", "G11")}
    assert sources(export)["slack:C11:2023-11-14"].passages[0].text == "sales news"
    readers = {person.id: person.channels for person in export.people}
    assert (readers["U1"], readers["U5"]) == ({"C2"}, {"G10", "C11", "G11"})
    assert export.omitted == {"direct_conversations": 2}
    assert [each.item for each in export.skipped] == ["teams/sales/leads"]


def test_a_guest_in_any_list_is_no_member(export_of):
    export = export_of({"teams/sales/users.json": [{"id": "U2", "team_id": "T1"}]})
    assert export.users["U2"]["is_restricted"]


def test_a_workspace_is_not_taken_for_the_team_where_nobody_is_listed(export_of):
    export = export_of({"users.json": []} | workspace("sales", [], "C11", "G11"))
    assert TEAM not in {feed.connection.audience for feed in export.feeds()}
