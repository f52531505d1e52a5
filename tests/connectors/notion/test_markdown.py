import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from connectors.notion.markdown import read_markdown, unsigned
from connectors.notion.objects import Kind, Link, Node, path_title
from connectors.notion.properties import Properties
from connectors.notion.transcripts import turns

ADA = "11111111-2222-3333-4444-555555555555"
PAGE = "https://app.notion.com/p/Cafe-decade-" + ADA.replace("-", "")


def read(markdown):
    return read_markdown(markdown, {ADA: "Ada Lind"}.get)


@pytest.mark.parametrize(
    ("tagged", "plain"),
    [
        (f'Ask <mention url="user://{ADA}" /> now', "Ask @Ada Lind now"),
        (f'Ask <mention-user url="user://{ADA}"/> now', "Ask @Ada Lind now"),
        (f'<mention url="user://{ADA[::-1]}" />', "@someone"),
        (f'See <mention url="{PAGE}">Rates</mention>.', "See Rates."),
        ('Due <date start="2026-03-01" end="2026-03-05" />', "Due 2026-03-01 to 2026-03-05"),
        ('Due <mention-date start="2026-03-01"/>', "Due 2026-03-01"),
        (
            '<mention-date start="2026-03-01" startTime="09:30" timeZone="Europe/Oslo"/>',
            "2026-03-01 09:30 Europe/Oslo",
        ),
        ('<mention-user url="{{user://' + ADA + '}}"/>', "@Ada Lind"),
        ("<b>Not</b> <s>ten</s> <code>x</code>", "Not ~~ten~~ `x`"),
        ('<h2 color="red">\nRates\n</h2>\n\nTen', "## Rates\n\nTen"),
        ('<toggle heading="h2">\nRates\n\nTen\n</toggle>', "## Rates\n\nTen"),
        ('## Rates {toggle="true"}\n\tTen {color="blue"}', "## Rates\n\tTen"),
        ("<details><summary>Why</summary>Cost</details>", "Why\nCost"),
        ('<todo checked="true">Sign</todo>', "- [x] Sign"),
        ("<synced-block>\nShared words\n</synced-block>", "Shared words"),
        ('<bookmark source="https://example.com/?a=1" />', "https://example.com/?a=1"),
        (
            "<table>\n<tr>\n<td>Role</td>\n<td>Rate</td>\n</tr>\n"
            "<tr>\n<td>Lead<br />dev</td>\n<td></td>\n</tr>\n</table>",
            "| Role | Rate |\n| Lead dev | |",
        ),
        ("1 \\< 2 and \\<b> and List<string>", "1 < 2 and <b> and List<string>"),
        ("Use `<summary>` here", "Use `<summary>` here"),
        ("```html\n<b>kept</b>\n```", "```html\n<b>kept</b>\n```"),
    ],
)
def test_tags_become_plain_markdown(tagged, plain):
    assert read(tagged).text == plain


def test_only_child_tags_outside_code_name_children():
    child = f'<page url="{PAGE}">\nRates\n</page>'
    assert read(f"Before\n\n{child}\n\nAfter").text == "Before\n\nAfter"
    assert read(child).children == [Link(Kind.PAGE, ADA)]
    assert read(f'```\n{child}\n```\n\\{child}<mention url="{PAGE}">R</mention>').children == []


def test_files_and_unknown_blocks_are_counted():
    body = read('<file source="https://x.test/a.pdf">Brief</file>\n\n<unknown alt="button" />')
    assert body.text == "Brief"
    assert body.omitted == {"binary_attachments": 1, "unreadable_blocks": 1}


def test_only_signed_links_lose_their_query():
    text = "![a](https://s3.test/a.png?X-Amz-Expires=3600&X-Amz-Signature=f0) https://x.test/?q=1"
    assert unsigned(text) == "![a](https://s3.test/a.png) https://x.test/?q=1"


@given(st.lists(st.sampled_from(["<td>", "</td>", "<transcript>", "</toggle>", "<page>", "word "])))
def test_no_word_is_lost_however_tags_are_arranged(parts):
    body = read("".join(parts))
    assert " ".join([body.text, *body.transcripts]).count("word") == parts.count("word ")


def test_a_transcript_keeps_speakers_and_times():
    said = turns("[00:01:05] Ada Lind: We ship.\nOn Friday.\n\nBo (1:20): Agreed.")
    assert [(turn.author, turn.place, turn.text) for turn in said] == [
        ("Ada Lind", "00:01:05", "We ship.\nOn Friday."),
        ("Bo", "1:20", "Agreed."),
    ]


def test_a_transcript_without_speakers_gains_none():
    [whole] = turns("We talked it over.\nDecision: we wait.\nThat was all.")
    assert whole.author is None
    assert "Decision: we wait." in whole.text


def test_a_long_path_keeps_its_ends():
    assert path_title(list("abcdefgh")) == "a / … / e / f / g / h"


def test_every_recorded_row_has_readable_properties(shared_data):
    properties = Properties(SimpleNamespace(), lambda _: "A person", lambda _: "A page")
    lines = [
        line
        for name in ("fixtures__mod_all_props_db", "test_schema__test_all_createable_props_schema")
        for call in json.loads((shared_data / f"notion/ultimate-notion/{name}.json").read_text())
        for item in call["response"].get("results", [call["response"]])
        if item["object"] == "page"
        for line in properties.lines(Node.parse(item))
    ]
    assert len(lines) > 20
    assert not [line for line in lines if "{" in line or "None" in line]


@pytest.mark.parametrize(
    ("tagged", "plain", "omitted"),
    [
        (
            'Due <date start="2027-03-09" start-time="14:00" time-zone="Europe/Lisbon" />',
            "Due 2027-03-09 14:00 Europe/Lisbon",
            {},
        ),
        (
            '<date start="2027-03-09" start-time="14:00" end="2027-03-10" end-time="09:30" />',
            "2027-03-09 14:00 to 2027-03-10 09:30",
            {},
        ),
        ("Margin is <equation>p - c</equation>.", "Margin is $p - c$.", {}),
        (
            '<mail from="gus@harbour.test" subject="Scope" attachments="a.pdf">Two rounds.</mail>',
            "From: gus@harbour.test\nSubject: Scope\n\nTwo rounds.",
            {"binary_attachments": 1},
        ),
        ('Plan <custom-block definition-id="1" />', "Plan", {"unreadable_blocks": 1}),
        (
            '<external_object_instance integration="figma">Logo</external_object_instance>',
            "Logo",
            {"unreadable_blocks": 1},
        ),
    ],
)
def test_version_2_keeps_times_and_leaves_no_tag(tagged, plain, omitted):
    body = read(tagged)
    assert (body.text, body.omitted) == (plain, omitted)
