from pathlib import Path

import pytest

from brain.erasure.forget import forget_notes, preview_forget
from brain.erasure.scrub import scrub
from brain.jobs import queue
from brain.notes import review, revise
from policies.access import THE_OPERATOR
from policies.errors import NotFoundError, RefusedError
from tests.scenes import LEADS, captured, drawn, every_value, files_holding, recalled, store_quietly
from tests.support import ADA, BEN, all_notes, channel, day, message, remember, texts

SAID = "The zanzibar account is billed through the holding company."


@pytest.fixture
def note(brain):
    """A promoted, edited note among other talk, indexed, embedded and still in a job's payload."""
    store_quietly(brain, channel(), day(*(message(f"filler {n}", n) for n in range(1, 200))))
    first = review.promote(brain, drawn(brain, SAID).note.slug, ADA).note
    with brain.db.write() as tx:
        queue.enqueue(tx, queue.JobKind("event", queue.Lane.LIVE), "Ev1", {"text": SAID})
    edited = revise.edit(brain, first.slug, ADA, text=f"{SAID} Always.").note
    brain.search.embed_pending()
    assert recalled(brain, "zanzibar")
    return edited


def test_the_plan_shows_every_version_and_quote_and_erases_nothing(brain, note):
    erasure = preview_forget(brain, [note.slug], ADA)

    assert {each.body for each in erasure.notes} == {SAID, f"{SAID} Always."}
    assert [passage.row.text for passage in erasure.erased] == [SAID]
    assert len(all_notes(brain)) == 2


def test_a_forgotten_phrase_is_in_no_table_and_no_file(brain, note):
    forget_notes(brain, [note.slug], ADA)
    scrub(brain)

    assert "zanzibar" not in every_value(brain)
    assert not [hit for hit in recalled(brain, "zanzibar") if "filler" not in hit.text]
    if brain.db.is_sqlite:
        assert files_holding(Path(brain.db.engine.url.database).parent, "zanzibar") == []


def test_nobody_forgets_or_hears_of_what_they_cannot_read(brain):
    private, public = remember(brain, SAID, ADA, LEADS), remember(brain, SAID, BEN)

    with pytest.raises(NotFoundError):
        forget_notes(brain, [private.slug], BEN)
    assert [each.slug for each in forget_notes(brain, [public.slug], BEN).notes] == [public.slug]
    assert [each.slug for each in all_notes(brain)] == [private.slug]


def test_a_copy_is_masked_and_notes_that_say_more_are_named_and_spared(brain):
    note = drawn(brain, SAID).note
    store_quietly(
        brain, channel("COPS"), day(message(f"fyi: {SAID}", channel_id="COPS"), channel_id="COPS")
    )
    minutes = remember(brain, f"Minutes. {SAID} Lunch was good.")
    elsewhere = captured(brain, SAID, project="Globex")[0].note

    erasure = forget_notes(brain, [note.slug], THE_OPERATOR)

    assert list(texts(brain).values()) == [["fyi: [forgotten]"]]
    stay = [minutes.slug, elsewhere.slug]
    assert [n.slug for n in erasure.spared] == [n.slug for n in all_notes(brain)] == stay


def test_editing_a_note_gives_no_right_to_forget_the_original(brain):
    original = remember(brain, SAID)
    edited = revise.edit(brain, original.id, BEN, text="It is billed direct, to the quokka.").note

    with pytest.raises(RefusedError):
        forget_notes(brain, [original.id], BEN)
    forget_notes(brain, [edited.id], BEN)

    assert [(note.slug, note.state) for note in all_notes(brain)] == [(original.slug, "canon")]


def test_a_passage_is_forgotten_by_its_id_with_the_notes_that_wait_on_it(brain):
    note = drawn(brain, SAID).note

    erasure = forget_notes(brain, [f"p{note.citations[0].passage_id}"], ADA)

    assert [each.slug for each in erasure.notes] == [note.slug]
    assert "zanzibar" not in every_value(brain)


def test_forgetting_a_short_message_loses_no_queued_save_that_holds_its_letters(brain):
    store_quietly(brain, channel(), day(message("ok")))
    with brain.db.write() as tx:
        save = {"text": "We book travel through Ines"}
        queue.enqueue(tx, queue.JobKind("ask", queue.Lane.LIVE), "Ev2", save)

    forget_notes(brain, ["p1"], ADA)

    assert "We book travel" in every_value(brain)
