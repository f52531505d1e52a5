"""Never nag."""

import pytest

from brain.cards.feedback import tuning_of
from brain.detector.tuning import Response
from brain.erasure.forget import forget_notes
from brain.evidence import connections
from brain.jobs import kinds
from policies.access import THE_OPERATOR
from tests.bot.office import DECISION

DECISIONS = [
    DECISION,
    "Decision: from now on every design review happens in Figma, not in slides.",
    "We agreed that production deploys always need a second approver.",
    "We decided to use Postgres for all new client projects going forward.",
    "Decision: from now on we never start work without a signed contract.",
]


@pytest.fixture(autouse=True)
def reading(office):
    office.connect(office.general)


def test_a_decision_is_asked_about_in_its_thread_and_only_a_yes_saves_it(office):
    said = office.say(office.ben, office.general, DECISION)
    [prompt] = said.replies
    assert "Want me to remember that" in prompt.words
    assert "*Decision*" not in office.command(office.cy, "/recall invoicing").words
    office.react(office.ben, prompt, "white_check_mark")
    [note] = office.notes()
    assert (note.state, note.labels.intake, note.author) == ("canon", "internal", "Ben Okafor")
    assert "by Ben Okafor" in prompt.words


def test_small_talk_bots_and_old_messages_earn_no_prompt(office):
    office.say(office.ben, office.general, "anyone for lunch?")
    robot = office.slack.add_bot("Deploys")
    robot.join(office.general)
    office.say(robot, office.general, DECISIONS[1])
    office.clock.advance(hours=1)
    office.say(office.ben, office.general, DECISION)
    assert office.posts(office.general) == office.notes() == []


def test_a_no_is_final_through_the_next_sync(office):
    [prompt] = office.say(office.ben, office.general, DECISION).replies
    office.click(office.ben, prompt, "No")
    assert "Ben Okafor said no" in prompt.words
    office.connect(office.general)
    assert office.states() == ["rejected"]


def test_an_ignored_prompt_tidies_itself_away(office):
    office.say(office.ben, office.general, DECISION)
    office.clock.advance(hours=25)
    office.run(kinds.UPKEEP)
    assert (office.posts(office.general), office.states()) == ([], ["expired"])


def test_a_thread_is_asked_once(office):
    parent = office.say(office.ben, office.general, DECISION)
    office.say(office.ana, parent, DECISIONS[1])
    assert len(office.posts(office.general)) == 1


def test_a_person_is_asked_three_times_a_day_and_the_rest_reaches_the_queue(office):
    for decision in DECISIONS:
        office.say(office.ben, office.general, decision)
    assert len(office.posts(office.general)) == 3
    office.connect(office.general)
    assert office.states() == ["unconfirmed"] * 3 + ["pending"] * 2


def test_a_channel_that_keeps_saying_no_is_left_alone(office):
    for decision in DECISIONS[:3]:
        office.click(office.ben, office.say(office.ben, office.general, decision).replies[0], "No")
    assert office.say(office.ana, office.general, DECISIONS[3]).replies == []


@pytest.mark.parametrize(("scope", "others_asked"), [("", True), ("channel", False)])
def test_mute_works_for_me_or_for_the_channel(office, scope, others_asked):
    office.command(office.ben, f"/sayso mute {scope}")
    assert office.say(office.ben, office.general, DECISION).replies == []
    assert bool(office.say(office.ana, office.general, DECISIONS[1]).replies) == others_asked
    office.command(office.ben, f"/sayso unmute {scope}")
    assert office.say(office.ben, office.general, DECISIONS[2]).replies


def test_a_muted_persons_words_make_no_cards(office):
    office.command(office.ben, "/sayso mute")
    office.say(office.ben, office.general, DECISION)
    office.say(office.ben, office.general, "Stripe or Adyen for the checkout?")
    office.say(office.ana, office.general, "Agreed, we're going with Stripe from now on")
    office.clock.advance(hours=1)
    office.say(office.ana, office.general, DECISIONS[1])
    office.connect(office.general)
    assert [note.author for note in office.notes()] == ["Ana Ruiz"] * 2
    assert not any("Adyen" in note.body for note in office.notes())


@pytest.mark.parametrize("by_a_sync", [False, True])
def test_an_answer_to_a_muted_person_is_not_paired_with_an_older_question(office, by_a_sync):
    office.command(office.ben, "/sayso mute")
    if by_a_sync:
        office.command(office.ben, "/sayso mute channel")
    office.say(office.cy, office.general, "Who signs off the Acme contract?")
    office.say(office.ben, office.general, "Who owns the Acorn account now?")
    answer = office.say(office.ana, office.general, "Priya, from now on, we decided that")
    office.connect(office.general)
    assert [note.body for note in office.notes()] == [answer.data["text"]]


