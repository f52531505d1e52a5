import pytest

from connectors.decoding import decode
from policies.errors import UnreadableError
from tests.connectors.files.samples import text_of

GERMAN = "Müller zahlt für die Übersetzung.\nDie Größe bleibt.\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Klient;Kwota\nŁódź;930\nGdańsk;820", "cp1250"),
        ("Договор подписан в понедельник", "cp1251"),
        ("The fee is £930 – that’s agreed.", "cp1252"),
        ("合同已经签署，周一开始", "gbk"),
        ("Le café coûte très cher à Noël", "mac-roman"),
        ("Le tarif est de 95 € de l'heure pour la mise en œuvre.", "iso-8859-15"),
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


@pytest.mark.parametrize(
    "text", ["Договор подписан в понедельник", "合同已经签署，周一开始", "Το συμβόλαιο υπογράφηκε"]
)
@pytest.mark.parametrize("damage", [b"\x92", b"\xd0"])
def test_damaged_utf8_that_cannot_be_mended_is_refused(text, damage):
    with pytest.raises(UnreadableError, match="damaged"):
        decode(text.encode() + damage + b" " + text.encode())


@pytest.mark.parametrize(
    "table",
    [
        "Date;Name;Fee\n2027-03-01;Müller;930 €\n2027-03-02;;1200 €\n",
        "id,amount\n1,€5\n2,José\n",
        "930,€12\n",
        "2027;12,50 €\n" * 5000 + "René;3 €\n",
    ],
    ids=range(4),
)
def test_a_western_table_with_almost_no_words_is_read(table):
    assert text_of("fees.csv", table.encode("cp1252")) == text_of("fees.csv", table.encode())


def test_sound_utf8_is_not_mended():
    assert decode("“AMANHÃ” e “IRMÃ”".encode()) == "“AMANHÃ” e “IRMÃ”"


def test_words_line_break_still_parts_words():
    assert decode(b"Fee 900\v12 days") == "Fee 900\n12 days"


@pytest.mark.parametrize(
    ("text", "charset"),
    [
        ("Ačiū, pasirašyta", "windows-1257"),
        ("Άλφα", "iso-8859-7"),
        ("Київ", "koi8-u"),
        ("契約", "shift_jis"),
    ],
)
def test_a_page_is_read_in_the_rare_encoding_that_it_names(text, charset):
    page = f'<meta charset="{charset}"><p>{text}'
    assert text_of("a.html", page.encode(charset)) == text_of("a.html", page.encode()) == text


@pytest.mark.parametrize("table", ["Item,Price\nA,£930\nB,£1200\n", "1,£5\n2,£6\n3,£7\n"])
@pytest.mark.parametrize("name", ["prices.csv", "prices.txt"])
def test_an_older_encoding_that_cannot_be_told_is_refused_and_never_guessed(name, table):
    with pytest.raises(UnreadableError, match="Save it as UTF-8"):
        text_of(name, table.encode("cp1252"))
