import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from unittest.mock import Mock

import numpy as np
import pytest
import sqlalchemy as sa

from brain.db import tables
from brain.erasure.erase import erase_sources
from brain.erasure.forget import forget_notes
from brain.erasure.scrub import scrub
from brain.notes import capture, review
from brain.notes.filing import known_projects
from brain.organize import manage
from brain.search import Embedder, Search
from brain.search.index.documents import reduced
from brain.search.index.shards import Shards
from policies.access import OPERATOR, THE_OPERATOR
from policies.intake import Run
from policies.labels import Audience
from policies.notes import Candidate
from policies.recall.query import parse
from tests.support import ADA, BEN, channel, day, message, remember, sync


def say(brain, *texts, start=0):
    sync(brain, channel(), [day(*(message(text, at) for at, text in enumerate(texts, start)))])


def holders(search, word):
    matches = search.matches(parse(word, date.min), OPERATOR, 100)
    return sorted(match.key for match in matches if match.terms)


def vector_count(brain):
    with brain.db.read() as tx:
        return tx.execute(sa.select(sa.func.count()).select_from(tables.vectors)).scalar()


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file() and path.name != "lock"}


def test_a_vector_has_unit_length_whatever_it_is_embedded_with():
    embedder = Embedder()
    alone, together = embedder.embed(["a cat"]), embedder.embed(["a cat", "", "word " * 9_000])
    assert together.dtype == np.float32
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert np.array_equal(alone[0], together[0])


def test_a_model_that_cannot_be_loaded_is_not_tried_at_every_call(tmp_path, caplog):
    embedder = Embedder(str(tmp_path))
    assert embedder.embed(["a"]) is None
    assert embedder.embed(["b"]) is None
    assert len(caplog.records) == 1


def test_each_text_is_embedded_once(brain, tmp_path):
    say(brain, "one", "two", "three", "two")
    progress = []
    assert brain.search.embed_pending(limit=1) == 1
    assert brain.search.embed_pending(on_progress=lambda *step: progress.append(step)) == 2
    assert progress == [(2, 2)]
    say(brain, "three", start=9)
    assert brain.search.embed_pending() == 0
    assert Search(brain.db, tmp_path).embed_pending() == 0
    assert vector_count(brain) == 3


def test_an_edit_replaces_the_old_words(brain):
    say(brain, "apples")
    assert holders(brain.search, "apples") == [1]
    sync(brain, channel(), [day(message("pears", edited_at=brain.db.clock()))])
    assert (holders(brain.search, "apples"), holders(brain.search, "pears")) == ([], [1])


HARMS = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
}


@pytest.mark.sqlite_only
@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("lost", ["state.json", "meta.json", "*.idx", "*.pos", "sort", "key"])
def test_a_damaged_index_is_built_again(brain, tmp_path, lost, harm):
    say(brain, "green apples")
    Search(brain.db, tmp_path, "none").catch_up()
    for path in list(tmp_path.rglob(lost)):
        HARMS[harm](path)
    assert holders(Search(brain.db, tmp_path, "none"), '"green apples"') == [1]


def test_a_column_damaged_under_a_running_process_is_built_again(brain, tmp_path):
    say(brain, "apples")
    search = Search(brain.db, tmp_path, "none")
    search.catch_up()
    HARMS["zeroed"](next(tmp_path.rglob("sort")))
    assert holders(search, "apples") == [1]


def test_damage_that_leaves_no_sign_on_a_file_is_mended_when_it_is_met(brain, tmp_path):
    say(brain, "apples")
    Search(brain.db, tmp_path, "none").catch_up()
    for path in list(tmp_path.rglob("*.term")):
        status = path.stat()
        path.write_bytes(b"\xff" * (status.st_size - 150) + path.read_bytes()[-150:])
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert holders(Search(brain.db, tmp_path, "none"), "apples") == [1]


def test_columns_have_no_holes_for_a_full_disk_to_fail_on(brain, tmp_path):
    say(brain, "apples")
    Search(brain.db, tmp_path, "none").catch_up()
    with next(tmp_path.rglob("digest")).open("rb") as column:
        assert column.seek(0, os.SEEK_HOLE) == column.seek(0, os.SEEK_END)


def test_an_intact_index_is_not_built_again(brain, tmp_path):
    say(brain, "apples")
    Search(brain.db, tmp_path, "none").catch_up()
    segments = set(tmp_path.rglob("*.idx"))
    for _ in range(2):
        assert holders(Search(brain.db, tmp_path, "none"), "apples") == [1]
    assert set(tmp_path.rglob("*.idx")) == segments


def test_a_catch_up_killed_before_its_mark_moved_doubles_nothing(brain, tmp_path):
    say(brain, "apples")
    Search(brain.db, tmp_path, "none").catch_up()
    state = next(tmp_path.rglob("state.json"))
    before = state.read_bytes()
    say(brain, "more apples", "pears", start=1)
    Search(brain.db, tmp_path, "none").catch_up()
    state.write_bytes(before)
    say(brain, "apples again", start=3)
    assert holders(Search(brain.db, tmp_path, "none"), "apples") == [1, 2, 4]


def test_a_catch_up_that_failed_before_its_words_were_written_writes_them_later(brain, monkeypatch):
    say(brain, "apples")
    brain.search.catch_up()
    sync(brain, channel(), [day(message("pears", edited_at=brain.db.clock()))])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Shards, "publish", Mock(side_effect=KeyboardInterrupt))
        brain.search.catch_up()
    assert (holders(brain.search, "apples"), holders(brain.search, "pears")) == ([], [1])


