from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.briefs.gather import gather_brief
from brain.evidence import connections, snapshots
from brain.llm.client import LanguageModel
from brain.notes import capture, recent, review
from brain.notes.history import note_history
from brain.organize import manage, suggestions
from brain.people.roster import Roster
from brain.questions import asking, colleagues
from brain.recall import llm_answer
from brain.recall.answers import recall
from brain.status import status
from policies.access import THE_OPERATOR, Actor, Person, Privacy, clearance_for
from policies.errors import NotFoundError, RefusedError
from policies.evidence import Form, Passage, PassageKind, Source, Speaker
from policies.intake import Run
from policies.labels import NOBODY, TEAM, Audience
from policies.notes import Candidate, State, Verdict
from policies.questions import OpenQuestion
from policies.reader import Connection
from policies.tasks import status_line
from tests import strategies
from tests.scenes import DECISION, LEADS, captured, drawn, fresh, recalled, store_quietly
from tests.support import (
    ADA,
    BEN,
    GUEST,
    channel,
    day,
    load_sources,
    message,
    remember,
    stored_passages,
    sync,
)


@given(strategies.people, strategies.audiences)
def test_a_private_reply_shows_exactly_what_its_asker_may_read(asker, audience):
    assert clearance_for(asker).allows(audience) == strategies.belongs(asker, audience)


@given(
    st.none() | strategies.people, strategies.conversations, strategies.people, strategies.audiences
)
def test_an_open_reply_shows_nothing_that_anyone_there_may_not_read(asker, place, reader, audience):
    present = {
        Privacy.PUBLIC: True,
        Privacy.PRIVATE: place.id in reader.channels,
        Privacy.DIRECT: reader == asker,
    }[place.privacy] and (reader.member or place.outsiders)
    if present and clearance_for(asker, place).allows(audience):
        assert strategies.belongs(reader, audience)


@pytest.fixture
def secrets_of_every_audience(brain):
    for number, audience in enumerate(strategies.AUDIENCES):
        mark = f"codeword{number}x"
        connection = Connection("slack", f"C{number}", f"#{mark}", audience)
        store_quietly(
            brain,
            connection,
            day(message(f"Budget {mark}", channel_id=f"C{number}"), channel_id=f"C{number}"),
        )
        remember(brain, f"We decided the budget is named {mark}.", THE_OPERATOR, audience)
        drawn(brain, f"The budget owner goes by {mark}.", 1, connection=connection)
    return brain


@pytest.fixture
def projects_of_every_audience(make_brain):
    """Each audience has four: a connection's, a client's, a note's and one that was only added."""
    brain = make_brain("none")
    for number, audience in enumerate(strategies.AUDIENCES):
        mark = f"codeword{number}x"
        task = Source(f"task:{number}", "Budget", Form.TASK, [Passage("Open")], client=f"{mark}c")
        page = Source(f"file:{number}", f"Budget of nick{number}", Form.DOCUMENT, [Passage("Ten")])
        store_quietly(brain, Connection("folder", f"own{number}", "files", audience, f"{mark}a"))
        store_quietly(brain, Connection("folder", f"{number}", "more", audience), task, page)
        capture.save(
            brain,
            Run.save(THE_OPERATOR, audience, None),
            Candidate("", f"The budget is {number} thousand.", project=f"{mark}n"),
        )
        manage.add(brain, f"{mark}d", THE_OPERATOR, audience=audience)
        manage.add(brain, f"{mark}a", THE_OPERATOR, aliases=[f"nick{number}"])
        # The whole team can read a nickname without knowing whose it is.
        said = day(message(f"nick{number} budget", channel_id=f"CP{number}"), name=f"{number}")
        store_quietly(brain, Connection("slack", f"CP{number}", f"#nick{number}", TEAM), said)
    return brain


@given(strategies.people)
def test_a_hidden_project_leaves_no_name_count_or_suggestion(projects_of_every_audience, reader):
    brain, clearance = projects_of_every_audience, clearance_for(reader)
    listed, offered = manage.listed(brain, clearance), suggestions.listed(brain, clearance)
    shown = [listed, offered, recent.changes(brain, clearance), status(brain, clearance)]
    shown += [recall(brain, "budget", clearance, limit=50)]
    readable = [strategies.belongs(reader, audience) for audience in strategies.AUDIENCES]
    for number, may_read in enumerate(readable):
        shown += [recall(brain, f"nick{number} budget", clearance)]
        try:
            shown += [recent.changes(brain, clearance, f"nick{number}")]
        except NotFoundError:
            assert not may_read

    assert len(listed) == 4 * sum(readable)
    for number, may_read in enumerate(readable):
        assert (f"codeword{number}x" in repr(shown)) == may_read
        assert (f"file:{number}" in {each.target for each in offered}) == may_read


