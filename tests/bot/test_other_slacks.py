"""Slack may leave out more than the stand-in does, and an admin may grant less."""

import pytest

from sayso.sandbox.server import Reply
from tests.bot.office import DECISION
from tests.support import texts

FACT = "The staging server is called Marmalade."
QUESTION = "what is the staging server called?"


@pytest.mark.parametrize("missing", [None, "app_mention", "message.channels"])
def test_a_mention_is_answered_once_whichever_events_carry_it(office, missing):
    office.slack.workspace.subscriptions.discard(missing)
    office.command(office.ana, f"/remember {FACT}")
    [answer] = office.mention(office.ben, office.general, QUESTION).replies
    assert FACT in answer.words


def test_a_question_to_sayso_never_becomes_evidence(office):
    question = office.mention(office.ben, office.general, QUESTION)
    office.connect(office.general)
    office.ben.edit(question, question.text + " please")
    office.work()
    assert texts(office.brain) == {}


def test_events_need_none_of_their_optional_fields(office):
    office.slack.workspace.left_out = {"event_ts", "item_user", "inviter", "team"}
    office.connect(office.general)
    said = office.say(office.ben, office.general, DECISION)
    office.react(office.ben, said.replies[0], "+1")
    assert office.states() == ["canon"]
    office.ben.unreact(said.replies[0], "+1")
    office.ben.edit(said, FACT)
    office.work()
    assert office.states() == ["unconfirmed"]
    assert list(texts(office.brain).values()) == [[FACT]]


def test_private_notes_are_recalled_even_if_slack_will_not_list_a_persons_channels(office):
    refusal = Reply(200, {"ok": False, "error": "unknown_method"})
    office.slack.fail_next("users.conversations", refusal, times=500)
    assert "only members" in office.command(office.ana, f"/remember {FACT}", office.leads).words
    assert FACT in office.command(office.cy, f"/recall {QUESTION}").words
    assert FACT not in office.command(office.ben, f"/recall {QUESTION}").words


@pytest.mark.parametrize("kind", ["public", "private", "dm", "group dm"])
def test_commands_work_where_the_bot_is_not(office, kind):
    slack, ana, ben = office.slack, office.ana, office.ben
    if kind.endswith("dm"):
        place = slack.add_dm(ana, ben, *[office.cy] * (kind == "group dm"))
    else:
        place = slack.add_channel("design", ana, ben, private=kind == "private", bot=False)
    receipt = office.command(ana, f"/remember {FACT}", place).words
    assert ("the whole team" if kind == "public" else "only you") in receipt
    assert FACT in office.command(ana, f"/recall {QUESTION}", place).words
    assert "/invite" in office.connect(place).words


def test_someone_of_a_sibling_grid_workspace_is_told_nothing(office):
    sid = office.slack.add_grid_user("Sid", "T0SIBLING")
    office.bot = office.new_bot()
    office.runner = office.runner_for(office.bot)
    office.command(office.ana, f"/remember {FACT}")
    office.say(sid, sid.dm, QUESTION)
    [answer] = sid.sees(sid.dm)[1:]
    assert "full members" in answer.words


@pytest.mark.parametrize("sender", ["USLACK", "USLACKBOT"])
def test_slacks_own_notices_are_not_answered(office, sender):
    notice = office.slack.add_member("Slack", id=sender)
    office.say(notice, notice.dm, "You have been removed from #design")
    assert len(notice.sees(notice.dm)) == 1
    office.slack.workspace.invisible.add(sender)
    office.general.members.append(sender)
    assert not office.bot.conversation(office.general.id).outsiders


def test_one_person_or_thread_that_slack_withholds_stops_no_sync(office):
    office.ana.say(office.ana.say(office.general, "Is there a plan?"), "Not yet.")
    office.ben.say(office.general, FACT)
    office.slack.workspace.invisible.add(office.ben.id)
    refusal = Reply(200, {"ok": False, "error": "ekm_access_denied"})
    office.slack.fail_next("conversations.replies", refusal)
    office.cy.say(office.cy.say(office.general, "Lunch?"), "At noon.")
    office.connect(office.general)
    stored = [text for each in texts(office.brain).values() for text in each]
    assert {FACT, "Not yet."} <= set(stored)


RESTRICTIONS = [
    f"restricted_action{kind}"
    for kind in ("", "_read_only_channel", "_non_threadable_channel", "_thread_locked")
]


@pytest.mark.parametrize("restriction", RESTRICTIONS)
def test_an_asker_hears_back_where_sayso_may_not_post(office, restriction):
    ana, ben, general = office.ana, office.ben, office.general
    general.restriction = restriction
    office.mention(ana, general, f"remember {FACT}")
    office.mention(ben, general, QUESTION)
    for person in (ana, ben):
        [heard] = [*person.ephemerals(general), *office.posts(person.dm)]
        assert FACT in heard.words
    assert office.posts(general) == []


@pytest.mark.parametrize("restriction", [*RESTRICTIONS, "restricted_action_thread_only_channel"])
def test_notes_wait_in_the_queue_if_the_review_channel_is_restricted(office, restriction):
    office.review.restriction = restriction
    office.propose(FACT)
    assert FACT in office.command(office.ana, "/sayso pending").words


def test_a_private_reply_to_a_click_in_a_thread_is_shown_in_that_thread(office):
    office.command(office.ana, f"/remember {FACT}")
    question = office.mention(office.ben, office.general, QUESTION)
    assert office.click(office.ben, question.replies[0], "Says who?").parent_ts == question.ts


def test_a_thread_that_sayso_is_not_in_still_gets_its_reply(office):
    place = office.slack.add_channel("design", office.ana, office.ben, bot=False)
    office.ana.shortcut(office.ben.say(office.ben.say(place, "Names?"), FACT), "remember_this")
    office.work()
    office.ana.submit()
    office.work()
    assert FACT in office.ana.ephemerals(place)[-1].words


def test_plain_text_reads_the_same_whether_or_not_slack_decodes_it(office):
    receipt = office.command(office.ana, "/remember Q&amp;A at Salt &amp; Co takes &gt; 2 hours")
    assert "Q&A at Salt & Co takes > 2 hours" in receipt.words
