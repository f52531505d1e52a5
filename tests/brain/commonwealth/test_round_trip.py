import json
import os
from dataclasses import replace
from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.commonwealth import export_brain, import_brain
from brain.erasure.forget import forget_notes
from brain.notes import capture, review, revise
from brain.notes.queries import successor_of
from policies.access import OPERATOR, THE_OPERATOR, clearance_of
from policies.commonwealth.frontmatter import split_note
from policies.commonwealth.validation import UNENTERED, homes
from policies.errors import SaysoError
from policies.intake import Run
from policies.labels import TEAM, Audience, Intake
from policies.notes import Candidate, Kind, State
from tests.support import ADA, all_notes, remember

LEADS = Audience.channel("GLEADS")
KEY = "xoxb-" + "2048204820-4096409640964-q7Zr1mPa9XcVb3NtKd5LwYe8"


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


def note(name, kind="memory", more="", body=None):
    body = body or f"The body of the note called {name}."
    front = f"id: {name}\nkind: {kind}\ntitle: On {name}\ncreated: '2026-01-05'\n{more}"
    return f"---\n{front}---\n{body}\n"


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode() if isinstance(text, str) else text)
    return root


def read(root):
    return {str(p.relative_to(root)): p.read_bytes().decode() for p in root.rglob("*.md")}


def export(brain, root, clearance=None):
    done = export_brain(brain, root, clearance or clearance_of(TEAM))
    assert not done.failed
    return read(root)


def fronts(files):
    return {front["id"]: front for front, _ in map(split_note, files.values())}


def states(brain):
    return {each.slug: each.state for each in all_notes(brain)}


def filed(brain, body, kind=Kind.MEMORY, **more):
    return capture.save(brain, Run.save(ADA), Candidate("", body, kind, **more)).note


BRAIN = {
    "acme/memory/crlf.md": "\ufeff"
    + note("crlf", more="odd:  {a: 1} # why\n").replace("\n", "\r\n"),
    "acme/memory/outside.md": note("outside", more="intake: external\nrelates:\n  - elsewhere\n"),
    "memory/stale.md": note("stale", more="status: stale\n"),
    "decisions/first.md": note("first", "decision", "status: superseded\nsuperseded_by: second\n"),
    "decisions/second.md": note("second", "decision", "status: accepted\n"),
    "decisions/third.md": note("third", "decision", "status: proposed\nsupersedes: [second]\n"),
    "people/another name.md": note(
        "ada", "person", f"name: Ada\nattribution_key: 'email-sha256:{'3fa9c01b' * 8}'\n"
    ),
    "staging/decisions/next.md": note("next", "decision", "supersedes: [third]\n"),
}


@pytest.fixture
def imported(brain, tmp_path):
    report = import_brain(brain, write(tmp_path / "in", BRAIN), TEAM)
    assert (report.changed, report.proposed, report.failed) == (8, 1, [])
    return tmp_path / "in"


def test_import_then_export_is_byte_identical(brain, imported, tmp_path):
    assert export(brain, tmp_path / "out") == BRAIN
    assert (tmp_path / "out/.commonwealth/schema-version").read_text() == "2\n"
    assert json.loads((tmp_path / "out/.commonwealth/config.json").read_text())["name"] == "out"


def test_notes_keep_their_tier_state_and_links(brain, imported):
    held = {each.slug: each for each in all_notes(brain)}
    assert [name for name in held if held[name].labels.intake is Intake.EXTERNAL] == ["outside"]
    assert {name: state for name, state in states(brain).items() if state != State.CANON} == {
        "stale": State.ENDED,
        "first": State.SUPERSEDED,
        "second": State.SUPERSEDED,
        "next": State.PENDING,
    }
    with brain.db.read() as tx:
        assert successor_of(tx, held["first"].id, OPERATOR).slug == "second"
    assert held["crlf"].created_at.date() == date(2026, 1, 5)


