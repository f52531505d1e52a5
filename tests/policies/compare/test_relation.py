import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.compare.relation import Comparison, Relation, canonical, compare

DROPPED = {Relation.SAME, Relation.RESTATED}


def test_case_spacing_and_closing_punctuation_make_no_difference():
    assert compare("Standup is at 10.", " standup  is at 10!").relation is Relation.SAME


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The retainer is $5,000 a month.", "The retainer is $5k per month."),
        ("Priya owns billing.", "Billing is owned by Priya."),
        ("We don't deploy on Fridays.", "No deploys on Fridays."),
        ("The launch is on 14 March.", "The launch is on March 14th."),
        ("We use Postgres for analytics.", "For analytics we use Postgres."),
        ("Invoices are due in 30 days", "Payment of invoices is due within 30 days"),
        ("We decided to host the site on Hetzner.", "The site is hosted on Hetzner."),
        ("Nina is the account manager for Acme.", "Acme's account manager is Nina."),
        ("We use Linear for issue tracking.", "Issues are tracked in Linear."),
        ("The workshop is in Berlin.", "The workshop will be held in Berlin."),
    ],
)
def test_other_words_for_the_same_statement_restate_it(old, new):
    assert compare(old, new).relation is Relation.RESTATED


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Keep it at -20.", "Keep it at 20."),
        ("The fee is 1.5%.", "The fee is 15%."),
        ("The fee is .5%.", "The fee is 5%."),
        ("The fee is $50.", "The fee is €50."),
        ("Use version 3.1.", "Use version 3.10."),
        ("We write C++.", "We write C#."),
        ("Latency must be < 5.", "Latency must be > 5."),
        ("The area is 10².", "The area is 102."),
        ("Alice reports to Bob.", "Bob reports to Alice."),
        ("Alice manages Bob.", "Alice is managed by Bob."),
        ("Alice is Bob's manager.", "Bob is Alice's manager."),
        ("Acme pays monthly.", "Acme is paid monthly."),
        ("We pay Acme.", "Acme pays."),
        ("Ann owns billing.", "Anne owns billing."),
        ("We move from MySQL to Postgres.", "We move to MySQL from Postgres."),
        ("Don't use tabs, use spaces.", "Use tabs, don't use spaces."),
        ("It is due on Friday.", "It is due by Friday."),
        ("We use Jira.", "We used Jira."),
        ("We use Jira.", "We use Jira?"),
        ("Standup is at 10am.", "Standup is at 10pm."),
        ("Standup is at 10.", "Standup is at 10 in the big room."),
        ("Deploys to staging need approval.", "Deploys need approval."),
        ("Invoices go to Kim.", "Invoices go to Kim and Lee."),
        ("Open Mon-Fri.", "Open Mon and Fri."),
        ("We rent the 2nd floor.", "We rent 2 floors."),
        ("Send the first reminder.", "Send one reminder."),
        ("The report is due in 30 days.", "Payment of the report is due in 30 days."),
        ("Backups run every 30 days.", "Backups run within 30 days."),
        ("We decided to use Jira.", "We decided not to use Jira."),
        ("We decided to use Jira.", "We need Jira."),
        ("Not all deploys need approval.", "Deploys do not need approval."),
        ("Kim runs the course.", "Kim takes the course."),
        ("Acme uses Birch.", "Birch uses Acme."),
        ("Acme uses Birch.", "Birch is Acme."),
        ("We use Jira for bugs.", "Bugs are not in Jira."),
        ("We use Jira for bugs.", "We have bugs in Jira's app."),
        ("We use Stripe to pay clients.", "Clients pay with Stripe."),
        ("We charge Acme $500.", "Acme charges $500."),
        ("Acme is Birch's client.", "Birch is the client of Acme."),
        ("Acme's lawyer pays Birch.", "Birch's lawyer pays Acme."),
        ("Acme's designer briefs the writer.", "The designer briefs Acme's writer."),
        ("The site must be accessible.", "The site is accessible."),
        ("The last sprint is 2 weeks.", "The sprint is 2 weeks."),
        ("The site is live.", "The site is done."),
        ("The site is on hold.", "The site is on."),
        ("The Acme offer ends in May.", "Acme ends in May."),
        ("The test run is on Monday.", "The test is on Monday."),
        ("Final invoice: $500", "Final deposit: $500"),
        ("Acme offers a 10% discount.", "Acme gets a 10% discount."),
        ("Kim runs the audit.", "Kim is in the audit."),
        ("可以发布", "不可以发布"),
        ("Релиз в пятницу", "Релиз в среду"),
        ("Ship it 👍", "Ship it 👎"),
    ],
)
def test_a_small_difference_in_meaning_is_never_dropped(old, new):
    assert canonical(old) != canonical(new)
    assert compare(old, new).relation not in DROPPED
    assert compare(new, old).relation not in DROPPED


@pytest.mark.parametrize(
    ("old", "new", "difference"),
    [
        ("Standup is at 10am.", "We moved standup to 9:30am.", "10am became 9:30am"),
        ("Priya owns billing.", "Billing is now owned by Tom.", "Priya became Tom"),
        ("Retro is on Monday.", "Retro is on Friday.", "Monday became Friday"),
        ("The price includes VAT.", "The price excludes VAT.", "includes became excludes"),
        ("We ship to Canada.", "We no longer ship to Canada.", "one says the opposite"),
        ("Alice reports to Bob.", "Bob reports to Alice.", "Alice and Bob changed places"),
    ],
)
def test_a_conflict_says_what_differs(old, new, difference):
    assert compare(old, new) == Comparison(Relation.CONFLICT, difference)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Standup is at 10.", "Retro is at 4."),
        ("The Acme retainer is $5,000.", "The Birch retainer is $8,000."),
        ("Acme pays its invoices within thirty days", "The Acme retainer is forty hours a month"),
        ("Phase 1 ships in May.", "Phase 2 ships in June."),
        ("The office opens at 8.", "The office closes at 6."),
        ("We deploy on Tuesdays.", "We don't deploy on Fridays."),
        ("Priya is allergic to nuts.", "Tom is allergic to nuts."),
        ("The site supports French.", "The site supports German."),
    ],
)
def test_look_alikes_that_can_both_be_true_are_distinct(old, new):
    assert compare(old, new).relation is Relation.DISTINCT


def test_one_length_of_time_in_two_units_is_no_conflict():
    assert compare("Sprints last two weeks.", "Sprints last 14 days.").relation is Relation.DISTINCT
    assert compare("Sprints last two weeks.", "Sprints last 10 days.").relation is Relation.CONFLICT


def test_a_change_deep_in_a_long_note_is_found():
    filler = "This paragraph is the same in both notes. " * 600
    old, new = (f"{filler}The deposit is {share}%. {filler}" for share in (30, 50))
    assert compare(old, new) == Comparison(Relation.CONFLICT, "30 became 50")


@given(st.lists(st.integers(-999, 99_999), min_size=2, max_size=2, unique=True))
def test_any_changed_number_is_a_conflict(numbers):
    old, new = (f"The storage quota is {number} GB." for number in numbers)
    assert compare(old, new).relation is Relation.CONFLICT


WORDS = "we Ann Bo owns is not by from to 1 2 week May Friday $ % off instead of for é . \n"
TEXTS = st.text(max_size=40) | st.lists(st.sampled_from(WORDS.split(" ")), max_size=9).map(" ".join)


@given(TEXTS, TEXTS)
def test_any_two_texts_can_be_compared(old, new):
    found = compare(old, new)
    assert bool(found.difference) == (found.relation is Relation.CONFLICT)
    assert compare(old, f"not {old}").relation not in DROPPED
