"""Judging whether a new note contradicts an old one."""

from dataclasses import replace

import pytest

from brain.jobs.kinds import JUDGE
from brain.notes import capture
from brain.notes.llm_conflicts import judge_saved
from policies.access import THE_OPERATOR
from policies.intake import Run
from policies.labels import Audience, Provenance
from policies.notes import Candidate, State
from tests.support import all_notes, remember
from workers import job_handlers
from workers.runner import JobRunner

OLD = "Clients get their invoices as paper letters."
NEW = "Email is the only way that clients hear what they owe."
LEADS = Audience.channel("GLEADS")


def disputes_everything(server):
    server.script["conflicts"] = lambda data: {
        "conflicts": [{"note": each["note"], "quote": each["text"]} for each in data["notes"]]
    }


def captured(brain, text):
    return capture.save(brain, Run.capture(THE_OPERATOR, external=False), Candidate("", text)).note


def test_rule_8_the_model_flags_a_conflict_and_retires_nothing(brain, server):
    old = remember(brain, OLD)
    disputes_everything(server)
    new = captured(brain, NEW)
    assert [note.id for note in new.conflicts_with] == [old.id]
    assert [(n.body, n.state) for n in all_notes(brain)] == [(OLD, "canon"), (NEW, "pending")]


def test_the_model_cannot_clear_a_conflict(brain):
    remember(brain, "Standup is at 10am.")
    assert captured(brain, "Standup is at 9am.").conflicts_with


@pytest.mark.parametrize("found", [{"note": 1, "quote": "by fax"}, {"note": 7, "quote": OLD}])
def test_a_flag_must_quote_a_note_that_was_shown(brain, server, found):
    remember(brain, OLD)
    server.script["conflicts"] = lambda data: {"conflicts": [found]}
    assert not captured(brain, NEW).conflicts_with
    assert server.count() == 1


def test_rule_7_the_judge_sees_only_what_the_whole_audience_may_read(brain, server):
    remember(brain, "Clients in arrears get no invoices at all.", audience=LEADS)
    remember(brain, OLD)
    judge_saved(brain, captured(brain, NEW).id)
    assert [prompt.data["notes"] for prompt in server.prompts] == [[{"note": 1, "text": OLD}]] * 2


def test_a_save_is_never_reworded_and_is_judged_afterwards(brain, server):
    disputes_everything(server)
    old, new = remember(brain, OLD), remember(brain, NEW)
    assert (new.body, new.labels.provenance, server.count()) == (NEW, Provenance.ASSERTION, 0)
    JobRunner(brain.db, job_handlers.handlers(brain, None)).drain([JUDGE])
    judge_saved(brain, new.id)
    judge_saved(replace(brain, llm=None), new.id)
    flags = [(n.state, [rival.id for rival in n.conflicts_with]) for n in all_notes(brain)]
    assert flags == [(State.CANON, [new.id]), (State.CANON, [old.id])]
