import pytest
from hypothesis import given
from hypothesis import strategies as st

from connectors.markup import html_to_markdown, sections
from policies.errors import UnreadableError


def places(markdown):
    return [passage.place for passage in sections(markdown)]


def test_sections_are_placed_by_their_heading_path():
    markdown = "Intro\n# Pricing\nAll in euros.\n## Retainers ##\nMonthly.\n# C#\nWe use it."
    assert places(markdown) == [None, "Pricing", "Pricing > Retainers", "C#"]


def test_a_heading_with_nothing_under_it_opens_the_next_section():
    [section] = sections("# Pricing\n\n## Retainers\nMonthly.")
    assert section.text == "# Pricing\n\n## Retainers\nMonthly."


@pytest.mark.parametrize("code", ["```sh\n# no\n```", "~~~\n# no\n~~~", "````\n```\n# no\n````"])
def test_a_comment_in_code_is_no_heading(code):
    assert places(f"# Setup\n{code}\n# Next\nText") == ["Setup", "Next"]


def test_underlined_headings_count_but_frontmatter_does_not():
    assert places("---\ntitle: x\n---\n\nPlan\n====\na\n\nRisks\n---\nb") == [
        None,
        "Plan",
        "Plan > Risks",
    ]


def test_a_long_heading_is_never_cut_inside_a_word():
    assert places(f"# Token {'k' * 200}\nText") == ["Token…"]


@given(st.lists(st.sampled_from(["# a", "## b", "```", "text", "", "---", "===", "#"])))
def test_sections_lose_no_text(lines):
    markdown = "\n".join(lines)
    assert "\n".join(passage.text for passage in sections(markdown)).split() == markdown.split()


def test_html_keeps_what_a_reader_sees():
    html = "<style>p{}</style><script>x()</script><h2>Fees</h2><p>a_b &lt; 5</p><p hidden>no</p>"
    assert html_to_markdown(html) == "## Fees\n\na_b < 5"


def test_html_nested_too_deeply_is_refused_rather_than_cut():
    with pytest.raises(UnreadableError, match="nested"):
        html_to_markdown("<div>" * 5000 + "text")


@pytest.mark.parametrize(
    "html",
    [
        '<p><span style="color:red; TEXT-DECORATION: underline line-through">800</span> 950</p>',
        "<style><!-- .a, p .c3 {text-decoration-line:line-through} --></style>"
        '<p><span class="c1 c3">800</span> 950</p>',
        "<p><del><s>800</s></del> 950</p>",
    ],
)
def test_struck_text_is_marked_however_it_is_styled(html):
    assert html_to_markdown(html) == "~~800~~ 950"


def test_each_paragraph_under_one_strike_is_marked():
    assert html_to_markdown("<s><p>Old</p><p>Older</p></s>") == "~~Old~~\n\n~~Older~~"


def test_a_merged_cell_is_repeated_where_it_applies():
    rows = "<tr><th>Client<th colspan=2>Fee<tr><td rowspan=2>Fjord<td>1<td>2<tr><td>3<td>4"
    lines = html_to_markdown(f"<table>{rows}</table>").split("\n")
    assert (lines[0], lines[-1]) == ("| Client | Fee | Fee |", "| Fjord | 3 | 4 |")


def test_merged_cells_cannot_blow_a_page_up():
    with pytest.raises(UnreadableError, match="merged"):
        html_to_markdown("<table>" + "<tr><td rowspan=0 colspan=999>a<td>b" * 999)


def test_a_list_keeps_its_own_numbers():
    html = '<ol type="i" start="3"><li>Fees<li value="9"><p>Notice</p></ol>'
    assert html_to_markdown(html).split() == ["-", "iii.", "Fees", "-", "ix.", "Notice"]


def test_a_filled_form_is_read_without_its_password():
    html = '<p>Budget <input value="7200"><input type="password" value="x"><input type="checkbox">'
    assert html_to_markdown(html) == "Budget 7200 [ ]"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>The fee is not\n<b>930\neuros</b>.</p>", "The fee is not **930 euros**."),
        ('<p style="white-space: pre-wrap">Fee 9\n30 days</p>', "Fee 9\n30 days"),
        ("Fee 9\n30 days", "Fee 9\n30 days"),
    ],
)
def test_a_line_ends_only_where_it_is_shown_to(html, text):
    assert html_to_markdown(html) == text
