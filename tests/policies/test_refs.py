import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from policies.connectors import FOLDER, SLACK, connector_of
from policies.refs import Ref

IDS = st.text().filter(lambda text: ":" not in text)


@seed(1)
@given(IDS, st.lists(IDS, min_size=1, max_size=4))
def test_a_ref_reads_back_as_it_was_built(service, parts):
    ref = Ref.parse(str(Ref.of(service, *parts)))
    assert (ref.service, ref.parts) == (service, tuple(parts))


def test_the_stored_forms_do_not_change():
    assert SLACK.ref("C1", "17.0001") == "slack:C1:17.0001"
    assert SLACK.ref("C1", "") == "slack:C1:"
    assert FOLDER.ref("/notes/10:30.md") == "file:/notes/10:30.md"


def test_a_files_path_keeps_its_colons():
    assert Ref.parse("file:/notes/10:30.md").path == "/notes/10:30.md"


@pytest.mark.parametrize("ref", [None, "", "a meeting", "https://example.com", "slacker:C1:1"])
def test_a_ref_from_elsewhere_has_no_connector(ref):
    assert connector_of(ref) is None
