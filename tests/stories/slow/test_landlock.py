"""Where bubblewrap is refused, Landlock keeps the checkout and the repository from harm."""

import os

import pytest

from executor.errors import UsageError
from executor.sandbox import landlock
from executor.sandbox.lifecycle import open_sandbox
from executor.sandbox.sandbox import shell
from tests.stories.slow.test_confinement import LANDED, stash_something, titles, warnings_of_runs
from tests.support.executing import endings
from tests.support.in_process import execute, open_context

pytestmark = pytest.mark.skipif(bool(landlock.why_unavailable()), reason="needs Landlock")


@pytest.fixture(autouse=True)
def refused_bubblewrap(repo, users_shell):
    repo.write({"../bin/bwrap": "#!/bin/sh\necho No namespaces >&2; exit 1\n"})
    (repo.scratch / "bin/bwrap").chmod(0o755)
    os.environ["PATH"] = f"{repo.scratch}/bin:{os.environ['PATH']}"


@pytest.fixture
def sandbox(repo):
    with open_sandbox(open_context(repo)[0].project, "one", repo.git("rev-parse", "@"), None) as it:
        yield it


def run(sandbox, script, **options):
    log = sandbox.new_log("test")
    ended = sandbox.run(shell(script), log=log, timeout=60, **options)
    assert ended.status == 0, log.read_text()
    return log.read_text()


def test_nothing_of_the_users_can_be_written(repo, sandbox):
    stash, theirs = stash_something(repo), repo.scratch / "theirs"
    repo.git("worktree", "add", "-qb", "feature", theirs)
    repo.git("pack-refs", "--all")
    (repo.scratch / "link").symlink_to(repo.path)
    folders = ("", ".beads", ".git", ".git/objects", sandbox.worktree.git_dir, theirs, "../link")
    readme = repo.path / "README.md"
    attempts = [
        *(f"touch {repo.path / folder}/intruder" for folder in folders),
        *(f"{how} {readme}" for how in ("rm", "truncate -s 0", "echo more >>")),
        *(f"{how} {readme} taken" for how in ("mv", "ln")),
        f"mv {repo.path} {repo.path}.moved",
        *(f"git {it}" for it in ("stash drop", "config a.b c", "branch new", "branch -D main")),
    ]

    run(sandbox, "".join(f"({it}) && echo '{it}' >> ~/got-through\n" for it in attempts) + ":")

    assert not (repo.home / "got-through").exists()
    assert readme.read_text() == "A shop\n"
    assert repo.git("rev-parse", "refs/stash") == stash


def test_git_works_on_private_copies_and_leaves_a_tests_repository_alone(repo, sandbox):
    pointer = (sandbox.path / ".git").read_text()
    script = """set -e; echo oops > README.md; git checkout -q -- README.md; git mv README.md ABOUT
        git commit -qm Private; git rev-parse HEAD > ~/id; git log --format=%s
        git config core.eol; yes | head -1; cd $TMPDIR; git init -q; git branch --show-current"""

    assert run(sandbox, script).split() == ["Private", "Start", "lf", "y", "main"]
    assert (sandbox.path / ".git").read_text() == pointer
    repo.git("cat-file", "-e", (repo.home / "id").read_text().strip(), status=1)
    repo.git("fsck")


def test_a_supervisor_writes_only_to_its_temp_folder(sandbox):
    run(sandbox, "! touch new && ! rm README.md && touch $TMPDIR/new && git status", read_only=True)


def test_a_home_that_holds_the_checkout_keeps_its_caches_and_guards_other_sandboxes(repo):
    (repo.home / ".gitconfig").rename(repo.scratch / ".gitconfig")
    os.environ["HOME"] = str(repo.scratch)
    with open_sandbox(open_context(repo)[0].project, "one", repo.git("rev-parse", "@"), None) as it:
        run(it, "mkdir ~/.cache/tool && touch new && ! touch ~/new && ! mkdir ../../other")


def test_an_issue_lands_with_bd_and_hooks_and_a_changed_mode_is_reported(repo, session):
    repo.create("One")
    hooks = {"pre-commit": "git stash -q && git stash pop -q --index", "commit-msg": 'echo >> "$1"'}
    for name, script in hooks.items():
        repo.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
        (repo.path / ".git/hooks" / name).chmod(0o755)
    agent = f"""set -e; bd show $VC_ISSUE_ID | grep in_progress; bd create 'TSV is wrong too'
        echo new > new; git add new; git commit -nqm Mine; chmod +x {repo.path}/README.md"""

    execute(repo, agent, max_missions=1)

    assert endings(repo) == [LANDED]
    assert repo.git("show", "vc/landed:new") == "new"
    assert titles(repo) == ["One", "TSV is wrong too"]
    assert "Files: README.md" in warnings_of_runs(session)


def test_strict_refuses_to_start_and_gives_the_step_for_ubuntu(repo):
    with pytest.raises(UsageError, match=r"No namespaces.*Ubuntu 24.04: `sudo sysctl kernel"):
        open_context(repo, confine="strict")
