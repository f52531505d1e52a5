import json

import pytest

from tests.scenes import DECISION


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\x0b", "\x85", "\u2028", "\x1b[1E"])
def test_no_name_can_forge_a_line(sayso, tmp_path, line_break):
    name = f"a{line_break}FORGED"
    folder = tmp_path / name
    folder.mkdir()
    (folder / f"{name}.md").write_text(f"{DECISION}{line_break}FORGED")
    (folder / f"{name}.pdf").write_text("not a PDF")
    note = {"title": name, "body": "Invoices are sent as PDF.", "author": name}
    runs = [
        sayso("connect", "folder", folder, "--audience", "team", SAYSO_EMBEDDING_MODEL="none"),
        sayso("capture", stdin=json.dumps([note])),
        *(sayso(command) for command in ("sync", "status", "pending", "changes")),
        sayso("recall", "invoices"),
        sayso("show", "p1"),
        sayso("erase", "connection", "1", "--dry-run"),
        sayso("disconnect", name + "x"),
    ]

    lines = [line for ran in runs for line in (ran.out + ran.err).splitlines()]
    assert sum("FORGED" in line for line in lines) > 6
    assert [line for line in lines if line.lstrip().startswith("FORGED")] == []
    assert not any("\x1b" in line for line in lines)
