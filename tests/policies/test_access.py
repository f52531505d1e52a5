import pytest

from policies.access import THE_OPERATOR, Actor, Person, may_destroy
from policies.labels import TEAM, Audience


def member(person_id, **more):
    return Actor.of(Person(person_id, person_id, **{"member": True, **more}))


@pytest.mark.parametrize(
    ("actor", "audience", "allowed"),
    [
        (member("UANY"), TEAM, False),
        (member("UAUTHOR"), TEAM, True),
        (member("UREVIEWER"), TEAM, True),
        (member("UANY", admin=True), TEAM, True),
        (member("UANY"), Audience.person("UANY"), True),
        (member("UANY", admin=True), Audience.channel("GLEADS"), False),
        (member("UAUTHOR", admin=True, member=False), TEAM, False),
        (THE_OPERATOR, Audience.channel("GLEADS"), True),
    ],
)
def test_who_may_destroy(actor, audience, allowed):
    assert may_destroy(actor, audience, ["UAUTHOR", None], {"UREVIEWER"}) is allowed


def test_naming_no_reviewers_does_not_let_every_member_destroy():
    assert not may_destroy(member("UANY"), TEAM, ["UAUTHOR"], frozenset())