def test_importing_twice_changes_nothing(brain, imported):
    before = all_notes(brain)
    again = import_brain(brain, imported, TEAM)
    assert (again.changed, again.failed, again.skipped) == (0, [], [])
    assert all_notes(brain) == before


def test_other_bytes_under_a_known_id_are_reported_and_not_stored(brain, imported, tmp_path):
    write(imported, {"memory/stale.md": note("stale", body="Something else altogether.")})
    assert [each.item for each in import_brain(brain, imported, TEAM).failed] == ["memory/stale.md"]
    assert export(brain, tmp_path / "out") == BRAIN


def test_promoting_a_staged_note_moves_it_and_supersedes_its_target(brain, imported, tmp_path):
    export(brain, tmp_path / "out")
    review.promote(brain, "next", THE_OPERATOR)
    files = export(brain, tmp_path / "out")
    assert "decisions/next.md" in files and not (tmp_path / "out/staging").exists()
    assert fronts(files)["next"]["status"] == "accepted"
    assert fronts(files)["third"]["superseded_by"] == "next"


def test_forgotten_and_rejected_notes_stay_so(brain, imported):
    review.reject(brain, "next", THE_OPERATOR)
    forget_notes(brain, ["crlf"], THE_OPERATOR)
    report = import_brain(brain, imported, TEAM, project="Another")
    assert (report.changed, len(report.skipped)) == (0, 2)
    assert "crlf" not in states(brain) and states(brain)["next"] is State.REJECTED


