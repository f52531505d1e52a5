"""A meeting's transcript as who said what, and when."""

import re

from policies.evidence import Passage, PassageKind

_TIME = r"\d{1,2}:\d\d(?::\d\d)?"
_TURN = re.compile(
    rf"^[ \t]*(?:[\[(]?(?P<before>{_TIME})[\])]? )?"
    r"(?P<name>[^\W\d][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,3})"
    rf"(?: [\[(](?P<after>{_TIME})[\])])?: ",
    re.MULTILINE,
)


def turns(transcript: str) -> list[Passage]:
    """A passage for each line that opens with a name, and what follows it.

    Notion gives a transcript as text in no set form. Where few lines open with a name, those
    are speech, such as "Decision: we wait", and the transcript stays whole.
    """
    found = list(_TURN.finditer(transcript))
    if len(found) * 2 <= len(list(filter(str.strip, transcript.splitlines()))):
        found = []
    starts = [*(turn.start() for turn in found), len(transcript)]
    passages = [Passage(transcript[: starts[0]].strip(), place="Transcript")]
    for turn, end in zip(found, starts[1:], strict=True):
        place = turn["before"] or turn["after"] or "Transcript"
        said = transcript[turn.end() : end].strip()
        passages.append(Passage(said, PassageKind.MESSAGE, place=place, author=turn["name"]))
    return [passage for passage in passages if passage.text]