@given(strategies.people)
def test_no_use_case_returns_anything_hidden(secrets_of_every_audience, reader):
    brain, clearance = secrets_of_every_audience, clearance_for(reader)
    with brain.db.read() as tx:
        shown = [review.queue(tx, clearance), recent.changes(brain, clearance)]
    shown += [status(brain, clearance), recalled(brain, "budget", clearance)]
    for read, things in (
        (note_history, range(1, 2 * len(strategies.AUDIENCES) + 1)),
        (snapshots.read, [row.id for row in stored_passages(brain)]),
    ):
        for thing in things:
            try:
                shown.append(read(brain, thing, clearance))
            except NotFoundError:
                continue

    for number, audience in enumerate(strategies.AUDIENCES):
        assert (f"codeword{number}x" in repr(shown)) == strategies.belongs(reader, audience)


@given(strategies.people)
def test_a_model_reads_nothing_hidden(secrets_of_every_audience, language_model, reader):
    brain = secrets_of_every_audience
    brain = replace(brain, llm=LanguageModel(brain.db, "openai:gpt-4.1-mini", 1_000))
    language_model.prompts.clear()
    llm_answer.read(brain, recall(brain, "budget", clearance_for(reader)))
    for number, audience in enumerate(strategies.AUDIENCES):
        assert (f"codeword{number}x" in repr(language_model.prompts)) == strategies.belongs(
            reader, audience
        )


@pytest.fixture
def client_of_every_audience(make_brain, clock):
    """Each audience holds one of everything that a brief lists, an expert and an open question."""
    brain = make_brain("none")
    project = manage.add(brain, "Acme", THE_OPERATOR)
    for number, audience in enumerate(strategies.AUDIENCES):
        mark, place = f"codeword{number}x", f"C{number}"
        said = day(
            message(f"Hello {mark}", 1, channel_id=place, author=mark, speaker=Speaker.OUTSIDER),
            message(f"The plotter{number} jams.", 2, channel_id=place, author=f"Expert{number}"),
            channel_id=place,
        )
        late = f"Paint {mark}\n{status_line('open', mark, '2020-01-01')}"
        status = Passage(late, PassageKind.STATUS, "status")
        task = Source(f"task:{number}", mark, Form.TASK, [status])
        store_quietly(brain, channel(place, audience, "Acme"), said, task)
        for rate in (900, 700):
            remember(brain, f"The {mark} rate for Acme is {rate} euros.", THE_OPERATOR, audience)
        asked = OpenQuestion(
            text=f"Who has {mark}?",
            asker_id="UASKER",
            audience=audience,
            created_at=clock(),
            project_id=project.id,
        )
        asking.send(brain, asked, None)
    return brain


@given(strategies.people)
def test_a_brief_holds_and_counts_only_what_its_reader_may_see(client_of_every_audience, reader):
    brain, clearance = client_of_every_audience, clearance_for(reader)
    readable = [strategies.belongs(reader, audience) for audience in strategies.AUDIENCES]
    questions = "which Acme tasks are overdue?", "what changed on Acme in two weeks?"
    shown = [recall(brain, question, clearance, limit=100) for question in questions]
    if reader.member:
        shown.append(gather_brief(brain, clearance, "Acme", Roster(brain.db).person))
        assert f"{sum(readable)} open, {sum(readable)} overdue" in repr(shown[-1])
    else:
        with pytest.raises(NotFoundError):
            gather_brief(brain, clearance, "Acme", Roster(brain.db).person)

    for each in shown:
        assert [f"codeword{n}x" in repr(each) for n in range(len(readable))] == readable


@given(strategies.people)
def test_the_unanswered_list_holds_only_what_its_reader_may_see(client_of_every_audience, reader):
    listed = asking.unanswered(client_of_every_audience, Actor.of(reader))

    readable = {each for each in strategies.AUDIENCES if strategies.belongs(reader, each)}
    assert {question.audience for question in listed} == readable


