"""What was erased stays gone, and nothing else goes, whatever happens upstream afterwards."""

import textwrap
from datetime import timedelta

import pytest

from brain import workspace
from brain.db import tombstones
from brain.erasure.forget import forget_notes, preview_forget
from brain.evidence import connections
from brain.notes import review, revise
from policies.access import THE_OPERATOR, Actor, Person
from policies.errors import PlanChangedError
from policies.evidence import Form, Passage, Source
from policies.labels import TEAM
from policies.reader import Connection
from tests.brain.erasure.drive import Drive, forget_passage, traces
from tests.scenes import LEADS, drawn, store_quietly
from tests.support import (
    ADA,
    BEN,
    MONDAY,
    all_notes,
    channel,
    day,
    message,
    remember,
    stored_passages,
    sync,
    texts,
)

SHARED = "Attendees: Ana, Ben"
SECRET = "The quokka retainer drops to 9,000 in June. Nobody has told the quokka team yet."
FRIDAY = "Please remember to submit your timesheets by Friday."
ADMIN = Actor.of(Person("UADMIN", "Admin", member=True, admin=True))


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


def minutes(*items):
    return "".join(f"# Week {n}\n\n{SHARED}\n{item}\n\n" for n, item in enumerate(items, 1))


def test_sections_that_share_a_line_with_a_forgotten_one_stay(brain, drive):
    drive.write("minutes.md", minutes("Lunch was late.", SECRET))
    forget_passage(brain, "quokka")

    drive.write("minutes.md", minutes("Lunch was late.", SECRET, "The printer is fixed."))

    assert drive.text("minutes.md").count(SHARED) == 2
    assert "Lunch" in drive.text("minutes.md") and "printer" in drive.text("minutes.md")
    assert traces(brain, "quokka") == []


def test_a_line_that_only_the_forgotten_section_had_may_be_used_again(brain, drive):
    drive.write("minutes.md", minutes(SECRET))
    forget_passage(brain, "quokka")

    drive.write("minutes.md", minutes(SECRET, "The printer is fixed."))

    assert f"{SHARED}\nThe printer is fixed." in drive.text("minutes.md")
    assert traces(brain, "quokka") == []


def test_a_tables_other_rows_stay_however_it_is_split_again(brain, drive):
    rows = [f"client{n:03},{100 + n},invoiced monthly in arrears" for n in range(150)]
    drive.write("rates.csv", "\n".join(["name,rate,terms", *rows]))
    gone = forget_passage(brain, "client075").erased[0].row.text
    kept = {row[:9] for row in rows if row[:9] not in gone}

    added = [f"newcomer{n},90,paid up front" for n in range(7)]
    drive.write("rates.csv", "\n".join(["name,rate,terms", *added, *rows]))

    stored = drive.text("rates.csv")
    assert {row[:9] for row in rows if row[:9] in stored} == kept and 0 < len(kept) < 150
    assert stored.count("newcomer") == 7


@pytest.mark.parametrize(
    "rewritten",
    [
        textwrap.fill(SECRET, 23),
        SECRET.upper(),
        SECRET.replace("quokka retainer", "**quokka retainer**"),
        SECRET.replace(". ", ". A new sentence. "),
        " ".join(reversed(SECRET.replace(". ", ".|").split("|"))),
        f"{'Filler comes first. ' * 59}{textwrap.fill(SECRET, 12)}",
    ],
    ids=["wrapped", "upper", "bold", "interrupted", "reordered", "split in two"],
)
@pytest.mark.parametrize("name", ["plan.md", "old/renamed.md"])
def test_forgotten_words_stay_gone_when_rewritten_or_moved(brain, drive, rewritten, name):
    drive.write("plan.md", f"# Money\n\n{SECRET}\n\n# Food\n\nLunch was late.")
    forget_passage(brain, "quokka")

    (drive.root / "plan.md").unlink()
    drive.write(name, f"# Money\n\n{rewritten}\n\n# Food\n\nLunch was late.")

    assert "Lunch was late." in drive.text(name)
    assert traces(brain, "quokka") == []


def test_a_renamed_file_can_then_be_edited(brain, drive):
    drive.write("plan.md", f"# Money\n\n{SECRET}\n\n# Food\n\nLunch was late.")
    forget_passage(brain, "quokka")
    drive.rename("plan.md", "new.md")

    drive.write("new.md", "# Money\n\nThe quokka retainer drops to 9,000 in June. All is well.")

    assert drive.text("new.md").endswith("[forgotten] All is well.")


