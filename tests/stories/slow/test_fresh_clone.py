"""The gates judge what a fresh clone of the commit has after set-up, and the commit has it all."""

import os
import random

import pytest

from executor import trees
from executor.reports.notices import notices
from executor.sandbox.lifecycle import open_sandbox
from executor.sandbox.setup import set_up_afresh
from tests.support.executing import by_run, endings
from tests.support.in_process import execute, open_context

pytestmark = pytest.mark.usefixtures("users_shell")

LANDED, RED = ("landed", None), ("failed", "gate")
USERS_SETTINGS = [
    *("core.autocrlf=true", "core.autocrlf=input", "core.safecrlf=true", "core.eol=crlf"),
    *("core.fileMode=false", "core.symlinks=false", "core.ignoreCase=true"),
    *("core.ignoreStat=true", "core.trustctime=false", "core.checkStat=minimal"),
    *("core.splitIndex=true", "core.untrackedCache=true", "core.sparseCheckout=true"),
]
EDITS = [
    r"printf 'a\r\n' > crlf.csv",
    r"printf 'one\r\n' > text.txt",
    "chmod +x script",
    "ln -s text.txt link",
    "mv Name name",
    "touch -r same ../when; echo new > same; touch -r ../when same",
    "echo '*.txt text eol=crlf' >> .gitattributes",
    "echo '*.csv text' >> .gitattributes",
    "echo 'id ident' >> .gitattributes",
    "mkdir empty; touch ignored.log",
    "rm -f gone",
]


def landed_files(repo):
    return set(repo.git("diff", "--name-only", "main", "vc/landed").split())


def content_of(folder):
    paths = (path for path in folder.rglob("*") if ".git" not in path.relative_to(folder).parts)
    return {
        str(path.relative_to(folder)): (
            path.is_symlink(),
            os.access(path, os.X_OK),
            path.is_file() and path.read_bytes(),
        )
        for path in paths
    }


@pytest.mark.parametrize("seed", range(4))
def test_the_users_settings_change_neither_the_commit_nor_what_the_gates_see(repo, seed):
    chance = random.Random(seed)
    files = {"text.txt": "one\n", "script": "", "Name": "x", "same": "old\n", "id": "$Id$\n"}
    repo.commit(files | {"gone": "", ".gitignore": "*.log\n"})
    repo.bd("init")
    start, fresh = repo.git("rev-parse", "HEAD"), repo.scratch / "fresh"
    script = "\n".join(chance.sample(EDITS, 8))
    repo.git("clone", "-q", ".", fresh)
    repo.run("sh", "-c", f"cd {fresh}\n{script}\ngit add -A")
    for setting in chance.sample(USERS_SETTINGS, 9):
        repo.git("config", *setting.split("="))
    (repo.path / ".git/info/attributes").write_text("same eol=crlf\n")
    project = open_context(repo)[0].project

    with open_sandbox(project, "one", start, None) as sandbox:
        sandbox.run_script(script, log=sandbox.new_log("edits"), timeout=60)
        tree = sandbox.worktree.snapshot()
        commit = trees.scratch_commit(project.git, tree, start)
        set_up_afresh(sandbox, None, commit)
        gated = content_of(sandbox.path)

    assert tree == repo.git("write-tree", cwd=fresh)
    repo.git("branch", "result", commit)
    repo.git("clone", "-q", "-b", "result", ".", repo.scratch / "clone")
    assert gated == content_of(repo.scratch / "clone")


def test_the_agents_own_git_has_none_of_those_settings_but_a_tests_repository_does(repo):
    repo.commit({"text": "one\n"})
    repo.git("config", "--global", "core.autocrlf", "true")
    repo.git("config", "core.splitIndex", "true")
    repo.create("One")
    elsewhere = 'cd "$TMPDIR"; git init -q x; git -C x config core.autocrlf'

    execute(repo, f"rm text && git checkout -- text && ({elsewhere}) > seen")

    assert (landed_files(repo), repo.git("show", "vc/landed:seen")) == ({"seen"}, "true")


@pytest.mark.parametrize(
    "script",
    [
        "echo bad > schemas/a",
        "echo bad > schemas/new",
        "git rm -q schemas/a",
        "echo bad > schemas/a; echo good > made/a",
        "touch code uses-lib node_modules/lib",
        "touch code uses-env; echo KEY=1 > .env",
        'touch code uses-temp "$TMPDIR/file"',
    ],
)
def test_nothing_that_set_up_or_the_agent_left_makes_a_gate_pass(repo, script):
    repo.commit({"schemas/a": "good\n", "schemas/b": "good\n", ".gitignore": "made\nnode*\n.env\n"})
    repo.write({".env": ""})
    repo.create("One")
    sandbox = {"setup": "mkdir -p made node_modules; cp schemas/* made", "copy": [".env"]}
    gate = """set -e; test -e made/a; if grep -r bad made; then exit 1; fi
        test ! -e uses-lib || test -e node_modules/lib
        test ! -e uses-env || test -s .env
        test ! -e uses-temp || test -e "$TMPDIR/file" """

    execute(repo, script, gate, sandbox=sandbox, repairs=0)

    assert endings(repo) == [RED]


