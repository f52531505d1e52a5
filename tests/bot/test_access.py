"""Rule 7 on every Slack surface."""

import json

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from bot import job_kinds
from brain.jobs import kinds
from policies.labels import TEAM, Audience
from sayso.sandbox.server import Fault
from tests.bot.office import DECISION, opened

SECRET = "The Acme margin is thirty percent."
QUESTION = "what is the Acme margin?"


def test_a_guest_can_neither_recall_save_nor_approve(office):
    office.command(office.ana, f"/remember {SECRET}")
    card = office.card()
    lines = ("/recall Acme", "/remember We pay Gus double now", "/sayso pending", "/sayso token")
    replies = [office.command(office.gus, line, office.client) for line in lines]
    office.mention(office.gus, office.client, QUESTION)
    office.say(office.gus, office.gus.dm, QUESTION)
    message = office.say(office.ana, office.client, "The launch is on the ninth of June.")
    office.react(office.gus, message, "brain")
    office.gus.shortcut(message, "remember_this")
    office.work()
    replies.append(office.gus.modal)
    with office.slack.silently():
        office.gus.join(office.review)
    office.react(office.gus, card, "+1")
    office.click(office.gus, card, "Edit")
    replies += [office.gus.modal, office.click(office.gus, card, "Promote")]
    replies += [office.home(office.gus), *office.gus.ephemerals(office.gus.dm)]
    assert all("full members" in reply.words for reply in replies)
    assert "submit" not in office.gus.modal.data
    assert office.posts(office.client) == office.posts(office.gus.dm) == []
    assert office.states() == ["canon", "pending"]


def test_an_outsider_gets_nothing_and_members_are_answered_privately_beside_them(office):
    office.command(office.ana, f"/remember {SECRET}")
    olga = office.slack.add_outsider("Olga Vendor")
    shared = office.slack.add_channel("vendor", office.ana, olga, shared=True)
    for person in (olga, office.ana):
        office.mention(person, shared, QUESTION)
    assert office.posts(shared) == []
    assert SECRET in office.ana.ephemerals(shared)[0].words
    assert SECRET not in olga.ephemerals(shared)[0].words


def test_an_open_answer_leaves_private_things_to_a_private_one(office):
    office.command(office.ana, f"/remember {SECRET}", office.leads)
    for person in (office.ana, office.ben):
        office.mention(person, office.general, QUESTION)
    to_ana, to_ben = office.posts(office.general)
    assert to_ana.words == to_ben.words
    assert SECRET in office.ana.ephemerals(office.general)[0].words
    assert office.ben.ephemerals(office.general) == []


def test_cards_go_only_where_every_reader_may_see_them(office):
    office.propose(SECRET, audience=Audience.channel(office.leads.id))
    office.propose("Ben is learning Welsh.", audience=Audience.person(office.ben.id))
    office.propose("Gus has a secret plan.", audience=Audience.person(office.gus.id))
    assert SECRET in office.posts(office.leads)[1].words
    assert "Welsh" in office.posts(office.ben.dm)[1].words
    assert office.posts(office.review) == office.posts(office.gus.dm) == []


def test_cards_come_down_when_a_guest_joins_and_their_notes_wait_in_the_queue(office):
    office.card(SECRET)
    office.mention(office.ben, office.review, QUESTION)
    office.ana.invite(office.review, office.gus)
    office.work()
    office.propose("Birch renews every January.")
    assert office.posts(office.review) == []
    assert "2 notes waiting" in office.command(office.ana, "/sayso pending").words


def test_cards_come_down_when_sharing_gives_their_channel_a_new_id(office):
    office.propose(SECRET, audience=Audience.channel(office.leads.id))
    office.slack.share(office.leads, new_id="CNEW")
    office.work()
    assert office.posts(office.leads) == []


def test_the_survey_finds_a_guest_whose_arrival_was_missed(office):
    office.card(SECRET)
    with office.slack.silently():
        office.gus.join(office.review)
    office.clock.advance(minutes=10)
    office.run(kinds.RECHECK_ALL)
    office.clock.advance(minutes=1)
    office.work()
    assert office.posts(office.review) == []


def test_a_note_leaves_its_wider_cards_when_its_channel_turns_private(office):
    design = office.slack.add_channel("design", office.ana)
    office.say(office.ana, design, DECISION)
    office.connect(design)
    office.mention(office.ben, office.general, "when is client invoicing?")
    assert DECISION in office.home(office.ben).words
    office.slack.make_private(design)
    office.work()
    left = [office.ben.home, *office.posts(office.review), *office.posts(office.general)]
    assert not any("invoicing" in each.words for each in left)


@pytest.mark.parametrize("with_bot", [True, False])
def test_privacy_is_rechecked_before_a_reply_even_if_no_event_came(office, with_bot):
    design = office.slack.add_channel("design", office.ana, bot=with_bot)
    office.command(office.ana, f"/remember {SECRET}", design)
    with office.slack.silently():
        office.slack.make_private(design)
    office.clock.advance(seconds=60)
    assert SECRET not in office.command(office.ben, f"/recall {QUESTION}").words


