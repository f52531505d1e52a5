import io
import zipfile
from datetime import date

import docx
import openpyxl
import pptx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connectors.files import formats, is_supported
from policies.errors import UnreadableError
from policies.evidence import Form
from policies.text import split
from tests.connectors.files.samples import cited, read, saved


def lines(csv):
    return [line for passage in read("a.csv", csv).passages for line in passage.text.split("\n")]


def test_formats_are_known_by_name_in_any_case():
    assert is_supported("Brief.PDF")
    assert not is_supported("logo.psd")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_as_windows_saves_it(encoding):
    source = read("a.txt", "Zoë pays €5.\r\nMonthly.".encode(encoding))
    assert cited(source) == [(None, "Zoë pays €5.\nMonthly.")]


def test_html_is_cited_by_heading():
    source = read("a.html", "<h1>Fees</h1><p>Net 30.</p><h2>Late</h2><p>2% a month.</p>")
    assert [passage.place for passage in source.passages] == ["Fees", "Fees > Late"]


def test_every_piece_of_a_long_table_keeps_its_header():
    rows = "".join(f"<tr><td>Client {n}<td>{n}00" for n in range(300))
    [passage] = read("a.html", f"<table><tr><th>Client<th>Fee{rows}</table>").passages
    assert all(piece.startswith("| Client | Fee |") for piece in split(passage.text, 1200))
    assert passage.text.count("| Client 299 | 29900 |") == 1


@pytest.mark.parametrize(
    "csv",
    [
        'Client,Fee,Due\nFjord,"1,50",01/02/2027',
        "Client;Fee;Due\nFjord;1,50;01/02/2027",
        "Client\tFee\tDue\nFjord\t1,50\t01/02/2027",
        "sep=;\nClient;Fee;Due\nFjord;1,50;01/02/2027",
        "Fees, by client\nExported by;Ana\n\nClient;Fee;Due\n\nFjord;1,50;01/02/2027",
    ],
)
def test_csv_values_keep_their_header_and_their_spelling(csv):
    assert lines(csv)[-1] == "Client: Fjord | Fee: 1,50 | Due: 01/02/2027"


def test_a_row_of_data_is_not_taken_for_a_header():
    assert lines("Fjord,930\nNorthwind,1200") == ["Fjord | 930", "Northwind | 1200"]


def test_a_second_table_has_its_own_header():
    assert lines("Client,2026\nFjord,930\n\nPerson,Hours\nAna,12")[-1] == "Person: Ana | Hours: 12"


def test_rows_are_cited_by_number():
    passages = read("a.csv", "Client,Fee\n" + "Fjord,930\n" * 99).passages
    assert passages[0].place.startswith("rows 1–")
    assert passages[-1].place.endswith("–100")
    assert passages[-1].text.startswith("Client: Fjord")


def test_an_unclosed_quote_does_not_swallow_the_file():
    with pytest.raises(UnreadableError, match="line 3"):
        read("a.csv", 'Client,Fee\n"Fjord,930\nNorthwind,1200')


def test_a_workbook_reads_as_it_is_shown():
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.title = "Budget"
    sheet.append(["Code", "Fee", "Margin", "Start", "Total"])
    sheet.append([42, 0.1 + 0.2, 0.15, date(2027, 3, 18), "=B2*2"])
    for cell, shown in {"A2": "0000", "B2": "[$€-407]#,##0.00", "C2": "0%"}.items():
        sheet[cell].number_format = shown
    workbook.create_sheet("Salaries").sheet_state = "hidden"
    source = read("a.xlsx", saved(workbook))
    [(place, text)] = cited(source)
    assert place == "Budget, rows 1–2"
    assert text.endswith("\nCode: 0042 | Fee: €0.3 | Margin: 15% | Start: 2027-03-18")
    assert source.omitted == {"hidden_sheets": 1, "uncalculated_formulas": 1}


def test_word_is_cited_by_heading_with_its_tables():
    document = docx.Document()
    document.add_heading("Scope", 1)
    document.add_paragraph("Five pages.")
    document.add_heading("Fees", 2)
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Design", "4,850"], strict=True):
        cell.text = text
    scope, fees = read("a.docx", saved(document)).passages
    assert (scope.place, fees.place) == ("Scope", "Scope > Fees")
    assert "| Design | 4,850 |" in fees.text


def test_slides_are_cited_by_number_with_groups_and_notes():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Launch"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "In May"
    slide.notes_slide.notes_text_frame.text = "Not before legal agrees"
    assert cited(read("a.pptx", saved(deck))) == [
        ("slide 2", "Launch\n\nIn May\n\nNotes: Not before legal agrees")
    ]


@pytest.mark.parametrize(
    ("name", "captions"),
    [
        (
            "teams.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ana Ruiz>We launch</v>\n\n"
            "00:02.000 --> 00:03.000\n<v Ana Ruiz>in <i>May</i>.</v>\n\n"
            "01:00:04.000 --> 01:00:05.000\n<v Li>Q&amp;A: fine.</v>",
        ),
        (
            "zoom.srt",
            "1\n00:00:01,000 --> 00:00:02,000\nAna Ruiz: We launch\nin May.\n\n"
            "2\n01:00:04,000 --> 01:00:05,000\nLi: Q&A: fine.",
        ),
    ],
)
def test_a_meeting_keeps_speaker_and_time(name, captions):
    source = read(name, captions)
    assert source.form is Form.MEETING
    assert [(passage.author, passage.place, passage.text) for passage in source.passages] == [
        ("Ana Ruiz", "00:00:01", "We launch in May."),
        ("Li", "01:00:04", "Q&A: fine."),
    ]