def test_a_new_project_leaves_no_words_for_a_scrub_to_write_again(brain, tmp_path):
    say(brain, "Zorblax likes apples", "pears")
    search = Search(brain.db, tmp_path / "own", "none")
    search.catch_up()
    before = set(tmp_path.glob("own/*/*/keywords/*.*"))
    manage.add(brain, "Zorblax", THE_OPERATOR)
    known_projects(brain, OPERATOR)
    assert search._index.catch_up().catalog["about"].any()
    assert set(tmp_path.glob("own/*/*/keywords/*.*")) == before != set()
    assert holders(search, "apples") == [1]


def test_an_erased_source_leaves_the_index_without_a_rebuild(brain, tmp_path):
    say(brain, "apples")
    sync(brain, channel("C2"), [day(message("zorblax apples", channel_id="C2"), channel_id="C2")])
    brain.search.embed_pending()
    elsewhere = Search(brain.db, tmp_path / "own", "none")
    era = elsewhere._index.catch_up().position.era
    with brain.db.write() as tx:
        erase_sources(brain, tx, tables.sources.c.id == 2)
    say(brain, "pears", start=1)
    scrub(brain)
    assert holders(elsewhere, "apples") == holders(brain.search, "apples") == [1]
    assert elsewhere._index.view.position.era == era
    assert vector_count(brain) == 1
    assert not any(b"zorblax" in path.read_bytes() for path in files_in(tmp_path / "own"))


def test_an_index_of_another_database_is_not_trusted(make_brain, tmp_path):
    first, second = make_brain(), make_brain()
    say(first, "apples")
    say(second, "pears", "plums", start=5)
    Search(first.db, tmp_path, "none").catch_up()
    search = Search(second.db, tmp_path, "none")
    assert (holders(search, "apples"), holders(search, "pears")) == ([], [1])


def test_a_folder_deleted_under_a_running_search_comes_back(brain, tmp_path):
    search = Search(brain.db, tmp_path / "index", "none")
    say(brain, "apples")
    search.catch_up()
    shutil.rmtree(tmp_path / "index")
    say(brain, "more apples", start=1)
    assert holders(search, "apples") == [1, 2]


def test_threads_and_another_process_share_a_folder(brain, tmp_path):
    script = (
        "import pathlib, sys; from brain.db.database import Database;"
        "from brain.search import Search;"
        "search = Search(Database(sys.argv[1]), pathlib.Path(sys.argv[2]));"
        "[search.embed_pending() for _ in sys.stdin]"
    )
    search = Search(brain.db, tmp_path)
    say(brain, "pears")
    command = [sys.executable, "-c", script, str(brain.db.engine.url), tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as other:

        def write_and_find(number):
            say(brain, f"apples crate{number}", start=number)
            other.stdin.write(b"\n")
            search.embed_pending()
            return len(holders(search, f'"crate{number}"'))

        with ThreadPoolExecutor(3) as pool:
            assert list(pool.map(write_and_find, range(1, 13))) == [1] * 12
    assert other.returncode == 0
    assert (len(holders(search, "apples")), vector_count(brain)) == (12, 13)


def test_an_erasure_writes_only_its_own_shard_again_and_drops_its_vector(brain, tmp_path):
    ours, theirs = (Search(brain.db, tmp_path / name) for name in ("ours", "theirs"))
    say(brain, "apples")
    note = remember(brain, "The acquisition target is called zqxjkv.")
    remember(brain, "Pears are in season.")
    ours.embed_pending()
    theirs.catch_up()
    untouched, shared = (set(tmp_path.rglob(f"shard{n}/*.term")) for n in (0, -1))
    forget_notes(brain, [note.id], THE_OPERATOR)
    scrub(replace(brain, search=ours))
    theirs.catch_up()
    assert untouched and untouched <= files_in(tmp_path)
    assert shared and not {path.name for path in shared} & {p.name for p in files_in(tmp_path)}
    assert len(holders(theirs, "pears")) == 1
    assert holders(theirs, "zqxjkv") == []
    assert (vector_count(brain), holders(theirs, "apples")) == (2, [1])


@pytest.mark.parametrize("model", [None, "none"])
def test_nearest_notes_are_current_readable_and_of_the_same_project(make_brain, model):
    brain, standup = make_brain(model), Candidate("", "Standup is at ten every day.")
    waiting = Run.capture(THE_OPERATOR, external=True)
    canon = remember(brain, standup.body)
    pending = capture.save(
        brain, waiting, replace(standup, body="Standup notes go in Notion.")
    ).note
    rejected = capture.save(brain, waiting, replace(standup, body="Standup is optional now.")).note
    review.reject(brain, rejected.id, ADA)
    remember(brain, "Leads skip the standup on Fridays.", audience=Audience.channel("GLEADS"))
    acme = capture.save(brain, Run.save(ADA), replace(standup, project="Acme")).note

    def nearest(project):
        return brain.search.nearest_notes("Standup is at nine daily.", BEN.clearance, project, 5)

    for _ in ("just committed", "indexed"):
        assert (set(nearest(None)), nearest("acme")) == ({canon.id, pending.id}, [acme.id])
        brain.search.embed_pending()


def test_a_note_in_other_words_is_nearest_by_meaning(brain):
    remember(brain, "Invoices are sent on the first of the month.")
    pets = remember(brain, "Dogs are welcome in the studio.")
    brain.search.embed_pending()
    assert brain.search.nearest_notes("Bring your puppy to work", OPERATOR, None, 1) == [pets.id]


def test_a_long_tool_output_is_embedded_by_its_ends_and_its_problems():
    lines = [f"step {number} ok" for number in range(900)]
    lines[300:600] = [f"error: row {number} is locked" for number in range(300)]
    gist = reduced("\n".join(lines))
    assert gist.startswith("step 0 ok")
    assert gist.endswith("step 899 ok")
    assert gist.count("is locked") == 1
