"""Each command, once, as a new process."""

import json

from benchmarks.deployments import nonsense
from benchmarks.interfaces.stores import ABOUT_EVIDENCE, PROJECTS, QUESTIONS, open_brain
from brain.notes import capture
from policies.access import THE_OPERATOR
from policies.intake import Run
from policies.labels import Audience, Intake
from policies.notes import Candidate
from tests.sayso.service.running import sayso


def measure(timed, home, dice):
    env = {"SAYSO_HOME": str(home)}

    def run(command, *arguments, stdin="", code=0):
        with timed(f"`sayso {command}`"):
            ran = sayso(env, *command.split(), *arguments, stdin=stdin)
        assert ran.returncode == code, (command, ran.stdout, ran.stderr)
        return json.loads(ran.stdout) if "--json" in arguments else None

    sayso(env, "recall", QUESTIONS[-1])  # Python compiles each module at its first use.
    _read(run)
    _decide(run, *_new_notes(home, dice))
    _organize(run)
    _write(run, dice)
    _connect(run, home, dice)


def _read(run):
    for command in ("--help", "manifest", "migrate", "retry", "status", "pending"):
        run(command)
    run("doctor", code=1)  # It has no token.
    run("changes")
    run("brief", PROJECTS[0])
    run("show", run("recall", ABOUT_EVIDENCE, "--json")["hits"][0]["id"])


def _decide(run, private, first, second, third, fourth):
    run("hold", first)
    run("reject", first)
    run("undo", first)
    run("promote", first)
    run("says-who", first)
    run("confirm", first)
    run("replace", first, second)
    run("retire", second)
    run("keep-both", third)
    run("merge", third, fourth)
    run("graduate", private)


def _write(run, dice):
    run("capture", "--external", stdin=json.dumps([{"body": nonsense(dice)}]))
    saved = run("remember", nonsense(dice), "--json")["id"]
    edited = run("edit", saved, nonsense(dice), "--json")["id"]
    run("forget", run("reclassify", edited, "decision", "--json")["id"])


def _organize(run):
    run("project list")
    run("project add", "Composer", "--alias", "playground")
    run("project remove", "Composer", "--alias", "playground")
    run("project rename", "Composer", "Explorer")
    run("project merge", "Explorer", PROJECTS[-1])
    run("project suggest")


def _connect(run, home, dice):
    """On a folder of a few lines, so that the figures show only what the store's size adds."""
    folder = home.with_name("folder")
    for name in ("Zorblat", "Quenby", "drafts"):
        (folder / name).mkdir(parents=True)
        (folder / name / f"{name} brief.md").write_text(
            f"# {name} brief\n\n{name}: {nonsense(dice)}."
        )
    run("connect folder", folder, "--audience", "team")
    run("sync")
    number = run("disconnect", "folder", folder, "--json")["id"]
    run("connect folder", folder, "--audience", "team")
    run("exclude", number, "drafts", "--yes")
    run("include", number, "drafts")
    for name in ("Zorblat", "Quenby"):
        run("project add", name)
    yes, no, *_ = (
        each["id"] for each in run("project suggest", "--json") if "brief" in each["title"]
    )
    run("project accept", yes)
    run("project dismiss", no)
    run("erase project", "Zorblat", "--yes")
    run("erase connection", number, "--yes")


def _new_notes(home, dice):
    """The ids of a private note and of four that wait."""
    brain = open_brain(home)
    private = Run.save(THE_OPERATOR, Audience.channel("C0PRIVATE"))
    runs = [private, *[Run.conclusions("a benchmark", Intake.EXTERNAL, THE_OPERATOR)] * 4]
    notes = [capture.save(brain, run, Candidate("", nonsense(dice))).note for run in runs]
    brain.db.close()
    return [note.slug for note in notes]
