from brain.notes import handover, review
from brain.organize import manage
from policies.access import THE_OPERATOR, Person
from policies.actions import Action
from policies.notes import State
from tests.scenes import LEADS
from tests.support import ADA, BEN, all_notes, remember


def test_a_lead_takes_over_what_they_may_read_and_can_still_undo_its_last_step(make_brain):
    brain = make_brain("none")
    manage.add(brain, "Acme", THE_OPERATOR, lead=BEN.id)
    note = remember(brain, "Acme pays within thirty days.", ADA)
    remember(brain, "Acme gets a discount of ten percent.", ADA, LEADS)

    for _ in range(2):
        handover.hand_over(brain, [ADA.id], lambda each: Person(each, "Ben", True))

    passed, kept = all_notes(brain)
    assert (passed.owner_id, kept.owner_id) == (BEN.id, ADA.id)
    assert sorted(handover.owners(brain)) == sorted([ADA.id, BEN.id])
    assert [line.action for line in passed.log] == [Action.SAVE, Action.HAND_OVER]
    assert review.undo(brain, note.id, BEN).note.state is State.WITHDRAWN
