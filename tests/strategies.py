"""Random labels, people and places for the property tests."""

from hypothesis import strategies as st

from policies.access import Conversation, Person, Privacy
from policies.labels import NOBODY, TEAM, Audience, Intake, Labels, Provenance

CHANNELS = ("GA", "GB", "GC")
PEOPLE = ("UA", "UB", "UC")
AUDIENCES = (TEAM, NOBODY, *map(Audience.channel, CHANNELS), *map(Audience.person, PEOPLE))

audiences = st.sampled_from(AUDIENCES)
labels = st.builds(Labels, st.sampled_from(Intake), st.sampled_from(Provenance), audiences)
people = st.builds(
    Person,
    st.sampled_from(PEOPLE),
    st.just("Someone"),
    st.booleans(),
    st.frozensets(st.sampled_from(CHANNELS)),
)
conversations = st.builds(
    Conversation, st.sampled_from(CHANNELS), st.just("#x"), st.sampled_from(Privacy), st.booleans()
)


def belongs(person, audience):
    """Who is in an audience, said apart from the code under test."""
    return person.member and (
        audience.scope == "team"
        or (audience.scope == "channel" and audience.id in person.channels)
        or (audience.scope == "person" and audience.id == person.id)
    )