def test_a_colon_in_speech_makes_no_speaker_and_a_bad_cue_is_counted():
    cues = "".join(f"00:01.000 --> 00:02.000\n{said}\n\n" for said in ["So.", "Plan: wait.", "Ok."])
    source = read("a.vtt", f"WEBVTT\n\n{cues}00:0x --> 00:04.000\nLost")
    assert [(p.author, p.text) for p in source.passages] == [(None, "So. Plan: wait. Ok.")]
    assert source.omitted == {"unreadable_cues": 1}


def test_an_encrypted_office_file_is_named_as_such():
    with pytest.raises(UnreadableError, match="encrypted"):
        read("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(512))


def test_an_office_file_that_is_a_bomb_is_not_unpacked():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("word/document.xml", bytes(20_000_000))
    with pytest.raises(UnreadableError, match="bomb"):
        read("a.docx", stream.getvalue())


def test_a_picture_named_as_text_is_called_corrupt():
    with pytest.raises(UnreadableError, match="corrupt"):
        read("a.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)))


def test_an_oversized_file_is_refused():
    with pytest.raises(UnreadableError, match="oversized"):
        read("a.pdf", bytes(formats.MAX_FILE_BYTES + 1))


@given(
    st.sampled_from(["pdf", "docx", "xlsx", "pptx", "vtt", "srt", "odt", "rtf", "eml", "msg"]),
    st.binary(),
)
def test_junk_is_called_corrupt_without_being_quoted(suffix, junk):
    with pytest.raises(UnreadableError, match="corrupt") as refusal:
        read(f"a.{suffix}", b"\0\0\0private" + junk)
    assert "private" not in str(refusal.value)


@pytest.mark.parametrize(
    ("declared", "saved_as", "text"),
    [
        ("shift_jis", "shift_jis", "会議は月曜日です"),
        ("windows-1251", "cp1251", "Договор подписан"),
        ("ISO-8859-1", "cp1252", "“Café” costs €5"),
        ("windows-1251", "utf-8", "Договор подписан"),
        ("utf-8", "cp1252", "Café"),
        ("unheard-of", "utf-8", "Café"),
    ],
)
def test_html_is_read_in_the_encoding_that_it_declares(declared, saved_as, text):
    page = f'<meta charset="{declared}"><p>{text}</p>'.encode(saved_as)
    assert cited(read("a.html", page)) == [(None, text)]


@pytest.mark.parametrize(
    ("figure", "text"),
    [
        ("<sup>6</sup>", "^6^"),
        ('<span style="vertical-align: super">6</span>', "^6^"),
        (" <sub>or 930 in all</sub>", " or 930 in all"),
        ("<sub><i>6</i></sub>", "*₆*"),
        ('<span style="vertical-align:sub">6</span>', "₆"),
    ],
)
def test_a_raised_or_lowered_figure_does_not_join_its_number(figure, text):
    assert cited(read("a.html", f"<p>10{figure} visits</p>")) == [(None, f"10{text} visits")]


def test_a_picture_embedded_in_markdown_is_counted_and_not_stored():
    source = read("a.md", f"Logo\n\n[image1]: <data:image/png;base64,{'iVBO' * 900}>")
    assert cited(source) == [(None, "Logo\n\n[image1]: <[binary data]>")]
    assert source.omitted == {"images": 1}


def test_without_a_header_values_keep_their_columns():
    [table] = read("a.csv", "Week,1,2\nAna,,5\nBen,5,\n").passages
    assert table.text == "Week | 1 | 2\nAna |  | 5\nBen | 5"


def test_a_very_long_cell_is_read():
    assert read("a.csv", f'Id,Mail\n1,"{"word " * 50_000}end"').passages[-1].text.endswith("end")


@pytest.mark.parametrize(
    ("shown", "text"),
    [('#,##0.00 "CHF"', "930 CHF"), ('0" kr."', "930 kr"), ("[$USD] 0", "930 USD")],
)
def test_a_named_currency_is_kept(shown, text):
    workbook = openpyxl.Workbook()
    workbook.active.cell(1, 1, 930).number_format = shown
    assert read("a.xlsx", saved(workbook)).passages[0].text == text


def test_a_hidden_slide_is_counted_and_not_read():
    deck = pptx.Presentation()
    for title in ("Our margin", "Launch"):
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    deck.slides[0].element.set("show", "0")
    source = read("a.pptx", saved(deck))
    assert (cited(source), source.omitted) == ([("slide 2", "Launch")], {"hidden_slides": 1})


def test_a_position_code_does_not_hide_the_speaker():
    [cue] = read("a.srt", "1\n00:00:01,000 --> 00:00:03,000\n{\\an8}Ana: Go.").passages
    assert (cue.author, cue.text) == ("Ana", "Go.")


def test_html_strikes_in_markdown_are_marked_outside_code():
    assert cited(read("a.md", "<del>800</del> 950 `<s>x</s>`")) == [
        (None, "~~800~~ 950 `<s>x</s>`")
    ]


def test_every_piece_of_a_long_table_keeps_both_rows_of_its_header():
    header = "<tr><th rowspan=2>Client<th colspan=2>Fee<tr><th>Day<th>Hour"
    [passage] = read("a.html", f"<table>{header}{'<tr><td>Fjord<td>700<td>90' * 200}").passages
    assert all("| Client | Day | Hour |" in piece for piece in split(passage.text, 1200))
