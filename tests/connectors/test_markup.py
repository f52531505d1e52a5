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