def test_the_gates_see_a_tracked_file_as_set_up_rewrites_it_and_that_never_lands(repo):
    repo.commit({"schema": "good\n", "client": "stale\n", "other": ""})
    for title in ("Break", "Keep"):
        repo.create(title)
    gates = [
        {"name": "format", "run": "echo x > other"},
        {"name": "test", "run": "grep good client && test ! -s other"},
    ]
    agent = by_run("touch code", Break="echo bad > schema")

    execute(repo, agent, gates=gates, sandbox={"setup": "cp schema client"}, repairs=0)

    assert (endings(repo), landed_files(repo)) == ([RED, LANDED], {"code"})


def test_a_second_try_gains_nothing_from_what_the_first_put_among_set_ups_files(repo):
    repo.create("One")
    gate = "test ! -e code || test -e node_modules/x || { touch node_modules/x; false; }"

    execute(repo, "touch code", gate, sandbox={"setup": "mkdir node_modules"}, repairs=0)

    assert endings(repo) == [RED]


def test_set_up_runs_once_for_each_commit_with_a_teardown_between(repo):
    repo.commit({"version": "old\n"})
    repo.create("One")
    calls = repo.scratch / "calls"
    sandbox = {"setup": f"cat version | tee made >> {calls}", "teardown": f"echo down >> {calls}"}

    execute(repo, "echo new > version", "cmp version made", sandbox=sandbox)

    assert calls.read_text().split() == ["old", "down", "old", "down", "new", "down"]


def test_every_edit_lands_or_is_named(repo):
    repo.commit({".gitignore": "*.bin\n"})
    repo.write({".git/info/exclude": "*.sql\n__pycache__\n"})
    repo.create("One")
    setup = "mkdir docs; touch lock $(seq -f docs/%g 200)"
    agent = """touch docs/guide fixture.bin other.bin seed.sql; git add -f fixture.bin
        echo x > lock; mkdir __pycache__; touch __pycache__/x"""

    told = execute(repo, agent, sandbox={"setup": setup})

    assert landed_files(repo) == {"docs/guide", "fixture.bin"}
    assert "your own ignore rules cover them: seed.sql\n" in told
    assert "set-up makes them: lock\n" in told


def test_the_users_ignore_rules_hold_for_odd_names_and_nested_repositories(repo, monkeypatch):
    repo.commit({".gitignore": "!kept.sql\n"})
    repo.write({".git/info/exclude": "*.sql\ninner/*\n!inner/code\nvendored/\n"})
    repo.create("One")
    monkeypatch.setenv("GIT_NOGLOB_PATHSPECS", "1")
    agent = """git init -q inner; git init -q vendored
        touch inner/code inner/notes vendored/x kept.sql ':(odd' ':!odd.sql' '*'"""

    told = execute(repo, agent)

    assert landed_files(repo) == {"inner/code", "kept.sql", ":(odd", "*"}
    assert "your own ignore rules cover them: :!odd.sql, inner/notes, vendored/\n" in told


def test_an_edit_to_another_tracker_is_held_and_not_dropped(repo):
    repo.commit({"sample/.beads/issues.jsonl": ""})
    repo.create("One")

    execute(repo, "touch code; echo {} > sample/.beads/issues.jsonl")

    assert endings(repo) == [("held", "protected_path")]


def test_a_name_that_begins_like_the_trackers_is_gated(repo):
    repo.create("One")

    execute(repo, "touch \"$(printf '.beads\\tx')\"", "! ls -A | grep '^.beads.x'", repairs=0)

    assert endings(repo) == [RED]


@pytest.mark.parametrize("paths", [["/src/**/*.{ts,tsx}"], ["README.md", "scr"]])
def test_a_gate_is_skipped_only_on_the_word_of_globs_that_match_something(repo, paths):
    repo.commit({"src/a.ts": "good\n"})
    repo.create("One")
    gates = [{"name": "tests", "run": "grep good src/a.ts", "paths": paths}]

    execute(repo, "echo bad > src/a.ts", gates=gates, repairs=0)

    assert endings(repo) == [RED]
    said = "\n".join(notices(open_context(repo, gates=gates)[0]))
    assert ("'scr' in its `paths` matches no tracked file" in said) == ("scr" in paths)
