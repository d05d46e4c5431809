"""`vc sync`, the executor's syncing and `vc doctor`, also while the forge fails."""

import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from executor.project import open_project
from executor.run.context import build_context_without_agents
from executor.sandbox.bubblewrap import why_unavailable
from executor.sync.syncer import Syncer
from tests.support.executing import (
    WRITE_A_FILE,
    command_line,
    drain,
    endings,
    pause,
    report,
    while_paused,
)
from tests.support.forge.bed import OWNER, STRANGER, WRITER
from tests.support.forge.proxy import WRITES
from tests.support.repo import Repo, wait_until

PULL_REQUESTS = 'land = "pr"'


def landed_files(repo):
    return repo.git("ls-tree", "--name-only", "vc/landed").split()


def test_sync_needs_no_agent_and_brings_an_issue_in_once(repo, forge):
    forge.connect(repo)
    number = forge.issue("Tidy the cart")

    said = repo.run("vc", "sync").stdout
    again = repo.vc("sync")

    [issue] = repo.bd("list")
    assert issue["external_ref"] == forge.show(number)["html_url"]
    assert issue["id"] in said
    assert issue["id"] in repo.issue_file.read_text()
    assert again == {"forge": f"{forge.url}/{forge.repo}", "events": []}
    assert "The forge was last synced" in repo.run("vc", "status").stdout


def test_a_drain_takes_what_its_last_sync_brings(repo, github):
    github.connect(repo)
    local = repo.create("Tidy the shelf")
    executor = repo.start(*command_line(f"{pause(repo)}; {WRITE_A_FILE}", "--drain"))

    with while_paused(repo):
        wait_until(lambda: len(github.proxy.seen(r"/issues\?")) > 1, "the sync as the run starts")
        number = github.issue("Tidy the cart")

    assert executor.wait() == 0
    assert [run["issue"] == local for run in repo.runs()] == [True, False]
    assert endings(repo) == [("landed", None)] * 2
    assert len(github.comments(number)) == 1


def test_an_outage_stops_no_work_and_is_made_up_for(repo, github):
    github.connect(repo)
    number = github.issue("Tidy the cart")
    repo.vc("sync")
    repo.create("Tidy the shelf")

    with github.proxy.failing(status=401):
        said = drain(repo).stdout
        refusal = repo.run("vc", "sync", status=1).stderr
        morning = repo.run("vc", "report").stdout

    assert endings(repo) == [("landed", None)] * 2
    assert said.count("Could not sync") == 1
    assert "The last sync with the forge failed" in said
    assert "token" in refusal
    assert "The forge was last synced" in morning
    assert "works again" in repo.run("vc", "sync").stdout  # at once, whatever the back-off
    assert len(github.comments(number)) == 1
    assert repo.vc("status")["forge"]["problem"] is None


def test_sync_fails_while_work_cannot_be_pushed(repo, github):
    github.connect(repo, PULL_REQUESTS)
    issue = repo.create("Tidy the shelf")

    with github.proxy.failing("git-receive-pack", git=True):
        drain(repo)
        assert issue in repo.run("vc", "sync", status=1).stderr

    repo.vc("sync")
    assert len(github.pulls()) == 1


def test_a_background_executor_syncs(repo, github):
    github.connect(repo)
    number = github.issue("Tidy the cart")

    repo.run(*command_line(WRITE_A_FILE, "--drain", "--background"))

    wait_until(lambda: not repo.vc("status")["alive"], "its exit")
    assert endings(repo) == [("landed", None)]
    assert len(github.comments(number)) == 1


def test_executors_that_poll_together_make_one_round(repo, github, monkeypatch):
    github.connect(repo)
    repo.enter(monkeypatch)
    syncers = [Syncer(build_context_without_agents(open_project({"gates": []}))) for _ in range(3)]

    with ThreadPoolExecutor(len(syncers)) as threads:
        results = set(threads.map(Syncer.sync, syncers))

    assert [it.problem for it in results] == [None]
    assert len(github.proxy.seen(r"/issues\?")) == 1


