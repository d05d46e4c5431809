"""However the executor dies, each issue lands once, and nothing is left behind or lost."""

import os
import resource
import shutil
import signal

import psutil
import pytest

from executor.operations.cleanup import clean_up
from executor.process import git_commands
from executor.process.orphans import MARK, is_running
from executor.reports.invariants import examine
from executor.reports.metrics import measure
from executor.reports.snapshot import take_snapshot
from executor.sandbox.lifecycle import sandbox_root
from executor.sandbox.sweep import sweep_orphans
from executor.scheduler.loop import Until
from tests.stories.test_sandbox import bound_by_permissions
from tests.support.clocks import suspension
from tests.support.executing import WRITE_A_FILE, between_locks, by_run, endings
from tests.support.forked import FORK
from tests.support.forked_executor import ForkedExecutor, ask, keep_off_the_system_bus, send
from tests.support.in_process import execute
from tests.support.repo import PATIENCE, wait_until

pytestmark = pytest.mark.usefixtures("users_shell")

LANDED, CRASHED = ("landed", None), ("interrupted", "crash")
HALF_THEN_HANG = "echo half > half; echo at work; sleep 300"


@pytest.fixture(autouse=True)
def _no_system_bus(repo):
    """Being autouse, this comes before `users_shell` copies the environment."""
    keep_off_the_system_bus(repo)


@pytest.fixture
def start(repo):
    started = []

    def start(*arguments, **settings):
        started.append(ForkedExecutor(repo, *arguments, **settings))
        return started[-1]

    yield start
    for executor in started:
        executor.close()


def violated(repo, before=None):
    return {finding.check for finding in ask(repo, examine, before) if finding.subjects}


def metrics(project):
    with project.reading() as db:
        return measure(db)


def wait_for_the_agent(repo):
    logs = repo.path / ".beads/runs"
    wait_until(lambda: any(b"at work" in log.read_bytes() for log in logs.glob("*/*.log")))


def wait_for(file):
    return f"echo at work; until [ -e {file} ]; do sleep 0.05; done"


def crash_in_mid_run(repo, start, agent=HALF_THEN_HANG):
    """Git and the shim die too, as in a power cut."""
    executor = start(agent)
    wait_for_the_agent(repo)
    executor.signal(signal.SIGSTOP)
    executor.signal(signal.SIGKILL, with_descendants=True)
    executor.wait()


def age(*files):
    for file in files:
        file.touch()
        os.utime(file, (0, 0))


@pytest.mark.parametrize(
    ("stage", "history"),
    [
        ("vc: follow the base", [LANDED]),
        ("worktree add", [LANDED]),
        ("true # the gate", [LANDED]),
        ("--detach .*/vc-r-[^/]* ", [CRASHED, LANDED]),
        ("# the agent", [CRASHED, LANDED]),
        ("write-tree", [CRASHED, LANDED]),
        ("update-ref refs/vc/saved/r-", [CRASHED, LANDED]),
        ("vc: land", [CRASHED, LANDED]),
        ("--grep=Vc-Run", [LANDED]),
        ("update-ref -d", [LANDED]),
    ],
)
def test_a_kill_at_any_stage_is_followed_by_one_landing(repo, start, stage, history):
    issue = repo.create("One")
    repo.write({"README.md": "Stashed"})
    repo.git("stash")
    repo.write({"README.md": "Changed", "staged": "", "untracked": ""})
    repo.git("add", "staged")
    before = ask(repo, take_snapshot)
    work = (f"{WRITE_A_FILE} # the agent", "true # the gate")
    assert start(*work, dies_at=stage).wait() == -signal.SIGKILL

    execute(repo, *work)

    assert endings(repo) == history
    assert repo.show(issue)["status"] == "closed"
    assert repo.git("rev-list", "--count", "main..vc/landed") == "1"
    assert violated(repo, before) == set()


