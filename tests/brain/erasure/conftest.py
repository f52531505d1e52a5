import pytest

from tests.brain.erasure.drive import Drive


@pytest.fixture
def drive(brain, tmp_path):
    return Drive(brain, tmp_path / "Drive")
