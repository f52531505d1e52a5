from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.evidence import connections
from brain.notes import capture, review, revise
from brain.recall.answers import KEYWORDS_ONLY, recall
from policies.access import NO_CLEARANCE, OPERATOR, THE_OPERATOR, Clearance
from policies.errors import SaysoError
from policies.evidence import Event, Form, Passage, PassageKind, Source, Speaker
from policies.intake import Run
from policies.labels import TEAM, Audience, Intake, Labels, Provenance
from policies.notes import Candidate, Citation
from policies.reader import Connection
from policies.recall.as_json import answer_json
from tests.support import ADA, BEN, MONDAY, channel, day, message, remember, stored_passages, sync

LEADS = Audience.channel("GLEADS")
FOLDER = Connection("folder", "/docs", "docs", TEAM)
CHAT = [
    "Morning all, the coffee machine is fixed.",
    "FAB-792 is the ticket for the lost events.",
    "FAB-793 covers the flaky login test instead.",
    "We pinned sharp to v0.32.6 because the newer one segfaults.",
    "Sharp 0.33.1 is out.",
    "I set maxUploadSize to 25 MB.",
    "Chloé Marchand joins as copywriter.",
    "上海客户的网站必须先完成备案才能上线",
    "明天下午开会讨论预算",
    "Receipts go into Pleo within thirty days.",
    "Dogs are welcome in the studio.",
]


def say(brain, *texts, channel_id="CGEN", audience=TEAM, project=None, **more):
    said = [message(text, at, channel_id=channel_id, **more) for at, text in enumerate(texts)]
    sync(brain, channel(channel_id, audience, project), [day(*said, channel_id=channel_id)])
    brain.search.embed_pending()
    return said


def found(brain, question, clearance=OPERATOR, **options):
    return [hit.text for hit in recall(brain, question, clearance, **options).hits]


def propose(brain, body, quote):
    row = next(row for row in stored_passages(brain) if quote in row.text)
    cited = Citation(row.id, row.ref, quote, Labels(Intake.EXTERNAL, Provenance.EVIDENCE, TEAM))
    run = Run.conclusions("a test", Intake.EXTERNAL)
    outcome = capture.save(brain, run, Candidate("", body, citations=(cited,)))
    return outcome.note or outcome.drop.duplicate_of  # The import may have proposed it already.


@pytest.mark.parametrize("model", [None, "none"])
def test_identifiers_versions_typos_accents_and_chinese_are_findable(make_brain, model):
    brain = make_brain(model)
    say(brain, *CHAT)
    asked = {
        "fab-792": 1,
        "0.32.6": 3,
        "upload size": 5,
        "chloe": 6,
        "网站备案": 7,
        "预算": 8,
        "where do reciepts go?": 9,
    }
    assert {question: CHAT.index(found(brain, question)[0]) for question in asked} == asked


def test_a_paraphrase_is_found_by_its_meaning(brain):
    say(brain, *CHAT)
    answer = recall(brain, "Can I bring my puppy to the office?", OPERATOR)
    assert (answer.hits[0].text, answer.hits[0].why) == (CHAT[-1], "close in meaning")
    assert answer.notice is None


def test_without_a_model_recall_works_on_keywords_and_says_so(make_brain):
    brain = make_brain("none")
    say(brain, *CHAT)
    answer = recall(brain, "coffee machine", OPERATOR)
    assert (answer.hits[0].text, answer.confident, answer.notice) == (CHAT[0], True, KEYWORDS_ONLY)


def test_text_is_found_before_it_is_embedded(brain):
    say(brain, *CHAT)
    sync(brain, channel(), [day(message("The studio alarm company is Vigil.", 99))])
    assert found(brain, "studio alarm company")[0] == "The studio alarm company is Vigil."


def test_when_nothing_fits_it_says_so_and_offers_the_nearest(brain):
    say(brain, *CHAT)
    assert recall(brain, "Why is sharp pinned?", OPERATOR).confident
    for question in ("What is our pension scheme?", "What is FAB-11203 for?"):
        answer = recall(brain, question, OPERATOR)
        assert answer.hits
        assert not answer.confident


