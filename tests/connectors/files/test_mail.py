from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
from compressed_rtf import compress

from connectors.files import folder_feed
from policies.errors import UnreadableError
from policies.evidence import Speaker
from policies.labels import TEAM
from tests import support
from tests.connectors.files.samples import cited, inner_msg, msg, read

SENT = datetime(2027, 3, 3, 8, tzinfo=UTC)
EARLIER = datetime(2027, 3, 2, 10, 15, tzinfo=UTC)
OFFER = "The shop will cost 9,000 euros and open in June."


def mail(body, sender="Zoë Berg <zoe@fjord.example>", subject="Re: Scope", subtype="plain"):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, subject
    message["Date"] = "Wed, 03 Mar 2027 09:00:00 +0100"
    message.set_content(body, subtype=subtype)
    return message


def turns(data, name="a.eml"):
    return [(p.author, p.at, p.text) for p in read(name, bytes(data)).passages]


@pytest.mark.parametrize(
    "history",
    [
        "On Tue, 2 Mar 2027 at 10:15, Ana Ruiz <ana@studio.example> wrote:\n> {}",
        "On Mar 2, 2027, at 10:15 AM, Ana Ruiz <\nana@studio.example> wrote:\n\n> {}",
        "Am 02.03.2027 um 10:15 schrieb Ana Ruiz <ana@studio.example>:\n> {}",
        "Le mar. 2 mars 2027 à 10:15, Ana Ruiz <ana@studio.example> a écrit :\n> {}",
        "-----Original Message-----\nFrom: Ana Ruiz [mailto:ana@studio.example]\n"
        "Sent: Tuesday, March 2, 2027 10:15 AM\nTo: Zoë\nSubject: Scope\n\n{}",
        "---------- Forwarded message ---------\nFrom: Ana Ruiz <ana@studio.example>\n"
        "Date: Tue, 2 Mar 2027 at 10:15\nSubject: Scope\nTo: <zoe@fjord.example>\n\n{}",
    ],
)
def test_quoted_words_are_their_writers_and_not_the_senders(history):
    assert turns(mail(f"Agreed.\n\n{history.format(OFFER)}")) == [
        ("Zoë Berg", SENT, "Agreed."),
        ("Ana Ruiz", EARLIER, OFFER),
    ]


@pytest.mark.parametrize(
    "history",
    [
        '<div>On Tue, 2 Mar 2027 at 10:15, Ana Ruiz &lt;<a href="mailto:a@s.example">a@s.example'
        "</a>&gt; wrote:<br></div><blockquote><div>{}</div></blockquote>",
        "<hr><div><b>From:</b> Ana Ruiz &lt;a@s.example&gt;<br><b>Sent:</b> 02 March 2027 10:15<br>"
        "<b>To:</b> Zoë<br><b>Subject:</b> Scope</div><div>{}</div>",
    ],
)
def test_html_is_preferred_to_its_plain_copy(history):
    message = mail("In May June.")
    html = f"<p>In <s>May</s> June.</p>{history.format(OFFER)}"
    message.add_alternative(html, subtype="html")
    assert turns(message) == [("Zoë Berg", SENT, "In ~~May~~ June."), ("Ana Ruiz", EARLIER, OFFER)]


def test_answers_between_quotes_stay_the_senders():
    body = "Ana wrote:\n> Li wrote:\n>> Blue?\n> Or red?\nRed.\n> And when?\nIn June."
    assert [(author, text) for author, _, text in turns(mail(body))] == [
        ("Zoë Berg", "Red.\nIn June."),
        ("Ana", "Or red?\n\nAnd when?"),
        ("Li", "Blue?"),
    ]


def test_a_journey_is_no_earlier_mail():
    body = "Your train:\nFrom: Leeds\nTo: York\nDate: 2 March 2027\nSeat 41."
    assert turns(mail(body)) == [("Zoë Berg", SENT, body)]


def test_attachments_are_read_or_counted():
    message = mail("See attached.")
    message.add_attachment("Client,Fee\nFjord,930", subtype="csv", filename="fees.csv")
    message.add_attachment(mail(OFFER, "ana@studio.example", "Offer"))
    for name in ("logo.psd", "torn.docx"):
        message.add_attachment(b"\0\1", "application", "octet-stream", filename=name)
    source = read("a.eml", bytes(message))
    assert cited(source)[1:] == [
        ("fees.csv, rows 1–2", "Client | Fee\nClient: Fjord | Fee: 930"),
        ("mail.eml, Offer", OFFER),
    ]
    assert [passage.author for passage in source.passages][1:] == [None, "ana@studio.example"]
    assert source.omitted == {"binary_attachments": 1, "unreadable_attachments": 1}


