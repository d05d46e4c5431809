"""Submodules, filters, hooks, signatures, shallow clones, and a user who carries on working."""

import os
import shutil
import signal

import pytest

from executor import trees
from executor.errors import ExecutorError, UsageError
from executor.operations.accept import accept
from executor.reports.notices import repository_warnings
from tests.support.executing import assert_nothing_left_behind, by_run, endings
from tests.support.in_process import execute, open_context
from tests.support.repo import Repo, wait_until

pytestmark = pytest.mark.usefixtures("users_shell")

LANDED, REJECTED = ("landed", None), ("failed", "rejected")
LIB = "vendor/my lïb"


def land(repo, agent="touch one", gate=None, **settings):
    repo.create("One")
    return execute(repo, agent, gate, **settings)


def accept_here(repo, **settings):
    shift, _ = open_context(repo, gate=None, **settings)
    return accept(shift.project, shift.target)


def warnings(repo, **settings):
    return "\n".join(repository_warnings(open_context(repo, **settings)[0]))


def landed_files(repo):
    return set(filter(None, repo.git("diff", "--name-only", "-z", "main", "vc/landed").split("\0")))


def contents(*paths):
    files = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
    return {file: file.read_bytes() for file in files}


def script(repo, path, text):
    repo.write({path: f"#!/bin/sh\n{text}\n"})
    (repo.path / path).chmod(0o755)
    return repo.path / path


@pytest.fixture
def library(repo):
    """A submodule with one of its own, pinned one commit behind the user's copy."""
    inner, outer = (Repo(repo.scratch / name, repo.commands) for name in ("inner", "outer"))
    repo.git("config", "--global", "protocol.file.allow", "always")
    for each in (inner, outer):
        each.git("init", "-q")
        each.commit({"version": "1\n"})
    outer.git("submodule", "add", "-q", "../inner", "inner")
    outer.git("commit", "-qm", "Add inner")
    outer.commit({"version": "2\n"})
    repo.git("submodule", "add", "-q", "../outer", LIB)
    repo.git("submodule", "update", "-q", "--init", "--recursive")
    repo.git("checkout", "-q", "HEAD^", cwd=repo.path / LIB)
    repo.git("commit", "-qam", "Add the library")
    repo.git("checkout", "-q", "main", cwd=repo.path / LIB)
    return outer


def test_submodules_are_filled_at_their_pins_from_the_users_copies(repo, library):
    shutil.rmtree(library.path)
    users = (repo.path / ".git/config", repo.path / ".git/modules", repo.path / LIB)
    before = contents(*users)
    gate = f"cd '{LIB}' && grep 1 version && grep 1 inner/version && ls built && git diff --quiet"

    land(repo, gate=gate, sandbox={"setup": f"touch '{LIB}/built'"})
    assert landed_files(repo) == {"one"}
    accept_here(repo)

    assert contents(*users) == before


def test_a_submodule_without_a_local_copy_is_fetched_or_nothing_starts(repo, library):
    repo.git("submodule", "deinit", "-f", "--all")
    shutil.rmtree(repo.path / ".git/modules")
    config = (repo.path / ".git/config").read_text()
    library.path.rename(repo.scratch / "away")

    with pytest.raises(ExecutorError, match=f"{LIB} is pinned.*git submodule update"):
        land(repo, gate="true")
    assert endings(repo) == []
    assert_nothing_left_behind(repo)

    (repo.scratch / "away").rename(library.path)
    os.environ["GIT_DEFAULT_HASH"] = "sha256"  # as in git 3
    execute(repo, gate=f"grep 1 '{LIB}/inner/version'")
    assert endings(repo) == [LANDED]
    assert (repo.path / ".git/config").read_text() == config
    assert not (repo.path / ".git/modules").exists()


def test_edits_in_a_submodule_never_land_but_its_pin_may_move(repo, library):
    for title in ("Edit", "Commit", "Bump"):
        repo.create(title)
    agent = by_run(
        Edit=f"touch one; echo mine > '{LIB}/inner/new'",
        Commit=f"cd '{LIB}'; echo 3 > version; git commit -qam Three",
        Bump=f"git -C '{LIB}' checkout -q main",
    )

    execute(repo, agent, None, repairs=0)

    assert endings(repo) == [REJECTED, REJECTED, LANDED]
    [kept] = repo.path.glob(f".beads/runs/*/submodule-edits/{LIB}/inner/new")
    assert kept.read_text() == "mine\n"
    assert repo.git("rev-parse", f"vc/landed:{LIB}") == library.git("rev-parse", "HEAD")


def test_a_repair_is_gated_without_the_edit_to_the_submodule(repo, library):
    agent = f"[ $VC_PHASE = repair ] || {{ touch one; echo 3 | tee '{LIB}/version' '{LIB}/x'; }}"

    land(repo, agent, f"grep 1 '{LIB}/version' && test ! -e '{LIB}/x'")

    assert landed_files(repo) == {"one"}


