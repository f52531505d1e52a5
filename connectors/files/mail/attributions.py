"""The lines that mail programs write above an earlier message, to say who sent it and when."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from policies.language.values import ValueKind, values_in

QUOTE_MARK = re.compile(r" {0,3}\\?> ?")
"""It is escaped where a page has it as text, as Hotmail's pages do."""

_MAX_HEADER_LINES = 60
_LABELS = {
    "sender": "from|von|van|de|da|från|fra|lähettäjä|od|от|kimden|差出人|发件人|寄件者|보낸 사람",
    "date": (
        "sent|date|gesendet|datum|verzonden|envoyé|enviado|enviado el|enviada|enviado em"
        "|enviada em|fecha|data|inviato|skickat|sendt|dato|lähetetty|wysłano|wysłane|odesláno"
        "|отправлено|дата|gönderildi|tarih|送信日時|日付|发送时间|日期|寄件日期|보낸 날짜"
    ),
    "subject": (
        "subject|betreff|onderwerp|objet|sujet|asunto|assunto|oggetto|ämne|emne|aihe|temat"
        "|předmět|тема|konu|件名|主题|主旨|제목"
    ),
    "to": (
        "to|an|aan|à|pour|a|para|till|til|vastaanottaja|do|komu|кому|kime|宛先|收件人|收件者"
        "|받는 사람"
    ),
    "copy": "cc|kopie|copie à|kopia|kopi|kopio|dw|копия|bilgi|抄送|副本|참조",
    "blind copy": "bcc",
    "reply to": "reply-to|antwort an|antwoord aan|répondre à|responder a",
    "importance": "importance|priorität|urgentie|importancia",
    "attachments": "attachments|anlagen|bijlagen|pièces jointes|datos adjuntos",
}
_FIELDS = {label: field for field, labels in _LABELS.items() for label in labels.split("|")}
_LABELLED = re.compile(r"([^:：]{1,20}?) ?[:：] ?(.*)")

_VERB = re.compile(
    r"\b(?:wrote|schrieb|schreef|a écrit|escribió|ha scritto|escreveu|skrev|kirjoitti"
    r"|napisał|napsal|пишет|написал|het volgende geschreven)\b(?:\([aа]\))?"
)
_OPENS_WITH_DATE = re.compile(r"(?:On|Am|Op|Le|El|Il|Em|Den) .*\d")
_TIME = re.compile(r"\d:\d\d")
_THROUGH_DATE = re.compile(
    r".*(?:\d:\d\d(?: ?[APap]\.? ?[Mm]\b\.?| Uhr)?(?: (?:GMT|UTC|CES?T|[BECMP][SD]T)\b)?"
    r"(?: ?[-+]\d[\d:]*)?|\b\d{4}\b|/\d\d\b),?"
)
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w.-]+")
_DATE_SPELLINGS = (
    (re.compile(r"\bmar\.?,? (?=\d\d? [a-z])"), ""),  # Tuesday in French, and not March.
    (re.compile(r"(\d:\d\d):\d\d\b"), r"\1"),
    (re.compile(r"\bklo?\.? (\d\d?)\.(\d\d)\b"), r"\1:\2"),
    (re.compile(r"\b(\d\d\.\d\d\.)(\d\d)\b"), r"\g<1>20\2"),
    (re.compile(r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]"), r" \1-\2-\3 "),
    (re.compile(r"(?<=\d-)(\d)(?=-\d| )"), r"0\1"),
)


@dataclass(frozen=True, slots=True)
class Attribution:
    author: str | None
    at: datetime | None
    end: int
    """The number of the first line after it."""


def attribution_at(lines: list[str], at: int) -> Attribution | None:
    """The attribution that begins at this line, if one does."""
    return _sentence(lines, at) or _header_block(lines, at)


def quote_follows(lines: list[str], at: int) -> bool:
    return bool(QUOTE_MARK.match(next((line for line in lines[at : at + 5] if line.strip()), "")))


def bare(line: str) -> str:
    """A line without the bold type and mail links that HTML gives it."""
    unlinked = re.sub(r"\[([^\[\]]*)\]\(mailto:[^()]*\)", r"\1", line[:600])
    return " ".join(unlinked.replace("*", "").replace("\\", "").split())


def _sentence(lines: list[str], at: int) -> Attribution | None:
    """A line such as "On 2 March, Ana wrote:", which may have been wrapped."""
    first = bare(lines[at])
    is_wrapped = not first.endswith((":", "：")) and (
        _OPENS_WITH_DATE.match(first) or first.endswith("<")
    )
    end = at + (2 if is_wrapped else 1)
    line = _respelled(" ".join(map(bare, lines[at:end])))
    if len(line) > 500 or not line.endswith((":", "：")):
        return None
    has_verb, has_time = _VERB.search(line), _TIME.search(line)
    address = _ADDRESS.search(line)
    if quote_follows(lines, end):
        # In every language, a program names the time and the address.
        is_attribution = has_verb or (has_time and address)
    else:
        # Without quote marks, it must not be the sender's own "On 2 March the client wrote:".
        is_attribution = has_verb and _OPENS_WITH_DATE.match(line) and (has_time or address)
    if not is_attribution:
        return None
    pieces = (_THROUGH_DATE.sub("", part.partition("<")[0]) for part in _VERB.split(line))
    name = next(filter(None, (piece.strip(' ,:"') for piece in pieces)), "")
    return Attribution(_name(name) or (address[0] if address else None), _date(line), end)


def _header_block(lines: list[str], at: int) -> Attribution | None:
    """The From, Sent, To and Subject that Outlook and every forward put above a message."""
    fields: dict[str, str] = {}
    end, previous = at, None
    for number, line in enumerate(lines[at : at + _MAX_HEADER_LINES], at):
        labelled = _LABELLED.fullmatch(bare(line))
        field = labelled and _FIELDS.get(labelled[1].lower())
        if labelled and field and field not in fields:
            fields[field], end, previous = labelled[2], number + 1, field
        elif not fields or field:
            break
        elif not line.strip():
            previous = None
        elif previous not in ("to", "copy"):  # Only a list of recipients goes on in the next line.
            break
    sender, date = fields.get("sender"), fields.get("date")
    if not sender or not date or not ("subject" in fields or "@" in sender):
        return None
    return Attribution(_name(sender), _date(_respelled(date)), end)


def _name(sender: str) -> str | None:
    address = _ADDRESS.search(sender)
    # Gmail in Russian puts "user" before the name.
    name = re.split(r"[<\[(]", sender)[0].removeprefix("пользователь").strip(' ":')
    return name or (address[0] if address else None)


def _respelled(line: str) -> str:
    """The line with its date and time in a form that `values_in` reads."""
    for pattern, usual in _DATE_SPELLINGS:
        line = pattern.sub(usual, line)
    return line


def _date(line: str) -> datetime | None:
    """The day and time that a line names. It seldom gives a time zone, so UTC stands in for it."""
    found = {value.kind: value.key for value in reversed(values_in(line))}
    with suppress(KeyError, ValueError):
        day, time = found[ValueKind.DATE], found.get(ValueKind.TIME, "00:00")
        return datetime.fromisoformat(f"{day}T{time}").replace(tzinfo=UTC)
    return None