@pytest.mark.parametrize(
    ("charset", "saved_as"), [("iso-8859-1", "cp1252"), ("us-ascii", "utf-8"), ("odd", "utf-8")]
)
def test_a_wrong_charset_does_not_garble_a_mail(charset, saved_as):
    text = f"From: Zoë <z@f.example>\nContent-Type: text/plain; charset={charset}\n\nIt’s €5."
    assert turns(text.encode(saved_as)) == [("Zoë", None, "It’s €5.")]


def test_an_encrypted_mail_is_named_as_such():
    with pytest.raises(UnreadableError, match="encrypted"):
        read("a.eml", "From: a@b.example\nContent-Type: application/pkcs7-mime\n\nMIAG")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ({0x1000: "In June.\r\n"}, "In June."),
        ({0x1000: "May June", 0x1013: b"<p><s>May</s> June</p>"}, "~~May~~ June"),
        ({0x1009: compress(rb"{\rtf1 {\strike May} June\par}")}, "~~May~~ June"),
    ],
)
def test_an_outlook_message_is_read_with_its_attachments(body, text):
    sent = int(SENT.timestamp() + 11_644_473_600) * 10**7
    data = msg(
        {0x0037: "Scope", 0x0C1A: "Zoë Berg", 0x0039: sent, **body},
        {0x3707: "offer.txt", 0x3701: OFFER.encode()},
    )
    assert turns(data, "a.msg") == [("Zoë Berg", SENT, text), (None, SENT, OFFER)]


def test_a_folder_holds_each_message_of_a_thread_once_as_mails_come_and_go(make_brain, tmp_path):
    brain, folder = make_brain("none"), tmp_path / "mail"
    folder.mkdir()
    feed = folder_feed(folder, TEAM)

    def holders():
        support.sync(brain, feed.connection, feed.reader)
        stored = support.texts(brain).items()
        return [ref.rpartition("/")[2] for ref, texts in stored if "9,000" in "".join(texts)]

    for name in ("b.eml", "c.eml"):
        (folder / name).write_bytes(bytes(mail(f"Yes, {name}.\n\nAna wrote:\n> {OFFER}")))
    assert holders() == ["b.eml"]
    (folder / "a.eml").write_bytes(bytes(mail(OFFER, "Ana <ana@studio.example>", "Scope")))
    assert holders() == holders() == ["a.eml"]
    (folder / "a.eml").unlink()
    assert holders() == ["b.eml"]


def test_flowed_lines_are_joined():
    text = b"From: a@b.example\nContent-Type: text/plain; format=flowed\n\nIt opens \nin June."
    assert turns(text) == [("a@b.example", None, "It opens in June.")]


@pytest.mark.parametrize(
    "history",
    [
        "On Tuesday, March 2, 2027 at 10:15:07 AM GMT+1, Ana Ruiz <a@s.example> wrote:\n\n{}",
        "Am 02.03.27 um 10:15 schrieb Ana Ruiz:\n> {}",
        "Den tirs. 2. mar. 2027 kl. 10.15 skrev Ana Ruiz <a@s.example>:\n> {}",
        "2027年3月2日(火) 10:15 Ana Ruiz <a@s.example>:\n> {}",
        "2027-03-02 10:15 GMT+01:00 Ana Ruiz <a@s.example>:\n> {}",
        "From: Ana Ruiz\nSent: 02 March 2027 10:15\nTo: Berg, Zoë;\nWei, Li\nSubject: Scope\n\n{}",
        "发件人：Ana Ruiz\n发送时间：2027年3月2日 10:15\n收件人：Zoë\n主题：Scope\n\n{}",
    ],
)
def test_other_programs_and_languages_name_the_writer_too(history):
    assert turns(mail(f"Agreed.\n\n{history.format(OFFER)}")) == [
        ("Zoë Berg", SENT, "Agreed."),
        ("Ana Ruiz", EARLIER, OFFER),
    ]


@pytest.mark.parametrize(
    "history",
    [
        "De: Ana Ruiz\nEnviada em: 2 de março de 2027 10:15\nPara: Zoë\nAssunto: Scope\n\n{}",
        "Od: Ana Ruiz\nWysłano: 2 marca 2027 10:15\nDo: Zoë\nTemat: Scope\n\n{}",
        "wt., 2 mar 2027 o 10:15 Ana Ruiz <a@s.example> napisał(a):\n> {}",
        "Ana Ruiz <a@s.example> escreveu (terça, 2/03/2027 à(s) 10:15):\n> {}",
    ],
)
def test_the_writer_is_known_even_if_the_date_is_not(history):
    read_turns = turns(mail(f"Agreed.\n\n{history.format(OFFER)}"))
    assert [(author, text) for author, _, text in read_turns] == [
        ("Zoë Berg", "Agreed."),
        ("Ana Ruiz", OFFER),
    ]


