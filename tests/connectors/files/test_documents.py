from datetime import date

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.connectors.files.samples import cited, odt, read, saved, text_of

TEXT_BOX = (
    '<w:r><w:drawing><wp:inline><a:graphic><a:graphicData uri="{0}"><wps:wsp xmlns:wps="{0}">'
    "<wps:txbx><w:txbxContent><w:p><w:r><w:t>Valid until June.</w:t></w:r></w:p></w:txbxContent>"
    "</wps:txbx></wps:wsp></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
).format("http://schemas.microsoft.com/office/word/2010/wordprocessingShape")


def element(tag, inner, attributes=""):
    return parse_xml(f"<w:{tag} {nsdecls('w', 'wp', 'a')} {attributes}>{inner}</w:{tag}>")


def word(runs):
    document = docx.Document()
    document.element.body.insert(0, element("p", runs))
    return saved(document)


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def fill(table, rows):
    for top, row in enumerate(rows):
        for left, text in enumerate(row):
            if text:
                table.cell(top, left).text = text


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (run("Old. Older.", "<w:dstrike/>"), "~~Old.~~ ~~Older.~~"),
        (run("8", "<w:strike/>") + run("00", "<w:strike/><w:b/>"), "~~800~~"),
        (run("Kept", '<w:strike w:val="0"/>'), "Kept"),
        (run("10") + run("6", '<w:vertAlign w:val="superscript"/>'), "10^6^"),
        (run("101") + run("2", '<w:vertAlign w:val="subscript"/>'), "101₂"),
        (run("2") + "<w:r><w:noBreakHyphen/></w:r>" + run("3 weeks"), "2-3 weeks"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + run("Print"), "[x]Print"),
        (f"<w:del><w:r><w:delText>8</w:delText></w:r></w:del><w:ins>{run('9')}</w:ins>", "9"),
        (run("Offer") + TEXT_BOX, "Offer\n\nValid until June."),
    ],
)
def test_word_reads_as_it_is_shown(runs, text):
    assert text_of("a.docx", word(runs)) == text


def test_text_struck_by_its_style_is_marked():
    document = docx.Document()
    document.styles["Body Text"].font.strike = True
    document.add_paragraph("Hosting is free", "Body Text")
    assert text_of("a.docx", saved(document)) == "~~Hosting is free~~"


def test_hidden_text_is_counted_and_not_read():
    source = read("a.docx", word(run("Fee 900") + run("our cost 400", "<w:vanish/>")))
    assert (cited(source), source.omitted) == ([(None, "Fee 900")], {"hidden_text": 1})


def test_headings_and_clauses_keep_their_numbers_across_other_text():
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{label}"/></w:lvl>'
        for level, (kind, label) in enumerate(
            [("decimal", "%1"), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
        )
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, element("abstractNum", levels, 'w:abstractNumId="90"'))
    numbering.append(element("num", '<w:abstractNumId w:val="90"/>', 'w:numId="90"'))
    clauses = [(0, "Scope"), (0, "Fees"), (1, "Net 30"), (None, "Aside"), (1, "Late"), (2, "2%")]
    for level, text in clauses:
        paragraph = document.add_paragraph(text, "Heading 1" if level == 0 else None)
        if level is not None:
            number = element("numPr", f'<w:ilvl w:val="{level}"/><w:numId w:val="90"/>')
            paragraph._p.get_or_add_pPr().append(number)
    [(place, text)] = cited(read("a.docx", saved(document)))
    assert place == "2 Fees"
    assert text.endswith("2.1 Net 30\n\nAside\n\n2.2 Late\n  (a) 2%")


def test_a_merged_word_cell_names_every_row_that_it_covers():
    document = docx.Document()
    table = document.add_table(3, 2)
    table.cell(1, 0).merge(table.cell(2, 0))
    fill(table, [["Client", "Fee"], ["Fjord", "700"], ["", "820"]])
    assert text_of("a.docx", saved(document)).endswith("| Fjord | 820 |")


