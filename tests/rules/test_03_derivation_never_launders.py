import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.notes import review, revise, sharing
from policies.access import THE_OPERATOR
from policies.derivation import derive
from policies.errors import NotFoundError, RefusedError
from policies.labels import TEAM, Audience, Intake, Provenance
from policies.notes import Kind, State
from tests import strategies
from tests.scenes import DECISION, LEADS, captured, drawn, fresh, recalled_notes
from tests.support import ADA, BEN, channel, remember


@given(st.lists(strategies.labels, min_size=1, max_size=4), strategies.people)
def test_derived_labels_are_never_more_trusted_or_more_widely_read(inputs, reader):
    if len({labels.audience for labels in inputs} - {TEAM}) > 1:
        with pytest.raises(RefusedError, match="cannot be combined"):
            derive(inputs)
        return
    derived = derive(inputs)
    assert (derived.intake == "external") == any(labels.intake == "external" for labels in inputs)
    assert (derived.provenance == "assertion") == all(i.provenance == "assertion" for i in inputs)
    reads_all = all(strategies.belongs(reader, labels.audience) for labels in inputs)
    assert strategies.belongs(reader, derived.audience) == reads_all


@given(
    st.lists(st.sampled_from(["edit", "reclassify", "merge", "promote"]), min_size=1, max_size=4)
)
def test_an_external_note_stays_external_through_any_chain_of_derivations(make_brain, steps):
    brain = make_brain("none")
    note = captured(brain, DECISION, external=True)[0].note
    for number, step in enumerate(steps):
        words = f"Invoices follow schedule number {number} from now on."
        if step == "edit":
            note = revise.edit(brain, note.slug, ADA, text=words).note
        elif step == "reclassify":
            note = revise.edit(brain, note.slug, ADA, kind=list(Kind)[number + 1]).note
        elif step == "merge":
            note = revise.merge(brain, [remember(brain, words).slug, note.slug], ADA).note
        else:
            note = review.promote(brain, note.slug, ADA).note
        assert (note.labels.intake, note.labels.provenance) == (Intake.EXTERNAL, Provenance.SUMMARY)
        assert "\nintake: external\n" in note.markdown


def test_notes_of_two_private_audiences_cannot_be_merged(brain):
    ours = remember(brain, "Day rates rise in the spring.", ADA, LEADS)
    mine = remember(brain, "Day rates rise in April.", ADA, Audience.person(ADA.id))
    with pytest.raises(RefusedError, match="cannot be combined"):
        revise.merge(brain, [ours.slug, mine.slug], ADA)


def test_graduation_is_reviewed_in_the_channel_and_copies_no_quote(brain):
    private = remember(brain, DECISION, ADA, LEADS, "GLEADS")
    drawn(brain, DECISION, connection=channel("GLEADS", LEADS))
    assert fresh(brain, private).citations

    offered = sharing.graduate(brain, private.slug, ADA).note
    assert (offered.state, offered.labels.audience) == (State.PENDING, LEADS)
    with pytest.raises(NotFoundError):
        review.promote(brain, offered.slug, BEN)
    with pytest.raises(RefusedError, match="own audience"):
        review.promote(brain, offered.slug, THE_OPERATOR)
    review.promote(brain, offered.slug, ADA)

    shared = fresh(brain, offered, BEN.clearance)
    assert (shared.labels.audience, shared.citations, shared.supersedes) == (TEAM, (), ())
    assert "GLEADS" not in shared.markdown
    assert recalled_notes(brain, "invoices", BEN.clearance) == [shared.slug]


def test_undoing_a_graduation_takes_it_from_the_team_again(brain):
    private = remember(brain, DECISION, ADA, LEADS, "GLEADS")
    offered = sharing.graduate(brain, private.slug, ADA).note
    review.promote(brain, offered.slug, ADA)

    review.undo(brain, offered.slug, ADA)

    assert recalled_notes(brain, "invoices", ADA.clearance) == [private.slug]
    with pytest.raises(NotFoundError):
        fresh(brain, offered, BEN.clearance)


def test_an_external_note_does_not_graduate(brain):
    note = drawn(brain, DECISION, connection=channel("GLEADS", LEADS)).note
    review.promote(brain, note.slug, ADA)
    with pytest.raises(RefusedError, match="external note cannot be shared"):
        sharing.graduate(brain, note.slug, ADA)
