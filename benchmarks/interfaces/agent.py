"""Each MCP tool, over a running stdio server. A figure is the median of five or six."""

import sys

import anyio
from mcp import Client, StdioServerParameters

from benchmarks.deployments import nonsense
from benchmarks.interfaces.stores import ABOUT_EVIDENCE, PROJECTS, QUESTIONS
from tests.sayso.service.running import environment


def measure(timed, home, dice):
    anyio.run(_call_each, timed, environment({"SAYSO_HOME": str(home)}), dice)


async def _call_each(timed, env, dice):
    server = StdioServerParameters(command=sys.executable, args=["-m", "sayso", "mcp"], env=env)
    async with Client(server) as client:

        async def call(tool, **given):
            with timed(f"MCP: `{tool}`"):
                result = await client.call_tool(tool, given)
            assert not result.is_error, result
            return result.structured_content

        passage = (await call("recall", question=ABOUT_EVIDENCE))["hits"][0]
        for question in QUESTIONS:
            await call("recall", question=question)
            await call("read_source", id=passage["id"])
            await call("decisions")
            await call("projects")
            await call("brief", project=PROJECTS[0])
        for _ in QUESTIONS:  # These come last, or each recall would first index one.
            await call("propose", text=nonsense(dice))
