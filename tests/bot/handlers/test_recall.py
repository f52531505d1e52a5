"""Questions, first minutes, files and tokens."""

import json
import re

from brain.people import tokens
from tests.support import stored_passages, texts

FACT = "The staging server is called Marmalade."


def test_an_invited_bot_says_once_what_it_would_read(office):
    design = office.slack.add_channel("design", office.ana, bot=False)
    for _ in range(2):
        office.ana.invite(design, office.slack.bot)
        office.work()
        office.slack.bot.leave(design)
    office.ana.invite(design, office.slack.bot)
    office.say(office.ana, design, FACT)
    [welcome] = office.posts(design)
    assert "Every full member" in welcome.words
    assert texts(office.brain) == {}
    office.click(office.ana, welcome, "Connect this channel")
    assert "I am reading" in welcome.words
    assert FACT in office.command(office.ben, "/recall staging server").words


def test_where_guests_are_the_welcome_goes_to_the_inviter(office):
    birch = office.slack.add_channel("birch", office.ana, office.gus, private=True, bot=False)
    office.ana.invite(birch, office.slack.bot)
    office.work()
    [welcome] = office.posts(office.ana.dm)
    office.click(office.ana, welcome, "Connect this channel")
    assert "I am reading" in welcome.words
    assert office.posts(birch) == []


def test_connecting_names_the_fix_and_disconnecting_hides_the_evidence(office):
    design = office.slack.add_channel("design", office.ana, bot=False)
    assert "/invite" in office.connect(design).words
    office.say(office.ben, office.general, FACT)
    office.command(office.ana, f"/sayso connect <#{office.general.id}|general> Ops", office.review)
    assert FACT in office.command(office.ben, "/recall staging project:ops").words
    office.command(office.ana, "/sayso disconnect")
    assert FACT not in office.command(office.ben, "/recall staging").words


def test_a_mistyped_subcommand_gets_the_nearest_one(office):
    assert "Did you mean `/sayso pending`?" in office.command(office.ana, "/sayso pendnig").words
    for line in ("/sayso", "/sayso help", "/sayso xyzzy"):
        assert "/remember" in office.command(office.ana, line).words


def test_when_nothing_fits_it_says_so(office):
    assert "I don't know" in office.command(office.ana, "/recall who won in 1966").words
    assert "takes a date" in office.command(office.ana, "/recall x before:soon").words


def test_a_picked_person_filters_by_speaker(office):
    office.connect(office.general)
    office.say(office.ben, office.general, FACT)
    for person, found in ((office.ben, True), (office.cy, False)):
        answer = office.command(office.ana, f"/recall staging from:<@{person.id}|x>")
        assert (FACT in answer.words) == found


def test_a_mention_is_answered_once_in_its_thread_and_a_dm_in_the_dm(office):
    office.connect(office.general)
    office.command(office.ana, f"/remember {FACT}")
    question = office.mention(office.ben, office.general, "what is the staging server called?")
    office.say(office.cy, question, "thanks")
    office.ben.edit(question, question.text + " please")
    office.say(office.ben, office.ben.dm, "what is the staging server called?")
    [answer], [direct] = office.posts(office.general), office.posts(office.ben.dm)
    assert answer.parent_ts == question.ts
    assert FACT in answer.words
    assert "what is the staging" not in answer.words
    assert FACT in direct.words


def test_says_who_opens_the_quote_the_speaker_the_approver_and_the_history(office):
    office.react(office.ana, office.say(office.gus, office.client, FACT), "brain")
    office.react(office.cy, office.posts(office.review)[0], "+1")
    answer = office.command(office.ben, "/recall staging server")
    chain = office.click(office.ben, answer, "Says who?").words
    for part in ("said by Gus Client", "external", "saved by Ana Ruiz", "approved by Cy Tan"):
        assert part in chain


def test_a_hit_expands_in_pages_pinned_to_a_version(office):
    first = office.ben.say(office.general, FACT)
    for number in range(3):
        office.ben.say(office.general, f"filler {number} " + "lorem ipsum " * 400)
    office.connect(office.general)
    page = office.click(office.ana, office.command(office.ana, "/recall Marmalade"), "Show source")
    assert "page 1 of 3" in page.words
    office.click(office.ana, page, "Next")
    assert "page 2 of 3" in page.words
    office.ben.edit(first, FACT + " For now.")
    office.work()
    assert "has changed" in office.click(office.ana, page, "Next").words


def test_a_token_is_shown_once_and_can_be_revoked(office):
    reply = office.command(office.ana, "/sayso token").words
    token = re.search(r"sayso_\w+", reply)[0]
    assert "https://x.test/mcp" in reply
    assert tokens.holder(office.brain.db, token) == office.ana.id
    office.command(office.ana, "/sayso token revoke")
    assert tokens.holder(office.brain.db, token) is None


def test_a_transcript_dropped_in_a_dm_is_the_senders_alone(office):
    row = {
        "type": "user",
        "uuid": "1",
        "sessionId": "s",
        "message": {"role": "user", "content": FACT},
    }
    files = [
        office.slack.add_file("session.jsonl", json.dumps(row).encode() + b"\n"),
        office.slack.add_file("other.json", b"{}"),
    ]
    office.say(office.ana, office.ana.dm, files=files)
    [receipt] = [p.words for p in office.posts(office.ana.dm) if "I read 1 event" in p.words]
    assert "not a transcript" in receipt
    assert FACT in office.command(office.ana, "/recall Marmalade").words
    assert FACT not in office.command(office.ben, "/recall Marmalade").words


def test_a_shared_file_is_read_and_goes_with_its_message(office):
    office.connect(office.general)
    file = office.slack.add_file("hosting.md", FACT.encode())
    message = office.say(office.ben, office.general, "see attached", files=[file])
    assert FACT in office.command(office.ana, "/recall Marmalade").words
    office.ben.delete(message)
    office.work()
    assert stored_passages(office.brain) == []


def test_a_confident_answer_is_not_padded_with_what_is_merely_nearest(office):
    office.command(office.ana, "/remember Expenses need a photographed receipt.")
    office.command(office.ana, f"/remember {FACT}")
    answer = office.command(office.ben, "/recall what is the staging server called?").words
    assert FACT in answer and "Expenses" not in answer