def test_comments_and_page_margins_are_read():
    document = docx.Document()
    document.add_comment(document.add_paragraph("Five pages.").runs, "Or six?", author="Ana")
    document.sections[0].footer.paragraphs[0].text = "Prices exclude VAT"
    assert cited(read("a.docx", saved(document))) == [
        (None, "Five pages. [Comment by Ana: Or six?]"),
        ("page header and footer", "Prices exclude VAT"),
    ]


def test_an_opendocument_text_is_read_with_strikes_merges_and_comments():
    style = (
        '<style:style style:name="Old" style:family="text">'
        '<style:text-properties style:text-line-through-style="solid"/></style:style>'
    )
    cell = "<table:table-cell {}><text:p>{}</text:p></table:table-cell>".format
    body = (
        '<text:h text:outline-level="1">Fees</text:h>'
        '<text:p><text:span text:style-name="Old">800</text:span> 950<office:annotation>'
        "<dc:creator>Li</dc:creator><text:p>Net?</text:p></office:annotation></text:p>"
        "<table:table><table:table-row>"
        + cell('table:number-rows-spanned="2"', "Fjord")
        + cell("", "700")
        + "</table:table-row><table:table-row><table:covered-table-cell/>"
        + cell("", "820")
        + "</table:table-row></table:table>"
    )
    [(place, text)] = cited(read("a.odt", odt(body, style)))
    assert place == "Fees"
    assert "~~800~~ 950 [Comment by Li: Net?]" in text
    assert text.endswith("| Fjord | 820 |")


def test_rtf_is_read_in_its_code_page_and_a_deletion_is_not_current():
    rtf = (
        r"{\rtf1\ansi\ansicpg1250{\footer Draft\par}\pard \'a3\'f3d\'9f pays {\strike 700} "
        r"{\deleted 800} 10{\super 3}{\*\annotation Sure?}\par}"
    )
    source = read("a.rtf", rtf)
    assert cited(source) == [(None, "Draft\n\nŁódź pays ~~700~~ ~~800~~ 10^3")]
    assert source.omitted == {"comments": 1}


def test_slides_keep_strikes_numbers_merged_cells_and_charts():
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    line = shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    line.text = "Launch in May"
    line.runs[0].font._element.set("strike", "sngStrike")
    style = line._p.get_or_add_pPr()
    numbered = style.tag.replace("pPr", "buAutoNum")
    style.append(style.makeelement(numbered, type="arabicPeriod", startAt="3"))
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    table = shapes.add_table(3, 2, 0, 0, 9, 9).table
    table.cell(1, 0).merge(table.cell(2, 0))
    fill(table, [["Client", "Fee"], ["Fjord", "700"], ["", "820"]])
    chart = CategoryChartData()
    chart.categories = ["North"]
    chart.add_series("Visits", [41])
    shapes.add_chart(XL_CHART_TYPE.PIE, 0, 20, 9, 9, chart)
    source = read("a.pptx", saved(deck))
    first, second = source.passages
    assert (first.place, first.text) == ("slide 1", "3. ~~Launch in May~~")
    assert "Client: Fjord | Fee: 820" in second.text
    assert "41" in second.text
    assert not source.omitted


def form_field(settings):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{settings}</w:ffData></w:fldChar></w:r>'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (form_field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "[x]"),
        (form_field('<w:checkBox><w:default w:val="0"/></w:checkBox>'), "[ ]"),
        (
            form_field(
                '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Basic"/>'
                '<w:listEntry w:val="Full"/></w:ddList>'
            ),
            "Full",
        ),
        (
            f"<w:r><w:ruby><w:rt>{run('ひよう')}</w:rt>"
            f"<w:rubyBase>{run('費用')}</w:rubyBase></w:ruby></w:r>",
            "費用",
        ),
    ],
)
def test_form_values_and_annotated_words_are_read(runs, text):
    assert text_of("a.docx", word(runs)) == text


