"""The names that the docs show exist, and no two public classes in a package share one."""

import ast
import pkgutil
import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = ["sayso", "workers", "bot", "connectors", "brain", "policies", "training"]
FILE_NAMES = {"sayso.db"}

_MODULE = rf"(?:{'|'.join(PACKAGES)})(?:\.\w+)+"


def documented_names():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    text = "\n".join(page.read_text() for page in pages)
    names = set(re.findall(rf"`({_MODULE})`", text)) - FILE_NAMES
    for module, imported in re.findall(rf"^from ({_MODULE}) import (.+)$", text, re.MULTILINE):
        names |= {f"{module}.{name.strip()}" for name in imported.split(",")}
    return names


# What a custom curator imports must keep working, whatever the docs go on to show.
PROMISED = {
    "policies.curator.Assessment",
    "policies.curator.Case",
    "policies.curator.careful_curator",
    "policies.notes.Verdict",
}


@pytest.mark.parametrize("name", sorted(documented_names() | PROMISED))
def test_a_documented_name_can_be_imported(name):
    assert pkgutil.resolve_name(name) is not None


@pytest.mark.parametrize("package", PACKAGES)
def test_no_two_public_classes_in_a_package_share_a_name(package):
    files = defaultdict(list)
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                files[node.name].append(str(path.relative_to(ROOT)))
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}
