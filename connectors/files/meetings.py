"""WebVTT and SRT captions as who said what, and when.

Meeting tools keep to neither standard, so a cue is simply what follows a line of times.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from connectors.decoding import decode
from connectors.files.text import GROUP_CHARS
from connectors.notation import struck
from policies.errors import UnreadableError
from policies.evidence import Passage, PassageKind

_TIMING = re.compile(r"^[ \t]*(\d[^\s>]*?) *--> *\d.*\n?", re.MULTILINE)
_TIME = re.compile(r"(?:(\d+):)?(\d\d?):(\d\d?)(?:[.,:]\d+)?")
_NOT_SPEECH = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)|```\s*$")
_NAMED_CUE = re.compile(r'\d+ "(.+)" \(\d+\) *')
"""Webex puts the speaker in the line above the times."""
_VOICE = re.compile(r"<v(?:\.[^\s<>]+)?\s([^<>]+)>")
_TAG = re.compile(r"</?(?:[bciuv]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}")
_STRUCK = re.compile(r"<s>([^<]*)</s>")
_SENTENCE_ENDS = (".", "?", "!", "。", "？", "！")
_NEW_SPEAKER = re.compile(r"(?:-(?![\d-])|>>+) *")
_LABEL = re.compile(
    r"\[(?P<bracketed>[^\W\d][^\[\]]{0,49})\]:? *"
    r"|\((?P<alone>[^\W\d][^()]{0,49})\)$"
    r"|(?P<plain>[^\W\d][^:：]{0,49}|\+?\d[\d *()-]{6,20})(?::(?: +|$)|：)"
)
_SOUND = re.compile(
    r"\b(?:music|applause|laugh(?:s|ter|ing)|cheer(?:s|ing)|inaudible|crosstalk|silence|noises?"
    r"|sounds?|coughs?|sighs?|ring(?:s|ing)|chuckles?|blank_audio"
    r"|musik|musique|muziek|música|applaus|aplausos)\b",
    re.IGNORECASE,
)
_ROLLING_LINES = 4
"""The most lines that a rolling caption keeps on the screen."""
_ROLLING_WORDS = range(40, 2, -1)
"""How many words it may keep if it rolls word by word. Fewer are repeated by chance."""


@dataclass(frozen=True, slots=True)
class _Line:
    start: str
    author: str | None
    text: str


def read_captions(data: bytes, omitted: Counter[str]) -> Iterator[Passage]:
    """A passage per stretch of one speaker, placed by its start time."""
    text = decode(data)
    cues = list(_cues(text, omitted))
    if not cues and text.strip() and not text.lstrip().startswith("WEBVTT"):
        raise UnreadableError("It is corrupt, or holds no timed captions. Save it as .txt.")
    spoken = _by_voice(cues) if any(_VOICE.search(said) for _, said in cues) else _by_label(cues)
    return _joined(line for cue in _unrolled([cue for cue in spoken if cue]) for line in cue)


def _cues(text: str, omitted: Counter[str]) -> Iterator[tuple[str, str]]:
    """Each cue's start and text."""
    opening, *parts = _TIMING.split(text)
    name = opening.removesuffix("\n").rpartition("\n")[2]
    are_numbered = name.strip().isdigit()
    for index in range(0, len(parts), 2):
        start, body = parts[index : index + 2]
        speaker = _NAMED_CUE.fullmatch(name)
        said, _, name = body.removesuffix("\n").rpartition("\n")
        # The line above the next times names that cue, unless it is all that this one says.
        is_name = (
            (are_numbered and name.strip().isdigit())
            or _NAMED_CUE.fullmatch(name)
            or (said.strip() and not said.rpartition("\n")[2].strip())
        )
        blocks = re.split(r"\n\n+", said if is_name and index + 2 < len(parts) else body)
        omitted["comments"] += sum(block.startswith("NOTE") for block in blocks[1:])
        speech = [blocks[0], *(block for block in blocks[1:] if not _NOT_SPEECH.match(block))]
        voice = f"<v {html.escape(speaker[1])}>" if speaker else ""
        if time := _TIME.fullmatch(start):
            place = ":".join(f"{int(part or 0):02}" for part in time.groups())
            yield place, voice + "\n".join(speech)
        else:
            omitted["unreadable_cues"] += 1


def _plain_lines(text: str) -> list[str]:
    untagged = _STRUCK.sub(lambda found: struck(found[1]), _TAG.sub("", text))
    lines = html.unescape(untagged).split("\n")
    return [" ".join(line.split()) for line in lines if line.strip()]