def test_a_forgotten_note_leaves_the_next_export_and_its_target_stays_retired(
    brain, imported, tmp_path
):
    export(brain, tmp_path / "out")
    forget_notes(brain, ["third"], THE_OPERATOR)
    assert fronts(export(brain, tmp_path / "out"))["second"]["status"] == "superseded"
    left = [path.read_text() for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert not any("third" in text for text in left)


BOMB = "a: &a [x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 8)}]\n" for old, new in pairwise("abcdefghi")
)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (note("bad", body=f"The bot signs in with {KEY} now."), "secret"),
        (note("bad", more=f'hook: "\\x78\\x6f{KEY[2:]}"\n'), "secret"),
        (note("bad", more="intake: trusted\n"), "intake"),
        (note("bad", more="status: accepted\n"), "status"),
        (note("bad", "poem"), "kind"),
        (note("../bad"), "id"),
        (note("bad", more='author: "\\0"\n'), "NUL"),
        (note("bad", more=BOMB), "values"),
        (note("bad", more="loop: &a [*a]\n"), "nested"),
        ("No frontmatter.", "frontmatter"),
        (b"\xff\xfe", "UTF-8"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_bad_note_is_refused_by_name_and_the_rest_load(brain, tmp_path, text, reason):
    write(tmp_path, {"memory/bad.md": text, "memory/good.md": note("good")})
    [failed] = import_brain(brain, tmp_path, TEAM).failed
    assert failed.item == "memory/bad.md" and reason in failed.reason and KEY not in failed.reason
    assert list(states(brain)) == ["good"]


def test_only_notes_are_read_and_projects_come_from_the_registry(brain, tmp_path):
    ignored = ["README.md", "memory/INDEX.md", "index/memory/a.md", "x/staging/memory/b.md"]
    files = dict.fromkeys(ignored, note("ignored"))
    files["x/memory/a.md"] = note("a", more="source: Acme/api\n")
    files[".commonwealth/projects.json"] = '{"shop": {"sources": ["acme/*"]}}'
    import_brain(brain, write(tmp_path, files), LEADS)
    assert [(n.slug, n.project, n.labels.audience) for n in all_notes(brain)] == [
        ("a", "shop", LEADS)
    ]


def test_a_folder_that_is_no_brain_is_named(brain, tmp_path):
    with pytest.raises(SaysoError, match="not a Commonwealth brain"):
        import_brain(brain, tmp_path / "typo", TEAM)


def test_nothing_retired_comes_back_as_current(brain, make_brain, clock, tmp_path):
    for kind in Kind:
        review.retire(brain, filed(brain, f"A retired note of the kind {kind}.", kind).id, ADA)
    review.undo(brain, remember(brain, "The office closes at five on Fridays.").id, ADA)
    filed(brain, "The freeze holds until tomorrow.", Kind.DECISION, ends_on=clock().date())
    old = filed(brain, "We deploy on Tuesdays from now on.", Kind.DECISION)
    new = revise.edit(brain, old.id, ADA, text="We deploy on Thursdays from now on.").note
    clock.advance(days=2)
    written = fronts(export(brain, tmp_path))
    assert (written[new.slug]["status"], written[old.slug]["superseded_by"]) == (
        "accepted",
        new.slug,
    )
    other = make_brain("none")
    import_brain(other, tmp_path, TEAM)
    assert [name for name, state in states(other).items() if state is State.CANON] == [new.slug]
    assert not import_brain(brain, tmp_path, TEAM).failed


def test_narrower_audiences_and_their_ids_stay_out_unless_asked(brain, tmp_path):
    private = remember(brain, "The Zanzibar retainer is at risk.", audience=LEADS)
    shared = filed(brain, "Invoices go out on the first.", fields={"relates": [private.slug]})
    run = Run.capture(THE_OPERATOR, external=True)
    capture.save(brain, run, Candidate("", "Zanzibar is only a proposal so far."))
    [text] = export(brain, tmp_path).values()
    assert shared.slug in text and "zanzibar" not in text.lower()
    assert fronts(export(brain, tmp_path, clearance_of(LEADS)))[shared.slug]["relates"] == [
        private.slug
    ]
    assert len(export(brain, tmp_path)) == 1


def test_a_project_called_staging_is_still_canon(brain, make_brain, tmp_path):
    saved = filed(brain, "The staging site resets nightly.", project="staging")
    export(brain, tmp_path)
    import_brain(other := make_brain("none"), tmp_path, TEAM)
    assert [(n.markdown, n.state) for n in all_notes(other)] == [(saved.markdown, State.CANON)]


def test_two_notes_from_one_path_are_both_exported(brain, tmp_path):
    for name in ("one", "two"):
        import_brain(brain, write(tmp_path / name, {"memory/same.md": note(name)}), TEAM)
    assert set(fronts(export(brain, tmp_path / "out"))) == {"one", "two"}


def test_export_leaves_other_peoples_files_and_follows_no_link(brain, imported, tmp_path):
    theirs = {"memory/stale.md": "Mine.", "memory/own.md": "Mine too.", ".gitignore": "mine"}
    out = write(tmp_path / "out", theirs)
    (tmp_path / "elsewhere").mkdir()
    (out / "people").symlink_to(tmp_path / "elsewhere")
    for _ in range(2):
        failed = export_brain(brain, out, OPERATOR).failed
        assert [each.item for each in failed] == ["memory/stale.md", "people/another name.md"]
    assert {path: (out / path).read_text() for path in theirs} == theirs
    assert not list((tmp_path / "elsewhere").iterdir())


def test_export_waits_its_turn_while_commonwealth_syncs(brain, tmp_path):
    write(tmp_path, {".commonwealth/sync.lock": f"{os.getpid()}\n"})
    with pytest.raises(SaysoError, match="Another process"):
        export(brain, tmp_path)


@pytest.mark.sqlite_only
def test_any_project_and_id_give_a_path_that_commonwealth_reads(brain):
    saved = remember(brain, "Invoices go out on the first.")
    awkward = st.sampled_from([*sorted(UNENTERED), "..", "INDEX", "../..", "𠀀" * 70]) | st.text()

    @given(awkward, awkward)
    def check(project, name):
        for path in homes(replace(saved, project=project, id=name), None):
            assert not path.is_absolute() and not {*path.parts} & {*UNENTERED, "..", "INDEX.md"}
            assert path.parent.name == "memory" and len(path.name.encode()) <= 255

    check()
