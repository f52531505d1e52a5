import os
import shutil
from pathlib import Path

import pytest

from brain.recall.answers import recall
from connectors.files import folder as folder_module
from connectors.files import folder_feed
from policies.access import OPERATOR
from policies.errors import SaysoError
from policies.labels import TEAM, Intake, Provenance
from policies.reader import Gone
from tests import support


@pytest.fixture
def folder(tmp_path):
    root = tmp_path.resolve() / "shared"
    (root / "clients").mkdir(parents=True)
    (root / "fees.md").write_text("# Fees\nThe retainer is 4,850 euros.")
    (root / "clients" / "fjord.txt").write_text("Fjord renews in May.")
    return root


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


@pytest.fixture
def sync(brain, folder):
    feed = folder_feed(folder, TEAM)
    return lambda: support.sync(brain, feed.connection, feed.reader)


def stored(brain):
    return {Path(ref).name: "".join(texts) for ref, texts in support.texts(brain).items()}


def test_a_folder_becomes_cited_external_evidence(brain, folder, sync):
    sync()
    hit = recall(brain, "retainer", OPERATOR).hits[0]
    assert hit.ref == f"file:{folder}/fees.md"
    assert "Fees" in hit.where
    assert (hit.labels.provenance, hit.labels.intake) == (Provenance.EVIDENCE, Intake.EXTERNAL)


def test_changed_files_are_replaced_and_deleted_ones_removed(brain, folder, sync):
    sync()
    before = (folder / "fees.md").stat()
    (folder / "fees.md").write_text("# Fees\nThe retainer is 5,200 euros.")
    os.utime(folder / "fees.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "clients" / "fjord.txt").unlink()
    assert sync().changed == 2
    assert stored(brain) == {"fees.md": "# Fees\nThe retainer is 5,200 euros."}


def test_unchanged_files_are_read_again_only_by_a_new_version(sync, monkeypatch):
    assert [sync().sources, sync().sources] == [2, 0]
    monkeypatch.setattr(folder_module, "VERSION", folder_module.VERSION + 1)
    assert [sync().sources, sync().sources] == [2, 0]


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_unmounted_folder_is_not_a_deletion(brain, folder, sync, leaves_mount_point):
    sync()
    shutil.rmtree(folder)
    if leaves_mount_point:
        folder.mkdir()
    [failure] = sync().failed
    assert "mounted" in failure.reason
    assert len(stored(brain)) == 2


def test_a_mount_inside_the_folder_is_not_a_deletion(folder):
    (folder / "drive").mkdir()
    known = {f"file:{folder}/drive/a.md": "1", f"file:{folder}/drive.md": "1"}
    readings = folder_feed(folder, TEAM).reader.read({"mounts": [f"{folder}/drive"]}, known)
    assert [item.ref for item in readings if isinstance(item, Gone)] == [f"file:{folder}/drive.md"]


def test_a_folder_that_cannot_be_listed_is_not_a_deletion(brain, sync, monkeypatch):
    def refusing(path, listed=Path.iterdir):
        if path.name == "clients":
            raise PermissionError(13, "Permission denied")
        return listed(path)

    sync()
    monkeypatch.setattr(Path, "iterdir", refusing)  # File modes do not stop root.
    [failure] = sync().failed
    assert failure.item.endswith("clients")
    assert "fjord.txt" in stored(brain)


def test_hidden_files_links_and_pipes_are_not_read(brain, folder, sync):
    (folder.parent / "outside.txt").write_text("Private")
    (folder / ".hidden.txt").write_text("Private")
    (folder / "out.txt").symlink_to(folder.parent / "outside.txt")
    (folder / "in.txt").symlink_to(folder / ".hidden.txt")
    (folder / "loop").symlink_to(folder)
    (folder / "logo.psd").write_bytes(b"8BPS")
    os.mkfifo(folder / "pipe.txt")
    report = sync()
    assert set(stored(brain)) == {"fees.md", "fjord.txt"}
    assert [Path(skipped.item).name for skipped in report.skipped] == ["out.txt"]
    assert +report.omitted == {"unsupported_files": 1}


def test_a_bad_file_is_named_its_last_reading_stays_and_the_run_goes_on(brain, folder, sync):
    sync()
    (folder / "fees.md").write_bytes(bytes(99))
    with (folder / "huge.pdf").open("wb") as stream:
        stream.truncate(2**30)
    (folder / "new.txt").write_text("New")
    corrupt, huge = sync().failed
    assert corrupt.item.endswith("fees.md") and "corrupt" in corrupt.reason
    assert huge.item.endswith("huge.pdf") and "oversized" in huge.reason
    assert set(stored(brain)) == {"fees.md", "fjord.txt", "new.txt"}


def test_one_file_can_be_imported(brain, folder):
    support.load(brain, folder_feed(folder / "fees.md", TEAM))
    assert set(stored(brain)) == {"fees.md"}


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(SaysoError, match="no file or folder"):
        folder_feed(tmp_path / "absent", TEAM)


@pytest.mark.parametrize(("mark", "stands"), [("", True), ("~~", False), ("~", False)])
def test_a_struck_decision_is_neither_proposed_nor_found(make_brain, tmp_path, mark, stands):
    brain, terms = make_brain(), tmp_path / "terms.md"
    terms.write_text(f"{mark}So. We decided that the studio pays all travel costs for Fjord.{mark}")
    assert bool(support.load(brain, folder_feed(terms, TEAM)).proposed) is stands
    assert recall(brain, "who pays travel costs for Fjord?", OPERATOR).confident is stands
