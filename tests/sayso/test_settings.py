import pytest

from policies.errors import SaysoError
from sayso.settings import Settings


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SAYSO_HOME", raising=False)
    return tmp_path / ".env"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_the_env_file_is_read_as_windows_saves_it(env_file, encoding):
    env_file.write_bytes("SAYSO_HOME=/srv/Müller\r\n".encode(encoding))
    assert Settings.load().home.name == "Müller"


def test_an_env_file_that_is_not_text_is_named(env_file):
    env_file.write_bytes(bytes(range(256)))
    with pytest.raises(SaysoError, match=r"Cannot read \.env"):
        Settings.load()
