"""A brief as JSON, as plain lines and as Markdown."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from policies.briefs.brief import Brief, BriefLine, BriefPart
from policies.recall.as_json import hit_json
from policies.recall.captions import caption
from policies.recall.hits import Hit
from policies.text import one_line, shorten

EMPTY = "It has no approved notes, open tasks or words from outside the team yet."
LINE_CHARACTERS = 300

_MARKUP = re.compile(r"[\\`*_\[\]<>|~#&]")
_ABOUT_A_SEARCH = ("why", "relevant")


def brief_json(brief: Brief, characters: int | None = None) -> dict[str, Any]:
    """Each part is a list of hits. Give `characters` to cut their texts and drop their quotes."""
    read_at = brief.tasks_read_at
    return {
        "project": brief.project.name,
        "lead": brief.project.lead,
        "lead_name": brief.lead.name if brief.lead else None,
        "since": brief.since.isoformat(timespec="seconds"),
        **{
            part.value: [_line_json(line, characters) for line in brief.lines(part)]
            for part in BriefPart
        },
        "tasks_read_at": read_at.isoformat(timespec="seconds") if read_at else None,
        "left_out": sum(section.left_out for section in brief.sections),
    }


def plain_lines(brief: Brief) -> Iterator[str]:
    yield f"{brief.project.name} · {lead_of(brief)}"
    if not brief.sections:
        yield EMPTY
    for section in brief.without_repeats().sections:
        more = f" (and {section.left_out:,} more)" if section.left_out else ""
        yield f"\n{section.title}{more}"
        for line in section.lines:
            yield f"  │ {_short(line.text)}"
            facts = (_remark(line), *_caption(line.hit), line.hit.url or line.hit.id)
            yield f"    {' · '.join(filter(None, facts))}"


def markdown(brief: Brief) -> str:
    """People's words are escaped, so that they stay text wherever it is pasted."""
    lines = [f"# {_escaped(brief.project.name)}", "", _escaped(lead_of(brief))]
    for section in brief.without_repeats().sections:
        lines += ["", f"## {section.title}", ""]
        for line in section.lines:
            facts = map(_escaped, filter(None, (_remark(line), *_caption(line.hit))))
            lines += [f"- “{_escaped(_short(line.text))}”\\"]
            lines += [f"  {' · '.join(facts)} · {_source(line.hit)}"]
        lines += [f"- and {section.left_out:,} more"] if section.left_out else []
    return "\n".join(lines if brief.sections else [*lines, "", EMPTY])


def lead_of(brief: Brief) -> str:
    if not (lead := brief.lead):
        return "It has no lead"
    # Someone of whom nothing is known has their id for a name, and may well be a member.
    is_gone = not lead.member and lead.name != lead.id
    return f"Its lead, {lead.name}, is no longer on the team" if is_gone else f"Led by {lead.name}"


def _line_json(line: BriefLine, characters: int | None) -> dict[str, Any]:
    other = {"other": _hit_json(line.other, characters)} if line.other else {}
    return {**_hit_json(line.hit, characters), **line.facts, **other}


def _hit_json(hit: Hit, characters: int | None) -> dict[str, Any]:
    unwanted = (*_ABOUT_A_SEARCH, "evidence", "account") if characters else _ABOUT_A_SEARCH
    whole = hit_json(replace(hit, text=shorten(hit.text, characters)) if characters else hit)
    return {key: value for key, value in whole.items() if key not in unwanted}


def _caption(hit: Hit) -> list[str]:
    """The project goes without saying, unless the hit is about several."""
    return caption(hit if hit.projects[1:] else replace(hit, projects=()))


def _remark(line: BriefLine) -> str:
    return f"{line.remark} “{_short(line.other.text)}”" if line.other else line.remark


def _short(text: str) -> str:
    return one_line(text, LINE_CHARACTERS)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _source(hit: Hit) -> str:
    if hit.url and hit.url.startswith(("https://", "http://")):
        return f"[source]({quote(hit.url, safe='%/:?#@!$&+,;=', errors='replace')})"
    return f"id {_escaped(hit.id)}"
