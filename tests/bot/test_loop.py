"""The whole loop, over both transports."""

import httpx
import pytest

from tests.bot.office import DECISION, opened


@pytest.mark.parametrize("transport", ["http", "socket"])
def test_history_is_held_then_promoted_by_a_reaction_then_recalled(brain, clock, transport):
    with opened(brain, clock, transport) as office:
        office.say(office.ben, office.general, DECISION)
        assert "Connected" in office.connect(office.general).words
        opening, card = office.posts(office.review)
        assert "1 note to review" in opening.words
        assert card.parent_ts == opening.ts
        for part in (DECISION, "⇢ external", "Curator says *hold*", "Ben Okafor"):
            assert part in card.words
        assert "*Evidence*" in office.command(office.cy, "/recall client invoicing").words

        office.react(office.ana, card, "+1::skin-tone-4")

        assert "Promoted by Ana Ruiz" in card.words
        answer = office.command(office.cy, "/recall client invoicing").words
        assert "drawn by Sayso, approved by Ana Ruiz" in answer
        assert "⇢ external" in answer
        assert office.posts(office.general) == []


def test_an_unsigned_request_is_refused(office):
    url = office.slack.courier.request_url
    form = {"command": "/remember", "text": "We pay everyone double", "user_id": office.ana.id}
    assert httpx.post(url, data=form, trust_env=False).status_code == 401