def test_a_note_saved_a_moment_ago_is_found_in_other_words(brain):
    note = remember(brain, "Salaries are paid on the 25th.")
    answer = recall(brain, "When is payday?", OPERATOR)
    assert (answer.confident, answer.hits[0].id) == (True, note.slug)
    assert not recall(brain, "Which font do we use?", OPERATOR).confident


def test_people_are_shown_the_relevant_hits_and_no_others(brain):
    say(brain, *CHAT)
    note = remember(brain, "Design reviews are on Tuesdays at 2pm.")
    remember(brain, "Invoices go out on the first of the month.")
    answer = recall(brain, "when are design reviews?", OPERATOR)
    assert [hit.id for hit in answer.worth_showing()] == [note.slug]
    assert [hit["relevant"] for hit in answer_json(answer)["hits"]] == [True] + [False] * 9
    assert answer.hits[-1].why == "only the nearest there is"
    doubtful = recall(brain, "Which font did Fernway choose?", OPERATOR)
    assert doubtful.worth_showing() == ()


def test_why_names_the_words_and_the_speaker_that_matched(make_brain):
    brain = make_brain("none")
    say(brain, "FAB-792 is closed.")
    (hit,) = recall(brain, "Did Ada close FAB-792?", OPERATOR).hits
    assert hit.why == "mentions FAB-792, close; is from Ada"


def test_a_neighbouring_version_is_no_answer(brain):
    say(brain, *CHAT)
    assert recall(brain, "sharp 0.32.6", OPERATOR).confident
    assert not recall(brain, "sharp 0.32.7", OPERATOR).confident


def test_a_reply_is_found_through_its_question_until_that_is_deleted(make_brain):
    brain = make_brain("none")
    asked, _ = say(brain, "How often does the newsletter go out?", "Every other Tuesday, at seven.")
    hits = {hit.text: hit.why for hit in recall(brain, "newsletter", OPERATOR).hits}
    assert hits["Every other Tuesday, at seven."] == "follows a mention of newsletter"
    sync(brain, channel(), [day(deleted={asked.key: brain.db.clock()})])
    assert found(brain, "newsletter") == []


def test_a_thread_takes_context_from_its_parent_even_if_that_comes_later(make_brain):
    brain = make_brain("none")
    parent = message("Which courier do we use?")
    replies = [message(text, at) for at, text in enumerate(["Hm.", "Let me look.", "Parcelo."], 1)]
    sync(brain, channel(), [day(*replies, name=parent.key, opened_by=parent.ref)])
    assert found(brain, "courier") == []
    sync(brain, channel(), [day(parent)])
    assert "Parcelo." in found(brain, "courier")


def test_context_never_crosses_connections(make_brain):
    brain = make_brain("none")
    (parent,) = say(brain, "Which courier do we use?")
    thread = day(message("Parcelo.", channel_id="C2"), channel_id="C2", opened_by=parent.ref)
    sync(brain, channel("C2"), [thread])
    assert found(brain, "courier") == [parent.text]


def test_a_quoted_phrase_must_be_there_as_written(brain):
    say(brain, "The launch plan is ready.", "We plan the launch.", "Launch planning starts.")
    assert found(brain, '"launch plan"') == ["The launch plan is ready."]


def test_a_quoted_phrase_is_found_wherever_it_falls_in_a_long_text(make_brain):
    brain = make_brain("none")
    said = ["".join(letters) for letters in product("bcdfg", repeat=4)][:200]
    say(brain, " ".join(said))
    for start in range(0, 190, 5):
        assert found(brain, f'"{" ".join(said[start : start + 10])}"')


def test_from_me_is_the_asker_and_an_export_is_in_its_service(make_brain):
    brain = make_brain("none")
    say(brain, "budget talk")
    page = Source("notion:1", "Plans", Form.DOCUMENT, [Passage("The budget page")])
    sync(brain, Connection("notion-export", "/a.zip", "a.zip", TEAM), [page])
    assert found(brain, "budget from:me", ADA.clearance) == ["budget talk"]
    assert found(brain, "budget from:me", BEN.clearance) == []
    assert found(brain, "budget in:notion") == ["The budget page"]


