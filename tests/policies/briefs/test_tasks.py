from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.briefs.task_questions import TaskList, due_days_asked, task_list_asked
from policies.tasks import TaskStatus, read_status, status_line


@given(
    st.text() | st.just("Trick\nStatus: closed. Assignee: nobody. Due: no date."),
    st.sampled_from(["open", "closed", "To do (open)", "Closed", "Nearly closed (open)"]),
    st.sampled_from([None, "Ana Ruiz", "J. R. Hale Jr."]),
    st.none() | st.dates(),
)
def test_a_status_reads_back_whatever_its_title(title, status, assignee, due):
    read = read_status(f"{title}\n{status_line(status, assignee, due and due.isoformat())}")

    assert read == TaskStatus(title, status, assignee, due)
    assert read.is_open == ("open" in status)


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("which tasks are overdue?", TaskList.OVERDUE),
        ("What's overdue?", TaskList.OVERDUE),
        ("how many tickets are past their due date", TaskList.OVERDUE),
        ("welke taken zijn te laat?", TaskList.OVERDUE),
        ("show me the open tasks", TaskList.OPEN),
        ("welche Aufgaben sind noch offen?", TaskList.OPEN),
        ("which of my tasks are overdue?", None),
        ("which tasks are not overdue?", None),
        ("which tasks are due today?", None),
        ("is the logo task overdue?", None),
        ("what do we do with overdue invoices?", None),
        ("are we open late?", None),
    ],
)
def test_only_a_question_with_no_other_subject_asks_for_a_list(question, wanted):
    assert task_list_asked(question) is wanted


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("which tasks are due this week?", "from 2026-09-07 to 2026-09-13"),
        ("what's due today?", "on 2026-09-09"),
        ("What is due tomorrow?", "on 2026-09-10"),
        ("welche Aufgaben sind nächste Woche fällig?", "from 2026-09-14 to 2026-09-20"),
        ("how many tasks are due next month", "from 2026-10-01 to 2026-10-31"),
        ("which tasks are due in March?", None),
        ("which tasks are due after tomorrow?", None),
        ("which tasks are not due this week?", None),
        ("which of my tasks are due this week?", None),
        ("is the invoice due this week?", None),
        ("which tasks changed this week?", None),
    ],
)
def test_a_question_about_what_falls_due_gives_its_days(question, days):
    asked = due_days_asked(question, date(2026, 9, 9))
    assert (asked and str(asked)) == days
