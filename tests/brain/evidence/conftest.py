import pytest

from sayso.sandbox.notion import NotionSandbox
from sayso.sandbox.productive import ProductiveSandbox
from tests.brain.evidence.places import Folders, Notion, Productive


@pytest.fixture(params=["folder", "notion", "productive"])
def service(request, tmp_path):
    if request.param == "folder":
        yield Folders(tmp_path)
    elif request.param == "notion":
        with NotionSandbox() as sandbox:
            yield Notion(sandbox)
    else:
        with ProductiveSandbox() as sandbox:
            yield Productive(sandbox)
