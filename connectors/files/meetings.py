"""WebVTT and SRT captions as who said what, and when."""

import html
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from connectors.files.text import GROUP_CHARS, decode
from policies.evidence import Passage, PassageKind

_TIMING = re.compile(r"^\d\S* *-->", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s<>]+)?\s([^<>]+)>")
_TAG = re.compile(r"</?(?:[bciuv]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<[\d:.]+>")
_POSITION = re.compile(r"\{\\[^{}]*\}")
_NAMED = re.compile(r"^(?:- |>> )?\[?([^\W\d][^:\n\[\]]{0,49})\]?: ", re.MULTILINE)


def read_webvtt(data: bytes, omitted: Counter[str]) -> Iterator[Passage]:
    """A passage per stretch of one speaker, placed by its start time."""
    return _read(data, "vtt", omitted)


def read_srt(data: bytes, omitted: Counter[str]) -> Iterator[Passage]:
    """A passage per stretch of one speaker, placed by its start time."""
    return _read(data, "srt", omitted)


def _read(data: bytes, kind: str, omitted: Counter[str]) -> Iterator[Passage]:
    import webvtt

    text = decode(data).strip()
    captions = webvtt.from_buffer(io.StringIO(text), format=kind).captions
    cues = [(c.start.partition(".")[0], _POSITION.sub("", c.raw_text)) for c in captions]
    omitted["unreadable_cues"] += len(_TIMING.findall(text)) - len(cues)
    # Teams marks voices as the standard says, and Zoom writes "Name: " before the words. Where
    # few cues open that way, they are speech, such as "Decision: we wait".
    named = sum(bool(_NAMED.match(said)) for _, said in cues) * 2 > len(cues)
    speaker = _NAMED if named and not _VOICE.search(text) else _VOICE
    return _joined(turn for start, said in cues for turn in _turns(start, said, speaker))


def _turns(start: str, cue: str, speaker: re.Pattern[str]) -> Iterator[Passage]:
    parts = ["", *speaker.split(cue)]
    for name, said in zip(parts[::2], parts[1::2], strict=True):
        if text := " ".join(html.unescape(_TAG.sub("", said)).split()):
            author = html.unescape(name).strip() or None
            yield Passage(text, PassageKind.MESSAGE, place=start, author=author)


def _joined(turns: Iterator[Passage]) -> Iterator[Passage]:
    held = next(turns, None)
    if held is None:
        return
    for turn in turns:
        if turn.author == held.author and len(held.text) + len(turn.text) < GROUP_CHARS:
            held = replace(held, text=f"{held.text} {turn.text}")
        else:
            yield held
            held = turn
    yield held
