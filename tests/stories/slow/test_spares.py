"""A sandbox that is set up ahead of its run is as good as a new one, and is never left behind."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from executor.reports.invariants import examine
from executor.sandbox import spare as spare_module
from executor.sandbox.record import read_record
from executor.sandbox.spare import Spare
from executor.scheduler import spares
from tests.support.executing import (
    WRITE_A_FILE,
    assert_nothing_left_behind,
    by_run,
    command_line,
    drain,
    endings,
    pause,
    sandbox_processes,
)
from tests.support.in_process import execute, open_context
from tests.support.repo import PATIENCE, Repo, wait_until

pytestmark = pytest.mark.usefixtures("users_shell")

LANDED = ("landed", None)
INSTALL = "mkdir node_modules; cp lock node_modules/; pwd > node_modules/path"


@pytest.fixture(autouse=True)
def locked(repo):
    repo.commit({"lock": "1\n", ".gitignore": "node_modules\n.env\n"})


def wait_for(condition):
    return f"until {condition}; do sleep 0.02; done"


def test_the_next_run_finds_its_own_commit_set_up_and_nothing_of_the_last_run(repo):
    for title in ("Upgrade", "Fail", "Look"):
        repo.create(title)
    made, seen = repo.scratch / "made", repo.scratch / "seen"
    setup = f"{INSTALL}; echo $(cat lock) $PWD >> {made}"

    def until_made(lock, times):
        return wait_for(f"[ $(grep -c '^{lock} ' {made}) -ge {times} ]")

    look = f'echo $(cat node_modules/lock) $(ls node_modules "$TMPDIR"/litter) >> {seen}'
    look += '; test "$(cat node_modules/path)" = "$PWD" || exit 1'
    litter = 'touch node_modules/litter "$TMPDIR/litter"'
    agent = by_run(
        Upgrade=f"{look}; {litter}; echo 2 > lock",
        Fail=f"{look}; {litter}; {until_made(2, 3)}; cp {made} {made}.before-look; exit 1",
        Look=f"{look}; grep -q $PWD {made}.before-look && {WRITE_A_FILE}",
    )
    # The candidate is set up twice before it lands: for its gates, and for the next run.
    gate = "cmp lock node_modules/lock && test ! -e node_modules/litter"
    gate += f" && if grep -q 2 lock; then {until_made(2, 2)}; fi"

    execute(repo, agent, gate, sandbox={"setup": setup, "spares": True})

    assert endings(repo) == [LANDED, ("failed", "agent_error"), LANDED]
    listing = "node_modules: lock path"
    assert seen.read_text().splitlines() == [f"{lock} {listing}" for lock in "122"]
    logs = {folder.name for folder in repo.path.glob(".beads/runs/r-*")}
    assert logs == {run["id"] for run in repo.runs()}


@pytest.mark.parametrize("change", ["nothing", "the commit", "its files", "a copied file"])
def test_a_spare_is_replaced_if_anything_has_changed(repo, change):
    repo.write({".env": "old"})
    project = open_context(repo, sandbox={"copy": [".env"]})[0].project
    commit, made = repo.git("rev-parse", "HEAD"), repo.scratch / "made"
    with ThreadPoolExecutor() as threads, pytest.MonkeyPatch.context() as patch:
        stamps, stamp = [], spare_module._contents
        patch.setattr(spare_module, "_contents", lambda it: stamps.append(stamp(it)) or stamps[-1])
        spare = Spare(project, commit, f"{INSTALL}; echo >> {made}", threads)
        wait_until(lambda: stamps, "the set-up")
        if change == "the commit":
            commit = repo.commit({"lock": "2\n"})
        elif change == "its files":
            (read_record(project, spare.name).worktree / "node_modules/lock").write_text("forged")
        elif change == "a copied file":
            repo.write({".env": "new"})

        with spare.open(project, commit) as sandbox:
            assert (sandbox.record.name, sandbox.set_up_for) == (spare.name, commit)
            for theirs, ours in (("node_modules/lock", "lock"), (".env", ".env")):
                assert (sandbox.path / theirs).read_text() == (repo.path / ours).read_text()

    assert len(made.read_text()) == (1 if change == "nothing" else 2)
    assert_nothing_left_behind(repo)


def test_each_spare_has_a_slot_of_its_own_and_is_torn_down(repo):
    repo.create("One"), repo.create("Two")
    slots, clash = repo.scratch / "slots", repo.scratch / "clash"
    slots.mkdir()
    setup, teardown = f"mkdir {slots}/$VC_SLOT || touch {clash}", f"rm -rf {slots}/$VC_SLOT"
    agent = f"[ -e *-*.txt ] || {wait_for(f'[ $(ls {slots} | wc -l) -gt 1 ]')}; {WRITE_A_FILE}"

    execute(repo, agent, sandbox={"setup": setup, "teardown": teardown, "spares": True})

    assert endings(repo) == [LANDED, LANDED]
    assert (list(slots.iterdir()), clash.exists()) == ([], False)


def test_a_spare_that_fails_is_reported_and_costs_no_run(repo):
    repo.create("One")
    setup = f"if mkdir {repo.scratch}/once; then echo No network; exit 7; fi"

    said = execute(repo, gate=None, sandbox={"setup": setup, "spares": True})

    assert endings(repo) == [LANDED]
    assert "so a run there will set up its own" in said
    assert "No network" in said


def configure(repo, setup):
    repo.commit({"vc.toml": f"[sandbox]\nspares = true\nsetup = {json.dumps(setup)}\n"})


def test_a_single_run_and_a_disk_with_little_room_get_no_further_set_up(repo, monkeypatch):
    for title in ("One", "Two", "Three"):
        repo.create(title)
    made = repo.scratch / "made"
    configure(repo, f"echo >> {made}")

    drain(repo, WRITE_A_FILE, "--once", "--no-gates", gate=None)
    assert len(made.read_text()) == 1

    monkeypatch.setattr(spares, "MARGIN", 10**18)
    assert execute(repo, gate=None).count(spares.NO_ROOM) == 1
    assert (len(made.read_text()), endings(repo)) == (3, [LANDED] * 3)


@pytest.fixture
def executor(repo):
    """An executor with a paused agent that will fail, and a spare whose set-up hangs."""
    first, hanging = repo.create("One"), repo.scratch / "hanging"
    configure(repo, f"if [ -e {repo.scratch}/paused ]; then touch {hanging}; sleep 300; fi")
    flags = ("--drain", "--no-gates", "--max-attempts", "1")
    executor = repo.start(*command_line(f"{pause(repo)}; exit 1", *flags, gate=None))
    wait_until((repo.scratch / "paused").exists, "the agent")
    repo.create("Two", "--deps", first)
    wait_until(hanging.exists, "the spare's set-up")
    return executor


def violations(repo):
    return [finding for finding in examine(open_context(repo)[0].project) if finding.subjects]


def test_a_spare_that_is_still_being_set_up_does_not_delay_the_exit(repo, executor):
    (repo.scratch / "go").touch()

    assert executor.wait(PATIENCE) == 0
    assert endings(repo) == [("failed", "agent_error")]
    assert_nothing_left_behind(repo)


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_no_spare_outlasts_a_stop_or_the_cleanup_after_a_kill(repo, executor, sent):
    assert violations(repo) == []

    executor.send_signal(sent)
    executor.wait(PATIENCE)
    if sent == signal.SIGKILL:
        wait_until(lambda: not sandbox_processes(repo), "the set-up to end")
        repo.run("vc", "cleanup")

    assert_nothing_left_behind(repo)
    assert violations(repo) == []


def test_with_no_set_up_a_large_checkout_is_made_ahead_and_reset_to_its_runs_commit(repo):
    repo.commit({f"many/{n}": "" for n in range(spares.MANY_FILES)})
    repo.write({".env": "copied\n"})
    for title in ("Upgrade", "Look"):
        repo.create(title)
    made, seen = repo.scratch / "made", repo.scratch / "seen"
    others = f"ls -d ../../r-*/vc-*/many/999 > {made} && [ $(wc -l < {made}) = 2 ]"
    change = "echo 2 > lock; rm many/0; echo 'README.md eol=crlf' > .gitattributes"
    look = "cat lock .env; echo $VC_SLOT; git status --porcelain; git rev-parse HEAD"
    look += '; ls many/0 "$TMPDIR/litter"'
    agent = by_run(
        Upgrade=f'{wait_for(others)}; {change}; touch "$TMPDIR/litter"',
        Look=f'grep -q "$VC_RUN_ID" {made} && grep -q "$(printf \'\\r\')" README.md || exit 1\n'
        f"({look}) > {seen}; {WRITE_A_FILE}",
    )

    execute(repo, agent, sandbox={"copy": [".env"]})

    assert endings(repo) == [LANDED, LANDED]
    assert seen.read_text().split() == ["2", "copied", "1", repo.git("rev-parse", "vc/landed^")]
    assert_nothing_left_behind(repo)


def test_a_spare_without_set_up_gets_a_submodule_that_came_after_it(repo):
    library = Repo(repo.scratch / "library", repo.commands)
    library.git("init", "-q")
    library.commit({"version": "1\n"})
    repo.git("config", "--global", "protocol.file.allow", "always")
    project, before = open_context(repo)[0].project, repo.git("rev-parse", "HEAD")
    repo.git("submodule", "add", "-q", "../library", "lib")
    repo.git("commit", "-qm", "Add the library")

    with ThreadPoolExecutor() as threads:
        spare = Spare(project, before, "", threads)
        with spare.open(project, repo.git("rev-parse", "HEAD")) as sandbox:
            assert (sandbox.path / "lib/version").read_text() == "1\n"

    assert_nothing_left_behind(repo)


def test_a_target_that_git_cannot_list_is_a_fault_like_any_other(repo):
    repo.create("One")
    execute(repo)
    repo.create("Two")
    tree = repo.git("rev-parse", "vc/landed^{tree}")
    (repo.path / ".git/objects" / tree[:2] / tree[2:]).unlink()

    assert "1 landing waiting on vc/landed" in drain(repo, status=1).stdout