@pytest.mark.parametrize("text", [SECRET, "quokka", "考拉的预付费用将在六月降低"])
def test_a_wholly_forgotten_file_leaves_no_name_under_any_name(brain, drive, text):
    drive.write("wombat-layoffs.md", text)
    drive.rename("wombat-layoffs.md", "numbat-layoffs.md")
    forget_passage(brain, text)

    assert drive.sync().changed == 0
    drive.rename("numbat-layoffs.md", "sub/bilby-layoffs.md")

    assert traces(brain, text.lower(), "wombat", "numbat", "bilby") == []


def test_a_wrapped_copy_and_a_title_are_masked_as_the_plan_said(brain, drive):
    said = "The quokka retainer drops to 9,000 in June."
    drive.write("copy.txt", textwrap.fill(f"Keep this. {said} And keep this.", 20))
    page = Source(
        "notion:1",
        said,
        Form.DOCUMENT,
        [Passage("Agenda to follow.", place=said)],
        url="https://notion.so/The-quokka-retainer-drops-to-9-000-in-June-1",
    )
    sync(brain, Connection("notion", "1", "Wiki", TEAM), [page])

    plan = forget_notes(brain, [remember(brain, said).id], ADA)
    after = texts(brain)
    drive.write("copy.txt", (drive.root / "copy.txt").read_text())

    assert not sync(brain, Connection("notion", "1", "Wiki", TEAM), [page]).changed
    assert [" ".join(each.left.split()) for each in plan.masked] == [
        "Keep this. [forgotten] And keep this."
    ]
    assert texts(brain) == after and after["notion:1"] == ["Agenda to follow."]
    assert traces(brain, "quokka") == []


def test_a_similar_clients_document_keeps_the_sentences_that_it_shares(brain, drive):
    terms = "Fees are invoiced monthly in arrears and are payable within thirty days."
    drive.write("acme.md", f"{terms} The Acme rate is 120 an hour.")
    drive.write("acorn.md", f"{terms} The Acorn rate is 125 an hour.")
    forget_passage(brain, "Acme rate")

    drive.write("acorn.md", f"{terms} The Acorn rate is 130 an hour.")
    drive.write("apex.md", f"{terms} The Apex rate is 140 an hour.")

    assert [drive.text(name).startswith(terms) for name in ("acme.md", "acorn.md", "apex.md")] == [
        False,
        True,
        True,
    ]


def test_what_the_forgetter_could_not_read_and_what_is_said_later_stay_whole(
    brain, drive, tmp_path
):
    leads, private = channel("GLEADS", LEADS), Drive(brain, tmp_path / "Leads", LEADS)
    hidden = message(f"{FRIDAY} The contract is worth 80,000.", channel_id="GLEADS")
    sync(brain, leads, [day(hidden, channel_id="GLEADS")])
    private.write("chase.md", FRIDAY)
    drive.write("chase.md", f"Hello. {FRIDAY}")

    plan = forget_notes(brain, [remember(brain, FRIDAY, BEN).id], BEN)

    assert [each.left for each in plan.passages] == ["Hello. [forgotten]"]
    sync(brain, leads, [day(hidden, channel_id="GLEADS")])
    sync(brain, channel(), [day(message(FRIDAY, 9))])
    private.rename("chase.md", "renamed.md")
    assert sorted(row.text for row in stored_passages(brain)) == sorted(
        [hidden.text, FRIDAY, FRIDAY, "Hello. [forgotten]"]
    )


def test_a_file_moved_where_the_forgetter_cannot_read_stays_forgotten(brain, drive, tmp_path):
    drive.write("plan.md", SECRET)
    forget_passage(brain, "quokka", ADMIN)

    Drive(brain, tmp_path / "Leads", LEADS).write("plan.md", SECRET)

    assert texts(brain) == {}


def test_a_plan_that_changed_after_it_was_shown_erases_nothing(brain):
    note = remember(brain, FRIDAY)
    shown = preview_forget(brain, [note.id], ADA)
    store_quietly(brain, channel(), day(message(f"Reminder: {FRIDAY}")))

    with pytest.raises(PlanChangedError):
        forget_notes(brain, [note.id], ADA, shown.fingerprint)

    assert len(all_notes(brain)) == 1


def test_a_masked_message_stays_masked_when_edited_and_when_its_channel_id_changes(brain):
    store_quietly(brain, channel(), day(message(f"Hello. {SECRET}")))
    forget_notes(brain, [remember(brain, SECRET).id], ADA)
    workspace.record_channel_change(brain, "Ev1", "CGEN", gone=True, new_id="CNEW")

    edited = message(f"Hi. {SECRET}", channel_id="CNEW", edited_at=MONDAY + timedelta(hours=1))
    store_quietly(brain, channel("CNEW"), day(edited, channel_id="CNEW"))

    assert list(texts(brain).values()) == [["Hi. [forgotten]"]]


