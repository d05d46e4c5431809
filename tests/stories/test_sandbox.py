"""Nothing is left behind, nothing is lost, and the user's checkout stays the user's."""

import json
import os
import shutil
from itertools import count

import pytest

from executor.sandbox.lifecycle import open_sandbox, sandbox_root
from tests.support.executing import (
    WRITE_A_FILE,
    assert_nothing_left_behind,
    by_run,
    command_line,
    drain,
    endings,
    pause,
    sandbox_processes,
    while_paused,
)
from tests.support.in_process import execute, open_context
from tests.support.repo import PATIENCE, wait_until

pytestmark = pytest.mark.usefixtures("users_shell")

LANDED = ("landed", None)


def landed_files(repo):
    listing = repo.git("diff", "--name-only", "--no-renames", "-z", "main", "vc/landed")
    return set(filter(None, listing.split("\0")))


def bound_by_permissions():
    """What to start a command with, so that file modes bind it even under root."""
    if os.geteuid() != 0:
        return []
    if not (setpriv := shutil.which("setpriv")):
        pytest.skip("root ignores file modes, and there is no setpriv to change that")
    return [setpriv, "--bounding-set", "-dac_override,-dac_read_search"]


def test_a_sandbox_is_furnished_and_torn_down_and_none_of_that_is_committed(repo):
    repo.commit({".gitignore": ".env\n"})
    repo.write({".env": "KEY=1", "local/a [1].ini": "", "not-asked-for": ""})
    repo.create("One")
    os.environ.update(MY_SECRET="hidden", MY_TOKEN="asked")
    sandbox = {
        "setup": "mkdir -p node_modules/x log; touch node_modules/x/y made; echo x >> README.md",
        "teardown": f"touch litter; echo $DB >> {repo.scratch}/dropped",
        "copy": [".env", "local"],
        "env": {"DB": "test_{slot}"},
        "pass_env": ["MY_TOKEN"],
    }
    furnished = "ls .env local/a*ini node_modules/x/y made log && test ! -e not-asked-for"
    agent = (
        f'{furnished} && echo "$DB $MY_TOKEN $MY_SECRET" > seen; touch node_modules/z; git add -Af'
    )

    execute(repo, agent, furnished, sandbox=sandbox)

    assert landed_files(repo) == {"seen"}
    assert repo.git("show", "vc/landed:seen") == "test_1 asked"
    assert (repo.scratch / "dropped").read_text().split() == ["test_1"] * 4  # once for each set-up


def test_build_output_stays_out_of_the_commit_but_work_in_folders_of_such_names_lands(repo):
    repo.commit(dict.fromkeys(["pom.xml", "build.gradle", "mix.exs", "app/app.csproj"], ""))
    repo.create("One")
    output = [
        "target/classes/A.class",
        "app/bin/Debug/a.dll",
        "c/build/CMakeCache.txt",
        "c/build/a.o",
    ]
    output += ["__pycache__/a.pyc", "app/obj/project.assets.json", "vendor/bundle/ruby/a.rb"]
    output += ["deps/jason/.hex", "deps/jason/mix.exs"]
    work = {"a.py", "app/bin/stop.sh", "src/target/A.java", "build/release.sh"}
    work |= {"app/obj/teapot.obj", "deps/ours/mix.exs", "vendor/chart.js"}
    paths = " ".join([*output, *work])
    agent = f"for f in {paths}; do mkdir -p $(dirname $f); touch $f; done"

    said = execute(repo, f"{agent}; git add -A", gate=None)

    assert landed_files(repo) == work
    assert ".gitignore): app/bin/Debug, app/obj/project.assets.json, c/build, deps/jason, t" in said


def test_what_worktreeinclude_names_is_copied_in_and_never_lands(repo):
    repo.commit({".gitignore": ".env*\n", ".worktreeinclude": ".env\n"})
    repo.write({".env": "KEY=1", ".env.other": ""})
    repo.create("One")

    execute(repo, "ls .env* > seen; git add -Af", gate=None)

    assert (landed_files(repo), repo.git("show", "vc/landed:seen")) == ({"seen"}, ".env")


def test_sandboxes_are_kept_where_a_reboot_leaves_them(repo):
    shift, _ = open_context(repo)

    assert sandbox_root(shift.project).is_relative_to(repo.home)


def test_a_file_that_the_agent_puts_beside_an_artefact_lands(repo):
    repo.create("One")

    execute(repo, "touch docs/guide.md", sandbox={"setup": "mkdir docs; touch docs/generated"})

    assert landed_files(repo) == {"docs/guide.md"}


