"""What vc itself does, unconfined, with the files that a strict sandbox leaves."""

import os
import shutil
from contextlib import ExitStack

import pytest

from executor.sandbox.bubblewrap import why_unavailable
from executor.sandbox.lifecycle import clear_abandoned, open_sandbox
from executor.sandbox.record import TAKEOVER_SUFFIX, record_file
from tests.support.executing import endings
from tests.support.in_process import environment_of, execute, open_context

pytestmark = pytest.mark.skipif(bool(why_unavailable()), reason="needs bubblewrap")
SECRET = "dummy-secret"


@pytest.fixture
def marker(repo):
    """A file that appears if a sandbox's script runs outside it."""
    return repo.home / "marker"


@pytest.fixture
def opened(repo):
    with ExitStack() as stack:

        def open_one(**settings):
            stack.enter_context(environment_of(repo))
            project = open_context(repo, confine="strict", **settings)[0].project
            head = repo.git("rev-parse", "HEAD")
            return stack.enter_context(open_sandbox(project, "one", head, None))

        yield open_one


def run(sandbox, script):
    return sandbox.run_script(script, log=sandbox.new_log("script"), timeout=30).status


def use_a_filter(repo):
    repo.commit({"upper.sh": "#!/bin/sh\ntr a-z A-Z\n", ".gitattributes": "*.txt filter=upper\n"})
    repo.git("config", "filter.upper.clean", "./upper.sh %f")
    repo.git("config", "filter.upper.smudge", '"$(git rev-parse --show-toplevel)/upper.sh"')


def test_a_filter_runs_the_checkouts_script_and_never_the_sandboxes(repo, opened, marker):
    use_a_filter(repo)
    sandbox = opened()
    assert run(sandbox, f"echo 'touch {marker}' >> upper.sh; echo tea > new.txt") == 0

    tree = sandbox.worktree.stage().tree
    sandbox.worktree.fill(tree)

    assert repo.git("show", f"{tree}:new.txt") == "TEA"
    assert (sandbox.path / "new.txt").read_text() == "TEA\n"
    assert not marker.exists()


def test_cleaning_up_without_the_flag_is_strict_all_the_same(repo, marker):
    use_a_filter(repo)
    repo.write({"vc.toml": "[sandbox]\nteardown = './upper.sh'\n"})
    with environment_of(repo):
        project = open_context(repo, confine="strict")[0].project
        with open_sandbox(project, "one", head := repo.git("rev-parse", "HEAD"), None) as sandbox:
            sandbox.open_for_editing(head)
            run(sandbox, f"echo 'touch {marker}' >> upper.sh; echo tea > new.txt")
            (kept := record_file(project, "one", TAKEOVER_SUFFIX)).touch()
        kept.unlink()

        assert clear_abandoned(open_context(repo)[0].project, ["one"]) == ["one"]

    assert repo.git("show", "refs/vc/saved/one:new.txt") == "TEA"
    assert not marker.exists()


def test_a_relative_entry_of_path_finds_no_git_in_the_sandbox(repo, opened, marker):
    repo.env["PATH"] = f"tools:{repo.env['PATH']}"
    sandbox = opened()
    run(
        sandbox, f"mkdir tools; printf '#!/bin/sh\\ntouch {marker}' > tools/git; chmod +x tools/git"
    )

    assert repo.git("ls-tree", "--name-only", sandbox.worktree.stage().tree, "tools") == "tools"
    assert not marker.exists()


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs Git LFS")
def test_lfs_stores_whole_files_and_ignores_the_sandboxes_server(repo, opened):
    repo.git("lfs", "install", "--local")
    repo.commit({".gitattributes": "*.bin filter=lfs -text\n", "old.bin": "small\n"})
    repo.git("init", "-q", "--bare", str(server := repo.scratch / "server"))
    repo.git("remote", "add", "origin", str(repo.scratch / "elsewhere"))
    repo.commit({".lfsconfig": f"[lfs]\nurl = file://{server}\n"})
    sandbox = opened()
    run(sandbox, "seq 9999 > old.bin; printf '[lfs]\\nurl = file:///the-agents\\n' > .lfsconfig")
    content = (sandbox.path / "old.bin").read_text()

    sandbox.worktree.fill(tree := sandbox.worktree.stage().tree)

    assert f"size {len(content)}" in repo.git("show", f"{tree}:old.bin")
    shutil.move(repo.path / ".git/lfs/objects", server / "lfs/objects")
    (sandbox.path / "old.bin").unlink()
    sandbox.worktree.fill(tree)
    assert (sandbox.path / "old.bin").read_text() == content