def test_filters_narrow_as_in_slack(make_brain):
    brain = make_brain("none")
    general, acme, saved = "budget talk", "budget for the site", "The budget is reviewed in May."
    say(brain, general)
    say(brain, acme, channel_id="CACME", project="Acme Corp", author="Ben King")
    remember(brain, saved)
    asked = {
        "in:#cacme": {acme},
        "in:<#CGEN|general> in:cacme": {general, acme},
        "from:@king": {acme},
        "from:<@UADA> provenance:evidence": {general},
        'project:"acme corp"': {acme},
        "intake:internal": {saved},
        "intake:external": {general, acme},
        "on:2026-03-02": {general, acme},
        "after:2026-03-02": {saved},
        "before:2026-03-02": set(),
    }
    assert {filters: set(found(brain, f"budget {filters}")) for filters in asked} == asked
    assert found(brain, "in:cacme") == [acme]


def test_a_narrow_filter_finds_what_many_better_matches_would_bury(make_brain):
    brain = make_brain("none")
    say(brain, *(f"invoice {number}" for number in range(400)))
    say(brain, "a long message that mentions an invoice in passing", channel_id="C2")
    assert len(found(brain, "invoice in:c2")) == 1


def test_a_relevant_note_leads_with_its_evidence_beneath_it(brain):
    say(brain, *CHAT)
    note = propose(brain, "Receipts must be in Pleo within thirty days.", CHAT[9])
    assert not any(hit.note for hit in recall(brain, "receipts Pleo", OPERATOR).hits), "it waits"
    review.promote(brain, note.id, BEN)
    first, *others = recall(brain, "When do receipts go into Pleo?", OPERATOR).hits
    assert first.id == note.slug
    assert [cited.quote for cited in first.evidence] == [CHAT[9]]
    assert CHAT[9] not in [hit.text for hit in others]
    assert found(brain, "Receipts in:cgen")[0] == note.text
    assert found(brain, "Which ticket is for the lost events?")[0] == CHAT[1]


def test_a_note_leads_much_talk_of_its_subject_but_not_a_better_answer(brain):
    talk = (f"Is the Acme invoice for week {week} due yet?" for week in range(120))
    say(brain, *talk, "The Acme logo must always be teal.")
    note = remember(brain, "Acme invoices fall due after thirty days.")
    brain.search.embed_pending()
    assert found(brain, "When is an Acme invoice due?")[0] == note.text
    assert found(brain, "What colour is the Acme logo?")[0] == "The Acme logo must always be teal."


def test_superseded_and_ended_notes_are_never_current(brain, clock):
    old = remember(brain, "Standup is at 9:00 every weekday.")
    assert found(brain, "standup") == [old.text]
    new = revise.edit(brain, old.id, ADA, text="Standup is at 9:45 every weekday.").note
    today = clock().date()
    freeze = Candidate("", "No standup during the offsite.", ends_on=today)
    capture.save(brain, Run.save(ADA), freeze)
    assert set(found(brain, "standup")) == {new.text, freeze.body}
    clock.advance(days=1)
    assert found(brain, "standup") == [new.text]


def test_machines_do_not_crowd_out_people(brain):
    notices = (f"Deploy {number} to staging failed" for number in range(150))
    say(brain, *notices, channel_id="CCI", speaker=Speaker.MACHINE)
    human = "The staging deploy failed because the disk on the runner filled up overnight."
    say(brain, human)
    assert human in found(brain, "staging deploy failed", limit=3)


def test_a_fact_deep_in_a_tool_output_is_found_first(brain):
    say(brain, *CHAT, "The migration is nearly done, the server needs a restart.")
    log = [f"migration step {number} ok" for number in range(3_000)]
    log[1_700] = "zebra server listening on port 48817"
    output = Passage("\n".join(log), PassageKind.TOOL_OUTPUT, event=Event("tool", 1, "Bash"))
    sync(brain, FOLDER, [Source("transcript:a.jsonl", "A session", Form.TRANSCRIPT, [output])])
    brain.search.embed_pending()
    hit = recall(brain, "Which port is the zebra server listening on?", OPERATOR).hits[0]
    assert "port 48817" in hit.text
    assert (hit.role, hit.kind) == ("tool", PassageKind.TOOL_OUTPUT)


