import io
from zipfile import ZipFile, ZipInfo

import pytest

from brain.evidence.ingest import import_feeds
from brain.recall.answers import recall
from connectors.notion import export_feed
from policies.access import OPERATOR
from policies.errors import SaysoError
from policies.labels import TEAM
from tests.connectors.notion_wiki import Store, opened

A, B, C = (letter * 32 for letter in "abc")
PAGE, TABLE, ROW = (f"{x * 8}-{x * 4}-{x * 4}-{x * 4}-{x * 12}" for x in "abc")
RATES = "| Role | Day rate |\n| --- | --- |\n| Illustrator | 640 |"
FILES = {
    f"Handbook {A}.md": f"# Handbook\n\nNote: see [Deals](H/Deals%20(1)%20{B}.csv)\n\n{RATES}",
    f"Handbook {A}/Deals {B}.csv": "\ufeffName\nAcme: site\n",
    f"Handbook {A}/Deals {B}_all.csv": "\ufeffName,Budget\nAcme: site,900\n",
    f"Handbook {A}/Deals {B}/Acme site {C}.md": "# Acme: site\n\nBudget: 900\n\nSigned.",
    f"Handbook {A}/logo.png": "PNG",
    "index.html": "<html>",
}


def packed(path, files, year=2026):
    """As Notion packs it: a ZIP inside a ZIP."""
    inner = io.BytesIO()
    with ZipFile(inner, "w") as part:
        for name, text in files.items():
            part.writestr(ZipInfo(f"Export-1/{name}", (year, 1, 1, 0, 0, 0)), text)
    with ZipFile(path, "w") as outer:
        outer.writestr("Export-1-Part-1.zip", inner.getvalue())
    return path


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path) as store:
        yield store


def load(store, path):
    return import_feeds(store.brain, "Notion", [export_feed(path, TEAM)])


def found(store, question):
    return recall(store.brain, question, OPERATOR).hits[0].text


def test_pages_tables_and_rows_are_each_stored_once(store, tmp_path):
    path = packed(tmp_path / "export.zip", FILES)
    report = load(store, path)
    assert store.titles() == {
        PAGE: "Handbook",
        TABLE: "Handbook / Deals",
        ROW: "Handbook / Deals / Acme: site",
    }
    assert store.text(PAGE) == f"Note: see Deals\n\n{RATES}"
    assert store.text(TABLE) == "Deals\n\nColumns: Name, Budget"
    assert [(p.kind, p.text) for p in store.passages(ROW)] == [
        ("status", "Acme: site\nBudget: 900"),
        ("section", "Signed."),
    ]
    assert report.as_json()["omitted"] == {"binary_attachments": 1}
    assert "640" in found(store, "illustrator day rate")
    assert load(store, path).changed == 0


@pytest.mark.parametrize("folder", ["", "Deals/", f"Deals {B}/"])
def test_a_row_is_stored_once_however_folders_are_named(store, tmp_path, folder):
    files = {
        f"Deals {B}_all.csv": "Name,Budget\nAcme: site,900\n",
        f"{folder}Acme site {C}.md": "# Acme: site\n\nBudget: 900",
    }
    load(store, packed(tmp_path / "export.zip", files))
    assert "".join(map(store.text, store.titles())).count("Budget: 900") == 1


def test_rows_without_files_come_from_the_csv(store, tmp_path):
    (folder := tmp_path / "unpacked").mkdir()
    (folder / f"Deals {B}.csv").write_text("Name,Budget\nAcme,900\n\nBolt,\n")
    load(store, folder)
    assert [p.text for p in store.passages(TABLE)][1:] == ["Name: Acme\nBudget: 900", "Name: Bolt"]


def test_one_bad_file_does_not_stop_the_import(store, tmp_path):
    files = {f"Deals {B}.csv": 'Name,"Value', f"Handbook {A}.md": "# Handbook", "notes.md": "Mine"}
    report = load(store, packed(tmp_path / "export.zip", files))
    assert [item.item for item in report.failed + report.skipped] == [f"Deals {B}.csv", "notes.md"]
    assert store.titles() == {PAGE: "Handbook"}


def test_an_older_export_overrides_nothing(store, tmp_path):
    for year in (2026, 2025):
        load(store, packed(tmp_path / f"{year}.zip", {f"Rates {A}.md": f"# Rates\n\n{year}"}, year))
    assert store.text(PAGE) == "2026"


def test_the_api_takes_over_an_imported_page(tmp_path):
    with opened(tmp_path) as wiki:
        wiki.notion.edit(wiki.root, "New")
        name = f"Handbook {wiki.root.replace('-', '')}.md"
        load(wiki, packed(tmp_path / "export.zip", {name: "# Handbook\n\nOld"}))
        wiki.sync()
        assert wiki.text(wiki.root) == "New"


@pytest.mark.parametrize(
    ("name", "problem"), [(f"Handbook {A}.html", "HTML export"), ("notes.md", "no Notion pages")]
)
def test_the_wrong_kind_of_export_is_named(tmp_path, name, problem):
    with pytest.raises(SaysoError, match=f"{problem}.*Markdown & CSV"):
        export_feed(packed(tmp_path / "export.zip", {name: "text"}), TEAM)


def test_a_real_export_is_imported_and_recalled(store, shared_data):
    report = load(store, shared_data / "notion/exports/obsidian-importer/Notion.Test.Export.zip")
    assert not report.failed + report.skipped
    rows = [title for title in store.titles().values() if title.startswith("Habit Tracker / ")]
    assert (len(rows), report.sources) == (270, 279)
    assert "picnic" in found(store, "forest walk picnic")
    assert found(store, "habit tracker columns").startswith("Habit Tracker\n\nColumns: Date")
    assert "Meditated: No" in found(store, '"December 9, 2024 6:32 AM"')


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_table_saved_again_by_a_spreadsheet_keeps_its_values(store, tmp_path, encoding):
    table = "Open deals;\r\nName;Budget\r\nMüller Bäckerei;930,50\r\n;\r\n".encode(encoding)
    load(store, packed(tmp_path / "export.zip", {f"Deals {B}.csv": table}))
    assert [p.text for p in store.passages(TABLE)][1:] == ["Name: Müller Bäckerei\nBudget: 930,50"]