def test_nothing_is_asked_during_a_rate_limit_even_by_a_new_process(repo, github):
    github.connect(repo)
    with github.proxy.failing(status=429, headers={"retry-after": "600"}):
        repo.run("vc", "sync", status=1)
    github.proxy.requests.clear()
    repo.create("Tidy the shelf")

    refusal = repo.run("vc", "sync", status=1).stderr
    drain(repo)

    assert "Nothing is asked of it before" in refusal
    assert endings(repo) == [("landed", None)]
    assert github.proxy.requests == []


@pytest.mark.parametrize("command", [["vc", "sync"], command_line("true", "--drain")])
def test_ctrl_c_ends_a_call_that_hangs(repo, github, command):
    github.connect(repo)
    with github.proxy.failing(hangs=True) as hit:
        process = repo.start(*command)
        wait_until(hit.is_set, "the call")

        process.send_signal(signal.SIGINT)

        assert process.wait(8) == 130
    assert "Traceback" not in process.stderr.read()


def test_local_work_lands_while_the_forge_hangs(repo, github):
    github.connect(repo)
    repo.create("Tidy the shelf")

    with github.proxy.failing(hangs=True, git=True):
        started = time.monotonic()
        executor = repo.start(*command_line(WRITE_A_FILE, "--drain"))
        wait_until(lambda: endings(repo) == [("landed", None)], "the landing")
        assert time.monotonic() - started < 40

    assert executor.wait() == 0


@pytest.mark.parametrize("agent_ends", [True, False])
def test_work_whose_label_is_removed_is_stopped_and_does_not_land(repo, github, agent_ends):
    github.connect(repo)
    number = github.issue("Tidy the cart")
    executor = repo.start(*command_line(f"touch cart.txt; {pause(repo)}", "--drain"))
    wait_until((repo.scratch / "paused").exists, "the agent")
    wait_until(lambda: github.comments(number), "the sync as the run starts")

    github.unlabel(number)
    if agent_ends:
        (repo.scratch / "go").touch()

    assert executor.wait(40) == 0
    assert [outcome for outcome, _ in endings(repo)] == ["interrupted"]
    assert "cart.txt" not in landed_files(repo)


def test_a_kill_after_each_write_doubles_and_loses_nothing(repo, gitea, monkeypatch):
    gitea.connect(repo, f"{PULL_REQUESTS}\nmax_attempts = 9", by=WRITER, file_discoveries=True)
    number, carry_out, written = gitea.issue("Tidy the cart"), gitea.proxy.upstream, set()

    def kill_before_the_answer(request):
        answer = carry_out(request)
        write = (request.method, re.sub(r"comments/\d+", "", request.path))
        is_read = request.method == "GET" or request.path.endswith("upload-pack")
        if not is_read and write not in written:
            written.add(write)
            repo.started[-1].kill()
        return answer

    def drain_through_kills(agent):
        written.clear()
        while (status := repo.start(*command_line(agent, "--drain")).wait()) != 0:
            assert status == -signal.SIGKILL

    monkeypatch.setattr(gitea.proxy, "upstream", kill_before_the_answer)
    drain_through_kills(f"echo one > cart.txt; {report('completed', 'Did it', 'Rename things')}")
    [pull] = gitea.pulls()
    gitea.review(pull["number"], body="Make it two", by=OWNER)
    [found] = (it["id"] for it in repo.bd("list") if it["title"] == "Rename things")
    repo.vc("triage", "--accept", found)
    drain_through_kills(f"test -e cart.txt && echo two > cart.txt || {report('question')}")

    assert [it["title"] for it in gitea.issues()] == ["Tidy the cart", "Rename things"]
    [_], [status], [reply] = gitea.pulls(), gitea.comments(number), gitea.comments(pull["number"])
    assert pull["html_url"] in status["body"]
    assert "Updated for the review" in reply["body"]
    assert gitea.git("rev-list", "--count", f"main..{pull['head']['ref']}") == "2"
    assert gitea.git("show", f"{pull['head']['ref']}:cart.txt") == "two"