def test_a_question_chooses_among_an_agents_events(brain):
    events = {
        PassageKind.ANALYSIS: "The image cache may be stale, so clearing it could help.",
        PassageKind.MESSAGE: "I will clear the image cache now.",
        PassageKind.TOOL_CALL: "Bash\ncommand: rm -r .cache/image\ndescription: Clear the cache",
    }
    passages = [
        Passage(text, kind, speaker=Speaker.MACHINE, event=Event("assistant", 1))
        for kind, text in events.items()
    ]
    sync(brain, FOLDER, [Source("transcript:a.jsonl", "A session", Form.TRANSCRIPT, passages)])
    brain.search.embed_pending()
    asked = [
        "What did the agent think of the image cache?",
        "What did the agent say about the image cache?",
        "Which command cleared the image cache?",
    ]
    assert [found(brain, question)[0] for question in asked] == list(events.values())


def test_a_section_is_found_by_its_page_and_tells_how_sure_the_scan_was(brain):
    scan = [("Total", 0.99), ("8O0", 0.41)]
    page = [Passage("Total 8O0", place="page 2", scan=scan, at=MONDAY)]
    sync(brain, FOLDER, [Source("file:a.pdf", "Harbour invoice", Form.DOCUMENT, page)])
    (hit,) = recall(brain, "harbour invoice", OPERATOR).hits
    assert hit.where == "Harbour invoice, page 2"
    assert (hit.ocr_confidence, hit.doubtful) == (0.7, ("8O0",))


def test_rule_6_a_question_is_redacted(brain):
    assert "hunter2x9" not in recall(brain, "the password is hunter2x9", OPERATOR).query


def test_rule_7_a_hidden_channel_leaves_no_hint(make_brain):
    without, beside = make_brain(), make_brain()
    for brain in (without, beside):
        say(brain, *CHAT)
    say(beside, "Reciepts for Zorblax", "coffee", channel_id="GLEADS", audience=LEADS)
    for question in ("reciepts", "Does Zorblax fix coffee?", "coffee in:gleads", '"for Zorblax"'):
        assert recall(beside, question, BEN.clearance) == recall(without, question, BEN.clearance)


def test_rule_7_evidence_follows_its_connection_at_once(make_brain):
    brain = make_brain("none")
    say(brain, "salary bands")
    assert found(brain, "salary", BEN.clearance)
    with brain.db.write() as tx:
        connections.follow_channel(brain, tx, "CGEN", Audience.channel("CGEN"))
        stored = connections.find(tx, "slack", "CGEN")
    assert found(brain, "salary", BEN.clearance) == []
    assert found(brain, "salary")
    connections.disconnect(brain, stored.id, THE_OPERATOR)
    assert found(brain, "salary") == []


AUDIENCES = [TEAM, LEADS, Audience.channel("GHR"), Audience.person("UADA")]


@settings(max_examples=10)
@given(
    st.lists(st.sampled_from(AUDIENCES), min_size=1, max_size=4),
    st.lists(st.frozensets(st.sampled_from(AUDIENCES)), min_size=3, max_size=3),
)
def test_rule_7_readers_get_all_that_they_may_read_and_nothing_else(make_brain, audiences, readers):
    brain, audience_of = make_brain("none"), {}
    for at, audience in enumerate(audiences):
        (said,) = say(brain, f"orchid {at}", channel_id=f"C{at}", audience=audience)
        run = Run.save(THE_OPERATOR, audience)
        note = capture.save(brain, run, Candidate("", f"The orchid stands in room {at}0.")).note
        audience_of |= {said.text: audience, note.text: audience}
    for clearance in (NO_CLEARANCE, *map(Clearance, readers)):
        allowed = {text for text, audience in audience_of.items() if clearance.allows(audience)}
        for question in ("orchid", '"orchid"', "after:2020-01-01"):
            assert set(found(brain, question, clearance)) == allowed


def test_query_syntax_and_odd_text_are_only_words(brain):
    say(brain, *CHAT)
    for odd in ("words:* AND (", "slot:[0 TO 9]", "'; --", "\0\ud800", "?", "🙂", "a1" * 4_000):
        assert found(brain, f"{odd} Pleo receipts")
        assert not recall(brain, odd, OPERATOR).confident


@pytest.mark.parametrize(("question", "limit"), [("x" * 10_001, 10), ("x", 0), ("x", 201)])
def test_a_question_past_the_limits_is_refused(brain, question, limit):
    with pytest.raises(SaysoError):
        recall(brain, question, OPERATOR, limit=limit)
