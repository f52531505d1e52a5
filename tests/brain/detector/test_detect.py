from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from brain.detector import Detector
from brain.detector.classifier import WEIGHTS, Classifier
from brain.detector.detect import BEST_OF_DOCUMENT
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
    assert found.strong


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
    assert alone.strong
    assert answering.strong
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


def test_the_embedding_rescores_only_what_the_words_leave_hopeful():
    remarks = [Remark("thanks!"), Remark("Let's go with Postgres."), Remark("")]
    model = Classifier.load(WEIGHTS)
    embedder = Embedder(model.embedding_model)
    words, meaning = model.scores(remarks, Embedder(NO_MODEL)), model.scores(remarks, embedder)
    assert [a != b for a, b in zip(words, meaning, strict=True)] == [False, True, False]
    assert model.scores(remarks[1:2], embedder) == pytest.approx(meaning[1:2], abs=1e-5)


def test_an_embedding_model_that_cannot_load_leaves_the_words_to_decide(tmp_path):
    shipped = Classifier.load(WEIGHTS)
    replace(shipped, embedding_model=str(tmp_path)).save(tmp_path / "w.npz")
    scores = Classifier.load(tmp_path / "w.npz").scores([Remark(DECISION)], Embedder(str(tmp_path)))
    assert scores == shipped.scores([Remark(DECISION)], Embedder(NO_MODEL))


def test_a_malformed_example_is_named(tmp_path):
    (tmp_path / "team.txt").write_text("D a Fine\nno mark here\n")
    with pytest.raises(ValueError, match=r"team: .* 'no mark here'"):
        list(examples(tmp_path))


def test_every_shipped_example_parses():
    assert {example.worthy for example in examples()} == {True, False}
