import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.compare.grounding import Claim, supported

EVIDENCE = "ok so Priya says we’re billing Acme $1,200 on Friday at 9am.\nWe don't  bill Globex"
QUOTE = "we're billing acme $1,200"


@pytest.mark.parametrize(
    ("statement", "quote"),
    [
        ("We bill Acme $1200 on Friday at 9:00.", QUOTE),
        ("Priya says the Acme bill is $1,200.", QUOTE),
        ("Ada reported the bill for Acme.", QUOTE),
        ("We do not bill Globex.", "We don't bill Globex."),
    ],
)
def test_other_words_for_what_the_evidence_says_stand(statement, quote):
    assert supported(Claim(statement, quote), EVIDENCE, ["Ada"])


@pytest.mark.parametrize(
    "statement",
    [
        "We bill Acme $1,300.",
        "We bill Acme €1,200.",
        "We bill Acme twelve times.",
        "We bill Acme on Monday.",
        "We bill Acme in March.",
        "We bill Acme tomorrow.",
        "We bill Acme at 9pm.",
        "We bill Initech.",
        "Bob bills Acme.",
        "We bill Acme at https://pay.example.test/acme",
        "We bill Acme with [redacted].",
        "We bill Acme. " * 40,
        "",
    ],
)
def test_a_value_that_the_evidence_lacks_sinks_a_claim(statement):
    assert not supported(Claim(statement, QUOTE), EVIDENCE)


@pytest.mark.parametrize("quote", ["we will bill Acme", "", " . ", "$", "Ada"])
def test_a_claim_whose_quote_is_not_in_the_evidence_is_dropped(quote):
    assert not supported(Claim("We bill Acme.", quote), EVIDENCE, ["Ada"])


def test_a_negation_is_neither_added_nor_lost():
    assert not supported(Claim("We bill Globex.", "We don't bill Globex"), EVIDENCE)
    assert not supported(Claim("We never bill Acme.", "bill Acme"), "We bill Acme")


@given(st.integers(0, 10**9), st.integers(0, 10**9))
def test_only_the_number_that_was_said_stands(said, claimed):
    claim = Claim(f"The budget is {claimed:,}.", "budget is")
    assert supported(claim, f"our budget is {said}") == (said == claimed)


@pytest.mark.parametrize(
    ("evidence", "quote", "statement", "stands"),
    [
        ("Het tarief is 1.250,50 € per dag", "tarief is", "The rate is €1,250.50 a day.", True),
        ("Het tarief is 1.250,50 € per dag", "tarief is", "Het tarief is € 1.250 per dag.", False),
        ("Het tarief is 95 € per dag", "tarief is", "Het tarief is 95 € per uur.", False),
        ("Wir beliefern Acme nicht", "Wir beliefern Acme", "Wir beliefern Acme.", False),
        ("Wir beliefern Acme nicht", "Wir beliefern Acme", "We do not supply Acme.", True),
        ("On livre le site lundi", "livre le site", "On livre le site mardi.", False),
        ("El plazo es de treinta días", "El plazo es", "El plazo es de 30 días.", True),
        ("El plazo es de treinta días", "El plazo es", "El plazo es de veinte días.", False),
        ("Vi fakturerar inte Globex", "fakturerar", "We bill Globex.", False),
        ("Acmeには請求しない", "Acmeには請求", "Acmeには請求する", False),
        ("ok, vi fakturerar inte Globex", "fakturerar", "Vi fakturerar inte Globex.", True),
        ("ok, vi fakturerar inte Globex", "fakturerar", "Vi fakturerar Globex.", False),
        ("Kiedy wdrażamy?\nwe wtorki o 10", "we wtorki", "Wdrażamy we wtorki o 10.", True),
        ("Kiedy wdrażamy?\nwe wtorki o 10", "we wtorki", "Wdrażamy we wtorki o 11.", False),
        ("Kiedy wdrażamy?\nwe wtorki o 10", "we wtorki", "Wdrażamy w piątki o 10.", False),
        ("Globexu už nefakturujeme", "Globexu", "Globexu už fakturujeme.", False),
        ("例会什么时候？\n改到周三吧", "改到周三", "例会改到周三。", True),
        ("例会什么时候？\n改到周三吧", "改到周三", "例会改到周四。", False),
    ],
)
def test_a_claim_is_checked_in_any_language(evidence, quote, statement, stands):
    assert supported(Claim(statement, quote), evidence) == stands


@pytest.mark.parametrize(
    ("evidence", "statement", "stands"),
    [
        ("in case you have not heard, chat moves to Zulip", "Chat moves to Zulip.", True),
        ("heads up, chat is not moving to Zulip", "Chat moves to Zulip.", False),
        ("deploys on Friday? no, please", "Deploys are on Friday.", False),
        ("we invoice on the 1st", "Invoicing for Acme is on the 1st.", True),
        ("de factuur gaat als pdf", "Facturen gaan als pdf.", True),
        ("we invoice on the 1st", "Everyone invoices Acmo on the 1st.", False),
    ],
)
def test_grammar_and_asides_do_not_sink_a_true_claim(evidence, statement, stands):
    assert supported(Claim(statement, evidence), evidence, ["#acme-dev"]) == stands