def test_a_paragraph_that_looks_like_markdown_opens_no_section():
    document = docx.Document()
    for text in ("# of seats: 4", "```"):
        document.add_paragraph(text)
    document.add_heading("Fees")
    document.add_paragraph("900")
    assert [place for place, _ in cited(read("a.docx", saved(document)))] == [None, "Fees"]


def test_a_deleted_row_is_gone_and_a_table_in_a_cell_stays_in_it():
    document = docx.Document()
    table = document.add_table(3, 2)
    fill(table, [["Item", "Fee"], ["Logo", "900"], ["Site"]])
    table.rows[1]._tr.insert(0, element("trPr", "<w:del/>"))
    fill(table.cell(2, 1).add_table(2, 2), [["Plan", "1"], ["Build", "2"]])
    assert text_of("a.docx", saved(document)).split("\n")[2:] == ["| Site | Plan, 1; Build, 2 |"]


def test_a_footer_keeps_a_phone_number_and_no_page_number():
    document = docx.Document()
    for text in ("- 2 -", "+44 7700 900123"):
        document.sections[0].footer.add_paragraph(text)
    assert text_of("a.docx", saved(document)) == "+44 7700 900123"


def test_hidden_text_is_counted_in_every_kind_of_document():
    document = docx.Document()
    document.styles["Strong"].font.hidden = True
    document.add_paragraph("Fee").add_run("margin", "Strong")
    files = {
        "a.docx": saved(document),
        "a.rtf": rb"{\rtf1 Fee{\fs20\v margin}\par}",
        "a.odt": odt(
            '<text:p>Fee<text:span text:style-name="T">margin</text:span></text:p>',
            '<style:style style:name="T" style:family="text">'
            '<style:text-properties text:display="none"/></style:style>',
        ),
    }
    for name, data in files.items():
        assert (text_of(name, data), read(name, data).omitted) == ("Fee", {"hidden_text": 1})


def test_a_chart_shows_dates_and_percentages():
    deck, figures = pptx.Presentation(), CategoryChartData(number_format="0%")
    figures.categories = [date(2027, 3, 1)]
    figures.add_series("Share", [0.25])
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, figures)
    assert text_of("a.pptx", saved(deck)).endswith("2027-03-01 | 25%")


def test_clauses_have_the_numbers_that_word_shows():
    document = docx.Document()
    lists = document.part.numbering_part.element
    level = (
        '<w:lvl w:ilvl="0"><w:start w:val="9"/><w:numFmt w:val="decimalZero"/>'
        '<w:lvlText w:val="Section 1.%1"/></w:lvl>'
    )
    lists.insert(0, element("abstractNum", level, 'w:abstractNumId="90"'))
    for id in (90, 91):
        lists.append(element("num", '<w:abstractNumId w:val="90"/>', f'w:numId="{id}"'))
    deleted = "<w:rPr><w:del/></w:rPr>"
    for id, mark, runs in [(90, "", run("Fees")), (90, deleted, ""), (91, "", run("Notice"))]:
        settings = f'<w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="{id}"/></w:numPr>{mark}'
        document.element.body.insert(-1, element("p", f"{settings}</w:pPr>{runs}"))
    lines = text_of("a.docx", saved(document)).split("\n")
    assert [*filter(None, lines)] == ["Section 1.09 Fees", "Section 1.10 Notice"]


@pytest.mark.parametrize(
    ("baseline", "text"), [("30000", "10^2^"), ("-25000", "10₂"), ("0", "102")]
)
def test_a_raised_or_lowered_figure_on_a_slide_joins_no_number(baseline, text):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    line = shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    line.text, line.add_run().text = "10", "2"
    line.runs[1].font._element.set("baseline", baseline)
    assert cited(read("a.pptx", saved(deck))) == [("slide 1", text)]