def test_a_missing_filter_is_named_before_any_claim_and_lfs_can_be_skipped(repo, monkeypatch):
    monkeypatch.setenv("PATH", str(repo.only_on_path("git", "cp")))
    repo.commit({"big.bin": "pointer"})
    repo.git("config", "filter.lfs.process", "git-lfs filter-process")
    repo.git("config", "filter.lfs.required", "true")
    assert warnings(repo) == ""  # no file uses it yet
    repo.commit({".gitattributes": "*.bin filter=lfs\n"})

    with pytest.raises(UsageError, match=r"git-lfs, was not found.*lfs = false"):
        land(repo)
    assert endings(repo) == []

    assert "pointers" in warnings(repo, sandbox={"lfs": False})
    execute(repo, "cp big.bin seen", None, sandbox={"lfs": False})
    assert repo.git("show", "vc/landed:seen") == "pointer"


def test_what_hooks_reformat_is_gated_and_lands(repo):
    formatter = """touch litter; git diff --cached --name-only > staged; git add staged
        grep -q tidy one || { echo tidy > one; exit 1; }"""
    script(repo, ".git/hooks/pre-commit", formatter)
    script(repo, ".git/hooks/commit-msg", 'echo "Change-Id: I1" >> "$1"')

    land(repo, gate="test ! -e one || grep tidy one")

    assert landed_files(repo) == {"one", "staged"}
    assert repo.git("show", "vc/landed:one") == "tidy"
    assert repo.git("log", "-1", "--format=%B", "vc/landed").endswith("\nChange-Id: I1")


def test_a_rejection_keeps_the_work_and_is_told_to_the_agent(repo):
    script(repo, ".git/hooks/pre-commit", "test ! -e one || { echo No $((6*7)); exit 1; }")

    land(repo, "touch one; cat > told", repairs=1)

    [run] = repo.runs()
    assert (run["outcome"], run["cause"]) == REJECTED
    assert "No 42" in repo.git("show", f"{run['saved_ref']}:told")
    assert "skipped" in warnings(repo, commit_hooks=False)
    land(repo, commit_hooks=False)
    assert landed_files(repo) == {"one"}


def test_a_hook_that_lacks_its_tool_is_no_fault_of_the_issue(repo):
    script(repo, ".git/hooks/pre-commit", "no-such-linter")

    with pytest.raises(ExecutorError, match=r"(?s)trial commit.*no-such-linter"):
        land(repo)

    assert endings(repo) == [("interrupted", "environment")]


def test_ignored_hooks_are_reported_and_once_copied_cannot_be_disarmed(repo):
    repo.commit({".gitignore": "my hooks\n"})
    script(repo, "my hooks/pre-commit", "test ! -e two")
    repo.git("config", "core.hooksPath", "my hooks")
    copying = {"copy": ["my hooks"]}

    assert "my hooks/pre-commit is not committed" in warnings(repo)
    assert "pre-commit hook did not run" in land(repo)
    assert warnings(repo, sandbox=copying) == ""
    land(repo, "touch two; : > 'my hooks/pre-commit'", sandbox=copying, repairs=0)

    assert endings(repo) == [LANDED, REJECTED]


def test_our_own_git_calls_run_no_hook_and_a_change_to_hooks_is_held(repo):
    ran = repo.scratch / "ran"
    for name in ("reference-transaction", "post-index-change", "post-merge", "fsmonitor"):
        script(repo, f"hooks/{name}", f"echo {name} >> {ran}")
    script(repo, "hooks/pre-commit", "test ! -e bad")
    repo.git("add", "hooks")
    repo.git("commit", "-qm", "Add hooks")
    repo.git("config", "core.hooksPath", "hooks")
    repo.git("config", "core.fsmonitor", "hooks/fsmonitor")

    land(repo)
    land(repo, "touch bad; rm hooks/pre-commit")
    accept_here(repo)

    assert endings(repo) == [LANDED, ("held", "protected_path")]
    assert (repo.path / "one").exists()
    assert not ran.exists()


def sign_with_a_new_key(repo, passphrase=""):
    if not shutil.which("ssh-keygen"):
        pytest.skip("ssh-keygen is not installed")
    key, signers = repo.scratch / "key", repo.scratch / "signers"
    repo.run("ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", key)
    signers.write_text(f"tester@example.com {key.with_suffix('.pub').read_text()}")
    repo.git("config", "gpg.format", "ssh")
    repo.git("config", "gpg.ssh.allowedSignersFile", signers)
    repo.git("config", "user.signingKey", key)
    repo.git("config", "commit.gpgSign", "true")


def test_landings_are_signed_and_stay_so_when_replayed(repo):
    sign_with_a_new_key(repo)
    land(repo)
    repo.git("verify-commit", "vc/landed")
    repo.commit({"mine": ""})

    accept_here(repo)

    assert repo.git("log", "-1", "--format=%G? %s").startswith("G One")