def test_a_kill_in_the_gates_ends_their_whole_tree_at_once_and_keeps_the_work(repo, start):
    repo.create("One")
    scatter = "(setsid env -i sleep 300 &); (trap '' TERM; exec sleep 300) &"
    executor = start("touch new", f"if [ -e new ]; then {scatter} echo at work; sleep 300; fi")
    wait_for_the_agent(repo)
    family = executor.process.children(recursive=True)

    executor.signal(signal.SIGKILL)

    wait_until(lambda: not any(map(is_running, family)), "the gate's processes to end")
    execute(repo, "test -e new")
    assert endings(repo) == [CRASHED, LANDED]


def test_recovery_waits_for_the_ref_update_that_outlived_its_executor(repo, start, monkeypatch):
    repo.create("One")
    slow_git = repo.scratch / "slow/git"
    slow_git.parent.mkdir()
    holding = f"touch {repo.scratch}/held; ({wait_for(repo.scratch / 'go')}) > /dev/null"
    delay = f"""case "$*" in *'vc: land'*) {holding};; esac"""
    slow_git.write_text(f'#!/bin/sh\n{delay}\nexec {shutil.which("git")} "$@"\n')
    slow_git.chmod(0o755)
    repo.env["PATH"] = f"{slow_git.parent}:{repo.env['PATH']}"
    executor = start()
    wait_until((repo.scratch / "held").exists)
    executor.signal(signal.SIGKILL)
    executor.wait()

    is_brief_git, seen = git_commands._is_brief_git, FORK.Semaphore(0)

    def counted(process):
        if found := is_brief_git(process):
            seen.release()
        return found

    monkeypatch.setattr(git_commands, "_is_brief_git", counted)
    successor = start("exit 1")
    assert all(seen.acquire(timeout=PATIENCE) for _ in range(3)), "it does not wait"
    (repo.scratch / "go").touch()

    assert successor.wait() == 0
    assert (endings(repo), violated(repo)) == ([LANDED], set())


def test_only_a_dead_executors_claim_is_freed_and_a_look_alike_lives(repo, start):
    dead, theirs = repo.create("Dead"), repo.create("Theirs", "-a", "someone")
    repo.bd("update", theirs, "--status", "in_progress")
    doomed = start(HALF_THEN_HANG)
    wait_for_the_agent(repo)
    live = repo.create("Live")
    start("sleep 300", workers=1)
    wait_until(lambda: repo.runs(live))
    doomed.signal(signal.SIGKILL)
    doomed.wait()
    decoy = repo.start("sleep", "300")
    repo.sql(f"UPDATE executors SET pid = {decoy.pid}")

    ask(repo, clean_up)

    statuses = [repo.show(issue)["status"] for issue in (dead, live, theirs)]
    assert statuses == ["open", "in_progress", "in_progress"]
    assert (decoy.poll(), violated(repo)) == (None, set())


def test_cleanup_saves_the_work_and_clears_a_torn_record_and_our_own_locks(repo, start):
    repo.create("One")
    crash_in_mid_run(repo, start, f"mkdir -p shut/in; chmod 0 shut; {HALF_THEN_HANG}")
    [run], git_dir = repo.runs(), repo.path / ".git"
    (git_dir / f"worktrees/vc-{run['id']}/commondir").write_text("")
    (git_dir / "refs/vc/saved").mkdir(exist_ok=True)
    ours = ["refs/heads/vc/landed", f"refs/vc/saved/{run['id']}", "packed-refs"]
    ours.append(f"vc/sandboxes/{run['id']}.index")
    theirs = ["index", "refs/heads/main"]
    age(*(git_dir / f"{name}.lock" for name in ours + theirs))
    assert repo.vc("cleanup", "--dry-run")["found"]["sandboxes"] == [run["id"]]
    lagging = set() if repo.session().database.is_shared else {"file"}  # as any clone's may
    assert violated(repo) == {"executors", "claims", "sandboxes", "locks", *lagging}

    said = repo.run(*bound_by_permissions(), "vc", "cleanup").stdout

    [run] = repo.runs()
    assert repo.git("show", f"{run['saved_ref']}:half") == "half"
    assert run["saved_ref"] in said
    assert [name for name in ours + theirs if (git_dir / f"{name}.lock").exists()] == theirs
    assert repo.vc("doctor", "--agent-command", "true", "--no-gates")["ok"]