def _by_voice(cues: list[tuple[str, str]]) -> Iterator[list[_Line]]:
    """Speakers as the standard marks them, and as Teams does."""
    for start, text in cues:
        parts = ["", *_VOICE.split(text)]
        yield [
            _Line(start, html.unescape(name).strip() or None, line)
            for name, said in zip(parts[::2], parts[1::2], strict=True)
            for line in _plain_lines(said)
        ]


def _by_label(cues: list[tuple[str, str]]) -> Iterator[list[_Line]]:
    """Speakers as "Name:", "[Name]" or "(Name)", each speaking until another is announced."""
    plain = [(start, _plain_lines(text)) for start, text in cues]
    opening = filter(None, (_LABEL.match(lines[0]) for _, lines in plain if lines))
    labels = [label[0] for label in opening if _names_speaker(label, not label["bracketed"])]
    # Where few cues open with "Word:", they are speech, such as "Decision: we wait". Subtitles
    # name a speaker only at a change, but in capitals.
    usual = len(labels) * 2 > len(plain)
    in_capitals = sum(map(str.isupper, labels)) > 1
    author, cue = None, list[_Line]()
    for start, lines in plain:
        # A line that has rolled up the screen is still its speaker's, though the name has gone.
        rolled = [line for line in cue if len(lines) > 1 and line.text == lines[0]]
        author, cue = rolled[-1].author if rolled else author, []
        for index, line in enumerate(lines):
            if announced := _NEW_SPEAKER.match(line):
                author, line = None, line[announced.end() :]
            label = _LABEL.match(line)
            has_words = label and (label.end() < len(line) or index + 1 < len(lines))
            is_expected = (
                usual or bool(announced) or (in_capitals and line.partition(":")[0].isupper())
            )
            if label and has_words and _names_speaker(label, is_expected):
                author, line = label[label.lastgroup or 0].strip(), line[label.end() :]
            if line:
                cue.append(_Line(start, author, line))
        yield cue
        if usual and not in_capitals and cue and cue[-1].text.endswith(_SENTENCE_ENDS):
            # Zoom names the speaker of every cue, except a voice that it does not know.
            author = None


def _names_speaker(label: re.Match[str], is_expected: bool) -> bool:
    name = label[label.lastgroup or 0]
    if label["plain"]:
        return is_expected
    is_name = is_expected or (bool(label["bracketed"]) and not name[0].islower())
    return is_name and not _SOUND.search(name)


def _unrolled(cues: list[list[_Line]]) -> list[list[_Line]]:
    """Automatic captions open each cue with the end of the last one. Those words are read once."""
    fresh = [_after_overlap(before, cue) for before, cue in pairwise(cues)]
    shortened = [new for cue, new in zip(cues[1:], fresh, strict=True) if new != cue]
    # People repeat themselves too, but not in cue after cue.
    is_rolling = len(shortened) * 3 >= len(fresh) and (any(shortened) or len(shortened) > 2)
    return [cues[0], *fresh] if is_rolling else cues


def _after_overlap(before: list[_Line], cue: list[_Line]) -> list[_Line]:
    for size in range(min(len(before), len(cue), _ROLLING_LINES), 0, -1):
        *whole, (old, new) = zip(before[-size:], cue, strict=False)
        # The last line that is repeated may have grown by a few words.
        grew = old.author == new.author and f"{new.text} ".startswith(f"{old.text} ")
        if grew and all(above.text == line.text for above, line in whole):
            added = new.text[len(old.text) :].strip()
            return [replace(new, text=added)] * bool(added) + cue[size:]
    shown, words = (" ".join(line.text for line in each).split() for each in (before, cue))
    if len({line.author for line in (before[-1], *cue)}) == 1:
        for size in _ROLLING_WORDS:
            if size <= len(words) and shown[-size:] == words[:size]:
                return [replace(cue[0], text=" ".join(words[size:]))] * (size < len(words))
    return cue


def _joined(lines: Iterable[_Line]) -> Iterator[Passage]:
    held = None
    for (start, author), same in groupby(lines, key=lambda line: (line.start, line.author)):
        text = " ".join(line.text for line in same)
        if held and author == held.author and len(held.text) + len(text) < GROUP_CHARS:
            held = replace(held, text=f"{held.text} {text}")
            continue
        if held:
            yield held
        held = Passage(text, PassageKind.MESSAGE, place=start, author=author)
    if held:
        yield held
