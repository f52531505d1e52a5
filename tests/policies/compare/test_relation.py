import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.compare.relation import Relation, canonical, compare

DROPPED = {Relation.SAME, Relation.RESTATED}


def test_case_spacing_and_closing_punctuation_make_no_difference():
    assert compare("Standup is at 10.", " standup  is at 10!") is Relation.SAME


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The retainer is $5,000 a month.", "The retainer is $5k per month."),
        ("The budget is $2M.", "The budget is $2,000,000."),
        ("The launch is on 14 March.", "Launch is on March 14th"),
        ("Invoices are due in 30 days", "We decided that invoices are due in thirty days."),
        ("Het budget is € 1.250 per maand.", "Het budget is 1250 euro per maand"),
    ],
)
def test_other_words_for_the_same_statement_restate_it(old, new):
    assert compare(old, new) is Relation.RESTATED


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
    assert compare(old, new) not in DROPPED
    assert compare(new, old) not in DROPPED


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Standup is at 10am.", "Standup is now at 9:30am."),
        ("Acme's hourly rate is €115", "Acme's hourly rate is €130"),
        ("Retro is on Monday.", "Retro is on Friday."),
        ("The PM for Acme is Sam", "The PM for Acme is Lee"),
        ("The price includes VAT.", "The price excludes VAT."),
        ("The client loves the new logo.", "The client hates the new logo."),
        ("We ship to Canada.", "We no longer ship to Canada."),
        ("Acme needs a PO number.", "Acme does not need a PO number."),
        ("Het uurtarief is 95 euro.", "Het uurtarief is 110 euro."),
    ],
)
def test_one_sentence_with_one_thing_changed_is_a_conflict(old, new):
    assert compare(old, new) is compare(new, old) is Relation.CONFLICT


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        ("Nina is the account manager for Acme.", "Nina manages Acme.", Relation.AGREES),
        ("Invoices are due in 30 days", "Clients pay invoices within thirty days", Relation.AGREES),
        ("Invoices are due in 30 days", "Clients pay invoices within 45 days", Relation.DISTINCT),
        ("We use Jira for bugs.", "Bugs never go in Jira at all.", Relation.DISTINCT),
        ("We keep audit logs.", "We keep access logs.", Relation.DISTINCT),
        ("Deploys need approval.", "Deploys need approval only at night.", Relation.DISTINCT),
    ],
)
def test_closeness_is_support_only_if_no_value_name_or_condition_differs(old, new, relation):
    assert compare(old, new, closeness=0.95) is relation
    assert compare(old, new, closeness=0.5) is Relation.DISTINCT


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Standup is at 10.", "Retro is at 4."),
        ("The Acme retainer is $5,000.", "The Birch retainer is $8,000."),
        ("Acme pays its invoices within thirty days", "The Acme retainer is forty hours a month"),
        ("Phase 1 ships in May.", "Phase 2 ships in June."),
        ("Acme invoices need a PO number", "PM for Acme is Sam"),
        ("The TX4403 board needs a 5 volt supply.", "The TX4405 board needs a 12 volt supply."),
        ("Room 4 has a projector.", "Room 5 has a projector."),
        ("Ana is off on Monday.", "Ana is off on Friday."),
        ("Acme paid €500.", "Acme paid €700."),
        ("The 10am call is optional.", "The 3pm call is optional."),
        ("Notice is 2 weeks.", "Notice is 14 days."),
        ("The office opens at 8.", "The office closes at 6."),
        ("We deploy on Tuesdays.", "We don't deploy on Fridays."),
        ("Priya is allergic to nuts.", "Tom is allergic to nuts."),
        ("The site supports French.", "The site supports German."),
    ],
)
def test_look_alikes_that_can_both_be_true_are_distinct(old, new):
    assert compare(old, new) is Relation.DISTINCT


def test_a_change_deep_in_a_long_note_is_never_dropped():
    filler = "This paragraph is the same in both notes. " * 600
    old, new = (f"{filler}The deposit is {share}%. {filler}" for share in (30, 50))
    assert compare(old, new) not in DROPPED


@given(st.lists(st.integers(-999, 99_999), min_size=2, max_size=2, unique=True))
def test_any_changed_number_is_a_conflict(numbers):
    old, new = (f"The storage quota is {number} GB." for number in numbers)
    assert compare(old, new) is Relation.CONFLICT


WORDS = "we Ann Bo owns is not by from to 1 2 week May Friday $ % off instead of for é . \n"
TEXTS = st.text(max_size=40) | st.lists(st.sampled_from(WORDS.split(" ")), max_size=9).map(" ".join)


@given(TEXTS, TEXTS)
def test_any_two_texts_can_be_compared(old, new):
    assert (compare(old, new) in DROPPED) == (compare(new, old) in DROPPED)
    assert compare(old, f"not {old}") not in DROPPED


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        ("Le budget est de 2 millions", "Le budget est de 3 millions", Relation.CONFLICT),
        ("請求書は毎月末に送る", "請求書は毎月末に送らない", Relation.CONFLICT),
        ("Клиент платит за хостинг", "Клиент не платит за хостинг", Relation.CONFLICT),
        ("Клиент платит за хостинг", "Клиент не платит за дизайн", Relation.DISTINCT),
        ("請求書は毎月末に送る", "見積書は毎月末に送る", Relation.DISTINCT),
    ],
)
def test_a_changed_value_or_a_denial_is_a_conflict_in_other_languages(old, new, relation):
    assert compare(old, new) is relation
