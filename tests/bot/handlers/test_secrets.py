from tests.scenes import every_value


def test_a_receipt_says_that_a_password_was_removed(office):
    reply = office.command(office.ana, "/remember I changed the wifi password to Tul1p-Garden42")
    assert "was removed" in reply.words
    assert "tul1p" not in (reply.words + every_value(office.brain)).lower()
    assert "was removed" not in office.command(office.ana, "/remember Rates rise in spring.").words
