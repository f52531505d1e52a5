"""Leases, redelivery and killed processes are tested with the workers."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.db import tables
from brain.notes import review
from policies.errors import UnavailableError
from policies.reader import Checkpoint
from tests.scenes import DECISION, drawn, rows, store_quietly
from tests.support import (
    ADA,
    BEN,
    MONDAY,
    all_notes,
    channel,
    day,
    dump,
    load_sources,
    message,
    remember,
    sync,
    texts,
)

LATER = MONDAY + timedelta(hours=1)


class KilledError(BaseException):
    pass


@dataclass
class Paged:
    """Three pages with a checkpoint after each. It can be killed before any item."""

    dies_at: int | None = None
    starts: list = field(default_factory=list)

    def read(self, checkpoint, known):
        self.starts.append(checkpoint.get("page", 0))
        for page in range(self.starts[-1], 3):
            said = message(DECISION if page == 1 else f"hello {page}", page)
            for step, item in enumerate(
                [day(said, name=str(page)), Checkpoint({"page": page + 1})]
            ):
                if 2 * page + step == self.dies_at:
                    raise KilledError
                yield item


@pytest.mark.parametrize("dies_at", range(6))
def test_a_run_killed_anywhere_resumes_and_ends_the_same(make_brain, dies_at):
    clean, killed, again = make_brain(), make_brain(), Paged()
    sync(clean, channel(), Paged())

    with pytest.raises(KilledError):
        sync(killed, channel(), Paged(dies_at))
    sync(killed, channel(), again)

    assert again.starts == [dies_at // 2]
    assert dump(killed) == dump(clean)
    assert len(all_notes(killed)) == 1


def test_a_second_import_changes_nothing(brain):
    load_sources(brain, channel(), day(message(DECISION)))
    before = rows(brain, tables.passages), rows(brain, tables.sources), all_notes(brain)

    report = load_sources(brain, channel(), day(message(DECISION)))

    assert (report.changed, report.proposed) == (0, 0)
    assert (rows(brain, tables.passages), rows(brain, tables.sources), all_notes(brain)) == before


def test_a_failed_or_partial_listing_deletes_nothing(brain):
    sync(brain, channel(), [day(message("one"), message("two", 1))])

    report = sync(brain, channel(), [day(message("two", 1)), UnavailableError("Slack is down.")])

    assert [failed.reason for failed in report.failed] == ["Slack is down."]
    assert list(texts(brain).values()) == [["one", "two"]]


def test_a_whole_listing_spares_a_message_that_arrived_after_it_was_asked_for(brain):
    store_quietly(brain, channel(), day(message("gone"), message("new", 90)))
    store_quietly(brain, channel(), day(whole=True, as_of=LATER))
    assert list(texts(brain).values()) == [["new"]]


@given(st.permutations(range(4)), st.booleans())
def test_the_newest_reading_wins_in_any_order(make_brain, order, deleted):
    brain = make_brain("none")
    said = message("first")
    readings = [
        day(said),
        day(said),
        day(message("second", edited_at=LATER)),
        day(deleted={said.key: LATER + timedelta(hours=1)} if deleted else {}),
    ]

    for index in order:
        store_quietly(brain, channel(), readings[index])

    assert list(texts(brain).values()) == ([] if deleted else [["second"]])


def test_simultaneous_decisions_give_one_result(brain):
    note = drawn(brain, DECISION).note
    clicks = [(review.promote, ADA), (review.reject, BEN)] * 4

    with ThreadPoolExecutor(len(clicks)) as pool:
        decisions = list(pool.map(lambda click: click[0](brain, note.slug, click[1]), clicks))

    assert sum(decision.changed for decision in decisions) == 1
    assert len({(d.note.state, d.note.decided_by) for d in decisions}) == 1


def test_simultaneous_saves_make_one_note(brain):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: remember(brain, DECISION), range(4)))
    assert len(all_notes(brain)) == 1