def test_a_passage_with_a_mask_in_it_can_be_forgotten_too(brain, drive):
    text = f"# Money\n\nWombat first. {SECRET} Numbat last.\n\n# Food\n\nLunch was late."
    drive.write("plan.md", text)
    forget_notes(brain, [remember(brain, SECRET).id], ADA)
    forget_passage(brain, "Wombat")

    drive.rename("plan.md", "new.md")

    assert traces(brain, "quokka", "wombat", "numbat") == []


def test_words_deleted_upstream_leave_every_file(brain, drive):
    drive.write("wombat.md", SECRET)
    review.reject(brain, drawn(brain, "The numbat contract is cancelled.").note.id, ADA)
    brain.search.catch_up()

    (drive.root / "wombat.md").unlink()
    drive.sync()
    store_quietly(brain, channel(), day(deleted={message("").key: brain.db.clock()}))

    assert traces(brain, "quokka", "wombat", "numbat") == []


def test_the_first_releases_tombstones_keep_their_text_out_and_take_nothing_else(brain, drive):
    ref = f"file:{drive.root / 'minutes.md'}"
    lines = [
        "# Week 2",
        SHARED,
        "The quokka retainer drops to 9,000 in June.",
        "Nobody has told the quokka team yet.",
    ]
    with brain.db.write() as tx:
        tombstones.add(tx, [*(("quote", ref, line) for line in lines), ("sentence", FRIDAY)])

    drive.write("minutes.md", minutes("Lunch was late.", SECRET, "The printer is fixed."))
    sync(
        brain,
        channel(),
        [day(message(f"{FRIDAY} The contract is worth 80,000."), message(FRIDAY, 1))],
    )

    assert drive.text("minutes.md").count(SHARED) == 2
    assert texts(brain)[day().ref] == ["[forgotten] The contract is worth 80,000."]
    assert traces(brain, "quokka", "timesheets") == []

    drive.rename("minutes.md", "old/minutes.md")

    assert drive.text("old/minutes.md").count(SHARED) == 2
    assert traces(brain, "quokka") == []


def test_an_edit_to_a_waiting_note_outlasts_disconnecting(brain):
    talk = [
        day(
            message("We decided that all client invoices go out on the first Monday of each month.")
        )
    ]
    sync(brain, channel(), talk)
    edited = revise.edit(
        brain, all_notes(brain)[0].id, BEN, text="Invoices go out on the 1st."
    ).note

    connections.disconnect(brain, 1, THE_OPERATOR)
    assert [note for note in all_notes(brain) if note.state == "pending"] == []
    connections.connect(brain, channel(), THE_OPERATOR)
    sync(brain, channel(), talk)

    assert [note.slug for note in all_notes(brain) if note.state == "pending"] == [edited.slug]


def test_a_file_that_is_reworded_and_moved_at_once_keeps_its_erasures(brain, drive):
    rest = "# Food\n\nLunch was late.\n\n# Travel\n\nWe go by train."
    drive.write("plan.md", f"# Money\n\n{SECRET}\n\n{rest}")
    forget_passage(brain, "quokka")

    (drive.root / "plan.md").unlink()
    reworded = SECRET.replace("Nobody has told the quokka team yet", "The team knows")
    drive.write("old/plan-2.md", f"# Money\n\n{reworded}\n\n{rest}")

    assert "The team knows." in drive.text("old/plan-2.md")
    assert traces(brain, "quokka") == []
    drive.write("old/plan-2.md", f"# Money\n\n{reworded} All is well.\n\n{rest}")
    assert traces(brain, "quokka") == []


def test_another_clients_file_from_the_same_template_is_not_taken_for_a_move(brain, drive):
    terms = "Fees are invoiced monthly in arrears and are payable within thirty days."
    template = f"# Fees\n\n{terms} The rate is {{}} an hour.\n\n# Law\n\nDutch law applies."
    drive.write("acme.md", template.format(120))
    forget_passage(brain, "120")

    drive.write("acorn.md", template.format(125))
    (drive.root / "acme.md").unlink()
    drive.sync()

    assert terms in drive.text("acorn.md")


@pytest.mark.sqlite_only
@pytest.mark.parametrize("said", ["Özlem verlässt Österreich im März", "Иван уходит в конце марта"])
def test_a_copy_in_another_case_is_found_in_any_alphabet(brain, drive, said):
    drive.write("copy.md", f"Keep this. {said.upper()}.")

    forget_notes(brain, [remember(brain, said).id], ADA)

    assert drive.text("copy.md") == "Keep this. [forgotten]"
