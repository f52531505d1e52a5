from connectors.slack.content import content_of


def test_rich_text_keeps_its_strikes_and_numbers():
    words = [{"type": "text", "text": "800", "style": {"strike": True}}]
    item = {"type": "rich_text_section", "elements": [*words, {"type": "text", "text": " 950"}]}
    listed = {"type": "rich_text_list", "style": "ordered", "offset": 2, "elements": [item]}
    assert (
        content_of({"blocks": [{"type": "rich_text", "elements": [listed]}]}).words
        == "3. ~800~ 950"
    )
