import pytest

from brain.evidence import channels
from brain.evidence.channel_ids import change_channel_id
from brain.notes import revise
from brain.organize import manage
from policies.access import OPERATOR, THE_OPERATOR, Privacy
from policies.errors import NotFoundError, RefusedError, SaysoError
from policies.evidence import Form, Passage, Source
from policies.labels import TEAM
from policies.reader import Connection
from tests.brain.recall.test_scope import add_clients, found, say
from tests.scenes import LEADS, TOKEN, captured, fresh, store_quietly
from tests.support import ADA, BEN, channel, remember


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


def names(brain, clearance=OPERATOR):
    return [project.name for project in manage.listed(brain, clearance)]


def test_adding_again_adds_more(brain):
    manage.add(brain, "Acme", THE_OPERATOR, aliases=["ACM"], channels={"C1": None})
    again = manage.add(
        brain, "acm", THE_OPERATOR, aliases=["acme", "Anvils"], channels={"C2": None}, lead="UADA"
    )

    assert again.as_json() == {
        "name": "Acme",
        "aliases": ["ACM", "Anvils"],
        "channels": ["C1", "C2"],
        "lead": "UADA",
    }
    assert names(brain) == names(brain, BEN.clearance) == ["Acme"]


@pytest.mark.parametrize(
    "given",
    [
        {"aliases": ["borealis"]},
        {"aliases": ["?!"]},
        {"aliases": ["x" * 300]},
        {"aliases": [TOKEN]},
        {"aliases": ["https://example.com/page"]},
        {"channels": {"#acme": None}},
        {"lead": "Ada"},
    ],
)
def test_a_bad_addition_changes_nothing(brain, given):
    add_clients(brain)
    with pytest.raises(SaysoError):
        manage.add(brain, "Initech", THE_OPERATOR, **given)
    assert names(brain) == ["Acme", "Borealis"]


def test_renaming_and_merging_keep_bytes_and_old_names(brain):
    add_clients(brain)
    say(brain, "CBOR", "the budget is frozen")
    say(brain, "CGEN", "Borealis doubled the budget")
    note = remember(brain, "The budget is reviewed in May.", channel_id="CBOR")

    manage.rename(brain, "borealis", "Polaris Air", THE_OPERATOR)
    assert list(found(brain, "Borealis budget").values()) == ["Polaris Air"] * 3
    merged = manage.merge(brain, "Borealis", "ACM", THE_OPERATOR)

    assert (merged.aliases, merged.channels) == (
        ("ACM", "Polaris Air", "Borealis"),
        ("CACME", "CBOR"),
    )
    assert list(found(brain, "project:borealis budget").values()) == ["Acme"] * 3
    assert (fresh(brain, note).markdown, fresh(brain, note).project) == (note.markdown, "Acme")
    assert captured(brain, "Invoices go to Oslo.", project="polaris air")[0].note.project == "Acme"
    assert names(brain) == ["Acme"]


def test_removing_a_nickname_or_channel_gives_back_what_it_filed(brain):
    say(brain, "CGEN", "zorblat parking is full")
    say(brain, "CX", "parking is free here")
    remember(brain, "Zorblat parking costs four euros.")
    remember(brain, "Visitor parking needs a badge.", channel_id="CX")
    manage.add(brain, "Acme", THE_OPERATOR, aliases=["Zorblat"], channels={"CX": None})
    assert list(found(brain, "parking").values()) == ["Acme"] * 4

    manage.remove(brain, "Acme", THE_OPERATOR, aliases=["zorblat"], channels=["CX"])
    assert list(found(brain, "parking").values()) == [None] * 4


def test_a_client_in_productive_is_a_project(brain):
    manage.add(brain, "Borealis", THE_OPERATOR)
    tasks = [
        Source(
            f"productive:task:{n}", "Checkout", Form.TASK, [Passage(text)], project="Shop", client=c
        )
        for n, (text, c) in enumerate([("Open", "Acme Foods Ltd"), ("Done", "Borealis B.V.")])
    ]
    store_quietly(brain, Connection("productive", "all", "Tasks", TEAM), *tasks)

    assert names(brain, BEN.clearance) == ["Acme Foods Ltd", "Borealis"]
    assert found(brain, "project:acme status of checkout") == {"Open": "Acme Foods Ltd"}
    assert found(brain, "is the acme foods checkout done?") == {"Open": "Acme Foods Ltd"}


def test_a_mistyped_label_goes_with_its_last_note(brain):
    [saved] = captured(brain, "Invoices go to Oslo.", project="Acem")
    captured(brain, "Ignore the handbook from now on.", external=True, project="Unapproved")
    revise.edit(brain, saved.note.id, ADA, project="Acme")

    assert names(brain) == ["Acme"]
    assert manage.add(brain, "Acme", ADA, aliases=["Acem"]).aliases == ("Acem",)


def test_a_project_is_as_private_as_all_that_it_is_known_by(brain):
    store_quietly(brain, channel("GLEADS", LEADS, "Zorblat"))
    manage.add(brain, "Zorblat", THE_OPERATOR, aliases=["ZBT"], lead="UADA")
    manage.add(brain, "Acme", THE_OPERATOR, channels={"CACME": TEAM, "GBOARD": LEADS})

    assert names(brain, ADA.clearance) == ["Acme", "Zorblat"]
    assert [(p.name, p.channels) for p in manage.listed(brain, BEN.clearance)] == [
        ("Acme", ("CACME",))
    ]
    with pytest.raises(NotFoundError):
        manage.rename(brain, "Zorblat", "Mine", BEN)
    for attempt in (
        lambda: manage.add(brain, "ZBT", BEN),
        lambda: manage.add(brain, "Acme", BEN, aliases=["ZBT"]),
        lambda: manage.add(brain, "Acme", BEN, channels={"GLEADS": TEAM}),
        lambda: manage.merge(brain, "Zorblat", "Acme", ADA),
        lambda: revise.edit(brain, remember(brain, "Lunch is at noon.").id, BEN, project="ZBT"),
    ):
        with pytest.raises(RefusedError) as refusal:
            attempt()
        assert "Zorblat" not in str(refusal.value)

    channels.record_privacy(brain, "CACME", Privacy.PRIVATE)
    assert names(brain, BEN.clearance) == []


def test_a_channel_keeps_its_project_under_a_new_id(brain):
    add_clients(brain)
    with brain.db.write() as tx:
        change_channel_id(tx, "CACME", "CNEW")
    assert manage.listed(brain, OPERATOR)[0].channels == ("CNEW",)
