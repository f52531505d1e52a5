"""A person picks the note to retire, and sharing one always says what it does."""

from bot import intents
from bot.blocks.elements import button
from policies.labels import TEAM

SECOND, NINTH = (f"The Acme launch is on {day} May." for day in (2, 9))
PRIVATE = "Salary reviews happen every October."


def remember(office, *texts, where=None):
    return [office.command(office.ana, f"/remember {text}", where) for text in texts][-1]


def beside(surface, words):
    """The button that stands beside these words."""
    [block] = [b for b in surface.blocks if "accessory" in b and words in b["text"]["text"]]
    return block["accessory"] | {"block_id": block["block_id"]}


def test_a_change_in_other_words_is_offered_quietly_and_retires_only_the_one_picked(office):
    old = ("We bill Acme €115 an hour", "Acme's day rate for workshops is €900")
    remember(office, *old, "The office plants are watered by the cleaners")
    saved = remember(office, "Acme hourly rate is €130")
    assert "disagrees" not in saved.words
    assert "plants" not in saved.words
    office.click(office.ana, saved, beside(saved, "€115"))
    assert office.states() == ["superseded", "canon", "canon", "canon"]
    assert f"It replaced:\n>{old[0]}" in saved.words


def test_nothing_is_offered_from_another_project_or_when_nothing_is_near(office):
    for name in ("Acme", "Birch"):
        office.command(office.ana, f"/sayso project add {name}")
    remember(office, "Birch's hourly rate is €115", "Acme prefers a green logo")
    assert "Replaces this" not in remember(office, "Acme's hourly rate is €130").words


def test_of_two_notes_that_disagree_only_the_one_picked_is_retired(office):
    saved = remember(office, SECOND, "The Acme launch is on 5 May.", NINTH)
    office.click(office.ana, saved, beside(saved, "5 May"))
    assert office.states() == ["canon", "superseded", "canon"]


def test_from_the_older_note_of_a_pair_it_is_the_older_that_is_retired(office):
    office.say(office.ana, office.general, "hello")
    asked = office.mention(office.ana, office.general, f"remember {SECOND}")
    remember(office, NINTH)
    [card] = asked.replies
    assert "retires the note above" in card.words
    office.click(office.ana, card, "Use this instead")
    assert office.states() == ["superseded", "canon"]


def test_a_private_correction_is_shared_and_replaces_in_one_step(office):
    remember(office, SECOND)
    saved = remember(office, NINTH, where=office.ana.dm)
    office.click(office.ana, saved, "Share and replace this")
    assert SECOND not in office.command(office.ben, "/recall Acme launch").words
    office.click(office.ana, saved, "Undo")
    assert office.states() == ["canon", "canon", "withdrawn"]
    assert "only you can see it" in saved.words
    assert NINTH not in office.command(office.ben, "/recall Acme launch").words


def test_a_correction_that_was_only_shared_still_offers_to_replace(office):
    remember(office, SECOND)
    saved = remember(office, NINTH, where=office.ana.dm)
    office.click(office.ana, saved, "Share with the team")
    assert "disagrees" in office.command(office.ben, "/recall Acme launch").words
    office.click(office.ana, saved, "Replaces this")
    assert office.states() == ["superseded", "superseded", "canon"]


def test_a_channels_correction_replaces_only_once_it_is_shared(office):
    remember(office, SECOND)
    office.click(office.ana, remember(office, NINTH, where=office.leads), "Share and replace this")
    [card] = office.posts(office.leads)
    assert f"It will replace:\n>{SECOND}" in card.words
    assert office.states() == ["canon", "canon", "pending"]
    office.click(office.cy, card, "Share with the team")
    assert office.states() == ["superseded", "superseded", "canon"]


def share_request(office):
    office.click(office.ana, remember(office, PRIVATE, where=office.leads), "Share with the team")
    return office.posts(office.leads)[-1]


def test_a_request_to_share_says_so_and_who_asked_after_a_hold_an_edit_and_an_undo(office):
    card = share_request(office)
    office.click(office.cy, card, "Hold")
    office.click(office.cy, card, "Edit")
    office.cy.submit({"Wording": "Salary reviews happen every November."})
    office.work()
    office.click(office.cy, card, "Share with the team")
    office.click(office.cy, card, "Undo")
    for surface in (card, office.command(office.cy, "/sayso pending held")):
        assert "Ana Ruiz asks to share this with the whole team" in surface.words
        assert "Promote" not in surface.words
    assert TEAM not in [note.labels.audience for note in office.notes()]


def test_a_request_to_share_is_in_no_bulk_action_and_takes_no_plain_promote(office):
    card = share_request(office)
    office.propose("Our hosting runs in Frankfurt.", "Proposals go out as PDF only.")
    home, ids = office.home(office.cy), [note.id for note in office.notes()[1:]]
    assert "Promote all 2" in home.words
    older = {"block_id": "old"}
    office.click(
        office.cy, home, button("", intents.DecideAll(intents.Choice.PROMOTE, ids)) | older
    )
    told = office.click(office.cy, card, button("", intents.Promote(ids[0])) | older)
    assert office.states() == ["canon", "pending", "canon", "canon"]
    assert "asks to share this" in told.words