def test_the_opening_of_a_forwarded_mail_is_not_taken_for_its_header():
    words = "Send invoices to pay@studio.example.\n\nDate: we launch on 4 May."
    header = "From: Ana Ruiz\nDate: 2 March 2027 10:15\nSubject: Scope\nTo: Zoë"
    assert turns(mail(f"FYI\n\n{header}\n\n{words}"))[1] == ("Ana Ruiz", EARLIER, words)


@pytest.mark.parametrize(
    "body",
    ["On 3 March the client wrote in the brief:\nno video.\n\nI disagree.", "Ask if\n> 10 days"],
)
def test_the_senders_own_words_are_no_quote(body):
    assert turns(mail(body)) == [("Zoë Berg", SENT, body)]


def test_neither_a_frame_nor_an_indent_changes_whose_words_they_are():
    html = (
        '<table><tr><td>&nbsp;</td><td><p>Terms:</p><blockquote style="border:none">Net 30.'
        "</blockquote><div>From: Ana Ruiz<br>Sent: 2 March 2027 10:15<br>Subject: Scope</div>"
        f"<p>{OFFER}</p></td></tr></table>"
    )
    assert turns(mail(html, subtype="html")) == [
        ("Zoë Berg", SENT, "Terms:\n\nNet 30."),
        ("Ana Ruiz", EARLIER, OFFER),
    ]


def test_a_flowed_quote_does_not_swallow_the_answer():
    text = b"From: a@b.example\nContent-Type: text/plain; format=flowed\n\n> In \n> May? \nNo."
    assert turns(text) == [("a@b.example", None, "No."), (None, None, "In May?")]


def test_an_empty_page_does_not_hide_the_plain_text():
    message = mail(OFFER)
    message.add_alternative("<html><body></body></html>", subtype="html")
    assert turns(message) == [("Zoë Berg", SENT, OFFER)]


@pytest.mark.parametrize(
    ("charset", "saved_as", "text"), [("gb2312", "gbk", "镕费用"), ("shift_jis", "cp932", "①費用")]
)
def test_a_charset_is_read_with_what_windows_adds_to_it(charset, saved_as, text):
    raw = f"From: a@b.example\nContent-Type: text/plain; charset={charset}\n\n{text}"
    assert turns(raw.encode(saved_as)) == [("a@b.example", None, text)]


def test_a_header_that_was_not_encoded_keeps_its_letters():
    raw = "From: a@b.example\nSubject: Grüße aus Köln\n\nHallo".encode("cp1252")
    assert cited(read("a.eml", raw)) == [("Grüße aus Köln", "Hallo")]


def test_only_a_header_that_is_read_is_limited():
    many = "a@b.example, " * 20_000
    assert turns(f"From: a@b.example\nTo: {many}\n\nHi".encode()) == [("a@b.example", None, "Hi")]
    with pytest.raises(UnreadableError, match="headers"):
        read("a.eml", f"From: {many}\n\nHi")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_outlook_message_that_names_no_encoding_is_not_garbled(encoding):
    data = msg({0x1013: "<p>Café: €900</p>".encode(encoding)}, {0x3704: "A~1.TXT", 0x3701: b"Net"})
    assert [text for *_, text in turns(data, "a.msg")] == ["Café: €900", "Net"]


def test_being_quoted_does_not_make_a_colleague_an_outsider():
    source = read("a.eml", bytes(mail(f"Agreed.\n\nAna wrote:\n> {OFFER}")))
    assert [passage.speaker for passage in source.passages] == [Speaker.UNKNOWN] * 2


def test_quote_marks_that_a_page_has_as_text_still_mark_a_quote():
    quote = "Subject: Scope|From: ben@f.example|Date: Tue, 2 Mar 2027 09:15:00 +0000||Is it 900?"
    page = "No, 930.<br><br>" + "".join(f"&gt; {line}<br>" for line in quote.split("|"))
    found = [(author, text) for author, _, text in turns(mail(page, subtype="html"))]
    assert found == [("Zoë Berg", "No, 930."), ("ben@f.example", "Is it 900?")]


def test_the_word_for_user_is_nobodys_name():
    body = 'Да.\n\n02.03.2027 14:20 пользователь "Ben" <ben@f.example> написал:\n> Сколько?'
    assert turns(mail(body))[1][0] == "Ben"


def test_a_mail_inside_an_outlook_message_is_read_and_a_sealed_one_counted():
    inner = inner_msg({0x0C1A: "Ana", 0x1000: OFFER}, {0x3707: "terms.txt", 0x3701: b"Net"})
    sealed = inner_msg({0x001A: "IPM.Note.SMIME"})
    data = msg({0x0C1A: "Ben", 0x1000: "See this."}, {0x3701: sealed}, {0x3701: inner})
    source = read("a.msg", data)
    found = [(passage.author, passage.text) for passage in source.passages]
    assert found == [("Ben", "See this."), ("Ana", OFFER), (None, "Net")]
    assert source.omitted == {"unreadable_attachments": 1}
