from dataclasses import replace
from datetime import timedelta

import pytest

from brain.erasure.forget import forget_notes
from brain.notes import capture, review, revise
from policies.access import THE_OPERATOR
from policies.evidence import Form, Passage, Source
from policies.intake import Run
from policies.labels import TEAM
from policies.notes import Candidate, State
from policies.reader import Connection, Gone
from tests.scenes import DECISION, captured, fresh, proposed, recalled, recalled_notes
from tests.support import (
    ADA,
    MONDAY,
    all_notes,
    channel,
    day,
    load_sources,
    message,
    remember,
    sync,
    texts,
)

WIKI = Connection("notion", "root", "Wiki", TEAM)


def resync(brain, text=DECISION):
    """Read the same message again after an edit, which gets it noticed afresh."""
    edited = message(f"{text} Really.", edited_at=MONDAY + timedelta(hours=1))
    return load_sources(brain, channel(), day(edited))


def test_a_conflict_retires_nothing(brain):
    old = remember(brain, "The design review is at 10 on Fridays.")
    new = remember(brain, "The design review is at 11 on Fridays.")

    assert [note.slug for note in new.conflicts_with] == [old.slug]
    assert set(recalled_notes(brain, "design review")) == {old.slug, new.slug}


def test_what_was_rejected_is_not_proposed_again(brain):
    review.reject(brain, proposed(brain).slug, ADA)

    assert resync(brain).proposed == 0
    assert "rejected" in captured(brain, DECISION)[0].reason


def test_a_rejection_outlasts_the_deletion_and_return_of_its_evidence(brain):
    review.reject(brain, proposed(brain).slug, ADA)
    source = day(message(DECISION))

    sync(brain, channel(), [Gone(source.ref, MONDAY + timedelta(days=1))])
    sync(brain, channel(), [replace(source, as_of=MONDAY + timedelta(days=2))])

    assert texts(brain) == {source.ref: [DECISION]}
    assert all_notes(brain) == []


def test_what_was_corrected_stays_corrected(brain):
    note = review.promote(brain, proposed(brain).slug, ADA).note
    revise.edit(brain, note.slug, ADA, text="Client invoices go out on the last Friday.")

    assert resync(brain).proposed == 0
    assert "corrected" in captured(brain, DECISION)[0].reason
    assert fresh(brain, note).state is State.SUPERSEDED


def test_a_forgotten_message_stays_forgotten(brain):
    forget_notes(brain, [proposed(brain).slug], ADA)

    report = resync(brain)

    assert (report.proposed, report.omitted["erased"]) == (0, 1)
    assert recalled(brain, "invoices") == ()
    assert captured(brain, DECISION)[0].reason.startswith("Forgotten")


def test_a_forgotten_sentence_stays_forgotten_when_its_section_is_edited(brain):
    def page(*sections):
        return Source("notion:p", "Billing", Form.DOCUMENT, [Passage(text) for text in sections])

    sync(brain, WIKI, [page(DECISION, "See also the tax page.")])
    forget_notes(brain, [note.slug for note in all_notes(brain)], THE_OPERATOR)

    sync(brain, WIKI, [page(f"New intro. {DECISION}", "See also the tax page.")])

    assert texts(brain) == {"notion:p": ["New intro. [forgotten]", "See also the tax page."]}


def test_a_person_may_say_a_forgotten_thing_again(brain):
    forget_notes(brain, [remember(brain, DECISION).slug], ADA)
    assert remember(brain, DECISION).state is State.CANON


@pytest.mark.parametrize("settle", ["reject", "retire", "edit", "forget"])
def test_another_title_does_not_bring_back_what_a_person_settled(brain, settle):
    note = captured(brain, DECISION, external=True)[0].note
    if settle == "retire":
        review.promote(brain, note.slug, ADA)
    if settle == "edit":
        revise.edit(brain, note.slug, ADA, text="Client invoices go out on the last Friday.")
    elif settle == "forget":
        forget_notes(brain, [note.slug], THE_OPERATOR)
    else:
        getattr(review, settle)(brain, note.slug, ADA)

    again = Candidate("Billing rhythm", DECISION)
    assert capture.save(brain, Run.capture(ADA, external=False), again).drop


def test_one_body_under_two_clients_titles_is_two_notes(brain):
    both = [Candidate(f"{name} terms", "Invoices are due in 30 days.") for name in ("Acme", "Zed")]
    assert all(each.note for each in capture.capture(brain, Run.capture(ADA, external=False), both))


def test_a_forgotten_sentence_stays_forgotten_in_a_renamed_file(brain):
    page = Source("file:a.md", "a.md", Form.DOCUMENT, [Passage(DECISION), Passage("Unrelated.")])
    sync(brain, WIKI, [page])
    forget_notes(brain, [note.slug for note in all_notes(brain)], THE_OPERATOR)

    sync(brain, WIKI, [replace(page, ref="file:b.md")])

    assert texts(brain)["file:b.md"] == ["Unrelated."]