def test_what_the_team_knows_in_other_words_is_support_and_earns_no_prompt(office):
    said = "We decided that all Acme invoices go out on the first Monday of the month."
    again = "We agreed that on the first Monday of the month all {} invoices are sent out."
    office.click(office.ana, office.say(office.ana, office.general, said).replies[0], "Yes")
    assert office.say(office.cy, office.general, again.format("Acme")).replies == []
    office.connect(office.general)
    [note] = office.notes()
    assert [cited.author for cited in note.citations] == ["Ana Ruiz", "Cy Tan"]
    assert office.say(office.cy, office.general, again.format("Acorn")).replies


@pytest.mark.parametrize(
    ("weekday", "hour", "zone", "state"),
    [
        (2, 11, "Europe/Paris", "unconfirmed"),
        (2, 23, "Europe/Paris", "pending"),
        (6, 11, "Europe/Paris", "pending"),
        (6, 11, "Asia/Jerusalem", "unconfirmed"),
    ],
)
def test_what_is_said_out_of_hours_waits_in_the_queue(office, weekday, hour, zone, state):
    offset = hour - office.clock().hour
    office.clock.advance(days=-((office.clock().weekday() - weekday) % 7))
    dee = office.slack.add_member("Dee Rao", tz=zone, tz_offset=offset * 3_600)
    dee.join(office.general)
    assert bool(office.say(dee, office.general, DECISION).replies) == (state == "unconfirmed")
    office.connect(office.general)
    assert office.states() == [state]


def feedback_in(office, channel):
    with office.brain.db.read() as tx:
        tuning = tuning_of(tx, connections.find(tx, "slack", channel.id))
    return [(each.response, each.text, each.same_channel) for each in tuning.feedback]


def test_every_yes_no_save_and_silence_is_learned_from(office):
    prompts = [office.say(office.ben, office.general, text).replies[0] for text in DECISIONS[:3]]
    office.click(office.ben, prompts[0], "Yes")
    office.click(office.ben, prompts[1], "No")
    office.react(office.ana, office.say(office.cy, office.general, "did the van come?"), "brain")
    office.command(office.ana, "/remember The van is parked behind the bakery")
    assert [response for response, _, _ in feedback_in(office, office.general)] == [
        Response.YES,
        Response.NO,
        Response.SAVED,
    ]
    office.clock.advance(hours=25)
    office.run(kinds.UPKEEP)
    assert (Response.IGNORED, DECISIONS[2], True) in feedback_in(office, office.general)


def test_a_no_stops_prompts_of_that_kind_until_its_note_is_erased(office):
    standup = "From now on standup is at {} on Mondays."
    [prompt] = office.say(office.ben, office.general, standup.format("9:30")).replies
    office.click(office.ben, prompt, "No")
    assert office.say(office.ana, office.general, standup.format("9:15")).replies == []
    assert office.say(office.ana, office.general, DECISION).replies
    forget_notes(office.brain, [note.slug for note in office.notes()], THE_OPERATOR)
    assert feedback_in(office, office.general) == []
    assert office.say(office.ana, office.general, standup.format("11:45")).replies


def test_a_change_of_mind_replaces_the_lesson(office):
    said = office.say(office.ben, office.general, DECISION)
    office.click(office.ben, said.replies[0], "No")
    office.click(office.ben, said.replies[0], "Undo")
    assert feedback_in(office, office.general) == []
    office.click(office.ben, said.replies[0], "No")
    office.react(office.ana, said, "brain")
    assert feedback_in(office, office.general) == [(Response.SAVED, DECISION, True)]


def test_a_private_channels_words_teach_no_other_channel(office):
    office.connect(office.leads)
    office.click(office.ana, office.say(office.ana, office.leads, DECISION).replies[0], "No")
    assert feedback_in(office, office.leads) == [(Response.NO, DECISION, True)]
    assert feedback_in(office, office.general) == [(Response.NO, "", False)]


def test_where_a_guest_reads_the_prompt_comes_by_dm_and_the_guest_gets_none(office):
    office.connect(office.client)
    office.say(office.gus, office.client, DECISIONS[1])
    office.say(office.ben, office.client, DECISION)
    assert office.posts(office.client) == office.posts(office.gus.dm) == []
    [prompt] = office.posts(office.ben.dm)
    office.click(office.ben, prompt, "Yes")
    assert office.states() == ["canon"]


@pytest.mark.parametrize("how", ["guest joins", "shared", "member becomes a guest"])
def test_an_open_prompt_moves_to_a_dm_when_outsiders_arrive(office, how):
    office.say(office.ben, office.general, DECISION)
    {
        "guest joins": lambda: office.ana.invite(office.general, office.gus),
        "shared": lambda: office.slack.share(office.general),
        "member becomes a guest": office.cy.become_guest,
    }[how]()
    office.work()
    assert office.posts(office.general) == []
    assert "always goes through Xero?" in office.posts(office.ben.dm)[0].words


def test_saving_a_message_answers_its_prompt(office):
    said = office.say(office.ben, office.general, DECISION)
    office.react(office.ana, said, "brain")
    assert "Saved by Ana Ruiz" in said.replies[0].words
    assert office.states().count("canon") == 1