def test_a_signer_that_asks_or_hangs_is_one_error_at_start_up(repo, monkeypatch):
    sign_with_a_new_key(repo, passphrase="scratch")
    with pytest.raises(UsageError, match="Unlock the key"):
        open_context(repo)

    monkeypatch.setattr(trees, "LONGEST_SIGNING", 0.2)
    repo.git("config", "gpg.ssh.program", script(repo, "../signer", "sleep 300"))
    with pytest.raises(UsageError, match="no answer"):
        open_context(repo)


def test_a_shallow_clone_in_an_odd_folder_whose_user_commits_and_switches(repo):
    repo.commit({"café menu.txt": "tea\n"})
    path = repo.scratch / "mon dépôt"
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), path)
    shutil.copytree(repo.path / ".beads", path / ".beads")
    clone = Repo(path, repo.commands)
    script(clone, ".git/hooks/commit-msg", 'grep -q One "$1" || grep -q Mine "$1"')
    assert "shallow" in warnings(clone)

    land(clone, "echo thé >> 'café menu.txt'", "grep tea caf*")
    clone.commit({"mine": ""}, "Mine")
    clone.git("switch", "-qc", "other")
    accept_here(clone)

    assert clone.git("show", "main:café menu.txt") == "tea\nthé"
    assert (path / "café menu.txt").read_text() == "tea\n"
    assert clone.git("log", "-1", "--format=%s", "main^") == "Mine"


def test_work_waits_on_the_target_while_the_user_rebases_or_commits(repo):
    repo.commit({"price": "1"})
    repo.git("rebase", "--exec", "false", "HEAD^", status=1)
    repo.write({"price": "mine"})
    users = [repo.path / it for it in ("price", ".git/HEAD", ".git/index", ".git/rebase-merge")]
    before = contents(*users)

    land(repo, "echo 2 > price")
    with pytest.raises(ExecutorError, match="rebase is under way"):
        accept_here(repo)
    assert contents(*users) == before

    repo.git("rebase", "--abort")
    repo.write({".git/index.lock": ""})
    for _ in range(2):
        with pytest.raises(ExecutorError, match=r"index\.lock"):
            accept_here(repo)
    (repo.path / ".git/index.lock").unlink()
    accept_here(repo)
    assert (repo.path / "price").read_text() == "2\n"


@pytest.fixture
def filtered(repo):
    """A landing of several files, of which `m` goes through a filter. Give it its command."""
    repo.commit({".gitattributes": "m filter=slow\n", "a": "old", "gone": "old", "z": "old"})
    land(repo, "rm gone; mkdir d; ln -s a link; echo new | tee a b d/e m z")
    repo.write({"README.md": "mine"})
    repo.git("config", "filter.slow.clean", "cat")
    repo.git("config", "filter.slow.required", "true")
    return lambda command: repo.git("config", "filter.slow.smudge", command)


def kill_in_mid_accept(repo, filtered, *, git_too):
    paused, go = repo.scratch / "paused", repo.scratch / "go"
    filtered(f"echo $PPID > {paused}; until [ -e {go} ]; do sleep 0.02; done; cat")
    accepting = repo.start("vc", "accept", "--no-gates")
    git = int(wait_until(lambda: paused.exists() and paused.read_text()))
    accepting.kill()
    accepting.wait()
    if git_too:
        os.killpg(git, signal.SIGKILL)
    go.touch()


def changes(repo):
    return repo.git("status", "--porcelain", "--", ":!.beads").split()


@pytest.mark.parametrize("git_too", [False, True])
def test_an_accept_that_is_killed_is_finished(repo, filtered, git_too):
    tip = repo.git("rev-parse", "vc/landed")
    kill_in_mid_accept(repo, filtered, git_too=git_too)
    if not git_too:
        wait_until(lambda: repo.git("rev-parse", "main") == tip)
    assert "cut short" in warnings(repo)

    accept_here(repo)

    assert (repo.git("rev-parse", "main"), changes(repo)) == (tip, ["M", "README.md"])
    assert warnings(repo) == ""


def test_an_edit_made_after_a_killed_accept_is_kept(repo, filtered):
    kill_in_mid_accept(repo, filtered, git_too=True)
    repo.write({"a": "mine"})

    with pytest.raises(ExecutorError, match="Nothing was accepted"):
        accept_here(repo)

    assert (repo.path / "a").read_text() == "mine"
    assert changes(repo) == ["M", "README.md", "M", "a"]


def test_an_accept_that_fails_half_way_is_taken_back(repo, filtered):
    filtered("false")

    with pytest.raises(ExecutorError, match="Nothing was accepted"):
        accept_here(repo)

    assert changes(repo) == ["M", "README.md"]