@given(strategies.people, strategies.people, strategies.conversations, st.integers(0, 7))
def test_whom_to_ask_rests_on_what_the_asker_may_read_and_never_widens_a_question(
    client_of_every_audience, asker, expert, place, number
):
    class Everyone:
        def person(self, person_id):
            return replace(expert, id=person_id)

    brain, actor = client_of_every_audience, Actor.of(asker)
    if not asker.member:
        with pytest.raises(RefusedError):
            asking.draft(brain, "who mends the plotter?", actor, place)
        return
    draft = asking.draft(brain, f"who mends the plotter{number}?", actor, place)

    offered = colleagues.likeliest(brain, draft, actor.clearance, Everyone())

    may_be_asked = expert.member and (
        draft.audience.scope == "person" or strategies.belongs(expert, draft.audience)
    )
    assert bool(offered) == may_be_asked
    for colleague in offered:
        if colleague.person.id.startswith("UEXPERT"):
            assert strategies.belongs(asker, strategies.AUDIENCES[int(colleague.person.id[-1])])
    assert (draft.audience == TEAM) == (place.privacy is Privacy.PUBLIC)


@pytest.mark.parametrize("rate", [900, 700])
def test_a_hidden_note_leaves_no_hint_of_a_duplicate_or_conflict(brain, rate):
    remember(brain, "The day rate for Acme is 900 euros.", ADA, LEADS)

    [outcome] = captured(brain, f"The day rate for Acme is {rate} euros.")

    assert (outcome.note.state, outcome.conflicts_with) == (State.CANON, ())


def test_private_evidence_linked_to_a_team_note_stays_private(brain):
    note = remember(brain, DECISION)
    drawn(brain, DECISION, connection=channel("GLEADS", LEADS))

    assert len(fresh(brain, note, ADA.clearance).citations) == 1
    assert fresh(brain, note, BEN.clearance).citations == ()


def test_a_guest_can_neither_recall_nor_approve(brain):
    note = drawn(brain, DECISION).note
    assert recalled(brain, "invoices", GUEST.clearance) == ()
    with pytest.raises(NotFoundError):
        review.promote(brain, note.slug, GUEST)


def test_only_reviewers_decide_but_anyone_may_undo_their_own_save(make_brain):
    brain = make_brain(reviewers=frozenset({ADA.id}))
    waiting, own = drawn(brain, DECISION).note, remember(brain, "I work Tuesdays from home.", BEN)

    with pytest.raises(RefusedError, match="reviewers"):
        review.promote(brain, waiting.slug, BEN)
    assert review.undo(brain, own.slug, BEN).changed
    assert review.promote(brain, waiting.slug, ADA).changed


def test_evidence_and_notes_follow_a_channel_that_turns_private(brain):
    saved = remember(brain, "The day rate for Acme is 900 euros.", ADA, TEAM, "GLEADS")
    summary = drawn(brain, DECISION, connection=channel("GLEADS")).note
    rival = captured(brain, "The day rate for Acme is 700 euros.")[0].note
    assert rival.verdict is Verdict.HOLD

    with brain.db.write() as tx:
        connections.follow_channel(brain, tx, "GLEADS", LEADS)

    assert [fresh(brain, note).labels.audience for note in (saved, summary)] == [LEADS, LEADS]
    assert recalled(brain, "invoices day rate", BEN.clearance) == ()
    assert "disagrees with another" not in fresh(brain, rival).reason


def test_an_old_export_does_not_make_a_private_channel_public_again(brain):
    store_quietly(brain, channel("GLEADS", LEADS), day(message(DECISION)))
    load_sources(brain, channel("GLEADS", TEAM), day(message(DECISION)))
    assert recalled(brain, "invoices", BEN.clearance) == ()


@pytest.mark.parametrize("text", ["team", " Team ", "channel:c0123", "person: U9", "nobody"])
def test_an_audience_reads_back_as_it_is_written(text):
    assert Audience.parse(str(Audience.parse(text))) == Audience.parse(text)


def test_nobody_means_only_the_operator():
    assert THE_OPERATOR.clearance.allows(NOBODY)
    assert not ADA.clearance.allows(NOBODY)


@pytest.mark.parametrize("scheduled", [False, True])
@pytest.mark.parametrize("order", [(TEAM, LEADS, TEAM), (LEADS, TEAM)])
def test_where_connections_overlap_the_private_one_wins(brain, order, scheduled):
    page = Source("file:/hr/pay.md", "pay.md", Form.DOCUMENT, [Passage("Salaries rise in May.")])
    for audience in order:
        folder = Connection("folder", str(audience), "a folder", audience)
        sync(brain, folder, [page]) if scheduled else load_sources(brain, folder, page)

    assert recalled(brain, "salaries", BEN.clearance) == ()
    assert len(recalled(brain, "salaries", ADA.clearance)) == 1


def test_an_old_export_gives_back_no_access(brain):
    roster = Roster(brain.db)
    roster.update([Person("UBEN", "Ben", member=True)], date(2026, 6, 1))
    roster.update([Person("UBEN", "Ben", True, frozenset({"GLEADS"}))], date(2026, 1, 1))
    assert roster.person("UBEN").channels == frozenset()
