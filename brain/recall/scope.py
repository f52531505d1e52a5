"""Which projects a question is about: those that it names, or else its channel's."""

import re
from collections.abc import Sequence
from dataclasses import replace

from brain.projects.directory import Directory
from brain.projects.mentions import Mention
from policies.projects import Project, ProjectScope
from policies.recall.hits import Hit
from policies.recall.query import STOP_WORDS, Query, terms, words

_LEADS_IN = re.compile(r"(?:\b(?:for|on|at|with|of|and|or|voor|bij|van|für|bei) +|#)$", re.I)
_POSSESSIVE = re.compile(r"['’]s?(?!\w)")


def scoped(query: Query, known: Directory, channel: str | None) -> Query:
    """The query with its scope, and without the names that set it."""
    mentions = list(known.matcher.mentions(query.text, asking=True))
    named = known.among(each.project for each in mentions if not each.compared)
    filtered = tuple(filter(None, map(known.find, query.filters.projects)))
    here = known.of_channel(channel)
    projects = filtered if query.filters.projects else named or _only(here, query)
    if not projects and not query.filters.projects:
        return query
    if not query.filters.projects:
        projects = known.among([*(p.id for p in projects), *(each.project for each in mentions)])
    text = _without(query.text, [m for m in mentions if m.project in {p.id for p in projects}])
    # "What about Acme?" leaves nothing to search for, and so asks for the project's newest.
    only_names = text != query.text and STOP_WORDS.issuperset(words(text))
    scope = ProjectScope(
        projects,
        named=bool(named or filtered),
        exclusive=bool(query.filters.projects) or only_names,
        hidden=tuple(
            each.project
            for each in mentions
            if not known.among([each.project]) and not query.filters.projects
        ),
    )
    if text != query.text:
        text = "" if only_names and not query.phrases else text or query.text
        query = replace(query, text=text, terms=terms(text))
    return replace(query, filters=replace(query.filters, scope=scope))


def rivals(hits: Sequence[Hit]) -> tuple[str, ...]:
    """The projects that would each answer, if the first hit is one project's and others' fit too.

    Give the hits that bear on the question, best first.
    """
    names = tuple(dict.fromkeys(name for hit in hits for name in hit.projects))
    return names if hits and hits[0].projects and len(names) > len(hits[0].projects) else ()


def _only(here: Project | None, query: Query) -> tuple[Project, ...]:
    """A question that says where to look with `in:` does not take its own channel's project."""
    return (here,) if here and not query.filters.places else ()


def _without(text: str, mentions: Sequence[Mention]) -> str:
    for mention in reversed(mentions):
        before, after = _LEADS_IN.sub("", text[: mention.start]), text[mention.end :]
        if possessive := _POSSESSIVE.match(after):
            before, after = f"{text[: mention.start]}the", after[possessive.end() :]
        text = before.rstrip() + after if after[:1] in "?.,! " else before + after
    return " ".join(text.split())