def test_a_failing_set_up_stops_the_executor_and_charges_nothing(repo):
    repo.write({"vc.toml": '[sandbox]\nsetup = "echo No $((6*7)) here; exit 3"\n'})
    issue = repo.create("One")

    done = drain(repo, WRITE_A_FILE, "--max-attempts", "1", "--no-gates", gate=None, status=1)

    assert "No 42 here" in done.stderr
    assert endings(repo) == [("interrupted", "environment")]
    assert [(it["id"], it["status"]) for it in repo.bd("list")] == [(issue, "open")]


def test_a_sandbox_inside_the_checkout_cannot_reach_the_users_files(repo):
    repo.commit({".gitignore": "ignored\n"})
    mine = dict.fromkeys(("README.md", "staged", "untracked", "ignored"), "mine")
    repo.write(mine)
    repo.git("add", "staged")
    (repo.path / "boxes").mkdir()
    repo.create("One")
    before = repo.git("status", "--porcelain"), (repo.path / ".git/index").read_bytes()
    wipe = "git reset --hard; git clean -fdx"
    agent = f"rm .git; {wipe}; (cd ..; {wipe}); touch bad"

    flags = ("--once", "--sandbox-root", "boxes", "--repairs", "0", "--confine", "none")
    drain(repo, agent, *flags, gate="test ! -e bad")

    assert endings(repo) == [("failed", "gate")]
    assert (repo.path / ".git/index").read_bytes() == before[1]
    assert repo.git("status", "--porcelain") == before[0]
    assert {name: (repo.path / name).read_text() for name in mine} == mine
    assert list((repo.path / "boxes").iterdir()) == []


def test_work_lands_whatever_the_agent_did_to_its_worktree(repo):
    repo.commit(dict.fromkeys(("file", "folder/a", "linked/a", "pipe", "locked/a"), "old"))
    outside = repo.scratch / "outside"
    outside.mkdir()
    (outside / "a").write_text("not ours")
    scripts = {
        "Pruned": 'rm -r "$(git rev-parse --git-dir)" .git; touch pruned',
        "Reinitialised": "rm .git; git init -q; touch new; git add new; git commit -qm New",
        "Nested": "git init -q nested; touch nested/a; git -C nested add a",
        "Swapped": f"""rm -r file folder linked pipe; git init -q file; touch file/a folder
            ln -s {outside} linked; mkfifo pipe""",
        "Locked": """mkdir shut; echo new | tee shut/a locked/a unreadable
            chmod 0 shut unreadable; chmod 500 locked .""",
        "Odd": """touch -- -rf '*' ':(top)x' 'é "q"' 'two\nlines'""",
    }
    for title in scripts:
        repo.create(title)
    repo.write({"vc.toml": '[guard]\nallow = ["linked"]\n'})
    gate = "git diff --exit-code HEAD && mkdir -p litter/x && chmod 500 litter"

    repo.run(*bound_by_permissions(), *command_line(by_run(**scripts), "--drain", gate=gate))

    assert endings(repo) == [LANDED] * len(scripts)
    assert landed_files(repo) == {
        *("pruned", "new", "nested/a", "shut/a", "locked/a", "unreadable"),
        *("file", "file/a", "folder", "folder/a", "linked", "linked/a", "pipe"),
        *("-rf", "*", ":(top)x", 'é "q"', "two\nlines"),
    }
    assert (outside / "a").read_text() == "not ours"
    assert_nothing_left_behind(repo)


def test_a_folder_that_is_moved_and_linked_to_lands_as_a_link(repo):
    repo.commit({"old/a": "the very same file, when seen through the link"})
    repo.create("One")

    execute(repo, "mv old new; ln -s new old")

    assert landed_files(repo) == {"old", "old/a", "new/a"}


def test_an_edit_of_the_same_size_in_the_second_of_the_checkout_is_seen(repo):
    """The agent's edit lands, and a gate's is undone before the next gate."""
    repo.commit({"agents": "old", "gates": "old"})
    tip = repo.git("rev-parse", "HEAD")
    shift, _ = open_context(repo)
    for attempt in count():  # until no second has ticked in between
        with open_sandbox(shift.project, f"quick-{attempt}", tip, None) as sandbox:
            files = [sandbox.path / "agents", sandbox.path / "gates"]
            before = [int(file.stat().st_ctime) for file in files]
            files[0].write_text("new")
            tree = sandbox.worktree.snapshot()
            files[1].write_text("new")
            if before == [int(file.stat().st_ctime) for file in files]:
                sandbox.worktree.fill(tree)
                seen = [file.read_text() for file in files]
                break

    assert repo.git("show", f"{tree}:agents") == "new"
    assert seen == ["new", "old"]