def test_without_the_database_work_is_still_saved_and_a_landing_is_not_redone(repo, start):
    landed, cut_short = repo.create("Landed"), repo.create("Cut short")
    assert start(dies_at="--grep=Vc-Run").wait() == -signal.SIGKILL
    repo.lose_database()
    crash_in_mid_run(repo, start)
    repo.lose_database()

    execute(repo)

    assert [repo.show(issue)["status"] for issue in (landed, cut_short)] == ["blocked", "closed"]
    assert [run["issue"] for run in repo.runs()] == [cut_short]
    saved = repo.git("for-each-ref", "--format=%(refname)", "refs/vc/saved").split()
    assert any("half" in repo.git("ls-tree", "--name-only", ref) for ref in saved)
    assert violated(repo) == set()


def test_a_run_that_could_not_be_settled_is_freed_while_its_executor_lives(repo, start):
    repo.create("First")
    issue = repo.create("Second")
    agent = by_run(Second=f"echo half > half; {wait_for(repo.scratch / 'go')}")
    executor = start(agent, until=Until.STOPPED, poll_interval="100ms")
    wait_for_the_agent(repo)
    limit = executor.process.rlimit(resource.RLIMIT_FSIZE)
    executor.process.rlimit(resource.RLIMIT_FSIZE, (0, limit[1]))
    (repo.scratch / "go").touch()
    wait_until(lambda: "sandboxes" in violated(repo), "the run to be given up")
    executor.advance(10)

    executor.process.rlimit(resource.RLIMIT_FSIZE, limit)

    wait_until(lambda: endings(repo, issue)[0] == ("interrupted", "environment"))
    saved = wait_until(lambda: repo.runs(issue)[0]["saved_ref"])
    assert repo.git("show", f"{saved}:half") == "half"
    assert is_running(executor.process)


def test_a_stop_longer_than_the_timeouts_is_no_failure_and_is_recorded(
    repo, session, start, monkeypatch
):
    let_an_hour_pass = suspension(monkeypatch, repo.scratch)
    repo.create("One")
    agent = f"{wait_for(repo.scratch / 'go')}; touch one"
    executor = start(agent, timeout="30m", idle_timeout="30m")
    wait_for_the_agent(repo)
    with between_locks(repo, session):
        stopped = executor.signal(signal.SIGSTOP, with_descendants=True)
        wait_until(lambda: executor.process.status() == psutil.STATUS_STOPPED)
    let_an_hour_pass()
    ask(repo, clean_up)
    (repo.scratch / "go").touch()

    send(stopped, signal.SIGCONT)

    assert (executor.wait(), endings(repo)) == (0, [LANDED])
    assert repo.sql("SELECT 1 FROM events WHERE kind = 'gap'")


def test_an_agent_that_dies_during_a_stop_frees_its_slot_uncharged(repo, start, monkeypatch):
    let_an_hour_pass = suspension(monkeypatch, repo.scratch)
    repo.create("One")
    agent = by_run("test -e half", One_1=f"echo $$ > {repo.scratch}/pid; {HALF_THEN_HANG}")
    executor = start(agent, max_attempts=1)
    wait_for_the_agent(repo)

    stopped = executor.signal(signal.SIGSTOP, with_descendants=True)
    wait_until(lambda: executor.process.status() == psutil.STATUS_STOPPED)
    os.kill(int((repo.scratch / "pid").read_text()), signal.SIGKILL)
    let_an_hour_pass()
    send(stopped, signal.SIGCONT)

    assert (executor.wait(), endings(repo)) == (0, [CRASHED, LANDED])
    assert " asleep" in repo.run("vc", "report").stdout


