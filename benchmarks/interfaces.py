"""The time of each everyday act through the CLI, Slack and MCP, on one or more stores.

    python -m benchmarks.interfaces HOME [HOME ...]

Each HOME holds a store, such as one that `sayso import slack` made. It is copied first. A command
is timed cold, as a new process; Slack from the act to the visible answer; MCP over stdio, warm.
Each figure is the median of five.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from statistics import median

import anyio
from mcp import Client, StdioServerParameters

from benchmarks.deployments import nonsense
from brain.search import DEFAULT_MODEL
from sayso.sandbox.slack import SlackSandbox
from tests.sayso.service.running import Process, Team, environment, sayso

QUESTIONS = (
    "who approves a release",
    "when is the weekly call",
    "how do we name branches",
    "where are the meeting minutes",
    "which database do we use",
)


class Stopwatch:
    def __init__(self):
        self.times = defaultdict(list)

    @contextmanager
    def __call__(self, name):
        began = time.perf_counter()
        yield
        self.times[name].append(1_000 * (time.perf_counter() - began))


def command_line(timed, env, dice):
    def run(name, *arguments, stdin=""):
        with timed(f"`sayso {name}`"):
            ran = sayso(env, name, *arguments, stdin=stdin)
        assert ran.returncode == 0, ran.stderr
        return json.loads(ran.stdout) if "--json" in arguments else None

    for question in QUESTIONS:
        for name in ("--help", "status", "pending", "changes"):
            run(name)
        hit = run("recall", question, "--json")["hits"][0]
        run("show", hit["id"])
        saved = run("remember", nonsense(dice), "--json")["id"]
        candidates = json.dumps([{"body": nonsense(dice)} for _ in range(2)])
        yes, no = run("capture", "--external", "--json", stdin=candidates)
        run("promote", yes["id"])
        run("reject", no["id"])
        edited = run("edit", saved, nonsense(dice), "--json")["id"]
        run("says-who", edited)
        run("forget", edited)


def slack(timed, team, dice):
    ana, general, wait_for = team.ana, team.general, team.slack.wait_for

    def answered(name, act):
        before = [message.data for message in ana.ephemerals(general)]
        with timed(f"Slack: {name}"):
            act()
            wait_for(lambda: [message.data for message in ana.ephemerals(general)] != before)
        return ana.ephemerals(general)[-1]

    def command(line):
        name = line if line.startswith("/sayso") else line.split()[0]
        return answered(f"`{name}`", lambda: ana.command(general, line))

    for question in QUESTIONS:
        for line in (f"/recall {question}", "/sayso pending", "/sayso status", "/sayso changes"):
            command(line)
        receipt = command(f"/remember {nonsense(dice)}")
        answered("a button", lambda receipt=receipt: ana.click(receipt, "Undo"))
        with timed("Slack: a mention"):
            asked = ana.mention(general, question)
            wait_for(lambda asked=asked: asked.replies)
        with timed("Slack: the Home tab"):
            before = team.slack.count("views.publish")
            ana.open_home()
            wait_for(lambda before=before: team.slack.count("views.publish") > before)


async def agent(timed, env, dice):
    arguments = ["-m", "sayso", "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=environment(env))
    async with Client(server) as client:

        async def call(tool, **given):
            with timed(f"MCP: `{tool}`"):
                return (await client.call_tool(tool, given)).structured_content

        for question in QUESTIONS:
            hits = (await call("recall", question=question))["hits"]
            passage = next(hit for hit in hits if hit["provenance"] == "evidence")
            await call("read_source", id=passage["id"])
            await call("decisions")
            await call("propose", text=nonsense(dice))


def measure(home):
    timed, dice = Stopwatch(), random.Random(1)
    with tempfile.TemporaryDirectory() as scratch, SlackSandbox() as sandbox:
        env = {"SAYSO_HOME": str(shutil.copytree(home, f"{scratch}/home"))}
        command_line(timed, env, dice)
        anyio.run(agent, timed, env, dice)
        team = Team.on(sandbox)
        served = team.env(env["SAYSO_HOME"], SAYSO_EMBEDDING_MODEL=DEFAULT_MODEL)
        with Process(served | {"SAYSO_REVIEW_CHANNEL": ""}, "serve") as service:
            service.ready()
            sandbox.wait_for(lambda: sandbox.courier.connected)
            slack(timed, team, dice)
    return {name: median(times) for name, times in timed.times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", nargs="+")
    results = [measure(home) for home in parser.parse_args().homes]
    for name in results[0]:
        print(f"| {name} | {' | '.join(f'{result[name]:,.0f}' for result in results)} |")


if __name__ == "__main__":
    main()
