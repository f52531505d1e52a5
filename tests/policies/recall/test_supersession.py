import pytest

from policies.recall.supersession import corrects, repeats

KICKOFF = "the Initech kickoff call is on 9 March", "Initech kickoff moved to 16 March"
RATE = "Initech pays €105 an hour", "they accepted 118 at the renewal"
PAYMENTS = "Payments go through Mollie", "We take payments with Stripe"


@pytest.mark.parametrize(
    ("sentence", "notes", "stale"),
    [
        ("Kickoff: March 9, 2027.", KICKOFF, True),
        ("Kickoff: 9 March", (KICKOFF[0], "Kickoff moved from 9 March to 16 March"), True),
        ("The kickoff was 9 March and is now 16 March.", KICKOFF, False),
        ("Invoices are due on 9 March.", KICKOFF, False),
        ("Gus chairs the kickoff call.", KICKOFF, False),
        ("The hourly rate is EUR 105.", RATE, True),
        ("Parking costs €105.", RATE, False),
        ("The payment provider is Mollie.", PAYMENTS, True),
        ("Mollie sent us a cake.", PAYMENTS, False),
        ("Dogs are welcome in the studio.", ("dogs are welcome in the studio", ""), True),
        ("The studio has a roof terrace.", ("dogs are welcome in the studio", ""), False),
        ("Standup is at 9:15.", ("standup is at 9:15", "standup is at 9:15 in room 2"), False),
    ],
)
def test_a_sentence_repeats_an_old_value_only_for_the_same_thing(sentence, notes, stale):
    assert repeats(sentence, "", *notes, projects=["Initech"]) == stale


@pytest.mark.parametrize(
    ("new", "corrected"),
    [
        ("Releases are on Tuesday, run by Ada.", False),
        ("We deploy on Tuesday at 10:00, and Ada runs it.", False),
        ("We deploy on Thursday, and Ada runs it.", True),
        ("We deploy on Tuesday, and Ben runs it.", True),
        ("We never deploy on Tuesday, and Ada runs it.", True),
    ],
)
def test_a_correction_changes_a_value_a_name_or_a_negation(new, corrected):
    assert corrects("We deploy on Tuesday, and Ada runs it.", new) == corrected
