"""No file of an agent's or of set-up's, and no copy of the project, costs more than one run."""

import shutil
import subprocess

import pytest

from executor.sandbox.lifecycle import sandbox_root
from tests.support.executing import WRITE_A_FILE, by_run, command_line, endings, pause, while_paused
from tests.support.in_process import execute, open_context
from tests.support.repo import PATIENCE, Repo

pytestmark = pytest.mark.usefixtures("users_shell")

LANDED = ("landed", None)


@pytest.fixture
def in_namespace():
    command = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*command, "true"]).returncode:
        pytest.skip("a small disk needs a mount namespace")
    return command


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("mkdir .GIT; touch .GIT/x", ".GIT/x: git cannot store it"),
        ("printf 'abc' > odd.utf16", "odd.utf16: git cannot store it"),
        ("truncate -s 900G core", "core: is 966367.6 MB, over the limit"),
        ("truncate -s 4M $(seq -f part-%g 130)", "brings the change over 500 MB"),
    ],
)
def test_a_file_that_cannot_land_goes_back_to_the_agent_unread(repo, script, named):
    repo.commit({".gitattributes": "*.utf16 working-tree-encoding=UTF-16\n"})
    repo.create("One")
    agent = f"if [ $VC_PHASE = work ]; then touch code; {script}; else rm -f part-*; cat > told; fi"

    execute(repo, agent)

    assert endings(repo) == [LANDED]
    assert named in repo.git("show", "vc/landed:told")
    assert repo.git("diff", "--name-only", "main", "vc/landed").split() == ["code", "told"]


def test_the_saved_work_has_all_but_an_oversize_file_and_git_never_gets_that(repo):
    repo.create("One")

    told = execute(repo, "touch code; head -c 6000000 /dev/urandom > core; exit 1")

    [run] = repo.runs()
    assert repo.git("diff", "--name-only", "main", run["saved_ref"]) == "code"
    assert "lacks:\n- core: is 6.0 MB" in told
    assert max(file.stat().st_size for file in (repo.path / ".git").rglob("*")) < 1_000_000


def test_more_files_from_set_up_than_fit_on_a_command_line(repo):
    repo.create("One")
    names = f"seq -f '{'n' * 240}%g' 9000"

    execute(repo, gate=None, sandbox={"setup": f"{names} | xargs touch"})

    assert len(repo.git("diff", "--name-only", "main", "vc/landed").split()) == 1


@pytest.mark.parametrize(
    "runaway",
    ["cat /dev/zero > debug.out", "mkdir out; split -b 1M /dev/zero out/"],
    ids=["one file", "many files"],
)
def test_an_agent_that_fills_the_disk_fails_its_run_and_the_next_one_lands(
    repo, in_namespace, runaway
):
    for title in ("Runaway", "Next"):
        repo.create(title)
    (disk := repo.scratch / "disk").mkdir()
    agent = by_run(Runaway=f"touch half; {runaway}; sleep 300")
    flags = ("--drain", "--max-attempts", "1", "--sandbox-root", str(disk))
    mounted = f'mount -t tmpfs -o size=30m none {disk} && "$@" && test -z "$(ls -A {disk})"'

    done = repo.run(*in_namespace, "sh", "-c", mounted, "sh", *command_line(agent, *flags))

    assert endings(repo) == [("failed", "agent_error"), LANDED]
    assert "ended for filling the disk" in done.stdout


@pytest.mark.sqlite_only  # beside PostgreSQL, opening the clone's SQLite file needs 32 kB
def test_work_is_saved_after_a_kill_though_the_temp_folder_fills_the_disk(repo, in_namespace):
    repo.create("One")
    (disk := repo.scratch / "disk").mkdir()
    agent = "head -c 4000000 /dev/urandom > work; touch $TMPDIR/big; sleep 300"
    story = f"""set -e
        mount -t tmpfs -o size=30m none {disk}; cp -a . {disk}/shop; cd {disk}/shop
        TMPDIR=$(mktemp -d /tmp/XXXXXX); mkdir {disk}/tmp; mount --bind {disk}/tmp $TMPDIR
        trap 'umount -l $TMPDIR; rmdir $TMPDIR' EXIT; export TMPDIR
        "$@" > /dev/null 2>&1 & executor=$!
        until big=$(ls $TMPDIR/vc-*/*/big 2> /dev/null); do kill -0 $executor; sleep 0.1; done
        kill -9 $executor; wait $executor || true
        cat /dev/zero > $big || true
        vc cleanup; git ls-tree --name-only $(git for-each-ref --format='%(refname)' refs/vc/saved)
    """
    command = command_line(agent, "--drain", "--sandbox-root", f"{disk}/boxes")

    done = repo.run(*in_namespace, "sh", "-c", story, "sh", *command)

    assert done.stdout.split()[-1] == "work"


def test_a_copy_of_the_project_leaves_the_originals_sandbox_alone(repo):
    repo.write({"vc.toml": f'[sandbox]\nroot = "{repo.scratch}/boxes"\n'})
    repo.create("One")
    executor = repo.start(*command_line(f"{WRITE_A_FILE}; {pause(repo)}", "--drain"))

    with while_paused(repo):
        shutil.copytree(repo.path, repo.scratch / "copy", symlinks=True)
        copy = Repo(repo.scratch / "copy", repo.commands)
        copy.vc("cleanup")

    assert executor.wait(PATIENCE) == 0
    assert endings(repo) == [LANDED]
    assert [*copy.path.glob(".git/vc/sandboxes/*"), *copy.path.glob(".git/worktrees/*")] == []


def test_the_default_root_has_no_space_in_it(repo):
    spaced = Repo(repo.scratch / "my shop", repo.commands)
    shutil.copytree(repo.path, spaced.path, dirs_exist_ok=True)
    spaced.bd("init")

    assert " " not in str(sandbox_root(open_context(spaced)[0].project))
