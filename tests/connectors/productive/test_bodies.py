import html
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from connectors.productive.bodies import from_html, from_prosemirror
from policies.errors import UnreadableError


def node(kind, *content, **attrs):
    children = [{"type": "text", "text": c} if isinstance(c, str) else c for c in content]
    return {"type": kind, "content": children, "attrs": attrs}


def mention(kind, label, url=None):
    return f"@[{json.dumps({'type': kind, 'id': '12', 'label': label, 'attachment_url': url})}]"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (f"<p>Ask {mention('person', 'Ada L')} first</p>", "Ask @Ada L first"),
        (html.escape(mention("person", "Zoë {QA} O'Neil")), "@Zoë {QA} O'Neil"),
        ("@[Person:12:Ada L] and @[user:13:Bo]", "@Ada L and @Bo"),
        (mention("task", "Launch") + " " + mention("person", "Bo"), "Launch @Bo"),
        ("@[{not json}] stays", "@[{not json}] stays"),
        ("<ul><li>One</li><li>Two &amp; three</li></ul>", "- One\n- Two & three"),
        ("", ""),
    ],
)
def test_html_and_mentions_become_text(body, text):
    assert from_html(body) == text


def test_a_screenshot_leaves_its_name_and_no_json():
    shot = mention("inline_attachment", "shot.png", "https://files.productive.io/1/shot.png")
    assert from_html(f"<p>See {shot}</p>") == "See [attachment: shot.png]"


def test_a_link_to_a_file_loses_its_token():
    link = '<a href="https://files.productive.io/1/brief.pdf?token=abc">brief</a>'
    assert from_html(link) == "[brief](https://files.productive.io/1/brief.pdf)"


def test_prosemirror_keeps_structure_and_says_a_mention_once():
    def row(kind, *cells):
        return node("table_row", *(node(kind, node("paragraph", cell)) for cell in cells))

    struck = {"type": "text", "text": "Friday", "marks": [{"type": "strike"}]}
    doc = node(
        "doc",
        node("heading", "Rates", level=2),
        node("paragraph", "Ask ", node("mention", "Ada", type="person", label="Ada"), " ", struck),
        node("table", row("table_header", "Role", "Rate"), row("table_cell", "Design", "90")),
        node("ol", node("li", node("paragraph", "Quote"))),
        node("checklist", node("checklist_item", node("paragraph", "Signed"), checked=True)),
        node("never_seen", node("paragraph", "Use <b> & go")),
        node("image", alt="plan.png", src="https://files.productive.io/plan.png"),
        {"type": "paragraph"},
    )
    assert from_prosemirror(json.dumps(doc)) == from_prosemirror(doc)
    assert from_prosemirror(doc).split("\n\n") == [
        "## Rates",
        "Ask @Ada ~~Friday~~",
        "| Role | Rate |\n| --- | --- |\n| Design | 90 |",
        "1. Quote",
        "- [x] Signed",
        "Use <b> & go",
        "[attachment: plan.png]",
    ]


@pytest.mark.parametrize("body", [None, "", '{"type":"doc","content":[{"type":"paragraph"}]}'])
def test_an_empty_page_has_no_text(body):
    assert from_prosemirror(body) == ""


@pytest.mark.parametrize("body", ["{", "[1]", '{"content":[' * 150 + "{}" + "]}" * 150])
def test_a_broken_or_bottomless_page_is_unreadable(body):
    with pytest.raises(UnreadableError, match="page"):
        from_prosemirror(body)


WORDS = st.sampled_from(["type", "text", "content", "attrs", "marks", "heading", "level", "href"])
TREES = st.recursive(
    st.none() | st.integers() | WORDS, lambda t: st.lists(t) | st.dictionaries(WORDS, t)
)


@given(TREES)
def test_any_json_gives_text_or_a_clear_error(tree):
    with suppress(UnreadableError):
        assert isinstance(from_prosemirror(json.dumps(tree)), str)


def test_a_page_keeps_its_list_numbers_and_merged_cells():
    first = node("table_row", node("table_cell", "Fjord", rowspan=2), node("table_cell", "7"))
    table = node("table", first, node("table_row", node("table_cell", "8")))
    text = from_prosemirror(node("doc", node("ol", node("li", "Pay"), order=4), table))
    assert text.startswith("4. Pay")
    assert text.endswith("| Fjord | 8 |")
