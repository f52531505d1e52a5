import json
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from brain.detector import Detector, Tuning
from brain.detector.classifier import WEIGHTS, Classifier
from brain.detector.detect import BEST_OF_DOCUMENT, classifier
from brain.detector.features import Remark
from brain.search.embedder import DEFAULT_MODEL, NO_MODEL, Embedder
from policies.evidence import Form, Passage, PassageKind, Speaker
from policies.notes import Kind
from training.corpus import examples

DECISION = "We decided to use Postgres for all new client projects from now on."
TUESDAY = datetime(2027, 1, 5, tzinfo=UTC)


def said(text, kind=PassageKind.MESSAGE, **more):
    return Passage(text, kind, at=TUESDAY, **more)


def notice(*passages, form=Form.CHAT, model=NO_MODEL):
    return list(Detector(Embedder(model)).notice([(form, passages)]))


def test_a_decision_is_noticed_among_chatter():
    [found] = notice(said("morning all"), said(DECISION), said("anyone up for lunch?"))
    assert (found.passage, found.quote, found.body) == (1, DECISION, DECISION)
    assert found.kind is Kind.DECISION
    assert Tuning().earns_prompt(found)


@pytest.mark.parametrize("model", [NO_MODEL, DEFAULT_MODEL])
@pytest.mark.parametrize(
    "text",
    [
        "We decided to move all client invoicing to the first Monday of each month.",
        "We decided to host the Acme website on Hetzner instead of AWS.",
        "ok final call: launch is on March 3",
        "From now on, all deploys need a second approval.",
        "We decided to go with the blue logo for Acme.",
    ],
)
def test_a_plain_decision_earns_a_prompt_and_needs_no_company(text, model):
    [alone] = notice(said(text), model=model)
    [answering] = notice(said("can we settle this? clients keep asking"), said(text), model=model)
    assert Tuning().earns_prompt(alone)
    assert Tuning().earns_prompt(answering)
    assert (answering.context, answering.body) == ((), text)


@pytest.mark.parametrize("model", [NO_MODEL, DEFAULT_MODEL])
@pytest.mark.parametrize(
    "text",
    [
        "Should we use Postgres for all new client projects?",
        "I think we could maybe try Postgres at some point",
        "we decided on tacos for lunch today",
        "running ten minutes late, start without me",
        "",
    ],
)
def test_questions_proposals_and_logistics_are_passed_over(text, model):
    assert notice(said(text), model=model) == []


@pytest.mark.parametrize("model", [NO_MODEL, DEFAULT_MODEL])
@pytest.mark.parametrize(
    "text",
    [
        "We are evaluating switching our video calls to Jitsi.",
        "We're considering dropping the Gold plan for all new customers from January.",
        "Finance is looking into moving every supplier to 45 day payment terms.",
        "We are thinking of making Sam the owner of all Acme deploys going forward.",
        "The partners are weighing a move to a smaller office when the contract ends.",
        "We might switch to Postgres for all new client projects from now on.",
        "We're exploring replacing the weekly report with a live dashboard.",
        "There's been talk of retiring the Berlin number at the end of the year.",
        "We are debating whether all deploys need a second approval.",
        "The tentative plan is to move the launch to 3 March.",
        "We're hoping to standardise on Figma for all mockups next quarter.",
        "Acme is considering raising the retainer to 60 hours a month.",
        "We are discussing moving all invoicing to the first Monday of each month.",
        "We're leaning towards hosting the Acme website on Hetzner instead of AWS.",
        "A proposal is under review to require a PO number on every invoice.",
        "We overwegen om voortaan alle hosting via Cloud86 te laten lopen.",
        "Wir erwägen, Rechnungen ab März nur noch monatlich zu stellen.",
        "Nous envisageons de faire désormais les maquettes dans Figma.",
        "Estamos considerando subir la tarifa a 80 euros la hora.",
        "The free plan keeps 90 days, so we are evaluating moving to a self-hosted tool.",
    ],
)
def test_what_is_still_being_weighed_is_passed_over(text, model):
    assert notice(said(text), model=model) == []


@pytest.mark.parametrize(
    "text",
    [
        "After evaluating both, we decided to host all client sites on Hetzner.",
        "We have been considering AWS but we decided to host all client sites on Hetzner.",
        "From now on, all deploys need a second approval. We're also looking into canaries.",
    ],
)
def test_a_decision_is_noticed_beside_what_was_weighed(text):
    [found] = notice(said(text), model=DEFAULT_MODEL)
    assert found.body == text


