import re
from importlib.resources import files

from bot.blocks import samples
from sayso.sandbox.slack.markup import nodes


def test_the_doctors_samples_hold_every_type_of_block_that_the_bot_builds():
    source = "".join(path.read_text() for path in files("bot").rglob("*.py"))
    payloads = [*([*each.blocks] for each in samples.messages().values()), samples.views()]
    sampled = {node.get("type") for node in nodes(payloads)}
    assert set(re.findall(r'"type": "(\w+)"', source)) - sampled == set()
