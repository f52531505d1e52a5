"""A mail's own words apart from the history that it quotes, each with whoever wrote it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from connectors.files.mail.messages import Mail
from policies.evidence import Passage, PassageKind, Speaker
from policies.language.values import ValueKind, values_in
from policies.text import DISTINCTIVE_CHARACTERS

MAX_DEPTH = 100

_QUOTED = re.compile(r" {0,3}> ?")
_WROTE = re.compile(
    r"(?:On|Am|Op|Le|El|Il|Em|Den) (?=.*\d).{6,300}"
    r"(?:wrote|schrieb|schreef|a écrit|escribió|ha scritto|escreveu|skrev)\b.{0,200}:"
)
_SHORT_WROTE = re.compile(r".{1,200} (?:wrote|schrieb|schreef|a écrit|escribió)\b.{0,60}:")
_VERB = re.compile(
    r"\b(?:wrote|schrieb|schreef|a écrit|escribió|ha scritto|escreveu|skrev)\b"
    r"|het volgende geschreven"
)
_THROUGH_DATE = re.compile(r".*(?:\d:\d\d(?:\s?[AP]M| Uhr)?(?: [-+]\d{4})?|\b\d{4}\b|/\d\d\b),?")
_TUESDAY = re.compile(r"\bmar\.?,? (?=\d\d? [a-z])")
"""As French and Spanish shorten it, which would read as March."""
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w.-]+")
_FIELD = re.compile(
    r"(?:(?P<sender>From|Von|Van|De|Da|Från|Fra)"
    r"|(?P<date>Sent|Date|Gesendet|Datum|Verzonden|Envoyé|Enviado(?: el)?|Fecha|Inviato|Skickat)"
    r"|(?P<subject>Subject|Betreff|Onderwerp|Objet|Asunto|Oggetto|Ämne|Emne)"
    r"|To|Cc|Bcc|Reply-To|Importance|An|Aan|À|A|Para|Till|Til)"
    r"\s?:\s*(?P<value>.*)",
    re.IGNORECASE,
)
_DIVIDER = re.compile(r"[-_]{3,}(?:[\w ]{5,40}[-_]{3,})?|Begin forwarded message:")
_REPLY_PREFIXES = re.compile(r"^(?:(?:re|aw|antw|sv|fwd?|wg|tr|rv)\s?:\s*)+", re.IGNORECASE)
_LINKS = re.compile(r"(?:https?://|mailto:|cid:)[^\s)>]+")


@dataclass(slots=True)
class _Turn:
    author: str | None
    at: datetime | None
    lines: list[str] = field(default_factory=list)


def turns_of(mail: Mail) -> list[Passage]:
    """What the sender wrote, and then each message quoted or forwarded, once."""
    own = _Turn(mail.sender, mail.sent)
    turns = [own]
    _sort(mail.body.split("\n"), own, turns, 0)
    text = _text(own) or (mail.subject if len(turns) == 1 else "")
    place = mail.subject or None
    passages = [Passage(text, PassageKind.MESSAGE, place=place, author=own.author, at=own.at)]
    seen = set()
    for turn in turns[1:]:
        text = _text(turn)
        if text and (turn.author, text) not in seen:
            seen.add((turn.author, text))
            passages.append(
                Passage(
                    text,
                    PassageKind.MESSAGE,
                    place=f"quoted in {place or 'a mail'}",
                    author=turn.author,
                    speaker=Speaker.OUTSIDER,
                    at=turn.at,
                )
            )
    return passages


def repeated_quotes(mails: Mapping[str, list[Passage]]) -> dict[str, list[int]]:
    """For each mail, given as its turns, those that another mail of its thread already holds.

    The original is preferred to any quote of it, and an earlier quote to a later one.
    """
    held: dict[str, list[str]] = defaultdict(list)
    for own, *_ in mails.values():
        held[_thread(own)].append(_letters(own.text))
    repeated: dict[str, list[int]] = {name: [] for name in mails}
    undated = datetime.max.replace(tzinfo=UTC)
    for name, (own, *quotes) in sorted(mails.items(), key=lambda mail: mail[1][0].at or undated):
        texts = held[_thread(own)]
        for index, quote in enumerate(quotes, 1):
            words = _letters(quote.text)
            is_long = len(words) >= DISTINCTIVE_CHARACTERS
            if any(words in text for text in texts) if is_long else words in texts:
                repeated[name].append(index)
            else:
                texts.append(words)
    return repeated


def _sort(lines: list[str], turn: _Turn, turns: list[_Turn], depth: int) -> None:
    """Give each line to `turn`, or to a turn that it quotes, which is added to `turns`."""
    quoted: _Turn | None = None
    at = 0
    while at < len(lines):
        if _QUOTED.match(lines[at]) and depth < MAX_DEPTH:
            end = next(
                (n for n in range(at, len(lines)) if not _QUOTED.match(lines[n])), len(lines)
            )
            if quoted is None:
                turns.append(quoted := _Turn(None, None))
            inner = [_QUOTED.sub("", line, count=1) for line in lines[at:end]]
            _sort([*inner, ""], quoted, turns, depth + 1)
            at = end
        elif found := _attribution(lines, at) or _header_block(lines, at):
            at, announced = found
            turns.append(announced)
            # Without quote marks, all that follows is the earlier message.
            turn, quoted = (turn, announced) if _quote_follows(lines, at) else (announced, None)
        else:
            turn.lines.append(lines[at])
            at += 1


def _quote_follows(lines: list[str], at: int) -> bool:
    return bool(_QUOTED.match(next((line for line in lines[at : at + 5] if line.strip()), "")))


def _attribution(lines: list[str], at: int) -> tuple[int, _Turn] | None:
    """A line such as "On 2 March, Ana wrote:", which may have been wrapped, and where it ends."""
    for end in (at + 1, at + 2):
        line = " ".join(map(_bare, lines[at:end]))
        is_short = end == at + 1 and _SHORT_WROTE.fullmatch(line) and _quote_follows(lines, end)
        if len(line) < 500 and (is_short or _WROTE.fullmatch(line)):
            pieces = (_THROUGH_DATE.sub("", part.partition("<")[0]) for part in _VERB.split(line))
            name = next(filter(None, (piece.strip(' ,:"') for piece in pieces)), "")
            return end, _Turn(_name(name) or _name(line[line.find("<") :]), _date(line))
    return None


def _header_block(lines: list[str], at: int) -> tuple[int, _Turn] | None:
    """The From, Sent, To and Subject that Outlook and every forward put above a message."""
    opening = _FIELD.fullmatch(_bare(lines[at]))
    if not opening:
        return None
    sender = date = subject = None
    end = at
    for number, line in enumerate(lines[at : at + 16], at):
        if header := _FIELD.fullmatch(_bare(line)):
            end = number + 1
            sender = sender or (header["sender"] and header["value"])
            date = date or (header["date"] and header["value"])
            subject = subject or header["subject"]
        elif line.strip() and not _ADDRESS.search(line):  # A long list of recipients is wrapped.
            break
    if not sender or not date or not (subject or "@" in sender):
        return None
    return end, _Turn(_name(sender), _date(date))


def _bare(line: str) -> str:
    """A line without the bold type and mail links that HTML gives it."""
    unlinked = re.sub(r"\[([^\[\]]*)\]\(mailto:[^()]*\)", r"\1", line[:600])
    return " ".join(unlinked.replace("*", "").replace("\\", "").split())


def _name(sender: str) -> str | None:
    address = _ADDRESS.search(sender)
    name = re.split(r"[<\[(]", sender)[0].strip(' ":')
    return name or (address[0] if address else None)


def _date(line: str) -> datetime | None:
    """The day and time that a line names. It gives no time zone, so UTC stands in for it."""
    line = _TUESDAY.sub("", line)
    found = {value.kind: value.key for value in reversed(values_in(line))}
    with suppress(KeyError, ValueError):
        day, time = found[ValueKind.DATE], found.get(ValueKind.TIME, "00:00")
        return datetime.fromisoformat(f"{day}T{time}").replace(tzinfo=UTC)
    return None


def _text(turn: _Turn) -> str:
    lines = [line.rstrip() for line in turn.lines]
    while lines and (not lines[-1] or _DIVIDER.fullmatch(_bare(lines[-1]))):
        lines.pop()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _thread(own: Passage) -> str:
    return _REPLY_PREFIXES.sub("", own.place or "").casefold()


def _letters(text: str) -> str:
    """What quoting leaves unchanged, though it wraps lines and rewrites links."""
    return "".join(re.findall(r"[^\W_]|~", _LINKS.sub("", text)))
