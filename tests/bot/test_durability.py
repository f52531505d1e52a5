"""Rules 6, 9 and 10, and the ways in which Slack is known to break bots."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from bot.cards import outbox
from bot.jobs import handlers
from brain.cards import CardState, store
from brain.db import tables
from brain.jobs import kinds, queue
from sayso.sandbox.server import Fault, Reply
from tests.bot.office import DECISION, SUBJECTS
from tests.support import stored_passages

FACT = "The Acme retainer is forty hours a month."


def queued(office):
    with office.brain.db.read() as tx:
        return tx.execute(sa.select(tables.jobs).where(tables.jobs.c.state == "due")).all()


def said(office):
    return [row.text for row in stored_passages(office.brain)]


def later(office):
    office.clock.advance(minutes=2)
    office.work()


def test_what_was_acknowledged_is_stored_redacted_and_needed_no_call_to_slack(office):
    office.connect(office.general)
    card = office.card()
    office.slack.requests.clear()
    office.ana.command(office.general, "/remember The wifi password is Tulip4ever!")
    office.ana.click(card, "Promote")
    office.ben.say(office.general, "the wifi password is Tulip4ever!")
    office.slack.settle()
    assert list(office.slack.requests) == []
    assert "Tulip4ever" not in str(queued(office))
    office.runner = office.runner_for(office.new_bot())
    office.work()
    assert office.states() == ["canon", "canon"]
    assert said(office) == ["the wifi password is [redacted]"]


def test_an_event_that_cannot_be_stored_is_not_acknowledged(office):
    office.slack.courier.retry_delays = ()
    with office.brain.db.write() as tx:
        tx.execute(sa.text("DROP TABLE jobs"))
    office.ana.mention(office.general, "hello")
    office.slack.settle()
    assert not office.slack.events("app_mention")[0].acked


def test_nothing_is_kept_of_a_channel_that_is_not_connected(office):
    message = office.ben.say(office.general, DECISION)
    office.ben.edit(message, FACT)
    office.ben.react(message, "+1")
    office.slack.settle()
    assert queued(office) == []


def test_redelivering_everything_changes_nothing(office):
    office.connect(office.general)
    office.say(office.ben, office.general, DECISION)
    office.mention(office.ben, office.general, "when is invoicing?")
    office.click(office.ana, office.command(office.ana, f"/remember {FACT}"), "Undo")
    before = office.states(), len(office.general.messages), len(office.general.ephemerals)
    for delivery in list(office.slack.courier.deliveries):
        office.slack.redeliver(delivery)
    office.work()
    assert before == (office.states(), len(office.general.messages), len(office.general.ephemerals))


def test_jobs_run_again_after_an_undo_do_not_redo_it(office):
    card = office.card()
    office.ana.click(card, "Promote")
    office.ana.command(office.general, f"/remember {FACT}")
    rows = [row for row in queued(office) if row.kind == "slack_ask"]
    office.work()
    office.click(office.ana, card, "Undo")
    office.click(office.ana, office.ana.ephemerals(office.general)[0], "Undo")
    by_name = {kind.name: handler for kind, handler in handlers(office.bot).items()}
    for row in rows:
        by_name[row.kind](queue.Job(row.id, row.kind, row.key, row.payload, 2, ""))
    assert office.states() == ["pending", "withdrawn"]


def test_several_workers_announcing_one_run_post_each_card_once(office):
    office.propose(*SUBJECTS[:4], work=False)
    announce = handlers(office.bot)[kinds.ANNOUNCE_RUN]
    with ThreadPoolExecutor(3) as pool:
        for _ in range(3):
            pool.submit(announce, queue.Job(0, "", "1", None, 1, ""))
    office.work()
    assert len(office.posts(office.review)) == 5


@pytest.mark.parametrize("arrived", [True, False])
def test_a_worker_killed_while_posting_leaves_exactly_one_card(office, arrived):
    office.card()
    posts = office.posts(office.review)
    for post in reversed(posts):
        with office.brain.db.write() as tx:
            store.update(
                tx, outbox.key_of(post.data), state=CardState.SENDING, ts=None, tried_at=tx.now
            )
    if not arrived:
        office.slack.bot.delete(posts[1])
    office.run(kinds.ANNOUNCE_RUN, 1)
    later(office)
    _, card = office.posts(office.review)
    assert (card is posts[1]) == arrived
    office.react(office.ana, card, "+1")
    assert "Promoted" in card.words


def test_a_post_whose_answer_was_lost_is_not_repeated(office):
    office.slack.fail_next("chat.postMessage", Fault.DROP_AFTER)
    office.propose(FACT, work=False)
    office.work(failing=True)
    later(office)
    assert len(office.posts(office.review)) == 2


def test_a_reaction_counts_even_before_its_card_is_recorded(office):
    office.slack.workspace.left_out = {"item_user"}
    card = office.card(FACT)
    with office.brain.db.write() as tx:
        key = store.at(tx, office.review.id, card.ts).key
        store.update(tx, key, state=CardState.SENDING, ts=None)
    office.react(office.ana, card, "+1")
    assert "Promoted by Ana Ruiz" in card.words


def test_a_rate_limit_only_delays_cards(office):
    office.slack.limit_rate("chat.postMessage", 2)
    office.propose(*SUBJECTS[:3])
    assert len(office.posts(office.review)) == 2
    office.slack.limit_rate("chat.postMessage", 99)
    office.runner = office.runner_for(office.new_bot())
    later(office)
    assert len(office.posts(office.review)) == 4


def test_a_refused_update_never_becomes_a_second_card(office):
    card = office.card()
    office.slack.fail_next("chat.update", Reply(200, {"ok": False, "error": "invalid_blocks"}))
    office.ana.click(card, "Promote")
    office.work(failing=True)
    later(office)
    assert office.posts(office.review)[1:] == [card]
    assert "Promoted" in card.words


def test_an_outage_delays_a_command_and_turns_no_member_away(office):
    office.slack.fail_next("users.info", Fault.BAD_GATEWAY)
    office.ana.command(office.general, f"/remember {FACT}")
    office.work(failing=True)
    later(office)
    [reply] = office.ana.ephemerals(office.general)
    assert "Saved" in reply.words


def test_a_reply_outlives_its_response_url(office):
    office.ana.command(office.general, f"/remember {FACT}")
    office.slack.workspace.response_urls.clear()
    office.work()
    assert "Saved" in office.ana.ephemerals(office.general)[0].words


def test_a_reaction_taken_back_before_its_event_arrives_decides_nothing(office):
    card = office.card()
    item = {"type": "message", "channel": office.review.id, "ts": card.ts}
    event = {"user": office.ana.id, "reaction": "+1", "item": item}
    for kind, at in (("reaction_removed", "2.000000"), ("reaction_added", "1.000000")):
        office.slack.workspace.emit({"type": kind, "event_ts": at, **event})
        office.work()
    assert office.states() == ["pending"]


def test_events_keep_evidence_current(office):
    office.connect(office.general)
    parent = office.say(office.ben, office.general, "first draft")
    office.say(office.ana, parent, "a reply")
    office.ben.edit(parent, "second draft")
    office.work()
    assert sorted(said(office)) == ["a reply", "second draft"]
    office.ben.delete(parent)  # It arrives as a change by Slackbot.
    office.work()
    assert said(office) == ["a reply"]


def test_forwards_tables_and_unknown_authors_arrive_whole(office):
    office.connect(office.general)
    cells = [[{"type": "raw_text", "text": text} for text in ("Acme", "40 hours")]]
    table = {"blocks": [{"type": "table", "rows": cells}]}
    office.say(office.ben, office.general, attachments=[table])
    office.say(
        office.ben, office.general, forward=office.cy.say(office.review, "use the side door")
    )
    office.say(office.ben, office.general, "from a stranger", user="U404")
    expected = ["Acme | 40 hours", "Forwarded from Cy Tan: use the side door", "from a stranger"]
    assert said(office) == expected


def test_sayso_neither_stores_nor_answers_its_own_messages(office):
    office.connect(office.review)
    card = office.card()
    office.say(office.ana, office.ana.dm, "anything about Acme?")
    for post in (card, *office.posts(office.ana.dm)):
        unfurled = post.data | {"attachments": [{"from_url": "https://example.com"}]}
        office.slack.workspace.change(post, unfurled)
    office.work()
    assert said(office) == []
    assert len(office.posts(office.ana.dm)) == 1


def test_a_sign_in_page_is_not_taken_for_a_transcript(office):
    office.slack.workspace.scopes.remove("files:read")
    office.say(office.ana, office.ana.dm, files=[office.slack.add_file("a.jsonl", b"{}")])
    assert "files:read" in office.posts(office.ana.dm)[0].words


def test_an_archived_review_channel_loses_no_note_and_fails_no_job(office):
    card = office.card()
    office.slack.archive(office.review)
    office.propose(SUBJECTS[1])
    office.click(office.ana, office.command(office.ana, "/sayso pending"), "Promote")
    assert office.states() == ["canon", "pending"]
    assert office.posts(office.review)[1:] == [card]
