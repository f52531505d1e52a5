from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.errors import SaysoError
from policies.recall.period import project_and_since
from policies.text import shorten, split

NOW = datetime(2026, 3, 31, 12, tzinfo=UTC)


@given(st.text(alphabet="ab .\n。", max_size=200), st.integers(3, 40))
def test_pieces_are_bounded_and_rebuild_the_text(text, limit):
    pieces = list(split(text, limit))
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= limit


@given(st.text(max_size=80), st.integers(2, 40))
def test_shortened_text_fits_and_is_a_prefix(text, limit):
    assert len(shorten(text, limit)) <= limit
    assert text.startswith(shorten(text, limit).removesuffix("…"))


@pytest.mark.parametrize(
    ("text", "project", "since"),
    [
        ("", None, "03-24 12"),
        ("Acme Web", "Acme Web", "03-24 12"),
        ("Plan D", "Plan D", "03-24 12"),
        ("acme 3d", "acme", "03-28 12"),
        ("acme in the last 2 Weeks", "acme", "03-17 12"),
        ("last month", None, "03-01 12"),
        ("since 2026-2-1", None, "02-01 00"),
        ("Monday Club yesterday", "Monday Club", "03-30 00"),
    ],
)
def test_a_period_is_split_from_its_project(text, project, since):
    found, when = project_and_since(text, NOW)
    assert (found, f"{when:%m-%d %H}") == (project, since)


def test_an_impossible_date_is_named():
    with pytest.raises(SaysoError, match="2026-02-30 is not a date"):
        project_and_since("since 2026-02-30", NOW)


@pytest.mark.parametrize(
    ("period", "days"),
    [("two weeks", 14), ("in a month", 30), ("since Monday", 2), ("since September", 8)],
)
def test_a_period_may_be_in_words(period, days):
    now = datetime(2026, 9, 9, tzinfo=UTC)
    assert project_and_since(f"Acme Foods {period}", now) == ("Acme Foods", now - timedelta(days))