def test_deleting_a_channel_hides_none_of_its_notes(office):
    office.command(office.ana, f"/remember {SECRET}", office.client)
    office.slack.delete_channel(office.client)
    office.work()
    assert SECRET in office.command(office.ben, f"/recall {QUESTION}").words


@pytest.mark.parametrize("change", ["leave", "become_guest"])
def test_access_ends_within_a_minute_without_an_event(office, change):
    saved = office.command(office.cy, f"/remember {SECRET}", office.leads)
    with office.slack.silently():
        office.cy.leave(office.leads) if change == "leave" else office.cy.become_guest()
    office.clock.advance(seconds=60)
    assert SECRET not in office.command(office.cy, f"/recall {QUESTION}").words
    office.click(office.cy, saved, "Undo")
    assert office.states() == ["canon"]


def test_an_event_reaches_the_cache_of_a_worker_in_another_process(office):
    office.runner = office.runner_for(office.new_bot())
    office.command(office.cy, f"/remember {SECRET}", office.leads)
    office.cy.leave(office.leads)
    office.work()
    assert SECRET not in office.command(office.cy, f"/recall {QUESTION}").words


def test_someone_outside_a_private_channel_cannot_connect_it_or_learn_of_it(office):
    def answers(verb):
        ids = office.leads.id, "C404"
        return {office.command(office.ben, f"/sayso {verb} <#{id}>").words for id in ids}

    assert len(answers("connect")) == 1
    office.connect(office.leads)
    assert len(answers("disconnect")) == 1
    assert "leads" not in office.command(office.ben, "/sayso status").words


def test_an_outage_takes_down_no_card(office):
    card = office.card()
    office.clock.advance(minutes=2)
    office.slack.fail_next("conversations.members", Fault.BAD_GATEWAY, times=20)
    office.run(kinds.RECHECK_CHANNEL, office.review.id, failing=True)
    assert card in office.posts(office.review)


PEOPLE = ("ana", "ben", "cy", "gus")
PLACES = ("general", "review", "leads", "client")
_person, _place = st.sampled_from(PEOPLE), st.sampled_from(PLACES)
_step = st.tuples(st.sampled_from(["join", "leave", "guest", "private", "share"]), _person, _place)


def _change(office, what, person, place):
    if what == "join":
        person.join(place)
    elif what == "leave" and person.id in place.members:
        person.leave(place)
    elif what == "guest":
        person.become_guest()
    elif what == "private":
        office.slack.make_private(place)
    elif what == "share":
        office.slack.share(place)
    office.work()


def _may_read(office, person, note):
    """Worked out from Slack's state alone."""
    if person.role != "member":
        return False
    if note.labels.audience.scope == "person":
        return note.labels.audience.id == person.id
    homes = note.channels or [note.labels.audience.id] * (note.labels.audience != TEAM)
    return all(person.can_read(office.slack.channel(home)) for home in homes)


def _fill(office, saves):
    """Notes with every kind of audience, each named by its second word, shown on every surface."""
    office.clock.advance(hours=(12 - office.clock().hour) % 24)  # The digest is then due.
    audiences = {
        "okapi": TEAM,
        "lemur": Audience.channel(office.leads.id),
        "tapir": Audience.person(office.ben.id),
    }
    for word, audience in audiences.items():
        office.propose(f"zebra {word} is on the list", audience=audience, project=word)
    for number, (name, where) in enumerate(saves):
        person = getattr(office, name)
        place = person.dm if where == "dm" else getattr(office, where)
        if person.id in place.members:
            office.say(
                person, place, f"<@{office.slack.bot.id}> remember zebra code{number}x holds"
            )
    for person in office.slack.people:
        person.open_home()
    for place in PLACES:
        office.ana.mention(getattr(office, place), "zebra")
    office.run(job_kinds.DIGEST)


def _seen_by(office, person):
    """All that Sayso has left in someone's sight, and all it tells them now."""
    person.dm.ephemerals.clear()  # They were right when sent, and Slack does not keep them.
    for line in ("/recall zebra", "/sayso pending", "/sayso changes", "/sayso forget zebra"):
        person.command(person.dm, line)
    office.work()
    places = filter(person.can_read, office.slack.workspace.channels.values())
    posts = [post for place in places for post in office.posts(place)]
    return json.dumps([each.data for each in (person.home, *person.ephemerals(person.dm), *posts)])


@settings(max_examples=8, phases=[Phase.generate])
@given(
    saves=st.lists(st.tuples(_person, st.sampled_from([*PLACES, "dm"])), min_size=2, max_size=3),
    steps=st.lists(_step, min_size=1, max_size=3),
)
def test_everyone_sees_exactly_what_they_may_read(make_brain, clock, saves, steps):
    with opened(make_brain("none"), clock) as office:
        _fill(office, saves)
        for what, name, where in steps:
            _change(office, what, getattr(office, name), getattr(office, where))
        for person in office.slack.people:
            seen = _seen_by(office, person)
            for note in office.notes():
                assert (note.body.split()[1] in seen) == _may_read(office, person, note)
