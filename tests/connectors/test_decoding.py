import pytest

from connectors.decoding import decode

GERMAN = "Müller zahlt für die Übersetzung.\nDie Größe bleibt.\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Klient;Kwota\nŁódź;930\nGdańsk;820", "cp1250"),
        ("Договор подписан в понедельник", "cp1251"),
        ("The fee is £930 – that’s agreed.", "cp1252"),
        ("合同已经签署，周一开始", "gbk"),
        ("Le café coûte très cher à Noël", "mac-roman"),
        (GERMAN, "utf-16-le"),
        ("word " * 50_000 + GERMAN, "utf-8"),
    ],
    ids=lambda value: value[:12],
)
def test_text_is_read_in_the_encoding_that_it_was_saved_in(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("damage", [b"It\x92s agreed.", b"Caf\xc3 noir"])
def test_one_bad_byte_does_not_garble_the_rest(damage):
    assert decode(GERMAN.encode() + damage).startswith(GERMAN)
