import io
import json
import os
import sys
from dataclasses import dataclass

import pytest

from sayso.cli import main
from sayso.settings import Settings


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty SAYSO_HOME, and none of the settings of whoever runs the tests."""
    for name, field in Settings.model_fields.items():
        monkeypatch.delenv((field.alias or name).upper(), raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def sayso(home, monkeypatch, capsys):
    """Runs the command in this process, which spares each test the start-up."""

    def run(*arguments, stdin="", **environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(sys, "argv", ["sayso", *map(os.fspath, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as exit_:
            main()
        return Ran(exit_.value.code or 0, *capsys.readouterr())

    return run
