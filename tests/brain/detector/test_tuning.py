from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from brain.detector import LEAST_FOR_A_PROMPT, Noticed, Tuning
from brain.detector.tuning import Feedback, Response
from policies.notes import Kind

STANDUP = "Standup moves to 9:30 on Mondays"
OTHER = "Kestrel signed the lease"


def bar(*feedback):
    """The least score, in hundredths, that earns a prompt."""
    tuning = Tuning(feedback)
    found = (Noticed(0, 0, STANDUP, (), Kind.MEMORY, "", "", None, n / 100) for n in range(101))
    return next(round(each.score * 100) for each in found if tuning.earns_prompt(each))


def answers(response, count, text=OTHER, *, here=True, days=0):
    return [Feedback(response, text, here, timedelta(days=days))] * count


def test_yeses_and_saves_lower_the_bar_and_noes_and_silence_raise_it():
    order = (Response.SAVED, Response.YES, Response.IGNORED, Response.NO)
    saved, yes, ignored, no = (bar(*answers(response, 3)) for response in order)
    assert saved < yes < bar() < ignored < no


def test_a_team_that_says_no_is_soon_left_alone_and_tried_again_in_time():
    assert bar(*answers(Response.NO, 8)) >= 90
    assert bar(*answers(Response.NO, 8, days=230)) < 65


def test_an_answer_counts_most_in_its_own_channel_and_for_its_own_kind():
    elsewhere, here = (bar(*answers(Response.NO, 2, here=each)) for each in (False, True))
    alike = bar(*answers(Response.NO, 2, "Standup moves to 10 on Fridays"))
    assert bar() < elsewhere < here < alike


responses = st.builds(
    Feedback, st.sampled_from(Response), st.sampled_from([STANDUP, OTHER, ""]), st.booleans()
)


@given(st.lists(responses, max_size=8))
def test_a_no_never_lowers_the_bar_and_nothing_takes_it_under_the_floor(earlier):
    before = bar(*earlier)
    assert bar(*earlier, *answers(Response.NO, 1)) >= before
    assert before >= LEAST_FOR_A_PROMPT * 100