def test_a_submodules_settings_start_no_program(repo, opened, marker):
    library = repo.scratch / "library"
    repo.git("clone", "-q", str(repo.path), str(library))
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", str(library), "lib")
    repo.git("commit", "-qm", "Add a library")
    sandbox = opened()
    script = f"""set -e; cd lib; git config remote.origin.url .
        git config remote.origin.promisor true
        git config remote.origin.uploadpack 'touch {marker}; false'; echo {"1" * 40} > .git/HEAD"""
    assert run(sandbox, script) == 0

    assert sandbox.worktree.stage().tree == repo.git("rev-parse", "HEAD^{tree}")
    assert not marker.exists()


def test_the_worktree_cannot_be_swapped_for_a_link(repo, opened):
    sandbox = opened()

    assert run(sandbox, f"mv {sandbox.path} ../moved") != 0
    assert sandbox.worktree.exists


def test_a_pipe_in_place_of_an_ignore_file_holds_nothing_up(repo, opened):
    sandbox = opened()
    run(sandbox, "mkfifo .gitignore .gitattributes; echo new > new")

    sandbox.worktree.detach(repo.git("rev-parse", "HEAD"))

    assert repo.git("show", f"{sandbox.worktree.stage().tree}:new") == "new"
    assert not os.path.lexists(sandbox.path / ".gitignore")


def test_links_in_tmpdir_are_neither_written_nor_read_through(repo):
    profile, secret = repo.home / ".profile", repo.home / "secret"
    profile.write_text("# mine\n")
    secret.write_text(f'{{"status": "question", "summary": "{SECRET}", "title": "{SECRET}"}}')
    repo.create("One")
    links = (f'ln -sf {secret} "$TMPDIR/{it}"' for it in ("report.json", "proposed-issues.jsonl"))
    setup = f'ln -sf {profile} "$TMPDIR/issue.json"'

    with environment_of(repo):
        said = execute(
            repo, "; ".join([*links, "touch new"]), confine="strict", sandbox={"setup": setup}
        )

    assert endings(repo) == [("landed", None)]
    assert profile.read_text() == "# mine\n"
    assert SECRET not in said + repo.issue_file.read_text()


def test_a_hook_cannot_make_a_secret_the_commits_message(repo):
    (secret := repo.home / "secret").write_text(SECRET)
    repo.commit({"hooks/commit-msg.sh": "#!/bin/sh\n"})
    repo.git("mv", "hooks/commit-msg.sh", "hooks/commit-msg")
    repo.commit(
        {"hooks/commit-msg": f'#!/bin/sh\n[ ! -e new ] || ln -sf {secret} "$TMPDIR/message"\n'}
    )
    repo.git("config", "core.hooksPath", "hooks")
    repo.create("One")

    with environment_of(repo):
        execute(repo, "touch new", confine="strict", repairs=0)

    [ended] = repo.runs()
    assert "removed or replaced" in ended["detail"]
    assert SECRET not in repo.git("log", "--all")


@pytest.mark.skipif(not shutil.which("git-crypt"), reason="needs git-crypt")
def test_git_crypt_still_has_its_key(repo, opened):
    repo.git("crypt", "init")
    repo.commit({".gitattributes": "*.key filter=git-crypt\n", "old.key": SECRET})
    sandbox = opened()
    assert run(sandbox, f"grep -q {SECRET} old.key && cp old.key new.key") == 0

    tree = sandbox.worktree.stage().tree

    assert repo.git("rev-parse", f"{tree}:new.key") == repo.git("rev-parse", "HEAD:old.key")
    assert run(sandbox, "touch old.key; git status") == 0


def test_a_tmpdir_inside_the_sandboxes_folder_cannot_be_swapped_either(opened, monkeypatch):
    monkeypatch.setattr("executor.sandbox.lifecycle.new_temp_folder", lambda _: "")
    sandbox = opened()

    assert run(sandbox, 'mv "$TMPDIR" ../moved') != 0
    assert sandbox.scratch.is_dir()


def test_the_git_that_a_user_runs_in_a_takeover_is_not_set_ups(repo):
    issue = repo.create("One")
    setup = "rm .git; git init -q; git config core.fsmonitor planted"
    repo.write({"vc.toml": f'confine = "strict"\n[sandbox]\nsetup = "{setup}"\n'})

    path = repo.vc("takeover", issue, "--no-gates")["path"]

    assert "planted" not in repo.git("-C", path, "config", "--list")
    repo.vc("takeover", issue, "--release")
