from datetime import timedelta

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

from tests.connectors.files.samples import cited, read, saved, text_of


def sheet_of(*rows, merged=()):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    for area in merged:
        sheet.merge_cells(area)
    return sheet


def last_line(sheet):
    return text_of("a.xlsx", saved(sheet.parent)).split("\n")[-1]


def test_merged_cells_name_their_rows_and_columns_and_a_title_stays_one():
    sheet = sheet_of(
        ["Rate card"],
        ["Client", "2026", None, "2027"],
        [None, "Day", "Hour", "Day", "Hour"],
        ["Fjord", 700, 90, 750, 95],
        [None, 800, 100, 850, 110],
        merged=["A1:E1", "A2:A3", "B2:C2", "D2:E2", "A4:A5"],
    )
    assert text_of("a.xlsx", saved(sheet.parent)).count("Rate card") == 1
    assert last_line(sheet) == (
        "Client: Fjord | 2026 Day: 800 | 2026 Hour: 100 | 2027 Day: 850 | 2027 Hour: 110"
    )


@pytest.mark.parametrize(
    "header",
    [
        "Client,Plan,,Actual,\n,Fee,Days,Fee,Days",
        ",Plan,,Actual,\nClient,Fee,Days,Fee,Days",
        "Client,Plan,Plan,Actual,Actual\nClient,Fee,Days,Fee,Days",
    ],
)
def test_a_header_of_two_rows_gives_both_names(header):
    assert text_of("a.csv", f"{header}\nFjord,900,2,950,3").endswith(
        "Client: Fjord | Plan Fee: 900 | Plan Days: 2 | Actual Fee: 950 | Actual Days: 3"
    )


def test_a_column_without_a_name_does_not_make_a_second_header_row():
    text = text_of("a.csv", "Name,Role,\nAna,Lead,away\nBen,Design,here")
    assert text.endswith("Name: Ana | Role: Lead | away\nName: Ben | Role: Design | here")


@pytest.mark.parametrize(
    "csv",
    [
        "Fjord,Ana\nAlder,Ben",
        "Fjord,2027-03-01\nAlder,2027-04-01",
        "Fjord,ana@fjord.example\nAlder,ben@alder.example",
        "Fjord,930 EUR\nAlder,820 EUR",
        "Fjord,2026\nAlder,2027",
    ],
)
def test_a_first_row_of_data_labels_nothing(csv):
    assert text_of("a.csv", csv) == csv.replace(",", " | ")


def test_a_row_that_may_be_the_header_opens_every_group():
    rows = "".join(f"Tide {'a' * n},Moss {'b' * n}\n" for n in range(1, 40))
    passages = read("a.csv", f"Codename,Mascot\n{rows}").passages
    assert len(passages) > 1
    assert all(passage.text.startswith("Codename | Mascot\nTide") for passage in passages)


def test_struck_cells_and_struck_words_are_marked():
    words = CellRichText(TextBlock(InlineFont(strike=True), "May"), " June")
    sheet = sheet_of(["Client", "Fee", "Start"], ["Fjord", 800, words])
    sheet["B2"].font = Font(strike=True)
    assert last_line(sheet) == "Client: Fjord | Fee: ~~800~~ | Start: ~~May~~ June"


@pytest.mark.parametrize(
    ("shown", "text"), [("[h]:mm", "37:30"), ("[hh]:mm:ss", "37:30:00"), ("[mm]:ss", "2250:00")]
)
def test_elapsed_time_reads_as_it_is_shown(shown, text):
    sheet = sheet_of([timedelta(hours=37.5)])
    sheet["A1"].number_format = shown
    assert last_line(sheet) == text


def test_a_comment_on_a_cell_is_read():
    sheet = sheet_of([930])
    sheet["A1"].comment = Comment("Excludes travel", "Ana")
    remarks = cited(read("a.xlsx", saved(sheet.parent)))[-1]
    assert remarks == ("Sheet, notes", "A1 [Comment: Excludes travel]")


def test_words_under_a_merged_header_are_not_a_second_header_row():
    rows = [["Client", "Team"], ["Fjord", "Ana", "Li"], ["Alder", "Ben", "Jo"]]
    assert last_line(sheet_of(*rows, merged=["B1:C1"])) == "Client: Alder | Team: Ben | Team: Jo"


@pytest.mark.parametrize(
    ("shown", "text"),
    [
        ("_-* #,##0.00\\ _€_-", "930"),
        ('_-* #,##0.00\\ "€"_-;\\-* #,##0.00\\ "€"_-', "€930"),
        ('"R$" #,##0', "R$930"),
        ("#,##0\\ \\C\\H\\F", "930 CHF"),
        ('0 "days"', "930 days"),
        ('$#,##0.0,"k"', "$930"),
    ],
)
def test_a_number_has_the_unit_that_is_shown_and_no_other(shown, text):
    sheet = sheet_of([930])
    sheet["A1"].number_format = shown
    assert last_line(sheet) == text


@pytest.mark.parametrize(
    ("csv", "line"),
    [
        ("Client,2026,2027\nFjord,2000,1950", "Client: Fjord | 2026: 2000 | 2027: 1950"),
        ("Item,Days,Fee\nLogo,1,2\n\nHost,free,free\nSite,3,4", "Item: Site | Days: 3 | Fee: 4"),
        ("Fee\n820\n930,50\n", "Fee: 930,50"),
    ],
)
def test_figures_keep_their_own_header(csv, line):
    assert text_of("a.csv", csv).split("\n")[-1] == line


def test_a_cell_keeps_its_power_and_its_link():
    power = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6"))
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = power, "Deck"
    book.active["A2"].hyperlink = "https://fjord.example/deck?a=1&b=2"
    text = text_of("a.xlsx", saved(book))
    assert text == "10^6^\nDeck\nA2 links to https://fjord.example/deck?a=1&b=2"


def test_a_cell_keeps_a_figure_lowered_and_print_headers_are_counted():
    book = openpyxl.Workbook()
    book.active["A1"] = CellRichText("R&D 101", TextBlock(InlineFont(vertAlign="subscript"), "2&é"))
    book.active.oddHeader.center.text = book.active.oddFooter.left.text = "Draft"
    source = read("a.xlsx", saved(book))
    assert (source.passages[0].text, source.omitted) == ("R&D 101₂&é", {"print_headers": 2})