@pytest.mark.parametrize(
    "passage",
    [
        said(DECISION, speaker=Speaker.MACHINE),
        said(DECISION, PassageKind.TOOL_OUTPUT),
        said(DECISION, PassageKind.STATUS),
        said(DECISION, PassageKind.CLIENT_CONTEXT),
        said(f"{DECISION} The password is [redacted]"),
        said(f"{DECISION} The door code is 4821"),
    ],
)
def test_machines_tools_and_credentials_are_passed_over(passage):
    assert notice(passage) == []


def test_a_reply_brings_its_question_along():
    question, answer = "Stripe or Adyen for the checkout?", "Agreed, we're going with Stripe"
    [found] = notice(said(question), said("beep?", speaker=Speaker.MACHINE), said(answer))
    assert (found.quote, found.context, found.body) == (answer, (0,), f"{question}\n{answer}")
    assert found.title == f"{question} {answer}"


def test_a_rule_with_a_last_day_ends_then():
    [found] = notice(said("We agreed that all refunds need a director's approval until 30 June."))
    assert found.ends_on == date(2027, 6, 30)


def test_a_long_document_yields_its_few_best_sentences():
    rules = [f"All invoices over {n}00 must be approved by a director." for n in range(1, 700)]
    found = notice(Passage(" ".join(["Welcome!", *rules])), form=Form.DOCUMENT)
    assert len(found) == BEST_OF_DOCUMENT
    assert all(noticed.quote in rules for noticed in found)


def test_each_finding_names_its_conversation():
    talks = ((Form.CHAT, [said(DECISION if n % 400 == 7 else "thanks")]) for n in range(1_000))
    found = Detector(Embedder(NO_MODEL)).notice(talks)
    assert [noticed.conversation for noticed in found] == [7, 407, 807]


@pytest.mark.parametrize(
    ("settled", "passing"),
    [
        ("Vanaf volgende maand loopt alle hosting via Cloud86.", "ik ben vandaag iets later"),
        ("Ab März stellen wir Rechnungen nur noch monatlich.", "wer hat den Beamer gesehen?"),
        ("C'est décidé, les maquettes se font désormais dans Figma.", "je regarde ça demain"),
        ("El cliente ha aprobado una tarifa de 80 euros la hora.", "hoy llego un poco tarde"),
    ],
)
def test_other_languages_are_noticed(settled, passing):
    [found] = notice(said(passing), said(settled), model=DEFAULT_MODEL)
    assert found.quote == settled
    assert Tuning().earns_prompt(found)


def test_most_plainly_worded_decisions_earn_a_prompt_and_little_else_does():
    lines = Path(__file__).with_name("written-messages.jsonl").read_text("utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if row["form"] == "chat"]
    detector, asked = Detector(Embedder()), []
    for row in rows:
        found = detector.notice_last([*map(said, [*row["before"], row["text"]])])
        asked += [row["label"] != "no"] * any(map(Tuning().earns_prompt, found))
    assert sum(asked) > 0.85 * len(asked)
    assert sum(asked) > 0.8 * sum(row["label"] != "no" for row in rows)


def test_a_live_message_scores_as_it_does_in_a_backfill():
    talk = [said("Stripe or Adyen?"), said("Agreed, we're going with Stripe"), said(DECISION)]
    detector = Detector(Embedder())
    live = [found for end in (1, 2, 3) for found in detector.notice_last(talk[:end])]
    assert live == list(detector.notice([(Form.CHAT, talk)]))
    assert [found.passage for found in live] == [1, 2]


def test_the_weights_are_small_and_were_trained_on_the_default_embedding_model():
    assert classifier().embedding_model == DEFAULT_MODEL
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 15_000_000


def test_the_network_reads_only_whole_messages_that_the_words_leave_hopeful():
    remarks = [Remark(DECISION), Remark(DECISION, whole=False), Remark("thanks! did it work?")]
    words, both = (
        [classifier().score(remark, Embedder(name)) for remark in remarks]
        for name in (NO_MODEL, DEFAULT_MODEL)
    )
    assert [a != b for a, b in zip(words, both, strict=True)] == [True, False, False]


def test_an_embedding_model_that_cannot_load_leaves_the_words_to_decide(tmp_path):
    replace(classifier(), embedding_model=str(tmp_path)).save(tmp_path)
    score = Classifier.load(tmp_path).score(Remark(DECISION), Embedder(str(tmp_path)))
    assert score == classifier().score(Remark(DECISION), Embedder(NO_MODEL))


def test_a_malformed_example_is_named(tmp_path):
    (tmp_path / "team.txt").write_text("D a Fine\nno mark here\n")
    with pytest.raises(ValueError, match=r"team: .* 'no mark here'"):
        list(examples(tmp_path))


def test_every_shipped_example_parses():
    assert {example.worth for example in examples()} == {0, 1}
