"""A connector that was only partly added must fail here."""

import pkgutil
import subprocess
import sys

import pytest

from connectors.retry import Retry
from policies.connectors import CONNECTORS, FOLDER
from policies.errors import AccessError, SaysoError
from policies.evidence import Source
from policies.labels import TEAM
from policies.reader import Connection
from sayso import adapters
from sayso.adapters.base import Adapter, ConnectRequest
from sayso.registry import LazyReader, adapter_class, open_adapter
from sayso.settings import Settings

each_connector = pytest.mark.parametrize("connector", CONNECTORS, ids=lambda each: each.name)


def test_each_connector_has_one_adapter_and_each_adapter_is_listed():
    modules = {module.name for module in pkgutil.iter_modules(adapters.__path__)} - {"base"}
    assert sorted(each.name for each in CONNECTORS) == sorted(modules)


def test_no_two_connectors_share_refs():
    assert len({each.service for each in CONNECTORS}) == len(CONNECTORS)


@each_connector
def test_a_token_setting_and_a_doctors_check_come_together(connector):
    has_check = adapter_class(connector.name).check is not Adapter.check
    assert has_check == (connector.token_setting in Settings.model_fields)
    assert has_check == (connector.token_setting is not None)


@pytest.mark.parametrize("connector", [each for each in CONNECTORS if each.token_setting])
def test_a_missing_token_fails_the_run_by_name(connector):
    reader = LazyReader(Connection(connector.name, "1", "Work", TEAM), Settings.only(), Retry())
    with pytest.raises(AccessError, match=connector.token_setting.upper()):
        next(reader.read({}, {}))


def test_a_connection_from_a_version_with_other_connectors_fails_by_name():
    reader = LazyReader(Connection("unheard-of", "1", "Work", TEAM), Settings.only(), Retry())
    with pytest.raises(SaysoError, match="no connector called unheard-of"):
        next(reader.read({}, {}))


def test_a_target_can_be_described_and_read_without_storing_anything(tmp_path):
    (tmp_path / "fees.md").write_text("The day rate is 900 euros.")
    with open_adapter(FOLDER.name, Settings.only(), Retry()) as adapter:
        with pytest.raises(SaysoError, match="who may read"):
            adapter.describe(ConnectRequest(str(tmp_path)))
        connection = adapter.describe(ConnectRequest(str(tmp_path), TEAM))
        items = list(adapter.reader(connection).read({}, {}))
    refs = [each.ref for each in items if isinstance(each, Source)]
    assert refs == [f"file:{tmp_path}/fees.md"]


def test_the_command_line_loads_no_connector_until_one_is_used():
    script = "import sys, sayso.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"connectors", "sayso.adapters", "pydantic", "sqlalchemy"} & set(loaded)
