"""The steps of adding a button or a job that mypy cannot check."""

import ast
from importlib.resources import files

from bot import intents, job_kinds, jobs
from bot.handlers import HANDLERS
from brain import workspace
from brain.jobs import kinds
from brain.jobs.queue import JobKind
from connectors.slack.directory import FRESH_SECONDS
from workers import job_handlers


def nodes_of_the_bot():
    for path in files("bot").rglob("*.py"):
        yield from ((path, node) for node in ast.walk(ast.parse(path.read_text())))


def test_every_intent_has_a_handler():
    assert set(intents.BY_WORD.values()) == set(HANDLERS)


def test_every_intent_is_offered_by_a_button_a_listener_or_a_subcommand():
    built = {
        ast.unparse(node.func).removeprefix("intents.")
        for _, node in nodes_of_the_bot()
        if isinstance(node, ast.Call)
    }
    assert {intent.__name__ for intent in intents.BY_WORD.values()} - built == set()


def test_every_kind_of_job_has_a_handler():
    declared = [*vars(kinds).values(), *vars(job_kinds).values()]
    handled = {*jobs.handlers(None), *job_handlers.handlers(None, None)}
    assert {each for each in declared if isinstance(each, JobKind)} == handled


def test_the_bot_opens_no_transaction():
    opened = [
        f"{path.name}:{node.lineno}"
        for path, node in nodes_of_the_bot()
        if isinstance(node, ast.Attribute)
        and ast.unparse(node).endswith(("db.read", "db.write", "db.engine"))
    ]
    assert opened == []


def test_a_change_is_remembered_for_as_long_as_any_process_caches_what_it_changed():
    assert workspace.CHANGES_KEPT_FOR.total_seconds() >= FRESH_SECONDS