def test_the_sweep_counts_our_strays_and_spares_another_repositorys_processes(repo):
    repo.write({"vc.toml": '[sandbox]\nroot = "../boxes"\n'})
    root = ask(repo, sandbox_root)
    (root / "r-theirs").mkdir(parents=True)
    ours, theirs = (
        psutil.Process(repo.start("env", f"{MARK}={root / name}", "sleep", "300").pid)
        for name in ("r-gone", "r-theirs")
    )
    wait_until(lambda: ours.name() == theirs.name() == "sleep")
    assert violated(repo) == {"processes"}

    ask(repo, sweep_orphans)

    assert (is_running(ours), is_running(theirs)) == (False, True)
    assert ask(repo, metrics).strays_found == 1


def test_folders_are_bounded_and_expiry_spares_open_issues_and_every_metric(repo):
    _, given_up, parked = (repo.create(title) for title in ("Good", "Bad", "Bad too"))
    alone = 'test "$(ls ../.. | wc -l)" = 1'
    execute(repo, by_run(Bad="touch bad"), "test ! -e bad", repairs=0, sandbox={"setup": alone})
    repo.bd("close", given_up)
    ask(repo, lambda project: project.log_event("strays", "Ended 2 strays.", count=2))
    before = ask(repo, metrics)
    assert not any(ask(repo, clean_up))
    repo.write({"vc.toml": '[keep]\nevents = "1ms"\nlogs = "1ms"\nrefs = "1ms"\n'})

    ask(repo, clean_up)

    [kept] = repo.runs(parked)
    assert repo.git("for-each-ref", "--format=%(refname)", "refs/vc/saved") == kept["saved_ref"]
    assert [folder.name for folder in repo.path.glob(".beads/runs/*")] == [kept["id"]]
    assert repo.runs(given_up)[0]["saved_ref"] is None
    assert repo.sql("SELECT kind FROM events") == [("strays",)]
    assert (ask(repo, metrics), violated(repo)) == (before, set())


def test_the_checker_notices_each_kind_of_violation(repo):
    issue = repo.create("One")
    before = ask(repo, take_snapshot)
    execute(repo)
    [run] = repo.runs()
    assert violated(repo, before) == set()

    noticed = set()

    def newly():
        new = violated(repo, before) - noticed
        noticed.update(new)
        return new

    repo.sql("DELETE FROM green_trees")
    assert newly() == {"proven"}
    message = f"Again\n\nVc-Run: {run['id']}"
    again = repo.git("commit-tree", "-p", "vc/landed", "-m", message, "vc/landed^{tree}")
    repo.git("branch", "-f", "vc/landed", again)
    assert newly() == {"once"}
    repo.git("branch", "-f", "vc/landed", "main")
    assert newly() == {"landed"}
    repo.git("branch", "-f", "vc/landed", again)
    repo.sql("UPDATE runs SET commit_id = NULL")
    assert newly() == {"recorded"}
    repo.bd("reopen", issue)
    execute(repo, "touch two")
    assert newly() == {"redone"}
    (repo.path / f".git/worktrees/vc-{run['id']}").mkdir(parents=True)
    assert newly() == {"folders"}
    repo.sql("UPDATE issues SET line = line || ' '")
    assert newly() == {"file"}
    repo.sql("UPDATE runs SET executor_id = 'nobody'")
    assert newly() == {"database"}
    assert not repo.vc("doctor", "--agent-command", "true", "--no-gates", status=1)["ok"]


@pytest.mark.parametrize(
    "change",
    [
        "echo more >> README.md",
        "touch new",
        "git rm -q --cached README.md",
        "git config some.key value",
        "git update-ref --create-reflog refs/stash HEAD",
    ],
)
def test_the_checker_notices_any_change_to_what_is_the_users(repo, change):
    before = ask(repo, take_snapshot)

    repo.run("sh", "-c", change)

    assert violated(repo, before) == {"checkout"}
