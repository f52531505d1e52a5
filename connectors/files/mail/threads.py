"""A mail's own words apart from the history that it quotes, each with whoever wrote it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from connectors.files.mail.attributions import QUOTE_MARK, attribution_at, bare, quote_follows
from connectors.files.mail.messages import Mail
from policies.evidence import Passage, PassageKind
from policies.text import DISTINCTIVE_CHARACTERS

MAX_DEPTH = 100

_COMPARISON = re.compile(rf"{QUOTE_MARK.pattern}[$€£]?\d")
"""As in "> 10 days", which quotes nobody unless someone was named above it."""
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
        is_comparison = quoted is None and _COMPARISON.match(lines[at])
        if QUOTE_MARK.match(lines[at]) and depth < MAX_DEPTH and not is_comparison:
            end = next(
                (n for n in range(at, len(lines)) if not QUOTE_MARK.match(lines[n])), len(lines)
            )
            if quoted is None:
                turns.append(quoted := _Turn(None, None))
            inner = [QUOTE_MARK.sub("", line, count=1) for line in lines[at:end]]
            _sort([*inner, ""], quoted, turns, depth + 1)
            at = end
        elif found := attribution_at(lines, at):
            at, announced = found.end, _Turn(found.author, found.at)
            turns.append(announced)
            # Without quote marks, all that follows is the earlier message.
            turn, quoted = (turn, announced) if quote_follows(lines, at) else (announced, None)
        else:
            turn.lines.append(lines[at])
            at += 1


def _text(turn: _Turn) -> str:
    lines = [line.rstrip() for line in turn.lines]
    while lines and (not lines[-1] or _DIVIDER.fullmatch(bare(lines[-1]))):
        lines.pop()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _thread(own: Passage) -> str:
    return _REPLY_PREFIXES.sub("", own.place or "").casefold()


def _letters(text: str) -> str:
    """What quoting leaves unchanged, though it wraps lines and rewrites links."""
    return "".join(re.findall(r"[^\W_]|~", _LINKS.sub("", text)))
