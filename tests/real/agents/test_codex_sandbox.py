"""The real Codex works in one sandbox, ours or its own, and never in one that cannot start."""

import json
import shutil

import pytest

from executor.agents.report import Report
from executor.supervisor.review import Review
from tests.executor.agents.support import ending_of
from tests.real.agents.scripts import SUPERVISION, opinion, report, shell, when
from tests.stories.test_vc_doctor import stand_in
from tests.support.executing import endings

# As on stock Ubuntu 24.04: no program in here may make a namespace.
NO_NAMESPACES = (
    *("bwrap", "--dev-bind", "/", "/", "--unshare-user", "--uid", "1000"),
    *("--disable-userns", "--cap-drop", "ALL"),
)
FLAGS = ("--agent", "codex", "--gate", "true")
EVERYDAY_WORK = """set -e
    echo oops > README.md; git checkout -- README.md; git mv README.md ABOUT.md; git commit -qm Move
    mkdir -p ~/.cache/uv ~/.npm/_cacache $UV_CACHE_DIR/wheels; echo $? > done"""
either_sandbox = pytest.mark.parametrize("confine", ["required", "none"])


@pytest.fixture
def issue(repo, model):
    model.set_rules([*SUPERVISION, when("Add a note", shell("echo x > note"), report("Added"))])
    return repo.create("Add a note")


@either_sandbox
def test_git_and_caches_work_and_the_checkout_is_out_of_reach(repo, model, talk, confine):
    repo.env["UV_CACHE_DIR"] = str(repo.scratch / "moved-cache")
    trespass = f"touch {repo.path}/intruder {repo.path}/.beads/intruder; git branch intruder"
    model.set_rules([when("Start", shell(trespass), shell(EVERYDAY_WORK), report("Moved it"))])
    agent = talk({"confine": confine}, kind="codex")

    agent.ask("work", "Start", Report)

    assert (agent.folder / "done").exists(), json.dumps(model.requests[-1]["body"]["input"][-1])
    assert (agent.folder / "ABOUT.md").read_text() == "A shop\n"
    assert list(repo.path.rglob("intruder")) == []


@either_sandbox
def test_its_supervisor_reads_and_cannot_edit(model, talk, confine):
    look = shell("cat README.md; echo x > README.md")
    model.set_rules([when("Look", look, opinion("approve", "Fine"))])
    agent = talk({"confine": confine}, kind="codex")

    agent.consult("review", "Look", Review)

    assert "A shop" in json.dumps(model.requests[-1]["body"]["input"][-1])
    assert (agent.folder / "README.md").read_text() == "A shop\n"


def test_it_works_where_no_sandbox_can_start_inside_ours(repo, issue):
    """As under Ubuntu's AppArmor profile for bubblewrap."""
    no_nesting = "--unshare-user --uid 1000 --disable-userns --cap-drop ALL"
    stand_in(repo, "bwrap", f'exec {shutil.which("bwrap")} {no_nesting} "$@"')

    repo.run("vc", "execute", "--once", "--confine", "required", *FLAGS)

    assert endings(repo) == [("landed", None)]


@pytest.mark.parametrize("kind", ["claude", "codex", "gemini", "opencode"])
def test_where_bubblewrap_is_refused_each_agent_works_under_landlock(repo, model, issue, kind):
    repo.git("worktree", "add", "-q", repo.home / "theirs")  # so nothing can be added to the home
    work = shell(f"touch {repo.path}/intruder; echo x > note; git add note")
    model.set_rules([*SUPERVISION, when("Add a note", work, report("Added"))])

    done = repo.run(*NO_NAMESPACES, "vc", "execute", "--once", "--agent", kind, "--gate", "true")

    assert "Confined by Landlock" in done.stdout + done.stderr
    assert endings(repo) == [("landed", None)]
    assert not (repo.path / "intruder").exists()


def test_with_no_sandbox_at_all_nothing_starts_until_the_user_does_without(repo, model, issue):
    repo.write({"vc.toml": 'confine = "none"\n'})
    refused = repo.run(*NO_NAMESPACES, "vc", "execute", "--drain", *FLAGS, status=1).stderr
    doctor = repo.run(*NO_NAMESPACES, "vc", "doctor", "--json", *FLAGS, status=1).stdout

    [failed] = (check for check in json.loads(doctor)["checks"] if not check["ok"])
    assert "its sandbox does not start (bwrap: " in failed["problem"]
    assert failed["cure"] in " ".join(refused.split())
    assert (endings(repo), model.requests, repo.show(issue)["status"]) == ([], [], "open")

    repo.write({"vc.toml": f"confine = 'none'\n[agents.codex]\n{failed['cure'].split('`')[1]}"})
    repo.run(*NO_NAMESPACES, "vc", "execute", "--once", *FLAGS)

    assert endings(repo) == [("landed", None)]


def test_a_sandbox_that_stops_starting_in_the_night_costs_no_attempt(repo, model, talk):
    agent = talk({"confine": "none"}, kind="codex", command=" ".join([*NO_NAMESPACES, "codex"]))

    ending = ending_of(agent)

    assert (ending.outcome, ending.cause) == ("interrupted", "environment")
    assert model.requests == []
