import pypdfium2 as pdfium
import pytest

from tests.connectors.files.samples import pdf, saved, text_of

# Courier at 10 points is 6 points wide, so "800" runs from 50 to 68.
FEE = "BT /F 10 Tf 20 100 Td (Fee: 800 950) Tj ET "


@pytest.mark.parametrize(
    "page",
    [
        pdf(FEE + "50 102.5 18 0.5 re f"),
        pdf(FEE + "0.5 w 50 103 m 68 103 l S"),
        pdf(FEE, "/Subtype/StrikeOut/Rect[50 98 68 108]/QuadPoints[50 108 68 108 50 98 68 98]"),
    ],
)
def test_struck_words_are_marked(page):
    assert text_of("a.pdf", page) == "Fee: ~~800~~ 950"


@pytest.mark.parametrize("line", ["50 98.5 18 0.5 re f", "0 102.5 400 0.5 re f"])
def test_an_underline_or_a_rule_strikes_nothing(line):
    assert text_of("a.pdf", pdf(FEE + line)) == "Fee: 800 950"


def test_form_values_are_read_with_the_words_beside_them():
    page = pdf(
        "BT /F 10 Tf 20 150 Td (Budget:) Tj 20 -50 Td (Rush job) Tj 0 -30 Td (Print) Tj ET",
        "/Subtype/Widget/FT/Tx/T(f1)/V(7200)/Rect[70 145 170 162]",
        "/Subtype/Widget/FT/Ch/T(Size)/V(A2)/Rect[70 20 170 36]",
        "/Subtype/Widget/FT/Tx/T(pin)/Ff 8192/V(4711)/Rect[270 20 370 36]",
        "/Subtype/Widget/FT/Btn/T(b1)/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>/Rect[20 98 32 110]",
        "/Subtype/Widget/FT/Btn/T(b2)/V/Off/AS/Off/AP<</N<</Yes 4 0 R>>>>/Rect[20 68 32 80]",
    )
    assert text_of("a.pdf", page).endswith("Budget: 7200\nSize: A2\n[x] Rush job\n[ ] Print")


def test_a_comment_is_read_with_its_author():
    page = pdf(FEE, "/Subtype/Text/T(Ana)/Contents(Net of VAT)/Rect[0 0 9 9]")
    assert text_of("a.pdf", page) == "Fee: 800 950\n\n[Comment by Ana: Net of VAT]"


def test_a_strike_is_found_on_a_page_that_was_placed_on_another():
    original, merged = (
        pdfium.PdfDocument(pdf(FEE + "50 102.5 18 0.5 re f")),
        pdfium.PdfDocument.new(),
    )
    placed = original.page_as_xobject(0, merged).as_pageobject()
    placed.transform(pdfium.PdfMatrix().scale(1.5, 1.5).translate(30, 40))
    page = merged.new_page(800, 400)
    page.insert_obj(placed)
    page.gen_content()
    assert text_of("a.pdf", saved(merged)) == "Fee: ~~800~~ 950"


def test_a_raised_figure_does_not_join_the_number_before_it():
    page = "BT /F 12 Tf 20 100 Td (Fee 930) Tj /F 7 Tf 5 Ts (12) Tj /F 12 Tf 0 Ts ( for 20) Tj ET"
    assert text_of("a.pdf", pdf(page)).split() == ["Fee", "930^12", "for", "20"]


@pytest.mark.parametrize(("rise", "text"), [(-3, "101₁₂"), (0, "10112")])
def test_a_small_figure_is_set_apart_only_if_it_is_lowered(rise, text):
    page = f"BT /F 12 Tf 20 100 Td (101) Tj /F 7 Tf {rise} Ts (12) Tj ET"
    assert text_of("a.pdf", pdf(page)) == text