def test_merge_offers_no_unrelated_note(office):
    remember(office, "The office plants are watered by the cleaners", "Acme pays in euros", SECOND)
    chain = office.click(office.ana, office.command(office.ana, "/recall launch"), "Says who?")
    office.click(office.ana, chain, "Merge…")
    assert "says much the same" in chain.words


def test_keeping_a_note_private_is_not_called_rejecting_it(office):
    card = share_request(office)
    office.click(office.cy, card, "Keep private")
    assert "Kept private by Cy Tan" in card.words
    assert "rejected" not in card.words.lower()
    office.click(office.cy, card, "Undo")
    assert "undid keeping it private" in card.words


def test_a_new_end_date_does_not_reopen_what_was_kept_beside_a_note(office):
    saved = remember(office, SECOND, NINTH)
    office.click(office.ana, saved, "Keep both")
    office.click(office.ana, saved, "Edit")
    office.ana.submit({"True until": "2099-06-30"})
    office.work()
    assert "2099" in saved.words
    assert SECOND not in saved.words


def test_a_date_is_not_offered_in_the_place_of_an_amount(office):
    office.command(office.ana, "/sayso project add Harbour Homes")
    saved = remember(office, "Harbour Homes pays net 30", "Harbour Homes site goes live 14 March")
    assert "Replaces this" not in saved.words
    assert "net 30" in remember(office, "Harbour Homes moved to 60 day payment terms").words


def test_a_second_note_with_the_retired_price_is_still_offered(office):
    old = ("Acme pays €98 an hour", "Our hourly rate for Acme is 98 euros", "Acme's cap is €900")
    saved = remember(office, *old, "Acme accepted €109 an hour at renewal")
    office.click(office.ana, saved, beside(saved, old[0]))
    assert old[2] not in saved.words
    office.click(office.ana, saved, beside(saved, old[1]))
    assert office.states() == ["superseded", "superseded", "canon", "canon"]


def test_a_card_still_says_what_it_replaced_after_edits_and_their_undo(office):
    saved = remember(office, SECOND, NINTH)
    office.click(office.ana, saved, "Replaces this")
    for wording in ("The Acme launch is on 9 May, at noon.", "Acme launches on 9 May, at noon."):
        office.click(office.ana, saved, "Edit")
        office.ana.submit({"Wording": wording})
        office.work()
        assert wording in saved.words
        assert saved.words.count("It replaced") == 1 and f"It replaced:\n>{SECOND}" in saved.words
    for _ in range(2):
        office.click(office.ana, saved, "Undo")
        assert f"It replaced:\n>{SECOND}" in saved.words
    office.click(office.ana, saved, "Undo")
    assert "It replaced" not in saved.words


def add_projects(office, *names):
    for name in names:
        office.command(office.ana, f"/sayso project add {name}")


def test_a_note_about_two_clients_is_offered_to_each_with_a_caution_and_to_no_other(office):
    add_projects(office, "Acme", "Birch", "Cedar", "Dune")
    both = "Acme and Birch pay within 30 days"
    remember(office, both)
    for others in ("Cedar pays within 60 days", "Cedar and Dune pay within 45 days"):
        assert both not in remember(office, others).words
    saved = remember(office, "Acme pays within 60 days")
    assert "retires it for both" in saved.words and "disagrees" not in saved.words
    assert "Cedar" not in saved.words
    office.click(office.ana, saved, beside(saved, both))
    assert office.states() == ["superseded", "canon", "canon", "canon"]
    assert "Acme pays" not in office.command(office.ben, "/recall when does Birch pay?").words


def test_a_note_about_two_clients_may_replace_a_note_of_each(office):
    add_projects(office, "Acme", "Birch", "Cedar")
    old = [f"{name} pays within 30 days" for name in ("Acme", "Birch", "Cedar")]
    saved = remember(office, *old, "Acme and Birch now pay within 60 days")
    assert old[2] not in saved.words
    for text in old[:2]:
        office.click(office.ana, saved, beside(saved, text))
    assert office.states() == ["superseded", "superseded", "canon", "canon"]


def test_the_firms_note_is_offered_only_until_the_client_has_one_of_its_own(office):
    add_projects(office, "Acme")
    firms = "The hourly rate is €105"
    saved = remember(office, firms, "Lunch is at noon", "Acme's hourly rate is €115")
    assert firms in saved.words and "the whole firm's" in saved.words
    assert "disagrees" not in saved.words and "Lunch" not in saved.words
    assert firms not in remember(office, "Acme's hourly rate is €120").words
    assert "Acme" not in remember(office, "The hourly rate is €110").words


def test_the_firms_terms_are_not_offered_for_a_clients_exception(office):
    add_projects(office, "Acme")
    saved = remember(office, "standard payment term is 14 days", "Acme settles invoices in 30 days")
    assert "Replaces this" not in saved.words


def test_notes_that_are_filed_apart_later_are_no_longer_offered_for_each_other(office):
    remember(office, "Birch's hourly rate is €115")
    assert "Birch" in remember(office, "Acme's hourly rate is €130").words
    add_projects(office, "Acme", "Birch")
    answer = office.command(office.ana, "/recall Acme hourly rate")
    assert "Birch" not in office.click(office.ana, answer, "Says who?").words
