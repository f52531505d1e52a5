"""Each input is cut down from what LibreOffice, Word or WordPad writes."""

import pytest

from tests.connectors.files.samples import cited, odt, read, text_of


def style(name, properties="", parent=""):
    return (
        f'<style:style style:name="{name}" style:family="text" style:parent-style-name="{parent}">'
        f"<style:text-properties {properties}/></style:style>"
    )


def span(name, text):
    return f'<text:span text:style-name="{name}">{text}</text:span>'


def param(name, value):
    return f'<field:param field:name="{name}" field:value="{value}"/>'


def rtf(body):
    return read("a.rtf", r"{\rtf1\ansi " + body + r"\par}")


def test_text_hidden_by_an_inherited_style_is_counted_and_not_read():
    secret = style("Secret", 'text:display="none"')
    body = f"<text:p>Fee 930{span('T1', ' cost 400')}</text:p>"
    shared = f"<office:styles>{secret}</office:styles>"
    source = read("a.odt", odt(body, style("T1", parent="Secret"), shared))
    assert (cited(source), source.omitted) == ([(None, "Fee 930")], {"hidden_text": 1})


def test_a_header_keeps_its_strikes_and_gaps_but_no_deleted_words():
    old = style("M", 'style:text-line-through-style="solid"')
    shared = (
        f"<office:automatic-styles>{old}</office:automatic-styles>"
        "<office:master-styles><style:master-page><style:header>"
        "<text:tracked-changes><text:p>Deleted</text:p></text:tracked-changes>"
        f"<text:p>{span('M', 'Draft')} Offer 7<text:tab/>2027</text:p></style:header>"
        '<style:footer style:display="false"><text:p>Unused</text:p></style:footer>'
        "</style:master-page></office:master-styles>"
    )
    assert text_of("a.odt", odt("", shared=shared)) == "~~Draft~~ Offer 7 2027"


@pytest.mark.parametrize(
    ("inside", "words"),
    [
        (
            "<drawing:rect><text:p>Fee 9</text:p><text:p>30 days</text:p></drawing:rect>",
            "Fee 9 30 days",
        ),
        (
            "<text:ruby><text:ruby-base>東京</text:ruby-base>"
            "<text:ruby-text>とうきょう</text:ruby-text></text:ruby>",
            "東京",
        ),
        (
            '<drawing:control drawing:control="box"/><drawing:control drawing:control="fee"/>',
            "[x] Approved 4400",
        ),
        (
            '<field:fieldmark field:type="vnd.oasis.opendocument.field.FORMCHECKBOX">'
            f"{param('Checkbox_Checked', 'true')}</field:fieldmark>",
            "[x]",
        ),
        (
            f"<field:fieldmark>{param('Dropdown_ListEntry', 'Net 30')}"
            f"{param('Dropdown_ListEntry', 'Net 60')}{param('Dropdown_Selected', 1)}"
            "</field:fieldmark>",
            "Net 60",
        ),
        ("\uf0fe Hosting \uf0a8 Support", "[x] Hosting [ ] Support"),
    ],
)
def test_shapes_and_form_values_are_read_as_they_are_shown(inside, words):
    forms = (
        '<office:forms><form:form><form:text form:id="fee" form:current-value="4400"/>'
        '<form:checkbox form:id="box" form:label="Approved" form:current-state="checked"/>'
        "</form:form></office:forms>"
    )
    assert text_of("a.odt", odt(f"{forms}<text:p>{inside}</text:p>")).split() == words.split()


def test_headings_that_a_list_numbers_open_sections():
    levels = "".join(
        f'<text:list-level-style-number text:level="{n}" style:num-format="1" '
        f'text:display-levels="{n}" style:num-suffix="."/>'
        for n in (1, 2)
    )
    body = (
        '<text:list text:style-name="L"><text:list-item><text:h text:outline-level="1">Fees'
        '</text:h><text:list><text:list-item><text:h text:outline-level="2">Rates</text:h>'
        "</text:list-item></text:list></text:list-item></text:list><text:p>930 a day.</text:p>"
    )
    data = odt(body, f'<text:list-style style:name="L">{levels}</text:list-style>')
    assert [place for place, _ in cited(read("a.odt", data))] == ["1. Fees > 1.1. Rates"]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            r"Fee{\*\atnid Z}{\*\atnauthor Zo\'eb}\chatn {\*\annotation{\*\atndate 1}\pard\plain"
            r"\s16{\chatn }{Too high?}\par {Ask \{Ben\}}}930",
            "Fee [Comment by Zoë: Too high? Ask {Ben}] 930",
        ),
        (
            r"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres25\ffdefres1}}}"
            r"{\fldrslt }} Yes {\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres0"
            r"\ffdefres1}}}{\fldrslt }} No",
            "[x] Yes [ ] No",
        ),
        (
            r"{\field{\*\fldinst { FORMDROPDOWN {\*\formfield{\fftype2\ffres1{\*\ffl Net 30}"
            r"{\*\ffl Net 60}}}}}{\fldrslt {}}}",
            "Net 60",
        ),
        (r"{\mvf\mvauth1 Pay first.} Sign. {\mvt Pay first.}", "~~Pay first.~~ Sign. Pay first."),
        (r"10{\super -6}", "10^-6"),
        (r"101{\sub\fs20 12} is", "101₁₂ is"),
        (r"Fee \sub\nosupersub 930", "Fee 930"),
        (r"Fee \v cost 400 \v0 930", "Fee 930"),
    ],
)
def test_rtf_reads_as_it_is_shown(body, text):
    assert cited(rtf(body)) == [(None, text)]


def test_what_rtf_draws_instead_of_writing_is_counted():
    art = r"{\shp{\*\shpinst{\sp{\sn gtextUNICODE}{\sv Offer}}}}"
    fraction = r"{\field{\*\fldinst { EQ \\f(1,2)}}{\fldrslt }}"
    assert rtf(f"Fee {art}{fraction}").omitted["embedded_objects"] == 2


@pytest.mark.parametrize("position", ["sub 58%", "-33% 58%"])
def test_a_lowered_figure_joins_no_number(position):
    style = (
        '<style:style style:name="T" style:family="text">'
        f'<style:text-properties style:text-position="{position}"/></style:style>'
    )
    body = '<text:p>101<text:span text:style-name="T">2</text:span></text:p>'
    assert text_of("a.odt", odt(body, style)) == "101₂"
