from brain.evidence import connections
from connectors.files import folder_feed
from policies.access import THE_OPERATOR
from policies.labels import TEAM, Audience
from tests.scenes import DECISION
from tests.support import load


def test_a_public_card_comes_down_when_its_folder_is_connected_privately(office, tmp_path):
    (tmp_path / "HR").mkdir()
    (tmp_path / "HR" / "pay.md").write_text(DECISION)
    load(office.brain, folder_feed(tmp_path, TEAM))
    office.work()
    assert any("invoices" in post.words for post in office.posts(office.review))

    private = folder_feed(tmp_path / "HR", Audience.channel(office.leads.id)).connection
    connections.connect(office.brain, private, THE_OPERATOR)
    office.work()

    assert not any("invoices" in post.words for post in office.posts(office.review))