def test_an_agent_may_take_the_target_write_any_bytes_or_remove_its_folder(repo):
    for title in ("Switch", "Bytes", "Remove", "Link"):
        repo.create(title)
    agent = by_run(
        Switch="git switch -q vc/landed; touch one",
        Bytes="""printf '\\377' > .git; touch "$(printf 'a\\377')" """,
        Remove='rm -rf "$PWD"',
        Link=f'here=$PWD; cd ..; rm -rf "$here"; ln -s {repo.path} "$here"',
    )

    execute(repo, agent, gate=None)

    assert endings(repo) == [LANDED] * 2 + [("failed", "agent_error")] * 2
    assert repo.git("diff", "--name-only", "main", "vc/landed").split() == ['"a\\377"', "one"]
    assert (repo.path / "README.md").exists()


@pytest.mark.parametrize(
    ("cause", "limits", "then"),
    [
        ("timeout", {"idle_timeout": "100h"}, "echo busy"),
        ("stalled", {"timeout": "100h"}, "touch -t 209901010000 half"),
    ],
    ids=["timeout", "stalled"],
)
def test_an_agent_that_never_ends_is_ended_and_its_work_saved(repo, overrun, cause, limits, then):
    repo.create("One")

    agent = f"echo half > half; (sleep 300 &); {then}; {overrun}; sleep 300"
    execute(repo, agent, gate=None, **limits)

    [run] = repo.runs()
    assert (run["outcome"], run["cause"]) == ("failed", cause)
    assert repo.git("show", f"{run['saved_ref']}:half") == "half"


def test_the_agents_copy_of_the_tracker_never_lands(repo):
    repo.create("One")
    theirs = repo.create("Theirs", "-a", "someone")
    repo.git("add", ".beads")
    repo.git("commit", "-qm", "Add the issues")
    agent = "echo >> .beads/issues.jsonl; touch code .beads/x; git add -A; git commit -m X; true"
    executor = repo.start(*command_line(f"{pause(repo)}; {agent}", "--drain"))

    with while_paused(repo):
        repo.bd("close", theirs)
        repo.create("Later", "-a", "someone")

    assert executor.wait(PATIENCE) == 0
    assert landed_files(repo) == {"code"}
    issues = map(json.loads, repo.issue_file.read_text().splitlines())
    statuses = {issue["title"]: issue["status"] for issue in issues}
    assert statuses == {"One": "closed", "Theirs": "closed", "Later": "open"}


def kill_when_started(repo, agent):
    executor = repo.start(*command_line(agent))
    wait_until((repo.scratch / "started").exists)
    executor.kill()
    executor.wait()
    wait_until(lambda: not sandbox_processes(repo), "the sandbox's processes to end")


def test_after_a_kill_only_our_own_worktree_is_forgotten(repo):
    repo.create("One")
    theirs, away = repo.scratch / "theirs", repo.scratch / "away"
    repo.git("worktree", "add", "-qb", "feature", theirs)
    kill_when_started(repo, f"touch {repo.scratch}/started; sleep 300")
    shutil.rmtree(repo.home / ".local/state/vc")
    theirs.rename(away)

    execute(repo)

    assert endings(repo) == [("interrupted", "crash"), LANDED]
    away.rename(theirs)
    assert repo.git("branch", "--show-current", cwd=theirs) == "feature"


def test_after_a_kill_the_work_is_saved_and_the_teardown_runs(repo):
    repo.write({"vc.toml": f'[sandbox]\nteardown = "cat half >> {repo.scratch}/torn; touch x"\n'})
    repo.create("One")
    kill_when_started(repo, f"echo half > half; touch {repo.scratch}/started; sleep 300")

    execute(repo, "echo rest >> half")

    assert landed_files(repo) == {"half"}
    assert (repo.scratch / "torn").read_text().split() == ["half", "half", "rest"]


def test_a_kill_after_the_target_moved_closes_the_issue_with_no_second_run(repo):
    hang = f"if [ -e one ]; then touch {repo.scratch}/started; sleep 300; fi"
    repo.write({"vc.toml": f'[sandbox]\nteardown = "{hang}"\n'})
    issue = repo.create("One")
    kill_when_started(repo, "touch one")
    assert (landed_files(repo), endings(repo)) == ({"one"}, [("running", None)])
    repo.commit({"mine": ""})

    execute(repo, "exit 1")

    [run] = repo.runs()
    assert (run["outcome"], run["commit"]) == ("landed", repo.git("rev-parse", "vc/landed"))
    assert repo.show(issue)["status"] == "closed"
