"""Projects, and Sayso's suggestions for them."""

from collections.abc import Callable, Sequence

from bot import intents
from bot.blocks.elements import (
    MESSAGE_BLOCKS,
    MESSAGE_CHARACTERS,
    Block,
    Rendered,
    actions,
    button,
    context_block,
    divider,
    fitting,
    inline,
    joined,
    section,
)
from brain.organize.suggestions import Suggestion
from policies.projects import Project, ProjectScope

USAGE = (
    "`/sayso project add Acme aka ACM, the anvils #acme @lead` adds one, or adds more to it\n"
    "`/sayso project remove Acme aka ACM #acme @lead` takes those away again\n"
    "`/sayso project rename Acme to Acme Labs`, and `/sayso project merge Acme Labs into Acme`"
)

NameOf = Callable[[str], str]
"""A person's name by their id. A mention would notify them."""

_SUGGESTIONS = 5
_LISTED = 12
_ROOM = MESSAGE_BLOCKS - 2 * _SUGGESTIONS - 5, MESSAGE_CHARACTERS // 2


def overview(
    projects: Sequence[Project], name_of: NameOf, suggestions: Sequence[Suggestion]
) -> Rendered:
    shown = fitting(([section(_described(project, name_of))] for project in projects), *_ROOM)
    left = len(projects) - len(shown)
    blocks = [
        section("*Projects*" if projects else "There are no projects yet."),
        *joined(shown),
        *([context_block(f"{left:,} more. `/sayso project NAME` shows one.")] if left else []),
        *suggested(suggestions),
        context_block(USAGE),
    ]
    return Rendered("Projects", blocks)


def suggested(suggestions: Sequence[Suggestion]) -> list[Block]:
    """The first few suggestions, each with its buttons."""
    blocks = [divider()] if suggestions else []
    for each in suggestions[:_SUGGESTIONS]:
        question = f"Does {inline(each.title)} belong to *{inline(each.project.name)}*?"
        answers = (
            button("Yes, it does", intents.AnswerSuggestion(each.id, accepted=True), "primary"),
            button("No", intents.AnswerSuggestion(each.id, accepted=False)),
        )
        blocks += [section(f"{question} _{each.reason.capitalize()}._"), *actions(answers)]
    return blocks


def changed(project: Project, name_of: NameOf) -> Rendered:
    return Rendered(
        "The project is saved.", [section(f"Saved: {_described(project, name_of)}")], brief=True
    )


def confirm_merge(merged: Project, kept: Project) -> Rendered:
    question = (
        f"Move all of *{inline(merged.name)}* into *{inline(kept.name)}*? Its names become "
        "nicknames, and its notes keep their words. This cannot be undone."
    )
    yes = button("Merge projects", intents.MergeProjects(merged.id, kept.id), "danger")
    return Rendered("Merge these projects?", [section(question), *actions([yes])])


def within(scope: ProjectScope | None) -> str:
    """Mrkdwn that says what a list is limited to, to follow its heading."""
    if scope is None:
        return ""
    return f" in {inline(scope.names[0])}{'' if scope.exclusive else ' and the whole firm'}"


def _described(project: Project, name_of: NameOf) -> str:
    facts = (
        f"*{inline(project.name)}*",
        project.aliases and f"also {inline(', '.join(project.aliases), 300)}",
        " ".join(f"<#{channel}>" for channel in project.channels[:_LISTED]),
        project.lead and f"led by {inline(name_of(project.lead))}",
    )
    return "  ·  ".join(fact for fact in facts if fact)