def test_each_night_may_start_from_a_fresh_clone_with_only_the_token(repo, github):
    github.connect(repo, PULL_REQUESTS, git_login=False)
    number = github.issue("Tidy the cart")

    def night(name, agent="true"):
        clone = Repo(repo.scratch / name / "shop", repo.commands)
        clone.git("clone", "-q", github.remote, ".")
        clone.env["VC_FORGE_TOKEN"] = github.token
        clone.run("vc", "init")
        drain(clone, f"echo {name} | tee -a cart.txt {repo.scratch}/nights; {agent}")

    night("first")
    [pull] = github.pulls()
    github.review(pull["number"], body="Add a line, please")
    night("asking", report("question", "Which line?"))
    asked = github.comments(number)
    night("idle")
    assert github.comments(number) == asked
    github.next_second()
    github.comment(pull["number"], "Any line will do")
    night("revising")
    night("idle-again")

    assert (repo.scratch / "nights").read_text().split() == ["first", "asking", "revising"]
    assert github.git("show", f"{pull['head']['ref']}:cart.txt").split() == ["first", "revising"]
    assert (len(github.pulls()), len(github.comments(number))) == (1, 1)


@pytest.mark.parametrize("variable", ["VC_FORGE_TOKEN", "GH_TOKEN"])
@pytest.mark.parametrize("confine", ["none", "required"])
def test_the_token_reaches_no_command_log_or_database(repo, github, variable, confine):
    if confine == "required" and (why := why_unavailable()):
        pytest.skip(why)
    github.connect(repo, f'confine = "{confine}"\n[sandbox]\npass_env = ["*"]', git_login=False)
    token = repo.env[variable] = repo.env["COPY"] = repo.env.pop("VC_FORGE_TOKEN")
    if confine == "required":
        repo.git("remote", "set-url", "origin", github.remote.replace("//", f"//me:{token}@"))
    look = f"(env; git config --list) | tee -a {repo.scratch}/seen"
    repo.write({".git/hooks/pre-commit.sh": f"#!/bin/sh\n{look}"})
    (repo.path / ".git/hooks/pre-commit.sh").rename(repo.path / ".git/hooks/pre-commit")
    github.issue("Tidy the cart")
    repo.cold = True
    agent = f"{look}; {pause(repo)}; {WRITE_A_FILE}"
    executor = repo.start(*command_line(agent, "--drain", gate=look))

    with while_paused(repo), open(f"/proc/{executor.pid}/environ") as shown:
        assert token not in shown.read()

    assert token not in "".join(executor.communicate())
    assert endings(repo) == [("landed", None)]
    assert "remote.origin.url" in (repo.scratch / "seen").read_text()
    found = repo.run("grep", "-rlF", "--", token, repo.scratch / "seen", ".", status=None).stdout
    assert set(found.split()) <= {"./.git/config"}


def test_doctor_checks_the_token_its_rights_and_the_label(repo, forge):
    forge.connect(repo)

    def checks(token):
        flags = ("--agent-command", "true", "--gate", "true")
        found = repo.vc("doctor", *flags, env={"VC_FORGE_TOKEN": token}, status=None)["checks"]
        return [it["status"] for it in found if it["check"] in ("forge", "rights", "label")]

    assert checks(forge.token) == ["ok", "ok", "ok"]
    assert checks("0" * 40) == checks("") == ["failed"]
    if forge.kind == "gitea":
        for scopes in (("read:issue", "write:repository"), ("write:issue", "read:repository")):
            assert checks(forge.server.new_token(OWNER, "read:user", *scopes)) == ["ok", "failed"]
    repo.write({"vc.toml": forge.toml(label="mistyped")})
    assert checks(forge.tokens[STRANGER]) == ["ok", "failed", "failed"]
    assert "has no label mistyped" in repo.run("vc", "sync").stdout
    assert {it.status for it in forge.proxy.seen(WRITES)} <= {403, 404, 422}
